// Stands in for kafkajs's decoding of a Fetch response (version 11, the last that it knows). Its own
// - never gets past a batch that compaction has emptied,
// - does not commit past a transaction marker that comes alone,
// - delivers aborted records when transactions overlap,
// - unpacks all that was fetched, however large it becomes, and
// - spends most of a flood's time on keys, headers and big integers, which nothing here uses.
import Decoder from 'kafkajs/src/protocol/decoder';

/** Where the fields of a batch's header begin. `length` counts what follows it. */
export const BATCH_HEADER_BYTE_OFFSETS = {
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
export const BATCH_ATTRIBUTE_MASKS = { codec: 0x07, logAppendTime: 0x08, transactional: 0x10, control: 0x20 };

/** What kafkajs is given as one message: a producer's whole batch, still packed. */
export interface PackedKafkaBatch {
  /** The offset of the batch's last record. */
  offset: string;
  bytes: Buffer;
  /** It is a transaction's marker, or was aborted. */
  withheld: boolean;
}

interface AbortedTransaction {
  producerId: bigint;
  firstOffset: bigint;
}

function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let rest = bytes; rest.length >= BATCH_HEADER_BYTE_OFFSETS.records;) {
    if (rest[BATCH_HEADER_BYTE_OFFSETS.magic] !== 2)
      throw new Error('A batch is not in the format of Kafka 0.11 and later');
    const size = BATCH_HEADER_BYTE_OFFSETS.afterLength + rest.readUInt32BE(BATCH_HEADER_BYTE_OFFSETS.length);
    // The broker cuts off the last batch where the fetch is full.
    if (size > rest.length) return;
    yield rest.subarray(0, size);
    rest = rest.subarray(size);
  }
}

function readBatches(fetched: Buffer, aborted: AbortedTransaction[]): PackedKafkaBatch[] {
  return Array.from(wholeBatches(fetched), (bytes) => {
    const attributes = bytes.readInt16BE(BATCH_HEADER_BYTE_OFFSETS.attributes);
    const producerId = bytes.readBigInt64BE(BATCH_HEADER_BYTE_OFFSETS.producerId);
    const lastOffset =
      bytes.readBigInt64BE(0) + BigInt(bytes.readInt32BE(BATCH_HEADER_BYTE_OFFSETS.lastOffsetDelta));
    const covers = (transaction: AbortedTransaction): boolean =>
      transaction.producerId === producerId && transaction.firstOffset <= lastOffset;

    const isMarker = (attributes & BATCH_ATTRIBUTE_MASKS.control) !== 0;
    // A marker ends its producer's transaction.
    if (isMarker) aborted = aborted.filter((transaction) => !covers(transaction));
    const isAborted = (attributes & BATCH_ATTRIBUTE_MASKS.transactional) !== 0 && aborted.some(covers);
    return { offset: String(lastOffset), bytes, withheld: isMarker || isAborted };
  });
}

function readPartition(decoder: Decoder): object {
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
  const messages = readBatches(decoder.readBytes() ?? Buffer.alloc(0), aborted);
  return { ...header, preferredReadReplica, messages };
}

/** Gives the shape that kafkajs expects, with nothing left for it to filter out. */
export function decodeKafkaFetchResponse(bytes: Buffer): object {
  const decoder = new Decoder(bytes);
  return {
    throttleTime: 0,
    clientSideThrottleTime: decoder.readInt32(),
    errorCode: decoder.readInt16(),
    sessionId: decoder.readInt32(),
    responses: decoder.readArray(() => ({
      topicName: decoder.readString(),
      partitions: decoder.readArray(readPartition),
    })),
  };
}
