import { ScheduleAlreadyRunning, type ScheduleOptions, type ScheduleSpec } from '@temporalio/client';
import { OSLO_TIME_ZONE } from '../domain/dates';
import type { FlowName } from '../domain/flow-names';
import { FatalSetupFailure } from '../runtime/failure';
import type { TemporalClient } from './temporal';

export interface ScheduledJob {
  name: string;
  workflowType: string;
  spec: ScheduleSpec;
}

/** Keep clear of 02:00 to 03:00, which daylight saving skips in spring and doubles in autumn. */
export const nightlySchedule = (hour: number, minute: number): ScheduleSpec => ({
  calendars: [{ hour, minute }],
  timezone: OSLO_TIME_ZONE,
});

export const intervalSchedule = (ms: number): ScheduleSpec => ({ intervals: [{ every: ms }] });

/** No run begins while another is under way, so one that is stuck must end before the next night's is due. */
const RUN_TIMEOUT = '6 hours';

export const scheduleIdOf = (flyt: FlowName, { name }: ScheduledJob): string => `${flyt}-${name}`;

/**
 * Creates the Schedule `<flyt>-<name>`, or brings it up to date. An operator's pause of it stands.
 *
 * With `database`, the Schedule also claims the namespace for that database, and another's claim is refused:
 * two databases' workers would take each other's activities, and find no rows for them.
 */
export async function ensureTemporalSchedule(
  temporal: TemporalClient,
  flyt: FlowName,
  job: ScheduledJob,
  database?: string,
): Promise<void> {
  const { workflowType, spec } = job;
  const scheduleId = scheduleIdOf(flyt, job);
  // Temporal rewrites a spec, so what was asked for is kept beside it to compare with.
  const asked = JSON.stringify({ workflowType, spec, timeout: RUN_TIMEOUT, database });
  const schedule = {
    spec,
    action: {
      type: 'startWorkflow',
      workflowType,
      workflowId: scheduleId,
      taskQueue: flyt,
      workflowExecutionTimeout: RUN_TIMEOUT,
      memo: { asked, ...(database && { database }) },
    },
    policies: { overlap: 'SKIP', catchupWindow: '12 hours' },
  } satisfies Omit<ScheduleOptions, 'scheduleId'>;

  const isOurs = await temporal.call(async (client) => {
    try {
      await client.schedule.create({ scheduleId, ...schedule });
    } catch (error) {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      const handle = client.schedule.getHandle(scheduleId);
      const { memo } = (await handle.describe()).action;
      if ((memo?.database ?? database) !== database) return false;
      if (memo?.asked !== asked) await handle.update(({ state }) => ({ ...schedule, state }));
    }
    return true;
  });
  if (isOurs) return;
  throw new FatalSetupFailure(
    'NAMESPACE_TAKEN',
    `the Temporal namespace ${temporal.settings.namespace} runs ${flyt} for another database. Check TEMPORAL_NAMESPACE ` +
      `and DB_URL. To give it to this one, stop the other service and delete the Schedule ${scheduleId}`,
  );
}

/** When a run of the Schedule last went through, or else when the Schedule was created. */
export function lastScheduleSuccessTime(temporal: TemporalClient, scheduleId: string): Promise<Date> {
  return temporal.call(async ({ workflow, schedule }) => {
    const query = `TemporalScheduledById = "${scheduleId}" AND ExecutionStatus = "Completed"`;
    // The newest comes first.
    for await (const { closeTime } of workflow.list({ query, pageSize: 1 })) if (closeTime) return closeTime;
    return (await schedule.getHandle(scheduleId).describe()).info.createdAt;
  });
}
