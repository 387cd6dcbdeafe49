// Stands in for kafkajs's decoding of a Fetch response (version 11, the last that it knows). Its own
// - never gets past a batch that compaction has emptied,
// - does not commit past a transaction marker that comes alone,
// - delivers aborted records when transactions overlap, and
// - unpacks all that was fetched, however large it becomes.
import Decoder from 'kafkajs/src/protocol/decoder';
import decodeRecord from 'kafkajs/src/protocol/recordBatch/record/v0/decoder';
import { unpack } from './codecs';

/** Where the fields of a batch's header begin. `length` counts what follows it. */
const AT = {
  length: 8,
  afterLength: 12,
  magic: 16,
  attributes: 21,
  lastOffsetDelta: 23,
  firstTimestamp: 27,
  maxTimestamp: 35,
  producerId: 43,
  count: 57,
  records: 61,
};
const ATTRIBUTE = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };
/** More than a batch of 1 MiB can hold unless it is packed. */
export const MAX_BATCH_RECORDS = 200_000;
/** Once a partition has given this much, the rest is left for the next fetch. */
const ENOUGH = { bytes: 16 * 1024 * 1024, records: 50_000 };

/** What a handler finds in a batch's `messages`. */
export interface Entry {
  offset: string;
  timestamp: string;
  value: Buffer | null;
  /** Set if this is no record, but the end of offsets with nothing to deliver, or a whole batch as it came. */
  standsFor?: 'gap' | 'oversized batch';
}

interface AbortedTransaction {
  producerId: bigint;
  firstOffset: bigint;
}

function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let rest = bytes; rest.length >= AT.records;) {
    if (rest[AT.magic] !== 2) throw new Error('A batch is not in the format of Kafka 0.11 and later');
    const size = AT.afterLength + rest.readUInt32BE(AT.length);
    // The broker cuts off the last batch where the fetch is full.
    if (size > rest.length) return;
    yield rest.subarray(0, size);
    rest = rest.subarray(size);
  }
}

async function readEntries(bytes: Buffer, aborted: AbortedTransaction[]): Promise<Entry[]> {
  const entries: Entry[] = [];
  let unpackedBytes = 0;
  for (const batch of wholeBatches(bytes)) {
    if (unpackedBytes >= ENOUGH.bytes || entries.length >= ENOUGH.records) break;
    const attributes = batch.readInt16BE(AT.attributes);
    const count = batch.readInt32BE(AT.count);
    const producerId = batch.readBigInt64BE(AT.producerId);
    const lastOffset = batch.readBigInt64BE(0) + BigInt(batch.readInt32BE(AT.lastOffsetDelta));
    const context = {
      firstOffset: String(batch.readBigInt64BE(0)),
      firstTimestamp: String(batch.readBigInt64BE(AT.firstTimestamp)),
      maxTimestamp: String(batch.readBigInt64BE(AT.maxTimestamp)),
      timestampType: attributes & ATTRIBUTE.logAppendTime ? 1 : 0,
    };
    const end = { offset: String(lastOffset), timestamp: context.maxTimestamp };
    const covers = (transaction: AbortedTransaction): boolean =>
      transaction.producerId === producerId && transaction.firstOffset <= lastOffset;

    if (attributes & ATTRIBUTE.control) {
      // A marker ends its producer's transaction.
      aborted = aborted.filter((transaction) => !covers(transaction));
    } else if (count > 0 && !(attributes & ATTRIBUTE.transactional && aborted.some(covers))) {
      const packed = batch.subarray(AT.records);
      const unpacked = count <= MAX_BATCH_RECORDS && (await unpack(attributes & ATTRIBUTE.codec, packed));
      if (unpacked) {
        unpackedBytes += unpacked.length;
        const records = new Decoder(unpacked);
        for (let i = 0; i < count; i++)
          entries.push(decodeRecord(new Decoder(records.readVarIntBytes()), context));
      } else {
        entries.push({ ...end, value: batch, standsFor: 'oversized batch' });
      }
    }
    if (entries.at(-1)?.offset !== end.offset) entries.push({ ...end, value: null, standsFor: 'gap' });
  }
  return entries;
}

async function readPartition(decoder: Decoder): Promise<object> {
  const int64 = (): string => decoder.readInt64().toString();
  const header = {
    partition: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    highWatermark: int64(),
    lastStableOffset: int64(),
    lastStartOffset: int64(),
  };
  const aborted = decoder.readArray(() => ({ producerId: BigInt(int64()), firstOffset: BigInt(int64()) }));
  const preferredReadReplica = decoder.readInt32();
  const messages = await readEntries(decoder.readBytes() ?? Buffer.alloc(0), aborted);
  return { ...header, preferredReadReplica, messages };
}

/** Gives the shape that kafkajs expects, with nothing left for it to filter out. */
export async function decodeFetch(bytes: Buffer): Promise<object> {
  const decoder = new Decoder(bytes);
  return {
    throttleTime: 0,
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    sessionId: decoder.readInt32(),
    responses: await decoder.readArrayAsync(async () => ({
      topicName: decoder.readString(),
      partitions: await decoder.readArrayAsync(readPartition),
    })),
  };
}
