import { createHash } from 'node:crypto';
import { DateTime } from 'luxon';
import { type Dato, erVirkedag, iDag, OSLO, pluss } from '../dato';

export interface Kalender {
  /** Times of day in Oslo as `HH:mm`, open from `fra` until just before `til`. */
  aapningstid: { fra: string; til: string } | 'alltid';
  /** `MM-DD` or `YYYY-MM-DD`, on top of weekends and public holidays. */
  stengteDager: readonly string[];
}

/** The morning's backlog is let out over 29 minutes. Released at once, it has overloaded FP-Sak. */
const SPREAD_SECONDS = 1740;
const MAX_CLOSED_DAYS = 800;

const klokken = (dato: Dato, time: string): Date =>
  DateTime.fromISO(`${dato}T${time}`, { zone: OSLO }).toJSDate();

export const erArbeidsdag = (dato: Dato, stengteDager: readonly string[]): boolean =>
  erVirkedag(dato) && !stengteDager.includes(dato) && !stengteDager.includes(dato.slice(5));

/** The opening that `instant` lies in, or else the next one. Null when it is always open. */
function aapningFor(instant: Date, { aapningstid, stengteDager }: Kalender): { fra: Date; til: Date } | null {
  if (aapningstid === 'alltid') return null;
  let dato = iDag(instant);
  for (let days = 0; days < MAX_CLOSED_DAYS; days++, dato = pluss(dato, { days: 1 })) {
    if (!erArbeidsdag(dato, stengteDager)) continue;
    const til = klokken(dato, aapningstid.til);
    if (instant < til) return { fra: klokken(dato, aapningstid.fra), til };
  }
  throw new RangeError('STENGTE_DAGER leaves no open day');
}

/** `instant` itself if it is open then, otherwise the next opening. */
export function foersteAapne(instant: Date, kalender: Kalender): Date {
  const aapning = aapningFor(instant, kalender);
  return aapning && instant < aapning.fra ? aapning.fra : instant;
}

/** As `foersteAapne`, but each event has its own place in the morning's spread. */
export function forfall(instant: Date, hendelseId: string, kalender: Kalender): Date {
  const aapning = aapningFor(instant, kalender);
  if (!aapning || instant >= aapning.fra) return instant;
  const openSeconds = (aapning.til.getTime() - aapning.fra.getTime()) / 1000;
  const draw = createHash('sha256').update(hendelseId).digest().readUInt32BE();
  return new Date(aapning.fra.getTime() + (draw % Math.min(SPREAD_SECONDS, openSeconds)) * 1000);
}

/** The first opening after `now`, up to the end of its spread. Null when it is always open. */
export function nextOpening(now: Date, kalender: Kalender): { fra: Date; til: Date } | null {
  const current = aapningFor(now, kalender);
  if (!current) return null;
  const fra = now < current.fra ? current.fra : foersteAapne(current.til, kalender);
  return { fra, til: new Date(fra.getTime() + SPREAD_SECONDS * 1000) };
}
