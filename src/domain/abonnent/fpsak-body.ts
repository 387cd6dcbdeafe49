import type { Hendelse, Delivery } from './hendelse';
import { hasRule, EVENT_TYPE_RULES } from './verification';

/** What FP-Sak is told. */
export type FpSakBody = Record<string, unknown> & { id: string };

/** FP-Sak registers an id once. The first id's format is fp-mottak's, so that holds across a cut-over. */
export function bodyFor(
  { type, hendelseId, endringstype }: Hendelse,
  { nummer, aktoerIder, dato }: Pick<Delivery, 'nummer' | 'aktoerIder' | 'dato'>,
): FpSakBody {
  // An event without a rule is never sent. Drift can still see what a newer release sent, under our own names.
  const names = hasRule(type) ? EVENT_TYPE_RULES[type].fpsak : { type, aktoerer: 'aktoerIder', dato: 'dato' };
  return {
    '@type': names.type,
    id: `${names.type}_${hendelseId}${nummer > 1 ? `_${nummer}` : ''}`,
    endringstype,
    [names.aktoerer]: aktoerIder.map((aktørId) => ({ aktørId })),
    [names.dato]: dato ?? undefined,
  };
}
