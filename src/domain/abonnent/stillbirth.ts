import {
  isTooOld,
  notYet,
  reflected,
  type EventTypeRule,
  latestDate,
  UNKNOWN_PERSON,
} from './event-type-rule';

export const stillbirthRule: EventTypeRule = {
  leesah: { opplysningstype: 'DOEDFOEDT_BARN_V1', record: 'doedfoedtBarn', dato: 'dato' },
  fpsak: { type: 'DØDFØDSEL', aktoerer: 'aktørId', dato: 'dødfødselsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  expires: true,
  pdlFields: ['stillbirthDates'],

  shownDates: ({ stillbirthDates }) => stillbirthDates,
  toleranceDays: 30,

  verifyWithoutPdl: ({ hendelse }) => (hendelse.endringstype === 'ANNULLERT' ? reflected(null) : null),

  verify({ hendelse: { dato }, iDag: dateInOslo }, person) {
    if (!person) return UNKNOWN_PERSON;
    if (dato !== null) {
      return person.stillbirthDates.includes(dato) ? reflected(dato) : notYet('PDL does not show that date');
    }
    // FP-Sak fails on a stillbirth without a date, so the date is taken from PDL. If PDL's latest stillbirth is too
    // old to matter, it is that of another child.
    const latest = latestDate(person.stillbirthDates);
    return latest && !isTooOld(latest, dateInOslo)
      ? reflected(latest)
      : notYet('PDL shows no recent stillbirth');
  },
};
