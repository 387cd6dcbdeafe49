import type { Melding, Stempel } from './melding';

/** `final` when the same input will meet it every time. */
type Setback = Error & { final?: boolean };

/** A message in a pass. */
export interface Message {
  /** Null for a dead letter whose payload is no longer a message for this recipient. */
  melding: Melding | null;
  stempel: Stempel;
  /** A dead letter is `parked` when it only rides along, and `replay` when it was put in line. */
  role: 'live' | 'replay' | 'parked';
  /** Why a dead letter was parked. */
  aarsak: string | null;
  /** What went wrong for this message alone: its check, its saker, or the oppgave that it names. */
  failure?: Setback;
}

/** A pass's messages, and what went wrong for all of them. */
export interface Outcome {
  messages: Message[];
  failures: Setback[];
  /** Patches that Oppgave refused, by oppgave id. */
  refusals: Map<number, Setback>;
  /** Temporal has no retries left. */
  lastAttempt?: true;
}

export type Fate = { is: 'done' | 'unchanged' } | { is: 'retried' | 'parked'; error: Setback };

export function fateOf(message: Message, { messages, failures, refusals, lastAttempt }: Outcome): Fate {
  const { melding, role } = message;
  const failure = failures[0] ?? message.failure;
  if (role === 'parked') {
    // No later message asks for a journalføring's BEH_SAK, so it waits for its own replay.
    const waits = melding?.kind === 'journalpost' && melding.journalfoering;
    return { is: waits || failure || refusals.size > 0 ? 'unchanged' : 'done' };
  }
  // A refusal that a dead letter already tells of parks nothing more.
  const told = role === 'live' ? messages.map(({ aarsak }) => aarsak) : [];
  const error = failure ?? [...refusals.values()].find((refusal) => !told.includes(refusal.message));
  if (!error) return { is: 'done' };
  // Replays by themselves get one attempt.
  const retried = !error.final && !lastAttempt && messages.some((other) => other.role === 'live');
  return { is: retried ? 'retried' : 'parked', error };
}
