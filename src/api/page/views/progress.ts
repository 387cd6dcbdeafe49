// How the work for a journalpost or a behandling is going, in words.

import { createBooleanFilterLabeller } from '../parts/filter';
import type { StatusColour } from '../words';

export interface RecipientProgressJson {
  sisteFeil: string | null;
  underveis: boolean;
}

/** Undefined when the work is at rest. */
export function failingOrWaitingBadge({
  sisteFeil,
  underveis,
}: RecipientProgressJson): [StatusColour, string] | undefined {
  if (sisteFeil) return ['bad', `Failing with ${sisteFeil}`];
  return underveis ? ['held', 'Queued, to be brought in step'] : undefined;
}

/** The filters that both lists have. */
export const RECIPIENT_FILTER_LABELS = {
  oppgaveId: (id: string) => `With oppgave ${id}`,
  feiler: createBooleanFilterLabeller('Failing', 'Not failing'),
  sisteFeil: (cause: string) => `Failing with ${cause}`,
  avvik: createBooleanFilterLabeller('With a difference', 'Without a difference'),
};
