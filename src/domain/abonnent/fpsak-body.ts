import type { Hendelse, Delivery } from './hendelse';
import { hasEventTypeRule, EVENT_TYPE_RULES } from './verification';

/** An event in the JSON form that FP-Sak receives. */
export type FpSakDeliveryBody = Record<string, unknown> & { id: string };

/**
 * FP-Sak ignores an id that it already has. An event's first id is the one that fp-mottak would give it, so an event
 * that both applications send during a switch is registered only once.
 */
export function fpSakDeliveryBodyFor(
  { type, hendelseId, endringstype }: Hendelse,
  { nummer, aktoerIder, dato }: Pick<Delivery, 'nummer' | 'aktoerIder' | 'dato'>,
): FpSakDeliveryBody {
  // After a rollback, a stored event may be of a type that this release has no rule for. Such an event is never sent,
  // but operators can still see what the newer release sent, under our own field names.
  const names = hasEventTypeRule(type)
    ? EVENT_TYPE_RULES[type].fpsak
    : { type, aktoerer: 'aktoerIder', dato: 'dato' };
  return {
    '@type': names.type,
    id: `${names.type}_${hendelseId}${nummer > 1 ? `_${nummer}` : ''}`,
    endringstype,
    [names.aktoerer]: aktoerIder.map((aktørId) => ({ aktørId })),
    [names.dato]: dato ?? undefined,
  };
}
