import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { IS_ROOT_USER } from '../../src/local/folders';
import { freePort } from '../../src/local/ports';
import { startServerProcess } from '../../src/local/process';
import { Database } from '../../src/store/database';
import { uniqueName } from '../support/database';
import { death, utfallOf } from '../support/personhendelser';
import { scratchFolder, sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

// What the page, the log and `check` say when the database or Temporal is up, and cannot do its job.

let world: World;
beforeEach(async () => void (world = await startWorld({ replicas: 0 })));
afterEach(() => world.stop());

const problems = async () => (await world.drift('/oversikt')).body.abonnent.problemer;
const problem = (slag: string) => until(async () => (await problems()).find((one) => one.slag === slag));
const die = async () => (await world.sim.leesah.publish(death(world.sim).event))[0];
async function checkSays(what: string, env = {}) {
  const { stdout } = await world.command(['check'], '', env);
  return stdout.split('\n').find((line) => line.slice(8).split(':')[0] === what);
}

/** Changes a default of the world's database, and ends the sessions that have the old one. */
async function alterDatabase(change: string) {
  const name = world.settings.DB_URL!.split('/').at(-1);
  const server = new Database({ url: sharedStack().postgres });
  await server.sql(`ALTER DATABASE ${name} ${change}`);
  await server.sql('SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [name]);
  await server.close();
}

test('a read-only database is named with nothing due, and then as what holds intake', async () => {
  await world.startReplica();
  await utfallOf(world, await die());
  await alterDatabase('SET default_transaction_read_only = on');
  const aarsak = 'DATABASE_25006: the database is read-only';
  expect(await problem('DatabaseFailing')).toMatchObject({ aarsak });
  expect(await checkSays('database')).toContain(aarsak);

  const id = await die();
  await until(async () => (await problem('IntakeBehind')).aarsak === aarsak);
  expect(JSON.stringify(await problems())).not.toMatch(/KAFKA_NOT_READ|Temporal/);
  expect(world.logs()).toMatch(/"statement":.*INSERT INTO inngaaende_hendelse.*"frames":.*ingest/);

  await alterDatabase('RESET default_transaction_read_only');
  expect(await utfallOf(world, id)).toBe('SENDT');
  await until(async () => (await problems()).length === 0);
}, 150_000);

test("a user who has every grant and owns no table fails check, until the runbook's statement is run", async () => {
  const [old, clone, shared] = [uniqueName(), uniqueName(), uniqueName()];
  const as = (role: string) => world.settings.DB_URL!.replace('//postgres@', `//${role}@`);
  // On Cloud SQL, every user that NAIS makes is a member of cloudsqlsuperuser.
  await world.sql(`CREATE ROLE ${shared}; GRANT ALL ON SCHEMA public TO ${shared};
    CREATE ROLE ${old} LOGIN IN ROLE ${shared}; CREATE ROLE ${clone} LOGIN IN ROLE ${shared};
    CREATE TABLE made_by_a_person ()`);
  const db = new Database({ url: as(old) });
  await db.migrate();
  await world.sql(`GRANT ALL ON ALL TABLES IN SCHEMA public TO ${clone}`);
  expect(await checkSays('database', { DB_URL: as(clone) })).toMatch(
    /^FAILED.*cannot migrate.*REASSIGN OWNED/,
  );

  await db.sql(`REASSIGN OWNED BY CURRENT_USER TO ${shared}`).finally(() => db.close());
  expect(await checkSays('database', { DB_URL: as(clone) })).toMatch(/^ok/);
  const migrator = new Database({ url: as(clone) });
  await migrator.sql('ALTER TABLE flyt ADD from_the_next_release text').finally(() => migrator.close());
});

describe('behind PgBouncer', () => {
  const cleanUps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  });

  /** Gives the DB_URL that leads through it. */
  async function startPgBouncer(settings: string) {
    const [folder, port, url] = [scratchFolder(), await freePort(), new URL(world.settings.DB_URL!)];
    const ini = join(folder, 'pgbouncer.ini');
    writeFileSync(
      ini,
      `[databases]\n* = host=${url.hostname} port=${url.port} user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\n` +
        `listen_port = ${port}\nunix_socket_dir =\nauth_type = any\n${settings}\n`,
    );
    chmodSync(ini, 0o644);
    const server = await startServerProcess({
      name: 'PgBouncer',
      command: ['pgbouncer', ini],
      env: { PATH: `${process.env.PATH}:/usr/sbin` },
      stopSignal: 'KILL',
      isReady: (output) => output.includes('process up'),
      ...(IS_ROOT_USER && { uid: 65_534, gid: 65_534 }),
    });
    cleanUps.push(server.stop, () => rmSync(folder, { recursive: true }));
    url.port = String(port);
    return url.toString();
  }

  test.each([0, 1])(
    'in transaction mode with server_round_robin = %i, it refuses and says why',
    async (inTurn) => {
      const DB_URL = await startPgBouncer(`pool_mode = transaction\nserver_round_robin = ${inTurn}`);
      // Two sessions that take turns are the hardest to tell from one each.
      const others = new Database({ url: DB_URL });
      await Promise.all([1, 2].map(() => others.sql('SELECT pg_sleep(0.2)'))).finally(() => others.close());
      const replica = await world.spawnReplica({ DB_URL });
      expect([await replica.exited, replica.output]).toEqual([
        1,
        expect.stringContaining('transaction mode'),
      ]);
      expect(await checkSays('database', { DB_URL })).toMatch(/^FAILED.*DATABASE_POOLED/);
    },
  );

  test('in session mode, it sends every event', async () => {
    const DB_URL = await startPgBouncer('pool_mode = session');
    await world.startReplica({ DB_URL });
    const ids = await world.sim.leesah.publish(...Array.from({ length: 20 }, () => death(world.sim).event));
    for (const id of ids) expect(await utfallOf(world, id)).toBe('SENDT');
    expect(await checkSays('database', { DB_URL })).toMatch(/^ok/);
  });
});

const [KEYWORD, INT] = [2, 3];
const eightOthers = Object.fromEntries(Array.from({ length: 8 }, (_, i) => [`Other${i}`, KEYWORD]));

test.each([
  ['has the wrong type', { Tilstand: INT }, /Tilstand has the type INT/],
  ['finds no room', eightOthers, /Tilstand (cannot be registered|will find no room)/],
])(
  'when Tilstand %s, the problem and check name it, and intake goes on once it is mended',
  async (_, taken, said) => {
    const { operatorService } = world.temporal.connection;
    const { namespace } = world.temporal.options;
    await operatorService.addSearchAttributes({ namespace, searchAttributes: taken });
    expect(await checkSays('Temporal')).toMatch(said);

    await world.startReplica({ FORSINKELSE: 'PT1H' });
    // Events are then started over the worker's connection, whose errors have another shape.
    await until(async () => (await world.drift('/oversikt')).body.abonnent.nede.length === 0);
    expect((await problem('TemporalFailing')).aarsak).toMatch(said);
    const id = await die();
    expect((await problem('IntakeBehind')).aarsak).toMatch(/^TEMPORAL_FAILED: .*search attribute Tilstand/);

    await operatorService.removeSearchAttributes({ namespace, searchAttributes: [Object.keys(taken)[0]] });
    await until(() => world.temporal.workflow.getHandle(`hendelse-${id}`).describe());
    await until(async () => (await problems()).length === 0);
  },
);
