import type { Admin, EachBatchPayload, Kafka } from 'kafkajs';
import type { Flyt } from '../domain/flyt';
import type { KafkaConnection, KafkaRecord, Position, PositionStore, Rejection, Source } from './types';
import { explain, Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import { persist, repeat, untilStopped } from '../runtime/supervise';
import { Bookmarks } from './bookmarks';
import { kafkaClient, kafkaFailure } from './client';
import type { Entry } from './kafkajs-fixes/fetch';
import { lagOf } from './offsets';
import { type PartitionLag, Progress } from './progress';

/** Records per call to the source. Small enough that a stop or a rebalance never waits long. */
const CHUNK = 200;
/** How long a partition rests after a failure. */
const HOLD_MS = 1000;
/** In session time-outs: five minutes by default. */
const STALL_AFTER = 10;
const LAST_TIMESTAMP_MS = Date.parse('9999-12-31T00:00:00Z');
const OVERSIZED = 'BATCH_TOO_LARGE: the payload is the whole batch that ends at this offset, still packed';

const JOINING = 'joining its group';

const positionChanged = (): Failure =>
  new Failure(
    'POSITION_CHANGED',
    'the database was restored, the topic was made anew, or another replica read it',
  );

export interface ConsumerOptions {
  flyt: Flyt;
  connection: KafkaConnection;
  groupId: string;
  sessionTimeoutMs: number;
  /** Where partitions without an offset begin. */
  start: 'earliest' | Date;
  source: Source;
  positions: PositionStore;
  park(rejections: Rejection[]): Promise<void>;
}

/** Feeds a source from Kafka. An offset is committed only after the source has dealt with its record. */
export class FlowConsumer {
  /** Resolves once it is settled where a new group begins. */
  readonly prepared: Promise<void>;
  private markPrepared = (): void => undefined;
  private readonly kafka: Kafka;
  private readonly progress: Progress;
  private readonly heartbeatMs: number;
  /** Null while this replica is outside the group. */
  private assignment: Record<string, number[]> | null = null;
  private readonly bookmarks: Bookmarks;
  /** Ends the running consumer with this error, so that a new one takes its place. */
  private restart = (error: unknown): unknown => error;
  /** Why this replica is outside the group, or null while it is in. */
  problem: string | null = JOINING;

  constructor(private readonly options: ConsumerOptions) {
    this.kafka = kafkaClient(options.connection);
    const { positions, groupId, source, start } = options;
    this.bookmarks = new Bookmarks(positions, { groupId, topics: source.topics, start });
    this.progress = new Progress(STALL_AFTER * options.sessionTimeoutMs);
    this.heartbeatMs = Math.round(options.sessionTimeoutMs / 10);
    this.prepared = new Promise((resolve) => (this.markPrepared = resolve));
  }

  get lag(): PartitionLag[] {
    return this.progress.lag;
  }

  /** Partitions that have records waiting and have not been read for a long time. */
  get stalled(): string[] {
    return this.progress.stalled;
  }

  /** Consumes until `stop`. A consumer that crashes is replaced, and one that keeps crashing shows as stalled. */
  async run(stop: AbortSignal): Promise<void> {
    const { flyt } = this.options;
    this.assigned(null);
    const admin = this.kafka.admin();
    await Promise.all([
      persist(`The ${flyt} consumer`, stop, () =>
        this.consume(stop).catch((error: unknown) => {
          const failure = kafkaFailure(error);
          this.problem = failure.message;
          throw failure;
        }),
      ),
      untilStopped(
        repeat(`Reading the lag of ${flyt}`, this.heartbeatMs * 2, stop, () => this.watch(admin)),
        stop,
      ),
    ]);
    await admin.disconnect();
  }

  private async consume(stop: AbortSignal): Promise<void> {
    const { groupId, sessionTimeoutMs, source } = this.options;
    const admin = this.kafka.admin();
    const consumer = this.kafka.consumer({
      groupId,
      sessionTimeout: sessionTimeoutMs,
      heartbeatInterval: this.heartbeatMs,
      maxWaitTimeInMs: Math.min(500, Math.round(this.heartbeatMs / 4)),
      retry: { restartOnFailure: () => Promise.resolve(false) },
    });
    let positioned = Promise.resolve();
    const crashed = new Promise<never>((_, reject) => {
      this.restart = reject;
      consumer.on(consumer.events.CRASH, ({ payload }) => reject(payload.error));
      consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
        this.assigned(payload.memberAssignment);
        // Seeking commits, so the place holds even if no record comes before the next restart.
        positioned = positioned.then(async () => {
          for (const { offset, ...partition } of await this.bookmarks.resume(
            admin,
            payload.memberAssignment,
          )) {
            consumer.seek({ ...partition, offset: String(offset) });
          }
          this.problem = null;
        });
        positioned.catch(reject);
      });
    });

    const join = async (): Promise<void> => {
      await Promise.all([consumer.connect(), admin.connect()]);
      // An offset that is out of range resets to the oldest record, never to the end.
      await consumer.subscribe({ topics: source.topics, fromBeginning: true });
      await this.bookmarks.prepare(admin);
      this.markPrepared();
      if (stop.aborted) return;
      await consumer.run({
        eachBatchAutoResolve: false,
        eachBatch: async (payload) => {
          await positioned;
          await this.handleBatch(admin, payload, stop);
        },
      });
    };
    try {
      await untilStopped(Promise.all([join(), crashed]), stop);
    } finally {
      this.assigned(null);
      await Promise.all([consumer.disconnect(), admin.disconnect()]);
    }
  }

  private async handleBatch(admin: Admin, payload: EachBatchPayload, stop: AbortSignal): Promise<void> {
    const { topic, partition, messages } = payload.batch;
    // kafkajs sends no heartbeat while a handler runs. If one is refused, the group has moved on.
    const group = { member: true };
    const heartbeat = setInterval(
      () => void payload.heartbeat().catch(() => (group.member = false)),
      this.heartbeatMs,
    );
    let last: Entry | undefined;
    const hold = (error: unknown): void => {
      // Thrown on, the error would end the consumer and its text would be logged.
      log.warn({ ...explain(error), topic, partition }, 'Intake failed; the offset is held');
      setTimeout(payload.pause(), HOLD_MS).unref();
      // A database that has failed may come back without what it has just stored.
      if (error instanceof Failure && error.code.startsWith('DATABASE_')) last = undefined;
    };
    try {
      for (let from = 0; from < messages.length; from += CHUNK) {
        if (stop.aborted || !group.member || payload.isStale()) break;
        const chunk = messages.slice(from, from + CHUNK);
        const began = Date.now();
        this.progress.tried({ topic, partition }, began);
        await this.handle(topic, partition, chunk).finally(() => this.progress.busy(began, Date.now()));
        last = chunk.at(-1);
      }
    } catch (error) {
      hold(error);
    }
    // Once for the batch, since a write for every chunk would slow a flood down.
    if (last) await this.resolve(admin, payload, last).catch(hold);
    clearInterval(heartbeat);
  }

  /** Stores the position after `last`, and then lets kafkajs commit it. */
  private async resolve(admin: Admin, payload: EachBatchPayload, last: Entry): Promise<void> {
    const { topic, partition } = payload.batch;
    const stored = await this.bookmarks.advance(admin, { topic, partition, offset: Number(last.offset) + 1 });
    if (stored) payload.resolveOffset(last.offset);
    else this.restart(positionChanged());
  }

  private async handle(topic: string, partition: number, entries: Entry[]): Promise<void> {
    const { flyt, source } = this.options;
    const records: KafkaRecord[] = [];
    const oversized: Rejection[] = [];
    let tombstones = 0;
    for (const { offset, timestamp, value, standsFor } of entries) {
      if (!value) {
        if (!standsFor) tombstones++;
        continue;
      }
      // A producer may write any number as the timestamp.
      const ms = Math.min(Math.max(Number(timestamp) || 0, 0), LAST_TIMESTAMP_MS);
      const record = { topic, partition, offset: Number(offset), timestamp: new Date(ms), value };
      if (standsFor) oversized.push({ record, aarsak: OVERSIZED, retry: false });
      else records.push(record);
    }
    const refused = await source.receive(records);
    const rejections = [...oversized, ...refused];
    await this.options.park(rejections);

    for (const { record, aarsak } of rejections) {
      log.error({ topic, partition, offset: record.offset, cause: aarsak }, 'A record was parked');
    }
    metrics.records.inc({ flyt, topic, result: 'handled' }, records.length - refused.length);
    metrics.records.inc({ flyt, topic, result: 'parked' }, rejections.length);
    metrics.records.inc({ flyt, topic, result: 'tombstone' }, tombstones);
  }

  private async watch(admin: Admin): Promise<void> {
    const { groupId, source } = this.options;
    await this.prepared;
    const goneBack = await this.bookmarks.haveGoneBack().catch(() => 'unknown' as const);
    if (goneBack === true && this.problem === null) this.restart(positionChanged());
    try {
      await admin.connect();
      const positions = await lagOf(admin, groupId, source.topics);
      // Outside the group, whatever stands still may be ours to read. Without the database, nothing can be.
      const shouldMove = (position: Position): boolean =>
        goneBack !== 'unknown' && (!this.assignment || this.isOurs(position));
      this.progress.observe(positions, shouldMove, Date.now());
    } catch (error) {
      this.progress.forget();
      await admin.disconnect();
      throw kafkaFailure(error);
    }
  }

  private isOurs({ topic, partition }: Position): boolean {
    return this.assignment?.[topic]?.includes(partition) ?? false;
  }

  private assigned(assignment: Record<string, number[]> | null): void {
    this.assignment = assignment;
    this.problem ??= JOINING;
    metrics.consumerUp.set({ flyt: this.options.flyt }, assignment ? 1 : 0);
    if (assignment) log.info({ groupId: this.options.groupId, assignment }, 'Joined the consumer group');
  }
}
