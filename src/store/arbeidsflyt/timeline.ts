import type { RecipientTimelineEntry } from '../../domain/arbeidsflyt/common/timeline';
import type { Sql } from '../database';
import { type RecipientTableNames, tableNamesForRecipient } from './tables';

export type StoredRecipientTimelineEntry = Required<RecipientTimelineEntry> & { tidspunkt: Date };

/**
 * SQL that adds the lines in $3, at the time $2, to the timeline of the recipient $1, if the table `from` has it.
 * A remark that is the last line already is left out, or each retry and each nightly check would repeat it.
 */
export const insertTimelineEntriesSql = ({ timeline, key }: RecipientTableNames, from: string): string =>
  `INSERT INTO ${timeline} (${key}, tidspunkt, hva, tekst, oppgave_id, utfoert_av, begrunnelse)
   SELECT ${key}, $2, line.* FROM ${from}, jsonb_to_recordset($3)
     AS line (hva text, tekst text, "oppgaveId" bigint, "utfoertAv" text, begrunnelse text)
   WHERE ${key} = $1 AND (hva <> 'MERKNAD' OR tekst IS DISTINCT FROM
     (SELECT tekst FROM ${timeline} WHERE ${key} = $1 AND hva <> 'FEILET' ORDER BY id DESC LIMIT 1))`;

/** Does nothing for a recipient that has no stored state, and so no timeline. */
export async function addRecipientTimelineEntry(
  sql: Sql,
  recipient: string,
  now: Date,
  line: RecipientTimelineEntry,
): Promise<void> {
  const tables = tableNamesForRecipient(recipient);
  await sql(insertTimelineEntriesSql(tables, tables.state), [recipient, now, JSON.stringify([line])]);
}

export function loadRecipientTimeline(sql: Sql, recipient: string): Promise<StoredRecipientTimelineEntry[]> {
  const { timeline, key } = tableNamesForRecipient(recipient);
  return sql(
    `SELECT tidspunkt, hva, oppgave_id AS "oppgaveId", tekst, utfoert_av AS "utfoertAv", begrunnelse
     FROM ${timeline} WHERE ${key} = $1 ORDER BY id`,
    [recipient],
  );
}
