import type { Admin, TopicPartitionOffsetAndMetadata } from 'kafkajs';
import type { Partition, Position } from './types';

export type Range = Partition & { low: number; high: number };

export const keyOf = ({ topic, partition }: Partition): string => `${topic}/${partition}`;

/** A group's offset in Kafka. */
export interface Commit {
  offset: number;
  /** The position's generation when it was committed. Absent if something else committed it, such as Kafka's offset tool. */
  generation?: number;
}

/** A position in the form that kafkajs commits. */
export const toCommit = (
  { topic, partition, offset }: Position,
  generation: number,
): TopicPartitionOffsetAndMetadata => ({
  topic,
  partition,
  offset: String(offset),
  metadata: `generation ${generation}`,
});

/** By `keyOf`. A partition is absent if Kafka has no offset for it. */
export async function commitsOf(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<Map<string, Commit>> {
  const commits = new Map<string, Commit>();
  for (const { topic, partitions } of await admin.fetchOffsets({ groupId, topics })) {
    for (const { partition, offset, metadata } of partitions) {
      if (Number(offset) < 0) continue;
      const [, generation] = /^generation (\d+)$/.exec(metadata ?? '') ?? [];
      commits.set(keyOf({ topic, partition }), {
        offset: Number(offset),
        generation: generation ? Number(generation) : undefined,
      });
    }
  }
  return commits;
}

/** Each partition's oldest offset, and the one after its last. */
export async function rangesOf(admin: Admin, topics: string[]): Promise<Range[]> {
  const ranges: Range[] = [];
  for (const topic of topics) {
    const found = await admin.fetchTopicOffsets(topic);
    ranges.push(...found.map(({ partition, low, high }) => ({ topic, partition, low: +low, high: +high })));
  }
  return ranges;
}

/** By `keyOf`: each partition's first record from `instant` on, or its end if there is none. */
export async function offsetsAt(admin: Admin, topics: string[], instant: Date): Promise<Map<string, number>> {
  const offsets = new Map<string, number>();
  for (const topic of topics) {
    const found = await admin.fetchTopicOffsetsByTimestamp(topic, instant.getTime());
    for (const { partition, offset } of found) offsets.set(keyOf({ topic, partition }), Number(offset));
  }
  return offsets;
}

/** Each partition's committed offset, and how far that is behind the end. */
export async function lagOf(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<(Position & { lag: number })[]> {
  const commits = await commitsOf(admin, groupId, topics);
  return (await rangesOf(admin, topics)).map(({ low, high, ...partition }) => {
    const offset = Math.max(commits.get(keyOf(partition))?.offset ?? 0, low);
    return { ...partition, offset, lag: Math.max(high - offset, 0) };
  });
}
