import { z } from 'zod';
import { onlyRow, type ResultPage, type Sql } from '../database';
import { RECIPIENTS_WITH_AVVIK_SQL } from './differences';
import type { RecipientTableNames } from './tables';

/** The recipients that have a message which is not handled yet. */
export const RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL =
  "SELECT mottaker FROM innboks WHERE status <> 'FERDIG' AND status <> 'AVVIK'";

/** The failures of each recipient: calls that are `waiting` to be retried, and dead letters. */
export const FROM_RECIPIENT_FAILURES_SQL = `FROM (
  SELECT mottaker, siste_feil, id, true AS waiting, last_failed FROM innboks
  WHERE status <> 'FERDIG' AND siste_feil IS NOT NULL
  UNION ALL SELECT message_key, aarsak, id, false, NULL FROM dead_letter_kafka WHERE message_key IS NOT NULL) failed`;

/** What a list says of how any recipient's work is going. */
export const recipientProgressSchema = z.object({
  sisteFeil: z.string().nullable(),
  underveis: z.boolean().meta({ description: 'It has a message that is not handled yet' }),
});

export interface RecipientProgressFilter {
  underveis?: boolean;
  feiler?: boolean;
  /** A call is being retried after this cause. */
  sisteFeil?: string;
  avvik?: boolean;
}

export interface RecipientCursorAndLimit {
  after?: string;
  limit: number;
}

/** One kind's part of a list, as SQL in which its state table is `t`. */
interface Listing {
  tables: RecipientTableNames;
  columns: string;
  /** Its parameters begin at $5. */
  condition: string;
  values: unknown[];
}

export async function listRecipients<Row>(
  sql: Sql,
  { tables: { state, key }, columns, condition, values }: Listing,
  { underveis, feiler, sisteFeil, avvik }: RecipientProgressFilter,
  { after = '', limit }: RecipientCursorAndLimit,
): Promise<ResultPage<Row & z.infer<typeof recipientProgressSchema>>> {
  const all = [underveis, feiler, sisteFeil, avvik, ...values];
  const matches = `FROM ${state} t WHERE ${condition}
    AND ($1::boolean IS NULL OR (${key} IN (${RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL})) = $1)
    AND ($2::boolean IS NULL OR (${key} IN (SELECT mottaker ${FROM_RECIPIENT_FAILURES_SQL})) = $2)
    AND ($3::text IS NULL OR ${key} IN (SELECT mottaker ${FROM_RECIPIENT_FAILURES_SQL} WHERE waiting AND siste_feil = $3))
    AND ($4::boolean IS NULL OR (${key} IN (${RECIPIENTS_WITH_AVVIK_SQL})) = $4)`;
  const items = await sql<Row & z.infer<typeof recipientProgressSchema>>(
    `SELECT ${columns}, EXISTS (${RECIPIENTS_WITH_UNHANDLED_MESSAGES_SQL} AND mottaker = t.${key}) AS underveis,
       (SELECT siste_feil ${FROM_RECIPIENT_FAILURES_SQL} WHERE mottaker = t.${key} ORDER BY waiting DESC, id DESC LIMIT 1) AS "sisteFeil"
     ${matches} AND ${key} > $${all.length + 1} ORDER BY ${key} LIMIT $${all.length + 2}`,
    [...all, after, limit],
  );
  return { items, total: onlyRow(await sql<{ count: number }>(`SELECT count(*) ${matches}`, all)).count };
}

/** A page of the recipients that the nightly check visits: those that are unfinished, or have an open JFR or difference. */
export async function findRecipientsForNightlyCheck(
  sql: Sql,
  kinds: RegExp[],
  { after = '', limit }: RecipientCursorAndLimit,
): Promise<string[]> {
  const rows = await sql<{ id: string }>(
    `SELECT id FROM (
       SELECT journalpost_id AS id FROM journalpost_tilstand WHERE ferdig_siden IS NULL
       UNION SELECT journalpost_id FROM oppgave
       UNION SELECT mottaker FROM behandling WHERE ferdig_siden IS NULL
       UNION ${RECIPIENTS_WITH_AVVIK_SQL}) due
     WHERE id > $1 AND id ~ ANY($3) ORDER BY id LIMIT $2`,
    [after, limit, kinds.map(({ source }) => source)],
  );
  return rows.map(({ id }) => id);
}
