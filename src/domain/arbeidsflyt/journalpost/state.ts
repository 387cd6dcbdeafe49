// What is stored of a journalpost. Only the functions in facts.ts and transitions.ts change it.

import type { IsoDate } from '../../dates';
import { FAGPOST_ENHET } from '../common/enhet';
import type { OppgaveHistory } from '../common/history';
import type { JournalpostId } from '../common/journalpost-id';
import type { JournalpostFacts, KafkaRecordStamp, ActingCaseworker } from '../common/messages';
import { isNonBidragTema } from '../common/oppgave';
import type { EpochMillis } from '../common/time';
import { isOppgaveCreatedByUs } from '../common/versions';

/**
 * - `unknown`: no event has told its status. It gets a JFR if it loses one and bidrag-dokument says that it is mottatt.
 * - `tracked`: it is mottatt, so it must have a JFR.
 * - `returned`: it is tracked again after having been finished, and has had no open JFR since.
 * - `finished`: it is no longer mottatt under BID or FAR, so it must have no JFR.
 * - `untracked`: it is mottatt, but its row in the table `journalpost` is gone. The next mottatt event tracks it again.
 * - `stoppedByDrift`: drift has said that it is to get no JFR.
 * - `stoppedByFagpost`: fagpost closed its JFR at the time `since`. It gets none unless a later event asks for one.
 */
export type JournalpostTrackingStatus =
  | { is: 'unknown' | 'tracked' | 'returned' | 'finished' | 'untracked' | 'stoppedByDrift' }
  | { is: 'stoppedByFagpost'; since: EpochMillis };

/** The orders that no pass has carried out yet. Each has the time at which it was last given. */
export interface PendingOrders {
  /** The post was said to be mottatt: it needs a JFR, held by somebody who has access to its tema. */
  mottatt?: EpochMillis;
  /** The post's enhet was named, so its oppgaver are to move there. */
  flytt?: EpochMillis;
  /** The post's enhet was changed, and not only repeated. */
  nyEnhet?: EpochMillis;
  /** The post's person was named, so its oppgaver are to get that person. */
  gjelder?: EpochMillis;
  /** The post's tema was changed, which is to be noted on its JFR. */
  nyttTema?: EpochMillis;
  /** The tema before that change. */
  forrigeTema?: string;
  /** Who gave the last order. It is absent when the orders come from a check and not from an event. */
  aktoer?: { sporing?: ActingCaseworker };
  /** Oppgave has refused to carry out these orders, and they are tried again until their dead letter is deleted. */
  avvist?: true;
}

/** A JFR that was closed, retyped or moved to another tema while the post still needed it. */
export interface LostJfr {
  id: number;
  /** When it was lost, and where it lay then. */
  tid: EpochMillis;
  enhet?: string;
  frist?: IsoDate;
  aktoerId?: string;
}

export interface JournalpostState extends JournalpostFacts {
  id: JournalpostId;
  state: JournalpostTrackingStatus;
  /** For each fact, the record that gave it. `corrected` means that bidrag-dokument has since said otherwise. */
  stempler: Partial<Record<keyof JournalpostFacts, KafkaRecordStamp & { corrected?: true }>>;
  /** The post's enhet before the present one. */
  forrigeEnhet?: string;
  /** The post has been transferred while it was mottatt, so even its first JFR goes where it was sent. */
  overfoert?: boolean;
  /** The orders that have not been handed out to the post's oppgaver yet. */
  gjenstaar: PendingOrders;
  /** The orders that have been handed out, by oppgave id. */
  gjenstaarFor: Partial<Record<number, PendingOrders>>;
  /** The history of each open oppgave and of the lost JFR, by oppgave id. */
  historikk: Partial<Record<number, OppgaveHistory>>;
  /** The histories of the last JFRs that we have replaced. What people did to those holds for the replacement too. */
  replacedJfrs: OppgaveHistory[];
  /** The ids of its open JFRs, which are its rows in the table `oppgave`. */
  jfr: number[];
  /** The JFR that it has lost, until it gets another. */
  tapt?: LostJfr;
  /** A JFR that we have asked for without an answer. It was to carry out the orders given up to `ordersUpTo`. */
  intendedJfr?: { uuid: string; ordersUpTo?: EpochMillis };
  /** How many times we have replaced its JFR. */
  gjenopprettinger: number;
  /**
   * The saker (cases) that we have tried to tell that the post is filed in them. Each key is a uuid made from the
   * post, the sak and the Kafka record. The value is null once the sak is told, and otherwise Oppgave's reason for
   * refusing.
   */
  meldteSaker: Record<string, string | null>;
  /**
   * The BEH_SAK oppgaver in whose text we have noted this post, by oppgave id. Each value is the time of the Kafka
   * record which said that the post was filed.
   */
  enteredOn?: Partial<Record<number, EpochMillis>>;
}

export const newJournalpostState = (id: JournalpostId): JournalpostState => ({
  id,
  state: { is: 'unknown' },
  stempler: {},
  gjenstaar: {},
  gjenstaarFor: {},
  historikk: {},
  replacedJfrs: [],
  jfr: [],
  gjenopprettinger: 0,
  meldteSaker: {},
});

/** It has a row in the table `journalpost`. */
export const isJournalpostTracked = ({ state }: JournalpostState): boolean =>
  state.is === 'tracked' || state.is === 'returned';

export const isJournalpostStopped = ({ state }: JournalpostState): boolean =>
  state.is === 'stoppedByDrift' || state.is === 'stoppedByFagpost';

export const mayGetJfr = (post: JournalpostState): boolean =>
  isJournalpostTracked(post) || post.state.is === 'unknown';

/** These facts say that the post is to have no open JFR. An unknown status is neither finished nor mottatt. */
export const isJournalpostFinished = ({ status, tema }: JournalpostFacts): boolean =>
  isNonBidragTema(tema) || (status !== undefined && status !== 'MOTTATT');

export const isJournalpostMottatt = ({ status, tema }: JournalpostFacts): boolean =>
  status === 'MOTTATT' && !isNonBidragTema(tema);

export const wasJfrLostAtFagpost = ({ tapt }: JournalpostState): boolean => tapt?.enhet === FAGPOST_ENHET;

export const oppgaveHistoryInPost = (post: JournalpostState, oppgaveId: number): OppgaveHistory =>
  post.historikk[oppgaveId] ?? [];

/** An oppgave's own history and, if we made it, those of the JFRs that it replaces. */
export function historiesIncludingReplacedJfrs(post: JournalpostState, oppgaveId: number): OppgaveHistory[] {
  const history = oppgaveHistoryInPost(post, oppgaveId);
  return isOppgaveCreatedByUs(history) ? [...post.replacedJfrs, history] : [history];
}

/** The id, if any, of the oppgave that was last seen as a JFR. Its events may be all that we have of it. */
export function lastSeenJfrIds({ historikk }: JournalpostState): number[] {
  const seen = Object.entries(historikk).flatMap(([id, history = []]) =>
    history.filter(({ type }) => type === 'JFR').map(({ at }) => ({ id: Number(id), at })),
  );
  return seen
    .sort((a, b) => a.at - b.at)
    .slice(-1)
    .map(({ id }) => id);
}
