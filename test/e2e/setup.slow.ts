import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createDatabase, uniqueName } from '../support/database';
import { death, utfallOf } from '../support/personhendelser';
import { spawnCli } from '../support/replica';
import { scratchFolder, sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeAll(async () => {
  world = await startWorld({ env: { FLOWS: 'abonnent,arbeidsflyt', SWEEP_INTERVAL: 'PT1S' } });
  await utfallOf(world, (await world.sim.leesah.publish(death(world.sim).event))[0]);
});
afterAll(() => world.stop());

const OTHER_KEY = { IDENT_HASH_KEY: 'another-key-for-synthetic-people-only' };
const oversikt = async () => (await world.drift('/oversikt')).body.abonnent;
async function refusal(env: Record<string, string>) {
  const replica = await world.spawnReplica(env);
  expect(await replica.exited).toBe(1);
  return JSON.parse(replica.output.trimEnd().split('\n').at(-1)!).cause;
}

test('every route refuses a parameter that it does not know, and does nothing', async () => {
  const { paths } = JSON.parse(await (await fetch(`${world.url()}/openapi.json`)).text());
  for (const [path, methods] of Object.entries<object>(paths)) {
    const id = { journalposter: 'BID-30000001', planer: randomUUID() }[path.split('/')[3]] ?? '1';
    const real = path.replace('/api/drift', '').replace('{flow}', 'abonnent').replace('{id}', id);
    for (const method of Object.keys(methods)) {
      const { status, body } = await world.drift(`${real}?dryRun=true`, undefined, {
        method: method.toUpperCase(),
      });
      expect([path, status, body.detail]).toEqual([
        path,
        400,
        expect.stringContaining('has no field dryRun'),
      ]);
    }
  }
  expect((await oversikt()).pauset).toBe(false);
});

test('each Schedule gives its runs a time-out, and its last success is a metric', async () => {
  const schedules = await until(async () => {
    const found = [...(await world.metrics()).matchAll(/schedule_last_success.*schedule="(.*)"/g)];
    return found.length === 5 && found.map(([, name]) => name);
  });
  for (const name of schedules) {
    const { action } = await world.temporal.schedule.getHandle(name).describe();
    expect(action.workflowExecutionTimeout).toBe(6 * 3_600_000);
  }
  const last = () =>
    world.metric('schedule_last_success_timestamp_seconds{flyt="abonnent",schedule="abonnent-retention"}');
  for (let run = 0; run < 2; run++) {
    const before = await last();
    await world.temporal.schedule.getHandle('abonnent-retention').trigger('ALLOW_ALL');
    await until(async () => (await last()) > before);
  }
});

test('a second database in the namespace is refused, until the claim is deleted', async () => {
  const { url, db } = await createDatabase(sharedStack().postgres);
  const env = { DB_URL: url, FLOWS: 'abonnent', KAFKA_GROUP_ID: uniqueName() };
  expect(await refusal(env)).toContain(
    `namespace ${world.temporal.options.namespace} runs abonnent for another database`,
  );
  expect(await db.sql('SELECT FROM flyt').finally(() => db.close())).toEqual([]);

  await world.replicas[0].stop();
  const claim = world.temporal.schedule.getHandle('abonnent-retention');
  await claim.delete();
  expect(await (await world.startReplica(env)).stop()).toBe(0);
  await claim.delete();
});

test('another IDENT_HASH_KEY is refused, also by a database that has only events to tell by, until it is allowed', async () => {
  expect(await refusal(OTHER_KEY)).toContain('IDENT_HASH_KEY');
  await world.sql("DELETE FROM oppsett WHERE navn = 'IDENT_HASH_KEY'");
  expect(await refusal(OTHER_KEY)).toContain('IDENT_HASH_KEY');
  await (await world.startReplica()).stop();

  await world.sql("UPDATE oppsett SET verdi = NULL WHERE navn = 'IDENT_HASH_KEY'");
  await (await world.startReplica(OTHER_KEY)).stop();
  expect(await refusal({})).toContain('IDENT_HASH_KEY');
  Object.assign(world.settings, OTHER_KEY);
});

test('START_PAUSED applies whenever the consumer group is new, and only then', async () => {
  for (const [group, paused] of [
    [world.settings.KAFKA_GROUP_ID, false],
    [uniqueName(), true],
  ] as const) {
    const replica = await world.startReplica({
      START_PAUSED: 'true',
      KAFKA_GROUP_ID: group,
      FLOWS: 'abonnent',
    });
    expect((await oversikt()).pauset).toBe(paused);
    await replica.stop('SIGKILL');
  }
});

test('a new namespace has its search attributes before intake begins', async () => {
  const fresh = await startWorld({ replicas: 0 });
  try {
    await fresh.db.migrate();
    await fresh.db.transaction(async (sql) => {
      // The lock keeps the start from reaching both intake and the first sweep.
      await sql('LOCK flyt_pause IN EXCLUSIVE MODE');
      await fresh.spawnReplica();
      const { connection, options } = fresh.temporal;
      const { namespace } = options;
      await until(async () => {
        const { customAttributes } = await connection.operatorService.listSearchAttributes({ namespace });
        return (
          expect(Object.keys(customAttributes).sort()).toEqual([
            'Endringstype',
            'HendelseType',
            'Tilstand',
          ]) ?? true
        );
      }, 30_000);
    });
  } finally {
    await fresh.stop();
  }
});

test("a role that may not create tables is told the database's refusal", async () => {
  const { url, db } = await createDatabase(sharedStack().postgres);
  const role = uniqueName();
  await db
    .sql(`CREATE ROLE ${role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC`)
    .finally(() => db.close());
  const replica = await world.spawnReplica({ DB_URL: url.replace('//postgres@', `//${role}@`) });
  await until(() => replica.output.includes('Migrating the database failed'));
  expect(replica.output).toContain('permission denied for schema public');
  await replica.stop('SIGKILL');
});

test('a worker that cannot start shows in the overview and the metrics', async () => {
  const copy = scratchFolder();
  for (const name of ['dist', 'migrations', 'package.json'])
    cpSync(name, join(copy, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(copy, 'node_modules'));
  const bundle = join(copy, 'dist/workflow-bundle.js');
  writeFileSync(bundle, readFileSync(bundle, 'utf8').slice(0, 1000));
  const PORT = new URL(world.replicas[0].url).port;
  const run = spawnCli(['serve'], { ...world.settings, FLOWS: 'abonnent', PORT }, join(copy, 'dist/cli.js'));
  world.replicas.push(Object.assign(run, { url: world.replicas[0].url }));

  await until(async () =>
    (await oversikt()).nede.some((part) => part.startsWith('The worker on abonnent: TEMPORAL_FAILED')),
  );
  await until(async () => (await world.metric('worker_up{flyt="abonnent",queue="abonnent-fpsak"}')) === 1);
  expect(await world.metrics()).toContain('worker_up{flyt="abonnent",queue="abonnent"} 0');
  await run.stop('SIGKILL');
  rmSync(copy, { recursive: true });
});
