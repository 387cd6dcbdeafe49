import type { IsoDate } from '../../dates';
import type { OppgaveVersion } from './history';

/**
 * Who made a change: their user name, full name and enhet. It is used to sign notes on oppgaver. A name that is null
 * is written as "Ukjent" (unknown), and one that is left out as "ukjent saksbehandler" (unknown caseworker).
 */
export interface ActingCaseworker {
  correlationId?: string;
  brukerident?: string;
  navn?: string | null;
  enhet?: string;
}

/** The person whom a post concerns. */
export type GjelderIdent = { aktoerId: string } | { fnr: string };

/** What can be known of a journalpost. Absent means unknown or, in a message, unchanged. */
export interface JournalpostFacts {
  /** `MOTTATT`, `JOURNALFØRT` and so on. */
  status?: string;
  tema?: string;
  enhet?: string;
  gjelder?: GjelderIdent;
  behandlingstema?: string;
}

export interface JournalfoeringDetails {
  saker: string[];
  /** May be empty. */
  tittel?: string;
  dokumentDato?: IsoDate;
}

export interface JournalpostEvent {
  kind: 'journalpost';
  fakta: JournalpostFacts;
  sporing?: ActingCaseworker;
  /** Present on the one event that asks for BEH_SAK oppgaver. No later event repeats it. */
  journalfoering?: JournalfoeringDetails;
}

/** The rules use the oppgave as it is now. An event is a hint to look, and a part of the oppgave's history. */
export interface OppgaveChangeMessage {
  kind: 'oppgave';
  oppgaveId: number;
  /** The event tells that the oppgave was made. */
  opprettet: boolean;
  /** The oppgave was a JFR at the time of the event. */
  varJfr: boolean;
  /** The version of the oppgave that the event shows. */
  sett?: OppgaveVersion;
}

/** Asks for a check against bidrag-dokument or bidrag-bbm. `kontroller` is the nightly one, and `synkroniser` is drift's. */
export interface RecipientCheckRequest {
  kind: 'kontroller' | 'synkroniser';
}

/** Drift asks for a copy of a closed oppgave. */
export interface OppgaveCopyRequest {
  kind: 'gjenopprett';
  oppgaveId: number;
}

/** A message's partition, offset and time on Kafka, and the serial number that it got when we first stored it. */
export interface KafkaRecordStamp {
  partisjon: string;
  offset: number;
  tid: number;
  nummer: number;
}

/**
 * Within a partition, the record with the higher offset is newer. But a topic that is made anew begins again at offset
 * 0, so the offset is overruled when the time and our serial number both say otherwise. The time alone is not enough,
 * since a producer's clock may be wrong.
 */
export function isNewerKafkaRecord(a: KafkaRecordStamp, b: KafkaRecordStamp): boolean {
  const [tid, nummer] = [Math.sign(a.tid - b.tid), Math.sign(a.nummer - b.nummer)];
  if (a.partisjon !== b.partisjon) return (tid || nummer) > 0;
  return (tid !== 0 && tid === nummer ? tid : a.offset - b.offset) > 0;
}

export const isSameKafkaRecord = (a: KafkaRecordStamp, b: KafkaRecordStamp): boolean =>
  a.partisjon === b.partisjon && a.offset === b.offset && a.tid === b.tid;
