import type { Consumer, EachBatchPayload, TopicPartitionOffsetAndMetadata } from 'kafkajs';
import { safeErrorMessage, errorLogFields, Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import {
  type StoredPositionTracker,
  trustedCommittedOffset,
  offsetToResumeFrom,
  type PartitionOffsets,
} from './bookmarks';
import { toKafkaFailure } from './client';
import {
  unpackFetchInChunks,
  type PartitionEntry,
  requestedFetchOffset,
  partitionEntryFingerprint,
} from './entries';
import { type FlowIntake, storeOrParkEntries } from './intake';
import { topicPartitionKey, toKafkaCommit } from './offsets';
import type { PartitionStallDetector } from './progress';
import type { StoredPosition, KafkaPartition, PositionStore } from './types';

/** How long a partition rests after a failure. */
const HOLD_MS = 1000;
/** After this long, a partition's position is stored and the next partition has its turn. */
const TURN_MS = 5000;

interface Context extends FlowIntake {
  consumer: Consumer;
  bookmarks: StoredPositionTracker;
  positions: PositionStore;
  progress: PartitionStallDetector;
  heartbeatMs: number;
  stop: AbortSignal;
  /** Ends the consumer, so that a new one takes its place. */
  crash: (error: unknown) => void;
}

/** Where this replica is in one of its partitions. */
interface Place {
  stored: StoredPosition;
  /** Where the next batch must begin. */
  next: number;
  /** The group's offset when the partition was taken over. After a restore it is ahead, and must stay there. */
  committed: number;
}

/**
 * Reads the partitions that a replica has been given, until the group shares them out anew.
 * An offset is committed only after the source has dealt with its record.
 */
export class AssignedPartitionsReader {
  readonly positioned: Promise<void>;
  /** By `topicPartitionKey`. Empty until the partitions are taken over. */
  private places = new Map<string, Place>();
  private hasEnded = false;

  constructor(
    private readonly partitions: Record<string, number[]>,
    private readonly context: Context,
  ) {
    this.positioned = this.takeOver();
  }

  has({ topic, partition }: KafkaPartition): boolean {
    return this.partitions[topic]?.includes(partition) ?? false;
  }

  end(): void {
    this.hasEnded = true;
  }

  /**
   * Remembers where this replica is now. The function that it returns takes standings that were read afterwards, and
   * starts the consumer anew if a position has gone back or a commit is lost.
   */
  snapshot(): (standings: PartitionOffsets[]) => void {
    const before = new Map(this.places);
    const hasChanged = (standing: PartitionOffsets): boolean => {
      const place = before.get(topicPartitionKey(standing));
      return (
        !!place &&
        (trustedCommittedOffset(standing) === undefined || standing.stored.offset < place.stored.offset)
      );
    };
    return (standings) => {
      if (standings.some(hasChanged)) this.startOver();
    };
  }

  async handleBatch(payload: EachBatchPayload): Promise<void> {
    const { heartbeatMs, stop } = this.context;
    await this.positioned;
    if (payload.isStale() || !this.has(payload.batch)) return;

    // kafkajs sends no heartbeat while a handler runs. If one is refused, the group has moved on.
    const group = { member: true };
    const heartbeat = setInterval(
      () => void payload.heartbeat().catch(() => (group.member = false)),
      heartbeatMs,
    );
    try {
      const place = await this.placeBefore(payload);
      if (!place) return;
      const mayGoOn = (): boolean => !stop.aborted && group.member && !payload.isStale();
      const { last, error } = await this.read(payload, mayGoOn);
      // A database that has failed may come back without what it has just stored.
      const isStored = !(error instanceof Failure && error.code.startsWith('DATABASE_'));
      // The position is stored once for the batch, since a write for every chunk would slow a flood down.
      if (last && isStored) await this.advance(payload, place, last);
      if (error) await this.hold(payload, error);
    } finally {
      clearInterval(heartbeat);
    }
  }

  /** Goes to the right place in each partition. */
  private async takeOver(): Promise<void> {
    const { bookmarks, consumer } = this.context;
    const places = (await bookmarks.check())
      .filter((standing) => this.has(standing))
      .map((standing) => ({
        stored: standing.stored,
        next: offsetToResumeFrom(standing),
        committed: trustedCommittedOffset(standing) ?? -1,
      }));
    if (this.hasEnded) return;
    const commitOf = ({ stored, next }: Place): TopicPartitionOffsetAndMetadata =>
      toKafkaCommit({ ...stored, offset: next }, stored.generation);
    for (const place of places) consumer.seek(commitOf(place));
    // An offset that Kafka already has is committed again, since it may lack its generation.
    const commits = places.filter(({ next, committed }) => next >= committed).map(commitOf);
    // Kafka refuses the commit during a rebalance, which leads to a new assignment. `snapshot` sees any other refusal.
    await consumer.commitOffsets(commits).catch((error: unknown) => {
      log.warn(errorLogFields(toKafkaFailure(error)), 'The first offsets were not committed');
    });
    this.places = new Map(places.map((place) => [topicPartitionKey(place.stored), place]));
  }

  /**
   * The partition's place, if the batch follows on from it. Every batch is checked, since kafkajs tells neither when it
   * turns to a new leader, nor when it goes to the oldest record because the position is out of range.
   */
  private async placeBefore(payload: EachBatchPayload): Promise<Place | undefined> {
    const place = this.places.get(topicPartitionKey(payload.batch));
    try {
      const beginsThere = place?.next === requestedFetchOffset(payload.batch);
      if (beginsThere && !(await this.context.bookmarks.isReplaced(place.stored))) return place;
      this.startOver();
    } catch (error) {
      await this.hold(payload, error);
    }
    return undefined;
  }

  /** Gives the last entry that was taken in, and what stopped the next. A batch that cannot be unpacked throws. */
  private async read(
    { batch }: EachBatchPayload,
    mayGoOn: () => boolean,
  ): Promise<{ last?: PartitionEntry; error?: unknown }> {
    const { progress } = this.context;
    const turnEnds = Date.now() + TURN_MS;
    let last: PartitionEntry | undefined;
    for await (const chunk of unpackFetchInChunks(batch)) {
      if (!mayGoOn()) break;
      const began = Date.now();
      progress.tried(batch, began);
      try {
        await storeOrParkEntries(this.context, batch, chunk);
      } catch (error) {
        return { last, error };
      } finally {
        progress.busy(began, Date.now());
      }
      last = chunk.at(-1);
      if (Date.now() > turnEnds) break;
    }
    return { last };
  }

  /** Stores the position after the last entry, and then commits it. */
  private async advance(payload: EachBatchPayload, place: Place, last: PartitionEntry): Promise<void> {
    const to = { ...place.stored, offset: last.offset + 1, fingerprint: partitionEntryFingerprint(last) };
    try {
      if (!(await this.context.bookmarks.move(place.stored, to))) {
        this.startOver();
        return;
      }
    } catch (error) {
      return this.hold(payload, error);
    }
    this.places.set(topicPartitionKey(to), { ...place, stored: to, next: to.offset });
    payload.resolveOffset(String(last.offset));
    if (to.offset <= place.committed) return;
    await payload.commitOffsetsIfNecessary({
      topics: [{ topic: to.topic, partitions: [toKafkaCommit(to, to.generation)] }],
    });
  }

  /** Rests the partition. If the error were thrown on, kafkajs would end the consumer and log the error's text. */
  private async hold(payload: EachBatchPayload, error: unknown): Promise<void> {
    const { topic, partition } = payload.batch;
    log.warn({ ...errorLogFields(error), topic, partition }, 'Intake failed; the offset is held');
    setTimeout(payload.pause(), HOLD_MS).unref();
    const place = this.places.get(topicPartitionKey(payload.batch));
    // If the database is what failed, the other replicas still see that intake stands still.
    if (place)
      await this.context.positions.hold(place.stored, safeErrorMessage(error)).catch(() => undefined);
  }

  /** A new consumer compares the positions with Kafka before it reads. */
  private startOver(): void {
    if (this.hasEnded) return;
    const detail =
      'the database was restored, Kafka replaced or dropped records, or another replica read them';
    this.context.crash(new Failure('POSITION_CHANGED', detail));
  }
}
