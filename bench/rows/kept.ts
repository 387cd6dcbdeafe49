import { startCollector } from '../../test/support/collector';
import { createDatabase } from '../../test/support/database';
import { sharedStack } from '../../test/support/stack';
import type { World } from '../../test/support/world';
import {
  cleanUp,
  compare,
  compareSize,
  cpuSeconds,
  keptRecords,
  type Line,
  number,
  peer,
  quiet,
  rateOf,
  registered,
  service,
  takeTurns,
} from '../measure';

const EVENTS = 200;

export const emptyWorkflows = ({ settings }: World) =>
  peer('temporal', { address: settings.TEMPORAL_ADDRESS, namespace: settings.TEMPORAL_NAMESPACE });

async function deliver(world: World, topic: string, count: number) {
  const records = keptRecords(world, count);
  const goal = registered(world) + count;
  const rate = await rateOf(
    count,
    () => world.sim.producer.send(topic, records),
    () => registered(world) === goal,
  );
  await quiet(world.temporal, '"HendelseWorkflow"');
  return rate;
}

export async function kept(): Promise<Line[]> {
  const world = await service();
  const empty = await emptyWorkflows(world);
  const { url, db } = await createDatabase(sharedStack().postgres);
  await db.close();
  await peer('task-table', { ...world.settings, DB_URL: url, TOPIC_LEESAH: 'task-table' });

  const rates = await takeTurns({
    ours: () => deliver(world, world.sim.leesah.topic, EVENTS),
    async empty() {
      const rate = await rateOf(
        EVENTS,
        () => empty.ask({ type: 'ThreeSteps', count: EVENTS, taskQueue: 'empty' }),
        () => true,
      );
      await quiet(world.temporal, '"ThreeSteps"');
      return rate;
    },
    taskTable: () => deliver(world, 'task-table', EVENTS),
  });
  const [{ hendelse_id }] = await world.sql('SELECT hendelse_id FROM inngaaende_hendelse LIMIT 1');
  const { historyLength } = await world.temporal.workflow.getHandle(`hendelse-${hendelse_id}`).describe();
  const large = await deliver(world, world.sim.leesah.topic, 10 * EVENTS);
  return [
    compare('200 kept events, Kafka to FP-Sak', rates.ours, 'three empty activities', rates.empty, 0.8),
    compare('The same', rates.ours, 'graphile-worker', rates.taskTable),
    compareSize('2,000 kept events', large, rates.ours),
    { work: 'History events of a delivered event, no hold', ours: String(historyLength) },
  ];
}

/** The same work with and without tracing. A few percent drown in the machine's noise, so it takes many short turns. */
export async function traced(): Promise<Line[]> {
  const [events, rounds] = [EVENTS / 4, 31];
  const collector = await startCollector('grpc');
  cleanUp.push(async () => collector.stop());
  const on = await service({ ...collector.env, OTEL_BSP_SCHEDULE_DELAY: undefined });
  const off = await service();
  const turn = (world: World) => () => deliver(world, world.sim.leesah.topic, events);
  const cpuMs = () => [on, off].map(({ replicas }) => cpuSeconds(replicas[0].pid) * 1000);

  const before = cpuMs();
  const rates = await takeTurns({ on: turn(on), off: turn(off) }, rounds);
  const [cpuOn, cpuOff] = cpuMs().map((ms, i) => (ms - before[i]) / registered([on, off][i]));
  if (!collector.content().includes('FPSAK motta')) throw new Error('The collector got no spans');
  return [
    compare(`${events} kept events, traced by gRPC`, rates.on, 'not traced', rates.off, 0.95),
    {
      work: "The service's processor time for one event",
      ours: `${number(cpuOn)} ms`,
      beside: `not traced: ${number(cpuOff)} ms`,
    },
  ];
}
