import { backUp } from '../support/database';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { callsTo, death, rowWhere, utfallOf } from '../support/personhendelser';
import { type Stack, startStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

// No sweep follows the first, and no backoff ends, so only a waking can move the work.
const env = { FLOWS: 'abonnent,arbeidsflyt', SWEEP_INTERVAL: 'PT1H', RETRY_INITIAL_DELAY: 'PT10M' };

let stack: Stack, world: World;
beforeAll(async () => {
  stack = await startStack();
  world = await startWorld({ stack: stack.addresses, env });
});
afterAll(async () => {
  await world.stop();
  await stack.stop();
});

async function inBothFlows(action: string) {
  for (const flyt of ['abonnent', 'arbeidsflyt'])
    expect((await world.drift(`/flyter/${flyt}/${action}`, {})).status).toBe(200);
}
const overviews = async () =>
  Object.values((await world.drift('/oversikt')).body) as { problemer; lag; pauser }[];

let posts = 0;
/** A death and a journalpost. */
async function newWork() {
  const { sim, settings } = world;
  const post = `JOARK-${800_000_000 + ++posts}`;
  const [id] = await sim.leesah.publish(death(sim).event);
  await sim.producer.send(settings.TOPIC_JOURNALPOST!, [
    { value: JSON.stringify(journalpostEvent(sim, post)) },
  ]);
  const messageWhere = (condition: string) =>
    until(
      async () => (await world.sql(`SELECT FROM innboks WHERE mottaker = $1 AND ${condition}`, [post]))[0],
    );
  return {
    id,
    post,
    isPaused: () =>
      Promise.all([rowWhere(world, id, "venter_paa = 'PAUSE'"), messageWhere("status = 'PAUSET'")]),
    isFailing: () => Promise.all([rowWhere(world, id, "siste_feil > ''"), messageWhere("siste_feil > ''")]),
    async isDone() {
      expect(await utfallOf(world, id)).toBe('SENDT');
      await messageWhere("status = 'FERDIG'");
      expect(openJfr(sim, post)).toHaveLength(1);
    },
  };
}

test('fortsett wakes a step that has seen the pause and has not yet said so', async () => {
  await world.sql(`
    CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS
      'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NEW; END';
    CREATE TRIGGER linger BEFORE UPDATE ON inngaaende_hendelse FOR EACH ROW WHEN (NEW.venter_paa = 'PAUSE') EXECUTE FUNCTION linger();
    CREATE TRIGGER linger BEFORE UPDATE ON innboks FOR EACH ROW WHEN (NEW.status = 'PAUSET') EXECUTE FUNCTION linger()`);
  await inBothFlows('pause');
  const signals = async (workflowId: string) =>
    (await world.temporal.workflow.getHandle(workflowId).fetchHistory()).events!.filter(
      (event) => event.workflowExecutionSignaledEventAttributes,
    ).length;
  const work = await world.db.transaction(async (sql) => {
    await sql('SELECT pg_advisory_xact_lock(7)');
    const work = await newWork();
    await until(
      async () => (await world.sql('SELECT FROM pg_locks WHERE objid = 7 AND NOT granted')).length === 2,
    );
    await inBothFlows('fortsett');
    await until(async () => (await signals(`hendelse-${work.id}`)) === 1);
    await until(async () => (await signals(`journalpost-${work.post}`)) === 1);
    return work;
  });
  await work.isDone();
  await world.sql('DROP FUNCTION linger CASCADE');
});

test('a failing call says when it last failed, and vekk ends its backoff', async () => {
  for (const service of ['fpsak', 'oppgave'] as const) world.sim.faults.set(service, { status: 503 });
  const work = await newWork();
  await work.isFailing();
  const lastFailed = async () =>
    (await overviews()).map(
      ({ problemer }) => problemer.find(({ slag }) => slag === 'CallsFailing').sistFeilet,
    );
  const first = await lastFailed();
  await inBothFlows('vekk');
  await until(async () => (await lastFailed()).every((time, i) => time > first[i]));
  world.sim.faults.clear();
  await inBothFlows('vekk');
  await work.isDone();
});

test('work that was in flight at a backup is woken, though its workflows have ended', async () => {
  for (const service of ['fpsak', 'oppgave'] as const) world.sim.faults.set(service, { status: 503 });
  const work = await newWork();
  await work.isFailing();
  await until(async () =>
    (await overviews()).every(({ lag }) => lag.length > 0 && lag.every((one) => !one.lag)),
  );
  const restore = await backUp(world.settings.DB_URL!);
  world.sim.faults.clear();
  await inBothFlows('vekk');
  await work.isDone();

  await world.replicas.at(-1)!.stop();
  await restore();
  expect(await world.command(['restored'])).toMatchObject({ code: 0 });
  await world.startReplica();
  expect((await overviews()).map(({ pauser }) => pauser[0].utfoertAv)).toEqual(['RESTORE', 'RESTORE']);
  const calls = callsTo(world.sim, 'fpsak').length;
  for (const flyt of ['abonnent', 'arbeidsflyt'])
    await until(async () => (await world.drift(`/flyter/${flyt}/fortsett`, {})).status === 200);
  await work.isDone();
  expect(callsTo(world.sim, 'fpsak').length).toBeGreaterThan(calls);
});

test('Status says that Temporal is away with nothing due, and a fortsett meanwhile is not forgotten', async () => {
  await inBothFlows('pause');
  const work = await newWork();
  await work.isPaused();
  const saysAway = ({ problemer }) => problemer.some(({ slag }) => slag === 'TemporalFailing');
  await stack.outage('temporal', async () => {
    await until(async () => (await overviews()).every(saysAway));
    await inBothFlows('fortsett');
    await until(() => world.logs().includes('Waking the work of arbeidsflyt failed'));
  });
  await work.isDone();
  await until(async () => !(await overviews()).some(saysAway));
}, 180_000);
