import { readdirSync } from 'node:fs';
import { errorLogFields } from '../../src/runtime/failure';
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

test('the log is told which statement failed and where, and none of its values', async () => {
  async function saveTwice() {
    await db.sql('INSERT INTO oppsett VALUES ($1), ($1)', ['15812650189']);
  }
  const logged = await saveTwice().catch(errorLogFields);
  expect(logged).toMatchObject({
    cause: 'DATABASE_23505',
    statement: 'INSERT INTO oppsett VALUES ($1), ($1)',
    table: 'oppsett',
    constraint: 'oppsett_pkey',
    frames: expect.arrayContaining([expect.stringContaining('saveTwice')]),
  });
  expect(JSON.stringify(logged)).not.toContain('15812650189');
});

describe('a hindrance', () => {
  let fresh: Database;
  let url: string;
  beforeEach(async () => void ({ db: fresh, url } = await createDatabase(sharedStack().postgres)));
  afterEach(() => fresh.close());

  test('is a write that found the disk full, and not one that broke a rule', async () => {
    await fresh.sql('SELECT 1 / 0').catch(() => undefined);
    expect(await fresh.hindrance()).toBeUndefined();
    await fresh.sql('DO $$ BEGIN RAISE disk_full; END $$').catch(() => undefined);
    expect((await fresh.hindrance())?.message).toBe("DATABASE_53100: the database's disk is full");
  });

  // A limit on temporary files stands in for a full disk, which takes a file system of its own.
  test.each([
    ['default_transaction_read_only=on', 'DATABASE_25006'],
    ['temp_file_limit=0', 'DATABASE_53400'],
  ])('is found with %s by a replica that has tried no write', async (setting, code) => {
    const replica = new Database({ url: `${url}?options=${encodeURIComponent(`-c ${setting}`)}` });
    expect((await replica.hindrance().finally(() => replica.close()))?.code).toBe(code);
  });

  test('is a pool with no free connection, which is not called unreachable', async () => {
    let eleventh: Promise<unknown> | undefined;
    const holdConnection = () =>
      fresh.transaction(() => (eleventh ??= fresh.sql('SELECT 1').catch(errorLogFields)));
    const [{ cause }] = (await Promise.all(Array.from({ length: 10 }, holdConnection))) as {
      cause: string;
    }[];
    expect([cause, (await fresh.hindrance())?.code]).toEqual([
      expect.stringContaining('busy'),
      'DATABASE_POOL_FULL',
    ]);
  });
});

test('a date comes back as the same day', async () => {
  expect(await db.sql("SELECT '1969-12-31'::date AS dato")).toEqual([{ dato: '1969-12-31' }]);
});
