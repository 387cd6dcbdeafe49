import type { Hendelse, Ending, Wait } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';
import { endedAs, endre, endreEn, type Endret, lockInOrder, NO_FAILURE, UFERDIG, waitsFor } from './endre';
import { type Uferdig, UFERDIG_COLUMNS } from './inntak';

// An event waits for its unfinished successor, whose end then replaces or releases it.

/** Takes the event back to verification, so that it gives up its turn and is verified anew if it goes on. */
export const beginWaitForSuccessor = (
  sql: Sql,
  { hendelseId, status }: Hendelse,
  now: Date,
  { aarsak, til, otherEvent }: Wait,
): Promise<boolean> =>
  endreEn(sql, hendelseId, now, {
    where: 'status = $2',
    set: `status = 'MOTTATT', status_siden = $1, ${NO_FAILURE}, venter_paa = $3, neste_kjoering = $4, venter_paa_hendelse = $5`,
    values: [status, aarsak, til, otherEvent],
    linje: { hva: 'VENTER', tekst: `Waits to see whether ${otherEvent} replaces it` },
  });

/** Ends those of the events that are still unfinished, and gives them. */
export async function endReplaced(
  transaction: Sql,
  ids: string[],
  now: Date,
  ending: Ending,
): Promise<Endret[]> {
  await lockInOrder(transaction, ids);
  return endre(transaction, ids, now, {
    where: UFERDIG,
    set: endedAs('$2'),
    values: [ending.utfall],
    linje: { hva: 'HAANDTERT', ...ending },
  });
}

const WAITING = "SELECT hendelse_id FROM inngaaende_hendelse h WHERE venter_paa = 'ETTERFOELGER'";
/** Of the row `h`, until it is released. */
const SUCCESSOR_HAS_ENDED = `neste_kjoering > $1
  AND (SELECT status FROM inngaaende_hendelse WHERE hendelse_id = h.venter_paa_hendelse) = 'HAANDTERT'`;

/** Makes those of the events due now that wait for a successor which has ended, and gives them. */
function release(sql: Sql, now: Date, ids: string, value: unknown): Promise<Uferdig[]> {
  return sql(
    `UPDATE inngaaende_hendelse h SET neste_kjoering = $1
     WHERE hendelse_id = ANY(${ids}) AND ${waitsFor('ETTERFOELGER')} AND ${SUCCESSOR_HAS_ENDED}
     RETURNING ${UFERDIG_COLUMNS}`,
    [now, value],
  );
}

/**
 * Releases the event, and those that wait for it. It is called after a wait and after an end has been committed, so at
 * least one of the two sides sees what the other wrote.
 */
export const releaseWaits = (sql: Sql, hendelseId: string, now: Date): Promise<Uferdig[]> =>
  release(sql, now, `ARRAY(${WAITING} AND venter_paa_hendelse = $2) || $2::text`, hendelseId);

/** Releases those that nobody has told, such as when an import has ended the successor. */
export const releaseAllWaits = (sql: Sql, now: Date, limit: number): Promise<Uferdig[]> =>
  release(sql, now, `ARRAY(${WAITING} AND ${SUCCESSOR_HAS_ENDED} LIMIT $2)`, limit);
