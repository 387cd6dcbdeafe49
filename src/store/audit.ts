import type { AuditEntry } from '../domain/audit';
import { couldBeIdent } from '../domain/ident';
import { type Database, onlyRow, type ResultPage, type Sql } from './database';

const SHIPPING_BATCH = 1000;

export async function insertAuditEntries(
  sql: Sql,
  entries: (AuditEntry & { venterPaaCef?: boolean })[],
): Promise<void> {
  // Idents are indexed, and an index refuses a long text. An overlong ident is dropped, so that the entry is
  // still written.
  const rows = entries.map(({ ident, andreIdenter, ...entry }) => ({
    ...entry,
    ident: ident && couldBeIdent(ident) ? ident : null,
    andreIdenter: andreIdenter?.filter(couldBeIdent),
  }));
  await sql(
    `INSERT INTO audit (tidspunkt, utfoert_av, handling, request, objekt, ident, begrunnelse, andre_identer, venter_paa_cef,
       kall, avvist)
     SELECT tidspunkt, "utfoertAv", handling, request, objekt, ident, begrunnelse, coalesce("andreIdenter", '{}'),
       "venterPaaCef" IS TRUE, kall, avvist IS TRUE
     FROM jsonb_to_recordset($1) AS entry (tidspunkt timestamptz, "utfoertAv" text, handling text, request text,
       objekt text, ident text, begrunnelse text, "andreIdenter" text[], "venterPaaCef" boolean, kall uuid, avvist boolean)`,
    [JSON.stringify(rows)],
  );
}

export interface AuditFilter {
  /** Entries that name one of these idents, or one of the person's events or posts. */
  person?: { identer: string[]; objekter: string[] };
  utfoertAv?: string;
  fra?: Date;
  til?: Date;
}

/** One request, with all of its entries that match. */
export type AuditedRequest = Omit<AuditEntry, 'ident'> & { id: number; antall: number; avvist: boolean };

/** Newest first, and without idents. */
export async function searchAuditLog(
  sql: Sql,
  { person, utfoertAv, fra, til }: AuditFilter,
  { after, limit }: { after?: number; limit: number },
): Promise<ResultPage<AuditedRequest>> {
  const actions = `FROM audit WHERE ($1::text[] IS NULL OR ident = ANY($1) OR andre_identer && $1 OR objekt = ANY($2))
    AND ($3::text IS NULL OR lower(utfoert_av) = lower($3))
    AND ($4::timestamptz IS NULL OR tidspunkt >= $4) AND ($5::timestamptz IS NULL OR tidspunkt <= $5)
    GROUP BY tidspunkt, kall, utfoert_av, request`;
  const values = [person?.identer, person?.objekter, utfoertAv, fra, til];
  const [items, counted] = await Promise.all([
    // A request that both searched and changed counts as an update. `max` picks that, as it is last in the alphabet.
    sql<AuditedRequest>(
      `SELECT max(id) AS id, tidspunkt, utfoert_av AS "utfoertAv", max(handling) AS handling, request,
         CASE WHEN count(DISTINCT objekt) = 1 THEN min(objekt) END AS objekt, count(DISTINCT objekt) AS antall,
         min(begrunnelse) AS begrunnelse, bool_or(avvist) AS avvist
       ${actions} HAVING $6::bigint IS NULL OR (tidspunkt, max(id)) < ((SELECT tidspunkt FROM audit WHERE id = $6), $6)
       ORDER BY tidspunkt DESC, max(id) DESC LIMIT $7`,
      [...values, after, limit],
    ),
    sql<{ count: number }>(`SELECT count(*) FROM (SELECT ${actions}) actions`, values),
  ]);
  return { items, total: onlyRow(counted).count };
}

/** Whether someone has looked at or changed the thing since then. */
export async function hasAuditEntrySince(
  sql: Sql,
  utfoertAv: string,
  objekt: string | null | undefined,
  since: Date,
): Promise<boolean> {
  const query =
    'SELECT FROM audit WHERE objekt = $2 AND utfoert_av = $1 AND tidspunkt > $3 AND NOT avvist LIMIT 1';
  return (await sql(query, [utfoertAv, objekt, since])).length > 0;
}

/** Hands waiting entries to `send`. They stay waiting if it fails, so a collector that is down loses none. */
export function sendWaitingAuditEntries(
  db: Database,
  send: (entries: AuditEntry[]) => Promise<void>,
): Promise<void> {
  return db.transaction(async (sql) => {
    const entries = await sql<AuditEntry>(
      `WITH shipped AS (
         UPDATE audit SET venter_paa_cef = false
         WHERE id IN (SELECT id FROM audit WHERE venter_paa_cef ORDER BY id LIMIT $1 FOR UPDATE SKIP LOCKED)
         RETURNING *)
       SELECT tidspunkt, utfoert_av AS "utfoertAv", handling, request, objekt, ident, begrunnelse
       FROM shipped ORDER BY id`,
      [SHIPPING_BATCH],
    );
    if (entries.length > 0) await send(entries);
  });
}

/** Deletes up to `limit` entries that are over a year old, and returns how many. */
export async function purgeOldAuditEntries(sql: Sql, now: Date, limit: number): Promise<number> {
  const deleted = await sql(
    `DELETE FROM audit WHERE id IN (
       SELECT id FROM audit WHERE tidspunkt < $1::timestamptz - interval '1 year' AND NOT venter_paa_cef LIMIT $2)
     RETURNING id`,
    [now, limit],
  );
  return deleted.length;
}
