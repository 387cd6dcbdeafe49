import { type IsoDate, addToDate } from '../dates';
import type { Endringstype, Hendelse } from './hendelse';

export interface PdlParent {
  ident: string;
  /** MOR (mother), FAR (father) or MEDMOR (co-mother). */
  rolle: string;
  aktoerIder: string[];
}

/** What PDL shows of a person. Only the parts that the rule asked for are filled. */
export interface PdlPerson {
  births: { dato: IsoDate | null; year: number | null }[];
  foreldre: PdlParent[];
  deathDates: (IsoDate | null)[];
  stillbirthDates: (IsoDate | null)[];
  statuses: { status: string; registeredOn: IsoDate | null; gyldighet: IsoDate | null }[];
  addresses: { fra: IsoDate | null; til: IsoDate | null }[];
}

export type PdlPersonField = keyof PdlPerson;

export interface VerificationBasis {
  hendelse: Hendelse;
  /** The earlier events of the event's chain, nearest first. */
  predecessors: Hendelse[];
  /** For each earlier delivery about this person and type, the people whom it named. Empty for a new fact. */
  earlierDeliveries: string[][];
  /** The time that PDL is given to show the event has run out. */
  isLastTry: boolean;
  iDag: IsoDate;
}

export interface NotVerifiedVerdict {
  kind: 'notYet' | 'irrelevant';
  why: string;
}

export type VerificationVerdict =
  NotVerifiedVerdict | { kind: 'reflected'; dato: IsoDate | null; foreldre?: string[] };

/** The rules that differ between births, deaths, stillbirths and emigrations. */
export interface EventTypeRule {
  /** How Leesah, PDL's Kafka topic, names this type of event, and which record and field hold the event's date. */
  leesah: { opplysningstype: string; record: string; dato: string };
  /**
   * FP-Sak's name for the type, which also begins the event's id there, and its JSON keys for the people and the
   * date.
   */
  fpsak: { type: string; aktoerer: string; dato: string };
  endringstyper: readonly Endringstype[];
  /** Whether the event stops mattering once its date is further back than parental benefit can be drawn. */
  expires: boolean;
  /** What to ask PDL for. */
  pdlFields: readonly PdlPersonField[];
  /**
   * The dates of the facts of this type that PDL shows. Only types whose corrections are verified by date have this.
   */
  shownDates?(person: PdlPerson): (IsoDate | null)[];
  /**
   * If PDL never shows a new event's date, a fact in PDL at most this many days away is taken to be the same fact.
   */
  toleranceDays?: number;
  /** The verdict, if it can be given without asking PDL. */
  verifyWithoutPdl?(basis: VerificationBasis): VerificationVerdict | null;
  /** The verdict, given what PDL shows of the person. The second argument is null if PDL does not know the person. */
  verify(basis: VerificationBasis, person: PdlPerson | null): VerificationVerdict;
}

export const shownInPdlVerdict = (dato: IsoDate | null): VerificationVerdict => ({ kind: 'reflected', dato });
export const notYetInPdlVerdict = (why: string): NotVerifiedVerdict => ({ kind: 'notYet', why });
export const irrelevantEventVerdict = (why: string): NotVerifiedVerdict => ({ kind: 'irrelevant', why });

export const UNKNOWN_PERSON_VERDICT = notYetInPdlVerdict('PDL does not know the person');
export const TOO_OLD_VERDICT = irrelevantEventVerdict('Older than the stønadsperiode');

/** A birth or a stillbirth that is older than this can no longer affect parental benefit. */
const STOENADSPERIODE = { years: 3, months: 3, days: 1 };

export const isTooOldForBenefit = (dato: IsoDate, dateInOslo: IsoDate): boolean =>
  addToDate(dato, STOENADSPERIODE) < dateInOslo;

/** Whether the event corrects or annuls something that FP-Sak may have. If so, it is sent however old it is. */
export const amendsPossiblySentEvent = ({ earlierDeliveries }: VerificationBasis): boolean =>
  earlierDeliveries.length > 0;

const sorted = (dates: (IsoDate | null)[]): IsoDate[] => dates.filter((dato) => dato !== null).sort();
export const earliestDate = (dates: (IsoDate | null)[]): IsoDate | null => sorted(dates)[0] ?? null;
export const latestDate = (dates: (IsoDate | null)[]): IsoDate | null => sorted(dates).at(-1) ?? null;
