import { Kafka, logLevel } from 'kafkajs';
import type { KafkaConnectionSettings } from './types';
import { Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import './kafkajs-fixes';

/** Longer than a broker may take over a commit, which is 5 s. Joining a group has a time-out of its own. */
const REQUEST_TIMEOUT_MS = 8000;

export function kafkaClient(
  { brokers, tls }: KafkaConnectionSettings,
  seeds = (): string[] => brokers,
): Kafka {
  return new Kafka({
    clientId: 'hendelsesflyt',
    brokers: seeds,
    ssl: tls && {
      ca: tls.ca,
      cert: tls.cert,
      key: tls.key,
      ...(!tls.verifyHostname && { checkServerIdentity: () => undefined }),
    },
    connectionTimeout: 5000,
    requestTimeout: REQUEST_TIMEOUT_MS,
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

export const brokerTimeoutFailure = (broker: string): Failure =>
  new Failure(
    'KAFKA_TIMEOUT',
    `the broker at ${broker} does not answer. It is frozen, overloaded or cut off`,
  );

const TLS_SETTINGS = 'KAFKA_BROKERS, and KAFKA_CA, KAFKA_CERTIFICATE and KAFKA_PRIVATE_KEY or their _PATH';

/** What to look at for what the broker or the network said, most specific first. */
const ADVICE: [RegExp, string][] = [
  [/session timeout/i, 'The broker refuses KAFKA_SESSION_TIMEOUT; by default it takes no less than PT6S'],
  [/access group|group authorization/i, 'Check KAFKA_GROUP_ID, and the access to that group'],
  [
    /leader|coordinator|cached metadata/i,
    'A broker is down or restarting, and its work is moving to another',
  ],
  [/topic/i, 'Check that the topics in the TOPIC_ settings exist, and may be read'],
  [
    /ENOTFOUND|EAI_AGAIN/,
    'That host is unknown. It is from KAFKA_BROKERS, or the name that a broker gives itself',
  ],
  [/ECONNREFUSED/, 'Check KAFKA_BROKERS, and that the broker is running'],
  [/certificate|SSL|TLS/i, `Check ${TLS_SETTINGS}`],
  [
    /Closed connection|ECONNRESET/,
    `A broker hung up, as it does when it restarts. If this lasts, check ${TLS_SETTINGS}`,
  ],
];

/** What kafkajs throws is about brokers, topics and groups, so its text can be shown. */
export function toKafkaFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const { message, cause = error } = error as Error;
  const { broker } = cause as { broker?: string };
  if (broker && /timed out|Connection timeout/.test(message)) return brokerTimeoutFailure(broker);
  const advice = ADVICE.find(([pattern]) => pattern.test(message))?.[1] ?? 'Check KAFKA_BROKERS';
  return new Failure('KAFKA_FAILED', `${message}. ${advice}`);
}
