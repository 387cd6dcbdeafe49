import { gzipSync } from 'node:zlib';
import { CompressionTypes } from 'kafkajs';
import Encoder from 'kafkajs/src/protocol/encoder';
import encodeRecord from 'kafkajs/src/protocol/recordBatch/record/v0';
import { compressFrameSync } from 'lz4-napi';
import { MAX_UNPACKED_BYTES, unpack } from '../../src/kafka/kafkajs-fixes/codecs';
import { decodeFetch, type Entry, MAX_BATCH_RECORDS } from '../../src/kafka/kafkajs-fixes/fetch';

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

async function entriesOf(...batches: Buffer[]) {
  const response = new Encoder()
    .writeBuffer(Buffer.alloc(10))
    .writeInt32(1)
    .writeString('topic')
    .writeInt32(1)
    .writeBuffer(Buffer.alloc(38)) // partition 0, without errors or aborted transactions
    .writeBytes(Buffer.concat(batches));
  const decoded = (await decodeFetch(response.buffer)) as {
    responses: { partitions: { messages: Entry[] }[] }[];
  };
  return decoded.responses[0].partitions[0].messages;
}

const offsets = (entries: Entry[]) => entries.map(({ offset }) => Number(offset));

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
    [first, first + 1].map((offset) => ({ offset: String(offset), timestamp: 1000 + timestampDelta, value })),
  );
});

test('a batch that has fewer records than it says is not read', async () => {
  const short = batch(0);
  short.writeInt32BE(2, 57);
  await expect(entriesOf(short)).rejects.toThrow('fewer records');
});

test('many batches that each unpack to much are taken a few at a time', async () => {
  const value = Buffer.alloc(9 * MIB);
  expect(offsets(await entriesOf(...[0, 1, 2].map((offset) => batch(offset, { value }))))).toEqual([0, 1]);
  expect(await entriesOf(batch(0, { count: 50_000 }), batch(50_000))).toHaveLength(50_000);
});

test('a batch of too many records is handed on as it came', async () => {
  const crowded = batch(7);
  crowded.writeInt32BE(MAX_BATCH_RECORDS + 1, 57);
  expect(await entriesOf(crowded)).toMatchObject([
    { offset: '7', value: crowded, standsFor: 'oversized batch' },
  ]);
});

test.each([
  ['gzip', CompressionTypes.GZIP, (bytes: Buffer) => gzipSync(bytes, { level: 1 })],
  ['lz4', CompressionTypes.LZ4, compressFrameSync],
])('%s gives nothing beyond the limit', async (_, codec, pack) => {
  expect((await unpack(codec, pack(Buffer.alloc(MAX_UNPACKED_BYTES + 1))))?.length).toBeUndefined();
});
