// The routes that the page calls, with the types of their answers.

import type { ResendMode } from '../../domain/abonnent/hendelse';
import { sendChangeRequest, fetchApiJson, fetchApiCsv, sendReadOnlyRequest } from './http';
import type * as Api from './types';

export type PagingParams = { limit?: number; cursor?: string };

export const fetchFlowOverviews = (): Promise<Record<string, Api.FlowOverviewJson>> =>
  fetchApiJson('/oversikt', { totaler: 'false' });
export const fetchDailyStatistics = (): Promise<Record<string, Api.DailyUtfallCountsJson[]>> =>
  fetchApiJson('/statistikk');

export const pauseFlow = (flyt: string, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/flyter/${flyt}/pause`, { begrunnelse });
export const continuePausedFlow = (
  flyt: string,
  siden: string | null,
  begrunnelse: string,
): Promise<unknown> => sendChangeRequest(`/flyter/${flyt}/fortsett`, { siden, begrunnelse });
export const wakeFlowWorkflows = (flyt: string, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/flyter/${flyt}/vekk`, { begrunnelse });
export const acknowledgeKafkaLoss = (flyt: string, antall: number, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/flyter/${flyt}/kvitter-tap`, { antall, begrunnelse });

export const fetchPersonSearchResult = (ident: string): Promise<Api.PersonSearchResultJson> =>
  sendReadOnlyRequest('/soek', { ident });

export type AuditSearchQuery = { ident?: string; utfoertAv?: string; fra?: string; til?: string };

export const fetchAuditEntries = (
  filter: AuditSearchQuery & PagingParams,
): Promise<Api.PagedListJson<Api.AuditEntryJson> & Api.WithSearchWarning> =>
  sendReadOnlyRequest('/audit/soek', filter);

/** An action on many: a dry run makes a plan, and a plan can be carried out any number of times to the same effect. */
export interface BulkActionClient<Request, Answer extends Api.PlanJson> {
  dryRun(request: Request & { begrunnelse: string }): Promise<Answer>;
  carryOut(plan: Api.PlanJson, begrunnelse: string): Promise<Answer>;
}

const planned = <Request, Answer extends Api.PlanJson>(
  path: string,
  method?: string,
): BulkActionClient<Request, Answer> => ({
  dryRun: (request) => sendReadOnlyRequest(path, request, method),
  carryOut: ({ plan }, begrunnelse) => sendChangeRequest(path, { plan, begrunnelse }, method),
});

const hendelsePath = (id: string): string => `/hendelser/${encodeURIComponent(id)}`;

export const fetchHendelser = (
  filter: Api.HendelseListQuery & PagingParams,
): Promise<Api.PagedListJson<Api.HendelseSummaryJson>> => fetchApiJson('/hendelser', filter);
export const fetchHendelserAsCsv = (filter: Api.HendelseListQuery): Promise<Blob> =>
  fetchApiCsv('/hendelser', filter);
export const fetchNextOpeningHours = (): Promise<Api.NextOpeningHoursJson> =>
  fetchApiJson('/aapningstid/neste');
export const fetchHendelse = (id: string): Promise<Api.HendelseDetailsJson> => fetchApiJson(hendelsePath(id));
export const fetchHendelseTimeline = (id: string): Promise<Api.TimelineAndChainJson> =>
  fetchApiJson(`${hendelsePath(id)}/tidslinje`);
export const fetchHendelseContent = (id: string): Promise<Api.HendelseContentJson> =>
  fetchApiJson(`${hendelsePath(id)}/innhold`);

export const fetchPlanResult = (id: string): Promise<Api.PlanResultJson> =>
  fetchApiJson(`/planer/${encodeURIComponent(id)}`);

export type HendelseActionNameJson = Api.TimelineAndChainJson['handlinger'][number];
export type BulkHendelseFilter = Api.HendelseListQuery & { ider?: string[]; identer?: string[] };

export const createHendelseBulkActionClient = (
  name: HendelseActionNameJson,
): BulkActionClient<{ filter: BulkHendelseFilter; som?: ResendMode }, Api.HendelsePlanJson> =>
  planned(`/hendelser/${name}`);

/** The routes for one journalpost or one behandling. */
export interface RecipientApiClient<Item> {
  details: (id: string) => Promise<Item & Api.RecipientDetailsJson>;
  /** From the list, which is not audited. */
  summary: (id: string) => Promise<Item | undefined>;
  timeline: (id: string) => Promise<Pick<Api.RecipientDetailsJson, 'tidslinje'>>;
  synchronise: (id: string, begrunnelse: string) => Promise<unknown>;
  stop: (id: string, begrunnelse: string) => Promise<unknown>;
}

function recipientApi<Item>(listPath: string, idFilter: string): RecipientApiClient<Item> {
  const path = (id: string): string => `${listPath}/${encodeURIComponent(id)}`;
  return {
    details: (id) => fetchApiJson(path(id)),
    summary: async (id) =>
      (await fetchApiJson<Api.PagedListJson<Item>>(listPath, { [idFilter]: id })).items[0],
    timeline: (id) => fetchApiJson(`${path(id)}/tidslinje`),
    synchronise: (id, begrunnelse) => sendChangeRequest(`${path(id)}/synkroniser`, { begrunnelse }),
    stop: (id, begrunnelse) => sendChangeRequest(`${path(id)}/stopp`, { begrunnelse }),
  };
}

export const fetchJournalposter = (
  filter: Api.JournalpostListQuery & PagingParams,
): Promise<Api.PagedListJson<Api.JournalpostJson>> => fetchApiJson('/journalposter', filter);
export const journalpostApiClient = recipientApi<Api.JournalpostJson>('/journalposter', 'journalpostId');
export const fetchShadowDifferences = (
  paging: PagingParams,
): Promise<Api.PagedListJson<Api.ShadowDifferenceJson>> => fetchApiJson('/avvik', paging);

export const fetchBehandlinger = (
  filter: Api.BehandlingListQuery & PagingParams,
): Promise<Api.PagedListJson<Api.BehandlingJson>> => fetchApiJson('/behandlinger', filter);
export const behandlingApiClient = recipientApi<Api.BehandlingJson>('/behandlinger', 'id');
export const copyClosedOppgave = (oppgaveId: number, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/oppgaver/${oppgaveId}/gjenopprett`, { begrunnelse });

export const fetchDeadLetters = (
  filter: Api.DeadLetterListQuery & PagingParams,
): Promise<Api.PagedListJson<Api.DeadLetterJson>> => fetchApiJson('/dead-letters', filter);
export const fetchDeadLetter = (id: number): Promise<Api.DeadLetterWithPayloadJson> =>
  fetchApiJson(`/dead-letters/${id}`);
export const replayDeadLetter = (id: number, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/dead-letters/${id}/proev-igjen`, { begrunnelse });
export const giveUpDeadLetter = (id: number, begrunnelse: string): Promise<unknown> =>
  sendChangeRequest(`/dead-letters/${id}`, { begrunnelse }, 'DELETE');
export const deadLetterBulkReplay = planned<{ filter: Api.DeadLetterListQuery }, Api.PlanJson>(
  '/dead-letters/proev-igjen',
);
export const deadLetterBulkDelete = planned<{ filter: Api.DeadLetterListQuery }, Api.PlanJson>(
  '/dead-letters',
  'DELETE',
);
