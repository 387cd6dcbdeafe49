import type { Sql } from '../database';

/** A lease runs out, so that a replica that dies holds nobody up for long. */
const EXPIRES = "now() + interval '1 minute'";

/** Reserves a sak for one recipient, without holding a connection. */
export async function leaseSak(sql: Sql, sak: string, recipientId: string): Promise<boolean> {
  const query = `INSERT INTO sak_lease AS l VALUES ($1, $2, ${EXPIRES})
    ON CONFLICT (sak) DO UPDATE SET journalpost_id = $2, expires = excluded.expires
      WHERE l.journalpost_id = $2 OR l.expires < now() RETURNING 1`;
  return (await sql(query, [sak, recipientId])).length > 0;
}

const HELD = 'sak = ANY($1) AND journalpost_id = $2';

export async function renewSakLeases(sql: Sql, saker: string[], recipientId: string): Promise<void> {
  await sql(`UPDATE sak_lease SET expires = ${EXPIRES} WHERE ${HELD}`, [saker, recipientId]);
}

export async function releaseSakLeases(sql: Sql, saker: string[], recipientId: string): Promise<void> {
  await sql(`DELETE FROM sak_lease WHERE ${HELD}`, [saker, recipientId]);
}
