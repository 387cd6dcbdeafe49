import Holidays from 'date-holidays';
import { DateTime, type DurationLike } from 'luxon';

/** A calendar day, `YYYY-MM-DD`. Such strings sort by time. */
export type IsoDate = string;

export const OSLO_TIME_ZONE = 'Europe/Oslo';

export const toOsloDateTime = (instant: Date): DateTime =>
  DateTime.fromJSDate(instant, { zone: OSLO_TIME_ZONE });

const toIsoDate = (time: DateTime): IsoDate => time.toFormat('yyyy-MM-dd');

export const dateInOslo = (now: Date): IsoDate => toIsoDate(toOsloDateTime(now));

/** An instant as an operator in Norway reads it, and still exact. */
export const osloTimestamp = (instant: Date): string =>
  toOsloDateTime(instant).toFormat("yyyy-MM-dd'T'HH:mm:ss.SSSZZ");

export const addToDate = (dato: IsoDate, duration: DurationLike): IsoDate =>
  toIsoDate(DateTime.fromISO(dato, { zone: 'utc' }).plus(duration));

export const daysBetween = (a: IsoDate, b: IsoDate): number =>
  Math.abs(Date.parse(a) - Date.parse(b)) / 86_400_000;

// A look-up in date-holidays costs milliseconds, so each year is worked out once.
const holidaysByYear = new Map<number, Set<IsoDate>>();

function holidaysIn(year: number): Set<IsoDate> {
  let days = holidaysByYear.get(year);
  if (!days) {
    const holidays = new Holidays('NO', { types: ['public'] }).getHolidays(year);
    days = new Set(holidays.map((holiday) => holiday.date.slice(0, 10)));
    holidaysByYear.set(year, days);
  }
  return days;
}

/** Monday to Friday, unless it is a Norwegian public holiday. */
export function isWorkingDay(dato: IsoDate): boolean {
  const day = DateTime.fromISO(dato, { zone: 'utc' });
  return day.weekday <= 5 && !holidaysIn(day.year).has(dato);
}

/** How many working days lie between the day of `since` and today, counting neither, and at most a week's. */
export function workingDaysBetweenUpToFive(
  since: Date,
  now: Date,
  isOpenDay: (dato: IsoDate) => boolean,
): number {
  let count = 0;
  for (
    let dato = addToDate(dateInOslo(since), { days: 1 });
    dato < dateInOslo(now) && count < 5;
    dato = addToDate(dato, { days: 1 })
  ) {
    if (isOpenDay(dato)) count++;
  }
  return count;
}
