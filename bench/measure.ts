import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { kafkaClient } from '../src/kafka/client';
import { readConsumerLag } from '../src/kafka/offsets';
import { birth, death, emigration } from '../test/support/personhendelser';
import { sharedStack } from '../test/support/stack';
import { until } from '../test/support/until';
import { startWorld, type World } from '../test/support/world';

export interface Line {
  work: string;
  ours: string;
  beside?: string;
  result?: string;
  target?: string;
  met?: boolean;
}

/** What to stop when the row is done, last first. */
export const cleanUp: (() => Promise<unknown>)[] = [];

export const progress = (text: string) => console.error(`  ${text}`);

export const median = (values: number[]) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

export const number = (value: number) =>
  value.toLocaleString('en', { maximumFractionDigits: value < 100 ? 1 : 0 });

/** The median, with the lowest and the highest. */
export const spread = (values: number[], unit: string) =>
  `${number(median(values))}${unit}` +
  (values.length > 1 ? ` (${number(Math.min(...values))}–${number(Math.max(...values))})` : '');

export function compare(
  work: string,
  ours: number[],
  peer: string,
  theirs: number[],
  atLeast?: number,
): Line {
  const ratio = median(ours) / median(theirs);
  const line = {
    work,
    ours: spread(ours, '/s'),
    beside: `${peer}: ${spread(theirs, '/s')}`,
    result: `${ratio.toFixed(2)}×`,
  };
  return atLeast ? { ...line, target: `≥ ${atLeast}×`, met: ratio >= atLeast } : line;
}

export function compareSize(work: string, large: number, usual: number[]): Line {
  const ratio = median(usual) / large;
  const beside = `usual size: ${spread(usual, '/s')}`;
  return {
    work,
    ours: spread([large], '/s'),
    beside,
    result: `${ratio.toFixed(2)}× the time`,
    target: '≤ 1.2×',
    met: ratio <= 1.2,
  };
}

/** Runs the contestants in turn, once to warm up and then for the record, so that all meet the same machine. */
export async function takeTurns<Name extends string>(
  contestants: Record<Name, () => Promise<number>>,
  rounds = 3,
) {
  const names = Object.keys(contestants) as Name[];
  const rates = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of names) {
      const rate = await contestants[name]();
      progress(`${round ? `run ${round}` : 'warm-up'}, ${name}: ${number(rate)}/s`);
      if (round > 0) rates[name].push(rate);
    }
  }
  return rates;
}

/** Things per second, from `begin` until `isDone`. */
export async function rateOf(
  count: number,
  begin: () => unknown,
  isDone: () => boolean | Promise<boolean>,
  pollMs = 20,
) {
  const start = performance.now();
  await begin();
  while (!(await isDone())) {
    if (performance.now() - start > 600_000) throw new Error('A measurement did not end in ten minutes');
    await setTimeout(pollMs);
  }
  return (count * 1000) / (performance.now() - start);
}

/** The built service, with production's Kafka session and sweep, in its group and ready to consume. */
export async function service(env: Record<string, string | undefined> = {}) {
  const world = await startWorld({
    env: { KAFKA_SESSION_TIMEOUT: undefined, SWEEP_INTERVAL: undefined, ...env },
  });
  cleanUp.push(() => world.stop());
  await until(() => world.logs().includes('Joined the consumer group'));
  return world;
}

/** A baseline in a process of its own, as the service is. It answers each message when it has done the work. */
export async function peer(name: string, settings: object) {
  const child = fork(join(__dirname, 'peers', `${name}.ts`), [JSON.stringify(settings)], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  cleanUp.push(async () => child.kill('SIGKILL') && exited);
  const answer = () =>
    Promise.race([once(child, 'message'), exited.then(() => Promise.reject(new Error(`${name} ended`)))]);
  await answer();
  return { pid: child.pid!, ask: (message: object) => (child.send(message), answer()) };
}

/** Tells whether a group has committed all of a topic. */
export async function caughtUp(groupId: string, topic: string) {
  const admin = kafkaClient({ brokers: [sharedStack().kafka] }).admin();
  await admin.connect();
  cleanUp.push(() => admin.disconnect());
  return async () => (await readConsumerLag(admin, groupId, [topic])).every(({ lag }) => lag === 0);
}

/** Births, deaths and emigrations in about Norway's proportions, each for a person with a sak. */
export function keptRecords({ sim }: World, count: number) {
  const kinds = [birth, death, birth, death, emigration];
  return Array.from({ length: count }, (_, i) => sim.leesah.encode(kinds[i % kinds.length](sim).event));
}

export const registered = ({ sim }: World) => Object.keys(sim.state.fpsak).length;

/** Waits for the last workflow tasks, so that they do not fall into the next measurement. */
export const quiet = (client: Client, types: string) =>
  until(
    async () =>
      (await client.workflow.count(`ExecutionStatus = "Running" AND WorkflowType IN (${types})`)).count === 0,
    300_000,
  );

export const residentMb = (pid: number) =>
  Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])) / 1024;

/** Linux only. Its clock ticks 100 times a second. */
export function cpuSeconds(pid: number) {
  if (!existsSync(`/proc/${pid}/stat`)) return NaN;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}
