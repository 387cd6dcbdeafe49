import { setTimeout } from 'node:timers/promises';
import { leaseSak, releaseSakLeases, renewSakLeases } from '../../../store/arbeidsflyt/sak-lease';
import type { Sql } from '../../../store/database';
import type { OppgaveOutlet } from './outlet';

const POLL_MS = 200;
const MAX_WAIT_MS = 20_000;
/** A lease lasts a minute, and a pass with slow neighbours lasts longer. */
const RENEW_MS = 15_000;

/**
 * Lets one recipient at a time work on a sak's oppgaver. Gives undefined if another recipient kept a sak too long, and
 * the work is then left to the next pass. All take their saker in the same order, so that no two wait for each other.
 */
export async function runWithSakLeases<T>(
  { sql, recipientId, outlet }: { sql: Sql; recipientId: string; outlet: OppgaveOutlet },
  saker: string[],
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (saker.length === 0) return work();
  const giveUpAt = Date.now() + MAX_WAIT_MS;
  // If the database is down, the pass finds that out at its next save.
  const renewal = setInterval(
    () => void renewSakLeases(sql, saker, recipientId).catch(() => undefined),
    RENEW_MS,
  );
  try {
    for (const sak of saker.toSorted())
      while (!(await leaseSak(sql, sak, recipientId))) {
        if (Date.now() > giveUpAt || outlet.isOutOfTime()) return undefined;
        await setTimeout(POLL_MS);
      }
    return await work();
  } finally {
    clearInterval(renewal);
    await releaseSakLeases(sql, saker, recipientId);
  }
}
