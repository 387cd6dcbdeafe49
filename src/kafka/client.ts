import { Kafka, logLevel } from 'kafkajs';
import type { KafkaConnection } from './types';
import { Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import './kafkajs-fixes';

export function kafkaClient({ brokers, tls }: KafkaConnection): Kafka {
  return new Kafka({
    clientId: 'hendelsesflyt',
    brokers,
    ssl: tls && {
      ca: tls.ca,
      cert: tls.cert,
      key: tls.key,
      ...(!tls.verifyHostname && { checkServerIdentity: () => undefined }),
    },
    connectionTimeout: 5000,
    // Set in full, since the defaults change with NODE_ENV. Longer outages are met by starting anew.
    retry: { retries: 5, initialRetryTime: 200, maxRetryTime: 2000, factor: 0.2, multiplier: 2 },
    logLevel: logLevel.WARN,
    // No handler's error ever reaches kafkajs, so what it logs is about brokers and groups.
    logCreator: () => (entry) => {
      const { error: cause, broker, groupId, topic, partition } = entry.log as Record<string, unknown>;
      log.warn({ source: 'kafka', cause, broker, groupId, topic, partition }, entry.log.message);
    },
  });
}

export const kafkaFailure = (error: unknown): Failure =>
  error instanceof Failure ? error : new Failure('KAFKA_FAILED', (error as Error).message);
