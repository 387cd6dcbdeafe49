import {
  type FlowStateChange,
  type FlowState,
  initialFlowState,
  flowMayWrite,
  type FlowPause,
  nextFlowState,
  type Watermarks,
} from '../domain/flow-state';
import type { FlowName } from '../domain/flow-names';
import { Failure } from '../runtime/failure';
import type { Database, Sql } from './database';

type Row = Pick<FlowState, 'mode'> & {
  pauses: (Omit<FlowPause, 'since'> & { since: string | null })[] | null;
  watermarks: Record<string, string> | null;
};

/** Undefined until the flow has been started or imported into. One statement reads it all, so the parts agree. */
export async function findFlowState(sql: Sql, flyt: FlowName): Promise<FlowState | undefined> {
  const [row] = await sql<Row>(
    `SELECT mode,
       (SELECT json_agg(json_build_object('cause', cause, 'since', since, 'pausedBy', paused_by, 'reason', reason)
          ORDER BY place) FROM flyt_pause WHERE flyt = $1) AS pauses,
       (SELECT json_object_agg(name, instant) FROM flyt_watermark WHERE flyt = $1) AS watermarks
     FROM flyt WHERE navn = $1`,
    [flyt],
  );
  if (!row?.watermarks) return undefined;
  const instants = Object.entries(row.watermarks).map(([name, instant]) => [name, new Date(instant)]);
  return {
    flyt,
    mode: row.mode,
    pauses: (row.pauses ?? []).map(({ since, ...pause }) => ({
      ...pause,
      since: since === null ? null : new Date(since),
    })),
    watermarks: Object.fromEntries(instants) as Watermarks,
  };
}

export async function loadFlowState(sql: Sql, flyt: FlowName): Promise<FlowState> {
  const state = await findFlowState(sql, flyt);
  if (!state) throw new Failure('FLOW_NOT_STARTED', `${flyt} has never been started on this database`);
  return state;
}

/** The flows that have been started or imported into. It works on the database of any release, and on an empty one. */
export async function listFlowsInDatabase(sql: Sql): Promise<FlowName[]> {
  if ((await sql("SELECT WHERE to_regclass('flyt') IS NOT NULL")).length === 0) return [];
  return (await sql<{ navn: FlowName }>('SELECT navn FROM flyt ORDER BY navn')).map(({ navn }) => navn);
}

/** Nothing else changes the flow's state until the transaction ends. */
export async function lockFlowState(transaction: Sql, flyt: FlowName): Promise<void> {
  await transaction('SELECT FROM flyt WHERE navn = $1 FOR NO KEY UPDATE', [flyt]);
}

/** The only writer of a flow's state. Gives the new state, which stays locked until the transaction ends. */
export async function changeFlowState(
  transaction: Sql,
  flyt: FlowName,
  event: FlowStateChange,
  now: Date,
): Promise<FlowState> {
  const initial = initialFlowState(flyt, now);
  await transaction('INSERT INTO flyt VALUES ($1, $2) ON CONFLICT DO NOTHING', [flyt, initial.mode]);
  await lockFlowState(transaction, flyt);
  const before = (await findFlowState(transaction, flyt)) ?? initial;
  const state = nextFlowState(before, event, now);
  await save(transaction, state);
  return state;
}

async function save(transaction: Sql, { flyt, mode, pauses, watermarks }: FlowState): Promise<void> {
  await transaction('DELETE FROM flyt_pause WHERE flyt = $1', [flyt]);
  await transaction(
    `WITH mode AS (
       UPDATE flyt SET mode = $2 WHERE navn = $1
     ), pauses AS (
       INSERT INTO flyt_pause SELECT $1, * FROM jsonb_to_recordset($3)
         AS pause (place integer, cause text, since timestamptz, "pausedBy" text, reason text)
     )
     INSERT INTO flyt_watermark SELECT $1, key, value::timestamptz FROM jsonb_each_text($4)
     ON CONFLICT (flyt, name) DO UPDATE SET instant = excluded.instant`,
    [flyt, mode, JSON.stringify(pauses.map((pause, place) => ({ ...pause, place }))), watermarks],
  );
}

/** During a deploy, a replica of the other kind may still run. It must leave the work to the new ones. */
export function requireSameShadowMode(flowIsShadow: boolean, replicaIsShadow: boolean): void {
  if (flowIsShadow !== replicaIsShadow)
    throw new Failure('WRONG_MODE', 'a replica with another SHADOW has started since this one');
}

/** The last check before a write to Oppgave. False unless the flow may write. The first write is noted. */
export async function beginOppgaveWriteIfAllowed(db: Database, flyt: FlowName): Promise<boolean> {
  const state = await loadFlowState(db.sql, flyt);
  if (state.watermarks.firstWrite) return flowMayWrite(state);
  return flowMayWrite(
    await db.transaction((sql) => changeFlowState(sql, flyt, { kind: 'write' }, new Date())),
  );
}

/** In milliseconds. Only for code that runs when TOPIC_BEHANDLING is set, since the start has then noted it. */
export async function firstStartWithSoknader(sql: Sql): Promise<number> {
  const instant = (await loadFlowState(sql, 'arbeidsflyt')).watermarks.firstStartWithSoknader;
  if (!instant) throw new Failure('FLOW_NOT_STARTED', 'arbeidsflyt has never been started with søknader');
  return instant.getTime();
}
