// Looks after the inbox as a whole: finds and counts the messages that are late, and deletes old receipts.

import { RECIPIENT_KINDS } from '../../domain/arbeidsflyt/recipients';
import { type BacklogCounts, onlyRow, type Sql } from '../database';

/** Each kind of message that this release knows, with the pattern for those who take it. */
const KNOWN = Object.values(RECIPIENT_KINDS).flatMap(({ id, meldinger }) =>
  meldinger.map((kind) => ({ id: id.source, kind })),
);

/** Recipients that should have moved by now: those overdue, and those that waited for a pause or a shadow now ended. */
export async function findOverdueRecipients(
  sql: Sql,
  overdueBefore: Date,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    `SELECT DISTINCT mottaker FROM innboks, flyt_state
     WHERE navn = 'arbeidsflyt' AND status <> 'FERDIG' AND mottaker > $2
       AND CASE status WHEN 'PAUSET' THEN NOT paused WHEN 'AVVIK' THEN mode = 'LIVE' AND NOT paused ELSE mottatt < $1 END
       AND EXISTS (SELECT FROM jsonb_to_recordset($4) AS known (id text, kind text)
         WHERE mottaker ~ known.id AND melding->>'kind' = known.kind)
     ORDER BY mottaker LIMIT $3`,
    [overdueBefore, after, limit, JSON.stringify(KNOWN)],
  );
  return rows.map(({ mottaker }) => mottaker);
}

/**
 * SQL for a waiting message that came before the time $1, and so should have been handled. Background work can take
 * hours under the rate limit, so it is overdue only if it fails, or if none of it has been finished since that time.
 */
export const IS_MESSAGE_OVERDUE_SQL = `mottatt < $1 AND skrivinger IS NULL AND (NOT background OR siste_feil IS NOT NULL
  OR NOT EXISTS (SELECT FROM innboks WHERE background AND finished >= $1))`;

export async function countInboxBacklog(
  sql: Sql,
  overdueBefore: Date,
): Promise<Omit<BacklogCounts, 'feiler'>> {
  const query = `SELECT count(DISTINCT mottaker) AS uferdige,
      count(DISTINCT mottaker) FILTER (WHERE ${IS_MESSAGE_OVERDUE_SQL}) AS forfalt
    FROM innboks WHERE status <> 'FERDIG' AND status <> 'AVVIK'`;
  return onlyRow(await sql(query, [overdueBefore]));
}

/** Deletes receipts that are over 30 days old, and returns how many. */
export async function purgeFinishedInboxMessages(sql: Sql, now: Date, limit: number): Promise<number> {
  const query = `DELETE FROM innboks WHERE id IN (
    SELECT id FROM innboks WHERE status = 'FERDIG' AND mottatt < $1::timestamptz - interval '30 days' LIMIT $2) RETURNING 1`;
  return (await sql(query, [now, limit])).length;
}
