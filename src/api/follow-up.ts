import pMap from 'p-map';
import { explain } from '../runtime/failure';
import { log } from '../telemetry/log';
import { TEMPORAL_CONCURRENCY } from '../temporal/temporal';

/**
 * Acts at once on changes that are already stored. It gives up at the first failure and hides it from
 * the caller, because the rows are what counts: the sweep or a schedule does the rest.
 */
export async function followUp<Item>(items: Item[], act: (item: Item) => Promise<void>): Promise<void> {
  await pMap(items, act, { concurrency: TEMPORAL_CONCURRENCY }).catch((error: unknown) => {
    log.warn(explain(error), 'A change is stored, and takes effect later');
  });
}
