import type { TimelineEntry } from '../../domain/arbeidsflyt/shared/timeline';
import { only, type Page, type Sql } from '../database';

/** The recipients for which a shadow would still write something. */
export const DIFFERING = "SELECT mottaker FROM innboks WHERE status <> 'FERDIG' AND skrivinger IS NOT NULL";

export interface Difference {
  mottaker: string;
  siden: Date;
  skrivinger: TimelineEntry[];
}

export async function listDifferences(
  sql: Sql,
  { mottaker, after = '', limit }: { mottaker?: string; after?: string; limit: number },
): Promise<Page<Difference>> {
  const items = await sql<Difference>(
    `SELECT DISTINCT ON (mottaker) mottaker, mottatt AS siden, skrivinger FROM innboks
     WHERE status <> 'FERDIG' AND skrivinger IS NOT NULL AND mottaker > $1 AND ($2::text IS NULL OR mottaker = $2)
     ORDER BY mottaker, id LIMIT $3`,
    [after, mottaker, limit],
  );
  const query = `SELECT count(DISTINCT mottaker) FROM (${DIFFERING}) differing`;
  return { items, total: only(await sql<{ count: number }>(query)).count };
}

/** Agreements go back 30 days, as the receipts that they are counted from do. */
export async function countVerdicts(sql: Sql): Promise<Record<'enige' | 'avvik' | 'avvikUtenPost', number>> {
  return only(
    await sql(
      `SELECT count(DISTINCT mottaker) FILTER (WHERE mottaker NOT LIKE 'oppgave-%') AS avvik,
         count(DISTINCT mottaker) FILTER (WHERE mottaker LIKE 'oppgave-%') AS "avvikUtenPost",
         (SELECT count(*) FROM (
           SELECT mottaker FROM innboks WHERE enig AND mottaker NOT LIKE 'oppgave-%' EXCEPT ${DIFFERING}
           EXCEPT SELECT message_key FROM dead_letter_kafka) agreed) AS enige
       FROM (${DIFFERING}) differing`,
    ),
  );
}
