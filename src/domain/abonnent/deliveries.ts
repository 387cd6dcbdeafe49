import type { IsoDate } from '../dates';
import type { Hendelse, Delivery, Situation } from './hendelse';
import { isAktoerId } from '../ident';

// What an event's deliveries say of what FP-Sak has.

export const isPossiblySent = ({ deliveries }: Hendelse): boolean => deliveries.length > 0;

/** A shadow takes it that the old application has sent what it would have sent itself. */
export const isSent = ({ deliveries }: Hendelse): boolean =>
  deliveries.some(({ svar, avsender }) => svar !== null || avsender === 'SKYGGE');

/** Whether FP-Sak has confirmed the event, and can have got it with no other date than this. */
export const wasSentWith = (hendelse: Hendelse, dato: IsoDate | null): boolean =>
  dato !== null && isSent(hendelse) && hendelse.deliveries.every((delivery) => delivery.dato === dato);

/** Everyone that it may have been delivered for. */
export const possiblyDeliveredFor = ({ deliveries }: Hendelse): string[] =>
  deliveries.flatMap(({ aktoerIder }) => aktoerIder);

/** Those that FP-Sak is known to have got. */
export function confirmedFor({ type, personidenter, deliveries }: Hendelse): string[] {
  const answered = deliveries.filter(({ svar }) => svar !== null);
  // Only a birth's aktører come from PDL. Any body for another event has named the event's own.
  const inEveryBody = type !== 'FOEDSEL' && answered.length > 0 ? personidenter.filter(isAktoerId) : [];
  return [...inEveryBody, ...answered.flatMap((delivery) => delivery.bekreftetFor)];
}

/** Whom the next body names. */
export function aktoererToTell(hendelse: Hendelse): string[] {
  const told = hendelse.resendMode === 'BARE_NYE' ? confirmedFor(hendelse) : [];
  return hendelse.aktoerIder.filter((aktoerId) => !told.includes(aktoerId));
}

/** Whether it may have been sent without our knowing: by another application, or before a restore. */
export const predatesOurRecords = (hendelse: Hendelse, { unknownUntil }: Situation): boolean =>
  !hendelse.isOnlyLink && (hendelse.importert ?? hendelse.opprettet) <= unknownUntil;

/**
 * Whom a call confirms when FP-Sak answers that it already had the id. It keeps the first body that it got, so those
 * are the ones that every body which can have been the first has named. `situation` is from before the call.
 */
export function confirmedByKnownId(situation: Situation): string[] {
  const { hendelse } = situation;
  const couldBeFirst = ({ nummer, avsender }: Delivery): boolean =>
    nummer === hendelse.levering && avsender !== 'SKYGGE';
  const earlier = hendelse.deliveries.filter(couldBeFirst);
  const firstIsUnknown = earlier.length === 0 || predatesOurRecords(hendelse, situation);
  // An earlier answer to this id has already told all that can be known of the first body.
  if (firstIsUnknown || earlier.some(({ svar }) => svar !== null)) return [];
  return aktoererToTell(hendelse).filter((aktoerId) =>
    earlier.every(({ aktoerIder }) => aktoerIder.includes(aktoerId)),
  );
}
