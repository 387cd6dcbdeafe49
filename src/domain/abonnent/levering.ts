import type { Dato } from '../dato';
import type { Hendelse, Levering, Situasjon } from './hendelse';
import { erAktoerId } from '../ident';

// What an event's deliveries say of what FP-Sak has.

export const erMuligSendt = ({ leveringer }: Hendelse): boolean => leveringer.length > 0;

/** A shadow takes it that the old application has sent what it would have sent itself. */
export const erSendt = ({ leveringer }: Hendelse): boolean =>
  leveringer.some(({ svar, avsender }) => svar !== null || avsender === 'SKYGGE');

/** Whether FP-Sak has confirmed the event, and can have got it with no other date than this. */
export const wasSentWith = (hendelse: Hendelse, dato: Dato | null): boolean =>
  dato !== null && erSendt(hendelse) && hendelse.leveringer.every((levering) => levering.dato === dato);

/** Everyone that it may have been delivered for. */
export const meldtTil = ({ leveringer }: Hendelse): string[] =>
  leveringer.flatMap(({ aktoerIder }) => aktoerIder);

/** Those that FP-Sak is known to have got. */
export function bekreftetFor({ type, personidenter, leveringer }: Hendelse): string[] {
  const answered = leveringer.filter(({ svar }) => svar !== null);
  // Only a birth's aktører come from PDL. Any body for another event has named the event's own.
  const inEveryBody = type !== 'FOEDSEL' && answered.length > 0 ? personidenter.filter(erAktoerId) : [];
  return [...inEveryBody, ...answered.flatMap((levering) => levering.bekreftetFor)];
}

/** Whom the next body names. */
export function mottakere(hendelse: Hendelse): string[] {
  const told = hendelse.sendesIgjen === 'BARE_NYE' ? bekreftetFor(hendelse) : [];
  return hendelse.aktoerIder.filter((aktoerId) => !told.includes(aktoerId));
}

/** Whether it may have been sent without our knowing: by another application, or before a restore. */
export const erFraFoer = (hendelse: Hendelse, { unknownUntil }: Situasjon): boolean =>
  !hendelse.bareLenke && (hendelse.importert ?? hendelse.opprettet) <= unknownUntil;

/**
 * Whom a call confirms when FP-Sak answers that it already had the id. It keeps the first body that it got, so those
 * are the ones that every body which can have been the first has named. `situasjon` is from before the call.
 */
export function bekreftetAvHaddeId(situasjon: Situasjon): string[] {
  const { hendelse } = situasjon;
  const couldBeFirst = ({ nummer, avsender }: Levering): boolean =>
    nummer === hendelse.levering && avsender !== 'SKYGGE';
  const earlier = hendelse.leveringer.filter(couldBeFirst);
  const firstIsUnknown = earlier.length === 0 || erFraFoer(hendelse, situasjon);
  // An earlier answer to this id has already told all that can be known of the first body.
  if (firstIsUnknown || earlier.some(({ svar }) => svar !== null)) return [];
  return mottakere(hendelse).filter((aktoerId) =>
    earlier.every(({ aktoerIder }) => aktoerIder.includes(aktoerId)),
  );
}
