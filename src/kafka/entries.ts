import { crc32 } from 'node:zlib';
import { Tap } from 'avsc/lib/utils';
import type { Batch } from 'kafkajs';
import { decompressKafkaRecords } from './kafkajs-fixes/codecs';
import {
  BATCH_HEADER_BYTE_OFFSETS,
  BATCH_ATTRIBUTE_MASKS,
  type PackedKafkaBatch,
} from './kafkajs-fixes/fetch';

const RECORD_ATTRIBUTES_BYTES = 1;
/** More than a batch of 1 MiB can hold unless it is packed. */
export const MAX_RECORDS_BEFORE_PARKING_BATCH = 200_000;
/** What a source is given at a time: little enough to keep memory low, and a stop or a rebalance quick. */
const CHUNK = { records: 200, bytes: 1024 * 1024 };

/** What one offset holds. */
export interface PartitionEntry {
  offset: number;
  /** In epoch milliseconds. */
  timestamp: number;
  value: Buffer | null;
  /** Set if this is no record, but the end of a batch: one that is withheld, compacted, or too large and given as it came. */
  standsFor?: 'withheld batch' | 'gap' | 'oversized batch';
}

const readInt64 = (bytes: Buffer, at: number): number => Number(bytes.readBigInt64BE(at));

/** Kafka writes a record's numbers as Avro does, so avsc reads them. A length of -1 stands for null. */
function readRecords(batch: Buffer, records: Buffer): PartitionEntry[] {
  const [firstOffset, firstTimestamp] = [
    readInt64(batch, 0),
    readInt64(batch, BATCH_HEADER_BYTE_OFFSETS.firstTimestamp),
  ];
  const isLogAppendTime =
    batch.readInt16BE(BATCH_HEADER_BYTE_OFFSETS.attributes) & BATCH_ATTRIBUTE_MASKS.logAppendTime;
  const appendedAt = isLogAppendTime ? readInt64(batch, BATCH_HEADER_BYTE_OFFSETS.maxTimestamp) : undefined;
  const tap = new Tap(records);
  const entries: PartitionEntry[] = [];
  for (let left = batch.readInt32BE(BATCH_HEADER_BYTE_OFFSETS.count); left > 0; left--) {
    const length = tap.readLong();
    const end = tap.pos + length;
    if (length <= 0 || end > records.length) throw new Error('A batch has fewer records than it says');
    tap.pos += RECORD_ATTRIBUTES_BYTES;
    const createdAt = firstTimestamp + tap.readLong();
    const offset = firstOffset + tap.readLong();
    const keyLength = tap.readLong();
    tap.pos += Math.max(keyLength, 0);
    const valueLength = tap.readLong();
    const value = valueLength < 0 ? null : records.subarray(tap.pos, tap.pos + valueLength);
    entries.push({ offset, timestamp: appendedAt ?? createdAt, value });
    tap.pos = end;
  }
  return entries;
}

/** A batch's entries, of which the last is always at its last offset, and the bytes that they keep in memory. */
export async function unpackKafkaBatch(
  batch: PackedKafkaBatch,
): Promise<{ entries: PartitionEntry[]; size: number }> {
  const { bytes, withheld } = batch;
  const end = {
    offset: Number(batch.offset),
    timestamp: readInt64(bytes, BATCH_HEADER_BYTE_OFFSETS.maxTimestamp),
    value: null,
  };
  const count = bytes.readInt32BE(BATCH_HEADER_BYTE_OFFSETS.count);
  if (count === 0) return { entries: [{ ...end, standsFor: 'gap' }], size: 0 };
  if (withheld) return { entries: [{ ...end, standsFor: 'withheld batch' }], size: 0 };

  const codec = bytes.readInt16BE(BATCH_HEADER_BYTE_OFFSETS.attributes) & BATCH_ATTRIBUTE_MASKS.codec;
  const records =
    count <= MAX_RECORDS_BEFORE_PARKING_BATCH &&
    (await decompressKafkaRecords(codec, bytes.subarray(BATCH_HEADER_BYTE_OFFSETS.records)));
  if (!records) return { entries: [{ ...end, value: bytes, standsFor: 'oversized batch' }], size: 0 };
  const entries = readRecords(bytes, records);
  if (entries.at(-1)?.offset !== end.offset) entries.push({ ...end, standsFor: 'gap' });
  return { entries, size: records.length };
}

/** The offset that the fetch asked for. */
export const requestedFetchOffset = (fetched: Batch): number =>
  Number((fetched as Batch & { fetchedOffset: string }).fetchedOffset);

/**
 * What a fetch gave for one partition, a chunk at a time. A batch is unpacked only when its turn has come,
 * so what is in memory does not grow with the fetch, nor with the number of partitions and brokers.
 */
export async function* unpackFetchInChunks(fetched: Batch): AsyncGenerator<PartitionEntry[]> {
  const batches = fetched.messages as unknown as PackedKafkaBatch[];
  // The broker gives the whole batch that holds this offset.
  const from = requestedFetchOffset(fetched);
  const chunk: PartitionEntry[] = [];
  let valueBytes = 0;
  // A value is a view of its batch, and keeps all of that in memory.
  let batchBytes = 0;
  function take(): PartitionEntry[] {
    valueBytes = 0;
    return chunk.splice(0);
  }
  for (const batch of batches) {
    const { entries, size } = await unpackKafkaBatch(batch);
    batchBytes = chunk.length > 0 ? batchBytes + size : size;
    for (const entry of entries) {
      if (entry.offset < from) continue;
      chunk.push(entry);
      valueBytes += entry.value?.length ?? 0;
      if (chunk.length >= CHUNK.records || valueBytes >= CHUNK.bytes) yield take();
    }
    if (chunk.length > 0 && batchBytes >= CHUNK.bytes) yield take();
  }
  if (chunk.length > 0) yield chunk;
}

/**
 * Tells an entry from another at the same offset, and is too short to reveal anything about a person.
 * Null for an entry that compaction may change.
 */
export function partitionEntryFingerprint({ timestamp, value, standsFor }: PartitionEntry): string | null {
  if (standsFor === 'gap' || standsFor === 'oversized batch') return null;
  return `${timestamp}:${value ? crc32(value) : ''}`;
}

/** The entry's timestamp, in epoch milliseconds. */
export const timestampInFingerprint = (fingerprint: string): number => parseInt(fingerprint);
