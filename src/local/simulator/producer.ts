import { Partitioners } from 'kafkajs';
import type { KafkaConnectionSettings } from '../../kafka/types';
import { kafkaClient, toKafkaFailure } from '../../kafka/client';

export interface OutgoingKafkaRecord {
  key?: Buffer | string | null;
  value: Buffer | string | null;
  partition?: number;
  /** In milliseconds. Now, if it is absent. */
  timestamp?: string;
}

export interface SimKafkaProducer {
  send(topic: string, records: OutgoingKafkaRecord[]): Promise<void>;
  close(): Promise<void>;
}

/** For the simulator. The service itself produces nothing. */
export async function connectKafkaProducer(connection: KafkaConnectionSettings): Promise<SimKafkaProducer> {
  const producer = kafkaClient(connection).producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect().catch((error: unknown) => Promise.reject(toKafkaFailure(error)));
  return {
    async send(topic, messages) {
      await producer.send({ topic, messages });
    },
    close: () => producer.disconnect(),
  };
}
