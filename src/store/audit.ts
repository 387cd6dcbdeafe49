import type { AuditEntry } from '../domain/audit';
import type { Database, Sql } from './database';

const SHIPPING_BATCH = 1000;

export async function insertAudit(sql: Sql, entries: AuditEntry[], venterPaaCef: boolean): Promise<void> {
  await sql(
    `INSERT INTO audit (tidspunkt, utfoert_av, handling, request, objekt, ident, begrunnelse, venter_paa_cef)
     SELECT *, $2 FROM jsonb_to_recordset($1) AS entry (tidspunkt timestamptz, "utfoertAv" text, handling text,
       request text, objekt text, ident text, begrunnelse text)`,
    [JSON.stringify(entries), venterPaaCef],
  );
}

/** Hands waiting entries to `send`. They stay waiting if it fails, so a collector that is down loses none. */
export function shipAudit(db: Database, send: (entries: AuditEntry[]) => Promise<void>): Promise<void> {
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
export async function purgeAudit(sql: Sql, now: Date, limit: number): Promise<number> {
  const deleted = await sql(
    `DELETE FROM audit WHERE id IN (
       SELECT id FROM audit WHERE tidspunkt < $1::timestamptz - interval '1 year' AND NOT venter_paa_cef LIMIT $2)
     RETURNING id`,
    [now, limit],
  );
  return deleted.length;
}
