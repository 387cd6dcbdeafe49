import { arbeidsflytActivities } from '../activities/arbeidsflyt';
import { behandlingRoutes, behandlingSearch } from '../api/arbeidsflyt/behandling';
import { journalpostRoutes, journalpostSearch } from '../api/arbeidsflyt/journalpost';
import { differencesRoute } from '../api/arbeidsflyt/recipient';
import { MAX_PAGE } from '../api/fields';
import { type PersonFound, withOtherIdents } from '../api/person';
import { bidragClients, type BidragServices } from '../clients/arbeidsflyt/bidrag';
import { OppgaveApi, OppgaveWriter } from '../clients/arbeidsflyt/oppgave';
import { keepingReferenceData } from '../clients/arbeidsflyt/reference-data';
import type { SoknadServices } from '../clients/arbeidsflyt/soknad';
import type { Http } from '../clients/http';
import { addressOf, type ArbeidsflytSettings, type BidragService } from '../config/arbeidsflyt';
import { isWorkingDay } from '../domain/dates';
import { isPersonIdent } from '../domain/ident';
import { arbeidsflytReaders, arbeidsflytSource } from '../ingest/arbeidsflyt/source';
import { purgeBehandlinger } from '../store/arbeidsflyt/behandling/owners';
import { listBehandlinger } from '../store/arbeidsflyt/behandling/queries';
import { countVerdicts } from '../store/arbeidsflyt/differences';
import { purgeOwnWrites } from '../store/arbeidsflyt/echoes';
import { countBacklog, findLate, noteFailure, noteRefusal, purgeInbox } from '../store/arbeidsflyt/inbox';
import {
  countBehandlinger,
  countBrokenPromises,
  countByCause,
  countByDay,
  countByStatus,
  countFailing,
  countUnexplained,
  lastTraffic,
} from '../store/arbeidsflyt/figures';
import { listPosts } from '../store/arbeidsflyt/journalpost/queries';
import { purgePosts } from '../store/arbeidsflyt/journalpost/stored';
import { addLine } from '../store/arbeidsflyt/timeline';
import { findFlowState } from '../store/flow-state';
import { InboxWorkflows } from '../temporal/arbeidsflyt';
import { forEachFound } from '../temporal/heal';
import { nightly } from '../temporal/schedules';
import type { Core, Flow } from './flow';
import { activitiesAtOnce, rateLimited } from './rate-limit';

function bidragServices(
  { http }: Core,
  settings: ArbeidsflytSettings,
): { bidrag: BidragServices; soknader?: SoknadServices } {
  const service = (name: BidragService): Http => http(...addressOf(settings, name));
  const bidrag = {
    person: service('PERSON'),
    organisasjon: keepingReferenceData(service('ORGANISASJON')),
    dokument: service('DOKUMENT'),
    tilgang: service('TILGANGSKONTROLL'),
  };
  if (settings.TOPIC_BEHANDLING.length === 0) return { bidrag };
  return {
    bidrag,
    soknader: { bbm: service('BBM'), sak: service('SAK'), behandling: service('BEHANDLING') },
  };
}

export function arbeidsflytFlow(core: Core, settings: ArbeidsflytSettings): Flow {
  const { db, http, clock } = core;
  const { sql } = db;
  const shadow = core.settings.SHADOW;
  const overdueBefore = (): Date =>
    new Date(core.overdueBefore().getTime() - (shadow ? settings.SHADOW_DELAY : 0));
  const workflows = new InboxWorkflows(core.temporal, {
    retryInitialDelayMs: core.settings.RETRY_INITIAL_DELAY,
    maxRetry: settings.KAFKA_MAX_RETRY,
  });
  const shared = { db, wake: workflows.wake, schedulerMaxRetry: core.settings.SCHEDULER_MAX_RETRY, clock };
  const source = arbeidsflytSource(arbeidsflytReaders(settings), shared);
  const { OPPGAVE_URL, OPPGAVE_SCOPE, OPPGAVE_MAX_PER_SECOND } = settings;
  const oppgave = rateLimited(
    http('OPPGAVE', OPPGAVE_URL, OPPGAVE_SCOPE),
    sql,
    'OPPGAVE',
    OPPGAVE_MAX_PER_SECOND,
  );
  const oppgaver = new OppgaveApi(oppgave);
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

  async function findPerson(ident: string): Promise<PersonFound> {
    const found = await withOtherIdents(ident, 'bidrag-person', async () => {
      if (!isPersonIdent(ident)) return [];
      const aktoerId = await bidragClients(bidrag).aktoerId(ident);
      return aktoerId ? [aktoerId] : null;
    });
    const poster = await listPosts(sql, found, { limit: MAX_PAGE });
    const behandlinger = await listBehandlinger(sql, found, { limit: MAX_PAGE });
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
    queues: [{ name: 'arbeidsflyt', activities, atOnce: activitiesAtOnce(OPPGAVE_MAX_PER_SECOND) }],
    jobs: [{ name: 'kontroll', workflowType: 'KontrollWorkflow', spec: nightly(4, 0) }],
    searchAttributes: [],
    routes: [
      ...journalpostRoutes({ db, workflows, clock }),
      differencesRoute(sql),
      ...(soknader ? behandlingRoutes({ db, workflows, clock }, oppgaver) : []),
    ],
    searches: [journalpostSearch(sql), ...(soknader ? [behandlingSearch(sql)] : [])],
    findPerson,
    hasWritten: async () => (await findFlowState(sql, 'arbeidsflyt'))?.watermarks.firstWrite !== undefined,
    async recordFailure(mottaker, { cause, answer }) {
      await noteRefusal(sql, mottaker, answer);
      if (await noteFailure(sql, mottaker, cause, clock()))
        await addLine(sql, mottaker, clock(), { hva: 'FEILET', tekst: cause });
    },
    sweep: () => workflows.heal((after, limit) => findLate(sql, overdueBefore(), after ?? '', limit)),
    wake() {
      const now = clock();
      return forEachFound<string>(
        (after, limit) => findLate(sql, now, after ?? '', limit),
        workflows.lookAgain,
      );
    },
    replay: source.replay,
    purge: async (now, limit) =>
      (await purgeInbox(sql, now, limit)) +
      (await purgeOwnWrites(sql, limit)) +
      (await purgePosts(sql, now, limit)) +
      (await purgeBehandlinger(db, now, limit)),
    backlog: async () => ({
      ...(await countBacklog(sql, overdueBefore())),
      ...(await countFailing(sql)),
      ...(await countBrokenPromises(sql)),
      behandlinger: soknader && (await countBehandlinger(sql)),
    }),
    lastTraffic: () => lastTraffic(sql),
    failingByCause: () => countByCause(sql),
    unexplained: () => countUnexplained(sql, overdueBefore()),
    countByDay: (fra) => countByDay(sql, fra),
    isOpenDay: isWorkingDay,
    totals: async () => ({ status: await countByStatus(sql) }),
    shadowVerdicts: () => countVerdicts(sql),
  };
}
