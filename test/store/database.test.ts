import { readdirSync } from 'node:fs';
import { Database } from '../../src/store/database';
import { createDatabase } from '../support/database';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';

let db: Database;
let other: Database;
beforeAll(async () => {
  const created = await createDatabase(sharedStack().postgres);
  [db, other] = [created.db, new Database(created)];
});
afterAll(() => Promise.all([db.close(), other.close()]));

const cutConnections = () =>
  other.sql(
    'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()',
  );

test('replicas that migrate at once apply each migration once', async () => {
  await Promise.all([db.migrate(), other.migrate(), db.migrate()]);
  expect(await db.sql('SELECT name FROM migrasjon')).toHaveLength(readdirSync('migrations').length);
});

test('an older release starts on a database that a newer one has migrated', async () => {
  await db.sql("INSERT INTO migrasjon (name, run_on) VALUES ('9999_from_the_future', now())");
  await expect(db.migrate()).resolves.toBeUndefined();
});

test('a lost connection, idle or in a transaction, fails only the work that used it', async () => {
  const interrupted = db.transaction(async (sql) => {
    await sql("INSERT INTO oppsett VALUES ('lost')");
    await db.sql('SELECT 1');
    await cutConnections();
    await sql('SELECT pg_sleep(5)');
  });
  await expect(interrupted).rejects.toThrow(/^DATABASE_/);
  expect(await until(() => db.sql("SELECT FROM oppsett WHERE navn = 'lost'"))).toEqual([]);
});

test('an error gives the SQLSTATE, and not the value that PostgreSQL quotes', async () => {
  await expect(db.sql('SELECT $1::date', ['15812650189'])).rejects.toThrow(/^DATABASE_22\d+$/);
});

test('a date comes back as the same day', async () => {
  expect(await db.sql("SELECT '1969-12-31'::date AS dato")).toEqual([{ dato: '1969-12-31' }]);
});
