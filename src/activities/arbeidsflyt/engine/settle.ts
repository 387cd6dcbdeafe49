import { decideMessageFate } from '../../../domain/arbeidsflyt/fate';
import type { RecipientTimelineEntry } from '../../../domain/arbeidsflyt/common/timeline';
import { safeErrorMessage, Failure } from '../../../runtime/failure';
import {
  markInboxMessagesFinished,
  keepMessagesAsShadowDifference,
  loadKafkaRecordOfMessage,
  type TakenInboxMessage,
} from '../../../store/arbeidsflyt/inbox';
import { addRecipientTimelineEntry } from '../../../store/arbeidsflyt/timeline';
import { deleteDeadLetter, parkDeadLetters, recordFailedDeadLetterReplay } from '../../../store/dead-letters';
import { log } from '../../../telemetry/log';
import type { PassResult } from '../contract';
import type { PassEngineDependencies } from '.';
import type { RecipientActionResult } from './recipient';

export interface PassToSettle {
  mottaker: string;
  messages: TakenInboxMessage[];
  /** What a pass that only compares would have written. */
  noted?: RecipientTimelineEntry[];
  /** Temporal has no retries left. */
  lastAttempt?: boolean;
}

const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

/** Gives each message its fate, in one transaction with the recipient's state. Throws if Temporal is to retry the pass. */
export async function settleMessagesAfterPass(
  { db, schedulerMaxRetry, clock }: PassEngineDependencies,
  { mottaker, messages, noted, lastAttempt = false }: PassToSettle,
  acted: RecipientActionResult,
): Promise<PassResult> {
  const failed = new Map(acted.failed);
  for (const message of messages)
    if (!message.melding) failed.set(message, new Failure('PAYLOAD_CHANGED', 'while its replay was in line'));
  const fates = messages.map((message) => ({
    ...message,
    ...decideMessageFate(message, messages, { ...acted, failed }, lastAttempt),
  }));
  const handled = fates.filter(({ is }) => is === 'done');
  const owed = stillOwed(handled, noted ?? []);
  const done = handled.filter((message) => !owed.includes(message));
  const parked = fates.flatMap((fate) => (fate.is === 'parked' ? fate : []));
  const cause = [...new Set(parked.map(({ error }) => safeErrorMessage(error)))].join('; ');

  await db.transaction(async (sql) => {
    const tell = (hva: string, tekst: string): Promise<void> =>
      addRecipientTimelineEntry(sql, mottaker, clock(), { hva, tekst });
    for (const message of parked) {
      const { deadLetterId, error, avslag } = message;
      const why = {
        aarsak: safeErrorMessage(error),
        retry: !error.final,
        avslag: Failure.answerOf(error) ?? avslag ?? undefined,
      };
      if (deadLetterId) await recordFailedDeadLetterReplay(sql, deadLetterId, why, schedulerMaxRetry);
      const record = !deadLetterId && (await loadKafkaRecordOfMessage(sql, message));
      if (record) await parkDeadLetters(sql, 'arbeidsflyt', [{ record, ...why }], mottaker);
    }
    await markInboxMessagesFinished(sql, [...done, ...parked], {
      enig: noted !== undefined && parked.length === 0,
    });
    if (noted && (await keepMessagesAsShadowDifference(sql, owed, noted)))
      await tell('AVVIK', noted.map(({ tekst }) => tekst).join('. '));
    for (const { deadLetterId } of done) if (deadLetterId) await deleteDeadLetter(sql, deadLetterId);
    await acted.save?.(sql);
    const replayed = done.filter(({ deadLetterId }) => deadLetterId).length;
    if (replayed > 0) await tell('OMSPILL', `The replay of ${count(replayed, 'dead letter')} went through`);
    const what = parked.every(({ deadLetterId }) => deadLetterId)
      ? `${count(parked.length, 'replay')} failed`
      : `Parked ${count(parked.length, 'message')}`;
    if (cause) await tell('PARKERT', `${what}: ${cause}`);
  });
  if (cause) log.error({ cause, count: parked.length }, 'Messages were parked');

  for (const fate of fates) if (fate.is === 'retried') throw fate.error;
  return cause ? 'PARKERT' : 'FERDIG';
}

/**
 * The messages that a shadow keeps for the take-over, since they may be the reason for a write that it has listed.
 * An event about an oppgave that needs no write is not kept, unless the pass has no other message.
 */
function stillOwed<M extends TakenInboxMessage>(messages: M[], noted: RecipientTimelineEntry[]): M[] {
  if (noted.length === 0) return [];
  const owed = messages.filter(
    ({ melding }) =>
      melding?.kind !== 'oppgave' || noted.some(({ oppgaveId }) => oppgaveId === melding.oppgaveId),
  );
  return owed.length > 0 ? owed : messages;
}
