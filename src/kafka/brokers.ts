import type { Admin, Consumer, Kafka } from 'kafkajs';
import { Failure } from '../runtime/failure';
import { kafkaClient, toKafkaFailure, brokerTimeoutFailure } from './client';
import { partitionEntryFingerprint, unpackKafkaBatch } from './entries';
import { type KafkaAdminClient, createKafkaAdminClient, readBatchAtOffset } from './kafkajs-fixes/peek';
import {
  type CommittedOffset,
  readCommittedOffsets,
  readOffsetsAtTime,
  type PartitionOffsetRange,
  readPartitionOffsetRanges,
} from './offsets';
import type { KafkaConnectionSettings, PartitionPosition } from './types';

/** One question can be many requests, each of which kafkajs tries several times. */
const DEADLINE_MS = 10_000;

/** What is asked of Kafka beside the consumer. Each question is answered, or has failed, within ten seconds. */
export class KafkaAdminQueries {
  readonly kafka: Kafka;
  /** The brokers that a new client tries, in order. kafkajs never gets past one that connects and then says nothing. */
  private seeds: string[];
  private client: KafkaAdminClient;

  constructor(
    connection: KafkaConnectionSettings,
    private readonly groupId: string,
  ) {
    this.seeds = connection.brokers;
    this.kafka = kafkaClient(connection, () => this.seeds);
    this.client = createKafkaAdminClient(this.kafka);
  }

  /**
   * Calls `giveUpDeadLetter` when a request times out, so that a new client can look up who leads now.
   * Left to itself, kafkajs would ask the same broker for minutes. Returns what stops the listening.
   */
  onSilence(client: Admin | Consumer, giveUp: (failure: Failure) => void): () => void {
    // An admin client and a consumer have the same event, under different names.
    const emitter = client as Admin;
    return emitter.on(emitter.events.REQUEST_TIMEOUT, ({ payload: { broker } }) => {
      this.seeds = this.seeds.toSorted((a, b) => Number(a === broker) - Number(b === broker));
      giveUp(brokerTimeoutFailure(broker));
    });
  }

  commits(topics: string[]): Promise<Map<string, CommittedOffset>> {
    return this.ask(({ admin }) => readCommittedOffsets(admin, this.groupId, topics));
  }

  ranges(topics: string[]): Promise<PartitionOffsetRange[]> {
    return this.ask(async ({ admin, cluster }) => {
      // kafkajs would go by partitions and leaders that are up to five minutes old.
      await cluster.refreshMetadata();
      return readPartitionOffsetRanges(admin, topics);
    });
  }

  offsetsAt(topics: string[], instant: Date): Promise<Map<string, number>> {
    return this.ask(({ admin }) => readOffsetsAtTime(admin, topics, instant));
  }

  /** The fingerprint of the entry just before the position. Null if there is none, as when compaction has removed it. */
  async fingerprintBefore(position: PartitionPosition): Promise<string | null> {
    const offset = position.offset - 1;
    const { batch } = await this.ask(({ cluster }) => readBatchAtOffset(cluster, { ...position, offset }));
    // A damaged batch that lies behind the position must not stop the flow.
    const unpacked = batch && (await unpackKafkaBatch(batch).catch(() => undefined));
    const entry = unpacked?.entries.find((found) => found.offset === offset);
    return entry ? partitionEntryFingerprint(entry) : null;
  }

  /** Whether the partition's leader, looked up anew, refuses to be read from the position. */
  isOutOfRange(position: PartitionPosition): Promise<boolean> {
    return this.ask(async ({ cluster }) => {
      await cluster.refreshMetadata();
      return (await readBatchAtOffset(cluster, position)).isOutOfRange ?? false;
    });
  }

  close(): Promise<void> {
    return this.client.admin.disconnect();
  }

  private async ask<T>(question: (client: KafkaAdminClient) => Promise<T>): Promise<T> {
    const { client } = this;
    const answer = client.admin.connect().then(() => question(client));
    let giveUp!: (failure: Failure) => void;
    const givenUp = new Promise<never>((_, reject) => (giveUp = reject));
    const stopListening = this.onSilence(client.admin, giveUp);
    const late = (): void => giveUp(new Failure('KAFKA_TIMEOUT', `no answer in ${DEADLINE_MS / 1000} s`));
    const timer = setTimeout(late, DEADLINE_MS).unref();
    try {
      return await Promise.race([answer, givenUp]);
    } catch (error) {
      // The client is replaced, since the question may have failed on its outdated list of leaders.
      if (client === this.client) this.client = createKafkaAdminClient(this.kafka);
      throw toKafkaFailure(error);
    } finally {
      clearTimeout(timer);
      stopListening();
      // A replaced client is closed only after the answer, since a question that is under way would connect again.
      answer
        .finally(() => (client === this.client ? undefined : client.admin.disconnect()))
        .catch(() => undefined);
    }
  }
}
