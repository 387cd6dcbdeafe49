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

/** What to look at for what the broker or the network said, most specific first. */
const ADVICE: [RegExp, string][] = [
  [/session timeout/i, 'The broker refuses KAFKA_SESSION_TIMEOUT; by default it takes no less than PT6S'],
  [/access group|group authorization/i, 'Check KAFKA_GROUP_ID, and the access to that group'],
  [/topic/i, 'Check that the topics in the TOPIC_ settings exist, and may be read'],
  [
    /ENOTFOUND|EAI_AGAIN/,
    'That host is unknown. It is from KAFKA_BROKERS, or the name that a broker gives itself',
  ],
  [/ECONNREFUSED|Connection timeout/, 'Check KAFKA_BROKERS, and that the broker is running'],
  [
    /certificate|SSL|TLS|Closed connection|ECONNRESET|timed out/i,
    'Check KAFKA_BROKERS, and KAFKA_CA, KAFKA_CERTIFICATE and KAFKA_PRIVATE_KEY or their _PATH',
  ],
];

/** What kafkajs throws is about brokers, topics and groups, so its text can be shown. */
export function kafkaFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { message } = error as Error;
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? 'Check KAFKA_BROKERS';
  return new Failure('KAFKA_FAILED', `${message}. ${advice}`);
}
