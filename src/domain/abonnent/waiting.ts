import { dueTimeInOpeningHours, type OpeningHoursCalendar } from './aapningstid';
import type { Hendelse, EventSituation, EventWait } from './hendelse';

export interface EventTimingSettings {
  calendar: OpeningHoursCalendar;
  holdMs: number;
  pdlRetryIntervalMs: number;
  pdlRetryWindowMs: number;
  sweepIntervalMs: number;
}

/** For how long "Run now" lets an event be handled outside opening hours. */
export const RUN_NOW_DURATION_MS = 5 * 60_000;

export const addMilliseconds = (instant: Date, ms: number): Date => new Date(instant.getTime() + ms);

/** Every event is held for a while after it is received, in case the register corrects or annuls it. */
export function initialHold(
  hendelseId: string,
  mottatt: Date,
  timing: EventTimingSettings,
): EventWait & { til: Date } {
  const holdEnds = addMilliseconds(mottatt, timing.holdMs);
  const til = dueTimeInOpeningHours(holdEnds, hendelseId, timing.calendar);
  return { aarsak: til > holdEnds ? 'AAPNINGSTID' : 'FORSINKELSE', til };
}

/** The earliest time, at or after the given one, at which the event may call PDL or FP-Sak. */
function earliestCallTime(instant: Date, hendelse: Hendelse, calendar: OpeningHoursCalendar): Date {
  const isForced = hendelse.forcedUntil !== null && instant < hendelse.forcedUntil;
  return isForced ? instant : dueTimeInOpeningHours(instant, hendelse.hendelseId, calendar);
}

/** What stops the event's next step right now, if anything does. */
export function waitBeforeNextStep(
  { hendelse, pauset, pausedByRestore }: EventSituation,
  now: Date,
  calendar: OpeningHoursCalendar,
): EventWait | null {
  if (now < hendelse.nesteKjoering) {
    return { aarsak: hendelse.venterPaa ?? 'FORSINKELSE', til: hendelse.nesteKjoering };
  }
  const opensAt = earliestCallTime(now, hendelse, calendar);
  if (opensAt > now) return { aarsak: 'AAPNINGSTID', til: opensAt };
  // A pause stops only the calls to FP-Sak, so verification goes on. The pause after a restore stops verification
  // too, since some events of the chain may not have been read from Kafka again yet.
  if (pauset && (hendelse.status !== 'MOTTATT' || pausedByRestore)) return { aarsak: 'PAUSE', til: null };
  return null;
}

/** When to stop waiting for PDL to show the event. A creation time in the future must not postpone that. */
export const pdlRetryDeadline = ({ opprettet, mottatt }: Hendelse, timing: EventTimingSettings): Date =>
  addMilliseconds(opprettet < mottatt ? opprettet : mottatt, timing.pdlRetryWindowMs);

/** When to ask PDL again. */
export function waitForPdl(hendelse: Hendelse, now: Date, timing: EventTimingSettings): EventWait {
  return {
    aarsak: 'PDL',
    til: earliestCallTime(addMilliseconds(now, timing.pdlRetryIntervalMs), hendelse, timing.calendar),
  };
}

/** A little more than one event needs to be sorted and sent, at the usual rate of calls to FP-Sak. */
const TURN_MS = 2000;

/**
 * An event is woken when its turn comes. In case the wake-up is lost, the event also checks by itself at the time
 * that this function gives. That time is later the further back in the queue the event stands, and the longer the
 * event that has the turn has taken so far.
 */
export function waitForEventWithTurn(
  { hendelse, queue }: EventSituation,
  otherEvent: Hendelse,
  now: Date,
  timing: EventTimingSettings,
): EventWait {
  const sendingForMs = now.getTime() - otherEvent.statusSiden.getTime();
  const ms = Math.min(Math.max(sendingForMs / 2, 1000), timing.sweepIntervalMs);
  const behindOthersMs = queue.aheadLooksAt ? queue.aheadLooksAt.getTime() + TURN_MS - now.getTime() : 0;
  return {
    aarsak: 'ANNEN_HENDELSE',
    otherEvent: otherEvent.hendelseId,
    til: earliestCallTime(addMilliseconds(now, Math.max(ms, behindOthersMs)), hendelse, timing.calendar),
  };
}

/** An event is woken when its successor ends. In case the wake-up is lost, it also checks by itself this often. */
const SUCCESSOR_RECHECK_MS = 24 * 3_600_000;

export const waitForSuccessor = (successor: Hendelse, now: Date): EventWait => ({
  aarsak: 'ETTERFOELGER',
  otherEvent: successor.hendelseId,
  til: addMilliseconds(now, SUCCESSOR_RECHECK_MS),
});
