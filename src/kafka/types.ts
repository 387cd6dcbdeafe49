export interface KafkaConnection {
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
export interface Rejection {
  record: KafkaRecord;
  aarsak: string;
  /** Whether trying again later can help. */
  retry: boolean;
  /** What the service that refused it said. */
  avslag?: string;
}

/** A partition, and the offset of the next record to read. */
export interface Position {
  topic: string;
  partition: number;
  offset: number;
}

/** The positions that one consumer group has in the database. They go back in time with it, and Kafka's do not. */
export interface PositionStore {
  load(): Promise<Position[]>;
  /** Stores the positions of partitions that have none. */
  add(positions: Position[]): Promise<void>;
  /** False if the stored offset is not `from`. */
  move(to: Position, from: number): Promise<boolean>;
  /** Notes that the database has lost what it once knew. */
  wentBack(): Promise<void>;
}

/** What a flow makes of its topics. */
export interface Source {
  topics: string[];
  /**
   * Resolves once each record is durably stored, deliberately ignored, or returned to be parked.
   * Rejects in an outage, and is then given the same records again.
   */
  receive(records: KafkaRecord[]): Promise<Rejection[]>;
}
