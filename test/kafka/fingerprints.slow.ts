import { ConfigResourceTypes } from 'kafkajs';
import { KafkaAdminQueries } from '../../src/kafka/brokers';
import { unpackFetchInChunks, partitionEntryFingerprint } from '../../src/kafka/entries';
import { uniqueName } from '../support/database';
import { until } from '../support/until';
import { useApacheKafka } from './support/scene';

const kafka = useApacheKafka();

/** Reads the partition as intake does, and gives the fingerprint that intake would store after each offset. */
async function fingerprintsRead(brokers: KafkaAdminQueries, topic: string, end: number) {
  const read = new Map<number, string | null>();
  const consumer = brokers.kafka.consumer({ groupId: uniqueName(), maxWaitTimeInMs: 100 });
  await consumer.connect();
  try {
    await consumer.subscribe({ topics: [topic], fromBeginning: true });
    await consumer.run({
      async eachBatch({ batch }) {
        for await (const chunk of unpackFetchInChunks(batch))
          for (const entry of chunk) read.set(entry.offset + 1, partitionEntryFingerprint(entry));
      },
    });
    await until(() => read.has(end));
  } finally {
    await consumer.disconnect();
  }
  return read;
}

// A difference would make intake go back, read the same record, and go back again.
test('no position looks cut among transactions and tombstones, nor after compaction or retention', async () => {
  const { topic, send, ends, drop } = await kafka.scene();
  const keyed = (...keys: string[]) => keys.map((key) => ({ key, value: Buffer.from(uniqueName()) }));
  await send(keyed('a', 'b', 'c'), { codec: 'zstd', timestamp: Date.now() - 1000 });
  await send(keyed('d', 'e'), { transaction: 'one' });
  await send(keyed('f', 'a'), { transaction: 'other' });
  await send(keyed('g'), { transaction: 'one' });
  await kafka.writer.abort('one');
  await send(keyed('h', 'c'), { transaction: 'one' });
  await kafka.writer.commit('other');
  await kafka.writer.commit('one');
  await send([{ key: 'f', value: null }, ...keyed('i', 'i')]);
  await until(async () => (await ends())[0] === 16);

  const brokers = new KafkaAdminQueries({ brokers: [kafka.broker.addresses.PLAINTEXT] }, uniqueName());
  const read = await fingerprintsRead(brokers, topic, 16);
  async function compare() {
    const verdicts: string[] = [];
    for (const [offset, fingerprint] of read) {
      const found = await brokers.fingerprintBefore({ topic, partition: 0, offset });
      verdicts.push(found === fingerprint ? 'same' : found === null ? 'gone' : `cut at ${offset}`);
    }
    return [...new Set(verdicts)].sort();
  }
  try {
    expect(await compare()).toEqual(['same']);

    const configEntries = [
      { name: 'cleanup.policy', value: 'compact,delete' },
      { name: 'min.cleanable.dirty.ratio', value: '0' },
      { name: 'segment.ms', value: '600000' },
    ];
    const resources = [{ type: ConfigResourceTypes.TOPIC, name: topic, configEntries }];
    await kafka.admin((admin) => admin.alterConfigs({ validateOnly: false, resources }));
    // This is newer than a segment may be long, and so begins a new one, which lets the cleaner at the first.
    await send(keyed('j'), { timestamp: Date.now() + 1_800_000 });
    await until(async () => (await compare()).includes('gone'));
    expect(await compare()).toEqual(['gone', 'same']);

    await drop(12);
    expect(await compare()).toEqual(['gone', 'same']);
  } finally {
    await brokers.close();
  }
}, 120_000);
