// The counts behind the overview and the metrics.

import { OSLO_TIME_ZONE } from '../../domain/dates';
import type { FailingWorkByCause, StuckWorkCounts } from '../../domain/problems';
import { type DailyUtfallCount, onlyRow, type Sql } from '../database';
import { RECIPIENTS_WITH_AVVIK_SQL } from './differences';
import { IS_MESSAGE_OVERDUE_SQL } from './inbox-upkeep';
import {
  IS_JOURNALPOST_STOPPED_SQL,
  POSTS_WITH_SEVERAL_JFRS_SQL,
  POSTS_WITHOUT_JFR_SQL,
} from './journalpost/queries';
import { FROM_RECIPIENT_FAILURES_SQL, RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL } from './list';

const WRITES = "'OPPRETTET', 'GJENOPPRETTET', 'ENDRET', 'LUKKET', 'BEH_SAK', 'SOKNADSOPPGAVE'";
const TIMELINES = `(SELECT tidspunkt, hva FROM journalpost_tidslinje
  UNION ALL SELECT tidspunkt, hva FROM behandling_tidslinje) lines`;

/** The posts that do not have the one open JFR that they are promised. */
export async function countPostsWithoutSingleJfr(sql: Sql): Promise<{ doble: number; utenJfr: number }> {
  const query = `SELECT (SELECT count(*) FROM (${POSTS_WITH_SEVERAL_JFRS_SQL}) posts) AS doble, count(*) AS "utenJfr" FROM (${POSTS_WITHOUT_JFR_SQL}) posts`;
  return onlyRow(await sql(query));
}

/** What is stuck though no call fails. A post with a message under way is not yet without its JFR. */
export async function countSilentlyStuckRecipients(sql: Sql, overdueBefore: Date): Promise<StuckWorkCounts> {
  const query = `SELECT
    (SELECT count(*) FROM (${RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL} AND ${IS_MESSAGE_OVERDUE_SQL}
      EXCEPT SELECT mottaker ${FROM_RECIPIENT_FAILURES_SQL} WHERE waiting) late) AS forfalt,
    (SELECT count(*) FROM (${POSTS_WITHOUT_JFR_SQL} EXCEPT ${RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL} EXCEPT SELECT mottaker ${FROM_RECIPIENT_FAILURES_SQL}) posts) AS "utenJfr"`;
  return onlyRow(await sql(query, [overdueBefore]));
}

/** `feiler` is what the lists of failing posts and behandlinger hold. An oppgave that has neither can fail too. */
export async function countFailingRecipients(sql: Sql): Promise<{ feiler: number; feilerUtenPost: number }> {
  return onlyRow(
    await sql(`SELECT count(*) FILTER (WHERE listed) AS feiler, count(*) FILTER (WHERE NOT listed) AS "feilerUtenPost"
      FROM (SELECT DISTINCT mottaker ${FROM_RECIPIENT_FAILURES_SQL}) failing, LATERAL (
        SELECT EXISTS (SELECT FROM journalpost_tilstand WHERE journalpost_id = failing.mottaker)
          OR EXISTS (SELECT FROM behandling WHERE mottaker = failing.mottaker) AS listed) known`),
  );
}

/** Work that is being retried, by cause. */
export const countRetryingRecipientsByCause = (sql: Sql): Promise<FailingWorkByCause[]> =>
  sql(
    `SELECT siste_feil AS aarsak, count(DISTINCT mottaker) AS antall, max(last_failed) AS "sistFeilet"
     ${FROM_RECIPIENT_FAILURES_SQL} WHERE waiting GROUP BY 1 ORDER BY 2 DESC, 1`,
  );

export const countTimelineOutcomesByDay = (sql: Sql, since: Date): Promise<DailyUtfallCount[]> =>
  sql(
    `SELECT (tidspunkt AT TIME ZONE '${OSLO_TIME_ZONE}')::date AS dato, hva AS utfall, count(*) AS antall FROM ${TIMELINES}
     WHERE tidspunkt >= $1 AND hva IN (${WRITES}, 'PARKERT', 'AVVIK') GROUP BY 1, 2`,
    [since],
  );

/** Tracked posts under MOTTATT, and those that drift or fagpost has stopped under STOPPET. */
export async function countJournalposterByStatus(sql: Sql): Promise<Record<string, number>> {
  return onlyRow(
    await sql(
      `SELECT (SELECT count(*) FROM journalpost) AS "MOTTATT", count(*) AS "STOPPET"
       FROM journalpost_tilstand WHERE ferdig_siden IS NULL AND ${IS_JOURNALPOST_STOPPED_SQL}`,
    ),
  );
}

export async function lastArbeidsflytTrafficTimes(
  sql: Sql,
): Promise<Record<'sistInn' | 'sistUt', Date | null>> {
  // Finished and waiting messages are asked for apart, since each kind has its own index.
  const lastIn = 'SELECT max(mottatt) FROM innboks WHERE topic_name IS NOT NULL';
  return onlyRow(
    await sql(
      `SELECT greatest((${lastIn} AND status = 'FERDIG'), (${lastIn} AND status <> 'FERDIG')) AS "sistInn",
         (SELECT max(tidspunkt) FROM ${TIMELINES} WHERE hva IN (${WRITES})) AS "sistUt"`,
    ),
  );
}

export async function countBehandlinger(
  sql: Sql,
): Promise<Record<'aapne' | 'stoppet' | 'feiler' | 'avvik', number>> {
  return onlyRow(
    await sql(
      `SELECT count(*) AS aapne, count(*) FILTER (WHERE stoppet) AS stoppet,
         (SELECT count(*) FROM behandling WHERE mottaker IN (SELECT mottaker ${FROM_RECIPIENT_FAILURES_SQL})) AS feiler,
         (SELECT count(*) FROM behandling WHERE mottaker IN (${RECIPIENTS_WITH_AVVIK_SQL})) AS avvik
       FROM behandling WHERE ferdig_siden IS NULL`,
    ),
  );
}
