import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { prefixAvroSchemaId } from '../../src/local/simulator/leesah';
import { rowWhere } from '../support/personhendelser';
import { until } from '../support/until';
import { idsOf, useApacheKafka } from './support/scene';

const kafka = useApacheKafka();

test('batches that the Java client packed with gzip, snappy, lz4 and zstd are read whole', async () => {
  const codecs = ['gzip', 'snappy', 'lz4', 'zstd'];
  const { world, topic, traffic, send, caughtUp, stored } = await kafka.scene({ partitions: codecs.length });
  const kept = [];
  for (const [partition, codec] of codecs.entries()) {
    // Enough to span several of each codec's blocks.
    const records = traffic(3000);
    await send(records.all, { codec, partition });
    kept.push(records.kept);
    const batch = readFileSync(kafka.broker.firstSegment(topic, partition));
    expect({ codec: batch[22] & 7, records: batch.readInt32BE(57) }).toEqual({
      codec: partition + 1,
      records: 3000,
    });
  }

  await world.startReplica();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(...kept));
  expect(await world.metric('kafka_records_total')).toBe(12_000);
  expect(await world.sql('SELECT aarsak FROM dead_letter_kafka')).toEqual([]);
});

test('an open transaction is waited for and is no lag, and the marker that aborts it is committed past', async () => {
  const { world, deaths, send, committed, caughtUp, stored } = await kafka.scene();
  const before = await send(deaths(2), { transaction: 'done' });
  await kafka.writer.commit('done');
  await send(deaths(2), { transaction: 'open' });
  await world.startReplica();
  await until(async () => (await committed())[0] === 3);
  await until(async () => /kafka_lag{.*} 0$/m.test(await world.metrics()));

  await kafka.writer.abort('open');
  await until(async () => (await committed())[0] === 6, 20_000);
  await caughtUp();
  expect(await stored()).toEqual(idsOf(before));
  expect(await world.metric('kafka_records_total')).toBe(2);
});

test('of transactions that overlap, only the committed one is delivered', async () => {
  const { world, deaths, send, caughtUp, stored } = await kafka.scene();
  await send(deaths(2), { transaction: 'outer' });
  const first = await send(deaths(2), { transaction: 'good' });
  // This key has the same bytes as that of an abort marker.
  const zeroKeyed = deaths(2).map((record) => ({ ...record, key: Buffer.alloc(4) }));
  await send(zeroKeyed, { transaction: 'inner' });
  // The broker lists aborted transactions by their ends, so the one that began first comes last.
  await kafka.writer.abort('inner');
  await send(deaths(2), { transaction: 'outer' });
  const second = await send(deaths(2), { transaction: 'good' });
  await kafka.writer.abort('outer');
  await kafka.writer.commit('good');
  // The same producer id as before, and no longer aborted.
  const again = await send(deaths(2), { transaction: 'outer' });
  await kafka.writer.commit('outer');

  await world.startReplica();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(first, second, again));
});

test('a compacted topic with gaps, a tombstone and an emptied batch is read to its end', async () => {
  const { world, topic, deaths, send, committed, stored } = await kafka.scene({
    topicConfig: {
      'cleanup.policy': 'compact',
      'min.cleanable.dirty.ratio': '0',
      'segment.bytes': '1048576',
      'segment.ms': '600000',
    },
  });
  const keyed = (...keys: string[]) => keys.map((key) => ({ ...deaths(1)[0], key }));
  // Two of these do not fit in one segment, so the cleaner cannot join theirs.
  const bulky = (key: string) => ({
    ...world.sim.leesah.encode({
      opplysningstype: 'NAVN_V1',
      personidenter: [],
      master: 'x'.repeat(600_000),
    }),
    key,
  });
  const timestamp = Date.now() - 3_600_000;
  const [survivor] = await send([...keyed('a', 'b'), bulky('first'), ...keyed('c')], { timestamp });
  await send(keyed('b', 'c'), { timestamp });
  await send([bulky('second'), { key: 'c', value: null }], { timestamp });
  const successor = await send(keyed('b'), { timestamp });
  // This is an hour newer and begins a third segment, which lets the cleaner at the others.
  const last = await send(keyed('d'), { transaction: 'last' });
  await kafka.writer.commit('last');
  // A producer's last batch is kept when its records are gone: 61 bytes of header, here at the end of a segment.
  await until(() => readFileSync(kafka.broker.firstSegment(topic)).subarray(-61).readBigInt64BE() === 4n);

  await world.startReplica();
  await until(async () => expect(await committed()).toEqual([11]) ?? true, 20_000);
  expect(await stored()).toEqual(idsOf([survivor], successor, last));
  expect(await world.metric(`kafka_records_total{flyt="abonnent",topic="${topic}",result="tombstone"}`)).toBe(
    1,
  );
  await until(async () => /kafka_lag{.*} 0$/m.test(await world.metrics()));
});

test.each(['Pacific/Honolulu', 'Pacific/Kiritimati'])(
  'what Java Avro wrote keeps its date before 1970 and its timestamp in %s',
  async (TZ) => {
    const { world, send } = await kafka.scene({ env: { TZ } });
    const [hendelseId, ident] = [randomUUID(), world.sim.folk.put().fnr];
    const opprettet = '2024-03-31T00:30:00.123+01:00';
    const avro = await kafka.writer.death({ hendelseId, ident, opprettet, doedsdato: '1969-12-31' });
    await send([{ value: prefixAvroSchemaId(2, avro) }]);

    await world.startReplica();
    const row = await rowWhere(world, hendelseId);
    expect(row.opprettet.toISOString()).toBe('2024-03-30T23:30:00.123Z');
    expect(row.payload).toMatchObject({ type: 'DOED', dato: '1969-12-31', personidenter: [ident] });
    expect(await world.sql('SELECT dato::text FROM inngaaende_hendelse')).toEqual([{ dato: '1969-12-31' }]);
  },
);
