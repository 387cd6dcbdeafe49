// Stands in for kafkajs's decoding of a Fetch response (version 11, the last that it knows). Its own
// - never gets past a batch that compaction has emptied,
// - does not commit past a transaction marker that comes alone,
// - delivers aborted records when transactions overlap,
// - unpacks all that was fetched, however large it becomes, and
// - spends most of a flood's time on keys, headers and big integers, which nothing here uses.
import { Tap } from 'avsc/lib/utils';
import Decoder from 'kafkajs/src/protocol/decoder';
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
const RECORD_ATTRIBUTES_BYTES = 1;
/** More than a batch of 1 MiB can hold unless it is packed. */
export const MAX_BATCH_RECORDS = 200_000;
/** Once a partition has given this much, the rest is left for the next fetch. */
const ENOUGH = { bytes: 16 * 1024 * 1024, records: 50_000 };

/** What a handler finds in a batch's `messages`. */
export interface Entry {
  offset: string;
  /** In epoch milliseconds. kafkajs's types call it a string. */
  timestamp: number | string;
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

const readInt64 = (bytes: Buffer, at: number): number => Number(bytes.readBigInt64BE(at));

/** Kafka writes a record's numbers as Avro does, so avsc reads them. A length of -1 stands for null. */
function readRecords(batch: Buffer, records: Buffer, into: Entry[]): void {
  const [firstOffset, firstTimestamp] = [readInt64(batch, 0), readInt64(batch, AT.firstTimestamp)];
  const isLogAppendTime = batch.readInt16BE(AT.attributes) & ATTRIBUTE.logAppendTime;
  const appendedAt = isLogAppendTime ? readInt64(batch, AT.maxTimestamp) : undefined;
  const tap = new Tap(records);
  for (let left = batch.readInt32BE(AT.count); left > 0; left--) {
    const length = tap.readLong();
    const end = tap.pos + length;
    if (length <= 0 || end > records.length) throw new Error('A batch has fewer records than it says');
    tap.pos += RECORD_ATTRIBUTES_BYTES;
    const createdAt = firstTimestamp + tap.readLong();
    const offset = String(firstOffset + tap.readLong());
    const keyLength = tap.readLong();
    tap.pos += Math.max(keyLength, 0);
    const valueLength = tap.readLong();
    const value = valueLength < 0 ? null : records.subarray(tap.pos, tap.pos + valueLength);
    into.push({ offset, timestamp: appendedAt ?? createdAt, value });
    tap.pos = end;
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
    const end = { offset: String(lastOffset), timestamp: readInt64(batch, AT.maxTimestamp) };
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
        readRecords(batch, unpacked, entries);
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
