import {
  type ReopenOrResendObstacle,
  obstacleToReopening,
  obstacleToResending,
} from '../../domain/abonnent/discards';
import type { Hendelse, ResendMode } from '../../domain/abonnent/hendelse';
import { ChainLinks } from '../../domain/abonnent/chain-links';
import type { Sql } from '../database';
import { toIdAndVersionArrays, type PlanItemWithVersion } from '../plans';
import { type EventSearchCriteria, eventFilterWhereClause } from './queries';
import { lockEventsInIdOrder } from './change';
import { REOPENABLE_EVENT_SQL, RESENDABLE_EVENT_SQL, resendTimelineText } from './drift-transitions';
import { loadChains } from './situation';

/** Which events an action on many would take, and how many it would leave. */
export interface BulkEventSelection {
  /** The matches that are in the right state, up to the limit. Those that have been in it the longest come first. */
  valgt: (PlanItemWithVersion & Pick<Hendelse, 'type' | 'endringstype'>)[];
  gjenstaar: number;
  /** The matches in a wrong state, by that state. */
  grunner: Record<string, number>;
}

/** How many times the event has been discarded, reopened or sent again. */
const VERSION = `(SELECT count(*) FROM hendelse_tidslinje t WHERE t.hendelse_id = inngaaende_hendelse.hendelse_id
  AND (t.utfall = 'FORKASTET' OR hva IN ('GJENOPPTATT', 'SEND_IGJEN')))`;

interface Rules {
  /** One of the conditions in drift-transitions.ts. */
  requiredState: string;
  /** The action sends events under new ids, so an event whose id leaves no room for that is skipped. */
  needsNewId: boolean;
  /** Skips the events that drift has asked to send again in this way since then. */
  unlessResent?: { som: ResendMode; since: Date };
  /** Events to skip whatever their state, each with the reason. */
  skipped: Record<string, string>;
}

export async function selectEventsForPlan(
  sql: Sql,
  criteria: EventSearchCriteria,
  { requiredState, needsNewId, unlessResent, skipped }: Rules,
  limit: number,
): Promise<BulkEventSelection> {
  const { where, values: filterValues } = eventFilterWhereClause(criteria);
  const values = [
    ...filterValues,
    JSON.stringify(skipped),
    unlessResent && resendTimelineText(unlessResent.som),
    unlessResent?.since,
  ];
  const obstacle = `$${values.length - 2}::jsonb ->> hendelse_id`;
  const recently = `(sendes_igjen IS NOT NULL AND EXISTS (SELECT FROM hendelse_tidslinje t
    WHERE t.hendelse_id = inngaaende_hendelse.hendelse_id AND tekst = $${values.length - 1} AND tidspunkt > $${values.length}))`;
  const [first, states] = await Promise.all([
    sql<BulkEventSelection['valgt'][number]>(
      `SELECT hendelse_id AS id, type, endringstype, ${VERSION} AS versjon FROM inngaaende_hendelse
       WHERE ${where} AND ${requiredState} AND ${obstacle} IS NULL AND ${recently} IS NOT TRUE
       ORDER BY status_siden, hendelse_id LIMIT $${values.length + 1}`,
      [...values, limit],
    ),
    sql<{ state: string | null; count: number }>(
      `SELECT CASE WHEN ${obstacle} IS NOT NULL THEN ${obstacle} WHEN ${recently} THEN 'NYLIG_SENDT_IGJEN'
         WHEN ${requiredState} THEN NULL WHEN ${needsNewId} AND ${RESENDABLE_EVENT_SQL} THEN 'FOR_LANG_ID'
         WHEN utfall IS NULL THEN 'UFERDIG'
         WHEN payload IS NULL THEN utfall || '_UTEN_INNHOLD' ELSE utfall END AS state, count(*)
       FROM inngaaende_hendelse WHERE ${where} GROUP BY 1`,
      values,
    ),
  ]);
  return {
    valgt: first,
    gjenstaar: Math.max((states.find(({ state }) => state === null)?.count ?? 0) - first.length, 0),
    grunner: Object.fromEntries(states.flatMap(({ state, count }) => (state ? [[state, count]] : []))),
  };
}

/** Locks the events, and gives those that have not been discarded, reopened or sent again since they were picked. */
export async function lockEventsUnchangedSincePlan(
  transaction: Sql,
  valgt: PlanItemWithVersion[],
): Promise<string[]> {
  const [ids, versions] = toIdAndVersionArrays(valgt);
  await lockEventsInIdOrder(transaction, ids);
  // This is a separate statement, so that it sees what the transactions that held the locks have written.
  const unchanged = await transaction<{ id: string }>(
    `SELECT id FROM unnest($1::text[], $2::integer[]) AS picked (id, versjon)
     WHERE versjon = (SELECT ${VERSION} FROM inngaaende_hendelse WHERE hendelse_id = picked.id)`,
    [ids, versions],
  );
  return unchanged.map(({ id }) => id);
}

/** The version of each event, in the order given. */
export async function loadEventVersions(sql: Sql, ids: string[]): Promise<number[]> {
  const rows = await sql<{ versjon: number }>(
    `SELECT (SELECT ${VERSION} FROM inngaaende_hendelse WHERE hendelse_id = given.id) AS versjon
     FROM unnest($1::text[]) WITH ORDINALITY AS given (id, place) ORDER BY place`,
    [ids],
  );
  return rows.map(({ versjon }) => versjon);
}

/** The events that the plan changed and drift has changed again since. None unless one of these routes made the plan. */
export async function findEventsChangedAfterPlanRan(
  sql: Sql,
  planId: string,
  routes: string[],
): Promise<string[]> {
  const rows = await sql<{ id: string }>(
    `SELECT changed.id FROM plan, unnest(endret, versions_after) AS changed (id, versjon)
     WHERE plan.id = $1 AND handling = ANY($2)
       AND versjon <> (SELECT ${VERSION} FROM inngaaende_hendelse WHERE hendelse_id = changed.id)`,
    [planId, routes],
  );
  return rows.map(({ id }) => id);
}

/** For each of these SQL conditions, whether the one event that matches meets it. */
export async function eventMeetsSqlConditions(
  sql: Sql,
  one: EventSearchCriteria,
  conditions: string[],
): Promise<boolean[]> {
  const { where, values } = eventFilterWhereClause(one);
  const query = `SELECT ARRAY[${conditions.join()}] AS met FROM inngaaende_hendelse WHERE ${where}`;
  return (await sql<{ met: boolean[] }>(query, values))[0]?.met ?? [];
}

/** The matches that meet the condition, and that the rule finds an obstacle for in their chains. */
async function findObstacles(
  sql: Sql,
  criteria: EventSearchCriteria,
  condition: string,
  rule: typeof obstacleToReopening,
): Promise<Map<string, ReopenOrResendObstacle>> {
  const { where, values } = eventFilterWhereClause(criteria);
  const linked = await sql<{ id: string }>(
    `SELECT hendelse_id AS id FROM inngaaende_hendelse h WHERE ${where} AND (${condition}) AND (tidligere_hendelse_id IS NOT NULL
       OR EXISTS (SELECT FROM inngaaende_hendelse WHERE tidligere_hendelse_id = h.hendelse_id))`,
    values,
  );
  const ids = new Set(linked.map(({ id }) => id));
  const chains = await loadChains(sql, [...ids]);
  const chainLinks = new ChainLinks(chains);
  const obstacles = new Map<string, ReopenOrResendObstacle>();
  for (const hendelse of chains.filter(({ hendelseId }) => ids.has(hendelseId))) {
    const obstacle = rule(hendelse, chainLinks, ids);
    if (obstacle) obstacles.set(hendelse.hendelseId, obstacle);
  }
  return obstacles;
}

export const findObstaclesToReopening = (
  sql: Sql,
  criteria: EventSearchCriteria,
): Promise<Map<string, ReopenOrResendObstacle>> =>
  findObstacles(sql, criteria, REOPENABLE_EVENT_SQL, obstacleToReopening);

/** Also looks at events that were replaced before they were sent, so that a refusal can name the successor. */
export const findObstaclesToResending = (
  sql: Sql,
  criteria: EventSearchCriteria,
): Promise<Map<string, ReopenOrResendObstacle>> =>
  findObstacles(
    sql,
    criteria,
    "utfall IN ('SENDT', 'ERSTATTET') AND payload IS NOT NULL",
    obstacleToResending,
  );

/** The ids and hashed idents of all the events that match, in whatever state. For a filter that has a list. */
export async function matchingIdsAndIdentHashes(
  sql: Sql,
  criteria: EventSearchCriteria,
): Promise<Set<string>> {
  const { where, values } = eventFilterWhereClause(criteria);
  const query = `SELECT ARRAY[hendelse_id COLLATE "default"] || person_hasher || foreldre_hasher AS keys FROM inngaaende_hendelse WHERE ${where}`;
  return new Set((await sql<{ keys: string[] }>(query, values)).flatMap(({ keys }) => keys));
}
