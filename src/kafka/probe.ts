import { kafkaClient, toKafkaFailure } from './client';
import { readConsumerLag } from './offsets';
import type { KafkaConnectionSettings } from './types';

/** Looks a topic and the group's offsets up, without joining the group or creating anything. Gives its partitions. */
export async function probeKafkaTopic(
  connection: KafkaConnectionSettings,
  groupId: string,
  topic: string,
): Promise<number> {
  const kafka = kafkaClient(connection);
  // The admin client would have the broker create a topic that is missing.
  const consumer = kafka.consumer({ groupId, allowAutoTopicCreation: false });
  const admin = kafka.admin();
  try {
    await consumer.connect();
    await consumer.subscribe({ topics: [topic] });
    await admin.connect();
    return (await readConsumerLag(admin, groupId, [topic])).length;
  } catch (error) {
    throw toKafkaFailure(error);
  } finally {
    await Promise.all([consumer.disconnect(), admin.disconnect()]);
  }
}
