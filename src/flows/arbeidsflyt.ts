import { arbeidsflytActivities } from '../activities/arbeidsflyt';
import { journalpostRoutes } from '../api/arbeidsflyt';
import { OppgaveApi } from '../clients/arbeidsflyt/oppgave';
import type { Http } from '../clients/http';
import { type ArbeidsflytSettings, topicsOf } from '../config/arbeidsflyt';
import { erVirkedag } from '../domain/dato';
import { arbeidsflytSource } from '../ingest/arbeidsflyt/source';
import { countBacklog, findLate, noteFailure, purgeInbox } from '../store/arbeidsflyt/inbox';
import { countBrokenPromises, countByStatus, lastTraffic } from '../store/arbeidsflyt/queries';
import { addLinje, purgePoster } from '../store/arbeidsflyt/poster';
import { InboxWorkflows } from '../temporal/arbeidsflyt';
import { nightly } from '../temporal/schedules';
import type { Core, Flow } from './flow';

export function arbeidsflytFlow(core: Core, settings: ArbeidsflytSettings): Flow {
  const { db, http, clock, overdueBefore } = core;
  const { sql } = db;
  const workflows = new InboxWorkflows(core.temporal, {
    retryInitialDelayMs: core.settings.RETRY_INITIAL_DELAY,
    maxRetry: settings.KAFKA_MAX_RETRY,
  });
  const shared = { wake: workflows.wake, schedulerMaxRetry: core.settings.SCHEDULER_MAX_RETRY, clock };
  const source = arbeidsflytSource({ ...shared, sql, topics: topicsOf(settings) });
  const service = (name: `BIDRAG_${'PERSON' | 'ORGANISASJON' | 'DOKUMENT' | 'TILGANGSKONTROLL'}`): Http =>
    http(name, settings[`${name}_URL`], settings[`${name}_SCOPE`]);
  const activities = arbeidsflytActivities({
    ...shared,
    db,
    unntatteEnheter: settings.UNNTATTE_ENHETER,
    oppgaver: new OppgaveApi(http('OPPGAVE', settings.OPPGAVE_URL, settings.OPPGAVE_SCOPE)),
    bidrag: {
      person: service('BIDRAG_PERSON'),
      organisasjon: service('BIDRAG_ORGANISASJON'),
      dokument: service('BIDRAG_DOKUMENT'),
      tilgang: service('BIDRAG_TILGANGSKONTROLL'),
    },
    reread: source.reread,
  });

  return {
    name: 'arbeidsflyt',
    source,
    queues: [{ name: 'arbeidsflyt', activities }],
    jobs: [{ name: 'kontroll', workflowType: 'KontrollWorkflow', spec: nightly(4, 0) }],
    searchAttributes: [],
    routes: journalpostRoutes(db, workflows, clock),
    async recordFailure(mottaker, cause) {
      if (await noteFailure(sql, mottaker, cause))
        await addLinje(sql, mottaker, clock(), { hva: 'FEILET', tekst: cause });
    },
    sweep: () => workflows.heal((after, limit) => findLate(sql, overdueBefore(), after ?? '', limit)),
    replay: source.replay,
    purge: async (now, limit) => (await purgeInbox(sql, now, limit)) + (await purgePoster(sql, now, limit)),
    backlog: async () => ({
      ...(await countBacklog(sql, overdueBefore())),
      ...(await countBrokenPromises(sql)),
    }),
    lastTraffic: () => lastTraffic(sql),
    erArbeidsdag: erVirkedag,
    counts: async () => ({ status: await countByStatus(sql) }),
  };
}
