import { LOOPBACK_ADDRESS } from './ports';
import {
  LOCAL_ENTRA_TENANT,
  simulatedTokenScope,
  type EntraTenant,
  VTP_ENTRA_TENANT,
} from './simulator/entra';
import { SCHEMA_REGISTRY_LOGIN } from './simulator/leesah';

type Env = Record<string, string>;

/** No hold and no closing time, and short waits, so that things happen while a developer watches. */
export const LOCAL_ENV_DEFAULTS: Env = {
  FLOWS: 'abonnent,arbeidsflyt',
  HOST: LOOPBACK_ADDRESS,
  KAFKA_START: 'earliest',
  // The least that Kafka takes by default. A restart after a kill waits this long for its partitions.
  KAFKA_SESSION_TIMEOUT: 'PT6S',
  FORSINKELSE: 'PT0S',
  AAPNINGSTID: 'alltid',
  SWEEP_INTERVAL: 'PT15S',
  SHADOW_DELAY: 'PT2S',
  // With the names that bidrag-arbeidsflyt's developers know.
  TOPIC_JOURNALPOST: 'bidrag.journalpost,bidrag.journalpost-feature',
  TOPIC_OPPGAVE_HENDELSE: 'oppgavehandtering.oppgavehendelse-v1',
  TOPIC_OPPGAVE_OPPRETTET: 'oppgave.opprettet,bidrag-opprettet',
  TOPIC_OPPGAVE_ENDRET: 'oppgave.endret',
  IDENT_HASH_KEY: 'a-key-for-synthetic-people-and-no-others',
};

/** The simulator has tokens and PDL at the same paths as VTP. */
const tokensAndPdl = (url: string, tenant: EntraTenant): Env => ({
  AZURE_APP_CLIENT_ID: tenant.clientId,
  AZURE_APP_CLIENT_SECRET: tenant.clientSecret,
  AZURE_OPENID_CONFIG_ISSUER: tenant.issuer,
  AZURE_OPENID_CONFIG_JWKS_URI: `${url}/rest/azuread/jwks`,
  AZURE_OPENID_CONFIG_TOKEN_ENDPOINT: `${url}/rest/azuread/token`,
  DRIFT_GROUP_ID: tenant.driftGroupId,
  PDL_URL: `${url}/rest/api/pdl/graphql`,
  PDL_SCOPE: simulatedTokenScope('pdl'),
  FPSAK_SCOPE: simulatedTokenScope('fpsak'),
  TILGANGSMASKIN_SCOPE: simulatedTokenScope('tilgangsmaskin'),
});

const ARBEIDSFLYT_SERVICES = [
  'oppgave',
  ...['person', 'organisasjon', 'dokument', 'tilgangskontroll', 'bbm', 'sak', 'behandling'].map(
    (app) => `bidrag-${app}`,
  ),
];

export const simulatorEnv = (url: string): Env => ({
  ...tokensAndPdl(url, LOCAL_ENTRA_TENANT),
  KAFKA_SCHEMA_REGISTRY: `${url}/registry`,
  KAFKA_SCHEMA_REGISTRY_USER: SCHEMA_REGISTRY_LOGIN.user,
  KAFKA_SCHEMA_REGISTRY_PASSWORD: SCHEMA_REGISTRY_LOGIN.password,
  FPSAK_URL: `${url}/fpsak`,
  TILGANGSMASKIN_URL: `${url}/tilgangsmaskin`,
  ...Object.fromEntries(
    ARBEIDSFLYT_SERVICES.flatMap((app) => {
      const name = app.toUpperCase().replace('-', '_');
      return [
        [`${name}_URL`, `${url}/${app}`],
        [`${name}_SCOPE`, simulatedTokenScope(app)],
      ];
    }),
  ),
});

export const vtpEnv = (url: string): Env => ({
  ...tokensAndPdl(url, VTP_ENTRA_TENANT),
  FLOWS: 'abonnent',
  KAFKA_BROKERS: 'localhost:9093',
  // The certificate names localhost, kafka and vtp, and not 127.0.0.1 or another host that VTP may run on.
  KAFKA_VERIFY_HOSTNAME: 'false',
  KAFKA_SCHEMA_REGISTRY: 'vtp',
  AZURE_APP_PRE_AUTHORIZED_APPS: JSON.stringify([{ clientId: VTP_ENTRA_TENANT.clientId }]),
  FPSAK_URL: 'http://localhost:8080/fpsak',
});
