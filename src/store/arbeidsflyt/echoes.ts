// Oppgave publishes an event for each write, ours too. Such an echo tells nothing that the write's answer did not.

import { setTimeout } from 'node:timers/promises';
import { onlyRow, type Sql } from '../database';

/** An oppgave as one write left it. */
export interface OppgaveIdAndVersion {
  id: number;
  versjon: number;
}

/** Makes a write, and notes the version that it made, if any. */
export async function runAndRecordOwnWrite<T>(
  sql: Sql,
  write: () => Promise<T>,
  versionOf: (answer: T) => OppgaveIdAndVersion | undefined,
): Promise<T> {
  const { id } = onlyRow(await sql<{ id: number }>('INSERT INTO own_write DEFAULT VALUES RETURNING id', []));
  let made: OppgaveIdAndVersion | undefined;
  try {
    const answer = await write();
    made = versionOf(answer);
    return answer;
  } finally {
    await (made
      ? sql('UPDATE own_write SET oppgave_id = $2, versjon = $3 WHERE id = $1', [id, made.id, made.versjon])
      : sql('DELETE FROM own_write WHERE id = $1', [id]));
  }
}

const POLL_MS = 25;

/**
 * Tells of each version whether this service made it. An echo can overtake the answer to its write, so if some
 * are not recognised, this waits for the writes that are under way, until those are two seconds old.
 */
export async function areOwnOppgaveWrites(
  sql: Sql,
  versions: Partial<OppgaveIdAndVersion>[],
): Promise<boolean[]> {
  if (versions.length === 0) return [];
  let newest: number | null = null;
  for (;;) {
    const rows: { own: boolean[]; underWay: number | null }[] = await sql(
      `SELECT ARRAY(
           SELECT EXISTS (SELECT FROM own_write WHERE oppgave_id = told.id AND versjon = told.versjon)
           FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY AS told (id, versjon, place) ORDER BY place) AS own,
         (SELECT max(id) FROM own_write WHERE oppgave_id IS NULL AND id <= coalesce($3, id)
           AND began > clock_timestamp() - interval '2 seconds') AS "underWay"`,
      [versions.map(({ id }) => id), versions.map(({ versjon }) => versjon), newest],
    );
    const { own, underWay } = onlyRow(rows);
    if (underWay === null || own.every(Boolean)) return own;
    newest = underWay;
    await setTimeout(POLL_MS);
  }
}

/** Forgets writes that are over a day old, and returns how many. */
export async function purgeOwnWriteRecords(sql: Sql, limit: number): Promise<number> {
  const query = `DELETE FROM own_write WHERE id IN (
    SELECT id FROM own_write WHERE began < now() - interval '1 day' LIMIT $1) RETURNING 1`;
  return (await sql(query, [limit])).length;
}
