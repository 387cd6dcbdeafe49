// How every pass begins and ends, be it for a journalpost or for an oppgave.

import { fateOf } from '../../domain/arbeidsflyt/fate';
import type { OppgaveMelding } from '../../domain/arbeidsflyt/melding';
import { causeOf, Failure } from '../../runtime/failure';
import { finish, keepAsDifference, take } from '../../store/arbeidsflyt/inbox';
import { addLinje } from '../../store/arbeidsflyt/poster';
import type { Sql } from '../../store/database';
import { deleteDeadLetter, park, replayFailed } from '../../store/dead-letters';
import { loadFlyt, requireMode } from '../../store/flyt';
import { log } from '../../telemetry/log';
import type { PassResult } from './contract';
import type { Dependencies, Pass } from './dependencies';
import { stillOwed } from './shadow';

/** Takes what waits for a recipient, with its dead letters as the table shows them now. None if nothing waits. */
export async function begin(
  dependencies: Dependencies,
  mottaker: string,
  statuses?: string[],
): Promise<Pass> {
  const flyt = await loadFlyt(dependencies.db.sql, 'arbeidsflyt');
  const compares = flyt.skygge || flyt.etterSkygge;
  if (!compares) requireMode(flyt, !dependencies.writer);
  const writer = compares ? null : dependencies.writer;

  const taken = await take(dependencies.db.sql, mottaker, statuses);
  const messages = taken.every(({ role }) => role === 'parked') ? [] : taken;
  for (const message of messages) {
    message.melding ??= dependencies.reread(message.record, mottaker);
    if (!message.melding) message.failure = new Failure('PAYLOAD_CHANGED', 'while its replay was in line');
  }
  return {
    ...dependencies,
    flyt,
    writer,
    mottaker,
    messages,
    skrivinger: [],
    failures: [],
    refusals: new Map(),
  };
}

export const oppgaveMeldinger = ({ messages }: Pass): OppgaveMelding[] =>
  messages.flatMap(({ melding }) => (melding?.kind === 'oppgave' ? melding : []));

/** Gives each message its fate, in one transaction with `savePost`. Throws if Temporal is to retry the pass. */
export async function settle(pass: Pass, savePost?: (sql: Sql) => Promise<void>): Promise<PassResult> {
  const { db, mottaker, writer, skrivinger, schedulerMaxRetry, clock } = pass;
  const fates = pass.messages.map((message) => ({ ...message, ...fateOf(message, pass) }));
  const handled = fates.filter(({ is }) => is === 'done');
  const owed = stillOwed(handled, skrivinger);
  const done = handled.filter((message) => !owed.includes(message));
  const parked = fates.flatMap((fate) => (fate.is === 'parked' ? fate : []));
  const cause = [...new Set(parked.map(({ error }) => causeOf(error)))].join('; ');

  await db.transaction(async (sql) => {
    await finish(sql, [...done, ...parked], { enig: !writer && parked.length === 0 });
    if (await keepAsDifference(sql, owed, skrivinger)) {
      await addLinje(sql, mottaker, clock(), {
        hva: 'AVVIK',
        tekst: skrivinger.map(({ tekst }) => tekst).join('. '),
      });
    }
    for (const { deadLetterId } of done) if (deadLetterId) await deleteDeadLetter(sql, deadLetterId);
    for (const { deadLetterId, record, error, avslag } of parked) {
      const why = {
        aarsak: causeOf(error),
        retry: !error.final,
        avslag: Failure.answerOf(error) ?? avslag ?? undefined,
      };
      if (deadLetterId) await replayFailed(sql, deadLetterId, why, schedulerMaxRetry);
      else await park(sql, 'arbeidsflyt', [{ record, ...why }], mottaker);
    }
    await savePost?.(sql);
    const tekst = `${parked.length} message(s) parked: ${cause}`;
    if (cause) await addLinje(sql, mottaker, clock(), { hva: 'PARKERT', tekst });
  });
  if (cause) log.error({ cause, count: parked.length }, 'Messages were parked');

  for (const fate of fates) if (fate.is === 'retried') throw fate.error;
  return cause ? 'PARKERT' : 'FERDIG';
}
