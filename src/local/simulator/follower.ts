import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import type { KafkaConnectionSettings } from '../../kafka/types';
import { retryUntilSuccess } from '../../runtime/supervise';
import { kafkaClient, toKafkaFailure } from '../../kafka/client';
import { unpackFetchInChunks } from '../../kafka/entries';

const PATIENCE_MS = 10_000;

export interface KafkaTopicFollower {
  /** Resolves once all that was on the topics when it was called has been read. */
  caughtUp(): Promise<void>;
  close(): Promise<void>;
}

/** Reads topics from their beginning, for the simulator. */
export async function followKafkaTopics(
  connection: KafkaConnectionSettings,
  topics: string[],
  onValue: (topic: string, value: Buffer, at: { partition: number; offset: number }) => void,
): Promise<KafkaTopicFollower> {
  const kafka = kafkaClient(connection);
  const admin = kafka.admin();
  const consumer = kafka.consumer({ groupId: `simulator-${randomUUID()}`, maxWaitTimeInMs: 50 });
  await Promise.all([admin.connect(), consumer.connect()]);
  // A real broker refuses while it is still creating the topics.
  await retryUntilSuccess("The simulator's subscription", AbortSignal.timeout(PATIENCE_MS * 3), () =>
    consumer
      .subscribe({ topics, fromBeginning: true })
      .catch((error: unknown) => Promise.reject(toKafkaFailure(error))),
  );

  const next = new Map<string, number>();
  const joined = consumer.run({
    autoCommit: false,
    async eachBatch({ batch }) {
      for await (const chunk of unpackFetchInChunks(batch)) {
        for (const { value, offset } of chunk)
          if (value) onValue(batch.topic, value, { partition: batch.partition, offset });
      }
      next.set(`${batch.topic}/${batch.partition}`, Number(batch.lastOffset()) + 1);
    },
  });

  return {
    async caughtUp() {
      const deadline = Date.now() + PATIENCE_MS;
      for (const topic of topics) {
        for (const { partition, low, high } of await admin.fetchTopicOffsets(topic)) {
          const isBehind = (): boolean => (next.get(`${topic}/${partition}`) ?? Number(low)) < Number(high);
          while (isBehind() && Date.now() < deadline) await setTimeout(10);
        }
      }
    },
    async close() {
      await joined;
      await Promise.all([consumer.disconnect(), admin.disconnect()]);
    },
  };
}
