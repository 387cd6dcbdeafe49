import type { Flyt } from '../domain/flyt';
import { only, type Sql } from './database';

/**
 * Records that a flow starts under a consumer group, and gives the time at which that first happened.
 * A new group marks a cut-over: `startPaused` applies, and another application may have delivered up to now.
 */
export async function registerFlyt(
  sql: Sql,
  flyt: Flyt,
  { gruppe, startPaused }: { gruppe: string; startPaused: boolean },
  now: Date,
): Promise<Date> {
  await sql(
    `WITH new_group AS (INSERT INTO kafka_gruppe VALUES ($2, $4) ON CONFLICT DO NOTHING RETURNING 1)
     INSERT INTO flyt (navn, pauset, foerst_konsumert) VALUES ($1, $3, $4)
     ON CONFLICT (navn) DO UPDATE SET pauset = flyt.pauset OR $3, foerst_konsumert = greatest(flyt.foerst_konsumert, $4)
       WHERE EXISTS (SELECT FROM new_group)`,
    [flyt, gruppe, startPaused, now],
  );
  const query = 'SELECT foerst_startet AS started FROM kafka_gruppe WHERE gruppe = $1';
  return only(await sql<{ started: Date }>(query, [gruppe])).started;
}

export interface FlytState {
  pauset: boolean;
  foerstKonsumert: Date;
  spoltTilbake: Date | null;
}

export async function loadFlyt(sql: Sql, flyt: Flyt): Promise<FlytState> {
  const query = `SELECT pauset, foerst_konsumert AS "foerstKonsumert", spolt_tilbake AS "spoltTilbake"
    FROM flyt WHERE navn = $1`;
  return only(await sql<FlytState>(query, [flyt]));
}

export const erPauset = async (sql: Sql, flyt: Flyt): Promise<boolean> => (await loadFlyt(sql, flyt)).pauset;

export async function setPauset(sql: Sql, flyt: Flyt, pauset: boolean): Promise<void> {
  await sql('UPDATE flyt SET pauset = $2 WHERE navn = $1', [flyt, pauset]);
}

/** The database has gone back in time, and so no longer knows all that was sent before now. */
export async function spoltTilbake(sql: Sql, flyt: Flyt, now: Date): Promise<void> {
  await sql(
    'UPDATE flyt SET spolt_tilbake = $2, foerst_konsumert = greatest(foerst_konsumert, $2) WHERE navn = $1',
    [flyt, now],
  );
}
