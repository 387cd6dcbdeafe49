// Counts what Temporal Cloud would bill in the histories of real runs, and holds the table in docs/deploy.md to that.
import { readFileSync } from 'node:fs';
import { behandlingEvent, openFor } from '../support/behandlinger';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { death, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const BILLED = [
  'workflowExecutionStarted',
  'workflowExecutionSignaled',
  'timerStarted',
  'activityTaskScheduled',
  'upsertWorkflowSearchAttributes',
];

const documented = (work: string) =>
  Number(new RegExp(`^\\| ${work} +\\| (\\d+)`, 'm').exec(readFileSync('docs/deploy.md', 'utf8'))![1]);

let world: World;
beforeAll(async () => {
  const env = { FLOWS: 'abonnent,arbeidsflyt', FORSINKELSE: 'PT5S', PDL_RETRY_INTERVAL: 'PT2S' };
  world = await startWorld({ soknader: true, env });
});
afterAll(() => world.stop());

/** Waits for the workflow's latest run to end, and gives its billed events. */
async function actionsOf(workflowId: string) {
  const handle = world.temporal.workflow.getHandle(workflowId);
  await handle.result();
  const { events } = await handle.fetchHistory();
  return events!.flatMap((event) => BILLED.filter((name) => event[`${name}EventAttributes`]));
}

test('person events', async () => {
  const [delivered, caseless, late] = [death(world.sim), death(world.sim), death(world.sim)];
  caseless.person.harSak = false;
  const shown = late.person.doedsfall.splice(0);
  for (const { event } of [delivered, caseless, late]) await world.sim.leesah.publish(event);
  await until(async () => (await world.drift(`/hendelser/${late.id}`)).body.workflow?.venterPaa === 'PDL');
  late.person.doedsfall = shown;

  expect(await utfallOf(world, caseless.id)).toBe('INGEN_SAK');
  const ordinary = documented('A person event that is delivered');
  expect(await actionsOf(`hendelse-${delivered.id}`)).toHaveLength(ordinary);
  expect(await actionsOf(`hendelse-${caseless.id}`)).toHaveLength(
    documented('A person event about someone with no case'),
  );
  const actions = await actionsOf(`hendelse-${late.id}`);
  const waitsForPdl = actions.filter((name) => name === 'timerStarted').length - 1;
  expect(waitsForPdl).toBeGreaterThan(0);
  expect(actions).toHaveLength(
    ordinary + 1 + waitsForPdl * documented('Each further time that PDL is asked about an event'),
  );
});

test('a journalpost event and a behandling event', async () => {
  const send = (topic: string, event: object) =>
    world.sim.producer.send(world.settings[topic]!, [{ partition: 0, value: JSON.stringify(event) }]);
  await send('TOPIC_JOURNALPOST', journalpostEvent(world.sim, 'BID-1'));
  await send('TOPIC_BEHANDLING', behandlingEvent(world.sim, 50_000_001));
  await until(() => openJfr(world.sim, 'BID-1').length + openFor(world.sim, 50_000_001).length === 2);
  const expected = documented('A journalpost event or a behandling event');
  expect(await actionsOf('journalpost-BID-1')).toHaveLength(expected);
  expect(await actionsOf('behandling-50000001')).toHaveLength(expected);
});
