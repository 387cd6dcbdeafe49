import type { Admin, Consumer, Kafka } from 'kafkajs';
import { Failure } from '../runtime/failure';
import { kafkaClient, kafkaFailure, noAnswerFrom } from './client';
import { fingerprintOf, unpackBatch } from './entries';
import { type AdminClient, adminClientOf, peekBatch } from './kafkajs-fixes/peek';
import { type Commit, commitsOf, offsetsAt, type Range, rangesOf } from './offsets';
import type { KafkaConnection, Position } from './types';

/** One question can be many requests, each of which kafkajs tries several times. */
const DEADLINE_MS = 10_000;

/** What is asked of Kafka beside the consumer. Each question is answered, or has failed, within ten seconds. */
export class Brokers {
  readonly kafka: Kafka;
  /** The brokers that a new client tries, in order. kafkajs never gets past one that connects and then says nothing. */
  private seeds: string[];
  private client: AdminClient;

  constructor(
    connection: KafkaConnection,
    private readonly groupId: string,
  ) {
    this.seeds = connection.brokers;
    this.kafka = kafkaClient(connection, () => this.seeds);
    this.client = adminClientOf(this.kafka);
  }

  /**
   * Calls `giveUp` when a request times out, so that a new client can look up who leads now.
   * Left to itself, kafkajs would ask the same broker for minutes. Returns what stops the listening.
   */
  onSilence(client: Admin | Consumer, giveUp: (failure: Failure) => void): () => void {
    // An admin client and a consumer have the same event, under different names.
    const emitter = client as Admin;
    return emitter.on(emitter.events.REQUEST_TIMEOUT, ({ payload: { broker } }) => {
      this.seeds = this.seeds.toSorted((a, b) => Number(a === broker) - Number(b === broker));
      giveUp(noAnswerFrom(broker));
    });
  }

  commits(topics: string[]): Promise<Map<string, Commit>> {
    return this.ask(({ admin }) => commitsOf(admin, this.groupId, topics));
  }

  ranges(topics: string[]): Promise<Range[]> {
    return this.ask(async ({ admin, cluster }) => {
      // kafkajs would go by partitions and leaders that are up to five minutes old.
      await cluster.refreshMetadata();
      return rangesOf(admin, topics);
    });
  }

  offsetsAt(topics: string[], instant: Date): Promise<Map<string, number>> {
    return this.ask(({ admin }) => offsetsAt(admin, topics, instant));
  }

  /** The fingerprint of the entry just before the position. Null if there is none, as when compaction has removed it. */
  async fingerprintBefore(position: Position): Promise<string | null> {
    const offset = position.offset - 1;
    const { batch } = await this.ask(({ cluster }) => peekBatch(cluster, { ...position, offset }));
    // A damaged batch that lies behind the position must not stop the flow.
    const unpacked = batch && (await unpackBatch(batch).catch(() => undefined));
    const entry = unpacked?.entries.find((found) => found.offset === offset);
    return entry ? fingerprintOf(entry) : null;
  }

  /** Whether the partition's leader, looked up anew, refuses to be read from the position. */
  isOutOfRange(position: Position): Promise<boolean> {
    return this.ask(async ({ cluster }) => {
      await cluster.refreshMetadata();
      return (await peekBatch(cluster, position)).isOutOfRange ?? false;
    });
  }

  close(): Promise<void> {
    return this.client.admin.disconnect();
  }

  private async ask<T>(question: (client: AdminClient) => Promise<T>): Promise<T> {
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
      if (client === this.client) this.client = adminClientOf(this.kafka);
      throw kafkaFailure(error);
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
