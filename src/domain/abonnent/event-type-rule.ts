import { type IsoDate, addToDate } from '../dates';
import type { Endringstype, Hendelse } from './hendelse';

export interface Parent {
  ident: string;
  /** MOR, FAR or MEDMOR. */
  rolle: string;
  aktoerIder: string[];
}

/** What PDL shows of a person. Only the parts that the rule asked for are filled. */
export interface Person {
  births: { dato: IsoDate | null; year: number | null }[];
  foreldre: Parent[];
  deathDates: (IsoDate | null)[];
  stillbirthDates: (IsoDate | null)[];
  statuses: { status: string; registeredOn: IsoDate | null; gyldighet: IsoDate | null }[];
  addresses: { fra: IsoDate | null; til: IsoDate | null }[];
}

export type PdlField = keyof Person;

export interface VerificationBasis {
  hendelse: Hendelse;
  /** The chain behind it, nearest first. */
  predecessors: Hendelse[];
  /** For a correction or annulment: whom each earlier delivery about this person and type named. */
  earlierDeliveries: string[][];
  /** PDL has had all the time that it gets to catch up with the event. */
  isLastTry: boolean;
  iDag: IsoDate;
}

export interface NotVerified {
  kind: 'notYet' | 'irrelevant';
  why: string;
}

export type Verification = NotVerified | { kind: 'reflected'; dato: IsoDate | null; foreldre?: string[] };

/** All that is particular to one kind of person event. */
export interface EventTypeRule {
  /** Leesah's `opplysningstype`, and the record and field that hold the date. */
  leesah: { opplysningstype: string; record: string; dato: string };
  /** FP-Sak's `@type`, which is also the id's prefix, and its keys for the aktører and the date. */
  fpsak: { type: string; aktoerer: string; dato: string };
  endringstyper: readonly Endringstype[];
  /** Whether it stops mattering when the stønadsperiode has passed since its date. */
  expires: boolean;
  /** What to ask PDL for. */
  pdlFields: readonly PdlField[];
  /** The date of each such fact that PDL shows. Only for the types whose corrections are verified by date. */
  shownDates?(person: Person): (IsoDate | null)[];
  /** An O whose date PDL never shows is taken to be about a fact that it shows at most this many days away. */
  toleranceDays?: number;
  /** A verdict that needs no look-up, if there is one. */
  verifyWithoutPdl?(basis: VerificationBasis): Verification | null;
  /** The verdict on what PDL shows. `person` is null when PDL does not know them. */
  verify(basis: VerificationBasis, person: Person | null): Verification;
}

export const reflected = (dato: IsoDate | null): Verification => ({ kind: 'reflected', dato });
export const notYet = (why: string): NotVerified => ({ kind: 'notYet', why });
export const irrelevant = (why: string): NotVerified => ({ kind: 'irrelevant', why });

export const UNKNOWN_PERSON = notYet('PDL does not know the person');
export const TOO_OLD = irrelevant('Older than the stønadsperiode');

const STOENADSPERIODE = { years: 3, months: 3, days: 1 };

export const isTooOld = (dato: IsoDate, dateInOslo: IsoDate): boolean =>
  addToDate(dato, STOENADSPERIODE) < dateInOslo;

/** A correction or annulment of something FP-Sak may have must reach it, however old. */
export const changesSomethingSent = ({ earlierDeliveries }: VerificationBasis): boolean =>
  earlierDeliveries.length > 0;

const sorted = (dates: (IsoDate | null)[]): IsoDate[] => dates.filter((dato) => dato !== null).sort();
export const earliestDate = (dates: (IsoDate | null)[]): IsoDate | null => sorted(dates)[0] ?? null;
export const latestDate = (dates: (IsoDate | null)[]): IsoDate | null => sorted(dates).at(-1) ?? null;
