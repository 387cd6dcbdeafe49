import { dueTime, type Calendar } from './aapningstid';
import type { Hendelse, Situation, Wait } from './hendelse';

export interface TimingRules {
  calendar: Calendar;
  holdMs: number;
  pdlRetryIntervalMs: number;
  pdlRetryWindowMs: number;
  sweepIntervalMs: number;
}

/** How long `kjoerNaa` lifts åpningstid. */
export const RUN_NOW_MS = 5 * 60_000;

export const timeAfter = (instant: Date, ms: number): Date => new Date(instant.getTime() + ms);

/** The hold that every event serves from the moment it is received. */
export function initialHold(hendelseId: string, mottatt: Date, timing: TimingRules): Wait & { til: Date } {
  const holdEnds = timeAfter(mottatt, timing.holdMs);
  const til = dueTime(holdEnds, hendelseId, timing.calendar);
  return { aarsak: til > holdEnds ? 'AAPNINGSTID' : 'FORSINKELSE', til };
}

/** The first moment from `instant` on at which this event may call out. */
function earliestCallTime(instant: Date, hendelse: Hendelse, calendar: Calendar): Date {
  const isForced = hendelse.forcedUntil !== null && instant < hendelse.forcedUntil;
  return isForced ? instant : dueTime(instant, hendelse.hendelseId, calendar);
}

/** What stops the event's next step right now, if anything does. */
export function waitBeforeNextStep(
  { hendelse, pauset, pausedByRestore }: Situation,
  now: Date,
  calendar: Calendar,
): Wait | null {
  if (now < hendelse.nesteKjoering) {
    return { aarsak: hendelse.venterPaa ?? 'FORSINKELSE', til: hendelse.nesteKjoering };
  }
  const opensAt = earliestCallTime(now, hendelse, calendar);
  if (opensAt > now) return { aarsak: 'AAPNINGSTID', til: opensAt };
  // A pause holds calls to FP-Sak, so verification goes on. Not after a restore, when a chain may lack links.
  if (pauset && (hendelse.status !== 'MOTTATT' || pausedByRestore)) return { aarsak: 'PAUSE', til: null };
  return null;
}

/** When PDL has had long enough. An `opprettet` in the future must not put that off. */
export const pdlDeadline = ({ opprettet, mottatt }: Hendelse, timing: TimingRules): Date =>
  timeAfter(opprettet < mottatt ? opprettet : mottatt, timing.pdlRetryWindowMs);

/** When to ask PDL again. */
export function waitForPdl(hendelse: Hendelse, now: Date, timing: TimingRules): Wait {
  return {
    aarsak: 'PDL',
    til: earliestCallTime(timeAfter(now, timing.pdlRetryIntervalMs), hendelse, timing.calendar),
  };
}

/** Longer than a turn takes at FP-Sak's usual rate. */
const TURN_MS = 2000;

/**
 * An event is woken when its turn comes. This is when it looks by itself, in case that fails: the further back in the
 * queue it stands, and the longer the other event has taken, the later.
 */
export function waitForOtherEvent(
  { hendelse, queue }: Situation,
  otherEvent: Hendelse,
  now: Date,
  timing: TimingRules,
): Wait {
  const sendingForMs = now.getTime() - otherEvent.statusSiden.getTime();
  const ms = Math.min(Math.max(sendingForMs / 2, 1000), timing.sweepIntervalMs);
  const behindOthersMs = queue.aheadLooksAt ? queue.aheadLooksAt.getTime() + TURN_MS - now.getTime() : 0;
  return {
    aarsak: 'ANNEN_HENDELSE',
    otherEvent: otherEvent.hendelseId,
    til: earliestCallTime(timeAfter(now, Math.max(ms, behindOthersMs)), hendelse, timing.calendar),
  };
}

/** The successor's end wakes the event. It looks by itself this long after, in case that fails. */
const SUCCESSOR_RECHECK_MS = 24 * 3_600_000;

export const waitForSuccessor = (successor: Hendelse, now: Date): Wait => ({
  aarsak: 'ETTERFOELGER',
  otherEvent: successor.hendelseId,
  til: timeAfter(now, SUCCESSOR_RECHECK_MS),
});
