// A rate limit on the calls to one service, across all replicas. It has two parts. Each call waits for a turn that it
// books in PostgreSQL. And a replica runs few activities at once, so that a backlog waits in Temporal's task queue,
// where nothing times out, and the wait for a turn stays near a second for each replica.
//
// A call leaves only during its own turn. One second's worth of turns is spread over a second plus the length of a
// turn, so no second holds more calls than the limit, however a replica or the database stalls.

import { setTimeout } from 'node:timers/promises';
import type { HttpClient, HttpReply, OutgoingHttpRequest } from '../clients/http';
import type { Sql } from '../store/database';
import { reserveRateLimitSlot } from '../store/rate-limit';

const TURN_MS = 100;

/**
 * A call that has missed this many turns books longer ones, which put off all later turns by as much.
 * Otherwise no call would ever leave while the database takes longer to answer than a turn lasts.
 */
const MISSES_BEFORE_LONGER_TURNS = 3;

/** With fewer, one activity that waits for a slow answer would hold up all the others. */
const MIN_ACTIVITIES = 2;

/** How many activities a replica may run at once, when their calls have this limit. */
export const maxConcurrentActivities = (maxPerSecond: number): number =>
  Math.max(MIN_ACTIVITIES, Math.ceil(maxPerSecond));

export function rateLimitedHttp(
  http: HttpClient,
  sql: Sql,
  service: string,
  maxPerSecond: number,
): HttpClient {
  /** Waits until a new turn has begun, and returns the earliest time that it can have begun, by this replica's clock. */
  async function waitForTurn(extraMs: number): Promise<number> {
    const askedAt = performance.now();
    const waitMs = await reserveRateLimitSlot(sql, service, (1000 + TURN_MS) / maxPerSecond, extraMs);
    if (waitMs > 0) await setTimeout(waitMs);
    return askedAt + waitMs;
  }

  async function prepare(): Promise<HttpClient> {
    // The token comes first, or the turn would pass while the token is fetched.
    const withToken = await http.prepare();
    let turnBegan = await waitForTurn(0);

    async function callInTurn(request: OutgoingHttpRequest): Promise<HttpReply> {
      for (let misses = 1, extraMs = 0; performance.now() > turnBegan + TURN_MS + extraMs; misses++) {
        if (misses >= MISSES_BEFORE_LONGER_TURNS) extraMs = performance.now() - turnBegan;
        turnBegan = await waitForTurn(extraMs);
      }
      // The turn is used up.
      turnBegan = -Infinity;
      return withToken(request);
    }
    return Object.assign(callInTurn, { prepare });
  }
  return Object.assign(async (request: OutgoingHttpRequest) => (await prepare())(request), { prepare });
}
