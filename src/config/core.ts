import { z } from 'zod';
import { FLOW_NAMES } from '../domain/flow-names';
import type { KafkaConnectionSettings } from '../kafka/types';
import { temporalSettingsSchema } from './temporal';
import { tracingSettingsSchema } from './tracing';
import * as v from './values';

export const enabledFlowsSchema = v
  .nonEmptyList(v.text.toLowerCase().pipe(z.enum(FLOW_NAMES, `must list ${FLOW_NAMES.join(' or ')}`)))
  .prefault('abonnent');

const kafkaStart = v.parsedSetting(
  'earliest, latest or a past instant such as 2026-03-02T06:00:00Z',
  (value) => {
    const word = (['earliest', 'latest'] as const).find((known) => known === value.toLowerCase());
    const instant = v.parseZonedInstant(value);
    return word ?? (instant && instant <= new Date() ? instant : undefined);
  },
);

const preAuthorizedClientIds = v.parsedSetting('a JSON list of objects with a clientId', (value) => {
  try {
    const apps = z.array(z.object({ clientId: z.string() })).parse(JSON.parse(value));
    return apps.map(({ clientId }) => clientId);
  } catch {
    return undefined;
  }
});

export const databaseSettingsSchema = z.object({
  DB_URL: v.text.pipe(z.url({ protocol: /^postgres(ql)?$/, error: 'must be a postgresql:// address' })),
  DB_SSLMODE: z.enum(['disable', 'require', 'verify-ca', 'verify-full']).optional(),
  DB_SSLROOTCERT: v.text.optional(),
  DB_SSLCERT: v.text.optional(),
  DB_SSLKEY: v.text.optional(),
});
export type DatabaseEnv = z.infer<typeof databaseSettingsSchema>;

/** The settings that every deployment has. */
export const coreSettingsSchema = z.object({
  FLOWS: enabledFlowsSchema,
  HOST: v.text.default('0.0.0.0'),
  PORT: v.port.default(8080),

  ...databaseSettingsSchema.shape,
  ...temporalSettingsSchema.shape,
  ...tracingSettingsSchema.shape,

  KAFKA_BROKERS: v.nonEmptyList(v.hostAndPort),
  KAFKA_CA: v.text.optional(),
  KAFKA_CERTIFICATE: v.text.optional(),
  KAFKA_PRIVATE_KEY: v.text.optional(),
  KAFKA_CA_PATH: v.fileContent.optional(),
  KAFKA_CERTIFICATE_PATH: v.fileContent.optional(),
  KAFKA_PRIVATE_KEY_PATH: v.fileContent.optional(),
  KAFKA_VERIFY_HOSTNAME: v.trueOrFalse.default(true),
  KAFKA_GROUP_ID: v.text.default('hendelsesflyt'),
  KAFKA_START: kafkaStart,
  KAFKA_SESSION_TIMEOUT: v.duration('PT1S', 'PT5M').prefault('PT30S'),

  SHADOW: v.trueOrFalse.default(false),
  START_PAUSED: v.trueOrFalse.default(false),
  RETRY_INITIAL_DELAY: v.duration('PT0.001S', 'PT15M').prefault('PT2S'),
  SWEEP_INTERVAL: v.duration('PT0.1S', 'P1D').prefault('PT5M'),
  SCHEDULER_INTERVAL: v.duration('PT1S', 'P7D').prefault('PT30M'),
  SCHEDULER_MAX_RETRY: v.wholeNumberUpTo(1_000_000).default(20),

  AZURE_APP_CLIENT_ID: v.text,
  AZURE_APP_CLIENT_SECRET: v.text.optional(),
  AZURE_OPENID_CONFIG_ISSUER: v.text,
  AZURE_OPENID_CONFIG_JWKS_URI: v.url,
  AZURE_OPENID_CONFIG_TOKEN_ENDPOINT: v.url.optional(),
  NAIS_TOKEN_ENDPOINT: v.url.optional(),
  AZURE_APP_PRE_AUTHORIZED_APPS: preAuthorizedClientIds.default([]),
  DRIFT_GROUP_ID: v.text,
  TILGANGSMASKIN_URL: v.url.optional(),
  TILGANGSMASKIN_SCOPE: v.tokenScope.optional(),
  AUDIT_ADDRESS: v.hostAndPort.optional(),
  AUDIT_VENDOR: v.text.regex(/^.{1,63}$/, 'must be one line of up to 63 characters').default('hendelsesflyt'),
});

export type CoreSettings = z.output<typeof coreSettingsSchema>;

export function kafkaConnectionFromSettings(settings: CoreSettings): KafkaConnectionSettings {
  const ca = settings.KAFKA_CA ?? settings.KAFKA_CA_PATH;
  const cert = settings.KAFKA_CERTIFICATE ?? settings.KAFKA_CERTIFICATE_PATH;
  const key = settings.KAFKA_PRIVATE_KEY ?? settings.KAFKA_PRIVATE_KEY_PATH;
  const tls =
    ca && cert && key ? { ca, cert, key, verifyHostname: settings.KAFKA_VERIFY_HOSTNAME } : undefined;
  return { brokers: settings.KAFKA_BROKERS, tls };
}

/** Only NAIS can give tokens without these. */
export function findMissingTokenSettings(env: Record<string, string>): string[] {
  const needed = env.NAIS_TOKEN_ENDPOINT
    ? []
    : ['AZURE_APP_CLIENT_SECRET', 'AZURE_OPENID_CONFIG_TOKEN_ENDPOINT'];
  return needed.filter((name) => !env[name]).map((name) => `${name} is missing`);
}

/** Settings that come all together or not at all, each with the endings that its name can have. */
const TLS_SETS = [
  { names: ['KAFKA_CA', 'KAFKA_CERTIFICATE', 'KAFKA_PRIVATE_KEY'], endings: ['', '_PATH'] },
  { names: ['TEMPORAL_TLS_CLIENT_CERT', 'TEMPORAL_TLS_CLIENT_KEY'], endings: ['_DATA', '_PATH'] },
];

/** Half a TLS set-up must not fall back to less. */
export function findMissingTlsSettings(env: Record<string, string>): string[] {
  return TLS_SETS.flatMap(({ names, endings }) => {
    const missing = names.filter((name) => !endings.some((ending) => name + ending in env));
    if (missing.length === names.length) return [];
    return missing.map(
      (name) => `${endings.map((ending) => name + ending).join(' or ')} is missing, and mutual TLS needs it`,
    );
  });
}
