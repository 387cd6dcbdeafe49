import type { ResendMode } from '../domain/abonnent/hendelse';
import { onlyRow, type Sql } from './database';

/** An event or dead letter, and how many times drift had changed it when it was picked. */
export interface PlanItemWithVersion {
  id: string;
  versjon: number;
}

export interface PlanCounts {
  /** How many matches were left out because one plan takes only so many. */
  gjenstaar: number;
  /** Matches that were skipped, by the reason. */
  grunner: Record<string, number>;
  /** Events: those that were picked or changed, by type and endringstype. */
  fordeling?: Record<string, number>;
  /** Events that were not picked, and that are changed along with one that was. */
  foelgerMed?: string[];
}

export interface Plan {
  id: string;
  /** The route that made it, and that alone can carry it out. */
  handling: string;
  som: ResendMode | null;
  utloeper: Date;
  valgt: PlanItemWithVersion[];
  /** Null until it is carried out. */
  endret: string[] | null;
  tall: PlanCounts;
}

export async function insertPlan(sql: Sql, plan: Omit<Plan, 'id' | 'endret'>): Promise<Plan> {
  const { handling, som, utloeper, valgt, tall } = plan;
  const rows = await sql<{ id: string }>(
    `INSERT INTO plan (handling, som, utloeper, valgt, versjoner, tall) VALUES ($1, $2, $3, $4, $5, $6) RETURNING id`,
    [handling, som, utloeper, ...toIdAndVersionArrays(valgt), JSON.stringify(tall)],
  );
  return { ...plan, ...onlyRow(rows), endret: null };
}

/** The ids and the versions as two arrays, which is how SQL's `unnest` takes them. */
export const toIdAndVersionArrays = (valgt: PlanItemWithVersion[]): [ids: string[], versjoner: number[]] => [
  valgt.map(({ id }) => id),
  valgt.map(({ versjon }) => versjon),
];

const LOAD = `SELECT id, handling, som, utloeper, endret, tall,
    to_json(ARRAY(SELECT picked FROM unnest(valgt, versjoner) AS picked (id, versjon))) AS valgt
  FROM plan WHERE id = $1`;

export const loadPlan = async (sql: Sql, id: string): Promise<Plan | undefined> =>
  (await sql<Plan>(LOAD, [id]))[0];

/** Locks the plan. If another transaction is carrying it out, waits for that one and gives the plan as it was left. */
export const lockPlan = async (transaction: Sql, id: string): Promise<Plan | undefined> =>
  (await transaction<Plan>(`${LOAD} FOR UPDATE`, [id]))[0];

/** `versionsAfter` has the version that the plan left each changed event in, so that an undo can tell a later change. */
export async function markPlanCarriedOut(
  sql: Sql,
  { id, endret, tall }: Plan,
  versionsAfter?: number[],
): Promise<void> {
  const query = 'UPDATE plan SET endret = $2, versions_after = $3, tall = $4 WHERE id = $1';
  await sql(query, [id, endret, versionsAfter, JSON.stringify(tall)]);
}

/** Deletes up to `limit` plans that expired unused, or were carried out over a year ago, and returns how many. */
export async function purgePlans(sql: Sql, now: Date, limit: number): Promise<number> {
  const query = `DELETE FROM plan WHERE id IN (
    SELECT id FROM plan WHERE utloeper < $1 AND (endret IS NULL OR utloeper < $1::timestamptz - interval '1 year')
    LIMIT $2 FOR UPDATE SKIP LOCKED) RETURNING 1`;
  return (await sql(query, [now, limit])).length;
}
