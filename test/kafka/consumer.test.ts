import { createHook } from 'node:async_hooks';
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import ConsumerGroup from 'kafkajs/src/consumer/consumerGroup';
import type { KafkaRecord, RejectedKafkaRecord } from '../../src/kafka/types';
import { kafkaClient } from '../../src/kafka/client';
import { MAX_UNPACKED_BATCH_BYTES } from '../../src/kafka/kafkajs-fixes/codecs';
import { FlowConsumer } from '../../src/kafka/consumer';
import { PartitionStallDetector } from '../../src/kafka/progress';
import { setLogDestination } from '../../src/telemetry/log';
import type { Database } from '../../src/store/database';
import { kafkaPositionStore } from '../../src/store/kafka-positions';
import { createDatabase, uniqueName } from '../support/database';
import { kcat } from '../support/kcat';
import { scratchFolder, sharedStack } from '../support/stack';
import { until } from '../support/until';

let logged = '';
setLogDestination({ write: (line) => (logged += line) });

const broker = sharedStack().kafka;
const cleanUps: (() => Promise<unknown>)[] = [];
let db: Database;
beforeAll(async () => {
  ({ db } = await createDatabase(sharedStack().postgres));
  await db.migrate();
});
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())).then(() => db.close()));

/** A consumer of a new topic. `before` comes ahead of each delivery, and may fail it. */
function consume(before?: (records: KafkaRecord[]) => unknown, topic = uniqueName()) {
  const [received, parked] = [[] as string[], [] as RejectedKafkaRecord[]];
  const consumer = new FlowConsumer({
    flyt: 'abonnent',
    connection: { brokers: [broker] },
    groupId: topic,
    // The built-in broker never lets a shorter session join.
    sessionTimeoutMs: 4000,
    start: 'earliest',
    positions: kafkaPositionStore(db, topic, () => Promise.reject(new Error('No database is restored here'))),
    source: {
      readers: new Map([[topic, null]]),
      async receive(records) {
        await before?.(records);
        received.push(...records.map(({ value }) => value.toString()));
        return [];
      },
    },
    park: async (rejections) => void parked.push(...rejections),
  });
  const stop = new AbortController();
  const running = consumer.run(stop.signal);
  cleanUps.push(() => (stop.abort(), running));
  return {
    consumer,
    topic,
    received,
    parked,
    produce: (lines: string, partition = 0, ...flags: string[]) =>
      kcat(broker, topic, lines, '-p', String(partition), ...flags),
    lag: (partition = 0) => consumer.lag.find((found) => found.partition === partition)?.lag,
  };
}

test('an idle connection sets no timers', async () => {
  const admin = kafkaClient({ brokers: [broker] }).admin();
  await admin.connect();
  await admin.listTopics();
  let timers = 0;
  const hook = createHook({ init: (_, type) => void (type === 'Timeout' && timers++) }).enable();
  await setTimeout(500);
  hook.disable();
  await admin.disconnect();
  // The wait itself is one, which shows that they are counted.
  expect(timers).toBeGreaterThan(0);
  expect(timers).toBeLessThan(10);
});

// These mostly wait, so they do it side by side.
describe('FlowConsumer', () => {
  test.concurrent(
    "a handler's errors on a new group's first record skip nothing and end nothing",
    async () => {
      const errors = [new TypeError('quotes a person'), new Error('quotes a person')];
      const { topic, produce, received, lag } = consume(
        () => errors.length > 0 && Promise.reject(errors.shift()),
      );
      await produce('a\nb\n');
      await until(() => received.length > 0);
      await produce('c\n');
      await until(() => received.includes('c') && lag() === 0);

      expect([...new Set(received)]).toEqual(['a', 'b', 'c']);
      const lines = logged.split('\n').filter((line) => line.includes(topic));
      expect(lines.filter((line) => line.includes('the offset is held'))).toHaveLength(2);
      expect(lines.filter((line) => line.includes('Crash'))).toEqual([]);
      expect(logged).not.toContain('quotes a person');
    },
  );

  test.concurrent(
    'a partition that is held but not read is stalled, and one whose source is down is not',
    async () => {
      const topic = uniqueName();
      let frozen = true;
      const { fetch } = ConsumerGroup.prototype;
      jest.spyOn(ConsumerGroup.prototype, 'fetch').mockImplementation(async function (this: unknown, node) {
        const batches: { topic: string; partition: number }[] = await fetch.call(this, node);
        // The broker answers at once while it has records, so without a rest this would spin.
        if (frozen && batches.some((batch) => batch.topic === topic)) await setTimeout(25);
        return batches.filter((batch) => !(frozen && batch.topic === topic && batch.partition === 0));
      });
      const { consumer, produce, received, lag } = consume(
        ([record]) => frozen && record.partition === 1 && Promise.reject(new Error('down')),
        topic,
      );
      // The real limit of ten sessions would be most of a minute.
      jest.replaceProperty(consumer, 'progress', new PartitionStallDetector(5000));
      await until(() => logged.includes(`"groupId":"${topic}","assignment"`));
      // The failing one has waited longest, and would be the first to show.
      await produce('failing\n', 1);
      await until(() => lag(1) === 1);
      await produce('frozen\n', 0);
      await produce('flowing\n', 2);

      await until(() => consumer.stalled.length > 0);
      expect(consumer.stalled).toEqual([`${topic}/0`]);
      expect([...new Set(received)]).toEqual(['flowing']);
      frozen = false;
      await until(
        () => consumer.stalled.length === 0 && received.includes('frozen') && received.includes('failing'),
      );
    },
  );

  test.concurrent('partitions that wait their turn behind slow failures are not stalled', async () => {
    const seen = new Set<string>();
    let attempts = 0;
    const { consumer, produce, topic } = consume(async () => {
      if (attempts >= 5) return;
      await setTimeout(2000);
      attempts++;
      throw new Error('timed out');
    });
    // Longer than one attempt, and shorter than a round of four.
    jest.replaceProperty(consumer, 'progress', new PartitionStallDetector(5000));
    await until(() => logged.includes(`"groupId":"${topic}","assignment"`));
    await Promise.all([0, 1, 2, 3].map((partition) => produce('a\n', partition)));
    await until(() => {
      for (const partition of consumer.stalled) seen.add(partition);
      return attempts >= 5;
    });
    expect([...seen]).toEqual([]);
  });

  test.concurrent.each(['gzip', 'snappy', 'lz4', 'zstd'])(
    'what librdkafka packed with %s is read',
    async (codec) => {
      const { produce, received } = consume();
      const values = Array.from({ length: 3000 }, (_, i) => `record ${i}`.padEnd(100, '.'));
      await produce(values.join('\n'), 0, '-z', codec, '-X', 'linger.ms=200');
      await until(() => received.length >= values.length);
      expect([...new Set(received)]).toEqual(values);
    },
  );

  test.concurrent('a batch that unpacks to too much is parked as it came, and the next is read', async () => {
    const { produce, received, parked, lag } = consume();
    // From a file, since kcat takes minutes to read a line this long.
    const folder = scratchFolder();
    cleanUps.push(() => rm(folder, { recursive: true }));
    await writeFile(join(folder, 'value'), Buffer.alloc(MAX_UNPACKED_BATCH_BYTES));
    await produce('', 0, '-z', 'zstd', '-X', 'message.max.bytes=100000000', join(folder, 'value'));
    await produce('next\n');
    await until(() => received.length > 0 && lag() === 0);

    expect([...new Set(received)].map(({ length }) => length)).toEqual(['next'.length]);
    const [{ record, aarsak, retry }] = parked;
    expect([record.offset, aarsak, retry]).toEqual([0, expect.stringMatching(/^BATCH_TOO_LARGE/), false]);
    expect(record.value.length).toBeLessThan(100_000);
  });
});
