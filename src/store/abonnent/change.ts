import type { Utfall, WaitReason } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';
import { type UnfinishedEvent, UNFINISHED_EVENT_COLUMNS } from './intake';

// This folder stores abonnent's events in PostgreSQL, with their deliveries and timelines. This file has the
// statement that changes an event's row and adds a line to its timeline. The changes that the workflow makes are in
// step-transitions.ts, and those that operators make are in drift-transitions.ts.

/** Who asked for a change, and why. */
export interface ChangeAuthorAndReason {
  utfoertAv: string;
  begrunnelse?: string;
}

interface Transition {
  /** SQL conditions and assignments, about the row `h`. $1 is the time, and `values` are $2 and on. */
  where: string;
  set: string;
  /** Another change that goes in the same statement. */
  also?: string;
  values?: unknown[];
  line: Partial<ChangeAuthorAndReason> & { hva: string; utfall?: Utfall; tekst: string };
}

export type ChangedEvent = UnfinishedEvent & { utfall: Utfall | null };

/** A compare-and-set that adds a line to the timeline of each event it changes. Returns those events. */
export function updateEventsWithTimeline(
  sql: Sql,
  ids: string[],
  now: Date,
  { where, set, also, values = [], line }: Transition,
): Promise<ChangedEvent[]> {
  const [idsAt, lineAt] = [values.length + 2, values.length + 3];
  return sql(
    `WITH ${also ? `also AS (${also}),` : ''} changed AS (
       UPDATE inngaaende_hendelse h SET ${set} WHERE hendelse_id = ANY($${idsAt}) AND ${where} RETURNING *
     ), line AS (
       INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst, utfoert_av, begrunnelse, venter_paa)
       SELECT hendelse_id, $1::timestamptz, hva, told.utfall,
         tekst || CASE WHEN changed.utfall <> told.utfall THEN '. It stays SENDT, since FP-Sak got it earlier' ELSE '' END,
         "utfoertAv", begrunnelse, changed.venter_paa
       FROM changed, jsonb_to_record($${lineAt})
         AS told (hva text, utfall text, tekst text, "utfoertAv" text, begrunnelse text)
     )
     SELECT ${UNFINISHED_EVENT_COLUMNS}, utfall FROM changed`,
    [now, ...values, ids, JSON.stringify(line)],
  );
}

export const updateEventWithTimeline = async (
  sql: Sql,
  hendelseId: string,
  now: Date,
  transition: Transition,
): Promise<boolean> => (await updateEventsWithTimeline(sql, [hendelseId], now, transition)).length > 0;

/** Two transactions that lock the same events in the same order cannot deadlock. */
export async function lockEventsInIdOrder(transaction: Sql, ids: string[]): Promise<void> {
  await transaction(
    'SELECT FROM inngaaende_hendelse WHERE hendelse_id = ANY($1) ORDER BY hendelse_id FOR NO KEY UPDATE',
    [ids],
  );
}

export const CLEAR_FAILURE_SQL = 'siste_feil = NULL, forsoek = 0';
export const RESET_FOR_NEW_STATUS_SQL = `status_siden = $1, venter_paa = NULL, ${CLEAR_FAILURE_SQL}`;

/**
 * Ends an attempt that delivered nothing. What FP-Sak has confirmed before stays SENDT, as of that delivery.
 * The end of the hold is kept, for the case that the event is reopened before then.
 */
export const endWithUtfallSql = (
  utfall: string,
): string => `status = 'HAANDTERT', venter_paa = NULL, ${CLEAR_FAILURE_SQL},
  neste_kjoering = CASE WHEN venter_paa IN ('FORSINKELSE', 'AAPNINGSTID') THEN neste_kjoering ELSE least(neste_kjoering, $1) END,
  (utfall, status_siden) = (
    SELECT CASE WHEN count(*) = 0 THEN ${utfall} ELSE 'SENDT' END, coalesce(max(begynt), $1)
    FROM hendelse_levering WHERE hendelse_id = h.hendelse_id AND svar IS NOT NULL)`;

export const EVENT_IS_UNFINISHED_SQL = "status <> 'HAANDTERT'";

/** For a row that is looked up by its id. With `=`, the planner may read the whole index of those that wait instead. */
export const eventWaitsForSql = (cause: WaitReason): string => `venter_paa IS NOT DISTINCT FROM '${cause}'`;
