import type { TimelineEntry } from '../../domain/arbeidsflyt/shared/timeline';
import type { Sql } from '../database';
import { type Tables, tablesOf } from './tables';

export type TimedLine = Required<TimelineEntry> & { tidspunkt: Date };

/**
 * SQL that adds the lines in $3, at the time $2, to the timeline of the recipient $1, if the table `from` has it.
 * A remark that is the last line already is left out, or each retry and each nightly check would repeat it.
 */
export const insertLines = ({ timeline, key }: Tables, from: string): string =>
  `INSERT INTO ${timeline} (${key}, tidspunkt, hva, tekst, oppgave_id, utfoert_av, begrunnelse)
   SELECT ${key}, $2, line.* FROM ${from}, jsonb_to_recordset($3)
     AS line (hva text, tekst text, "oppgaveId" bigint, "utfoertAv" text, begrunnelse text)
   WHERE ${key} = $1 AND (hva <> 'MERKNAD' OR tekst IS DISTINCT FROM
     (SELECT tekst FROM ${timeline} WHERE ${key} = $1 AND hva <> 'FEILET' ORDER BY id DESC LIMIT 1))`;

/** Does nothing for a recipient that has no stored state, and so no timeline. */
export async function addLine(sql: Sql, recipient: string, now: Date, line: TimelineEntry): Promise<void> {
  const tables = tablesOf(recipient);
  await sql(insertLines(tables, tables.state), [recipient, now, JSON.stringify([line])]);
}

export function timelineOf(sql: Sql, recipient: string): Promise<TimedLine[]> {
  const { timeline, key } = tablesOf(recipient);
  return sql(
    `SELECT tidspunkt, hva, oppgave_id AS "oppgaveId", tekst, utfoert_av AS "utfoertAv", begrunnelse
     FROM ${timeline} WHERE ${key} = $1 ORDER BY id`,
    [recipient],
  );
}
