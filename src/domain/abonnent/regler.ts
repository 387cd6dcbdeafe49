import { type Dato, iDag } from '../dato';
import { brukbareIdenter } from '../ident';
import { doed } from './doed';
import { doedfoedsel } from './doedfoedsel';
import { foedsel } from './foedsel';
import type { HendelseType, Personhendelse, Situasjon } from './hendelse';
import { forgjengere, gjeldende, muligSendte } from './kjede';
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

export const grunnlagFor = (situasjon: Situasjon, now: Date, regler: Tidsregler): Grunnlag => ({
  hendelse: situasjon.hendelse,
  forgjengere: forgjengere(situasjon),
  muligSendte: muligSendte(situasjon),
  gjeldende: gjeldende(situasjon),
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
function umeldte({ hendelse, gjeldende, iDag }: Grunnlag, person: Person): (Dato | null)[] {
  const regel = REGLER[hendelse.type];
  const recent = (dato: Dato | null): boolean => !regel.foreldes || (dato !== null && !forGammel(dato, iDag));
  const viste = regel.viste?.(person).filter(recent) ?? [];
  if (gjeldende.some(({ egenKjede }) => egenKjede)) return [];
  for (const { dato } of gjeldende) if (viste.includes(dato)) viste.splice(viste.indexOf(dato), 1);
  return viste;
}

/** The verdict on what PDL shows. `person` is null when PDL does not know them. */
export function vurderMotPdl(grunnlag: Grunnlag, person: Person | null): Vurdering {
  const { hendelse, sisteForsoek } = grunnlag;
  const regel = REGLER[hendelse.type];
  const vurdering = regel.vurder(grunnlag, person);
  if (vurdering.kind !== 'notYet' || !sisteForsoek || !person || hendelse.endringstype !== 'KORRIGERT') {
    return vurdering;
  }
  // The correction has replaced the event that PDL agrees with. If it ended here, nobody would tell of the fact.
  const datoer = umeldte(grunnlag, person);
  if (datoer.length === 0) return vurdering;
  const dato = grunnlag.forgjengere.find((earlier) => datoer.includes(earlier.dato))?.dato ?? seneste(datoer);
  return regel.vurder({ ...grunnlag, hendelse: { ...hendelse, dato } }, person);
}
