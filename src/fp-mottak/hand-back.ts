import { print } from '../commands/command';
import { requireStandstill } from '../commands/standstill';
import type { Config } from '../config';
import { createCore } from '../flows/core';
import { FinalFailure } from '../runtime/failure';
import { loadSituation } from '../store/abonnent/situation';
import type { Sql } from '../store/database';
import { countDeadLetters } from '../store/dead-letters';
import { loadFlowState } from '../store/flow-state';
import { abonnentSettings } from './command';
import { closing, insertOf, opening } from './hand-back-script';
import { FINISHED, handOver, theirRow, type TheirRow, TYPES_OF_FP_MOTTAK } from './rules/hand-back';
import { eventsToHandBack, lastImport, nextOffsets } from './store/hand-back';

/** Writes the rows for fp-mottak a batch at a time, and returns a report for the operators that names no person. */
async function handBackEvents(
  sql: Sql,
  now: Date,
  write: (rows: TheirRow[]) => Promise<unknown>,
): Promise<string> {
  const counts = { sent: 0, ended: 0, unfinished: 0 };
  const warnings: string[] = [];
  for await (const batch of eventsToHandBack(sql, now)) {
    const rows: TheirRow[] = [];
    for (const hendelse of batch) {
      const { hendelseId, type, endringstype, utfall } = hendelse;
      const situation = utfall === null && (await loadSituation(sql, hendelseId));
      const how = situation ? handOver(situation) : FINISHED;
      if (how.warning) warnings.push(`${hendelseId}  ${type} ${endringstype}  ${how.warning}`);
      if (!TYPES_OF_FP_MOTTAK.includes(type)) continue;
      const row = theirRow(hendelse, how);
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
export async function runHandBack(config: Config, dryRun: boolean): Promise<number> {
  const { TOPIC_LEESAH } = abonnentSettings(config);
  if (!dryRun && process.stdout.isTTY)
    throw new FinalFailure(
      'BAD_INPUT',
      'the script holds personal data, so pipe it to psql. Try --dry-run first',
    );
  const { db, clock } = createCore(config);
  await db.longTransaction(async (sql) => {
    // Intake goes on meanwhile, and the events and the offsets must be from the same moment.
    await sql('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
    const now = clock();
    const flow = await loadFlowState(sql, 'abonnent');
    if (flow.mode !== 'LIVE')
      throw new FinalFailure('NOT_IMPORTED', 'abonnent has not taken over, so there is nothing to hand back');
    if (dryRun) return print(await handBackEvents(sql, now, () => Promise.resolve()));
    requireStandstill(flow);

    await print(opening(await lastImport(sql)));
    const report = await handBackEvents(sql, now, (rows) => print(insertOf(rows)));
    await print(closing(now, await nextOffsets(sql, `${config.core.KAFKA_GROUP_ID}-abonnent`, TOPIC_LEESAH)));
    console.error(report);
  });
  return 0;
}
