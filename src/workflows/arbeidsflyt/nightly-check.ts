import { continueAsNew, proxyActivities, sleep, workflowInfo } from '@temporalio/workflow';
import type { ArbeidsflytActivities } from '../../activities/arbeidsflyt/contract';
import { ACTIVITY_TIMEOUTS } from '../timeouts';

const { gjenopplivAvbrudd, bestillKontroll } = proxyActivities<ArbeidsflytActivities>({
  ...ACTIVITY_TIMEOUTS,
  retry: { maximumInterval: '5 minutes' },
});

/** The nightly reconciliation. Each post and behandling is checked by its own workflow, a batch at a time to spare Oppgave. */
export async function KontrollWorkflow(after = ''): Promise<void> {
  if (after === '') await gjenopplivAvbrudd();
  for (let last = await bestillKontroll(after); last !== null; last = await bestillKontroll(last)) {
    await sleep('5 seconds');
    if (workflowInfo().continueAsNewSuggested) await continueAsNew(last);
  }
}
