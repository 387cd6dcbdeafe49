import { once } from 'node:events';
import { connect } from 'node:net';
import { z } from 'zod';
import { FpSakReadClient } from '../clients/abonnent/fpsak';
import { PdlClient } from '../clients/abonnent/pdl';
import { OppgaveReader } from '../clients/arbeidsflyt/oppgave';
import { type HttpClient, httpClient, type OutgoingHttpRequest } from '../clients/http';
import { schemaRegistryClient } from '../clients/schema-registry';
import { TilgangsmaskinClient } from '../clients/tilgangsmaskin';
import type { ServiceConfig } from '../config';
import type { AbonnentSettings } from '../config/abonnent';
import {
  bidragServiceAddress,
  type ArbeidsflytSettings,
  type BidragServiceName,
} from '../config/arbeidsflyt';
import { kafkaConnectionFromSettings } from '../config/core';
import { createConfiguredFlows } from '../flows';
import { tilgangsmaskinHttpClient } from '../flows/core';
import type { SharedServices, FlowDefinition } from '../flows/flow';
import { probeKafkaTopic } from '../kafka/probe';
import { Failure, NonRetryableFailure } from '../runtime/failure';
import { createIdentHasher, requireSameIdentHashKey } from '../store/abonnent/ident-hash';
import { onlyRow } from '../store/database';
import { requireRightToMigrate } from '../store/migrate';
import { HENDELSE_SEARCH_ATTRIBUTES } from '../temporal/abonnent';
import { probeSearchAttributes } from '../temporal/search-attributes';

/** One harmless try of one thing. */
export interface CheckCommandProbe {
  what: string;
  /** The settings that name it. */
  settings: string;
  /** Absent for something that may be left out, and has been. */
  run?(): Promise<unknown>;
}

/** Nobody: its check digits are right, and month 41 marks it as synthetic. */
const NOBODY = '15412650015';
const CONNECT_TIMEOUT_MS = 5000;

const isMigrated = async ({ db }: SharedServices): Promise<boolean> =>
  onlyRow(await db.sql<{ found: boolean }>("SELECT to_regclass('oppsett') IS NOT NULL AS found")).found;

function coreProbes(core: SharedServices): CheckCommandProbe[] {
  const { db, temporal, settings } = core;
  const probes: CheckCommandProbe[] = [
    {
      what: 'database',
      settings: 'DB_URL',
      async run() {
        await db.refusePooler();
        await requireRightToMigrate(db.sql);
        const hindrance = await db.hindrance();
        if (hindrance) throw hindrance;
      },
    },
    {
      what: 'Temporal',
      settings: 'TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE',
      async run() {
        await temporal.ping();
        if (settings.FLOWS.includes('abonnent'))
          await probeSearchAttributes(temporal, HENDELSE_SEARCH_ATTRIBUTES);
      },
    },
    {
      what: "Entra ID's signing keys",
      settings: 'AZURE_OPENID_CONFIG_JWKS_URI',
      async run() {
        const reply = await httpClient('JWKS', settings.AZURE_OPENID_CONFIG_JWKS_URI)({ operation: 'keys' });
        reply.read(z.object({ keys: z.array(z.unknown()).min(1) }));
      },
    },
  ];
  const audit = settings.AUDIT_ADDRESS;
  return audit
    ? [...probes, { what: 'audit collector', settings: 'AUDIT_ADDRESS', run: () => openAndClose(audit) }]
    : probes;
}

async function openAndClose(address: string): Promise<void> {
  const { hostname, port } = new URL(`tcp://${address}`);
  const socket = connect(+port, hostname);
  await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) })
    .catch(() => Promise.reject(new Failure('AUDIT_UNREACHABLE')))
    .finally(() => socket.destroy());
}

function topicProbes({ settings }: SharedServices, { name, source }: FlowDefinition): CheckCommandProbe[] {
  return [...source.readers].map(([topic, { setting }]) => ({
    what: `topic ${topic}`,
    settings: `${setting}, KAFKA_BROKERS`,
    run: () =>
      probeKafkaTopic(kafkaConnectionFromSettings(settings), `${settings.KAFKA_GROUP_ID}-${name}`, topic),
  }));
}

/** Two lines for a service: its token, and then a read with that token. */
function serviceProbes(
  what: string,
  name: string,
  http: HttpClient,
  read: (http: HttpClient) => Promise<unknown>,
): CheckCommandProbe[] {
  return [
    {
      what: `token for ${what}`,
      settings: `${name}_SCOPE, and NAIS_TOKEN_ENDPOINT or else AZURE_APP_CLIENT_ID, AZURE_APP_CLIENT_SECRET, AZURE_OPENID_CONFIG_TOKEN_ENDPOINT`,
      run: () => http.prepare(),
    },
    { what, settings: `${name}_URL, ${name}_SCOPE`, run: () => read(http) },
  ];
}

function tilgangsmaskinProbes(core: SharedServices): CheckCommandProbe[] {
  const http = tilgangsmaskinHttpClient(core);
  if (http)
    return serviceProbes('Tilgangsmaskinen', 'TILGANGSMASKIN', http, () =>
      new TilgangsmaskinClient(http).ping(),
    );
  const what = 'Tilgangsmaskinen, so employees are shown no person';
  return [{ what, settings: 'TILGANGSMASKIN_URL, TILGANGSMASKIN_SCOPE' }];
}

function abonnentProbes(core: SharedServices, settings: AbonnentSettings): CheckCommandProbe[] {
  const {
    KAFKA_SCHEMA_REGISTRY: url,
    KAFKA_SCHEMA_REGISTRY_USER: user,
    KAFKA_SCHEMA_REGISTRY_PASSWORD: password,
  } = settings;
  const registry = {
    what: 'schema registry',
    settings: 'KAFKA_SCHEMA_REGISTRY, with its _USER and _PASSWORD',
    // A reply that the schema is unknown also shows that the registry answers, so the probe passes.
    run: () =>
      schemaRegistryClient(
        url,
        user,
        password,
      )(1).catch((error: unknown) => {
        if (!(error instanceof NonRetryableFailure)) throw error;
      }),
  };
  return [
    {
      what: 'hash key',
      settings: 'IDENT_HASH_KEY, DB_URL',
      run: async () =>
        (await isMigrated(core)) &&
        requireSameIdentHashKey(core.db.sql, createIdentHasher(settings.IDENT_HASH_KEY)),
    },
    ...(url === 'vtp' ? [] : [registry]),
    ...serviceProbes('PDL', 'PDL', core.http('PDL', settings.PDL_URL, settings.PDL_SCOPE), (http) =>
      new PdlClient(http).fetchPerson(NOBODY, ['deathDates']),
    ),
    ...serviceProbes(
      'FP-Sak',
      'FPSAK',
      core.http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE),
      (http) => new FpSakReadClient(http).ping(),
    ),
  ];
}

/** For a look-up of something that does not exist, where a 404 can mean just that, or that the address is wrong. */
async function lookUp(
  name: string,
  url: string,
  http: HttpClient,
  request: OutgoingHttpRequest,
  expected: number[],
): Promise<void> {
  const { status } = await http(request);
  if (status < 300 || expected.includes(status)) return;
  // A route that exists asks for a token before it looks for anything.
  if (status === 404 && (await httpClient(name, url)(request)).status === 401) return;
  throw new Failure(`${name}_HTTP_${status}`);
}

function arbeidsflytProbes(core: SharedServices, settings: ArbeidsflytSettings): CheckCommandProbe[] {
  function bidrag(
    service: BidragServiceName,
    request: Omit<OutgoingHttpRequest, 'operation'>,
    ...expected: number[]
  ): CheckCommandProbe[] {
    const [name, url, scope] = bidragServiceAddress(settings, service);
    return serviceProbes(`bidrag-${service.toLowerCase()}`, name, core.http(name, url, scope), (http) =>
      lookUp(name, url, http, { operation: 'check', ...request }, expected),
    );
  }
  const forSoknader = [
    ...bidrag('BBM', { path: '/api/beregning/hentsoknad', json: { søknadsid: 1 } }, 400),
    ...bidrag('SAK', { path: '/sak/0000000' }),
    ...bidrag('BEHANDLING', { path: '/api/v2/behandling/detaljer/0' }),
  ];
  return [
    ...serviceProbes(
      'Oppgave',
      'OPPGAVE',
      core.http('OPPGAVE', settings.OPPGAVE_URL, settings.OPPGAVE_SCOPE),
      (http) => new OppgaveReader(http).search({ tema: ['BID'], journalpostId: ['BID-1'] }),
    ),
    ...bidrag('ORGANISASJON', { path: '/arbeidsfordeling/enhetsliste/journalforende' }),
    // In production a synthetic number is malformed, and an unknown NAV ident gives 500.
    ...bidrag('PERSON', { path: '/bidrag-person/informasjon', json: { ident: NOBODY } }, 400),
    ...bidrag('DOKUMENT', { path: '/bidrag-dokument/journal/BID-1' }),
    ...bidrag(
      'TILGANGSKONTROLL',
      { path: '/v2/api/tilgang/tema', json: { tema: 'BID', navIdent: 'Z990001' } },
      500,
    ),
    ...(settings.TOPIC_BEHANDLING.length > 0 ? forSoknader : []),
  ];
}

export function setupProbesFor(config: ServiceConfig, core: SharedServices): CheckCommandProbe[] {
  const { abonnent, arbeidsflyt } = config;
  return [
    ...coreProbes(core),
    ...createConfiguredFlows(core, config).flatMap((flow) => topicProbes(core, flow)),
    ...tilgangsmaskinProbes(core),
    ...(abonnent ? abonnentProbes(core, abonnent) : []),
    ...(arbeidsflyt ? arbeidsflytProbes(core, arbeidsflyt) : []),
  ];
}
