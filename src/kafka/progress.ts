import { topicPartitionKey } from './offsets';
import type { KafkaPartition, PartitionPosition } from './types';

/** Longer than a turn or a rebalance takes, and short enough to show within 30 seconds. */
const STANDSTILL_MS = 15_000;

export interface PartitionLag extends KafkaPartition {
  lag: number;
}

/**
 * Notices a partition that is held but not read, which kafkajs can do for hours without an error.
 * A partition whose records are being tried, while a neighbour is down, is not stalled: a restart would not help.
 */
export class PartitionStallDetector {
  lag: PartitionLag[] = [];
  stalled: string[] = [];
  /** Records are waiting, and no partition has moved for a while, whoever holds it. */
  standsStill = false;
  private waiting?: { offsets: string; since: number };
  private readonly lastMoved = new Map<string, { offset: number; at: number }>();

  constructor(private readonly stallAfterMs: number) {}

  tried(partition: KafkaPartition, now: number): void {
    const last = this.lastMoved.get(topicPartitionKey(partition));
    if (last) last.at = now;
  }

  /** Partitions are handled one at a time, so while an attempt lasted, none of them was neglected. */
  busy(from: number, to: number): void {
    for (const last of this.lastMoved.values()) last.at += to - Math.max(from, last.at);
  }

  observe(
    positions: (PartitionPosition & PartitionLag)[],
    isOurs: (position: PartitionPosition) => boolean,
    now: number,
  ): void {
    this.lag = positions.map(({ topic, partition, lag }) => ({ topic, partition, lag }));
    for (const position of positions) {
      const { offset, lag } = position;
      const stuck =
        lag > 0 && isOurs(position) && this.lastMoved.get(topicPartitionKey(position))?.offset === offset;
      if (!stuck) this.lastMoved.set(topicPartitionKey(position), { offset, at: now });
    }
    this.stalled = [...this.lastMoved]
      .filter(([, { at }]) => now - at > this.stallAfterMs)
      .map(([key]) => key);

    const offsets = positions
      .map((position) => `${topicPartitionKey(position)}@${position.offset}`)
      .sort()
      .join();
    if (positions.every(({ lag }) => lag === 0)) this.waiting = undefined;
    else if (this.waiting?.offsets !== offsets) this.waiting = { offsets, since: now };
    this.standsStill = now - (this.waiting?.since ?? now) >= STANDSTILL_MS;
  }

  /** Is called when partitions have just got a reader, since that reader is not to blame for how long they have waited. */
  forgetStandstill(): void {
    this.standsStill = false;
    this.waiting = undefined;
  }

  /** With the broker or the database out of reach nothing can move, and nothing is known. */
  forget(): void {
    this.lag = [];
    this.stalled = [];
    this.forgetStandstill();
    this.lastMoved.clear();
  }
}
