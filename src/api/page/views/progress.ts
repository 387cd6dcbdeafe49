// How the work for a journalpost or a behandling is going, in words.

import { either } from '../parts/filter';
import type { Tone } from '../words';

export interface Progress {
  sisteFeil: string | null;
  underveis: boolean;
}

/** Undefined when the work is at rest. */
export function stateOfWork({ sisteFeil, underveis }: Progress): [Tone, string] | undefined {
  if (sisteFeil) return ['bad', `Failing with ${sisteFeil}`];
  return underveis ? ['held', 'Queued, to be brought in step'] : undefined;
}

/** The filters that both lists have. */
export const SHARED_CONDITIONS = {
  oppgaveId: (id: string) => `With oppgave ${id}`,
  feiler: either('Failing', 'Not failing'),
  sisteFeil: (cause: string) => `Failing with ${cause}`,
  avvik: either('With a difference', 'Without a difference'),
};
