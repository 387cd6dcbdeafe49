import type { RecipientTimelineEntry } from '../../domain/arbeidsflyt/common/timeline';
import { onlyRow, type ResultPage, type Sql } from '../database';

/** The recipients for which a shadow would still write something. */
export const RECIPIENTS_WITH_AVVIK_SQL =
  "SELECT mottaker FROM innboks WHERE status <> 'FERDIG' AND skrivinger IS NOT NULL";

export interface RecipientShadowDifference {
  mottaker: string;
  siden: Date;
  skrivinger: RecipientTimelineEntry[];
}

export async function listRecipientShadowDifferences(
  sql: Sql,
  { mottaker, after = '', limit }: { mottaker?: string; after?: string; limit: number },
): Promise<ResultPage<RecipientShadowDifference>> {
  const items = await sql<RecipientShadowDifference>(
    `SELECT DISTINCT ON (mottaker) mottaker, mottatt AS siden, skrivinger FROM innboks
     WHERE status <> 'FERDIG' AND skrivinger IS NOT NULL AND mottaker > $1 AND ($2::text IS NULL OR mottaker = $2)
     ORDER BY mottaker, id LIMIT $3`,
    [after, mottaker, limit],
  );
  const query = `SELECT count(DISTINCT mottaker) FROM (${RECIPIENTS_WITH_AVVIK_SQL}) differing`;
  return { items, total: onlyRow(await sql<{ count: number }>(query)).count };
}

/** Agreements go back 30 days, as the receipts that they are counted from do. */
export async function countShadowAgreementsAndAvvik(
  sql: Sql,
): Promise<Record<'enige' | 'avvik' | 'avvikUtenPost', number>> {
  return onlyRow(
    await sql(
      `SELECT count(DISTINCT mottaker) FILTER (WHERE mottaker NOT LIKE 'oppgave-%') AS avvik,
         count(DISTINCT mottaker) FILTER (WHERE mottaker LIKE 'oppgave-%') AS "avvikUtenPost",
         (SELECT count(*) FROM (
           SELECT mottaker FROM innboks WHERE enig AND mottaker NOT LIKE 'oppgave-%' EXCEPT ${RECIPIENTS_WITH_AVVIK_SQL}
           EXCEPT SELECT message_key FROM dead_letter_kafka) agreed) AS enige
       FROM (${RECIPIENTS_WITH_AVVIK_SQL}) differing`,
    ),
  );
}
