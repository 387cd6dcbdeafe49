import { arbeidsflytActivities } from '../activities/arbeidsflyt';
import { behandlingRoutes, behandlingSearchByPerson } from '../api/arbeidsflyt/behandling';
import { journalpostRoutes, journalpostSearchByPerson } from '../api/arbeidsflyt/journalpost';
import { shadowDifferencesRoute } from '../api/arbeidsflyt/recipient';
import { MAX_PAGE_SIZE } from '../api/fields';
import { type PersonLookUpResult, fetchAllIdentsOfPerson } from '../api/person';
import { createBidragLookUps, type BidragHttpClients } from '../clients/arbeidsflyt/bidrag';
import { OppgaveReader, OppgaveWriter } from '../clients/arbeidsflyt/oppgave';
import { withReferenceDataCache } from '../clients/arbeidsflyt/reference-data';
import type { SoknadHttpClients } from '../clients/arbeidsflyt/soknad';
import type { HttpClient } from '../clients/http';
import {
  bidragServiceAddress,
  type ArbeidsflytSettings,
  type BidragServiceName,
} from '../config/arbeidsflyt';
import { isWorkingDay } from '../domain/dates';
import { isPersonIdent } from '../domain/ident';
import { arbeidsflytTopicReaders, arbeidsflytKafkaIntake } from '../ingest/arbeidsflyt/source';
import { purgeBehandlinger } from '../store/arbeidsflyt/behandling/owners';
import { listBehandlinger } from '../store/arbeidsflyt/behandling/queries';
import { countShadowAgreementsAndAvvik } from '../store/arbeidsflyt/differences';
import { purgeOwnWriteRecords } from '../store/arbeidsflyt/echoes';
import { recordInboxFailureCause, recordRefusalTextInInbox } from '../store/arbeidsflyt/inbox';
import {
  countInboxBacklog,
  findOverdueRecipients,
  purgeFinishedInboxMessages,
} from '../store/arbeidsflyt/inbox-upkeep';
import {
  countBehandlinger,
  countPostsWithoutSingleJfr,
  countRetryingRecipientsByCause,
  countTimelineOutcomesByDay,
  countJournalposterByStatus,
  countFailingRecipients,
  countSilentlyStuckRecipients,
  lastArbeidsflytTrafficTimes,
} from '../store/arbeidsflyt/figures';
import { listJournalposter } from '../store/arbeidsflyt/journalpost/queries';
import { purgeJournalposter } from '../store/arbeidsflyt/journalpost/stored';
import { addRecipientTimelineEntry } from '../store/arbeidsflyt/timeline';
import { findFlowState } from '../store/flow-state';
import { InboxWorkflowClient } from '../temporal/arbeidsflyt';
import { forEachItemByPage } from '../temporal/heal';
import { nightlySchedule } from '../temporal/schedules';
import type { SharedServices, FlowDefinition } from './flow';
import { maxConcurrentActivities, rateLimitedHttp } from './rate-limit';

function bidragServices(
  { http }: SharedServices,
  settings: ArbeidsflytSettings,
): { bidrag: BidragHttpClients; soknader?: SoknadHttpClients } {
  const service = (name: BidragServiceName): HttpClient => http(...bidragServiceAddress(settings, name));
  const bidrag = {
    person: service('PERSON'),
    organisasjon: withReferenceDataCache(service('ORGANISASJON')),
    dokument: service('DOKUMENT'),
    tilgang: service('TILGANGSKONTROLL'),
  };
  if (settings.TOPIC_BEHANDLING.length === 0) return { bidrag };
  return {
    bidrag,
    soknader: { bbm: service('BBM'), sak: service('SAK'), behandling: service('BEHANDLING') },
  };
}

export function createArbeidsflytFlow(core: SharedServices, settings: ArbeidsflytSettings): FlowDefinition {
  const { db, http, clock } = core;
  const { sql } = db;
  const shadow = core.settings.SHADOW;
  const overdueBefore = (): Date =>
    new Date(core.overdueBefore().getTime() - (shadow ? settings.SHADOW_DELAY : 0));
  const workflows = new InboxWorkflowClient(core.temporal, {
    retryInitialDelayMs: core.settings.RETRY_INITIAL_DELAY,
    maxRetry: settings.KAFKA_MAX_RETRY,
  });
  const shared = { db, wake: workflows.wake, schedulerMaxRetry: core.settings.SCHEDULER_MAX_RETRY, clock };
  const source = arbeidsflytKafkaIntake(arbeidsflytTopicReaders(settings), shared);
  const { OPPGAVE_URL, OPPGAVE_SCOPE, OPPGAVE_MAX_PER_SECOND } = settings;
  const oppgave = rateLimitedHttp(
    http('OPPGAVE', OPPGAVE_URL, OPPGAVE_SCOPE),
    sql,
    'OPPGAVE',
    OPPGAVE_MAX_PER_SECOND,
  );
  const oppgaver = new OppgaveReader(oppgave);
  const { bidrag, soknader } = bidragServices(core, settings);
  const activities = arbeidsflytActivities({
    ...shared,
    exemptEnheter: settings.UNNTATTE_ENHETER,
    oppgaver,
    writer: shadow ? null : new OppgaveWriter(oppgave),
    shadowDelayMs: settings.SHADOW_DELAY,
    bidrag,
    soknader,
    reread: source.reread,
  });

  async function findPerson(ident: string): Promise<PersonLookUpResult> {
    const found = await fetchAllIdentsOfPerson(ident, 'bidrag-person', async () => {
      if (!isPersonIdent(ident)) return [];
      const aktoerId = await createBidragLookUps(bidrag).aktoerId(ident);
      return aktoerId ? [aktoerId] : null;
    });
    const poster = await listJournalposter(sql, found, { limit: MAX_PAGE_SIZE });
    const behandlinger = await listBehandlinger(sql, found, { limit: MAX_PAGE_SIZE });
    const objekter = [
      ...poster.items.map(({ journalpostId }) => journalpostId),
      ...behandlinger.items.map(({ id }) => id),
    ];
    return { ...found, objekter };
  }

  return {
    name: 'arbeidsflyt',
    source,
    withSoknader: soknader !== undefined,
    queues: [{ name: 'arbeidsflyt', activities, atOnce: maxConcurrentActivities(OPPGAVE_MAX_PER_SECOND) }],
    jobs: [{ name: 'kontroll', workflowType: 'KontrollWorkflow', spec: nightlySchedule(4, 0) }],
    searchAttributes: [],
    routes: [
      ...journalpostRoutes({ db, workflows, clock }),
      shadowDifferencesRoute(sql),
      ...(soknader ? behandlingRoutes({ db, workflows, clock }, oppgaver) : []),
    ],
    searches: [journalpostSearchByPerson(sql), ...(soknader ? [behandlingSearchByPerson(sql)] : [])],
    findPerson,
    hasWritten: async () => (await findFlowState(sql, 'arbeidsflyt'))?.watermarks.firstWrite !== undefined,
    async recordFailure(mottaker, { cause, answer }) {
      await recordRefusalTextInInbox(sql, mottaker, answer);
      if (await recordInboxFailureCause(sql, mottaker, cause, clock()))
        await addRecipientTimelineEntry(sql, mottaker, clock(), { hva: 'FEILET', tekst: cause });
    },
    sweep: () =>
      workflows.heal((after, limit) => findOverdueRecipients(sql, overdueBefore(), after ?? '', limit)),
    wake() {
      const now = clock();
      return forEachItemByPage<string>(
        (after, limit) => findOverdueRecipients(sql, now, after ?? '', limit),
        workflows.lookAgain,
      );
    },
    replay: source.replay,
    purge: async (now, limit) =>
      (await purgeFinishedInboxMessages(sql, now, limit)) +
      (await purgeOwnWriteRecords(sql, limit)) +
      (await purgeJournalposter(sql, now, limit)) +
      (await purgeBehandlinger(db, now, limit)),
    backlog: async () => ({
      ...(await countInboxBacklog(sql, overdueBefore())),
      ...(await countFailingRecipients(sql)),
      ...(await countPostsWithoutSingleJfr(sql)),
      behandlinger: soknader && (await countBehandlinger(sql)),
    }),
    lastTraffic: () => lastArbeidsflytTrafficTimes(sql),
    failingByCause: () => countRetryingRecipientsByCause(sql),
    unexplained: () => countSilentlyStuckRecipients(sql, overdueBefore()),
    countByDay: (fra) => countTimelineOutcomesByDay(sql, fra),
    isOpenDay: isWorkingDay,
    totals: async () => ({ status: await countJournalposterByStatus(sql) }),
    shadowVerdicts: () => countShadowAgreementsAndAvvik(sql),
  };
}
