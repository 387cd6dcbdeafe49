import { iDag } from '../../domain/dato';
import { erAktoerId, erPersonIdent } from '../../domain/ident';
import type { Endringstype } from '../../domain/abonnent/hendelse';
import type { HosFpMottak, HosOss, Par, Periode } from './import';
import { forGammel } from '../../domain/abonnent/regel';

// Comparing a shadow's verdicts with fp-mottak's.

export const FORSKJELLER = ['SENDING', 'AKTOERER', 'DATO'] as const;
export type Forskjell = (typeof FORSKJELLER)[number];
export type Dom = 'ENIGE' | 'UAVGJORT' | Forskjell;

const erSendt = ({ utfall }: HosOss): boolean => utfall === 'SENDT' || utfall === 'VILLE_SENDT';
const within = (instant: Date, { fra, til }: Periode): boolean => fra <= instant && instant <= til;
const asSet = (identer: string[]): string => [...new Set(identer)].sort().join();

/** Null for an event that only one side has, from a time that the other has not seen. */
export function sammenlign({ deres, vaar }: Par, perioder: { deres: Periode; vaar: Periode }): Dom | null {
  if (!deres && !within(vaar.opprettet, perioder.deres)) return null;
  if (deres && !vaar && !within(deres.opprettet, perioder.vaar)) return null;
  if (vaar?.utfall === null || deres?.skjebne === 'UFERDIG' || deres?.skjebne === 'MULIG_SENDT')
    return 'UAVGJORT';

  const theySent = deres?.skjebne === 'SENDT';
  if (theySent !== (vaar !== null && erSendt(vaar))) return 'SENDING';
  if (!theySent || !vaar || !deres.personidenter) return 'ENIGE';
  if (asSet(deres.aktoerIder) !== asSet(vaar.aktoerIder)) return 'AKTOERER';
  return deres.dato === vaar.dato ? 'ENIGE' : 'DATO';
}

/** A difference, with what it takes to tell its kind. */
export interface Avvik {
  dom: Forskjell;
  deres: HosFpMottak | null;
  vaar: HosOss;
  /** The date that the event came with. */
  meldtDato: string | null;
  /** The other events of its chain, as we have them. */
  kjede: {
    hendelseId: string;
    endringstype: Endringstype;
    bareLenke: boolean;
    foerVaarTid: boolean;
    hosDem: boolean;
    sendtAvDem: boolean;
  }[];
}

const weSent = ({ dom, vaar }: Avvik): boolean => dom === 'SENDING' && erSendt(vaar);
const replaced = ({ vaar }: Avvik): boolean =>
  vaar.utfall === 'ERSTATTET' || vaar.utfall === 'ANNULLERT_FOER_SENDING';
const is = ({ vaar }: Avvik, type: HosOss['type'], endringstype = vaar.endringstype): boolean =>
  vaar.type === type && vaar.endringstype === endringstype;
const isDeath = (avvik: Avvik): boolean => is(avvik, 'DOED') || is(avvik, 'DOEDFOEDSEL');
const hasNoDate = ({ vaar, meldtDato }: Avvik): boolean =>
  vaar.personidenter !== null && meldtDato === null && vaar.endringstype !== 'ANNULLERT';
const lacks = ({ vaar }: Avvik, kind: (ident: string) => boolean): boolean =>
  vaar.personidenter?.some(kind) === false;
const chainHas = ({ vaar, kjede }: Avvik, endringstype: Endringstype): boolean =>
  [vaar, ...kjede].some((link) => link.endringstype === endringstype);

/** Where the two decide differently on purpose. Each comment tells what fp-mottak does. The first that fits names it. */
const KJENTE: Record<string, (avvik: Avvik) => boolean> = {
  // Sends every correction. We send only a date that PDL shows.
  CORRECTION_NOT_IN_PDL: (a) =>
    a.vaar.endringstype === 'KORRIGERT' &&
    (a.vaar.utfall === 'IKKE_I_PDL' || (a.dom === 'DATO' && a.vaar.dato !== a.meldtDato)),
  // Sends a death, a stillbirth or their annulment without asking PDL.
  DEATH_NOT_IN_PDL: (a) => isDeath(a) && a.vaar.utfall === 'IKKE_I_PDL',
  // Drops a death without a date or an aktørId, and a child without a fødselsnummer.
  INCOMPLETE_EVENT: (a) =>
    weSent(a) &&
    (isDeath(a) ? hasNoDate(a) || lacks(a, erAktoerId) : is(a, 'FOEDSEL') && lacks(a, erPersonIdent)),
  // Sends it as it is, also an adult's. We take the date from PDL.
  BIRTH_WITHOUT_DATE: (a) =>
    is(a, 'FOEDSEL') && hasNoDate(a) && (a.dom === 'DATO' || a.vaar.utfall === 'IKKE_RELEVANT'),
  // Sends the annulled birth of an adult.
  ANNULLED_ADULT: (a) => is(a, 'FOEDSEL', 'ANNULLERT') && a.vaar.utfall === 'IKKE_RELEVANT',
  // Does not store a correction to before the stønadsperiode. We let it replace the birth, or follow a sent one.
  CORRECTED_TO_LONG_AGO: (a) =>
    is(a, 'FOEDSEL') &&
    (weSent(a)
      ? a.vaar.endringstype === 'KORRIGERT' &&
        a.meldtDato !== null &&
        forGammel(a.meldtDato, iDag(a.vaar.opprettet))
      : replaced(a) && a.kjede.some((link) => link.endringstype === 'KORRIGERT' && !link.hosDem)),
  // Knows the whole chain. We cannot know what was sent before the shadow began, and send.
  CHAIN_FROM_BEFORE: (a) =>
    weSent(a) &&
    a.vaar.endringstype !== 'OPPRETTET' &&
    (a.kjede.some((link) => link.foerVaarTid) ||
      (a.vaar.tidligereHendelseId !== null && a.kjede.length === 0)),
  // Does not send an annulment when the family is gone from PDL. We send it to those who were told.
  ANNULLED_BIRTH_GONE: (a) =>
    is(a, 'FOEDSEL', 'ANNULLERT') && weSent(a) && a.kjede.some((link) => link.sendtAvDem),
  // Sends an emigration's O and X when a K lies between. We send nothing within the hold.
  EMIGRATION_CORRECTED: (a) => is(a, 'UTFLYTTING') && replaced(a) && a.kjede.some((link) => link.bareLenke),
  // Lets a successor fall due two minutes after its predecessor. Each of ours has its own hold, so a late X stops the K.
  OWN_HOLD: (a) => replaced(a) && chainHas(a, 'KORRIGERT') && chainHas(a, 'ANNULLERT'),
  // Drops an O that names an X.
  NEW_AFTER_ANNULMENT: (a) =>
    weSent(a) &&
    a.vaar.endringstype === 'OPPRETTET' &&
    a.kjede.some(
      (link) => link.hendelseId === a.vaar.tidligereHendelseId && link.endringstype === 'ANNULLERT',
    ),
};

/** The name of the known, intended kind that a difference is of, if any. */
export const kjentSlag = (avvik: Avvik): string | null =>
  Object.entries(KJENTE).find(([, fits]) => fits(avvik))?.[0] ?? null;
