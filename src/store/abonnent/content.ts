import type { PdlParent } from '../../domain/abonnent/event-type-rule';
import type { Sql } from '../database';

/** What is stored of an event beside its payload, and goes when that does. Null where it never got that far. */
export interface StoredEventContent {
  foreldre: PdlParent[] | null;
  medSak: string[] | null;
  avslag: { tidspunkt: string; aarsak: string; tekst: string } | null;
}

/** Undefined once retention has erased it. */
export async function loadEventContent(
  sql: Sql,
  hendelseId: string,
): Promise<StoredEventContent | undefined> {
  const query = `SELECT foreldre, med_sak AS "medSak", avslag
    FROM inngaaende_hendelse WHERE hendelse_id = $1 AND payload IS NOT NULL`;
  return (await sql<StoredEventContent>(query, [hendelseId]))[0];
}
