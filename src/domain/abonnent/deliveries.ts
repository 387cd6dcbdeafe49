import type { IsoDate } from '../dates';
import type { Hendelse, Delivery, EventSituation } from './hendelse';
import { isAktoerId } from '../ident';

// A delivery is recorded before each call to FP-Sak, and FP-Sak's answer is added after the call. These functions
// read from those records what FP-Sak certainly has, and what it may have.

export const isPossiblySent = ({ deliveries }: Hendelse): boolean => deliveries.length > 0;

/**
 * Whether FP-Sak has confirmed the event. A shadow's delivery counts too, as it assumes that fp-mottak sent the
 * event.
 */
export const isSent = ({ deliveries }: Hendelse): boolean =>
  deliveries.some(({ svar, avsender }) => svar !== null || avsender === 'SKYGGE');

/** Whether FP-Sak has confirmed the event, and every delivery of the event had the given date. */
export const wasSentWith = (hendelse: Hendelse, dato: IsoDate | null): boolean =>
  dato !== null && isSent(hendelse) && hendelse.deliveries.every((delivery) => delivery.dato === dato);

/** The ids of all the people whom any delivery of the event has named, confirmed or not. */
export const possiblyDeliveredAktoerIder = ({ deliveries }: Hendelse): string[] =>
  deliveries.flatMap(({ aktoerIder }) => aktoerIder);

/** The ids of the people for whom FP-Sak is known to have received the event. */
export function aktoerIderConfirmedByFpSak({ type, personidenter, deliveries }: Hendelse): string[] {
  const answered = deliveries.filter(({ svar }) => svar !== null);
  // A birth is delivered for the parents that PDL showed at the time, and they can differ between deliveries. Every
  // delivery of any other type has named the person in the event.
  const inEveryBody = type !== 'FOEDSEL' && answered.length > 0 ? personidenter.filter(isAktoerId) : [];
  return [...inEveryBody, ...answered.flatMap((delivery) => delivery.bekreftetFor)];
}

/** The ids of the people whom the event's next delivery names. */
export function aktoerIderForNextDelivery(hendelse: Hendelse): string[] {
  const told = hendelse.resendMode === 'BARE_NYE' ? aktoerIderConfirmedByFpSak(hendelse) : [];
  return hendelse.aktoerIder.filter((aktoerId) => !told.includes(aktoerId));
}

/** Whether the event may have been sent with no record of it here, by another application or before a restore. */
export const predatesOurRecords = (hendelse: Hendelse, { unknownUntil }: EventSituation): boolean =>
  !hendelse.isOnlyLink && (hendelse.importert ?? hendelse.opprettet) <= unknownUntil;

/**
 * The people whom FP-Sak is known to have been told of, when it answers that it already had the event's id. FP-Sak
 * keeps the first request under an id, and we may not know which request that was. So a person counts only if every
 * request that may have been the first named them. Pass the situation as it was before the call.
 */
export function aktoerIderConfirmedByDuplicateAnswer(situation: EventSituation): string[] {
  const { hendelse } = situation;
  const couldBeFirst = ({ nummer, avsender }: Delivery): boolean =>
    nummer === hendelse.levering && avsender !== 'SKYGGE';
  const earlier = hendelse.deliveries.filter(couldBeFirst);
  const firstIsUnknown = earlier.length === 0 || predatesOurRecords(hendelse, situation);
  // If FP-Sak has answered for this id before, the new answer tells nothing more about the first request.
  if (firstIsUnknown || earlier.some(({ svar }) => svar !== null)) return [];
  return aktoerIderForNextDelivery(hendelse).filter((aktoerId) =>
    earlier.every(({ aktoerIder }) => aktoerIder.includes(aktoerId)),
  );
}
