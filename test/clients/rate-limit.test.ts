// The limiter on a clock that the test sets, so that the machine's load has no say. The bookings are imitated here, and
// calls.test.ts makes real ones.

import type { HttpClient } from '../../src/clients/http';
import { rateLimitedHttp } from '../../src/flows/rate-limit';
import type { Sql } from '../../src/store/database';

jest.mock('node:timers/promises', () => ({ setTimeout: (ms: number) => mockSleep(ms) }));

const LIMIT = 20;
const [REPLICAS, ACTIVITIES, CALLS_EACH] = [2, 20, 5];

/** How long each kind of wait takes, given how long it should take. */
type Delays = Partial<Record<'timer' | 'query' | 'answer' | 'beforeWrite', (ms: number) => number>>;
let delays: Delays;
const wait = (kind: keyof Delays, ms: number) =>
  new Promise((resolve) => setTimeout(resolve, Math.ceil(delays[kind]?.(ms) ?? ms)));
const mockSleep = (ms: number) => wait('timer', ms);

/** A stall at the end of every period. Whatever should end during a stall ends together with it. */
const stalls = (stallMs: number, periodMs: number) => (ms: number) => {
  const left = periodMs - ((performance.now() + ms) % periodMs);
  return left <= stallMs ? ms + left : ms;
};

/** Works off a backlog of reads and writes, and gives the times at which the calls left. */
async function departures(): Promise<number[]> {
  const times: number[] = [];
  const http = Object.assign(async () => void times.push(performance.now()), { prepare: async () => http });
  let lastTurn = -Infinity;
  const sql = async (_: string, [, spacingMs, extraMs]: number[]) => {
    await wait('query', 1);
    lastTurn = Math.max(lastTurn + spacingMs, performance.now()) + extraMs;
    const waitMs = lastTurn - extraMs - performance.now();
    await wait('answer', 1);
    return [{ waitMs }];
  };
  async function activity(oppgave: HttpClient) {
    for (let i = 0; i < CALLS_EACH; i++) {
      const client = i % 2 ? await oppgave.prepare() : oppgave;
      if (i % 2) await wait('beforeWrite', 5);
      await client({ operation: 'any' });
    }
  }
  for (let replica = 0; replica < REPLICAS; replica++) {
    const oppgave = rateLimitedHttp(http as unknown as HttpClient, sql as Sql, 'OPPGAVE', LIMIT);
    for (let i = 0; i < ACTIVITIES; i++) void activity(oppgave);
  }
  await jest.advanceTimersByTimeAsync(600_000);
  expect(times).toHaveLength(REPLICAS * ACTIVITIES * CALLS_EACH);
  return times;
}

const mostInOneSecond = (times: number[]) =>
  Math.max(...times.map((from) => times.filter((time) => time >= from && time < from + 1000).length));

beforeEach(() => void jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a backlog goes at nine tenths of the limit when nothing stalls', async () => {
  delays = {};
  const times = await departures();
  expect(mostInOneSecond(times)).toBeLessThanOrEqual(LIMIT);
  expect((1000 * times.length) / times.at(-1)!).toBeGreaterThan(0.9 * LIMIT);
});

test.each<[string, Delays]>([
  ['timers fire late', { timer: stalls(900, 3000) }],
  ['timers fire late again and again', { timer: stalls(700, 1000) }],
  ["the database's answers are held up", { answer: stalls(2500, 4000) }],
  ['every statement takes longer than a turn', { query: () => 150, answer: () => 150 }],
  ['writes are held up after their turn has come', { beforeWrite: stalls(1500, 3000) }],
  ['everything is a little late', { timer: stalls(90, 370), beforeWrite: stalls(90, 230) }],
])('every call leaves, and no second holds more than the limit, when %s', async (_, late) => {
  delays = late;
  expect(mostInOneSecond(await departures())).toBeLessThanOrEqual(LIMIT);
});
