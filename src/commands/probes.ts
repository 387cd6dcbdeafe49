import { once } from 'node:events';
import { connect } from 'node:net';
import { z } from 'zod';
import { FpSak } from '../clients/abonnent/fpsak';
import { Pdl } from '../clients/abonnent/pdl';
import { OppgaveApi } from '../clients/arbeidsflyt/oppgave';
import { type Http, httpClient, type Request } from '../clients/http';
import { schemaRegistry } from '../clients/schema-registry';
import { Tilgangsmaskin } from '../clients/tilgangsmaskin';
import type { Config } from '../config';
import type { AbonnentSettings } from '../config/abonnent';
import { addressOf, type ArbeidsflytSettings, type BidragService } from '../config/arbeidsflyt';
import { kafkaConnection } from '../config/core';
import { flowsOf } from '../flows';
import { tilgangsmaskinOf } from '../flows/core';
import type { Core, Flow } from '../flows/flow';
import { probeTopic } from '../kafka/probe';
import { Failure, FinalFailure } from '../runtime/failure';
import { identHasher, requireHashKey } from '../store/abonnent/ident-hash';
import { only } from '../store/database';
import { requireRightToMigrate } from '../store/migrate';
import { SEARCH_ATTRIBUTES } from '../temporal/abonnent';
import { probeSearchAttributes } from '../temporal/search-attributes';

/** One harmless try of one thing. */
export interface Probe {
  what: string;
  /** The settings that name it. */
  settings: string;
  /** Absent for something that may be left out, and has been. */
  run?(): Promise<unknown>;
}

/** Nobody: its check digits are right, and month 41 marks it as synthetic. */
const NOBODY = '15412650015';
const CONNECT_TIMEOUT_MS = 5000;

const isMigrated = async ({ db }: Core): Promise<boolean> =>
  only(await db.sql<{ found: boolean }>("SELECT to_regclass('oppsett') IS NOT NULL AS found")).found;

function coreProbes(core: Core): Probe[] {
  const { db, temporal, settings } = core;
  const probes: Probe[] = [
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
        if (settings.FLOWS.includes('abonnent')) await probeSearchAttributes(temporal, SEARCH_ATTRIBUTES);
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

function topicProbes({ settings }: Core, { name, source }: Flow): Probe[] {
  return [...source.readers].map(([topic, { setting }]) => ({
    what: `topic ${topic}`,
    settings: `${setting}, KAFKA_BROKERS`,
    run: () => probeTopic(kafkaConnection(settings), `${settings.KAFKA_GROUP_ID}-${name}`, topic),
  }));
}

/** Two lines for a service: its token, and then a read with that token. */
function serviceProbes(
  what: string,
  name: string,
  http: Http,
  read: (http: Http) => Promise<unknown>,
): Probe[] {
  return [
    {
      what: `token for ${what}`,
      settings: `${name}_SCOPE, and NAIS_TOKEN_ENDPOINT or else AZURE_APP_CLIENT_ID, AZURE_APP_CLIENT_SECRET, AZURE_OPENID_CONFIG_TOKEN_ENDPOINT`,
      run: () => http.prepare(),
    },
    { what, settings: `${name}_URL, ${name}_SCOPE`, run: () => read(http) },
  ];
}

function tilgangsmaskinProbes(core: Core): Probe[] {
  const http = tilgangsmaskinOf(core);
  if (http)
    return serviceProbes('Tilgangsmaskinen', 'TILGANGSMASKIN', http, () => new Tilgangsmaskin(http).ping());
  const what = 'Tilgangsmaskinen, so employees are shown no person';
  return [{ what, settings: 'TILGANGSMASKIN_URL, TILGANGSMASKIN_SCOPE' }];
}

function abonnentProbes(core: Core, settings: AbonnentSettings): Probe[] {
  const {
    KAFKA_SCHEMA_REGISTRY: url,
    KAFKA_SCHEMA_REGISTRY_USER: user,
    KAFKA_SCHEMA_REGISTRY_PASSWORD: password,
  } = settings;
  const registry = {
    what: 'schema registry',
    settings: 'KAFKA_SCHEMA_REGISTRY, with its _USER and _PASSWORD',
    // That it has no such schema is as good an answer as any.
    run: () =>
      schemaRegistry(
        url,
        user,
        password,
      )(1).catch((error: unknown) => {
        if (!(error instanceof FinalFailure)) throw error;
      }),
  };
  return [
    {
      what: 'hash key',
      settings: 'IDENT_HASH_KEY, DB_URL',
      run: async () =>
        (await isMigrated(core)) && requireHashKey(core.db.sql, identHasher(settings.IDENT_HASH_KEY)),
    },
    ...(url === 'vtp' ? [] : [registry]),
    ...serviceProbes('PDL', 'PDL', core.http('PDL', settings.PDL_URL, settings.PDL_SCOPE), (http) =>
      new Pdl(http).fetchPerson(NOBODY, ['deathDates']),
    ),
    ...serviceProbes(
      'FP-Sak',
      'FPSAK',
      core.http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE),
      (http) => new FpSak(http).ping(),
    ),
  ];
}

/** For a look-up of something that does not exist, where a 404 can mean just that, or that the address is wrong. */
async function lookUp(
  name: string,
  url: string,
  http: Http,
  request: Request,
  expected: number[],
): Promise<void> {
  const { status } = await http(request);
  if (status < 300 || expected.includes(status)) return;
  // A route that exists asks for a token before it looks for anything.
  if (status === 404 && (await httpClient(name, url)(request)).status === 401) return;
  throw new Failure(`${name}_HTTP_${status}`);
}

function arbeidsflytProbes(core: Core, settings: ArbeidsflytSettings): Probe[] {
  function bidrag(
    service: BidragService,
    request: Omit<Request, 'operation'>,
    ...expected: number[]
  ): Probe[] {
    const [name, url, scope] = addressOf(settings, service);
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
      (http) => new OppgaveApi(http).search({ tema: ['BID'], journalpostId: ['BID-1'] }),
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

export function probesFor(config: Config, core: Core): Probe[] {
  const { abonnent, arbeidsflyt } = config;
  return [
    ...coreProbes(core),
    ...flowsOf(core, config).flatMap((flow) => topicProbes(core, flow)),
    ...tilgangsmaskinProbes(core),
    ...(abonnent ? abonnentProbes(core, abonnent) : []),
    ...(arbeidsflyt ? arbeidsflytProbes(core, arbeidsflyt) : []),
  ];
}
