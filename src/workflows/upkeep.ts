import { proxyActivities } from '@temporalio/workflow';
import type { PurgeAndReplayActivities } from '../activities/upkeep';
import { ACTIVITY_TIMEOUTS } from './timeouts';

// A run that gives up is made good by the schedule's next.
const { purgeBatch, replayBatch } = proxyActivities<PurgeAndReplayActivities>({
  ...ACTIVITY_TIMEOUTS,
  retry: { maximumAttempts: 5 },
});

/** Keeps one run's history small. What is left over waits for the next run. */
const MAX_BATCHES = 1000;

/** Erases what has been kept long enough. Returns how many rows it touched. */
export async function RetentionWorkflow(): Promise<number> {
  let total = 0;
  for (let batch = 0; batch < MAX_BATCHES; batch++) {
    const touched = await purgeBatch();
    if (touched === 0) break;
    total += touched;
  }
  return total;
}

/** Replays the dead letters that have `retry = true`, oldest first. */
export async function DeadLetterWorkflow(): Promise<void> {
  let after: number | null = 0;
  for (let batch = 0; after !== null && batch < MAX_BATCHES; batch++) after = await replayBatch(after);
}
