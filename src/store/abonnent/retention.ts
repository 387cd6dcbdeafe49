import type { Sql } from '../database';
import { EVENT_IS_POSSIBLY_SENT_SQL } from './queries';

/**
 * Erases old payloads and deletes old rows, up to `limit` of each, and returns how many it touched.
 * Age counts from when the event finished. The lock keeps a row from being reopened meanwhile.
 */
export async function purgeHendelser(sql: Sql, now: Date, limit: number): Promise<number> {
  const erased = await sql(
    `UPDATE inngaaende_hendelse h SET payload = NULL, foreldre = NULL, med_sak = NULL, avslag = NULL,
       dato = CASE WHEN ${EVENT_IS_POSSIBLY_SENT_SQL} THEN dato END,
       aktoer_ider = CASE WHEN ${EVENT_IS_POSSIBLY_SENT_SQL} THEN aktoer_ider ELSE '{}' END
     WHERE hendelse_id IN (
       SELECT hendelse_id FROM inngaaende_hendelse
       WHERE payload IS NOT NULL AND status = 'HAANDTERT' AND status_siden < $1::timestamptz - interval '7 days'
         AND (utfall = 'INGEN_SAK' OR status_siden < $1::timestamptz - interval '10 weeks')
       LIMIT $2 FOR UPDATE SKIP LOCKED)
     RETURNING 1`,
    [now, limit],
  );
  const deleted = await sql(
    `DELETE FROM inngaaende_hendelse WHERE hendelse_id IN (
       SELECT hendelse_id FROM inngaaende_hendelse
       WHERE status = 'HAANDTERT' AND status_siden < $1::timestamptz - interval '1 year'
         AND mottatt < $1::timestamptz - interval '1 year' -- implied, but indexed
       LIMIT $2 FOR UPDATE SKIP LOCKED)
     RETURNING 1`,
    [now, limit],
  );
  return erased.length + deleted.length;
}
