import { DateTime } from 'luxon';
import type { Kalender } from '../../src/domain/abonnent/aapningstid';
import type { Hendelse } from '../../src/domain/abonnent/hendelse';
import type { Tidsregler } from '../../src/domain/abonnent/venting';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** `2026-03-02 09:15` in Oslo. */
export const oslo = (time: string) => DateTime.fromSQL(time, { zone: 'Europe/Oslo' }).toJSDate();

export const KALENDER: Kalender = { aapningstid: { fra: '06:30', til: '23:30' }, stengteDager: ['12-31'] };

export const TIDSREGLER: Tidsregler = {
  kalender: KALENDER,
  forsinkelseMs: HOUR,
  pdlRetryIntervalMs: 4 * HOUR,
  pdlRetryWindowMs: 7 * DAY,
  sweepIntervalMs: 5 * MINUTE,
};

export const MONDAY = oslo('2026-03-02 09:00');

export const hendelse = (facts: Partial<Hendelse> = {}): Hendelse => ({
  hendelseId: 'A',
  type: 'FOEDSEL',
  endringstype: 'OPPRETTET',
  tidligereHendelseId: null,
  opprettet: MONDAY,
  offset: 0,
  personidenter: ['15812650189', '9915812650189'],
  dato: '2026-01-15',
  status: facts.utfall ? 'HAANDTERT' : 'MOTTATT',
  utfall: null,
  bareLenke: false,
  mottatt: MONDAY,
  muligSendt: facts.utfall === 'SENDT',
  sistForsoekt: facts.utfall === 'SENDT' || facts.muligSendt ? new Date(+MONDAY + (facts.offset ?? 0)) : null,
  aktoerIder: [],
  meldtTil: [],
  importert: null,
  sendesIgjen: null,
  levering: 1,
  registrertFor: [],
  statusSiden: MONDAY,
  nesteKjoering: MONDAY,
  venterPaa: null,
  tvungetTil: null,
  ...facts,
});
