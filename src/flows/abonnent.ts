import { abonnentActivities } from '../activities/abonnent/steps';
import { hendelseContentRoute } from '../api/abonnent/content';
import { hendelseActionRoutes } from '../api/abonnent/action-routes';
import { hendelseSearchByPerson, hendelseLookUpRoutes } from '../api/abonnent/look-up-routes';
import { fetchIdentsOrWarning, type PersonLookUpResult, fetchAllIdentsOfPerson } from '../api/person';
import { FpSakReadClient, FpSakDeliveryClient } from '../clients/abonnent/fpsak';
import { PdlClient } from '../clients/abonnent/pdl';
import { schemaRegistryClient, type AvroSchemaLookup } from '../clients/schema-registry';
import type { AbonnentSettings } from '../config/abonnent';
import { isOpenDay } from '../domain/abonnent/aapningstid';
import { HENDELSETYPER, HENDELSE_STATUSES, UTFALL } from '../domain/abonnent/hendelse';
import type { EventTimingSettings } from '../domain/abonnent/waiting';
import { leesahReader } from '../ingest/abonnent/leesah';
import { abonnentKafkaIntake } from '../ingest/abonnent/source';
import { VTP_AVRO_SCHEMA } from '../ingest/abonnent/vtp-schema';
import { assignReadersToTopics, replayDeadLetterThroughIntake } from '../ingest/source';
import { bindDatabaseToHashKey, createIdentHasher } from '../store/abonnent/ident-hash';
import { findOverdueEvents, takeEventsToWake, type UnfinishedEvent } from '../store/abonnent/intake';
import { searchHendelser } from '../store/abonnent/queries';
import {
  countEventBacklog,
  countFailingEventsByCause,
  countEventUtfallByDay,
  countEventsByStatus,
  countStuckEvents,
  hasEverDeliveredToFpSak,
  lastEventIntakeAndDelivery,
} from '../store/abonnent/figures';
import { recordFailedAttempt } from '../store/abonnent/step-transitions';
import { purgeHendelser } from '../store/abonnent/retention';
import { releaseMissedSuccessorWaits } from '../store/abonnent/successors';
import { metrics } from '../telemetry/metrics';
import { FPSAK_TASK_QUEUE, HendelseWorkflowClient, HENDELSE_SEARCH_ATTRIBUTES } from '../temporal/abonnent';
import { forEachItemByPage } from '../temporal/heal';
import type { SharedServices, FlowDefinition } from './flow';
import { maxConcurrentActivities, rateLimitedHttp } from './rate-limit';

function schemaSource(settings: AbonnentSettings): AvroSchemaLookup {
  const { KAFKA_SCHEMA_REGISTRY: url, KAFKA_SCHEMA_REGISTRY_USER, KAFKA_SCHEMA_REGISTRY_PASSWORD } = settings;
  if (url === 'vtp') return () => Promise.resolve({ schema: VTP_AVRO_SCHEMA });
  return schemaRegistryClient(url, KAFKA_SCHEMA_REGISTRY_USER, KAFKA_SCHEMA_REGISTRY_PASSWORD);
}

export function createAbonnentFlow(core: SharedServices, settings: AbonnentSettings): FlowDefinition {
  const { db, clock, overdueBefore } = core;
  const { sql } = db;
  const shadow = core.settings.SHADOW;
  const timing: EventTimingSettings = {
    calendar: { aapningstid: settings.AAPNINGSTID, closedDays: settings.STENGTE_DAGER },
    holdMs: settings.FORSINKELSE,
    pdlRetryIntervalMs: settings.PDL_RETRY_INTERVAL,
    pdlRetryWindowMs: settings.PDL_RETRY_WINDOW,
    sweepIntervalMs: core.settings.SWEEP_INTERVAL,
  };
  const workflows = new HendelseWorkflowClient(core.temporal, core.settings.RETRY_INITIAL_DELAY, clock);
  const shared = {
    db,
    workflows,
    timing,
    clock,
    overdueBefore,
    hash: createIdentHasher(settings.IDENT_HASH_KEY),
  };
  const { PDL_URL, PDL_SCOPE, PDL_MAX_PER_SECOND } = settings;
  const pdl = new PdlClient(
    rateLimitedHttp(core.http('PDL', PDL_URL, PDL_SCOPE), sql, 'PDL', PDL_MAX_PER_SECOND),
  );
  async function findPerson(ident: string): Promise<PersonLookUpResult> {
    // A birth names only the child until it is verified.
    const [person, barn] = await Promise.all([
      fetchAllIdentsOfPerson(ident, 'PDL', () => pdl.fetchAllIdenter(ident)),
      fetchIdentsOrWarning(
        "PDL could not be asked for the person's children",
        async () => (await pdl.family(ident)).children,
      ),
    ]);
    const objekter = await searchHendelser(sql, shared.hash(person.identer), shared.hash(barn.identer));
    return { identer: person.identer, objekter, advarsel: person.advarsel ?? barn.advarsel };
  }
  const readers = assignReadersToTopics(settings, {
    TOPIC_LEESAH: leesahReader(schemaSource(settings)),
  });
  const source = abonnentKafkaIntake(readers, { ...shared, sql });
  const fpsak = core.http('FPSAK', settings.FPSAK_URL, settings.FPSAK_SCOPE);
  const { sorter, send, ...others } = abonnentActivities({
    ...shared,
    pdl,
    wake: workflows.wake,
    fpsak: new FpSakReadClient(fpsak),
    mottak: shadow ? null : new FpSakDeliveryClient(fpsak),
  });

  // Prometheus sees no increase in a series that is born at 1.
  for (const type of HENDELSETYPER) for (const utfall of UTFALL) metrics.utfall.inc({ type, utfall }, 0);

  return {
    name: 'abonnent',
    source,
    queues: [
      { name: 'abonnent', activities: others, atOnce: maxConcurrentActivities(PDL_MAX_PER_SECOND) },
      { name: FPSAK_TASK_QUEUE, activities: { sorter, send }, maxPerSecond: settings.FPSAK_MAX_PER_SECOND },
    ],
    jobs: [],
    searchAttributes: HENDELSE_SEARCH_ATTRIBUTES,
    routes: [...hendelseLookUpRoutes(shared), hendelseContentRoute(db, pdl), ...hendelseActionRoutes(shared)],
    searches: [hendelseSearchByPerson(sql)],
    findPerson,
    checkSetup: () => bindDatabaseToHashKey(sql, shared.hash),
    hasWritten: () => hasEverDeliveredToFpSak(sql),
    // Either may be what is down.
    recordFailure: (hendelseId, failed) =>
      Promise.allSettled([
        recordFailedAttempt(sql, hendelseId, clock(), failed),
        workflows.signalFailing(hendelseId),
      ]),
    async sweep() {
      await workflows.heal((_, limit) => takeEventsToWake(sql, limit));
      await workflows.heal((_, limit) => releaseMissedSuccessorWaits(sql, clock(), limit));
      await workflows.heal((after, limit) =>
        findOverdueEvents(sql, overdueBefore(), after?.hendelseId ?? '', limit),
      );
    },
    async wake() {
      await forEachItemByPage((_, limit) => takeEventsToWake(sql, limit), workflows.wake);
      const now = clock();
      await forEachItemByPage<UnfinishedEvent>(
        (after, limit) => findOverdueEvents(sql, now, after?.hendelseId ?? '', limit),
        workflows.wake,
      );
    },
    replay: (id) => replayDeadLetterThroughIntake(source, sql, id, core.settings.SCHEDULER_MAX_RETRY),
    purge: (now, limit) => purgeHendelser(sql, now, limit),
    backlog: () => countEventBacklog(sql, overdueBefore()),
    lastTraffic: () => lastEventIntakeAndDelivery(sql),
    failingByCause: () => countFailingEventsByCause(sql),
    unexplained: () => countStuckEvents(sql, overdueBefore()),
    countByDay: (fra) => countEventUtfallByDay(sql, fra),
    isOpenDay: (dato) => isOpenDay(dato, settings.STENGTE_DAGER),
    async totals() {
      const rows = await countEventsByStatus(sql);
      const by = (column: 'status' | 'utfall', values: readonly string[]): Record<string, number> =>
        Object.fromEntries(
          values.map((value) => [
            value,
            rows.reduce((sum, row) => sum + (row[column] === value ? row.count : 0), 0),
          ]),
        );
      return { status: by('status', HENDELSE_STATUSES), utfall: by('utfall', UTFALL) };
    },
  };
}
