import { dagerMellom, type Dato, iDag } from '../dato';
import { brukbareIdenter } from '../ident';
import { doed } from './doed';
import { doedfoedsel } from './doedfoedsel';
import { foedsel } from './foedsel';
import type { HendelseType, Personhendelse, Situasjon } from './hendelse';
import { forgjengere, type Gjeldende } from './kjede';
import {
  endrerNoeSendt,
  FOR_GAMMEL,
  forGammel,
  type Grunnlag,
  irrelevant,
  type Person,
  type Regel,
  seneste,
  type Vurdering,
} from './regel';
import { utflytting } from './utflytting';
import { pdlFrist, type Tidsregler } from './venting';

export const REGLER: Record<HendelseType, Regel> = {
  FOEDSEL: foedsel,
  DOED: doed,
  DOEDFOEDSEL: doedfoedsel,
  UTFLYTTING: utflytting,
};

/** False only after a rollback, for a stored event of a type that a newer release had added. */
export const hasRule = (type: string): boolean => type in REGLER;

const foreldet = ({ type, dato }: Personhendelse, today: Dato): boolean =>
  REGLER[type].foreldes && dato !== null && forGammel(dato, today);

/** What intake does with an event. Of those it has no use for, it keeps what holds a stored chain together. */
export function inntak(
  hendelse: Personhendelse,
  today: Dato,
  predecessorIsStored: boolean,
): 'kept' | 'link' | 'too_old' | 'ignored' {
  if (!REGLER[hendelse.type].endringstyper.includes(hendelse.endringstype)) {
    return predecessorIsStored ? 'link' : 'ignored';
  }
  if (!foreldet(hendelse, today)) return 'kept';
  return hendelse.endringstype === 'KORRIGERT' && predecessorIsStored ? 'kept' : 'too_old';
}

export const grunnlagFor = (
  situasjon: Situasjon,
  tidligereMeldt: string[][],
  now: Date,
  regler: Tidsregler,
): Grunnlag => ({
  hendelse: situasjon.hendelse,
  forgjengere: forgjengere(situasjon),
  tidligereMeldt,
  sisteForsoek: now > pdlFrist(situasjon.hendelse, regler),
  iDag: iDag(now),
});

/** The verdict that can be given without asking PDL, if there is one. */
export function vurderUtenPdl(grunnlag: Grunnlag): Vurdering | null {
  const { hendelse } = grunnlag;
  if (brukbareIdenter(hendelse.personidenter).length === 0) return irrelevant('It has no usable ident');
  if (foreldet(hendelse, grunnlag.iDag) && !endrerNoeSendt(grunnlag)) return FOR_GAMMEL;
  return REGLER[hendelse.type].utenPdl?.(grunnlag) ?? null;
}

/** The dates of the facts that PDL shows and that FP-Sak has not been told of. Twins can have the same. */
function umeldte({ hendelse, iDag }: Grunnlag, person: Person, gjeldende: Gjeldende[]): (Dato | null)[] {
  const regel = REGLER[hendelse.type];
  const recent = (dato: Dato | null): boolean => !regel.foreldes || (dato !== null && !forGammel(dato, iDag));
  const viste = regel.viste?.(person).filter(recent) ?? [];
  if (gjeldende.some(({ egenKjede }) => egenKjede)) return [];
  for (const { dato } of gjeldende) if (viste.includes(dato)) viste.splice(viste.indexOf(dato), 1);
  return viste;
}

/** The date, among those of facts that FP-Sak has not been told of, that the event is most likely about. */
function mestTrolige({ hendelse, forgjengere }: Grunnlag, datoer: (Dato | null)[]): Dato | null | undefined {
  if (datoer.length === 0) return undefined;
  if (hendelse.endringstype === 'KORRIGERT') {
    return forgjengere.find((earlier) => datoer.includes(earlier.dato))?.dato ?? seneste(datoer);
  }
  const distance = (dato: Dato | null): number =>
    dato && hendelse.dato ? dagerMellom(dato, hendelse.dato) : Infinity;
  return datoer
    .filter((dato) => distance(dato) <= (REGLER[hendelse.type].slingringDager ?? 0))
    .sort((a, b) => distance(a) - distance(b))[0];
}

/**
 * Whether an event whose date PDL has not shown may now go with PDL's. If it ended instead, nobody would tell of the
 * fact: a correction has replaced the event that PDL agrees with, and the O is the only one.
 */
export const kanTaPdlsDato = ({ hendelse: { type, endringstype }, sisteForsoek }: Grunnlag): boolean =>
  sisteForsoek &&
  (endringstype === 'KORRIGERT' ||
    (endringstype === 'OPPRETTET' && REGLER[type].slingringDager !== undefined));

/** The verdict with PDL's date, or null if PDL shows no fact that the event can be about. */
export function vurderMedPdlsDato(
  grunnlag: Grunnlag,
  person: Person,
  gjeldende: Gjeldende[],
): Vurdering | null {
  const { hendelse } = grunnlag;
  const dato = mestTrolige(grunnlag, umeldte(grunnlag, person, gjeldende));
  if (dato === undefined) return null;
  return REGLER[hendelse.type].vurder({ ...grunnlag, hendelse: { ...hendelse, dato } }, person);
}

/**
 * Whether events of other chains have told FP-Sak of the fact that a verified event is about. Twins can have the same date, so
 * FP-Sak must have confirmed as many facts with that date as PDL shows.
 */
export function isConfirmedByOthers(
  { type, dato }: Personhendelse,
  person: Person,
  gjeldende: Gjeldende[],
): boolean {
  const confirmed = gjeldende.filter(({ egenKjede, contested }) => !egenKjede && !contested);
  const shown = REGLER[type].viste?.(person) ?? [];
  // A new death or birth is borne out by any date in PDL.
  const date = shown.includes(dato) ? dato : (shown[0] ?? dato);
  const toldWithin = (days: number): boolean => {
    const isNear = (other: Dato | null): boolean =>
      other === date || (other !== null && date !== null && dagerMellom(other, date) <= days);
    return confirmed.filter((fact) => isNear(fact.dato)).length >= Math.max(shown.filter(isNear).length, 1);
  };
  // An untold fact with a date nearby may be the one that the event is really about.
  return toldWithin(0) && toldWithin(REGLER[type].slingringDager ?? 0);
}
