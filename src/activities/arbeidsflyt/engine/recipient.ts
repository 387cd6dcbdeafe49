// What the engine asks of a recipient, and what it gives one.

import type { InboxMessage, PassFailures } from '../../../domain/arbeidsflyt/fate';
import type { OppgaveChangeMessage } from '../../../domain/arbeidsflyt/common/messages';
import type { EpochMillis } from '../../../domain/arbeidsflyt/common/time';
import type { Sql } from '../../../store/database';
import type { OppgaveOutlet } from './outlet';

export interface RecipientLoader {
  load(mottaker: string): Promise<LoadedRecipient>;
}

/** A recipient with its state. It throws `Overtaken` if somebody else has saved that since it was loaded. */
export interface LoadedRecipient {
  /**
   * Takes what the messages tell into the state, and saves it. It may be given the same message again.
   * Returns another recipient if the messages are for that one.
   */
  merge(messages: readonly InboxMessage[]): Promise<string | undefined>;
  /** Reads, decides and writes. All that waits has been merged, though it may be given only some of it. */
  act(pass: RecipientPassInput): Promise<RecipientActionResult>;
}

export interface RecipientPassInput {
  readonly messages: readonly InboxMessage[];
  /** Others wait, which are merged and will be given to a later pass. */
  readonly more: boolean;
  readonly outlet: OppgaveOutlet;
  /** What was said up to this time, somebody may have acted on without our having a record of it. */
  readonly unknownUntil: EpochMillis;
  /** The service's very first start. */
  readonly firstStart: Date | null;
}

export interface RecipientActionResult extends PassFailures {
  /** It has saved how far it got, and wants the same messages again. */
  unfinished?: boolean;
  /** Runs in the transaction that gives the messages their fates. */
  save?: (sql: Sql) => Promise<void>;
}

/** Somebody may have acted on this message without our having a record of it. Any dead letter may be half done. */
export const mayAlreadyBeHandled = (
  { tid, role }: InboxMessage,
  { unknownUntil }: Pick<RecipientPassInput, 'unknownUntil'>,
): boolean => tid <= unknownUntil || role !== 'live';

export const oppgaveEventsInMessages = (messages: readonly InboxMessage[]): OppgaveChangeMessage[] =>
  messages.flatMap(({ melding }) => (melding.kind === 'oppgave' ? melding : []));
