import type pg from 'pg';
import { FatalSetupFailure } from '../runtime/failure';
import type { Sql } from './database';

/** What our SQL and pg's parsers count on. A server, a database, a role, DB_URL or PGOPTIONS may each say otherwise. */
const SETTINGS = {
  DateStyle: 'ISO, MDY',
  IntervalStyle: 'postgres',
  TimeZone: 'UTC',
  client_encoding: 'UTF8',
  bytea_output: 'hex',
  extra_float_digits: '1',
  standard_conforming_strings: 'on',
  array_nulls: 'on',
  transform_null_equals: 'off',
  // Any other value makes a look-up in a GIN index leave out rows at random.
  gin_fuzzy_search_limit: '0',
  // A statement that follows a lock must see what the lock's last holder wrote.
  default_transaction_isolation: 'read committed',
  lock_timeout: '0',
  idle_session_timeout: '0',
  transaction_timeout: '0',
};

/** In milliseconds. 0 is no limit. */
export interface DatabaseSessionTimeouts {
  statement: number;
  idleInTransaction: number;
}

/**
 * Is run first on every connection. `search_path` and `default_transaction_read_only` are left alone:
 * they are the operator's word on where the tables are, and on whether they may be written.
 */
export async function prepareDatabaseSession(
  client: pg.ClientBase,
  timeouts: DatabaseSessionTimeouts,
): Promise<void> {
  const settings = { ...SETTINGS, idle_in_transaction_session_timeout: timeouts.idleInTransaction };
  await client.query(`SET statement_timeout = ${timeouts.statement}`);
  // An older server lacks some of them.
  await client.query(
    'SELECT set_config(key, value, false) FROM json_each_text($1) WHERE current_setting(key, true) IS NOT NULL',
    [settings],
  );
  // An offset is committed on the strength of a commit here. Every other value waits for the disk.
  await client.query(
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'",
  );
}

/** A pooler that is busy with others may by chance answer as a server would, so the question is asked several times. */
const POOLER_ROUNDS = 5;

/**
 * The settings above, prepared statements and the migrations' lock all last for a session. A pooler in transaction mode
 * gives each statement whichever session is free. Two connections then meet the same session, or one meets two.
 */
export async function refuseTransactionPooler(one: Sql, other: Sql): Promise<void> {
  const sessions = new Set<number | undefined>();
  const meetings = new Set<string>();
  for (let round = 0; round < POOLER_ROUNDS; round++) {
    for (const sql of [one, one, other, other]) {
      const [row] = await sql<{ pid: number }>('SELECT pg_backend_pid() AS pid');
      sessions.add(row?.pid);
      meetings.add(`${sql === one} ${row?.pid}`);
    }
  }
  if (sessions.size === 2 && meetings.size === 2) return;
  throw new FatalSetupFailure(
    'DATABASE_POOLED',
    'DB_URL leads to a pooler in transaction mode, such as PgBouncer. Connect directly, or use session mode',
  );
}
