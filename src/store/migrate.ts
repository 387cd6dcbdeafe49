import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runner } from 'node-pg-migrate';
import pg from 'pg';
import { Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import type { Sql } from './database';
import { DatabaseFailure } from './database-failure';

const FOLDER = join(__dirname, '../../migrations');
const LOG_TABLE = 'migrasjon';

/** Replicas that start together take turns under an advisory lock. */
export async function runMigrations(client: pg.Client): Promise<void> {
  const quiet = (): void => undefined;
  const applied = await runner({
    dbClient: client,
    dir: FOLDER,
    migrationsTable: LOG_TABLE,
    direction: 'up',
    advisoryLockMode: 'wait',
    singleTransaction: true,
    // After a rollback, the database has migrations that this release does not know.
    checkOrder: false,
    logger: { info: quiet, warn: quiet, error: quiet },
  }).catch((error: unknown) => {
    throw migrationFailure(error);
  });
  if (applied.length > 0) log.info({ migrations: applied.map(({ name }) => name) }, 'Migrated');
}

/** A refusal, such as of a role that may not create tables, names objects and no values, so it can be shown. */
function migrationFailure(error: unknown): unknown {
  if (error instanceof pg.DatabaseError) {
    const failure = new DatabaseFailure(error);
    return /^(25|42)/.test(error.code ?? '') ? new Failure(failure.code, error.message) : failure;
  }
  // node-pg-migrate passes on only the text of what stopped it from creating its own table.
  const refusal = /^Unable to ensure migrations table: \w+: (.*)/.exec((error as Error).message)?.[1];
  return refusal ? new Failure('DATABASE_REFUSED', refusal) : error;
}

/** Throws unless the user could run any later migration. No grant allows a table to be altered: only its owner may. */
export async function requireRightToMigrate(sql: Sql): Promise<void> {
  const mayCreate = await sql("SELECT WHERE has_schema_privilege(current_schema(), 'CREATE')");
  if (mayCreate.length === 0) throw new Failure('DATABASE_42501', 'the role may not create tables');
  const [foreign] = await sql<{ name: string; owner: string }>(
    `SELECT relname AS name, pg_get_userbyid(relowner) AS owner FROM unnest($1::text[]) AS ours
     JOIN pg_class ON oid = to_regclass(ours) WHERE NOT pg_has_role(relowner, 'USAGE') LIMIT 1`,
    [await migratedTables()],
  );
  if (foreign) {
    const why = `the user cannot migrate, since ${foreign.owner} is the owner of table ${foreign.name}`;
    throw new Failure('DATABASE_NOT_OWNER', why);
  }
}

/** The schema may also have tables of an extension or a person, which are not ours to own. */
async function migratedTables(): Promise<string[]> {
  const texts = await Promise.all(
    (await readdir(FOLDER)).map((file) => readFile(join(FOLDER, file), 'utf8')),
  );
  return texts.join('\n').match(/(?<=^CREATE (TABLE|VIEW) )\w+/gm) ?? [];
}
