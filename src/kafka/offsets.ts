import type { Admin, TopicPartitionOffsetAndMetadata } from 'kafkajs';
import type { KafkaPartition, PartitionPosition } from './types';

export type PartitionOffsetRange = KafkaPartition & { low: number; high: number };

export const topicPartitionKey = ({ topic, partition }: KafkaPartition): string => `${topic}/${partition}`;

/** A group's offset in Kafka. */
export interface CommittedOffset {
  offset: number;
  /** The position's generation when it was committed. Absent if something else committed it, such as Kafka's offset tool. */
  generation?: number;
}

/** A position in the form that kafkajs commits. */
export const toKafkaCommit = (
  { topic, partition, offset }: PartitionPosition,
  generation: number,
): TopicPartitionOffsetAndMetadata => ({
  topic,
  partition,
  offset: String(offset),
  metadata: `generation ${generation}`,
});

/** By `topicPartitionKey`. A partition is absent if Kafka has no offset for it. */
export async function readCommittedOffsets(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<Map<string, CommittedOffset>> {
  const commits = new Map<string, CommittedOffset>();
  for (const { topic, partitions } of await admin.fetchOffsets({ groupId, topics })) {
    for (const { partition, offset, metadata } of partitions) {
      if (Number(offset) < 0) continue;
      const [, generation] = /^generation (\d+)$/.exec(metadata ?? '') ?? [];
      commits.set(topicPartitionKey({ topic, partition }), {
        offset: Number(offset),
        generation: generation ? Number(generation) : undefined,
      });
    }
  }
  return commits;
}

/** Each partition's oldest offset, and the one after its last. */
export async function readPartitionOffsetRanges(
  admin: Admin,
  topics: string[],
): Promise<PartitionOffsetRange[]> {
  const ranges: PartitionOffsetRange[] = [];
  for (const topic of topics) {
    const found = await admin.fetchTopicOffsets(topic);
    ranges.push(...found.map(({ partition, low, high }) => ({ topic, partition, low: +low, high: +high })));
  }
  return ranges;
}

/** By `topicPartitionKey`: each partition's first record from `instant` on, or its end if there is none. */
export async function readOffsetsAtTime(
  admin: Admin,
  topics: string[],
  instant: Date,
): Promise<Map<string, number>> {
  const offsets = new Map<string, number>();
  for (const topic of topics) {
    const found = await admin.fetchTopicOffsetsByTimestamp(topic, instant.getTime());
    for (const { partition, offset } of found)
      offsets.set(topicPartitionKey({ topic, partition }), Number(offset));
  }
  return offsets;
}

/** Each partition's committed offset, and how far that is behind the end. */
export async function readConsumerLag(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<(PartitionPosition & { lag: number })[]> {
  const commits = await readCommittedOffsets(admin, groupId, topics);
  return (await readPartitionOffsetRanges(admin, topics)).map(({ low, high, ...partition }) => {
    const offset = Math.max(commits.get(topicPartitionKey(partition))?.offset ?? 0, low);
    return { ...partition, offset, lag: Math.max(high - offset, 0) };
  });
}
