import { abonnentActivities } from '../activities/abonnent/steps';
import { contentRoute } from '../api/abonnent/content';
import { actionRoutes } from '../api/abonnent/action-routes';
import { hendelseSearch, lookUpRoutes } from '../api/abonnent/look-up-routes';
import { askForIdents, type PersonFound, withOtherIdents } from '../api/person';
import { FpSak, FpSakMottak } from '../clients/abonnent/fpsak';
import { Pdl } from '../clients/abonnent/pdl';
import { schemaRegistry, type SchemaSource } from '../clients/schema-registry';
import type { AbonnentSettings } from '../config/abonnent';
import { isOpenDay } from '../domain/abonnent/aapningstid';
import { HENDELSETYPER, STATUSES, UTFALL } from '../domain/abonnent/hendelse';
import type { TimingRules } from '../domain/abonnent/waiting';
import { leesahReader } from '../ingest/abonnent/leesah';
import { abonnentSource } from '../ingest/abonnent/source';
import { VTP_SCHEMA } from '../ingest/abonnent/vtp-schema';
import { readersOf, replayThrough } from '../ingest/source';
import { claimHashKey, identHasher } from '../store/abonnent/ident-hash';
import { findOverdueEvents, takeToWake, type UnfinishedEvent } from '../store/abonnent/intake';
import {
  countBacklog,
  countByCause,
  countByDay,
  countByState,
  countUnexplained,
  searchHendelser,
  hasDelivered,
  lastTraffic,
} from '../store/abonnent/queries';
import { recordFailedAttempt } from '../store/abonnent/step-transitions';
import { purgeHendelser } from '../store/abonnent/retention';
import { releaseAllWaits } from '../store/abonnent/successors';
import { metrics } from '../telemetry/metrics';
import { FPSAK_QUEUE, HendelseWorkflows, SEARCH_ATTRIBUTES } from '../temporal/abonnent';
import { forEachFound } from '../temporal/heal';
import type { Core, Flow } from './flow';
import { activitiesAtOnce, rateLimited } from './rate-limit';

function schemaSource(settings: AbonnentSettings): SchemaSource {
  const { KAFKA_SCHEMA_REGISTRY: url, KAFKA_SCHEMA_REGISTRY_USER, KAFKA_SCHEMA_REGISTRY_PASSWORD } = settings;
  if (url === 'vtp') return () => Promise.resolve({ schema: VTP_SCHEMA });
  return schemaRegistry(url, KAFKA_SCHEMA_REGISTRY_USER, KAFKA_SCHEMA_REGISTRY_PASSWORD);
}

export function abonnentFlow(core: Core, settings: AbonnentSettings): Flow {
  const { db, clock, overdueBefore } = core;
  const { sql } = db;
  const shadow = core.settings.SHADOW;
  const timing: TimingRules = {
    calendar: { aapningstid: settings.AAPNINGSTID, closedDays: settings.STENGTE_DAGER },
    holdMs: settings.FORSINKELSE,
    pdlRetryIntervalMs: settings.PDL_RETRY_INTERVAL,
    pdlRetryWindowMs: settings.PDL_RETRY_WINDOW,
    sweepIntervalMs: core.settings.SWEEP_INTERVAL,
  };
  const workflows = new HendelseWorkflows(core.temporal, core.settings.RETRY_INITIAL_DELAY, clock);
  const shared = { db, workflows, timing, clock, overdueBefore, hash: identHasher(settings.IDENT_HASH_KEY) };
  const { PDL_URL, PDL_SCOPE, PDL_MAX_PER_SECOND } = settings;
  const pdl = new Pdl(rateLimited(core.http('PDL', PDL_URL, PDL_SCOPE), sql, 'PDL', PDL_MAX_PER_SECOND));
  async function findPerson(ident: string): Promise<PersonFound> {
    // A birth names only the child until it is verified.
    const [person, barn] = await Promise.all([
      withOtherIdents(ident, 'PDL', () => pdl.fetchAllIdenter(ident)),
      askForIdents(
        "PDL could not be asked for the person's children",
        async () => (await pdl.family(ident)).children,
      ),
    ]);
    const objekter = await searchHendelser(sql, shared.hash(person.identer), shared.hash(barn.identer));
    return { identer: person.identer, objekter, advarsel: person.advarsel ?? barn.advarsel };
  }
  const readers = readersOf(settings, {
    TOPIC_LEESAH: leesahReader(schemaSource(settings)),
  });
  const source = abonnentSource(readers, { ...shared, sql });
  const fpsak = core.http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE);
  const { sorter, send, ...others } = abonnentActivities({
    ...shared,
    pdl,
    wake: workflows.wake,
    fpsak: new FpSak(fpsak),
    mottak: shadow ? null : new FpSakMottak(fpsak),
  });

  // Prometheus sees no increase in a series that is born at 1.
  for (const type of HENDELSETYPER) for (const utfall of UTFALL) metrics.utfall.inc({ type, utfall }, 0);

  return {
    name: 'abonnent',
    source,
    queues: [
      { name: 'abonnent', activities: others, atOnce: activitiesAtOnce(PDL_MAX_PER_SECOND) },
      { name: FPSAK_QUEUE, activities: { sorter, send }, maxPerSecond: settings.FPSAK_MAX_PER_SECOND },
    ],
    jobs: [],
    searchAttributes: SEARCH_ATTRIBUTES,
    routes: [...lookUpRoutes(shared), contentRoute(db, pdl), ...actionRoutes(shared)],
    searches: [hendelseSearch(sql)],
    findPerson,
    checkSetup: () => claimHashKey(sql, shared.hash),
    hasWritten: () => hasDelivered(sql),
    // Either may be what is down.
    recordFailure: (hendelseId, failed) =>
      Promise.allSettled([
        recordFailedAttempt(sql, hendelseId, clock(), failed),
        workflows.signalFailing(hendelseId),
      ]),
    async sweep() {
      await workflows.heal((_, limit) => takeToWake(sql, limit));
      await workflows.heal((_, limit) => releaseAllWaits(sql, clock(), limit));
      await workflows.heal((after, limit) =>
        findOverdueEvents(sql, overdueBefore(), after?.hendelseId ?? '', limit),
      );
    },
    async wake() {
      await forEachFound((_, limit) => takeToWake(sql, limit), workflows.wake);
      const now = clock();
      await forEachFound<UnfinishedEvent>(
        (after, limit) => findOverdueEvents(sql, now, after?.hendelseId ?? '', limit),
        workflows.wake,
      );
    },
    replay: (id) => replayThrough(source, sql, id, core.settings.SCHEDULER_MAX_RETRY),
    purge: (now, limit) => purgeHendelser(sql, now, limit),
    backlog: () => countBacklog(sql, overdueBefore()),
    lastTraffic: () => lastTraffic(sql),
    failingByCause: () => countByCause(sql),
    unexplained: () => countUnexplained(sql, overdueBefore()),
    countByDay: (fra) => countByDay(sql, fra),
    isOpenDay: (dato) => isOpenDay(dato, settings.STENGTE_DAGER),
    async totals() {
      const rows = await countByState(sql);
      const by = (column: 'status' | 'utfall', values: readonly string[]): Record<string, number> =>
        Object.fromEntries(
          values.map((value) => [
            value,
            rows.reduce((sum, row) => sum + (row[column] === value ? row.count : 0), 0),
          ]),
        );
      return { status: by('status', STATUSES), utfall: by('utfall', UTFALL) };
    },
  };
}
