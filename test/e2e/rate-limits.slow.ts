import { behandlingEvent, openFor } from '../support/behandlinger';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { birth, callsTo } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
afterEach(() => world.stop());

const numbers = (first: number, count: number) => Array.from({ length: count }, (_, i) => first + i);
const sendPosts = (ids: string[]) =>
  world.sim.producer.send(
    world.settings.TOPIC_JOURNALPOST!,
    ids.map((key) => ({ key, value: JSON.stringify(journalpostEvent(world.sim, key)) })),
  );
const sendSoknader = (ids: number[]) =>
  world.sim.producer.send(
    world.settings.TOPIC_BEHANDLING!,
    ids.map((id) => ({ key: String(id), value: JSON.stringify(behandlingEvent(world.sim, id)) })),
  );
const workflows = async (query: string) => (await world.temporal.workflow.count(query)).count;

/** Over the whole run, since a busy machine can deliver a few calls to the simulator in a bunch. rate-limit.test.ts checks each second. */
function callsPerSecond(service: string) {
  const times = callsTo(world.sim, service).map(({ at }) => at);
  return (1000 * (times.length - 1)) / (times.at(-1)! - times[0]);
}

test('a backlog keeps to OPPGAVE_MAX_PER_SECOND across two replicas, and costs one workflow a post', async () => {
  const env = { FLOWS: 'arbeidsflyt', START_PAUSED: 'true', OPPGAVE_MAX_PER_SECOND: undefined };
  world = await startWorld({ env, replicas: 2 });
  const ids = numbers(500_000_001, 100).map((n) => `JOARK-${n}`);
  await sendPosts(ids);
  await until(async () => (await world.sql("SELECT FROM innboks WHERE status = 'PAUSET'")).length === 100);
  await world.drift('/flyter/arbeidsflyt/fortsett', {});
  await until(() => ids.every((id) => openJfr(world.sim, id).length === 1));
  await until(async () => (await workflows('ExecutionStatus = "Running"')) === 0);

  expect(callsPerSecond('oppgave')).toBeLessThanOrEqual(20);
  // After a take-over, each post looks for a closed JFR as well as an open one before it makes its own.
  expect(callsTo(world.sim, 'oppgave')).toHaveLength(300);
  expect(callsTo(world.sim, 'bidrag-organisasjon', 'enhetsliste').length).toBeLessThanOrEqual(2);
  expect(await workflows('WorkflowType = "OppgaveWorkflow"')).toBe(0);
  expect(world.logs()).not.toContain('An attempt failed');
});

test("new work goes ahead of a first start's history and of the nightly check, also after a pause", async () => {
  const env = { FLOWS: 'arbeidsflyt', START_PAUSED: 'true', OPPGAVE_MAX_PER_SECOND: '10' };
  world = await startWorld({ env, soknader: true, replicas: 0 });
  const history = numbers(50_000_001, 50);
  const made = () => history.filter((id) => openFor(world.sim, id).length > 0).length;
  await sendSoknader(history);
  await world.startReplica();
  await until(async () => (await world.sql("SELECT FROM innboks WHERE status = 'PAUSET'")).length === 50);
  await world.drift('/flyter/arbeidsflyt/fortsett', {});
  await until(() => made() > 0);

  // A new søknad, a new message about one in the history, and a new post.
  const fresh = [50_000_099, history.findLast((id) => openFor(world.sim, id).length === 0)!];
  await Promise.all([sendSoknader(fresh), sendPosts(['JOARK-500000001'])]);
  await until(
    () => fresh.every((id) => openFor(world.sim, id)[0]) && openJfr(world.sim, 'JOARK-500000001')[0],
  );
  expect(made()).toBeLessThan(35);
  await until(() => made() === 50);

  const unchecked = async () =>
    (await world.sql("SELECT FROM innboks WHERE melding->>'kind' = 'kontroller'")).length;
  await world.temporal.schedule.getHandle('arbeidsflyt-kontroll').trigger();
  await until(async () => (await workflows('ExecutionStatus = "Running"')) > 40);
  await sendPosts(['JOARK-500000002']);
  await until(() => openJfr(world.sim, 'JOARK-500000002')[0]);
  expect(await unchecked()).toBeGreaterThan(5);
  expect(world.logs()).not.toContain('An attempt failed');
}, 180_000);

test('PDL_MAX_PER_SECOND counts each of the three calls that a birth makes', async () => {
  world = await startWorld({ env: { PDL_MAX_PER_SECOND: '10' }, replicas: 2 });
  await world.sim.leesah.publish(...numbers(0, 25).map(() => birth(world.sim).event));
  await until(() => Object.keys(world.sim.state.fpsak).length === 25);
  expect(callsTo(world.sim, 'pdl')).toHaveLength(75);
  expect(callsPerSecond('pdl')).toBeLessThanOrEqual(10);
  expect(world.logs()).not.toContain('An attempt failed');
});
