// kafkajs reads records only as a member of a group. This asks the partition's leader directly.
import type { Admin, Cluster, Kafka } from 'kafkajs';
import type { PartitionPosition } from '../types';
import type { PackedKafkaBatch } from './fetch';

const READ_COMMITTED = 1;

export interface KafkaAdminClient {
  admin: Admin;
  /** The admin client's connections, which kafkajs keeps private. */
  cluster: Cluster;
}

export function createKafkaAdminClient(kafka: Kafka): KafkaAdminClient {
  const key = Object.getOwnPropertySymbols(kafka).find(
    ({ description }) => description === 'private:Kafka:createCluster',
  ) as symbol;
  const create = Reflect.get(kafka, key) as (options: object) => Cluster;
  let cluster!: Cluster;
  const spy = Object.create(kafka, {
    [key]: { value: (options: object) => (cluster = create(options)) },
  }) as Kafka;
  return { admin: spy.admin(), cluster };
}

/** The batch that holds the offset, or the next one if compaction has removed that. */
export async function readBatchAtOffset(
  cluster: Cluster,
  { topic, partition, offset }: PartitionPosition,
): Promise<{ batch?: PackedKafkaBatch; isOutOfRange?: true }> {
  await cluster.addTargetTopic(topic);
  const [nodeId = ''] = Object.keys(cluster.findLeaderForPartitions(topic, [partition]));
  const broker = await cluster.findBroker({ nodeId });
  try {
    // A broker always gives the first batch whole.
    const { responses } = (await broker.fetch({
      isolationLevel: READ_COMMITTED,
      maxWaitTime: 0,
      topics: [{ topic, partitions: [{ partition, fetchOffset: String(offset), maxBytes: 1 }] }],
    })) as { responses: { partitions: { messages: PackedKafkaBatch[] }[] }[] };
    return { batch: responses[0]?.partitions[0]?.messages[0] };
  } catch (error) {
    if ((error as Error).name === 'KafkaJSOffsetOutOfRange') return { isOutOfRange: true };
    throw error;
  }
}
