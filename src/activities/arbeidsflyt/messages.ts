// How every pass begins and ends, be it for a journalpost or for an oppgave.

import { emptyOutcome, fateOf, type Outcome } from '../../domain/arbeidsflyt/fate';
import { causeOf, Failure } from '../../runtime/failure';
import { finish, take, type Taken } from '../../store/arbeidsflyt/inbox';
import { addLinje } from '../../store/arbeidsflyt/poster';
import type { Sql } from '../../store/database';
import { deleteDeadLetter, park, replayFailed } from '../../store/dead-letters';
import { log } from '../../telemetry/log';
import type { PassResult } from './contract';
import type { Dependencies } from './dependencies';

/** What waits for a recipient, with its dead letters as the table shows them now. None if nothing waits. */
export async function takeMessages(
  { db, reread }: Dependencies,
  mottaker: string,
  outcome: Outcome,
): Promise<Taken[]> {
  const messages = await take(db.sql, mottaker);
  for (const message of messages) {
    message.melding ??= reread(message.record, mottaker);
    if (!message.melding)
      outcome.own.set(message, new Failure('PAYLOAD_CHANGED', 'while its replay was in line'));
  }
  return messages.every(({ role }) => role === 'parked') ? [] : messages;
}

/** Gives each message its fate, in one transaction with `savePost`. Throws if Temporal is to retry the pass. */
export async function settle(
  pass: Dependencies & { messages: Taken[]; outcome: Outcome },
  mottaker: string,
  savePost?: (sql: Sql) => Promise<void>,
): Promise<PassResult> {
  const { db, messages, outcome, schedulerMaxRetry, clock } = pass;
  const fates = messages.map((message) => ({ ...message, ...fateOf(message, messages, outcome) }));
  const done = fates.filter(({ is }) => is === 'done');
  const parked = fates.flatMap((fate) => (fate.is === 'parked' ? fate : []));
  const cause = [...new Set(parked.map(({ error }) => causeOf(error)))].join('; ');

  await db.transaction(async (sql) => {
    await finish(sql, [...done, ...parked]);
    for (const { deadLetterId } of done) if (deadLetterId) await deleteDeadLetter(sql, deadLetterId);
    for (const { deadLetterId, record, error } of parked) {
      const why = { aarsak: causeOf(error), retry: !error.final };
      if (deadLetterId) await replayFailed(sql, deadLetterId, why, schedulerMaxRetry);
      else await park(sql, 'arbeidsflyt', [{ record, ...why }], mottaker);
    }
    await savePost?.(sql);
    if (cause)
      await addLinje(sql, mottaker, clock(), {
        hva: 'PARKERT',
        tekst: `${parked.length} message(s) parked: ${cause}`,
      });
  });
  if (cause) log.error({ cause, count: parked.length }, 'Messages were parked');

  for (const fate of fates) if (fate.is === 'retried') throw fate.error;
  return cause ? 'PARKERT' : 'FERDIG';
}

/** For the messages that a pass has failed on when Temporal gives up. */
export async function parkTaken(dependencies: Dependencies, mottaker: string, aarsak: string): Promise<void> {
  const messages = await take(dependencies.db.sql, mottaker, ['TATT']);
  const outcome: Outcome = { ...emptyOutcome(), failures: [new Failure(aarsak)], lastAttempt: true };
  await settle({ ...dependencies, messages, outcome }, mottaker);
}
