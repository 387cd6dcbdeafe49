// This folder reads a flow's topics, so that no record is skipped whatever happens to Kafka or to the database.
// `FlowConsumer` keeps a replica in the consumer group, an `AssignedPartitionsReader` reads its partitions, and `StoredPositionTracker` keeps the
// positions. What a record means is decided in src/ingest.

import { safeErrorMessage } from '../runtime/failure';
import { retryUntilSuccess, repeatUntilStopped, waitUnlessStopped } from '../runtime/supervise';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import { AssignedPartitionsReader } from './assignment';
import { StoredPositionTracker, offsetToResumeFrom, type PartitionOffsets } from './bookmarks';
import { KafkaAdminQueries } from './brokers';
import { toKafkaFailure } from './client';
import type { FlowIntake } from './intake';
import { type PartitionLag, PartitionStallDetector } from './progress';
import { type KafkaConnectionSettings, type PositionStore, subscribedTopics } from './types';

/** Often enough that trouble shows within 30 seconds. */
const LONGEST_WATCH_MS = 6000;
/** In session time-outs: five minutes by default. */
const STALL_AFTER = 10;

const JOINING = 'joining its group';

export interface FlowConsumerOptions extends FlowIntake {
  connection: KafkaConnectionSettings;
  groupId: string;
  sessionTimeoutMs: number;
  /** Where partitions without a position begin. */
  start: 'earliest' | Date;
  positions: PositionStore;
}

/** Keeps a replica in its flow's consumer group, and knows how intake is doing. An `AssignedPartitionsReader` does the reading. */
export class FlowConsumer {
  /** Resolves once the database has been compared with Kafka, which also settles where a new group begins. */
  readonly checked: Promise<void>;
  private markChecked = (): void => undefined;
  private readonly brokers: KafkaAdminQueries;
  private readonly bookmarks: StoredPositionTracker;
  private readonly progress: PartitionStallDetector;
  private readonly heartbeatMs: number;
  /** Null while this replica is outside the group. */
  private assignment: AssignedPartitionsReader | null = null;
  private watchFailure: string | null = null;
  /** Why this replica is outside the group, or null while it is in. */
  problem: string | null = JOINING;

  constructor(private readonly options: FlowConsumerOptions) {
    const { connection, positions, groupId, source, start, sessionTimeoutMs } = options;
    this.brokers = new KafkaAdminQueries(connection, groupId);
    this.bookmarks = new StoredPositionTracker(positions, this.brokers, {
      groupId,
      topics: subscribedTopics(source),
      fromBeginning: source.fromBeginning,
      start,
    });
    this.progress = new PartitionStallDetector(STALL_AFTER * sessionTimeoutMs);
    this.heartbeatMs = Math.round(sessionTimeoutMs / 10);
    this.checked = new Promise((resolve) => (this.markChecked = resolve));
  }

  get lag(): PartitionLag[] {
    return this.progress.lag;
  }

  /** Partitions that have records waiting and have not been read for a long time. */
  get stalled(): string[] {
    return this.progress.stalled;
  }

  /** Records are waiting, and no replica has read any for a while. */
  get standsStill(): boolean {
    return this.progress.standsStill;
  }

  /** Why this replica cannot reach Kafka or stay in the group, if it cannot. */
  get failure(): string | null {
    return this.watchFailure ?? (this.problem === JOINING ? null : this.problem);
  }

  /** Resolves once any restore of the database has been noted, and so has paused the flow. */
  confirmDatabase(): Promise<void> {
    return this.bookmarks.confirm();
  }

  /** Consumes until `stop`. A consumer that crashes is replaced, and one that keeps crashing shows as stalled. */
  async run(stop: AbortSignal): Promise<void> {
    const { flyt } = this.options;
    this.assigned(null);
    const watchMs = Math.min(this.heartbeatMs * 2, LONGEST_WATCH_MS);
    await Promise.all([
      retryUntilSuccess(`The ${flyt} consumer`, stop, () =>
        this.consume(stop).catch((error: unknown) => {
          const failure = toKafkaFailure(error);
          this.problem = failure.message;
          throw failure;
        }),
      ),
      waitUnlessStopped(
        repeatUntilStopped(`Comparing the positions of ${flyt} with Kafka`, watchMs, stop, () =>
          this.watch(),
        ),
        stop,
      ),
    ]);
    await this.brokers.close();
  }

  private async consume(stop: AbortSignal): Promise<void> {
    const { groupId, sessionTimeoutMs, source } = this.options;
    const consumer = this.brokers.kafka.consumer({
      groupId,
      sessionTimeout: sessionTimeoutMs,
      heartbeatInterval: this.heartbeatMs,
      maxWaitTimeInMs: Math.min(500, Math.round(this.heartbeatMs / 4)),
      retry: { restartOnFailure: () => Promise.resolve(false) },
    });
    let crash!: (error: unknown) => void;
    const crashed = new Promise<never>((_, reject) => (crash = reject));
    crashed.catch(() => undefined);
    consumer.on(consumer.events.CRASH, ({ payload }) => crash(payload.error));
    this.brokers.onSilence(consumer, (failure) => {
      this.problem = failure.message;
      crash(failure);
    });

    let latest: AssignedPartitionsReader | undefined;
    consumer.on(consumer.events.GROUP_JOIN, ({ payload: { memberAssignment } }) => {
      const { options, bookmarks, progress, heartbeatMs } = this;
      const context = { ...options, consumer, bookmarks, progress, heartbeatMs, stop, crash };
      latest?.end();
      const assignment = (latest = new AssignedPartitionsReader(memberAssignment, context));
      this.assigned(assignment);
      log.info({ groupId, assignment: memberAssignment }, 'Joined the consumer group');
      assignment.positioned.then(() => {
        if (assignment !== this.assignment) return;
        this.problem = null;
        progress.forgetStandstill();
      }, crash);
    });

    const join = async (): Promise<void> => {
      await consumer.connect();
      await consumer.subscribe({ topics: subscribedTopics(source), fromBeginning: true });
      // A replica that cannot compare its positions with Kafka must not take partitions from those that can.
      await waitUnlessStopped(this.checked, stop);
      if (stop.aborted) return;
      await consumer.run({
        // Otherwise a seek would commit, and move the group's offset back after a restore.
        autoCommit: false,
        eachBatchAutoResolve: false,
        eachBatch: async (payload) => latest?.handleBatch(payload),
      });
    };
    try {
      // A consumer that is disconnected while it joins would connect again, and join all the same.
      await waitUnlessStopped(
        join().then(() => crashed),
        stop,
      );
    } catch (error) {
      // The first reason is the true one. What kafkajs says after a time-out is only of its own state.
      crash(error);
      await crashed;
    } finally {
      this.assigned(null);
      await consumer.disconnect().finally(() => latest?.end());
    }
  }

  /** Notices what happens to the positions while no records come, and reads the lag. */
  private async watch(): Promise<void> {
    const compare = this.assignment?.snapshot();
    let standings: PartitionOffsets[];
    try {
      standings = await this.bookmarks.check();
    } catch (error) {
      this.progress.forget();
      this.watchFailure = safeErrorMessage(error);
      throw error;
    }
    this.watchFailure = null;
    this.markChecked();
    compare?.(standings);

    const positions = standings.map((standing) => {
      const { topic, partition, high } = standing;
      const offset = offsetToResumeFrom(standing);
      return { topic, partition, offset, lag: Math.max(high - offset, 0) };
    });
    // Outside the group, whatever stands still may be ours to read.
    this.progress.observe(positions, (position) => this.assignment?.has(position) ?? true, Date.now());
  }

  private assigned(assignment: AssignedPartitionsReader | null): void {
    this.assignment = assignment;
    this.problem ??= JOINING;
    metrics.consumerUp.set({ flyt: this.options.flyt }, assignment ? 1 : 0);
  }
}
