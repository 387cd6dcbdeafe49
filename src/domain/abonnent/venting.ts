import { forfall, type Kalender } from './aapningstid';
import type { Hendelse, Situasjon, Vent } from './hendelse';

export interface Tidsregler {
  kalender: Kalender;
  forsinkelseMs: number;
  pdlRetryIntervalMs: number;
  pdlRetryWindowMs: number;
  sweepIntervalMs: number;
}

/** How long `kjoerNaa` lifts åpningstid. */
export const TVANG_MS = 5 * 60_000;

export const etter = (instant: Date, ms: number): Date => new Date(instant.getTime() + ms);

/** The hold that every event serves from the moment it is received. */
export function foersteVent(hendelseId: string, mottatt: Date, regler: Tidsregler): Vent & { til: Date } {
  const holdEnds = etter(mottatt, regler.forsinkelseMs);
  const til = forfall(holdEnds, hendelseId, regler.kalender);
  return { aarsak: til > holdEnds ? 'AAPNINGSTID' : 'FORSINKELSE', til };
}

/** The first moment from `instant` on at which this event may call out. */
function tidligst(instant: Date, hendelse: Hendelse, kalender: Kalender): Date {
  const tvunget = hendelse.tvungetTil !== null && instant < hendelse.tvungetTil;
  return tvunget ? instant : forfall(instant, hendelse.hendelseId, kalender);
}

/** What stops the event's next step right now, if anything does. */
export function hindring(
  { hendelse, pauset, etterTilbakespoling }: Situasjon,
  now: Date,
  kalender: Kalender,
): Vent | null {
  if (now < hendelse.nesteKjoering) {
    return { aarsak: hendelse.venterPaa ?? 'FORSINKELSE', til: hendelse.nesteKjoering };
  }
  const aapent = tidligst(now, hendelse, kalender);
  if (aapent > now) return { aarsak: 'AAPNINGSTID', til: aapent };
  // A pause holds calls to FP-Sak, so verification goes on. Not after a restore, when a chain may lack links.
  if (pauset && (hendelse.status !== 'MOTTATT' || etterTilbakespoling)) return { aarsak: 'PAUSE', til: null };
  return null;
}

/** When PDL has had long enough. An `opprettet` in the future must not put that off. */
export const pdlFrist = ({ opprettet, mottatt }: Hendelse, regler: Tidsregler): Date =>
  etter(opprettet < mottatt ? opprettet : mottatt, regler.pdlRetryWindowMs);

/** When to ask PDL again. */
export function ventPaaPdl(hendelse: Hendelse, now: Date, regler: Tidsregler): Vent {
  return { aarsak: 'PDL', til: tidligst(etter(now, regler.pdlRetryIntervalMs), hendelse, regler.kalender) };
}

/** Longer than a turn takes at FP-Sak's usual rate. */
const TURN_MS = 2000;

/**
 * An event is woken when its turn comes. This is when it looks by itself, in case that fails: the further back in the
 * queue it stands, and the longer the other event has taken, the later.
 */
export function ventPaaAnnen(
  { hendelse, queue }: Situasjon,
  annen: Hendelse,
  now: Date,
  regler: Tidsregler,
): Vent {
  const sendingForMs = now.getTime() - annen.statusSiden.getTime();
  const ms = Math.min(Math.max(sendingForMs / 2, 1000), regler.sweepIntervalMs);
  const behindOthersMs = queue.aheadLooksAt ? queue.aheadLooksAt.getTime() + TURN_MS - now.getTime() : 0;
  return {
    aarsak: 'ANNEN_HENDELSE',
    annen: annen.hendelseId,
    til: tidligst(etter(now, Math.max(ms, behindOthersMs)), hendelse, regler.kalender),
  };
}

/** The successor's end wakes the event. It looks by itself this long after, in case that fails. */
const SUCCESSOR_RECHECK_MS = 24 * 3_600_000;

export const waitForSuccessor = (successor: Hendelse, now: Date): Vent => ({
  aarsak: 'ETTERFOELGER',
  annen: successor.hendelseId,
  til: etter(now, SUCCESSOR_RECHECK_MS),
});
