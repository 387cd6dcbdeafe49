// The counts of person events that the overview and the metrics show.

import type { HendelseStatus, Utfall } from '../../domain/abonnent/hendelse';
import { OSLO_TIME_ZONE } from '../../domain/dates';
import type { FailingWorkByCause, StuckWorkCounts } from '../../domain/problems';
import { type BacklogCounts, type DailyUtfallCount, onlyRow, type Sql } from '../database';
import { EVENT_IS_UNFINISHED_SQL } from './change';

export const countEventsByStatus = (
  sql: Sql,
): Promise<{ status: HendelseStatus; utfall: Utfall | null; count: number }[]> =>
  sql('SELECT status, utfall, count(*) FROM inngaaende_hendelse GROUP BY status, utfall');

export async function countEventBacklog(sql: Sql, overdueBefore: Date): Promise<BacklogCounts> {
  return onlyRow(
    await sql(
      `SELECT count(*) AS uferdige, count(siste_feil) AS feiler, count(*) FILTER (WHERE neste_kjoering < $1) AS forfalt
       FROM inngaaende_hendelse WHERE ${EVENT_IS_UNFINISHED_SQL}`,
      [overdueBefore],
    ),
  );
}

export async function countStuckEvents(sql: Sql, overdueBefore: Date): Promise<StuckWorkCounts> {
  const query = `SELECT count(*) AS forfalt FROM inngaaende_hendelse
    WHERE ${EVENT_IS_UNFINISHED_SQL} AND neste_kjoering < $1 AND siste_feil IS NULL`;
  return onlyRow(await sql(query, [overdueBefore]));
}

export async function lastEventIntakeAndDelivery(
  sql: Sql,
): Promise<Record<'sistInn' | 'sistUt', Date | null>> {
  return onlyRow(
    await sql(
      `SELECT (SELECT max(mottatt) FROM inngaaende_hendelse) AS "sistInn",
         greatest((SELECT max(status_siden) FROM inngaaende_hendelse WHERE utfall = 'SENDT'),
           (SELECT max(status_siden) FROM inngaaende_hendelse WHERE utfall = 'VILLE_SENDT')) AS "sistUt"`,
    ),
  );
}

export const hasEverDeliveredToFpSak = async (sql: Sql): Promise<boolean> =>
  (await sql("SELECT FROM hendelse_levering WHERE avsender = 'OSS' LIMIT 1")).length > 0;

/** Unfinished events that are failing, by cause. */
export const countFailingEventsByCause = (sql: Sql): Promise<FailingWorkByCause[]> =>
  sql(`SELECT siste_feil AS aarsak, count(*) AS antall, max(last_failed) AS "sistFeilet" FROM inngaaende_hendelse
    WHERE ${EVENT_IS_UNFINISHED_SQL} AND siste_feil IS NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1`);

export const countEventUtfallByDay = (sql: Sql, fra: Date): Promise<DailyUtfallCount[]> =>
  sql(
    `SELECT (status_siden AT TIME ZONE '${OSLO_TIME_ZONE}')::date AS dato, utfall, count(*) AS antall FROM inngaaende_hendelse
     WHERE utfall IS NOT NULL AND status_siden >= $1 GROUP BY 1, 2`,
    [fra],
  );
