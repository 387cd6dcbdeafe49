import type { Dato } from '../../dato';
import { FAGPOST } from '../shared/enhet';
import type { History } from '../shared/history';
import type { JournalpostId } from '../shared/journalpost-id';
import type { PostFacts, RecordStamp, Sporing } from '../shared/messages';
import { isExternalTema } from '../shared/oppgave';
import type { Instant } from '../shared/time';

/** The orders that no pass has carried out yet, each with the time at which it was last given. */
export interface PendingOrders {
  /** Who acted last. Absent when no journalpost event gave the orders. */
  aktoer?: { sporing?: Sporing };
  /** The post is mottatt: it needs a JFR, held by one who has access. */
  mottatt?: Instant;
  /** Its enhet was named. */
  flytt?: Instant;
  /** Its enhet was changed. */
  nyEnhet?: Instant;
  gjelder?: Instant;
  /** Its tema was changed, from `forrigeTema`. */
  nyttTema?: Instant;
  forrigeTema?: string;
  /** Oppgave has refused the patch, and a dead letter stands for it. */
  avvist?: true;
}

/** A JFR that was closed, retyped or moved to another tema while the post still needed it. */
export interface LostJfr {
  id: number;
  /** When it was lost, and where it lay then. */
  tid: Instant;
  enhet?: string;
  frist?: Dato;
  aktoerId?: string;
}

/** A journalpost's stored state. Only the transitions in overganger.ts change it. */
export interface Post extends PostFacts {
  id: JournalpostId;
  /** For each fact, the message that gave it. */
  stempler: Partial<Record<keyof PostFacts, RecordStamp>>;
  /** It has a row in `journalpost`, so it must have a JFR. */
  sporet: boolean;
  /** Drift or fagpost has said that it is to have no JFR. */
  stoppet: boolean;
  /** The stop is fagpost's, so it ends when the post is wanted again after `stoppetTid`. */
  stoppetAvFagpost?: boolean;
  stoppetTid?: Instant;
  forrigeEnhet?: string;
  /** While it was mottatt, an order has come that would have moved its first JFR. */
  overfoert?: boolean;
  /** Orders that are not yet handed out to the post's oppgaver, and those that are, by oppgave id. */
  gjenstaar: PendingOrders;
  gjenstaarFor: Partial<Record<number, PendingOrders>>;
  /** By oppgave id, for those that are open and the JFR that is lost. */
  historikk: Partial<Record<number, History>>;
  /** Its open JFRs, which are its rows in `oppgave`. */
  jfr: number[];
  /** It has been finished since it last had an open JFR, which explains a close that no person made. */
  varFerdig?: boolean;
  tapt?: LostJfr;
  /** The uuid of a creation whose oppgave we have not learnt the id of, and how that one's history begins. */
  opprettelse?: string;
  nyHistorikk?: History;
  gjenopprettinger: number;
  /** For each sak of a journalføring, by uuid: null once it is told, or why that was refused. */
  meldteSaker: Record<string, string | null>;
}

export const newPost = (id: JournalpostId): Post => ({
  id,
  stempler: {},
  sporet: false,
  stoppet: false,
  gjenstaar: {},
  gjenstaarFor: {},
  historikk: {},
  jfr: [],
  gjenopprettinger: 0,
  meldteSaker: {},
});

export const historyOf = (post: Post, oppgaveId: number): History => post.historikk[oppgaveId] ?? [];

/** The id, if any, of the oppgave that was last seen as a JFR. Its events may be all that we have of it. */
export function lastSeenJfr({ historikk }: Post): number[] {
  const seen = Object.entries(historikk).flatMap(([id, sett = []]) =>
    sett.filter(({ type }) => type === 'JFR').map(({ tid }) => ({ id: Number(id), tid })),
  );
  return seen
    .sort((a, b) => a.tid - b.tid)
    .slice(-1)
    .map(({ id }) => id);
}

export const isReleasedByFagpost = ({ tapt }: Post): boolean => tapt?.enhet === FAGPOST;

/** It is to have no open JFR. A post whose status is unknown is neither this nor `erMottatt`. */
export const isPostFinished = ({ status, tema }: PostFacts): boolean =>
  isExternalTema(tema) || (status !== undefined && status !== 'MOTTATT');

export const isMottatt = ({ status, tema }: PostFacts): boolean =>
  status === 'MOTTATT' && !isExternalTema(tema);

/** Tracked, or never seen. A mottatt post without its row is one that somebody has let go. */
export const mayGetJfr = (post: Post): boolean =>
  post.sporet || (post.status === undefined && !post.stoppet && !isPostFinished(post));
