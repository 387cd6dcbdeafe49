import type { IsoDate } from '../dates';
import {
  type VerificationBasis,
  notYetInPdlVerdict,
  shownInPdlVerdict,
  type EventTypeRule,
  latestDate,
  UNKNOWN_PERSON_VERDICT,
} from './event-type-rule';

/**
 * The dates under which PDL may still show the death that is being annulled. They are the date of the nearest
 * predecessor that was verified in PDL, and the dates of the corrections after it, which may be true or false.
 */
function annulledDates({ predecessors }: VerificationBasis): (IsoDate | null)[] {
  const dated = predecessors.filter(({ dato, utfall }) => dato !== null && utfall !== 'IKKE_I_PDL');
  const verified = dated.findIndex(({ aktoerIder }) => aktoerIder.length > 0);
  return dated.slice(0, verified < 0 ? undefined : verified + 1).map(({ dato }) => dato);
}

export const deathRule: EventTypeRule = {
  leesah: { opplysningstype: 'DOEDSFALL_V1', record: 'doedsfall', dato: 'doedsdato' },
  fpsak: { type: 'DØD', aktoerer: 'aktørId', dato: 'dødsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  expires: false,
  pdlFields: ['deathDates'],

  // PDL can list the same death once for each of its sources, so several dates still mean one death.
  shownDates: ({ deathDates }) => (deathDates.length > 0 ? [latestDate(deathDates)] : []),

  verifyWithoutPdl: (basis) =>
    basis.hendelse.endringstype === 'ANNULLERT' && annulledDates(basis).length === 0
      ? shownInPdlVerdict(null)
      : null,

  verify(basis, person) {
    if (!person) return UNKNOWN_PERSON_VERDICT;
    const { endringstype, dato } = basis.hendelse;
    if (endringstype === 'ANNULLERT') {
      const stillShown = annulledDates(basis).some((annulled) => person.deathDates.includes(annulled));
      return stillShown ? notYetInPdlVerdict('PDL still shows the annulled death') : shownInPdlVerdict(null);
    }
    if (endringstype === 'KORRIGERT' && dato !== null) {
      return person.deathDates.includes(dato)
        ? shownInPdlVerdict(dato)
        : notYetInPdlVerdict('PDL does not show the new date');
    }
    return person.deathDates.length > 0 ? shownInPdlVerdict(dato) : notYetInPdlVerdict('PDL shows no death');
  },
};
