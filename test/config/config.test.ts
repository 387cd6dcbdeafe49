import { readFileSync } from 'node:fs';
import { type ConfigError, readConfig } from '../../src/config';
import { entraSettings } from '../../src/flows/core';
import { temporalTlsConfig } from '../../src/config/temporal';
import { simulatorEnv } from '../../src/local/settings';

const least = {
  ...simulatorEnv('http://localhost:8060'),
  DB_URL: 'postgresql://localhost/db',
  KAFKA_BROKERS: 'localhost:9092',
  KAFKA_START: 'earliest',
  IDENT_HASH_KEY: 'k'.repeat(32),
};

function problems(env: object) {
  try {
    readConfig({ ...least, ...env });
    return [];
  } catch (error) {
    return (error as ConfigError).problems;
  }
}

test('the defaults are those of production', () => {
  const { core, abonnent } = readConfig(least);
  expect(core).toMatchObject({
    FLOWS: ['abonnent'],
    PORT: 8080,
    SWEEP_INTERVAL: 300_000,
    START_PAUSED: false,
    KAFKA_VERIFY_HOSTNAME: true,
  });
  expect(abonnent).toMatchObject({
    FORSINKELSE: 3_600_000,
    AAPNINGSTID: { fra: '06:30', til: '23:30' },
    STENGTE_DAGER: ['12-31'],
    PDL_RETRY_WINDOW: 7 * 86_400_000,
    FPSAK_MAX_PER_SECOND: 5,
  });
});

test('letter case, spaces and blanks give the same as clean values', () => {
  const typed = {
    FLOWS: ' Abonnent, ',
    KAFKA_START: 'EARLIEST ',
    FORSINKELSE: ' pt1h',
    AAPNINGSTID: '06:30 - 23:30',
    PORT: '',
    START_PAUSED: 'False',
  };
  expect(readConfig({ ...least, ...typed, FPSAK_URL: `${least.FPSAK_URL}/` })).toEqual(readConfig(least));
});

test('an empty STENGTE_DAGER closes no extra day', () => {
  expect(readConfig({ ...least, STENGTE_DAGER: '' }).abonnent?.STENGTE_DAGER).toEqual([]);
});

test('every bad setting is listed at once, without its value', () => {
  const bad = {
    DB_URL: 'jdbc:secret',
    KAFKA_START: undefined,
    SWEEP_INTERVAL: '5m',
    RETRY_INITIAL_DELAY: 'PT0S',
    PORT: '80800',
    KAFKA_CA_PATH: '/no/such/file',
    PDL_SCOPE: 'pdl-api',
    FPSAK_MAX_PER_SECOND: '0',
    FORSINKELSE: '-PT1H',
    AAPNINGSTID: '23:30-06:30',
    STENGTE_DAGER: '12-31,31-12',
    IDENT_HASH_KEY: 'secret',
  };
  const found = problems(bad);
  expect(found.map((problem) => problem.split(' ')[0]).sort()).toEqual(
    [...Object.keys(bad), 'KAFKA_CERTIFICATE', 'KAFKA_PRIVATE_KEY'].sort(),
  );
  expect(found.join()).not.toContain('secret');
});

test.each(['2026-03-02', '2026-03-02T06:00:00', '2999-01-01T00:00:00Z', 'now'])(
  'KAFKA_START=%s is refused',
  (KAFKA_START) => {
    expect(problems({ KAFKA_START })).toEqual([
      expect.stringMatching(/^KAFKA_START must be earliest, latest or a past instant/),
    ]);
  },
);

test('the services for søknader are needed only with their topic', () => {
  const env = { FLOWS: 'arbeidsflyt', TOPIC_OPPGAVE_ENDRET: 'a', BIDRAG_BBM_URL: '', BIDRAG_SAK_SCOPE: '' };
  expect(problems(env)).toEqual([]);
  expect(problems({ ...env, TOPIC_BEHANDLING: 'b' })).toEqual(
    ['BIDRAG_BBM_URL', 'BIDRAG_SAK_SCOPE'].map((name) => `${name} is missing, and TOPIC_BEHANDLING needs it`),
  );
});

test('a topic is refused under two settings', () => {
  const env = { FLOWS: 'arbeidsflyt', TOPIC_JOURNALPOST: 'a,b', TOPIC_OPPGAVE_ENDRET: 'b' };
  expect(problems(env)).toEqual(['TOPIC_JOURNALPOST and TOPIC_OPPGAVE_ENDRET must name different topics']);
});

test("the client's secret is needed only without NAIS_TOKEN_ENDPOINT, which is then preferred", () => {
  const without = { AZURE_APP_CLIENT_SECRET: '', AZURE_OPENID_CONFIG_TOKEN_ENDPOINT: '' };
  expect(problems(without)).toEqual(Object.keys(without).map((name) => `${name} is missing`));
  const NAIS_TOKEN_ENDPOINT = 'http://localhost:7164/api/v1/token';
  expect(problems({ ...without, NAIS_TOKEN_ENDPOINT })).toEqual([]);
  const { core } = readConfig({ ...least, NAIS_TOKEN_ENDPOINT });
  expect(entraSettings(core)).toEqual({ tokenEndpoint: NAIS_TOKEN_ENDPOINT });
});

const PEM = 'package.json';
test.each([
  [{}, false],
  [{ TEMPORAL_TLS: 'True' }, {}],
  [{ TEMPORAL_API_KEY: 'key' }, {}],
  [{ TEMPORAL_API_KEY: 'key', TEMPORAL_TLS: '0' }, false],
  [{ TEMPORAL_TLS_SERVER_NAME: 'temporal.test' }, { serverNameOverride: 'temporal.test' }],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: PEM }, { serverRootCACertificate: readFileSync(PEM) }],
  [
    { TEMPORAL_TLS_CLIENT_CERT_DATA: 'PEM', TEMPORAL_TLS_CLIENT_KEY_PATH: PEM },
    { clientCertPair: { crt: Buffer.from('PEM'), key: readFileSync(PEM) } },
  ],
])("Temporal's TLS with %j", (env, tls) => {
  expect(temporalTlsConfig(readConfig({ ...least, ...env }).core)).toEqual(tls);
});

test('a Temporal certificate without its key is refused', () => {
  expect(problems({ TEMPORAL_TLS_CLIENT_CERT_DATA: 'PEM' })).toEqual([
    expect.stringMatching(/^TEMPORAL_TLS_CLIENT_KEY_DATA or/),
  ]);
});
