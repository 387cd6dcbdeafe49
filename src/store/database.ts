// This folder has all of the service's SQL, with a file for each subject. `Database` owns the connections, and gives the
// other files a `Sql` function to run their statements with.

import { createHash } from 'node:crypto';
import pg from 'pg';
import { Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import { DatabaseFailure } from './database-failure';
import { runMigrations } from './migrate';
import { prepareDatabaseSession, refuseTransactionPooler, type DatabaseSessionTimeouts } from './session';

const CONNECT_TIMEOUT_MS = 5000;
// The idle time-out frees the locks of a replica that vanished in mid-transaction.
const TIMEOUTS: DatabaseSessionTimeouts = { statement: 15_000, idleInTransaction: 45_000 };
const NO_TIMEOUTS: DatabaseSessionTimeouts = { statement: 0, idleInTransaction: 0 };
/** Intake tries again every second, so a hindrance that lasts is met again well within this time. */
const HINDRANCE_MEMORY_MS = 15_000;

/**
 * Changes nothing, and fails where a write would. The series does not fit in the least memory that can be set, so it
 * goes to a temporary file, which a full disk refuses.
 */
const WRITE_PROBE = `DO $$ BEGIN
  IF current_setting('transaction_read_only')::boolean THEN RAISE read_only_sql_transaction; END IF;
  SET LOCAL work_mem = '64kB';
  PERFORM count(*) FROM generate_series(1, 5000);
END $$`;

/** A pool or a transaction. Values always go as parameters. */
export type Sql = <Row = unknown>(text: string, values?: unknown[]) => Promise<Row[]>;

export interface DatabaseSettings {
  url: string;
  ssl?: Record<'sslmode' | 'sslrootcert' | 'sslcert' | 'sslkey', string | undefined>;
}

const types = new pg.TypeOverrides();
// By default a date becomes local midnight, which is another day in another zone.
types.setTypeParser(pg.types.builtins.DATE, (value) => value);
types.setTypeParser(pg.types.builtins.INT8, Number);

function connectionString({ url, ssl }: DatabaseSettings): string {
  const address = new URL(url);
  for (const [name, value] of Object.entries(ssl ?? {})) if (value) address.searchParams.set(name, value);
  // Otherwise pg reads verify-ca as verify-full, and Cloud SQL's certificates do not name the address.
  if (address.searchParams.get('sslmode') === 'verify-ca') address.searchParams.set('uselibpqcompat', 'true');
  return address.toString();
}

const statementNames = new Map<string, string>();

/** A named statement is planned once per connection. Values are never in the text, so the texts are few. */
function nameOf(text: string): string | undefined {
  if (!statementNames.has(text))
    statementNames.set(text, createHash('sha256').update(text).digest('base64url'));
  return statementNames.get(text);
}

function createPool(settings: DatabaseSettings, max: number, timeouts = TIMEOUTS): pg.Pool {
  const pool = new pg.Pool({
    connectionString: connectionString(settings),
    application_name: 'hendelsesflyt',
    types,
    max,
    keepAlive: true,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    // The server's own time-out does not help when the server is gone.
    query_timeout: timeouts.statement && timeouts.statement + 1000,
    // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool awaits it, though its types do not say so.
    onConnect(client) {
      // Without this listener, losing a connection that is in use ends the process. The pool's does the same for idle ones.
      client.on('error', () => undefined);
      return prepareDatabaseSession(client, timeouts);
    },
  });
  pool.on('error', () => log.warn('An idle database connection was lost'));
  return pool;
}

export class Database {
  readonly sql: Sql;
  private readonly pool: pg.Pool;
  /** Kept in memory, since a database that cannot be written cannot hold the news of that. */
  private lastHindrance?: { failure: Failure; at: number };

  constructor(private readonly settings: DatabaseSettings) {
    this.pool = createPool(settings, 10);
    this.sql = this.sqlOn(this.pool);
  }

  transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    return this.inTransaction(this.pool, work);
  }

  /** A transaction for a command's long job, on a connection of its own that has no time-outs. */
  async longTransaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const pool = createPool(this.settings, 1, NO_TIMEOUTS);
    return this.inTransaction(pool, work).finally(() => pool.end());
  }

  /** It has a connection of its own, since a migration may outlast the pool's time-outs. */
  async migrate(): Promise<void> {
    await this.refusePooler();
    await this.withClient(async (client) => {
      await prepareDatabaseSession(client, NO_TIMEOUTS);
      await runMigrations(client);
    });
  }

  /** Throws a SetupFailure behind a pooler that lets connections share their sessions. */
  refusePooler(): Promise<void> {
    return this.withClient((one) =>
      this.withClient((other) => refuseTransactionPooler(this.sqlOn(one), this.sqlOn(other))),
    );
  }

  /** Why a database that answers cannot do our work, by a probe now and by this replica's last statements. */
  async hindrance(): Promise<Failure | undefined> {
    await this.sql(WRITE_PROBE).catch(() => undefined);
    const last = this.lastHindrance;
    return last && Date.now() - last.at < HINDRANCE_MEMORY_MS ? last.failure : undefined;
  }

  async close(): Promise<void> {
    await this.pool.end();
  }

  private sqlOn(client: pg.Pool | pg.ClientBase): Sql {
    return async <Row>(text: string, values?: unknown[]) => {
      try {
        return (await client.query({ text, values, name: values && nameOf(text) })).rows as Row[];
      } catch (error) {
        throw this.failureOf(error, text);
      }
    };
  }

  private failureOf(error: unknown, statement: string): DatabaseFailure {
    const failure = new DatabaseFailure(error, statement);
    if (failure.hindersAllWork) this.lastHindrance = { failure, at: Date.now() };
    return failure;
  }

  private async inTransaction<T>(pool: pg.Pool, work: (sql: Sql) => Promise<T>): Promise<T> {
    const client = await pool.connect().catch((error: unknown) => {
      throw this.failureOf(error, 'BEGIN');
    });
    const sql = this.sqlOn(client);
    try {
      await sql('BEGIN');
      const result = await work(sql);
      await sql('COMMIT');
      client.release();
      return result;
    } catch (error) {
      // Closing the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  }

  private async withClient(work: (client: pg.Client) => Promise<void>): Promise<void> {
    const client = new pg.Client({
      connectionString: connectionString(this.settings),
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    });
    client.on('error', () => undefined);
    try {
      await client.connect().catch((error: unknown) => {
        // No query has run, so the reason holds no data and can be shown.
        const { code, message } = error as NodeJS.ErrnoException;
        throw new Failure(new DatabaseFailure(error).code, message || code);
      });
      await work(client);
    } finally {
      await client.end();
    }
  }
}

/** The row of a query that always gives exactly one. */
export const onlyRow = <Row>(rows: Row[]): Row => rows[0] as Row;

export interface ResultPage<Item> {
  items: Item[];
  /** All matches, not only this page's. */
  total: number;
}

/** How much of a flow's work is unfinished, and how much of that is failing or overdue. */
export type BacklogCounts = Record<'uferdige' | 'feiler' | 'forfalt', number>;

/** How much ended in one way on one day in Oslo. */
export interface DailyUtfallCount {
  dato: string;
  utfall: string;
  antall: number;
}
