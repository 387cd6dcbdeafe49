import type { IsoDate } from '../../dates';
import type { OppgaveVersion } from './history';

/** Who acted. A name that is null, and one that is left out, are written differently in a beskrivelse. */
export interface Sporing {
  correlationId?: string;
  brukerident?: string;
  navn?: string | null;
  enhet?: string;
}

export type Gjelder = { aktoerId: string } | { fnr: string };

/** What can be known of a journalpost. Absent means unknown or, in a message, unchanged. */
export interface PostFacts {
  /** `MOTTATT`, `JOURNALFØRT` and so on. */
  status?: string;
  tema?: string;
  enhet?: string;
  gjelder?: Gjelder;
  behandlingstema?: string;
}

export interface Journalfoering {
  saker: string[];
  /** May be empty. */
  tittel?: string;
  dokumentDato?: IsoDate;
}

export interface JournalpostEvent {
  kind: 'journalpost';
  fakta: PostFacts;
  sporing?: Sporing;
  /** Present on the one event that asks for BEH_SAK oppgaver. No later event repeats it. */
  journalfoering?: Journalfoering;
}

/** The rules use the oppgave as it is now. An event is a hint to look, and a part of the oppgave's history. */
export interface OppgaveEvent {
  kind: 'oppgave';
  oppgaveId: number;
  /** The event tells that the oppgave was made. */
  opprettet: boolean;
  /** The oppgave was a JFR at the time of the event. */
  varJfr: boolean;
  /** The version of the oppgave that the event shows. */
  sett?: OppgaveVersion;
}

/** Asks for a check against bidrag-dokument or bidrag-bbm. `synkroniser` also takes up tracking again. */
export interface CheckRequest {
  kind: 'kontroller' | 'synkroniser';
}

/** Drift asks for a copy of a closed oppgave. */
export interface CopyRequest {
  kind: 'gjenopprett';
  oppgaveId: number;
}

/** Where a message stood on Kafka, and its number in the order that we first stored messages. */
export interface RecordStamp {
  partisjon: string;
  offset: number;
  tid: number;
  nummer: number;
}

/**
 * Within a partition the offset tells, unless the topic has begun again at 0. Then the timestamp and our own
 * order both contradict it, which a producer's skewed clock alone cannot bring about.
 */
export function isNewerRecord(a: RecordStamp, b: RecordStamp): boolean {
  const [tid, nummer] = [Math.sign(a.tid - b.tid), Math.sign(a.nummer - b.nummer)];
  if (a.partisjon !== b.partisjon) return (tid || nummer) > 0;
  return (tid !== 0 && tid === nummer ? tid : a.offset - b.offset) > 0;
}

export const isSameRecord = (a: RecordStamp, b: RecordStamp): boolean =>
  a.partisjon === b.partisjon && a.offset === b.offset && a.tid === b.tid;
