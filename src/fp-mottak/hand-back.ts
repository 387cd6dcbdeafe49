import { printToStdout } from '../commands/command';
import { requireReadyForHandBack } from '../commands/standstill';
import type { ServiceConfig } from '../config';
import { createSharedServices } from '../flows/core';
import { NonRetryableFailure } from '../runtime/failure';
import { loadEventSituation } from '../store/abonnent/situation';
import type { Sql } from '../store/database';
import { countDeadLetters } from '../store/dead-letters';
import { loadFlowState } from '../store/flow-state';
import { requireAbonnentSettings } from './command';
import { handBackClosingSql, handBackInsertSql, handBackOpeningSql } from './hand-back-script';
import {
  HAND_BACK_AS_FINISHED,
  decideEventHandBack,
  toFpMottakEventRow,
  type FpMottakEventRow,
  FP_MOTTAK_HENDELSE_TYPES,
} from './rules/hand-back';
import { eventsToHandBack, lastImportTime, firstUnstoredOffsets } from './store/hand-back';

/** Writes the rows for fp-mottak a batch at a time, and returns a report for the operators that names no person. */
async function handBackEvents(
  sql: Sql,
  now: Date,
  write: (rows: FpMottakEventRow[]) => Promise<unknown>,
): Promise<string> {
  const counts = { sent: 0, ended: 0, unfinished: 0 };
  const warnings: string[] = [];
  for await (const batch of eventsToHandBack(sql, now)) {
    const rows: FpMottakEventRow[] = [];
    for (const hendelse of batch) {
      const { hendelseId, type, endringstype, utfall } = hendelse;
      const situation = utfall === null && (await loadEventSituation(sql, hendelseId));
      const how = situation ? decideEventHandBack(situation) : HAND_BACK_AS_FINISHED;
      if (how.warning) warnings.push(`${hendelseId}  ${type} ${endringstype}  ${how.warning}`);
      if (!FP_MOTTAK_HENDELSE_TYPES.includes(type)) continue;
      const row = toFpMottakEventRow(hendelse, how);
      counts[row.sendt_tid ? 'sent' : how.status === 'HÅNDTERT' ? 'ended' : 'unfinished']++;
      rows.push(row);
    }
    if (rows.length > 0) await write(rows);
  }
  const deadLetters = await countDeadLetters(sql, { flyter: ['abonnent'] });
  if (deadLetters > 0) warnings.push(`Dead letters, which fp-mottak will not read: ${deadLetters}`);
  return [
    `For fp-mottak: ${counts.unfinished} to finish, ${counts.sent} sent, and ${counts.ended} ended without sending.`,
    warnings.length > 0 ? 'Finish or discard these here first:' : 'Nothing needs to be finished here.',
    ...warnings,
  ].join('\n');
}

/** `hendelsesflyt hand-back`: prints the SQL that lets fp-mottak take over again. It changes nothing here. */
export async function runHandBackToFpMottak(config: ServiceConfig, dryRun: boolean): Promise<number> {
  const { TOPIC_LEESAH } = requireAbonnentSettings(config);
  if (!dryRun && process.stdout.isTTY)
    throw new NonRetryableFailure(
      'BAD_INPUT',
      'the script holds personal data, so pipe it to psql. Try --dry-run first',
    );
  const { db, clock } = createSharedServices(config);
  await db.longTransaction(async (sql) => {
    // Intake goes on meanwhile, and the events and the offsets must be from the same moment.
    await sql('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
    const now = clock();
    const flow = await loadFlowState(sql, 'abonnent');
    if (flow.mode !== 'LIVE')
      throw new NonRetryableFailure(
        'NOT_IMPORTED',
        'abonnent has not taken over, so there is nothing to hand back',
      );
    if (dryRun) return printToStdout(await handBackEvents(sql, now, () => Promise.resolve()));
    requireReadyForHandBack(flow);

    await printToStdout(handBackOpeningSql(await lastImportTime(sql)));
    const report = await handBackEvents(sql, now, (rows) => printToStdout(handBackInsertSql(rows)));
    await printToStdout(
      handBackClosingSql(
        now,
        await firstUnstoredOffsets(sql, `${config.core.KAFKA_GROUP_ID}-abonnent`, TOPIC_LEESAH),
      ),
    );
    console.error(report);
  });
  return 0;
}
