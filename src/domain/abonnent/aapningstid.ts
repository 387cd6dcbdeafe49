import { createHash } from 'node:crypto';
import { DateTime } from 'luxon';
import { type IsoDate, isWorkingDay, dateInOslo, OSLO, addToDate } from '../dates';

export interface Calendar {
  /** Times of day in Oslo as `HH:mm`, open from `fra` until just before `til`. */
  aapningstid: { fra: string; til: string } | 'alltid';
  /** `MM-DD` or `YYYY-MM-DD`, on top of weekends and public holidays. */
  closedDays: readonly string[];
}

/** The morning's backlog is let out over 29 minutes. Released at once, it has overloaded FP-Sak. */
const SPREAD_SECONDS = 1740;
const MAX_CLOSED_DAYS = 800;

const atTimeOfDay = (dato: IsoDate, time: string): Date =>
  DateTime.fromISO(`${dato}T${time}`, { zone: OSLO }).toJSDate();

export const isOpenDay = (dato: IsoDate, closedDays: readonly string[]): boolean =>
  isWorkingDay(dato) && !closedDays.includes(dato) && !closedDays.includes(dato.slice(5));

/** The opening that `instant` lies in, or else the next one. Null when it is always open. */
function openingAt(instant: Date, { aapningstid, closedDays }: Calendar): { fra: Date; til: Date } | null {
  if (aapningstid === 'alltid') return null;
  let dato = dateInOslo(instant);
  for (let days = 0; days < MAX_CLOSED_DAYS; days++, dato = addToDate(dato, { days: 1 })) {
    if (!isOpenDay(dato, closedDays)) continue;
    const til = atTimeOfDay(dato, aapningstid.til);
    if (instant < til) return { fra: atTimeOfDay(dato, aapningstid.fra), til };
  }
  throw new RangeError('STENGTE_DAGER leaves no open day');
}

/** `instant` itself if it is open then, otherwise the next opening. */
export function firstOpenMoment(instant: Date, calendar: Calendar): Date {
  const opening = openingAt(instant, calendar);
  return opening && instant < opening.fra ? opening.fra : instant;
}

/** As `firstOpenMoment`, but each event has its own place in the morning's spread. */
export function dueTime(instant: Date, hendelseId: string, calendar: Calendar): Date {
  const opening = openingAt(instant, calendar);
  if (!opening || instant >= opening.fra) return instant;
  const openSeconds = (opening.til.getTime() - opening.fra.getTime()) / 1000;
  const draw = createHash('sha256').update(hendelseId).digest().readUInt32BE();
  return new Date(opening.fra.getTime() + (draw % Math.min(SPREAD_SECONDS, openSeconds)) * 1000);
}

/** The first opening after `now`, up to the end of its spread. Null when it is always open. */
export function nextOpening(now: Date, calendar: Calendar): { fra: Date; til: Date } | null {
  const current = openingAt(now, calendar);
  if (!current) return null;
  const fra = now < current.fra ? current.fra : firstOpenMoment(current.til, calendar);
  return { fra, til: new Date(fra.getTime() + SPREAD_SECONDS * 1000) };
}
