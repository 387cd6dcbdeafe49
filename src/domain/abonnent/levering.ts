import type { Hendelse } from './hendelse';
import { REGLER } from './regler';

/** What FP-Sak is told. */
export type Levering = Record<string, unknown> & { id: string };

export const mottakere = ({ aktoerIder, sendesIgjen, registrertFor }: Hendelse): string[] =>
  aktoerIder.filter((aktoerId) => sendesIgjen !== 'BARE_NYE' || !registrertFor.includes(aktoerId));

/** FP-Sak registers an id once. The first id's format is fp-mottak's, so that holds across a cut-over. */
export function leveringFor(hendelse: Hendelse): Levering {
  const { type, hendelseId, levering, endringstype, dato } = hendelse;
  const names = REGLER[type].fpsak;
  return {
    '@type': names.type,
    id: `${names.type}_${hendelseId}${levering > 1 ? `_${levering}` : ''}`,
    endringstype,
    [names.aktoerer]: mottakere(hendelse).map((aktørId) => ({ aktørId })),
    [names.dato]: dato ?? undefined,
  };
}
