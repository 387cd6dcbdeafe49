export interface KafkaConnectionSettings {
  brokers: string[];
  /** PEM text, for mutual TLS. */
  tls?: { ca: string; cert: string; key: string; verifyHostname: boolean };
}

/** A Kafka record's place and bytes. A topic can begin again at offset 0, so the timestamp is part of its name. */
export interface KafkaRecord {
  topic: string;
  partition: number;
  offset: number;
  timestamp: Date;
  value: Buffer;
}

/** A record that goes to `dead_letter_kafka`. */
export interface RejectedKafkaRecord {
  record: KafkaRecord;
  aarsak: string;
  /** Whether trying again later can help. */
  retry: boolean;
  /** What the service that refused it said. */
  avslag?: string;
}

export interface KafkaPartition {
  topic: string;
  partition: number;
}

/** A partition, and the offset of the next record to read. */
export interface PartitionPosition extends KafkaPartition {
  offset: number;
}

/** A stored position, with the fingerprint of the entry before it if that is known. */
export interface StoredPosition extends PartitionPosition {
  fingerprint: string | null;
  /** How many times it has gone back because Kafka had replaced records. */
  generation: number;
}

/**
 * The positions that one consumer group has in the database. They go back in time with it, and Kafka's do not.
 * A change to one partition is made only if its stored position is still the given one, and tells whether it was.
 */
export interface PositionStore {
  load(): Promise<StoredPosition[]>;
  /** Stores the positions of partitions that have none. */
  add(positions: PartitionPosition[]): Promise<void>;
  /** Moves the position. The last argument is how many of the offsets on the way were dropped before they were read. */
  move(from: StoredPosition, to: StoredPosition, lost: number): Promise<boolean>;
  /** Begins the next generation at an earlier offset, in a partition that now ends at `end`. */
  goBack(from: StoredPosition, offset: number, end: number): Promise<boolean>;
  addFingerprint(at: StoredPosition): Promise<boolean>;
  /** Notes why the partition stands here, until it moves. */
  hold(at: StoredPosition, cause: string): Promise<boolean>;
  /** Ends the hold and the re-reading of a partition that is gone, since both would otherwise last for ever. */
  release(gone: KafkaPartition): Promise<void>;
  /** Notes that the database has lost what it knew up to these offsets. False if that was known already. */
  noteRestore(committed: PartitionPosition[]): Promise<boolean>;
}

/** What a flow makes of its topics. */
export interface KafkaRecordReceiver {
  /** By topic. */
  readers: ReadonlyMap<string, unknown>;
  /** The topics that hold state and not only news, and so are first read whole whatever KAFKA_START says. */
  fromBeginning?: string[];
  /**
   * The records are of one topic. Resolves once each is durably stored, deliberately ignored, or returned to be parked.
   * Rejects in an outage, and is then given the same records again.
   */
  receive(records: KafkaRecord[]): Promise<RejectedKafkaRecord[]>;
}

export const subscribedTopics = ({ readers }: KafkaRecordReceiver): string[] => [...readers.keys()];
