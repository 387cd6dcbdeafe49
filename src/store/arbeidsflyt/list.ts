import { z } from 'zod';
import { only, type Page, type Sql } from '../database';
import { DIFFERING } from './differences';
import type { Tables } from './tables';

/** The recipients that have a message which is not handled yet. */
export const UNDER_WAY = "SELECT mottaker FROM innboks WHERE status <> 'FERDIG' AND status <> 'AVVIK'";

/** The failures of each recipient: calls that are `waiting` to be retried, and dead letters. */
export const FAILED = `FROM (
  SELECT mottaker, siste_feil, id, true AS waiting, last_failed FROM innboks
  WHERE status <> 'FERDIG' AND siste_feil IS NOT NULL
  UNION ALL SELECT message_key, aarsak, id, false, NULL FROM dead_letter_kafka WHERE message_key IS NOT NULL) failed`;

/** What a list says of how any recipient's work is going. */
export const progress = z.object({
  sisteFeil: z.string().nullable(),
  underveis: z.boolean().meta({ description: 'It has a message that is not handled yet' }),
});

export interface ProgressFilter {
  underveis?: boolean;
  feiler?: boolean;
  /** A call is being retried after this cause. */
  sisteFeil?: string;
  avvik?: boolean;
}

export interface Paging {
  after?: string;
  limit: number;
}

/** One kind's part of a list, as SQL in which its state table is `t`. */
interface Listing {
  tables: Tables;
  columns: string;
  /** Its parameters begin at $5. */
  condition: string;
  values: unknown[];
}

export async function listRecipients<Row>(
  sql: Sql,
  { tables: { state, key }, columns, condition, values }: Listing,
  { underveis, feiler, sisteFeil, avvik }: ProgressFilter,
  { after = '', limit }: Paging,
): Promise<Page<Row & z.infer<typeof progress>>> {
  const all = [underveis, feiler, sisteFeil, avvik, ...values];
  const matches = `FROM ${state} t WHERE ${condition}
    AND ($1::boolean IS NULL OR (${key} IN (${UNDER_WAY})) = $1)
    AND ($2::boolean IS NULL OR (${key} IN (SELECT mottaker ${FAILED})) = $2)
    AND ($3::text IS NULL OR ${key} IN (SELECT mottaker ${FAILED} WHERE waiting AND siste_feil = $3))
    AND ($4::boolean IS NULL OR (${key} IN (${DIFFERING})) = $4)`;
  const items = await sql<Row & z.infer<typeof progress>>(
    `SELECT ${columns}, EXISTS (${UNDER_WAY} AND mottaker = t.${key}) AS underveis,
       (SELECT siste_feil ${FAILED} WHERE mottaker = t.${key} ORDER BY waiting DESC, id DESC LIMIT 1) AS "sisteFeil"
     ${matches} AND ${key} > $${all.length + 1} ORDER BY ${key} LIMIT $${all.length + 2}`,
    [...all, after, limit],
  );
  return { items, total: only(await sql<{ count: number }>(`SELECT count(*) ${matches}`, all)).count };
}

/** A page of the recipients that the nightly check visits: those that are unfinished, or have an open JFR or difference. */
export async function dueForCheck(
  sql: Sql,
  kinds: RegExp[],
  { after = '', limit }: Paging,
): Promise<string[]> {
  const rows = await sql<{ id: string }>(
    `SELECT id FROM (
       SELECT journalpost_id AS id FROM journalpost_tilstand WHERE ferdig_siden IS NULL
       UNION SELECT journalpost_id FROM oppgave
       UNION SELECT mottaker FROM behandling WHERE ferdig_siden IS NULL
       UNION ${DIFFERING}) due
     WHERE id > $1 AND id ~ ANY($3) ORDER BY id LIMIT $2`,
    [after, limit, kinds.map(({ source }) => source)],
  );
  return rows.map(({ id }) => id);
}
