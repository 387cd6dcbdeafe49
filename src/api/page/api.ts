// The routes that the page calls, with the types of their answers.

import type { ResendMode } from '../../domain/abonnent/hendelse';
import { change, get, getCsv, inquire } from './http';
import type * as Api from './types';

export type Paging = { limit?: number; cursor?: string };

export const overview = (): Promise<Record<string, Api.Overview>> => get('/oversikt', { totaler: 'false' });
export const statistics = (): Promise<Record<string, Api.Day[]>> => get('/statistikk');

export const pause = (flyt: string, begrunnelse: string): Promise<unknown> =>
  change(`/flyter/${flyt}/pause`, { begrunnelse });
export const continueFlow = (flyt: string, siden: string | null, begrunnelse: string): Promise<unknown> =>
  change(`/flyter/${flyt}/fortsett`, { siden, begrunnelse });
export const wakeFlow = (flyt: string, begrunnelse: string): Promise<unknown> =>
  change(`/flyter/${flyt}/vekk`, { begrunnelse });
export const acknowledgeLoss = (flyt: string, antall: number, begrunnelse: string): Promise<unknown> =>
  change(`/flyter/${flyt}/kvitter-tap`, { antall, begrunnelse });

export const searchForPerson = (ident: string): Promise<Api.PersonFound> => inquire('/soek', { ident });

export type AuditFilter = { ident?: string; utfoertAv?: string; fra?: string; til?: string };

export const audit = (filter: AuditFilter & Paging): Promise<Api.List<Api.AuditEntry> & Api.Warned> =>
  inquire('/audit/soek', filter);

/** An action on many: a dry run makes a plan, and a plan can be carried out any number of times to the same effect. */
export interface Planned<Request, Answer extends Api.Plan> {
  dryRun(request: Request & { begrunnelse: string }): Promise<Answer>;
  carryOut(plan: Api.Plan, begrunnelse: string): Promise<Answer>;
}

const planned = <Request, Answer extends Api.Plan>(
  path: string,
  method?: string,
): Planned<Request, Answer> => ({
  dryRun: (request) => inquire(path, request, method),
  carryOut: ({ plan }, begrunnelse) => change(path, { plan, begrunnelse }, method),
});

const hendelsePath = (id: string): string => `/hendelser/${encodeURIComponent(id)}`;

export const hendelser = (filter: Api.HendelseFilter & Paging): Promise<Api.List<Api.Hendelse>> =>
  get('/hendelser', filter);
export const hendelserAsCsv = (filter: Api.HendelseFilter): Promise<Blob> => getCsv('/hendelser', filter);
export const nextOpening = (): Promise<Api.NextOpening> => get('/aapningstid/neste');
export const hendelse = (id: string): Promise<Api.HendelseDetails> => get(hendelsePath(id));
export const hendelseTimeline = (id: string): Promise<Api.History> => get(`${hendelsePath(id)}/tidslinje`);
export const eventContent = (id: string): Promise<Api.HendelseContent> => get(`${hendelsePath(id)}/innhold`);

export const planResult = (id: string): Promise<Api.PlanResult> => get(`/planer/${encodeURIComponent(id)}`);

export type ActionName = Api.History['handlinger'][number];
export type Selection = Api.HendelseFilter & { ider?: string[]; identer?: string[] };

export const plannedAction = (
  name: ActionName,
): Planned<{ filter: Selection; som?: ResendMode }, Api.HendelsePlan> => planned(`/hendelser/${name}`);

/** The routes for one journalpost or one behandling. */
export interface RecipientApi<Item> {
  details: (id: string) => Promise<Item & Api.RecipientDetails>;
  /** From the list, which is not audited. */
  summary: (id: string) => Promise<Item | undefined>;
  timeline: (id: string) => Promise<Pick<Api.RecipientDetails, 'tidslinje'>>;
  synchronise: (id: string, begrunnelse: string) => Promise<unknown>;
  stop: (id: string, begrunnelse: string) => Promise<unknown>;
}

function recipientApi<Item>(listPath: string, idFilter: string): RecipientApi<Item> {
  const path = (id: string): string => `${listPath}/${encodeURIComponent(id)}`;
  return {
    details: (id) => get(path(id)),
    summary: async (id) => (await get<Api.List<Item>>(listPath, { [idFilter]: id })).items[0],
    timeline: (id) => get(`${path(id)}/tidslinje`),
    synchronise: (id, begrunnelse) => change(`${path(id)}/synkroniser`, { begrunnelse }),
    stop: (id, begrunnelse) => change(`${path(id)}/stopp`, { begrunnelse }),
  };
}

export const journalposter = (filter: Api.JournalpostFilter & Paging): Promise<Api.List<Api.Journalpost>> =>
  get('/journalposter', filter);
export const journalpost = recipientApi<Api.Journalpost>('/journalposter', 'journalpostId');
export const differences = (paging: Paging): Promise<Api.List<Api.Difference>> => get('/avvik', paging);

export const behandlinger = (filter: Api.BehandlingFilter & Paging): Promise<Api.List<Api.Behandling>> =>
  get('/behandlinger', filter);
export const behandling = recipientApi<Api.Behandling>('/behandlinger', 'id');
export const copyClosedOppgave = (oppgaveId: number, begrunnelse: string): Promise<unknown> =>
  change(`/oppgaver/${oppgaveId}/gjenopprett`, { begrunnelse });

export const deadLetters = (filter: Api.DeadLetterFilter & Paging): Promise<Api.List<Api.DeadLetter>> =>
  get('/dead-letters', filter);
export const deadLetter = (id: number): Promise<Api.WholeDeadLetter> => get(`/dead-letters/${id}`);
export const replay = (id: number, begrunnelse: string): Promise<unknown> =>
  change(`/dead-letters/${id}/proev-igjen`, { begrunnelse });
export const giveUp = (id: number, begrunnelse: string): Promise<unknown> =>
  change(`/dead-letters/${id}`, { begrunnelse }, 'DELETE');
export const replayMany = planned<{ filter: Api.DeadLetterFilter }, Api.Plan>('/dead-letters/proev-igjen');
export const giveUpMany = planned<{ filter: Api.DeadLetterFilter }, Api.Plan>('/dead-letters', 'DELETE');
