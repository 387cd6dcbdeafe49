import type { Dato } from '../dato';
import { type Grunnlag, notYet, reflected, type Regel, seneste, UKJENT_PERSON } from './regel';

/**
 * The dates that the annulled death may have in PDL: that of the nearest event which PDL has borne out, and those of
 * the corrections since, which may be false.
 */
function annulledDates({ forgjengere }: Grunnlag): (Dato | null)[] {
  const dated = forgjengere.filter(({ dato, utfall }) => dato !== null && utfall !== 'IKKE_I_PDL');
  const verified = dated.findIndex(({ aktoerIder }) => aktoerIder.length > 0);
  return dated.slice(0, verified < 0 ? undefined : verified + 1).map(({ dato }) => dato);
}

export const doed: Regel = {
  leesah: { opplysningstype: 'DOEDSFALL_V1', record: 'doedsfall', dato: 'doedsdato' },
  fpsak: { type: 'DØD', aktoerer: 'aktørId', dato: 'dødsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  foreldes: false,
  opplysninger: ['doedsdatoer'],

  // Each of PDL's masters can hold the one death.
  viste: ({ doedsdatoer }) => (doedsdatoer.length > 0 ? [seneste(doedsdatoer)] : []),

  utenPdl: (grunnlag) =>
    grunnlag.hendelse.endringstype === 'ANNULLERT' && annulledDates(grunnlag).length === 0
      ? reflected(null)
      : null,

  vurder(grunnlag, person) {
    if (!person) return UKJENT_PERSON;
    const { endringstype, dato } = grunnlag.hendelse;
    if (endringstype === 'ANNULLERT') {
      const stillShown = annulledDates(grunnlag).some((annulled) => person.doedsdatoer.includes(annulled));
      return stillShown ? notYet('PDL still shows the annulled death') : reflected(null);
    }
    if (endringstype === 'KORRIGERT' && dato !== null) {
      return person.doedsdatoer.includes(dato) ? reflected(dato) : notYet('PDL does not show the new date');
    }
    return person.doedsdatoer.length > 0 ? reflected(dato) : notYet('PDL shows no death');
  },
};
