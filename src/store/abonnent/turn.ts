import type { Sql } from '../database';
import { eventWaitsForSql } from './change';
import { type UnfinishedEvent, UNFINISHED_EVENT_COLUMNS } from './intake';
import { nearestWaitingForTurnSql } from './situation';

// Related events decide one at a time, and take turns to be sent.

/** Locks are shared memory in PostgreSQL, so all persons and chains share this many. */
const LOCKS = 1024;

/**
 * Makes related events decide one at a time, until the transaction ends. Otherwise an annulment could see its
 * predecessor as never sent just as that one sets off. Load afterwards: the wait may have changed things.
 *
 * Two related events share an ident or the start of their chain, so those are locked, in a fixed order. The event's
 * own row comes last, and keeps drift and an import out.
 */
export async function lockRelatedEvents(sql: Sql, hendelseId: string): Promise<void> {
  await sql(
    `WITH RECURSIVE back AS (
       SELECT hendelse_id, tidligere_hendelse_id FROM inngaaende_hendelse WHERE hendelse_id = $1
       UNION
       SELECT earlier.* FROM back, LATERAL (
         SELECT hendelse_id, tidligere_hendelse_id FROM inngaaende_hendelse
         WHERE hendelse_id = back.tidligere_hendelse_id OFFSET 0) earlier
     ), shared AS (
       SELECT unnest(person_hasher) AS name FROM inngaaende_hendelse WHERE hendelse_id = $1
       UNION ALL
       -- A cycle has no start, so all cycles share one lock.
       SELECT coalesce(min(hendelse_id) FILTER (WHERE tidligere_hendelse_id IS NULL
         OR tidligere_hendelse_id NOT IN (SELECT hendelse_id FROM back)), 'cycle') COLLATE "default" FROM back
     )
     SELECT FROM inngaaende_hendelse WHERE hendelse_id = $1 AND 0 < (
       SELECT count(pg_advisory_xact_lock(1, key))
       FROM (SELECT DISTINCT hashtext(name) & ${LOCKS - 1} AS key FROM shared ORDER BY key) keys)
     FOR NO KEY UPDATE`,
    [hendelseId],
  );
}

/** Makes the first of the person's events that wait for their turn due now, and gives it, if there is one. */
export function passTurnToNextEvent(sql: Sql, hendelseId: string, now: Date): Promise<UnfinishedEvent[]> {
  return sql(
    `UPDATE inngaaende_hendelse SET neste_kjoering = least(neste_kjoering, $2)
     WHERE ${eventWaitsForSql('ANNEN_HENDELSE')} AND hendelse_id = (
       SELECT first.hendelse_id FROM inngaaende_hendelse self, ${nearestWaitingForTurnSql('true', 'ASC')} first
       WHERE self.hendelse_id = $1 ORDER BY first.mottatt, first.kafka_offset LIMIT 1)
     RETURNING ${UNFINISHED_EVENT_COLUMNS}`,
    [hendelseId, now],
  );
}
