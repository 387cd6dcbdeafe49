import type { IsoDate } from '../dates';

export const HENDELSETYPER = ['FOEDSEL', 'DOED', 'DOEDFOEDSEL', 'UTFLYTTING'] as const;
export type HendelseType = (typeof HENDELSETYPER)[number];

export const STATUSES = ['MOTTATT', 'SENDT_TIL_SORTERING', 'GROVSORTERT', 'HAANDTERT'] as const;
export type Status = (typeof STATUSES)[number];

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

export const ENDRINGSTYPER = ['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT'] as const;
export type Endringstype = (typeof ENDRINGSTYPER)[number];

/** Under which id, and for whom, drift can have an event sent again. */
export const RESEND_MODES = ['SAMME_ID', 'NY_ID', 'BARE_NYE'] as const;
export type ResendMode = (typeof RESEND_MODES)[number];

/** FP-Sak takes ids of up to 100 such characters, our longest prefix included. */
export const HENDELSE_ID = /^[\w-]{1,88}$/;

/** A person event as its source told it. This is the stored payload. */
export interface Personhendelse {
  hendelseId: string;
  type: HendelseType;
  endringstype: Endringstype;
  tidligereHendelseId: string | null;
  opprettet: Date;
  personidenter: string[];
  dato: IsoDate | null;
}

/** This service, a shadow that takes it that the old application sent it, or fp-mottak as an import tells. */
export const SENDERS = ['OSS', 'SKYGGE', 'FP_MOTTAK'] as const;
/** FP-Sak registers an id once, and ignores any later body that has it. */
export const FPSAK_ANSWERS = ['REGISTRERT', 'HADDE_ID'] as const;
export type FpSakAnswer = (typeof FPSAK_ANSWERS)[number];

/** One body that FP-Sak may have got. */
export interface Delivery {
  /** The number of the id that it went under, from 1. */
  nummer: number;
  aktoerIder: string[];
  dato: IsoDate | null;
  avsender: (typeof SENDERS)[number];
  /** When the last call with this body began. */
  begynt: Date;
  svar: FpSakAnswer | null;
  /** Those of its aktører that the answer shows FP-Sak to have. */
  bekreftetFor: string[];
}

/** A stored event. Retention empties `personidenter`, and `dato` and `aktoerIder` unless it is possibly sent. */
export interface Hendelse extends Personhendelse {
  offset: number;
  mottatt: Date;
  status: Status;
  utfall: Utfall | null;
  /** It is stored only to hold a chain together, and is never delivered. */
  isOnlyLink: boolean;
  /** Whom it is delivered for, once verified. For a birth these are the parents. */
  aktoerIder: string[];
  /** Oldest first. An event that has any is possibly sent. */
  deliveries: Delivery[];
  /** This service or fp-mottak found that none of its aktører had a sak. */
  hadNoSak: boolean;
  /** Set once drift has asked for it to be sent again. */
  resendMode: ResendMode | null;
  /** The number of the id that it goes under, from 1. */
  levering: number;
  /** When an import last told us what fp-mottak had done with it. */
  importert: Date | null;
  /** The event that this correction was discarded along with. It is kept if drift reopens the correction alone. */
  discardedWith: string | null;
  statusSiden: Date;
  nesteKjoering: Date;
  venterPaa: WaitReason | null;
  venterPaaHendelse: string | null;
  /** Until then, `kjoerNaa` has lifted åpningstid. */
  forcedUntil: Date | null;
}

export const idsOf = (events: Pick<Hendelse, 'hendelseId'>[]): string[] =>
  events.map(({ hendelseId }) => hendelseId);

/** An event with all that the rules may look at. */
export interface Situation {
  hendelse: Hendelse;
  /** Events that `tidligereHendelseId` joins it to, in any direction. Of a long chain, only what the rules need. */
  linked: Hendelse[];
  /** Other events of the same person and type, or of its chain, that are being sorted or sent. */
  underveis: Hendelse[];
  /** Whether others of the person's events wait for their turn, and when the one just ahead looks again by itself. */
  queue: { othersWait: boolean; aheadLooksAt: Date | null };
  pauset: boolean;
  /** The pause is that of a restore. */
  pausedByRestore: boolean;
  /** The database is a shadow's. */
  skygge: boolean;
  /** What is older may have been sent without our knowing: by another application, or before a restore. */
  unknownUntil: Date;
}

export const WAIT_REASONS = [
  'FORSINKELSE',
  'AAPNINGSTID',
  'PDL',
  'ANNEN_HENDELSE',
  'ETTERFOELGER',
  'PAUSE',
] as const;
export type WaitReason = (typeof WAIT_REASONS)[number];

/** Why an event may not go on yet. A pause has no end. */
export interface Wait {
  aarsak: WaitReason;
  til: Date | null;
  /** The event that is waited for. */
  otherEvent?: string;
}

/** How an event ends, with the reason for its timeline. */
export interface Ending {
  utfall: Utfall;
  tekst: string;
  /** For a correction that is discarded along with another event: that event's id. */
  discardedWith?: string;
}
