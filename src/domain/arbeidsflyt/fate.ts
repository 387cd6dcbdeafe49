import type { Melding, Stempel } from './melding';

/** A message in a pass. */
export interface Message {
  /** Null for a dead letter whose payload is no longer a message for this recipient. */
  melding: Melding | null;
  stempel: Stempel;
  /** A dead letter is `parked` when it only rides along, and `replay` when it was put in line. */
  role: 'live' | 'replay' | 'parked';
  /** Why a dead letter was parked. */
  aarsak: string | null;
}

/** `final` when the same input will meet it every time. */
type Setback = Error & { final?: boolean };

/** What went wrong in a pass. */
export interface Outcome {
  /** They concern every message. */
  failures: Setback[];
  /** They concern one message: its check, its saker, or the oppgave that it names. */
  own: Map<Message, Setback>;
  /** Patches that Oppgave refused, by oppgave id. */
  refusals: Map<number, Setback>;
  /** Temporal has no retries left. */
  lastAttempt?: true;
}

export const emptyOutcome = (): Outcome => ({ failures: [], own: new Map(), refusals: new Map() });

export type Fate = { is: 'done' | 'unchanged' } | { is: 'retried' | 'parked'; error: Setback };

/** What becomes of one of a pass's messages. */
export function fateOf(message: Message, all: Message[], outcome: Outcome): Fate {
  const { melding, role } = message;
  const refusals = [...outcome.refusals.values()];
  const failure = outcome.failures[0] ?? outcome.own.get(message);
  if (role === 'parked') {
    // No later message asks for a journalføring's BEH_SAK, so it waits for its own replay.
    const waits = !melding || (melding.kind === 'journalpost' && melding.journalfoering);
    return { is: waits || failure || refusals.length > 0 ? 'unchanged' : 'done' };
  }
  // A refusal that a dead letter already tells of parks nothing more.
  const untold = refusals.find(
    (refusal) => role === 'replay' || !all.some(({ aarsak }) => aarsak === refusal.message),
  );
  const error = failure ?? untold;
  if (!error) return { is: 'done' };
  // Replays by themselves get one attempt.
  const retried = !error.final && !outcome.lastAttempt && all.some((other) => other.role === 'live');
  return { is: retried ? 'retried' : 'parked', error };
}
