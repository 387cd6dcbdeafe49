import type { JournalpostId } from '../../../domain/arbeidsflyt/common/journalpost-id';
import type { Sql } from '../../database';

/** Those of the ids that we have state or a waiting message for. */
export async function findKnownJournalpostIds(sql: Sql, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const rows = await sql<{ id: string }>(
    `SELECT journalpost_id AS id FROM journalpost_tilstand WHERE journalpost_id = ANY($1) AND tilstand->'stempler' <> '{}'
     UNION SELECT journalpost_id FROM journalpost WHERE journalpost_id = ANY($1)
     UNION SELECT mottaker FROM innboks WHERE mottaker = ANY($1) AND status <> 'FERDIG' AND melding->>'kind' = 'journalpost'`,
    [ids],
  );
  return new Set(rows.map(({ id }) => id));
}

/** For those of the oppgaver that we track: the post that each is the JFR of. */
export async function findJournalposterByJfrIds(
  sql: Sql,
  oppgaveIds: number[],
): Promise<Map<number, JournalpostId>> {
  if (oppgaveIds.length === 0) return new Map();
  const query = 'SELECT oppgave_id AS id, journalpost_id AS post FROM oppgave WHERE oppgave_id = ANY($1)';
  const rows = await sql<{ id: number; post: JournalpostId }>(query, [oppgaveIds]);
  return new Map(rows.map(({ id, post }) => [id, post]));
}
