import { setImmediate } from 'node:timers/promises';
import { log } from '../telemetry/log';
import type { KafkaAdminQueries } from './brokers';
import { timestampInFingerprint } from './entries';
import { type CommittedOffset, topicPartitionKey, type PartitionOffsetRange } from './offsets';
import type { StoredPosition, PartitionPosition, PositionStore } from './types';

/**
 * How far before the last record read to go back. Producers' clocks differ, and a record keeps its timestamp while
 * its producer waits for a new leader.
 */
const MARGIN_MS = 10 * 60_000;

/** Where one partition stands, in the topic, in the group and in the database. */
export interface PartitionOffsets extends PartitionOffsetRange {
  commit?: CommittedOffset;
  stored: StoredPosition;
}

/** The group's offset, unless it is out of range or counts records that have been replaced since. */
export function trustedCommittedOffset({ commit, stored, high }: PartitionOffsets): number | undefined {
  if (!commit || commit.offset > Math.max(high, stored.offset)) return undefined;
  // A commit without a generation is from Kafka's offset tool or from 0.3.0. It may always take intake back, but one
  // that is ahead of a position that has gone back may be from before the cut, and so shows no restore.
  const { offset, generation = offset > stored.offset ? 0 : stored.generation } = commit;
  return generation >= stored.generation ? offset : undefined;
}

/** Where to read from. When in doubt it is the earlier place, since a record that is read twice is recognised. */
export const offsetToResumeFrom = (standing: PartitionOffsets): number =>
  Math.max(Math.min(trustedCommittedOffset(standing) ?? Infinity, standing.stored.offset), standing.low);

/**
 * Keeps a group's positions in the database as well as in Kafka. A position is stored before it is committed,
 * so a committed offset that is further on shows that the database has been restored from a backup. That offset
 * stays in Kafka until intake has passed it, where a second restore cannot take it away.
 *
 * Kafka can go back too. An unclean leader election cuts a partition's last records, a topic can be made anew, and
 * other records then get the same offsets. So a position holds only while the record before it is the one that was read.
 */
export class StoredPositionTracker {
  /** The stored offsets as this replica last saw them, by `topicPartitionKey`. */
  private seen = new Map<string, number>();
  private recheck?: Promise<unknown>;
  private nextLook?: Promise<boolean>;

  constructor(
    private readonly store: PositionStore,
    private readonly brokers: KafkaAdminQueries,
    private readonly group: {
      groupId: string;
      topics: string[];
      fromBeginning?: string[];
      start: 'earliest' | Date;
    },
  ) {}

  /**
   * Compares every partition's position with Kafka, and stores what follows: a restore, replaced records,
   * or a loss. Any replica may do it at any time, whichever partitions it holds.
   */
  async check(): Promise<PartitionOffsets[]> {
    const standings = await this.survey();
    // A restore is noted first, since going back makes the commits that show it count for nothing.
    await this.noteRestore(standings);
    for (const standing of standings) {
      if (await this.holds(standing)) continue;
      await this.goBack(standing);
      return this.check();
    }
    for (const standing of standings) await this.skipDropped(standing);
    this.seen = new Map(standings.map(({ stored }) => [topicPartitionKey(stored), stored.offset]));
    return standings;
  }

  /** Whether the record before the position differs from the one that was read. A record that is gone proves nothing. */
  async isReplaced(bookmark: StoredPosition): Promise<boolean> {
    if (bookmark.fingerprint === null) return false;
    const found = await this.brokers.fingerprintBefore(bookmark);
    return found !== null && found !== bookmark.fingerprint;
  }

  /** Resolves once any restore since the last `check` has been noted. Kafka is asked only if a position has gone back. */
  async confirm(): Promise<void> {
    while (await this.lookSoon()) {
      await (this.recheck ??= this.check().finally(() => (this.recheck = undefined)));
    }
  }

  /** False if the stored position has changed meanwhile. */
  async move(from: StoredPosition, to: StoredPosition, lost = 0): Promise<boolean> {
    const moved = await this.store.move(from, to, lost);
    if (moved) this.seen.set(topicPartitionKey(to), to.offset);
    return moved;
  }

  /** Every activity confirms the database, and activities come in bursts. Those that ask in one tick share one query. */
  private lookSoon(): Promise<boolean> {
    return (this.nextLook ??= setImmediate().then(() => {
      this.nextLook = undefined;
      return this.haveGoneBack();
    }));
  }

  private async haveGoneBack(): Promise<boolean> {
    const before = [...this.seen];
    const stored = await this.load();
    const now = before.map(([key, offset]) => ({ key, was: offset, is: stored.get(key)?.offset ?? -1 }));
    if (now.some(({ was, is }) => is < was)) return true;
    for (const { key, was, is } of now) if (is > was) this.seen.set(key, is);
    return false;
  }

  private async load(): Promise<Map<string, StoredPosition>> {
    return new Map((await this.store.load()).map((bookmark) => [topicPartitionKey(bookmark), bookmark]));
  }

  /**
   * Reads the commits, the stored positions and the partitions' ends, in that order. In any other order, a record that
   * is handled meanwhile would look like a restore, or like a cut.
   */
  private async survey(): Promise<PartitionOffsets[]> {
    const commits = await this.brokers.commits(this.group.topics);
    const bookmarks = await this.load();
    const ranges = await this.brokers.ranges(this.group.topics);
    // A topic can be made anew with fewer partitions.
    for (const [key, bookmark] of bookmarks) {
      const isGone =
        this.group.topics.includes(bookmark.topic) &&
        !ranges.some((range) => topicPartitionKey(range) === key);
      if (isGone) await this.store.release(bookmark);
    }

    const standings = ranges.flatMap((range) => {
      const stored = bookmarks.get(topicPartitionKey(range));
      return stored ? { ...range, stored, commit: commits.get(topicPartitionKey(range)) } : [];
    });
    if (standings.length === ranges.length) return standings;
    const unmarked = ranges.filter((range) => !bookmarks.has(topicPartitionKey(range)));
    await this.store.add(await this.firstPositions(unmarked, commits));
    return this.survey();
  }

  /** Every partition gets a position at once, so that any backup from now on has one. */
  private async firstPositions(
    ranges: PartitionOffsetRange[],
    commits: Map<string, CommittedOffset>,
  ): Promise<PartitionPosition[]> {
    const { groupId, topics, fromBeginning = [], start } = this.group;
    if (ranges.some((range) => commits.has(topicPartitionKey(range)))) {
      log.warn(
        { groupId },
        "Kafka's offsets are taken on trust. That is right after an upgrade, and not after a restore",
      );
    }
    const timed = topics.filter((topic) => !fromBeginning.includes(topic));
    const starts = start === 'earliest' ? undefined : await this.brokers.offsetsAt(timed, start);
    return ranges.map(({ low, high, ...partition }) => {
      const key = topicPartitionKey(partition);
      const trusted = commits.get(key)?.offset;
      if (trusted === undefined) return { ...partition, offset: Math.max(starts?.get(key) ?? 0, low) };
      return { ...partition, offset: trusted > high ? low : trusted };
    });
  }

  private async noteRestore(standings: PartitionOffsets[]): Promise<void> {
    const ahead = standings.flatMap((standing) => {
      const offset = trustedCommittedOffset(standing) ?? 0;
      return offset > standing.stored.offset ? { ...standing.stored, offset } : [];
    });
    if (ahead.length > 0 && (await this.store.noteRestore(ahead))) {
      const offsets = Object.fromEntries(
        ahead.map((position) => [topicPartitionKey(position), position.offset]),
      );
      log.error({ offsets }, 'The database is behind Kafka; the flow is paused, and reads again up to these');
    }
  }

  /** Whether the partition still has what was read up to the position. A position without a fingerprint gets one. */
  private async holds(standing: PartitionOffsets): Promise<boolean> {
    const { stored, low, high } = standing;
    if (stored.offset <= low) return true;
    // The low end offset may have come from a leader that has been deposed.
    if (stored.offset > high) return !(await this.brokers.isOutOfRange(stored));
    if (stored.fingerprint !== null) return !(await this.isReplaced(stored));
    standing.stored = { ...stored, fingerprint: await this.brokers.fingerprintBefore(stored) };
    if (standing.stored.fingerprint !== null) await this.store.addFingerprint(standing.stored);
    return true;
  }

  /** The new records were written after the last record that was read, so the time of that record tells where to begin. */
  private async goBack({ stored, commit, low, high }: PartitionOffsets): Promise<void> {
    const { topic, partition, fingerprint } = stored;
    let offset = low;
    // Kafka drops a deleted topic's commits. So without a commit the topic may be new, and its records of any age.
    if (commit && fingerprint !== null) {
      const since = Math.max(Math.min(timestampInFingerprint(fingerprint), Date.now()) - MARGIN_MS, 0);
      const first =
        (await this.brokers.offsetsAt([topic], new Date(since))).get(topicPartitionKey(stored)) ?? Infinity;
      if (first < stored.offset) offset = Math.min(first, high);
    }
    if (await this.store.goBack(stored, offset, high)) {
      const move = { topic, partition, from: stored.offset, to: offset };
      log.warn(
        move,
        'Kafka has replaced records that were read, so the partition is read again from earlier',
      );
    }
  }

  /** Compaction leaves the oldest offset where it is, so only retention or a deletion can have passed a position. */
  private async skipDropped(standing: PartitionOffsets): Promise<void> {
    const { stored, topic, partition, low } = standing;
    if (stored.offset >= low) return;
    standing.stored = { ...stored, offset: low, fingerprint: null };
    if (await this.move(stored, standing.stored, low - stored.offset)) {
      const lost = { topic, partition, first: stored.offset, last: low - 1 };
      log.error(lost, 'The topic dropped records before they were read');
    }
  }
}
