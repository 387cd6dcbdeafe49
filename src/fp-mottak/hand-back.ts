import pg from 'pg';
import type { Config } from '../config';
import type { Hendelse } from '../domain/abonnent/hendelse';
import { mustBeRead, rewindTo } from './rules/hand-back';
import { createCore } from '../flows/core';
import { type Settled, settledSince, unfinishedIds } from './store/hand-back';
import { loadSituasjon } from '../store/abonnent/situasjon';
import type { Sql } from '../store/database';
import { print } from '../commands/command';
import { abonnentSettings } from './command';

/** fp-mottak ignores an event whose id it has a row for. */
const insertOf = ({ hendelseId, type, endringstype }: Settled): string =>
  'INSERT INTO inngaaende_hendelse (hendelse_id, type, haandtert_status) ' +
  `VALUES (${pg.escapeLiteral(hendelseId)}, ${pg.escapeLiteral(`PDL_${type}_${endringstype}`)}, 'HÅNDTERT') ` +
  'ON CONFLICT DO NOTHING;';

/** SQL for fp-mottak's database. It ends by printing the instant that fp-mottak is to read from. */
async function handBackScript(sql: Sql, now: Date): Promise<string> {
  const toRead: Hendelse[] = [];
  for (const id of await unfinishedIds(sql)) {
    const situasjon = await loadSituasjon(sql, id);
    if (situasjon) toRead.push(...mustBeRead(situasjon));
  }
  const fra = rewindTo(toRead, now);
  const ids = [...new Set(toRead.map(({ hendelseId }) => hendelseId))];
  const settled = await settledSince(sql, fra, ids);
  return [
    "SET client_encoding = 'UTF8';",
    'BEGIN;',
    '-- An unfinished row would hold up its corrections and annulments for good.',
    "DELETE FROM inngaaende_hendelse WHERE haandtert_status <> 'HÅNDTERT';",
    `-- Of what it will read again, hendelsesflyt has settled these ${settled.length}, and leaves it ${ids.length}.`,
    ...settled.map(insertOf),
    'COMMIT;',
    `SELECT 'Move the offsets to ${fra.toISOString()}';`,
  ].join('\n');
}

/** `hendelsesflyt hand-back`: prints what fp-mottak needs in order to take over again. It changes nothing. */
export async function runHandBack(config: Config): Promise<number> {
  abonnentSettings(config);
  const { db, clock } = createCore(config);
  const script = await db.longTransaction(async (sql) => {
    // The flow runs meanwhile, and an event must not be seen first as unfinished and then as finished.
    await sql('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
    return handBackScript(sql, clock());
  });
  await print(script);
  return 0;
}
