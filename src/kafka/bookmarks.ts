import type { Admin } from 'kafkajs';
import { log } from '../telemetry/log';
import { committedOffsets, keyOf, offsetsAt, type Range, rangesOf } from './offsets';
import type { Position, PositionStore } from './types';

/** What is known of where one partition's reading had got to. */
export interface Marks extends Pick<Range, 'low' | 'high'> {
  committed?: number;
  stored?: number;
  /** Where KAFKA_START points in the topic as it is now. */
  start: number;
}

/** Where to read from. When in doubt it is the earlier place, since a record that is read twice is recognised. */
export function resumeAt({ committed, stored, start, low, high }: Marks): number {
  const offset = Math.min(committed ?? start, stored ?? Infinity);
  // An offset past the end is from a topic that has since been made anew.
  const madeAnew = (committed ?? stored ?? 0) > high;
  return madeAnew ? low : Math.max(offset, low);
}

/**
 * Keeps a group's positions in the database as well as in Kafka. A position is stored before it is committed,
 * so a committed offset that is further on shows that the database has been restored from a backup.
 */
export class Bookmarks {
  /** What this replica last read or wrote of its own partitions' stored offsets, by `keyOf`. */
  private readonly expected = new Map<string, number>();

  constructor(
    private readonly store: PositionStore,
    private readonly group: { groupId: string; topics: string[]; start: 'earliest' | Date },
  ) {}

  /** Gives every partition a stored position, so that any backup from now on has one. */
  async prepare(admin: Admin): Promise<void> {
    const partitions = await this.survey(admin);
    if (partitions.some(({ committed, stored }) => committed !== undefined && stored === undefined)) {
      const { groupId } = this.group;
      log.warn(
        { groupId },
        "Kafka's offsets are taken on trust. That is right after an upgrade, and not after a restore",
      );
    }
    await this.store.add(
      partitions.map(({ topic, partition, ...marks }) => ({ topic, partition, offset: resumeAt(marks) })),
    );
  }

  /** Takes over these partitions, and gives the place to read each from. */
  async resume(admin: Admin, assignment: Record<string, number[]>): Promise<Position[]> {
    const positions: Position[] = [];
    this.expected.clear();
    for (const { topic, partition, ...marks } of await this.survey(admin)) {
      if (!assignment[topic]?.includes(partition)) continue;
      const { committed, stored } = marks;
      const position = { topic, partition, offset: resumeAt(marks) };
      if (committed !== undefined && stored !== undefined && committed > stored && committed <= marks.high) {
        await this.store.wentBack();
        log.error(
          { topic, partition, committed, stored },
          'The database is behind Kafka; reading again from there',
        );
      }
      // The position is about to be committed, and the stored one must never be behind that.
      if (stored === undefined) await this.store.add([position]);
      else if (stored < position.offset) await this.store.move(position, stored);
      this.expected.set(keyOf(position), Math.max(stored ?? 0, position.offset));
      positions.push(position);
    }
    return positions;
  }

  /** False if a position is not as this replica left it. It must then `resume` before it reads on. */
  async advance(admin: Admin, to: Position): Promise<boolean> {
    // Kafka drops a deleted topic's offsets. kafkajs would read a new one of that name on from the old place.
    const committed = await committedOffsets(admin, this.group.groupId, [to.topic]);
    const from = this.expected.get(keyOf(to));
    if (!committed.has(keyOf(to)) || from === undefined || !(await this.store.move(to, from))) return false;
    this.expected.set(keyOf(to), to.offset);
    return true;
  }

  /** Notices a restore while no records come. */
  async haveGoneBack(): Promise<boolean> {
    const expected = new Map(this.expected);
    return (await this.store.load()).some((stored) => stored.offset < (expected.get(keyOf(stored)) ?? 0));
  }

  /** Kafka is asked before the database, or a record handled in between would make the database look behind. */
  private async survey(admin: Admin): Promise<(Range & Marks)[]> {
    const { groupId, topics, start } = this.group;
    const committed = await committedOffsets(admin, groupId, topics);
    const stored = new Map((await this.store.load()).map((position) => [keyOf(position), position.offset]));
    const starts = start === 'earliest' ? undefined : await offsetsAt(admin, topics, start);
    return (await rangesOf(admin, topics)).map((range) => {
      const key = keyOf(range);
      return {
        ...range,
        committed: committed.get(key),
        stored: stored.get(key),
        start: starts?.get(key) ?? 0,
      };
    });
  }
}
