import pMap from 'p-map';
import { errorLogFields } from '../runtime/failure';
import { waitUnlessStopped } from '../runtime/supervise';
import { log } from '../telemetry/log';
import { MAX_CONCURRENT_TEMPORAL_CALLS } from '../temporal/temporal';

/**
 * Telling thousands of workflows takes a minute, and an ingress does not wait that long. The rest are told
 * after the answer.
 */
const PATIENCE_MS = 10_000;

/**
 * Acts at once on changes that are already stored. It gives up at the first failure and hides it from
 * the caller, because the rows are what counts: the sweep or a schedule does the rest.
 */
export function notifyTemporalBestEffort<Item>(
  items: Item[],
  act: (item: Item) => Promise<void>,
): Promise<void> {
  const acting = pMap(items, act, { concurrency: MAX_CONCURRENT_TEMPORAL_CALLS }).catch((error: unknown) => {
    log.warn(errorLogFields(error), 'A change is stored, and takes effect later');
  });
  return waitUnlessStopped(acting, AbortSignal.timeout(PATIENCE_MS));
}
