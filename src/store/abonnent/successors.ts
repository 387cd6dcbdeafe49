import type { Hendelse, UtfallWithReason, EventWait } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';
import {
  endWithUtfallSql,
  updateEventsWithTimeline,
  updateEventWithTimeline,
  type ChangedEvent,
  lockEventsInIdOrder,
  CLEAR_FAILURE_SQL,
  EVENT_IS_UNFINISHED_SQL,
  eventWaitsForSql,
} from './change';
import { type UnfinishedEvent, UNFINISHED_EVENT_COLUMNS } from './intake';

// An event waits for its unfinished successor, whose end then replaces or releases it.

/** Takes the event back to verification, so that it gives up its turn and is verified anew if it goes on. */
export const beginWaitForSuccessor = (
  sql: Sql,
  { hendelseId, status }: Hendelse,
  now: Date,
  { aarsak, til, otherEvent }: EventWait,
): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelseId, now, {
    where: 'status = $2',
    set: `status = 'MOTTATT', status_siden = $1, ${CLEAR_FAILURE_SQL}, venter_paa = $3, neste_kjoering = $4, venter_paa_hendelse = $5`,
    values: [status, aarsak, til, otherEvent],
    line: { hva: 'VENTER', tekst: `Waits to see whether ${otherEvent} replaces it` },
  });

/** Ends those of the events that are still unfinished, and gives them. */
export async function endReplacedEvents(
  transaction: Sql,
  ids: string[],
  now: Date,
  ending: UtfallWithReason,
): Promise<ChangedEvent[]> {
  await lockEventsInIdOrder(transaction, ids);
  return updateEventsWithTimeline(transaction, ids, now, {
    where: EVENT_IS_UNFINISHED_SQL,
    set: endWithUtfallSql('$2'),
    values: [ending.utfall],
    line: { hva: 'HAANDTERT', ...ending },
  });
}

const WAITING = "SELECT hendelse_id FROM inngaaende_hendelse h WHERE venter_paa = 'ETTERFOELGER'";
/** The event in the row `h` is still asleep, although the successor that it waits for has ended. */
const SUCCESSOR_HAS_ENDED = `neste_kjoering > $1
  AND (SELECT status FROM inngaaende_hendelse WHERE hendelse_id = h.venter_paa_hendelse) = 'HAANDTERT'`;

/** Of the given events, makes those due now whose successor has ended, and returns them. */
function release(sql: Sql, now: Date, ids: string, value: unknown): Promise<UnfinishedEvent[]> {
  return sql(
    `UPDATE inngaaende_hendelse h SET neste_kjoering = $1
     WHERE hendelse_id = ANY(${ids}) AND ${eventWaitsForSql('ETTERFOELGER')} AND ${SUCCESSOR_HAS_ENDED}
     RETURNING ${UNFINISHED_EVENT_COLUMNS}`,
    [now, value],
  );
}

/**
 * Releases this event if its successor has ended, and the events that wait for this one if it has ended itself. Both
 * a new wait and an end call this after they commit. So if the two happen at once, at least one sees the other.
 */
export const releaseWaitsForSuccessor = (
  sql: Sql,
  hendelseId: string,
  now: Date,
): Promise<UnfinishedEvent[]> =>
  release(sql, now, `ARRAY(${WAITING} AND venter_paa_hendelse = $2) || $2::text`, hendelseId);

/** Releases the waiting events that were not woken when their successor ended, as when an import ended it. */
export const releaseMissedSuccessorWaits = (sql: Sql, now: Date, limit: number): Promise<UnfinishedEvent[]> =>
  release(sql, now, `ARRAY(${WAITING} AND ${SUCCESSOR_HAS_ENDED} LIMIT $2)`, limit);
