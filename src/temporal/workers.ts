import { hostname } from 'node:os';
import { join } from 'node:path';
import { NativeConnection, Worker } from '@temporalio/worker';
import type { FlowName } from '../domain/flow-names';
import { Failure } from '../runtime/failure';
import { retryUntilSuccess, waitUnlessStopped } from '../runtime/supervise';
import { activityInterceptor, type ActivityFailureRecorder, ACTIVITY_HEARTBEAT_MS } from './interceptor';
import type { TemporalClient } from './temporal';

export const WORKFLOW_BUNDLE_PATH = join(__dirname, '../../dist/workflow-bundle.js');

/** Longer than an outgoing call may take, and shorter than a pod's 30 seconds. */
const SHUTDOWN_GRACE = '20 seconds';

const MAX_ACTIVITIES = 40;

export interface TemporalTaskQueue {
  /** The queue that is named after the flow also runs its workflows. */
  name: string;
  activities: object;
  /** Across all replicas: the server enforces it. */
  maxPerSecond?: number;
  /** Lowers the number of activities that one replica runs at a time. */
  atOnce?: number;
}

/** Polls a task queue until `stop`, and then lets running activities end. A worker that fails is replaced. */
export function runTemporalWorker(
  temporal: TemporalClient,
  flow: { name: FlowName; recordFailure: ActivityFailureRecorder },
  queue: TemporalTaskQueue,
  stop: AbortSignal,
  /** Is told why the worker is not running, or null when it is. */
  report: (problem: string | null) => void,
): Promise<void> {
  const { address, namespace, tls, apiKey, shadow } = temporal.settings;
  async function work(): Promise<void> {
    const connection = await NativeConnection.connect({ address, tls, apiKey });
    try {
      const worker = await Worker.create({
        connection,
        namespace,
        identity: `${shadow ? 'SHADOW ' : ''}${process.pid}@${hostname()}`,
        taskQueue: queue.name,
        activities: queue.activities,
        interceptors: { activity: [activityInterceptor(flow.name, flow.recordFailure)] },
        maxTaskQueueActivitiesPerSecond: queue.maxPerSecond,
        maxConcurrentActivityTaskExecutions: Math.min(MAX_ACTIVITIES, queue.atOnce ?? Infinity),
        maxHeartbeatThrottleInterval: ACTIVITY_HEARTBEAT_MS,
        shutdownGraceTime: SHUTDOWN_GRACE,
        // One that has left the cache is replayed at each step, and each in it takes a third of a megabyte.
        ...(queue.name === flow.name && {
          workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH },
          maxCachedWorkflows: 250,
        }),
      });
      const running = worker.run();
      report(null);
      const startNoMore = temporal.startBeside(queue.name, connection);
      await waitUnlessStopped(running, stop).finally(startNoMore);
      if (worker.getState() === 'RUNNING') worker.shutdown();
      await running;
    } finally {
      await connection.close();
    }
  }

  return retryUntilSuccess(`The worker on ${queue.name}`, stop, () =>
    work().catch((error: unknown) => {
      const failure = new Failure('TEMPORAL_FAILED', (error as Error).message);
      report(failure.message);
      throw failure;
    }),
  );
}
