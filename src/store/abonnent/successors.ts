import type { Hendelse, Ending, Wait } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';
import {
  endedAs,
  changeEvents,
  changeEvent,
  type ChangedEvent,
  lockInOrder,
  NO_FAILURE,
  UNFINISHED,
  waitsFor,
} from './change';
import { type UnfinishedEvent, UNFINISHED_EVENT_COLUMNS } from './intake';

// An event waits for its unfinished successor, whose end then replaces or releases it.

/** Takes the event back to verification, so that it gives up its turn and is verified anew if it goes on. */
export const beginWaitForSuccessor = (
  sql: Sql,
  { hendelseId, status }: Hendelse,
  now: Date,
  { aarsak, til, otherEvent }: Wait,
): Promise<boolean> =>
  changeEvent(sql, hendelseId, now, {
    where: 'status = $2',
    set: `status = 'MOTTATT', status_siden = $1, ${NO_FAILURE}, venter_paa = $3, neste_kjoering = $4, venter_paa_hendelse = $5`,
    values: [status, aarsak, til, otherEvent],
    line: { hva: 'VENTER', tekst: `Waits to see whether ${otherEvent} replaces it` },
  });

/** Ends those of the events that are still unfinished, and gives them. */
export async function endReplaced(
  transaction: Sql,
  ids: string[],
  now: Date,
  ending: Ending,
): Promise<ChangedEvent[]> {
  await lockInOrder(transaction, ids);
  return changeEvents(transaction, ids, now, {
    where: UNFINISHED,
    set: endedAs('$2'),
    values: [ending.utfall],
    line: { hva: 'HAANDTERT', ...ending },
  });
}

const WAITING = "SELECT hendelse_id FROM inngaaende_hendelse h WHERE venter_paa = 'ETTERFOELGER'";
/** Of the row `h`, until it is released. */
const SUCCESSOR_HAS_ENDED = `neste_kjoering > $1
  AND (SELECT status FROM inngaaende_hendelse WHERE hendelse_id = h.venter_paa_hendelse) = 'HAANDTERT'`;

/** Makes those of the events due now that wait for a successor which has ended, and gives them. */
function release(sql: Sql, now: Date, ids: string, value: unknown): Promise<UnfinishedEvent[]> {
  return sql(
    `UPDATE inngaaende_hendelse h SET neste_kjoering = $1
     WHERE hendelse_id = ANY(${ids}) AND ${waitsFor('ETTERFOELGER')} AND ${SUCCESSOR_HAS_ENDED}
     RETURNING ${UNFINISHED_EVENT_COLUMNS}`,
    [now, value],
  );
}

/**
 * Releases the event, and those that wait for it. It is called after a wait and after an end has been committed, so at
 * least one of the two sides sees what the other wrote.
 */
export const releaseWaits = (sql: Sql, hendelseId: string, now: Date): Promise<UnfinishedEvent[]> =>
  release(sql, now, `ARRAY(${WAITING} AND venter_paa_hendelse = $2) || $2::text`, hendelseId);

/** Releases those that nobody has told, such as when an import has ended the successor. */
export const releaseAllWaits = (sql: Sql, now: Date, limit: number): Promise<UnfinishedEvent[]> =>
  release(sql, now, `ARRAY(${WAITING} AND ${SUCCESSOR_HAS_ENDED} LIMIT $2)`, limit);
