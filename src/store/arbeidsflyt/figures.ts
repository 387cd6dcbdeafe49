// The counts behind the overview and the metrics.

import { OSLO } from '../../domain/dates';
import type { Failing, Unexplained } from '../../domain/problems';
import { type DayCount, only, type Sql } from '../database';
import { DIFFERING } from './differences';
import { IS_OVERDUE } from './inbox';
import { IS_STOPPED, WITH_SEVERAL_JFRS, WITHOUT_JFR } from './journalpost/queries';
import { FAILED, UNDER_WAY } from './list';

const WRITES = "'OPPRETTET', 'GJENOPPRETTET', 'ENDRET', 'LUKKET', 'BEH_SAK', 'SOKNADSOPPGAVE'";
const TIMELINES = `(SELECT tidspunkt, hva FROM journalpost_tidslinje
  UNION ALL SELECT tidspunkt, hva FROM behandling_tidslinje) lines`;

/** The posts that do not have the one open JFR that they are promised. */
export async function countBrokenPromises(sql: Sql): Promise<{ doble: number; utenJfr: number }> {
  const query = `SELECT (SELECT count(*) FROM (${WITH_SEVERAL_JFRS}) posts) AS doble, count(*) AS "utenJfr" FROM (${WITHOUT_JFR}) posts`;
  return only(await sql(query));
}

/** What is stuck though no call fails. A post with a message under way is not yet without its JFR. */
export async function countUnexplained(sql: Sql, overdueBefore: Date): Promise<Unexplained> {
  const query = `SELECT
    (SELECT count(*) FROM (${UNDER_WAY} AND ${IS_OVERDUE}
      EXCEPT SELECT mottaker ${FAILED} WHERE waiting) late) AS forfalt,
    (SELECT count(*) FROM (${WITHOUT_JFR} EXCEPT ${UNDER_WAY} EXCEPT SELECT mottaker ${FAILED}) posts) AS "utenJfr"`;
  return only(await sql(query, [overdueBefore]));
}

/** `feiler` is what the lists of failing posts and behandlinger hold. An oppgave that has neither can fail too. */
export async function countFailing(sql: Sql): Promise<{ feiler: number; feilerUtenPost: number }> {
  return only(
    await sql(`SELECT count(*) FILTER (WHERE listed) AS feiler, count(*) FILTER (WHERE NOT listed) AS "feilerUtenPost"
      FROM (SELECT DISTINCT mottaker ${FAILED}) failing, LATERAL (
        SELECT EXISTS (SELECT FROM journalpost_tilstand WHERE journalpost_id = failing.mottaker)
          OR EXISTS (SELECT FROM behandling WHERE mottaker = failing.mottaker) AS listed) known`),
  );
}

/** Work that is being retried, by cause. */
export const countByCause = (sql: Sql): Promise<Failing[]> =>
  sql(
    `SELECT siste_feil AS aarsak, count(DISTINCT mottaker) AS antall, max(last_failed) AS "sistFeilet"
     ${FAILED} WHERE waiting GROUP BY 1 ORDER BY 2 DESC, 1`,
  );

export const countByDay = (sql: Sql, since: Date): Promise<DayCount[]> =>
  sql(
    `SELECT (tidspunkt AT TIME ZONE '${OSLO}')::date AS dato, hva AS utfall, count(*) AS antall FROM ${TIMELINES}
     WHERE tidspunkt >= $1 AND hva IN (${WRITES}, 'PARKERT', 'AVVIK') GROUP BY 1, 2`,
    [since],
  );

/** Tracked posts under MOTTATT, and those that drift or fagpost has stopped under STOPPET. */
export async function countByStatus(sql: Sql): Promise<Record<string, number>> {
  return only(
    await sql(
      `SELECT (SELECT count(*) FROM journalpost) AS "MOTTATT", count(*) AS "STOPPET"
       FROM journalpost_tilstand WHERE ferdig_siden IS NULL AND ${IS_STOPPED}`,
    ),
  );
}

export async function lastTraffic(sql: Sql): Promise<Record<'sistInn' | 'sistUt', Date | null>> {
  // Finished and waiting messages are asked for apart, since each kind has its own index.
  const lastIn = 'SELECT max(mottatt) FROM innboks WHERE topic_name IS NOT NULL';
  return only(
    await sql(
      `SELECT greatest((${lastIn} AND status = 'FERDIG'), (${lastIn} AND status <> 'FERDIG')) AS "sistInn",
         (SELECT max(tidspunkt) FROM ${TIMELINES} WHERE hva IN (${WRITES})) AS "sistUt"`,
    ),
  );
}

export async function countBehandlinger(
  sql: Sql,
): Promise<Record<'aapne' | 'stoppet' | 'feiler' | 'avvik', number>> {
  return only(
    await sql(
      `SELECT count(*) AS aapne, count(*) FILTER (WHERE stoppet) AS stoppet,
         (SELECT count(*) FROM behandling WHERE mottaker IN (SELECT mottaker ${FAILED})) AS feiler,
         (SELECT count(*) FROM behandling WHERE mottaker IN (${DIFFERING})) AS avvik
       FROM behandling WHERE ferdig_siden IS NULL`,
    ),
  );
}
