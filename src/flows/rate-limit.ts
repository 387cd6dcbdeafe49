// A rate limit on the calls to one service, across all replicas. It has two parts. Each call waits for a turn that it
// books in PostgreSQL. And a replica runs few activities at once, so that a backlog waits in Temporal's task queue,
// where nothing times out, and the wait for a turn stays near a second for each replica.

import { setTimeout } from 'node:timers/promises';
import type { Http, Request } from '../clients/http';
import type { Sql } from '../store/database';
import { bookTurn } from '../store/rate-limit';

/** A second's calls are spread over this much more, so that the limit also holds when one of them is a little late. */
const SLACK_MS = 100;

/** A replica that stalls again and again must still get its calls out. */
const MAX_BOOKINGS = 3;

/** With fewer, one activity that waits for a slow answer would hold up all the others. */
const MIN_ACTIVITIES = 2;

/** How many activities a replica may run at once, when their calls have this limit. */
export const activitiesAtOnce = (maxPerSecond: number): number =>
  Math.max(MIN_ACTIVITIES, Math.ceil(maxPerSecond));

export function rateLimited(http: Http, sql: Sql, service: string, maxPerSecond: number): Http {
  /** After a stall, the calls that have missed their turns would leave together. So they book new ones. */
  async function waitForTurn(): Promise<void> {
    for (let bookings = 0; bookings < MAX_BOOKINGS; bookings++) {
      const waitMs = await bookTurn(sql, service, (1000 + SLACK_MS) / maxPerSecond);
      if (waitMs <= 0) return;
      const due = performance.now() + waitMs;
      await setTimeout(waitMs);
      if (performance.now() < due + SLACK_MS) return;
    }
  }

  // The token comes first, or all the calls that wait for it would leave together.
  async function withToken(): Promise<Http> {
    const ready = await http.withToken();
    await waitForTurn();
    return ready;
  }
  return Object.assign(async (request: Request) => (await withToken())(request), { withToken });
}
