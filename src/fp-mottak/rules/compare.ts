import { dateInOslo } from '../../domain/dates';
import { isAktoerId, isPersonIdent } from '../../domain/ident';
import type { Endringstype } from '../../domain/abonnent/hendelse';
import type {
  FpMottakEvent,
  AbonnentEventToCompare,
  FpMottakAbonnentEventPair,
  EventCoveragePeriod,
} from './import';
import { isTooOldForBenefit } from '../../domain/abonnent/event-type-rule';

// Comparing a shadow's verdicts with fp-mottak's.

export const FP_MOTTAK_DIFFERENCE_KINDS = ['SENDING', 'AKTOERER', 'DATO'] as const;
export type FpMottakDifferenceKind = (typeof FP_MOTTAK_DIFFERENCE_KINDS)[number];
export type ShadowComparisonVerdict = 'ENIGE' | 'UAVGJORT' | FpMottakDifferenceKind;

const isSent = ({ utfall }: AbonnentEventToCompare): boolean =>
  utfall === 'SENDT' || utfall === 'VILLE_SENDT';
const within = (instant: Date, { start, until }: EventCoveragePeriod): boolean =>
  start <= instant && instant <= until;
const asSet = (identer: string[]): string => [...new Set(identer)].sort().join();

/** Tells whether the two applications agree. Null if only one has the event, and the other has not seen that period. */
export function compareEventWithFpMottak(
  { theirs, ours }: FpMottakAbonnentEventPair,
  periods: { theirs: EventCoveragePeriod; ours: EventCoveragePeriod },
): ShadowComparisonVerdict | null {
  if (!theirs && !within(ours.opprettet, periods.theirs)) return null;
  if (theirs && !ours && !within(theirs.opprettet, periods.ours)) return null;
  if (ours?.utfall === null || theirs?.progress === 'UFERDIG' || theirs?.progress === 'MULIG_SENDT')
    return 'UAVGJORT';

  const theySent = theirs?.progress === 'SENDT';
  if (theySent !== (ours !== null && isSent(ours))) return 'SENDING';
  if (!theySent || !ours || !theirs.personidenter) return 'ENIGE';
  if (asSet(theirs.aktoerIder) !== asSet(ours.aktoerIder)) return 'AKTOERER';
  return theirs.dato === ours.dato ? 'ENIGE' : 'DATO';
}

/** A difference, with the facts that show whether it is an intended one. */
export interface DisagreementWithFpMottak {
  verdict: FpMottakDifferenceKind;
  theirs: FpMottakEvent | null;
  ours: AbonnentEventToCompare;
  /** The date that the event came with. */
  reportedDate: string | null;
  /** PDL did not show the event when this service asked. */
  waitedForPdl: boolean;
  /** The other events of its chain, as we have them. */
  chain: {
    hendelseId: string;
    endringstype: Endringstype;
    isOnlyLink: boolean;
    predatesOurRecords: boolean;
    waitedForPdl: boolean;
    inExport: boolean;
    sentByThem: boolean;
  }[];
}

const weSent = ({ verdict, ours }: DisagreementWithFpMottak): boolean =>
  verdict === 'SENDING' && isSent(ours);
const replaced = ({ ours }: DisagreementWithFpMottak): boolean =>
  ours.utfall === 'ERSTATTET' || ours.utfall === 'ANNULLERT_FOER_SENDING';
const is = (
  { ours }: DisagreementWithFpMottak,
  type: AbonnentEventToCompare['type'],
  endringstype = ours.endringstype,
): boolean => ours.type === type && ours.endringstype === endringstype;
const isDeath = (disagreement: DisagreementWithFpMottak): boolean =>
  is(disagreement, 'DOED') || is(disagreement, 'DOEDFOEDSEL');
const hasNoDate = ({ ours, reportedDate }: DisagreementWithFpMottak): boolean =>
  ours.personidenter !== null && reportedDate === null && ours.endringstype !== 'ANNULLERT';
const lacks = ({ ours }: DisagreementWithFpMottak, kind: (ident: string) => boolean): boolean =>
  ours.personidenter?.some(kind) === false;
const chainHas = ({ ours, chain }: DisagreementWithFpMottak, endringstype: Endringstype): boolean =>
  [ours, ...chain].some((link) => link.endringstype === endringstype);

/**
 * The cases in which the two applications decide differently on purpose. A difference is marked with the first case that
 * fits it. docs/cut-over.md explains each.
 */
const INTENDED: Record<string, (a: DisagreementWithFpMottak) => boolean> = {
  CORRECTION_NOT_IN_PDL: (a) =>
    a.ours.endringstype === 'KORRIGERT' &&
    (a.ours.utfall === 'IKKE_I_PDL' || (a.verdict === 'DATO' && a.ours.dato !== a.reportedDate)),
  DEATH_NOT_IN_PDL: (a) =>
    isDeath(a) &&
    (a.ours.utfall === 'IKKE_I_PDL' ||
      (a.ours.utfall === 'ERSTATTET' && a.waitedForPdl && a.ours.endringstype !== 'KORRIGERT') ||
      (a.ours.utfall === 'ANNULLERT_FOER_SENDING' && a.chain.some((link) => link.waitedForPdl))),
  INCOMPLETE_EVENT: (a) =>
    weSent(a) &&
    (isDeath(a) ? hasNoDate(a) || lacks(a, isAktoerId) : is(a, 'FOEDSEL') && lacks(a, isPersonIdent)),
  BIRTH_WITHOUT_DATE: (a) =>
    is(a, 'FOEDSEL') && hasNoDate(a) && (a.verdict === 'DATO' || a.ours.utfall === 'IKKE_RELEVANT'),
  ANNULLED_ADULT: (a) => is(a, 'FOEDSEL', 'ANNULLERT') && a.ours.utfall === 'IKKE_RELEVANT',
  CORRECTED_TO_LONG_AGO: (a) =>
    is(a, 'FOEDSEL') &&
    (weSent(a)
      ? a.ours.endringstype === 'KORRIGERT' &&
        a.reportedDate !== null &&
        isTooOldForBenefit(a.reportedDate, dateInOslo(a.ours.opprettet))
      : replaced(a) && a.chain.some((link) => link.endringstype === 'KORRIGERT' && !link.inExport)),
  CHAIN_FROM_BEFORE: (a) =>
    weSent(a) &&
    a.ours.endringstype !== 'OPPRETTET' &&
    (a.chain.some((link) => link.predatesOurRecords) ||
      (a.ours.tidligereHendelseId !== null && a.chain.length === 0)),
  ANNULLED_BIRTH_GONE: (a) =>
    is(a, 'FOEDSEL', 'ANNULLERT') && weSent(a) && a.chain.some((link) => link.sentByThem),
  EMIGRATION_CORRECTED: (a) => is(a, 'UTFLYTTING') && replaced(a) && a.chain.some((link) => link.isOnlyLink),
  OWN_HOLD: (a) => replaced(a) && chainHas(a, 'KORRIGERT') && chainHas(a, 'ANNULLERT'),
  CORRECTION_REPLACED: (a) =>
    a.ours.endringstype === 'KORRIGERT' &&
    replaced(a) &&
    a.chain.some((link) => link.endringstype === 'KORRIGERT'),
  NEW_AFTER_ANNULMENT: (a) =>
    weSent(a) &&
    a.ours.endringstype === 'OPPRETTET' &&
    a.chain.some(
      (link) => link.hendelseId === a.ours.tidligereHendelseId && link.endringstype === 'ANNULLERT',
    ),
};

/** The name of the known, intended kind that a difference is of, if any. */
export const intendedDifferenceName = (disagreement: DisagreementWithFpMottak): string | null =>
  Object.entries(INTENDED).find(([, fits]) => fits(disagreement))?.[0] ?? null;
