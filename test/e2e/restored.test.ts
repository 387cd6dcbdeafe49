import { readFileSync } from 'node:fs';
import { createDatabase } from '../support/database';
import { flowIn } from '../support/flow-state';
import { spawnCli } from '../support/replica';
import { sharedStack } from '../support/stack';

let database: Awaited<ReturnType<typeof createDatabase>>;
beforeEach(async () => void (database = await createDatabase(sharedStack().postgres)));
afterEach(() => database.db.close());

async function restored(env: Record<string, string> = { DB_URL: database.url }) {
  const run = spawnCli(['restored'], env);
  return [await run.exited, run.output];
}

test('with DB_URL alone, it pauses each flow of an older backup, and keeps the pause that the backup had', async () => {
  const { db } = database;
  await db.sql(readFileSync('test/fixtures/0.2.0/database.sql', 'utf8'));
  const before = new Date();
  expect(await restored()).toEqual([0, expect.stringMatching(/abonnent is paused.*\narbeidsflyt is paused/)]);
  for (const flyt of ['abonnent', 'arbeidsflyt'] as const) {
    const { pauses, watermarks } = await flowIn(db, flyt).state();
    expect(pauses).toMatchObject([{}, { cause: 'RESTORE' }]);
    expect([watermarks.restored! >= before, watermarks.unknownUntil >= before]).toEqual([true, true]);
  }
  expect(await db.sql("SELECT FROM audit WHERE utfoert_av = 'hendelsesflyt restored'")).toHaveLength(2);
});

test('it makes nothing in a database that is not ours, and names a missing setting', async () => {
  expect(await restored()).toEqual([1, expect.stringContaining('Check DB_URL')]);
  expect(await database.db.sql("SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
  expect(await restored({})).toEqual([1, expect.stringMatching(/Bad settings:\s+DB_URL/)]);
});
