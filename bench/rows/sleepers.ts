import { setTimeout } from 'node:timers/promises';
import type { World } from '../../test/support/world';
import {
  caughtUp,
  compare,
  cpuSeconds,
  keptRecords,
  type Line,
  number,
  progress,
  rateOf,
  residentMb,
  service,
  takeTurns,
} from '../measure';
import { emptyWorkflows } from './kept';

const EVENTS = 500;
/** An idle replica works in short bursts, so a shorter reading depends on whether it caught one. */
const IDLE_SECONDS = 120;

/** Whether no workflow is waiting for its first task. */
async function allAsleep({ temporal }: World, name: string) {
  const request = {
    namespace: temporal.options.namespace,
    taskQueue: { name },
    taskQueueType: 1,
    reportStats: true,
  };
  return (
    Number((await temporal.workflowService.describeTaskQueue(request)).stats!.approximateBacklogCount) === 0
  );
}

async function heldService() {
  const world = await service({ FORSINKELSE: 'P1D' });
  const committed = await caughtUp(`${world.settings.KAFKA_GROUP_ID}-abonnent`, world.sim.leesah.topic);
  async function putToSleep(count: number) {
    const records = keptRecords(world, count);
    const asleep = async () => (await committed()) && allAsleep(world, 'abonnent');
    return rateOf(count, () => world.sim.producer.send(world.sim.leesah.topic, records), asleep, 100);
  }
  return { world, putToSleep };
}

export async function sleep(): Promise<Line[]> {
  const { world, putToSleep } = await heldService();
  const empty = await emptyWorkflows(world);
  const bare = (taskQueue: string, isDone: () => Promise<boolean> | boolean) => () =>
    rateOf(EVENTS, () => empty.ask({ type: 'Sleeper', count: EVENTS, taskQueue }), isDone, 100);
  const rates = await takeTurns({
    ours: () => putToSleep(EVENTS),
    starts: bare('unpolled', () => true),
    sleepers: bare('empty', () => allAsleep(world, 'empty')),
  });
  return [
    compare('500 events taken in and put to sleep', rates.ours, 'bare starts, never run', rates.starts, 0.8),
    compare('The same', rates.ours, 'bare starts, run to a timer', rates.sleepers, 0.8),
  ];
}

export async function memory(): Promise<Line[]> {
  const { world, putToSleep } = await heldService();
  const { pid } = world.replicas[0];
  const sizes: number[] = [];
  for (let thousands = 1; thousands <= 10; thousands++) {
    await putToSleep(1000);
    sizes.push(residentMb(pid));
    progress(`${thousands},000 sleepers: ${number(sizes.at(-1)!)} MB`);
  }
  // One reading can catch the heap just after a collection, so the highest is what counts.
  const [few, many] = [sizes[0], Math.max(...sizes)];
  await setTimeout(5000);
  const before = cpuSeconds(pid);
  await setTimeout(IDLE_SECONDS * 1000);
  return [
    {
      work: 'Most resident memory, up to 10,000 sleepers',
      ours: `${number(many)} MB`,
      beside: `with 1,000: ${number(few)} MB`,
      result: `${(many / few).toFixed(2)}×`,
      target: '≤ 1.2×, < 400 MB',
      met: many / few <= 1.2 && many < 400,
    },
    {
      work: 'Idle CPU with 10,000 sleepers',
      ours: `${number(((cpuSeconds(pid) - before) / IDLE_SECONDS) * 100)} % of a core`,
    },
  ];
}
