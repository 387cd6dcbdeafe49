import { DateTime } from 'luxon';
import type { OpeningHoursCalendar } from '../../src/domain/abonnent/aapningstid';
import type { Hendelse, Delivery } from '../../src/domain/abonnent/hendelse';
import type { EventTimingSettings } from '../../src/domain/abonnent/waiting';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** `2026-03-02 09:15` in Oslo. */
export const oslo = (time: string) => DateTime.fromSQL(time, { zone: 'Europe/Oslo' }).toJSDate();

export const KALENDER: OpeningHoursCalendar = {
  aapningstid: { fra: '06:30', til: '23:30' },
  closedDays: ['12-31'],
};

export const TIDSREGLER: EventTimingSettings = {
  calendar: KALENDER,
  holdMs: HOUR,
  pdlRetryIntervalMs: 4 * HOUR,
  pdlRetryWindowMs: 7 * DAY,
  sweepIntervalMs: 5 * MINUTE,
};

export const MONDAY = oslo('2026-03-02 09:00');

export const levering = (facts: Partial<Delivery> = {}): Delivery => ({
  nummer: 1,
  aktoerIder: [],
  dato: '2026-01-15',
  avsender: 'OSS',
  begynt: MONDAY,
  svar: null,
  bekreftetFor: [],
  ...facts,
});

/** `called` gives the event one delivery, with that answer. One that is SENDT has been registered. */
export type Facts = Partial<Hendelse> & { called?: 'unanswered' | 'REGISTRERT' };

export function hendelse({ called, ...facts }: Facts = {}): Hendelse {
  const { utfall = null, offset = 0, dato = '2026-01-15', aktoerIder = [] } = facts;
  const svar = utfall === 'SENDT' || called === 'REGISTRERT' ? 'REGISTRERT' : null;
  return {
    hendelseId: 'A',
    type: 'FOEDSEL',
    endringstype: 'OPPRETTET',
    tidligereHendelseId: null,
    opprettet: MONDAY,
    offset,
    personidenter: ['15812650189', '9915812650189'],
    dato,
    status: utfall ? 'HAANDTERT' : 'MOTTATT',
    utfall,
    isOnlyLink: false,
    mottatt: MONDAY,
    aktoerIder,
    deliveries:
      svar || called ? [levering({ aktoerIder, dato, svar, begynt: new Date(+MONDAY + offset) })] : [],
    hadNoSak: utfall === 'INGEN_SAK',
    importert: null,
    resendMode: null,
    levering: 1,
    statusSiden: MONDAY,
    nesteKjoering: MONDAY,
    venterPaa: null,
    venterPaaHendelse: null,
    discardedWith: null,
    forcedUntil: null,
    ...facts,
  };
}
