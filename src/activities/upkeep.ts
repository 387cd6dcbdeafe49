import type { Clock, FlowName } from '../domain/flow-names';
import { purgeOldAuditEntries } from '../store/audit';
import type { Sql } from '../store/database';
import { listDeadLetters, purgeDeadLetters } from '../store/dead-letters';
import { purgePlans } from '../store/plans';

const PURGE_BATCH = 1000;
const REPLAY_BATCH = 20;

export interface PurgeAndReplayActivities {
  /** Returns how many rows it erased or deleted. */
  purgeBatch: () => Promise<number>;
  /** Replays the dead letters that follow the id `after`. Returns the last id, or null when there are no more. */
  replayBatch: (after: number) => Promise<number | null>;
}

interface Upkeep {
  name: FlowName;
  purge(now: Date, limit: number): Promise<number>;
  replay(deadLetterId: number): Promise<void>;
}

export function purgeAndReplayActivities(sql: Sql, flow: Upkeep, clock: Clock): PurgeAndReplayActivities {
  return {
    purgeBatch: async () =>
      (await flow.purge(clock(), PURGE_BATCH)) +
      (await purgeOldAuditEntries(sql, clock(), PURGE_BATCH)) +
      (await purgePlans(sql, clock(), PURGE_BATCH)) +
      (await purgeDeadLetters(sql, flow.name, clock(), PURGE_BATCH)),

    async replayBatch(after) {
      const filter = { flyter: [flow.name], retry: true };
      const { items } = await listDeadLetters(sql, filter, { after, limit: REPLAY_BATCH });
      for (const { id } of items) await flow.replay(id);
      return items.at(-1)?.id ?? null;
    },
  };
}
