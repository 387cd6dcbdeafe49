import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { temporal as proto } from '@temporalio/proto';
import { installedProgramPath } from '../../src/local/programs';
import { STATE_SEARCH_ATTRIBUTE } from '../../src/workflows/abonnent/search-attribute';
import { callsTo, change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

// What an operator sees and does in Temporal.

let world: World;
beforeAll(async () => {
  const env = { FORSINKELSE: 'PT1H', RETRY_INITIAL_DELAY: 'PT0.05S', SWEEP_INTERVAL: 'PT1S' };
  world = await startWorld({ env });
});
afterEach(() => world.sim.faults.clear());
afterAll(() => world.stop());

const handle = (id: string) => world.temporal.workflow.getHandle(`hendelse-${id}`);
const shows = (id: string, tilstand: string) =>
  until(
    async () => (await handle(id).describe()).typedSearchAttributes.get(STATE_SEARCH_ATTRIBUTE) === tilstand,
  );
const pending = async (id: string) => (await handle(id).describe()).raw.pendingActivities![0];

async function count(id: string, type: keyof typeof proto.api.enums.v1.EventType) {
  const { events } = await handle(id).fetchHistory();
  return events!.filter(({ eventType }) => eventType === proto.api.enums.v1.EventType[type]).length;
}

async function held(event = death(world.sim).event) {
  await world.sim.leesah.publish(event);
  await shows(event.hendelseId, 'FORSINKELSE');
  await until(() => count(event.hendelseId, 'EVENT_TYPE_TIMER_STARTED'));
  return event.hendelseId;
}

async function forced(event = death(world.sim).event) {
  const id = await held(event);
  await handle(id).signal('kjoerNaa');
  return id;
}

describe('Tilstand', () => {
  test('costs an event that goes well no workflow task, no marker, and one write', async () => {
    const id = await held();
    await world.drift(`/hendelser/${id}/kjoer-naa`, {});
    await handle(id).result();
    await world.drift(`/hendelser/${id}/send-igjen`, { begrunnelse: 'Uten venting denne gangen' });
    await handle(id).result();
    await shows(id, 'SENDT');
    expect([
      await count(id, 'EVENT_TYPE_ACTIVITY_TASK_COMPLETED'),
      await count(id, 'EVENT_TYPE_WORKFLOW_TASK_COMPLETED'),
      await count(id, 'EVENT_TYPE_MARKER_RECORDED'),
      await count(id, 'EVENT_TYPE_UPSERT_WORKFLOW_SEARCH_ATTRIBUTES'),
    ]).toEqual([3, 4, 0, 1]);
  });

  test('says what each waits for', async () => {
    const unknownToPdl = change(death(world.sim).event, 'OPPRETTET', null);
    const id = await forced({ ...unknownToPdl, personidenter: [world.sim.folk.put().fnr] });
    await shows(id, 'PDL');

    await world.drift('/flyter/abonnent/pause', {});
    const paused = await forced();
    await shows(paused, 'PAUSE');
    await world.drift('/flyter/abonnent/fortsett', {});
    await shows(paused, 'SENDT');
  });

  test('lists what fails, which is still a pending activity, and is told of it once', async () => {
    const waiting = await held();
    world.sim.faults.set('fpsak', { status: 503, only: 'motta' });
    const id = await forced();
    async function listed(query: string) {
      const ids: string[] = [];
      for await (const { workflowId } of world.temporal.workflow.list({ query })) ids.push(workflowId);
      return ids;
    }
    await until(async () => (await listed("Tilstand='FEILER'")).join() === `hendelse-${id}`);
    expect(await listed("Tilstand='FORSINKELSE'")).toContain(`hendelse-${waiting}`);

    await until(async () => (await pending(id)).attempt! > 5);
    expect((await pending(id)).lastFailure?.message).toBe('FPSAK_HTTP_503');
    expect(await count(id, 'EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED')).toBeLessThan(5);

    // The runbook's command.
    const batch = [
      '--query',
      "Tilstand='FEILER' AND ExecutionStatus='Running'",
      '--name',
      'vekk',
      '--reason',
      'Prøv',
      '--yes',
    ];
    const { TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE } = world.settings;
    const { activityId } = await pending(id);
    await promisify(execFile)(installedProgramPath('temporal'), [
      'workflow',
      'signal',
      ...batch,
      `--address=${TEMPORAL_ADDRESS}`,
      `--namespace=${TEMPORAL_NAMESPACE}`,
    ]);
    await until(async () => (await pending(id)).activityId !== activityId);
    expect(await count(waiting, 'EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED')).toBe(0);
    world.sim.faults.clear();
    await shows(id, 'SENDT');
  });

  test('is FEILER no longer when that step has gone through', async () => {
    world.sim.faults.set('pdl', { status: 503 });
    world.sim.faults.set('fpsak', { delayMs: 3000, times: 1 });
    const id = await forced();
    await shows(id, 'FEILER');
    world.sim.faults.clear('pdl');
    await until(async () => (await pending(id)).activityType?.name === 'sorter');
    expect((await handle(id).describe()).typedSearchAttributes.get(STATE_SEARCH_ATTRIBUTE)).toBeUndefined();
    await shows(id, 'SENDT');
  });
});

describe('cancelling a workflow', () => {
  async function expectDiscarded(id: string) {
    await handle(id).cancel();
    expect(await handle(id).result()).toBe('FORKASTET');
    await shows(id, 'FORKASTET');
    const { body } = await world.drift(`/hendelser/${id}`);
    expect([body.utfall, body.tidslinje.at(-1)]).toMatchObject([
      'FORKASTET',
      { tekst: expect.stringContaining('cancelled in Temporal'), utfoertAv: 'TEMPORAL' },
    ]);
  }

  test('discards an event that is held, which is audited and can be undone', async () => {
    const { event, id, person } = death(world.sim);
    await expectDiscarded(await held(event));
    expect((await world.drift('/audit/soek', { ident: person.fnr })).body.items).toContainEqual(
      expect.objectContaining({ utfoertAv: 'TEMPORAL', handling: 'update', objekt: id }),
    );
    await world.drift(`/hendelser/${id}/gjenoppta`, {});
    await shows(id, 'FORSINKELSE');
  });

  test("discards one in a backoff, and the person's next event gets its turn", async () => {
    world.sim.faults.set('fpsak', { status: 503 });
    const { event } = death(world.sim);
    const id = await forced(event);
    await shows(id, 'FEILER');
    const next = await forced({ ...event, hendelseId: crypto.randomUUID() });
    await shows(next, 'ANNEN_HENDELSE');
    await expectDiscarded(id);
    world.sim.faults.clear();
    await shows(next, 'SENDT');
  });

  test.each([
    ['succeeds', {}],
    ['fails', { status: 503 }],
  ])('discards one whose call is under way and then %s', async (_, fault) => {
    world.sim.faults.set('pdl', { delayMs: 1500, times: 1, ...fault });
    const { event, person } = death(world.sim);
    const before = callsTo(world.sim, 'pdl').length;
    const id = await forced(event);
    await until(() => callsTo(world.sim, 'pdl').length > before);
    await expectDiscarded(id);
    expect(callsTo(world.sim, 'fpsak', person.fnr)).toEqual([]);
  });

  test('comes too late for one that FP-Sak is taking', async () => {
    world.sim.faults.set('fpsak', { delayMs: 1500, only: 'motta', times: 1 });
    const id = await forced();
    await until(() => callsTo(world.sim, 'fpsak', id).length > 0);
    await handle(id).cancel();
    expect([await handle(id).result(), await utfallOf(world, id)]).toEqual(['SENDT', 'SENDT']);
  });

  test('counts also when the run is broken, and the sweep replaces it', async () => {
    await world.drift('/flyter/abonnent/pause', {});
    const id = await held();
    await world.temporal.workflow.start('WorkflowFromANewerRelease', {
      workflowId: `hendelse-${id}`,
      taskQueue: 'abonnent',
      workflowIdConflictPolicy: 'TERMINATE_EXISTING',
    });
    await handle(id).cancel();
    await world.sql("UPDATE inngaaende_hendelse SET neste_kjoering = '2020-01-01' WHERE hendelse_id = $1", [
      id,
    ]);
    await rowWhere(world, id, "utfall = 'FORKASTET'");
    await world.drift('/flyter/abonnent/fortsett', {});
  });
});
