import type { Flyt } from '../domain/flyt';
import { Failure } from '../runtime/failure';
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
     ON CONFLICT (navn) DO UPDATE SET pauset = flyt.pauset OR $3,
       -- Before the very first start, only an import can have made the row, and that knows what was delivered.
       foerst_konsumert = CASE WHEN EXISTS (SELECT FROM kafka_gruppe WHERE gruppe LIKE '%-' || $1)
         THEN greatest(flyt.foerst_konsumert, $4) ELSE flyt.foerst_konsumert END
     WHERE EXISTS (SELECT FROM new_group)`,
    [flyt, gruppe, startPaused, now],
  );
  const query = 'SELECT foerst_startet AS started FROM kafka_gruppe WHERE gruppe = $1';
  return only(await sql<{ started: Date }>(query, [gruppe])).started;
}

/** A shadow that goes live is paused until drift lets it take over. One that goes back to shadow decides again. */
export async function enterMode(sql: Sql, flyt: Flyt, shadow: boolean): Promise<void> {
  await sql(
    'UPDATE flyt SET skygge = $2, pauset = NOT $2, etter_skygge = NOT $2 WHERE navn = $1 AND skygge <> $2',
    [flyt, shadow],
  );
}

/** During a deploy, a replica of the other kind may still run. It must leave the work to the new ones. */
export function requireMode({ skygge }: { skygge: boolean }, isShadow: boolean): void {
  if (skygge !== isShadow)
    throw new Failure('WRONG_MODE', 'a replica with another SHADOW has started since this one');
}

/** The last check before a write to Oppgave. False during a pause; otherwise it notes that this database has written. */
export async function beginWrite(sql: Sql, flyt: Flyt): Promise<boolean> {
  const allowed = await sql(
    `WITH allowed AS (SELECT navn FROM flyt WHERE navn = $1 AND NOT pauset AND NOT skygge),
       noted AS (UPDATE flyt SET har_skrevet = true WHERE navn IN (SELECT navn FROM allowed) AND NOT har_skrevet)
     SELECT FROM allowed`,
    [flyt],
  );
  return allowed.length > 0;
}

export const harSkrevet = async (sql: Sql, flyt: Flyt): Promise<boolean> =>
  (await sql('SELECT FROM flyt WHERE navn = $1 AND har_skrevet', [flyt])).length > 0;

/** Until `now`, somebody else may have done what this database has no record of. */
export async function knownOnlyFrom(sql: Sql, flyt: Flyt, now: Date): Promise<void> {
  await sql('UPDATE flyt SET foerst_konsumert = greatest(foerst_konsumert, $2) WHERE navn = $1', [flyt, now]);
}

export async function tookOver(sql: Sql, flyt: Flyt): Promise<void> {
  await sql('UPDATE flyt SET etter_skygge = false WHERE navn = $1', [flyt]);
}

export interface FlytState {
  skygge: boolean;
  /** It has been a shadow, and has not taken over yet. */
  etterSkygge: boolean;
  pauset: boolean;
  /** The very first start, under any consumer group. Null before it. */
  foerstStartet: Date | null;
  foerstKonsumert: Date;
  spoltTilbake: Date | null;
}

export async function loadFlyt(sql: Sql, flyt: Flyt): Promise<FlytState> {
  const query = `SELECT pauset, skygge, etter_skygge AS "etterSkygge", foerst_konsumert AS "foerstKonsumert", spolt_tilbake AS "spoltTilbake",
      (SELECT min(foerst_startet) FROM kafka_gruppe WHERE gruppe LIKE '%-' || navn) AS "foerstStartet"
    FROM flyt WHERE navn = $1`;
  return only(await sql<FlytState>(query, [flyt]));
}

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
