// This folder holds the rules of the abonnent flow, which tells FP-Sak (NAV's system for parental benefit) of births,
// deaths, stillbirths and emigrations in PDL (NAV's copy of the population register). The rules decide when an event
// (hendelse) is due, whether PDL bears it out, and what its corrections and annulments mean for it. They do no I/O.
// This file has the types that the rules share, and docs/abonnent.md explains the rules with examples.

import type { IsoDate } from '../dates';

/** Birth, death, stillbirth and emigration. */
export const HENDELSETYPER = ['FOEDSEL', 'DOED', 'DOEDFOEDSEL', 'UTFLYTTING'] as const;
export type HendelseType = (typeof HENDELSETYPER)[number];

/** An event is received, then verified in PDL, then found to concern a case (sak) in FP-Sak, and then finished. */
export const HENDELSE_STATUSES = ['MOTTATT', 'SENDT_TIL_SORTERING', 'GROVSORTERT', 'HAANDTERT'] as const;
export type HendelseStatus = (typeof HENDELSE_STATUSES)[number];

/** The outcomes that an event can end with. docs/abonnent.md says when each applies. */
export const UTFALL = [
  'SENDT',
  'INGEN_SAK',
  'ERSTATTET',
  'ANNULLERT_FOER_SENDING',
  'UENDRET',
  'IKKE_I_PDL',
  'IKKE_RELEVANT',
  'FORKASTET',
  'VILLE_SENDT',
  'IKKE_SENDT',
] as const;
export type Utfall = (typeof UTFALL)[number];

/** An event tells of a new fact, or says that an earlier one is corrected, is annulled or has ceased. */
export const ENDRINGSTYPER = ['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT'] as const;
export type Endringstype = (typeof ENDRINGSTYPER)[number];

/**
 * The ways in which an operator can have an event sent again: under the same id, under a new id, or under a new id
 * and only for the people whom FP-Sak has not been told of.
 */
export const RESEND_MODES = ['SAMME_ID', 'NY_ID', 'BARE_NYE'] as const;
export type ResendMode = (typeof RESEND_MODES)[number];

/** FP-Sak accepts an id of up to 100 of these characters, and the longest prefix that we add takes 12 of them. */
export const HENDELSE_ID_PATTERN = /^[\w-]{1,88}$/;

/** An event about a person, as it was read from Kafka. It is stored as the row's payload. */
export interface Personhendelse {
  hendelseId: string;
  type: HendelseType;
  endringstype: Endringstype;
  tidligereHendelseId: string | null;
  opprettet: Date;
  personidenter: string[];
  dato: IsoDate | null;
}

/**
 * Who made a delivery: this service, a shadow or fp-mottak, the application that this service replaces. A shadow is
 * this service on a trial run beside fp-mottak. It sends nothing, and assumes that fp-mottak sent what it would have
 * sent itself.
 */
export const DELIVERY_SENDERS = ['OSS', 'SKYGGE', 'FP_MOTTAK'] as const;
/** FP-Sak answers that it registered the event, or that it already had the id and so ignored the request. */
export const FPSAK_ANSWERS = ['REGISTRERT', 'HADDE_ID'] as const;
export type FpSakDeliveryAnswer = (typeof FPSAK_ANSWERS)[number];

/** One request body that FP-Sak may have received for an event. */
export interface Delivery {
  /**
   * Counts the ids that the event has been sent under, from 1. Only sending it again under a new id raises the
   * number.
   */
  nummer: number;
  aktoerIder: string[];
  dato: IsoDate | null;
  avsender: (typeof DELIVERY_SENDERS)[number];
  /** When the last call with this body began. */
  begynt: Date;
  svar: FpSakDeliveryAnswer | null;
  /** The people in `aktoerIder` whom the answer proves that FP-Sak has been told of. */
  bekreftetFor: string[];
}

/**
 * A stored event. The clean-up of old events empties `personidenter`. It also empties `dato` and `aktoerIder`, unless
 * FP-Sak may have received the event.
 */
export interface Hendelse extends Personhendelse {
  offset: number;
  mottatt: Date;
  status: HendelseStatus;
  utfall: Utfall | null;
  /** The event is stored only because later events may refer to it, and is never delivered. */
  isOnlyLink: boolean;
  /** The ids of the people whom the event is delivered for, set at verification. For a birth they are the parents. */
  aktoerIder: string[];
  /** Oldest first. An event with at least one delivery is called possibly sent. */
  deliveries: Delivery[];
  /** This service or fp-mottak found that none of the people concerned had a case (sak) in FP-Sak. */
  hadNoSak: boolean;
  /** Set once an operator has asked for the event to be sent again. */
  resendMode: ResendMode | null;
  /** The `nummer` that the event's next delivery gets. */
  levering: number;
  /** When an import last told us what fp-mottak had done with the event. */
  importert: Date | null;
  /**
   * The id of the event that this correction was discarded along with. The id is kept if an operator reopens only the
   * correction, so that the correction is not discarded once more.
   */
  discardedWith: string | null;
  statusSiden: Date;
  nesteKjoering: Date;
  venterPaa: WaitReason | null;
  venterPaaHendelse: string | null;
  /** Until this time the event may be handled outside opening hours, because an operator chose "Run now". */
  forcedUntil: Date | null;
}

export const hendelseIdsOf = (events: Pick<Hendelse, 'hendelseId'>[]): string[] =>
  events.map(({ hendelseId }) => hendelseId);

/** An event, together with everything else that the rules need to decide about it. */
export interface EventSituation {
  hendelse: Hendelse;
  /** The other events of its chain, earlier and later. For a long chain, only those that the rules need are here. */
  linked: Hendelse[];
  /** The other events of the same person and type, or of the same chain, that are verified and not yet finished. */
  underveis: Hendelse[];
  /**
   * Whether other events of the person wait for their turn, and when the event just ahead of this one next checks.
   */
  queue: { othersWait: boolean; aheadLooksAt: Date | null };
  pauset: boolean;
  /** The flow is paused because the database has been restored from a backup. */
  pausedByRestore: boolean;
  /** The service runs as a shadow, and so sends nothing. */
  skygge: boolean;
  /**
   * An event from before this time may have reached FP-Sak with no record of it here. Another application may have
   * sent it, or a restore of the database may have lost the record.
   */
  unknownUntil: Date;
}

/** The initial hold, opening hours, PDL, another event of the same person, a successor, and a paused flow. */
export const WAIT_REASONS = [
  'FORSINKELSE',
  'AAPNINGSTID',
  'PDL',
  'ANNEN_HENDELSE',
  'ETTERFOELGER',
  'PAUSE',
] as const;
export type WaitReason = (typeof WAIT_REASONS)[number];

/** Why an event may not go on yet, and until when. `til` is null for a pause, which has no set end. */
export interface EventWait {
  aarsak: WaitReason;
  til: Date | null;
  /** The id of the event that this one waits for. */
  otherEvent?: string;
}

/** How an event ends, with the reason for its timeline. */
export interface UtfallWithReason {
  utfall: Utfall;
  tekst: string;
  /** For a correction that is discarded along with another event: that event's id. */
  discardedWith?: string;
}
