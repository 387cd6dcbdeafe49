import type { Dato } from '../dato';
import type { JournalpostId } from './journalpost-id';
import type { Fakta, Sporing, Stempel } from './melding';

/** What messages have asked for, and no pass has finished yet. */
export interface Gjenstaar {
  /** Who acted last. Absent when no journalpost event asked for the work. */
  aktoer?: { sporing?: Sporing };
  /** Someone has said that the post is mottatt: it needs a JFR, held by one who has access. */
  mottatt?: true;
  flytt?: true;
  gjelder?: true;
  forrigeTema?: string;
  /** Oppgave has refused the patch, and a dead letter stands for it. */
  avvist?: true;
}

/** A JFR that was closed, retyped or moved to another tema while the post still needed it. */
export interface TaptJfr {
  id: number;
  lukket: boolean;
  /** Where it lay, unless the post has moved since. */
  enhet?: string;
  frist?: Dato;
  aktoerId?: string;
}

/** A journalpost's stored state. Only the transitions in overganger.ts change it. */
export interface Post extends Fakta {
  id: JournalpostId;
  /** For each fact, the message that gave it. */
  stempler: Partial<Record<keyof Fakta, Stempel>>;
  /** It has a row in `journalpost`, so it must have a JFR. */
  sporet: boolean;
  /** Drift or fagpost has said that it is to have no JFR. */
  stoppet: boolean;
  /** The stop is fagpost's, so a transfer of the post lifts it. */
  stoppetAvFagpost?: boolean;
  /** Its enhet has changed while it was mottatt. */
  overfoert?: boolean;
  /** Work that is not yet handed out to the post's oppgaver, and work that is, by oppgave id. */
  gjenstaar: Gjenstaar;
  gjenstaarFor: Partial<Record<number, Gjenstaar>>;
  /** Its open JFRs, which are its rows in `oppgave`. */
  jfr: number[];
  /** JFRs that we are closing, which must not be taken for lost if the post comes back meanwhile. */
  lukkes: number[];
  tapt?: TaptJfr;
  /** The uuid of a creation whose oppgave we have not learnt the id of. */
  opprettelse?: string;
  harHattJfr: boolean;
  gjenopprettinger: number;
  /** For each sak of a journalføring, by uuid: null once it is told, or why that was refused. */
  meldteSaker: Record<string, string | null>;
}

export const nyPost = (id: JournalpostId): Post => ({
  id,
  stempler: {},
  sporet: false,
  stoppet: false,
  gjenstaar: {},
  gjenstaarFor: {},
  jfr: [],
  lukkes: [],
  harHattJfr: false,
  gjenopprettinger: 0,
  meldteSaker: {},
});

export const erBidrag = (tema: string | undefined): boolean => tema === 'BID' || tema === 'FAR';
export const erEksternt = (tema: string | undefined): boolean => tema !== undefined && !erBidrag(tema);

/** It is to have no open JFR. A post whose status is unknown is neither this nor `erMottatt`. */
export const erFerdig = ({ status, tema }: Fakta): boolean =>
  erEksternt(tema) || (status !== undefined && status !== 'MOTTATT');

export const erMottatt = ({ status, tema }: Fakta): boolean => status === 'MOTTATT' && !erEksternt(tema);

/** Tracked, or never seen. A mottatt post without its row is one that somebody has let go. */
export const kanFaaJfr = (post: Post): boolean =>
  post.sporet || (post.status === undefined && !post.stoppet && !erFerdig(post));
