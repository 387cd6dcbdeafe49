import { death, callsTo, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeAll(async () => {
  world = await startWorld({
    env: { START_PAUSED: 'true', SWEEP_INTERVAL: 'PT0.5S', FORSINKELSE: 'PT2S', FPSAK_MAX_PER_SECOND: '40' },
  });
});
afterAll(() => world.stop());

const deaths = (count: number) =>
  world.sim.leesah.publish(...Array.from({ length: count }, () => death(world.sim).event));
const handle = (id: string) => world.temporal.workflow.getHandle(`hendelse-${id}`);
const oversikt = async () => (await world.drift('/oversikt')).body.abonnent;
async function expectSentOnce(ids: string[]) {
  for (const id of ids)
    expect([await utfallOf(world, id), callsTo(world.sim, 'fpsak', id).length]).toEqual(['SENDT', 1]);
}

test('START_PAUSED takes events in and sends none, until fortsett', async () => {
  const ids = await deaths(3);
  for (const id of ids) await rowWhere(world, id, "venter_paa = 'PAUSE'");
  await handle(ids[0]).terminate();
  expect(callsTo(world.sim, 'fpsak')).toEqual([]);
  await world.drift('/flyter/abonnent/fortsett', { begrunnelse: 'Overgangen er ferdig' });
  await expectSentOnce(ids);
});

test('someone terminated workflows by mistake', async () => {
  const ids = await deaths(6);
  for (const id of ids) await until(() => handle(id).terminate());
  await expectSentOnce(ids);
  expect(await world.metric('sweep_healed_total')).toBeGreaterThan(1);
});

test('a workflow that this release cannot run is replaced', async () => {
  const [id] = await deaths(1);
  await until(() => handle(id).describe());
  const options = {
    workflowId: `hendelse-${id}`,
    taskQueue: 'abonnent',
    workflowIdConflictPolicy: 'TERMINATE_EXISTING',
  } as const;
  await world.temporal.workflow.start('WorkflowFromANewerRelease', options);
  await expectSentOnce([id]);
  expect(world.logs()).toMatch(new RegExp(`hendelse-${id}","condition":"stuck"`));
});

test('a Schedule that was deleted comes back, and one that was paused stays so', async () => {
  const [deleted, paused] = ['retention', 'dead-letters'].map((name) =>
    world.temporal.schedule.getHandle(`abonnent-${name}`),
  );
  await paused.pause();
  await deleted.delete();
  await until(() => deleted.describe());
  expect((await paused.describe()).state.paused).toBe(true);
});

test('FP-Sak is down for a morning and comes back', async () => {
  world.sim.faults.set('fpsak', { status: 503 });
  const ids = await deaths(20);
  await until(async () => (await oversikt()).forfalt === 20 && (await oversikt()).feiler === 20);
  const { items } = (await world.drift('/hendelser?feiler=true&forfalt=true')).body;
  expect(items.map(({ sisteFeil }) => sisteFeil)).toEqual(ids.map(() => 'FPSAK_HTTP_503'));
  expect((await oversikt()).problemer).toMatchObject([{ slag: 'CallsFailing', antall: 20 }]);
  const healed = await world.metric('sweep_healed_total');

  world.sim.faults.clear();
  await world.drift('/hendelser/kjoer-naa', { filter: { feiler: true }, dryRun: false });
  await expectSentOnce(ids);
  expect(await oversikt()).toMatchObject({ feiler: 0, forfalt: 0, uferdige: 0 });
  expect(await world.metric('sweep_healed_total')).toBe(healed);
});

test("FP-Sak's queue has told Temporal of its rate limit", async () => {
  const limitOf = async (name: string) => {
    const { namespace } = world.temporal.options;
    const { pollers } = await world.temporal.workflowService.describeTaskQueue({
      namespace,
      taskQueue: { name },
      taskQueueType: 2,
    });
    return pollers[0].ratePerSecond;
  };
  expect(await limitOf('abonnent-fpsak')).toBe(40);
});

test('a restart keeps the pause state that drift left', async () => {
  expect(await world.replicas[0].stop()).toBe(0);
  await world.startReplica();
  expect((await oversikt()).pauset).toBe(false);
});
