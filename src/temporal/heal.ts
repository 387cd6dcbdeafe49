import type { WorkflowExecutionDescription } from '@temporalio/client';
import pMap from 'p-map';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import { wakeSignal } from '../workflows/signals';
import {
  type TemporalClient,
  MAX_CONCURRENT_TEMPORAL_CALLS,
  ignoreWorkflowNotFound,
  type WorkflowStartSpec,
} from './temporal';

const PAGE = 500;

type Condition = 'gone' | 'stuck' | 'asleep' | 'busy';

function conditionOf(found: WorkflowExecutionDescription | undefined, spec: WorkflowStartSpec): Condition {
  if (found?.status.name !== 'RUNNING') return 'gone';
  const { pendingWorkflowTask, pendingActivities } = found.raw;
  const activities = pendingActivities ?? [];
  // After a rollback, the code cannot replay the history, or lacks an activity that the history asks for.
  const broken =
    (pendingWorkflowTask?.attempt ?? 0) > 1 ||
    activities.some(({ lastFailure }) => lastFailure?.applicationFailureInfo?.type === 'NotFoundError');
  if (broken || found.taskQueue !== spec.taskQueue) return 'stuck';
  return pendingWorkflowTask || activities.length > 0 ? 'busy' : 'asleep';
}

/** Sees to it that work which should be moving has a workflow that moves. One that retries a call is left alone. */
async function heal(temporal: TemporalClient, spec: WorkflowStartSpec): Promise<void> {
  const { workflowId } = spec;
  const found = await temporal.call(({ workflow }) =>
    workflow.getHandle(workflowId).describe().catch(ignoreWorkflowNotFound),
  );
  const condition = conditionOf(found, spec);
  if (condition === 'busy') return;
  if (condition === 'asleep') return temporal.signal(spec, wakeSignal);

  await (condition === 'gone' ? temporal.start(spec) : temporal.replace(spec));
  // The run that was replaced could not act on its cancellation.
  if (condition === 'stuck' && found?.raw.workflowExtendedInfo?.cancelRequested)
    await temporal.call(({ workflow }) => workflow.getHandle(workflowId).cancel());
  metrics.healed.inc({ flyt: spec.taskQueue });
  log.warn({ workflowId, condition }, 'The sweep started a new workflow');
}

/** Gives the next page of some work. `after` is the last item of the page before. */
type FindPage<Work> = (after: Work | undefined, limit: number) => Promise<Work[]>;

/** Makes a call to Temporal for each item, a page at a time. */
export async function forEachItemByPage<Work>(
  find: FindPage<Work>,
  call: (work: Work) => Promise<void>,
): Promise<void> {
  let page: Work[] = [];
  do {
    page = await find(page.at(-1), PAGE);
    await pMap(page, (work) => call(work), { concurrency: MAX_CONCURRENT_TEMPORAL_CALLS });
  } while (page.length === PAGE);
}

/** Heals the workflows of all late work. */
export const healOverdueWorkflows = <Late>(
  temporal: TemporalClient,
  findLate: FindPage<Late>,
  specOf: (late: Late) => WorkflowStartSpec,
): Promise<void> => forEachItemByPage(findLate, (late) => heal(temporal, specOf(late)));
