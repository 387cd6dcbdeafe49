import { daysBetween, type IsoDate, dateInOslo } from '../dates';
import { usableIdenter } from '../ident';
import { deathRule } from './death';
import { stillbirthRule } from './stillbirth';
import { birthRule } from './birth';
import type { HendelseType, Personhendelse, EventSituation } from './hendelse';
import { predecessorsInChain, type FactConfirmedByFpSak } from './chain';
import {
  amendsPossiblySentEvent,
  TOO_OLD_VERDICT,
  isTooOldForBenefit,
  type VerificationBasis,
  irrelevantEventVerdict,
  type PdlPerson,
  type EventTypeRule,
  latestDate,
  type VerificationVerdict,
} from './event-type-rule';
import { emigrationRule } from './emigration';
import { pdlRetryDeadline, type EventTimingSettings } from './waiting';

// An event is sent only once PDL shows the fact that it tells of. This file has the parts of that check which all types
// of event share. Each type has its own rule, in a file of its own.

export const EVENT_TYPE_RULES: Record<HendelseType, EventTypeRule> = {
  FOEDSEL: birthRule,
  DOED: deathRule,
  DOEDFOEDSEL: stillbirthRule,
  UTFLYTTING: emigrationRule,
};

/** False only after a rollback, for a stored event of a type that a newer release had added. */
export const hasEventTypeRule = (type: string): boolean => type in EVENT_TYPE_RULES;

const hasExpired = ({ type, dato }: Personhendelse, today: IsoDate): boolean =>
  EVENT_TYPE_RULES[type].expires && dato !== null && isTooOldForBenefit(dato, today);

/**
 * Whether an event from Kafka is stored. An event that FP-Sak has no use for is stored as a link if its predecessor
 * is stored, so that later events can still be traced back through it.
 */
export function intakeVerdict(
  hendelse: Personhendelse,
  today: IsoDate,
  predecessorIsStored: boolean,
): 'kept' | 'link' | 'too_old' | 'ignored' {
  if (!EVENT_TYPE_RULES[hendelse.type].endringstyper.includes(hendelse.endringstype)) {
    return predecessorIsStored ? 'link' : 'ignored';
  }
  if (!hasExpired(hendelse, today)) return 'kept';
  return hendelse.endringstype === 'KORRIGERT' && predecessorIsStored ? 'kept' : 'too_old';
}

export const verificationBasisFor = (
  situation: EventSituation,
  earlierDeliveries: string[][],
  now: Date,
  timing: EventTimingSettings,
): VerificationBasis => ({
  hendelse: situation.hendelse,
  predecessors: predecessorsInChain(situation),
  earlierDeliveries,
  isLastTry: now > pdlRetryDeadline(situation.hendelse, timing),
  iDag: dateInOslo(now),
});

/** The verdict that can be given without asking PDL, if there is one. */
export function verifyWithoutPdl(basis: VerificationBasis): VerificationVerdict | null {
  const { hendelse } = basis;
  if (usableIdenter(hendelse.personidenter).length === 0)
    return irrelevantEventVerdict('It has no usable ident');
  if (hasExpired(hendelse, basis.iDag) && !amendsPossiblySentEvent(basis)) return TOO_OLD_VERDICT;
  return EVENT_TYPE_RULES[hendelse.type].verifyWithoutPdl?.(basis) ?? null;
}

/**
 * The dates of the facts that PDL shows and that FP-Sak has not been told of. Stillborn twins give the same date
 * twice.
 */
function untoldDates(
  { hendelse, iDag: dateInOslo }: VerificationBasis,
  person: PdlPerson,
  confirmedFacts: FactConfirmedByFpSak[],
): (IsoDate | null)[] {
  const rule = EVENT_TYPE_RULES[hendelse.type];
  const recent = (dato: IsoDate | null): boolean =>
    !rule.expires || (dato !== null && !isTooOldForBenefit(dato, dateInOslo));
  const shownDates = rule.shownDates?.(person).filter(recent) ?? [];
  if (confirmedFacts.some(({ inOwnChain }) => inOwnChain)) return [];
  for (const { dato } of confirmedFacts)
    if (shownDates.includes(dato)) shownDates.splice(shownDates.indexOf(dato), 1);
  return shownDates;
}

/** Picks, from the dates that FP-Sak has not been told of, the one that the event is most likely about. */
function mostLikelyDate(
  { hendelse, predecessors }: VerificationBasis,
  dates: (IsoDate | null)[],
): IsoDate | null | undefined {
  if (dates.length === 0) return undefined;
  if (hendelse.endringstype === 'KORRIGERT') {
    return predecessors.find((earlier) => dates.includes(earlier.dato))?.dato ?? latestDate(dates);
  }
  const distance = (dato: IsoDate | null): number =>
    dato && hendelse.dato ? daysBetween(dato, hendelse.dato) : Infinity;
  return dates
    .filter((dato) => distance(dato) <= (EVENT_TYPE_RULES[hendelse.type].toleranceDays ?? 0))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * Whether an event whose date PDL has never shown may be sent with the date that PDL does show. That is allowed on
 * the last try, and only for a correction or a new stillbirth. If such an event were dropped, FP-Sak might never hear
 * of the fact.
 */
export const mayVerifyWithPdlDate = ({
  hendelse: { type, endringstype },
  isLastTry,
}: VerificationBasis): boolean =>
  isLastTry &&
  (endringstype === 'KORRIGERT' ||
    (endringstype === 'OPPRETTET' && EVENT_TYPE_RULES[type].toleranceDays !== undefined));

/** Verifies the event as if it had the date that PDL shows. Null if PDL shows no fact that the event can be about. */
export function verifyWithPdlDate(
  basis: VerificationBasis,
  person: PdlPerson,
  confirmedFacts: FactConfirmedByFpSak[],
): VerificationVerdict | null {
  const { hendelse } = basis;
  const dato = mostLikelyDate(basis, untoldDates(basis, person, confirmedFacts));
  if (dato === undefined) return null;
  return EVENT_TYPE_RULES[hendelse.type].verify({ ...basis, hendelse: { ...hendelse, dato } }, person);
}

/**
 * Whether events of other chains have already told FP-Sak of the fact that a verified event is about. Stillborn twins
 * share a date, so FP-Sak must have confirmed as many facts with that date as PDL shows.
 */
export function isConfirmedByOtherChains(
  { type, dato }: Personhendelse,
  person: PdlPerson,
  confirmedFacts: FactConfirmedByFpSak[],
): boolean {
  const confirmed = confirmedFacts.filter(({ inOwnChain, contested }) => !inOwnChain && !contested);
  const shown = EVENT_TYPE_RULES[type].shownDates?.(person) ?? [];
  // A new death or birth passes verification whatever date PDL shows, so PDL's date is the one to compare.
  const date = shown.includes(dato) ? dato : (shown[0] ?? dato);
  const toldWithin = (days: number): boolean => {
    const isNear = (other: IsoDate | null): boolean =>
      other === date || (other !== null && date !== null && daysBetween(other, date) <= days);
    return confirmed.filter((fact) => isNear(fact.dato)).length >= Math.max(shown.filter(isNear).length, 1);
  };
  // If PDL shows a fact with a nearby date that FP-Sak has not been told of, the event may really be about that fact.
  return toldWithin(0) && toldWithin(EVENT_TYPE_RULES[type].toleranceDays ?? 0);
}
