import type { MessageBody } from './recipients';
import type { RecordStamp } from './shared/messages';
import type { Instant } from './shared/time';

/** `final` when the same input will meet it every time. */
export type Setback = Error & { final?: boolean };

/** A message in a pass. */
export interface Message {
  readonly melding: MessageBody;
  readonly stempel: RecordStamp;
  /** When it was said, which is the time of the orders that it gives. */
  readonly tid: Instant;
  /** A dead letter is `parked` when it only rides along, and `replay` when it was put in line. */
  readonly role: 'live' | 'replay' | 'parked';
  /** No pass has taken it before. */
  readonly fresh: boolean;
}

/** What happened when a recipient acted. Nothing at all means that every message is done. */
export interface Outcome {
  /** What went wrong for all the messages. */
  failure?: Setback;
  /** What went wrong for one of them alone. */
  failed?: ReadonlyMap<object, Setback>;
  /** Patches that Oppgave refused. */
  refusals?: readonly Setback[];
  /** Dead letters that rode along, and ask for something that only their own replay does. */
  skipped?: readonly object[];
}

/** As much of a message as its fate depends on. `aarsak` is why a dead letter was parked. */
type Judged = Pick<Message, 'role'> & { aarsak: string | null };

export type Fate = { is: 'done' | 'unchanged' } | { is: 'retried' | 'parked'; error: Setback };

/** `lastAttempt` when Temporal has no retries left. */
export function fateOf(message: Judged, all: Judged[], outcome: Outcome, lastAttempt: boolean): Fate {
  const { failure = outcome.failed?.get(message), refusals = [], skipped = [] } = outcome;
  if (message.role === 'parked')
    return { is: skipped.includes(message) || failure || refusals.length > 0 ? 'unchanged' : 'done' };

  // A refusal that a dead letter already tells of parks nothing more.
  const told = message.role === 'live' ? all.map(({ aarsak }) => aarsak) : [];
  const error = failure ?? refusals.find((refusal) => !told.includes(refusal.message));
  if (!error) return { is: 'done' };
  // Replays by themselves get one attempt.
  const retried = !error.final && !lastAttempt && all.some(({ role }) => role === 'live');
  return { is: retried ? 'retried' : 'parked', error };
}
