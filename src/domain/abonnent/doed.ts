import type { Dato } from '../dato';
import { type Grunnlag, notYet, reflected, type Regel, seneste, UKJENT_PERSON } from './regel';

/** A correction that PDL never showed is not the date to look for. */
const annullertDato = ({ forgjengere }: Grunnlag): Dato | null =>
  forgjengere.find(({ dato, utfall }) => dato !== null && utfall !== 'IKKE_I_PDL')?.dato ?? null;

export const doed: Regel = {
  leesah: { opplysningstype: 'DOEDSFALL_V1', record: 'doedsfall', dato: 'doedsdato' },
  fpsak: { type: 'DØD', aktoerer: 'aktørId', dato: 'dødsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  foreldes: false,
  opplysninger: ['doedsdatoer'],

  // Each of PDL's masters can hold the one death.
  viste: ({ doedsdatoer }) => (doedsdatoer.length > 0 ? [seneste(doedsdatoer)] : []),

  utenPdl: (grunnlag) =>
    grunnlag.hendelse.endringstype === 'ANNULLERT' && annullertDato(grunnlag) === null
      ? reflected(null)
      : null,

  vurder(grunnlag, person) {
    if (!person) return UKJENT_PERSON;
    const { endringstype, dato } = grunnlag.hendelse;
    if (endringstype === 'ANNULLERT') {
      const stillShown = person.doedsdatoer.includes(annullertDato(grunnlag));
      return stillShown ? notYet('PDL still shows the annulled death') : reflected(null);
    }
    if (endringstype === 'KORRIGERT' && dato !== null) {
      return person.doedsdatoer.includes(dato) ? reflected(dato) : notYet('PDL does not show the new date');
    }
    return person.doedsdatoer.length > 0 ? reflected(dato) : notYet('PDL shows no death');
  },
};
