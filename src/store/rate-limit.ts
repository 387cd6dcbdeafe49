import { onlyRow, type Sql } from './database';

/**
 * Books the first free turn to call a service, and returns the milliseconds until it begins. A turn that is longer than
 * usual puts off the next one by its extra time. All replicas go by the database's clock.
 */
export async function reserveRateLimitSlot(
  sql: Sql,
  service: string,
  spacingMs: number,
  extraMs = 0,
): Promise<number> {
  const rows = await sql<{ waitMs: number }>(
    `INSERT INTO rate_limit AS r VALUES ($1, clock_timestamp() + $3 * interval '1 ms')
     ON CONFLICT (service) DO UPDATE
       SET last_turn = greatest(r.last_turn + $2 * interval '1 ms', clock_timestamp()) + $3 * interval '1 ms'
     RETURNING 1000 * extract(epoch FROM last_turn - clock_timestamp())::float8 - $3 AS "waitMs"`,
    [service, spacingMs, extraMs],
  );
  return onlyRow(rows).waitMs;
}
