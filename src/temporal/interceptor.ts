import { ApplicationFailure, type Info } from '@temporalio/activity';
import type { ActivityInterceptorsFactory } from '@temporalio/worker';
import type { FlowName } from '../domain/flow-names';
import { safeErrorMessage, errorLogFields, type FailedAttempt, Failure } from '../runtime/failure';
import { log } from '../telemetry/log';
import { metrics } from '../telemetry/metrics';
import { markSpanFailed, runInSpan } from '../telemetry/tracing';

/** Leaves time to record the outcome before Temporal hands the activity to another worker. */
const DEADLINE_MARGIN_MS = 5000;

/** Most activities end sooner than this, and never send a heartbeat. */
export const ACTIVITY_HEARTBEAT_MS = 2000;

/** Notes a failure on the row of the work with this id. */
export type ActivityFailureRecorder = (id: string, failed: FailedAttempt) => Promise<unknown>;

/** How long Temporal will wait before the next attempt. It tells a running activity its retry intervals in milliseconds. */
function backoffMs({ attempt, retryPolicy: policy }: Info): number {
  const grown = Number(policy?.initialInterval ?? 0) * (policy?.backoffCoefficient ?? 2) ** (attempt - 1);
  return Math.min(grown, Number(policy?.maximumInterval ?? 0));
}

/** The id of the event or recipient that an activity works on: its first argument, if its workflow is named after that. */
function idOf(argument: unknown, workflowId: string): string | undefined {
  return typeof argument === 'string' && `-${workflowId}`.endsWith(`-${argument}`) ? argument : undefined;
}

/**
 * Wraps each attempt at an activity in a span. Whatever the activity throws reaches Temporal as a bare code,
 * without message, stack or cause, since any of those could quote a person.
 */
export function activityInterceptor(
  flyt: FlowName,
  record: ActivityFailureRecorder,
): ActivityInterceptorsFactory {
  return (context) => ({
    inbound: {
      execute(input, next) {
        const { info } = context;
        const workflowId = info.workflowExecution?.workflowId ?? info.activityId;
        const id = idOf(input.args[0], workflowId);
        const work = {
          callId: id ?? workflowId,
          deadline: Date.now() + info.startToCloseTimeoutMs - DEADLINE_MARGIN_MS,
        };
        const attributes = { 'hendelsesflyt.flyt': flyt, 'temporal.attempt': info.attempt };
        const heartbeat = setInterval(() => context.heartbeat(), ACTIVITY_HEARTBEAT_MS);
        return runInSpan(work, info.activityType, { attributes }, async (span) => {
          try {
            const result = await next(input);
            // A result is fit for Temporal's history, so it holds only ids, codes and times. It explains the wait that follows.
            span?.setAttribute('hendelsesflyt.result', JSON.stringify(result));
            return result;
          } catch (error) {
            const cause = safeErrorMessage(error);
            metrics.activityFailures.inc({ flyt, activity: info.activityType });
            log.warn(
              { ...errorLogFields(error), activity: info.activityType, attempt: info.attempt },
              'An attempt failed',
            );
            // Recording fails if the database is what failed. Temporal still shows the cause then.
            if (id)
              await record(id, { cause, answer: Failure.answerOf(error), retryInMs: backoffMs(info) }).catch(
                () => undefined,
              );

            const known = error instanceof Failure ? error : { code: 'UNEXPECTED', final: false };
            markSpanFailed(span, known.code);
            const bare = ApplicationFailure.create({
              message: cause,
              type: known.code,
              nonRetryable: known.final,
            });
            bare.stack = '';
            throw bare;
          } finally {
            clearInterval(heartbeat);
          }
        });
      },
    },
  });
}
