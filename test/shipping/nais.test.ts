import { readFileSync } from 'node:fs';
import { readConfig } from '../../src/config';
import { manifest } from '../support/nais';

type Values = Record<string, string>;

/** The parts of an Application that the tests read. */
interface Spec {
  port: number;
  strategy: { type: string };
  env: { name: string; value: string }[];
  envFrom?: unknown[];
  kafka?: { pool: string };
  gcp: { sqlInstances: { databases: { envVarPrefix: string }[] }[] };
  azure: { application: { enabled: boolean; claims: { groups: { id: string }[] } } };
  accessPolicy: {
    outbound: { rules?: { application: string; namespace?: string }[]; external: { host: string }[] };
  };
}

const SECRETS: Record<string, Values> = {
  abonnent: { TEMPORAL_API_KEY: 'an-api-key', IDENT_HASH_KEY: 'k'.repeat(32) },
  arbeidsflyt: { TEMPORAL_API_KEY: 'an-api-key' },
};

/** With what a team might put in place of FILL_IN. */
const render = (flow: string, environment: string): Spec =>
  JSON.parse(
    JSON.stringify(manifest(flow, `${environment}-gcp`).spec)
      .replace('"TEMPORAL_UI_URL","value":"', '$&https://')
      .replaceAll('FILL_IN', 'filled.example'),
  );

const ownEnv = ({ env }: Spec): Values => Object.fromEntries(env.map(({ name, value }) => [name, value]));

/** A pod's environment: the manifest's own, and what NAIS adds for each thing that the manifest asks for. */
function podEnv(flow: string, spec: Spec): Values {
  const db = spec.gcp.sqlInstances[0].databases[0].envVarPrefix;
  return {
    [`${db}_URL`]: 'postgresql://user:password@database.example:5432/name',
    [`${db}_SSLMODE`]: 'verify-ca',
    [`${db}_SSLROOTCERT`]: '/var/run/secrets/nais.io/sqlcertificate/root-cert.pem',
    [`${db}_SSLCERT`]: '/var/run/secrets/nais.io/sqlcertificate/cert.pem',
    [`${db}_SSLKEY`]: '/var/run/secrets/nais.io/sqlcertificate/key.pem',
    ...(spec.kafka?.pool && {
      KAFKA_BROKERS: 'kafka.example:26484',
      KAFKA_CA: 'a CA',
      KAFKA_CERTIFICATE: 'a certificate',
      KAFKA_PRIVATE_KEY: 'a key',
      KAFKA_SCHEMA_REGISTRY: 'https://kafka.example:26487',
      KAFKA_SCHEMA_REGISTRY_USER: 'user',
      KAFKA_SCHEMA_REGISTRY_PASSWORD: 'password',
    }),
    ...(spec.azure.application.enabled && {
      AZURE_APP_CLIENT_ID: 'a-client',
      AZURE_APP_PRE_AUTHORIZED_APPS: '[{"name":"cluster:team:drift-client","clientId":"another-client"}]',
      AZURE_OPENID_CONFIG_ISSUER: 'https://entra.example/v2.0',
      AZURE_OPENID_CONFIG_JWKS_URI: 'https://entra.example/keys',
      NAIS_TOKEN_ENDPOINT: 'http://localhost:7164/api/v1/token',
    }),
    ...(spec.envFrom && SECRETS[flow]),
    ...ownEnv(spec),
  };
}

describe.each([
  ['abonnent', 'dev'],
  ['abonnent', 'prod'],
  ['arbeidsflyt', 'dev'],
  ['arbeidsflyt', 'prod'],
])('%s in %s', (flow, environment) => {
  const spec = render(flow, environment);
  const env = ownEnv(spec);

  test('the service accepts its settings', () => {
    const { core } = readConfig(podEnv(flow, spec));
    expect(core).toMatchObject({ FLOWS: [flow], PORT: spec.port });
    expect(spec.azure.application.claims.groups).toEqual([{ id: core.DRIFT_GROUP_ID }]);
    expect(core.TEMPORAL_API_KEY).toBe('an-api-key');
  });

  test('every variable is text, and a setting that the service reads', () => {
    const config = readConfig(podEnv(flow, spec));
    // A flow's own names can be checked only when the service has settings for that flow.
    const known = Object.values(config).flatMap((settings) => Object.keys(settings ?? {}));
    if (flow in config) expect(known).toEqual(expect.arrayContaining(Object.keys(env)));
    expect(spec.env.filter(({ value }) => typeof value !== 'string' || value === '')).toEqual([]);
  });

  test('no variable is in both files, where it would stand twice', () => {
    expect(spec.env).toHaveLength(Object.keys(env).length);
  });

  test('the old pods are stopped first, if the newest release asks for that', () => {
    const [, newest] = readFileSync('CHANGELOG.md', 'utf8').split('\n## ');
    const allowed = newest.includes('Stop every replica') ? ['Recreate'] : ['Recreate', 'RollingUpdate'];
    expect(allowed).toContain(spec.strategy.type);
  });

  test('the access policy lets it reach the services that it calls, and no others', () => {
    const { rules = [], external } = spec.accessPolicy.outbound;
    const allowed = [
      ...rules.map(({ application, namespace }) => (namespace ? `${application}.${namespace}` : application)),
      ...external.map(({ host }) => host),
    ];
    const called = Object.keys(env)
      .filter((name) => name.endsWith('_SCOPE'))
      .map((name) => new URL(env[name.replace(/SCOPE$/, 'URL')]).hostname);
    expect(allowed.sort()).toEqual([...called, env.TEMPORAL_ADDRESS.split(':')[0]].sort());
  });

  test('the drift client may ask for the scope swagger, and no claim is asked for that NAIS ignores', () => {
    expect(spec.accessPolicy).toMatchObject({
      inbound: { rules: [{ permissions: { scopes: ['swagger'] } }] },
    });
    expect(spec.azure.application.claims).not.toHaveProperty('extra');
  });

  test('the sidecar logs a browser in, and lets probes and callers with their own token through', () => {
    expect(spec.azure).toMatchObject({
      sidecar: {
        enabled: true,
        autoLogin: true,
        autoLoginIgnorePaths: ['/api/**', '/internal/**', '/openapi.json'],
      },
    });
  });

  test('traces are on, without the agent that would record URLs and Kafka keys', () => {
    expect(spec).toHaveProperty('observability.autoInstrumentation', { enabled: true, runtime: 'sdk' });
  });

  test('nothing points at the other environment', () => {
    expect(JSON.stringify(spec)).not.toMatch(environment === 'prod' ? /\bdev\b/ : /\bprod\b/);
  });
});

test('abonnent holds events for a day in prod', () => {
  const { abonnent } = readConfig(podEnv('abonnent', render('abonnent', 'prod')));
  expect(abonnent?.FORSINKELSE).toBe(24 * 60 * 60 * 1000);
});

test.each(['abonnent', 'arbeidsflyt'])('%s starts as a shadow in prod, and otherwise paused', (flow) => {
  expect(readConfig(podEnv(flow, render(flow, 'prod'))).core).toMatchObject({
    SHADOW: true,
    START_PAUSED: true,
  });
});
