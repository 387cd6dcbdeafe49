import {
  isTooOldForBenefit,
  notYetInPdlVerdict,
  shownInPdlVerdict,
  type EventTypeRule,
  latestDate,
  UNKNOWN_PERSON_VERDICT,
} from './event-type-rule';

export const stillbirthRule: EventTypeRule = {
  leesah: { opplysningstype: 'DOEDFOEDT_BARN_V1', record: 'doedfoedtBarn', dato: 'dato' },
  fpsak: { type: 'DØDFØDSEL', aktoerer: 'aktørId', dato: 'dødfødselsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  expires: true,
  pdlFields: ['stillbirthDates'],

  shownDates: ({ stillbirthDates }) => stillbirthDates,
  toleranceDays: 30,

  verifyWithoutPdl: ({ hendelse }) =>
    hendelse.endringstype === 'ANNULLERT' ? shownInPdlVerdict(null) : null,

  verify({ hendelse: { dato }, iDag: dateInOslo }, person) {
    if (!person) return UNKNOWN_PERSON_VERDICT;
    if (dato !== null) {
      return person.stillbirthDates.includes(dato)
        ? shownInPdlVerdict(dato)
        : notYetInPdlVerdict('PDL does not show that date');
    }
    // FP-Sak fails on a stillbirth without a date, so the date is taken from PDL. If PDL's latest stillbirth is too
    // old to matter, it is that of another child.
    const latest = latestDate(person.stillbirthDates);
    return latest && !isTooOldForBenefit(latest, dateInOslo)
      ? shownInPdlVerdict(latest)
      : notYetInPdlVerdict('PDL shows no recent stillbirth');
  },
};
