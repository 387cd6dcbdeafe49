import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { CompressionTypes } from 'kafkajs';
import Encoder from 'kafkajs/src/protocol/encoder';
import encodeRecord from 'kafkajs/src/protocol/recordBatch/record/v0';
import { compressFrameSync } from 'lz4-napi';
import {
  unpackFetchInChunks,
  type PartitionEntry,
  MAX_RECORDS_BEFORE_PARKING_BATCH,
} from '../../src/kafka/entries';
import { MAX_UNPACKED_BATCH_BYTES, decompressKafkaRecords } from '../../src/kafka/kafkajs-fixes/codecs';
import { decodeKafkaFetchResponse } from '../../src/kafka/kafkajs-fixes/fetch';
import { lz4UnpackedSize } from '../../src/kafka/kafkajs-fixes/lz4-size';

const MIB = 1024 * 1024;
const LOG_APPEND_TIME = 0x08;

/** A gzipped batch of equal records, written at time 1000 and appended at 2000. */
function batch(
  offset: number,
  {
    count = 1,
    attributes = 0,
    ...record
  }: Record<string, unknown> & { count?: number; attributes?: number } = {},
) {
  const records = Array.from(
    { length: count },
    (_, offsetDelta) => encodeRecord({ offsetDelta, value: Buffer.from('v'), ...record }).buffer,
  );
  const body = new Encoder()
    .writeInt32(0) // leader epoch
    .writeInt8(2) // format
    .writeInt32(0) // checksum
    .writeInt16(CompressionTypes.GZIP | attributes)
    .writeInt32(count - 1)
    .writeInt64(1000)
    .writeInt64(2000)
    .writeBuffer(Buffer.alloc(14, 0xff)) // no producer id, epoch or sequence
    .writeInt32(count)
    .writeBuffer(gzipSync(Buffer.concat(records)));
  return new Encoder().writeInt64(offset).writeBytes(body.buffer).buffer as Buffer;
}

function fetched(batches: Buffer[], from = 0) {
  const response = new Encoder()
    .writeBuffer(Buffer.alloc(10))
    .writeInt32(1)
    .writeString('topic')
    .writeInt32(1)
    .writeBuffer(Buffer.alloc(38)) // partition 0, without errors or aborted transactions
    .writeBytes(Buffer.concat(batches));
  const { responses } = decodeKafkaFetchResponse(response.buffer) as {
    responses: { partitions: object[] }[];
  };
  return unpackFetchInChunks({ ...responses[0].partitions[0], fetchedOffset: String(from) } as never);
}

async function all<T>(items: AsyncIterable<T>) {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

const entriesOf = async (...batches: Buffer[]) => (await all(fetched(batches))).flat();
const offsets = (entries: PartitionEntry[]) => entries.map(({ offset }) => offset);

test('a batch that is cut off anywhere is left for the next fetch', async () => {
  const [first, second] = [batch(0, { count: 2 }), batch(2)];
  for (let length = 0; length < second.length; length++) {
    expect(offsets(await entriesOf(first, second.subarray(0, length)))).toEqual([0, 1]);
  }
  expect(offsets(await entriesOf(first, second))).toEqual([0, 1, 2]);
});

test("a record has its producer's time, or the broker's where the topic says so", async () => {
  const entries = await entriesOf(batch(0), batch(1, { attributes: LOG_APPEND_TIME }));
  expect(entries.map(({ timestamp }) => timestamp)).toEqual([1000, 2000]);
});

test.each([
  { key: null, value: null, timestampDelta: 0 },
  { key: '', value: Buffer.alloc(0), timestampDelta: -999 },
  { key: 'k'.repeat(300), value: Buffer.alloc(70_000, 7), timestampDelta: 400 * 86_400_000 },
  { key: 'k', value: Buffer.from('v'), timestampDelta: 1, headers: { a: 'b', c: ['d', 'e'] } },
])('records come out as kafkajs wrote them, case %#', async (record) => {
  const first = 2 ** 40;
  const { value, timestampDelta } = record;
  expect(await entriesOf(batch(first, { count: 2, ...record }))).toEqual(
    [first, first + 1].map((offset) => ({ offset, timestamp: 1000 + timestampDelta, value })),
  );
});

test('a batch that has fewer records than it says is not read', async () => {
  const short = batch(0);
  short.writeInt32BE(2, 57);
  await expect(entriesOf(short)).rejects.toThrow('fewer records');
});

test.each([
  ['200 records', [batch(0, { count: 150 }), batch(150, { count: 300 })], [200, 200, 50]],
  ['about 1 MiB of values', [batch(0, { count: 5, value: Buffer.alloc(600_000) })], [2, 2, 1]],
  ['about 1 MiB of what they came with', [0, 1, 2].map((i) => batch(i, { key: 'k'.repeat(MIB) })), [1, 1, 1]],
])('a chunk has at most %s', async (_, batches, sizes) => {
  expect((await all(fetched(batches))).map(({ length }) => length)).toEqual(sizes);
});

test('a batch is not unpacked before its turn', async () => {
  const chunks = fetched([batch(0, { value: Buffer.alloc(MIB) }), batch(1).fill(0xff, 61)]);
  expect(offsets((await chunks.next()).value)).toEqual([0]);
  await expect(chunks.next()).rejects.toThrow('incorrect header');
});

test('reading can begin inside a batch', async () => {
  expect(offsets((await all(fetched([batch(5, { count: 4 })], 7))).flat())).toEqual([7, 8]);
});

test('a batch of too many records is handed on as it came', async () => {
  const crowded = batch(7);
  crowded.writeInt32BE(MAX_RECORDS_BEFORE_PARKING_BATCH + 1, 57);
  expect(await entriesOf(crowded)).toMatchObject([
    { offset: 7, value: crowded, standsFor: 'oversized batch' },
  ]);
});

test.each([
  ['gzip', CompressionTypes.GZIP, (bytes: Buffer) => gzipSync(bytes, { level: 1 })],
  ['lz4', CompressionTypes.LZ4, compressFrameSync],
])('%s gives nothing beyond the limit', async (_, codec, pack) => {
  expect(
    (await decompressKafkaRecords(codec, pack(Buffer.alloc(MAX_UNPACKED_BATCH_BYTES + 1))))?.length,
  ).toBeUndefined();
});

test('the size of an LZ4 frame is known before it is unpacked', () => {
  const run = fc.tuple(fc.uint8Array({ minLength: 1, maxLength: 600, size: 'max' }), fc.nat(300));
  const options = fc.record({ blockChecksums: fc.boolean(), contentChecksum: fc.boolean() });
  const exact = fc.property(fc.array(run), options, (runs, frameOptions) => {
    const bytes = Buffer.concat(
      runs.map(([pattern, times]) => Buffer.alloc(pattern.length * times, pattern)),
    );
    expect(lz4UnpackedSize(compressFrameSync(bytes, frameOptions))).toBe(bytes.length);
  });
  fc.assert(exact, { seed: 1 });
});
