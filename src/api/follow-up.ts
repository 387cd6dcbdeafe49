import pMap from 'p-map';
import { explain } from '../runtime/failure';
import { untilStopped } from '../runtime/supervise';
import { log } from '../telemetry/log';
import { TEMPORAL_CONCURRENCY } from '../temporal/temporal';

/**
 * Telling thousands of workflows takes a minute, and an ingress does not wait that long. The rest are told
 * after the answer.
 */
const PATIENCE_MS = 10_000;

/**
 * Acts at once on changes that are already stored. It gives up at the first failure and hides it from
 * the caller, because the rows are what counts: the sweep or a schedule does the rest.
 */
export function followUp<Item>(items: Item[], act: (item: Item) => Promise<void>): Promise<void> {
  const acting = pMap(items, act, { concurrency: TEMPORAL_CONCURRENCY }).catch((error: unknown) => {
    log.warn(explain(error), 'A change is stored, and takes effect later');
  });
  return untilStopped(acting, AbortSignal.timeout(PATIENCE_MS));
}
