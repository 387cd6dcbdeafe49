// What becomes of each message when a pass ends: it is done, tried again, or parked as a dead letter.

import type { InboxMessageBody } from './recipients';
import type { KafkaRecordStamp } from './common/messages';
import type { EpochMillis } from './common/time';

/** An error. It is `final` if trying again with the same input cannot help. */
export type PossiblyFinalError = Error & { final?: boolean };

/** A message in a pass. */
export interface InboxMessage {
  readonly melding: InboxMessageBody;
  readonly stempel: KafkaRecordStamp;
  /** When the message was sent, which is the time of the orders that it gives. */
  readonly tid: EpochMillis;
  /**
   * `live` is an ordinary message, and `replay` is a dead letter that is being tried again. `parked` is a dead letter
   * that nobody has asked to replay. It is in the pass so that it can be deleted if the pass does what it asked for.
   */
  readonly role: 'live' | 'replay' | 'parked';
  /** No pass has taken it before. */
  readonly fresh: boolean;
}

/** What happened when a recipient acted. An empty outcome means that every message is done. */
export interface PassFailures {
  /** What went wrong for all the messages. */
  failure?: PossiblyFinalError;
  /** What went wrong for one of them alone. */
  failed?: ReadonlyMap<object, PossiblyFinalError>;
  /** Patches that Oppgave refused. */
  refusals?: readonly PossiblyFinalError[];
  /** The `parked` dead letters that must stay, since only their own replay does what they ask for. */
  skipped?: readonly object[];
}

/** As much of a message as its fate depends on. `aarsak` is why a dead letter was parked. */
type Judged = Pick<InboxMessage, 'role'> & { aarsak: string | null };

export type MessageFateAfterPass =
  { is: 'done' | 'unchanged' } | { is: 'retried' | 'parked'; error: PossiblyFinalError };

/** On the last attempt, when Temporal has no retries left, a message that fails is parked. */
export function decideMessageFate(
  message: Judged,
  all: Judged[],
  outcome: PassFailures,
  lastAttempt: boolean,
): MessageFateAfterPass {
  const { failure = outcome.failed?.get(message), refusals = [], skipped = [] } = outcome;
  if (message.role === 'parked')
    return { is: skipped.includes(message) || failure || refusals.length > 0 ? 'unchanged' : 'done' };

  // If Oppgave's refusal already has a dead letter, a new message is not parked for the same refusal.
  const told = message.role === 'live' ? all.map(({ aarsak }) => aarsak) : [];
  const error = failure ?? refusals.find((refusal) => !told.includes(refusal.message));
  if (!error) return { is: 'done' };
  // A pass that has only dead letters gets one attempt, since replays have a schedule of their own.
  const retried = !error.final && !lastAttempt && all.some(({ role }) => role === 'live');
  return { is: retried ? 'retried' : 'parked', error };
}
