import type { Hendelse } from '../../domain/abonnent/hendelse';
import type { Sql } from '../../store/database';
import { UFERDIG } from '../../store/abonnent/endre';

export async function unfinishedIds(sql: Sql): Promise<string[]> {
  const rows = await sql<{ id: string }>(
    `SELECT hendelse_id AS id FROM inngaaende_hendelse WHERE ${UFERDIG}`,
  );
  return rows.map(({ id }) => id);
}

export type Settled = Pick<Hendelse, 'hendelseId' | 'type' | 'endringstype'>;

/** The finished events that a consumer which starts at `fra` may read, but for those in `except`. */
export const settledSince = (sql: Sql, fra: Date, except: string[]): Promise<Settled[]> =>
  sql(
    `SELECT hendelse_id AS "hendelseId", type, endringstype FROM inngaaende_hendelse
     WHERE status = 'HAANDTERT' AND NOT bare_lenke AND hendelse_id NOT IN (SELECT unnest($2::text[]))
       -- A producer's clock may be ahead of ours.
       AND mottatt >= $1::timestamptz - interval '1 hour'
     ORDER BY mottatt, hendelse_id`,
    [fra, except],
  );
