import type { Admin } from 'kafkajs';

export interface Position {
  topic: string;
  partition: number;
  offset: number;
}

export const keyOf = ({ topic, partition }: Omit<Position, 'offset'>): string => `${topic}/${partition}`;

/** The group's offsets by `keyOf`. A partition that it has never committed for is absent. */
export async function committedOffsets(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<Map<string, number>> {
  const found = await admin.fetchOffsets({ groupId, topics });
  return new Map(
    found.flatMap(({ topic, partitions }) =>
      partitions
        .filter(({ offset }) => offset !== '-1')
        .map(({ partition, offset }) => [keyOf({ topic, partition }), Number(offset)] as const),
    ),
  );
}

/** In each partition, the first record from `instant` on, or the end if there is none. */
export async function offsetsAt(admin: Admin, topics: string[], instant: Date): Promise<Position[]> {
  const positions: Position[] = [];
  for (const topic of topics) {
    const found = await admin.fetchTopicOffsetsByTimestamp(topic, instant.getTime());
    positions.push(...found.map(({ partition, offset }) => ({ topic, partition, offset: Number(offset) })));
  }
  return positions;
}

/** Each partition's committed offset, and how far that is behind the end. */
export async function lagOf(
  admin: Admin,
  groupId: string,
  topics: string[],
): Promise<(Position & { lag: number })[]> {
  const committed = await committedOffsets(admin, groupId, topics);
  const lags: (Position & { lag: number })[] = [];
  for (const topic of topics) {
    for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
      const offset = Math.max(committed.get(keyOf({ topic, partition })) ?? 0, Number(low));
      lags.push({ topic, partition, offset, lag: Math.max(Number(high) - offset, 0) });
    }
  }
  return lags;
}
