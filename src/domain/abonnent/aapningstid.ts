import { createHash } from 'node:crypto';
import { DateTime } from 'luxon';
import { type IsoDate, isWorkingDay, dateInOslo, OSLO_TIME_ZONE, addToDate } from '../dates';

// Åpningstid is the opening hours in which the service may call PDL and FP-Sak. The systems behind FP-Sak close.

export interface OpeningHoursCalendar {
  /** Oslo times as `HH:mm`. It is open from `fra` until just before `til`, and `alltid` means always open. */
  aapningstid: { fra: string; til: string } | 'alltid';
  /** The days that are closed besides weekends and public holidays, as `MM-DD` or `YYYY-MM-DD`. */
  closedDays: readonly string[];
}

/** The morning's backlog is let out over 29 minutes. Released at once, it has overloaded FP-Sak. */
const SPREAD_SECONDS = 1740;
const MAX_CLOSED_DAYS = 800;

const atTimeOfDay = (dato: IsoDate, time: string): Date =>
  DateTime.fromISO(`${dato}T${time}`, { zone: OSLO_TIME_ZONE }).toJSDate();

export const isOpenDay = (dato: IsoDate, closedDays: readonly string[]): boolean =>
  isWorkingDay(dato) && !closedDays.includes(dato) && !closedDays.includes(dato.slice(5));

/** The open period that contains the given time, or else the next open period. Null if it is always open. */
function openingAt(
  instant: Date,
  { aapningstid, closedDays }: OpeningHoursCalendar,
): { fra: Date; til: Date } | null {
  if (aapningstid === 'alltid') return null;
  let dato = dateInOslo(instant);
  for (let days = 0; days < MAX_CLOSED_DAYS; days++, dato = addToDate(dato, { days: 1 })) {
    if (!isOpenDay(dato, closedDays)) continue;
    const til = atTimeOfDay(dato, aapningstid.til);
    if (instant < til) return { fra: atTimeOfDay(dato, aapningstid.fra), til };
  }
  throw new RangeError('STENGTE_DAGER leaves no open day');
}

/** The given time if it is within opening hours, and otherwise the start of the next open period. */
export function firstMomentInOpeningHours(instant: Date, calendar: OpeningHoursCalendar): Date {
  const opening = openingAt(instant, calendar);
  return opening && instant < opening.fra ? opening.fra : instant;
}

/** Like `firstMomentInOpeningHours`, but an event that must wait for the opening gets its own time in the first 29 minutes. */
export function dueTimeInOpeningHours(
  instant: Date,
  hendelseId: string,
  calendar: OpeningHoursCalendar,
): Date {
  const opening = openingAt(instant, calendar);
  if (!opening || instant >= opening.fra) return instant;
  const openSeconds = (opening.til.getTime() - opening.fra.getTime()) / 1000;
  const draw = createHash('sha256').update(hendelseId).digest().readUInt32BE();
  return new Date(opening.fra.getTime() + (draw % Math.min(SPREAD_SECONDS, openSeconds)) * 1000);
}

/**
 * The minutes at the start of the next open period in which waiting events are let out. Null if it is always open.
 */
export function nextOpeningReleasePeriod(
  now: Date,
  calendar: OpeningHoursCalendar,
): { fra: Date; til: Date } | null {
  const current = openingAt(now, calendar);
  if (!current) return null;
  const fra = now < current.fra ? current.fra : firstMomentInOpeningHours(current.til, calendar);
  return { fra, til: new Date(fra.getTime() + SPREAD_SECONDS * 1000) };
}
