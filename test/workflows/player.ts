import { ApplicationFailure, Context } from '@temporalio/activity';
import { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { FPSAK_TASK_QUEUE } from '../../src/temporal/abonnent';
import { installTemporalRuntime } from '../../src/temporal/runtime';
import { WORKFLOW_BUNDLE_PATH } from '../../src/temporal/workers';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { workflowNamespace } from '../support/world';
import { STORIES, type Story } from './stories';

const FAILURE = 'HTTP_503';

const activitiesOf = ({ usual, acts }: Story) => [
  ...Object.keys(usual),
  ...acts.flatMap(({ answers }) => Object.keys(answers)),
];

/** Plays stories on the built workflows and a real Temporal, with activities that give the stories' answers. */
export async function startPlayer() {
  await installTemporalRuntime();
  const { connection, options } = await workflowNamespace();
  const common = { namespace: options.namespace, identity: 'recorder' };
  const client = new Client({ connection, ...common });
  const native = await NativeConnection.connect({ address: sharedStack().temporal });

  /** For each story that is playing, the answers that are left of its present act. */
  const playing = new Map<string, { usual: Story['usual']; left: Story['acts'][number]['answers'] }>();
  async function answer() {
    const { activityType, workflowExecution } = Context.current().info;
    const { usual, left } = playing.get(workflowExecution!.workflowId)!;
    const answers = left[activityType] ?? (activityType in usual ? [usual[activityType]] : []);
    if (answers.length === 0) throw new Error('No answer');
    const given = answers.shift();
    if (given !== 'fails') return given;
    throw Object.assign(ApplicationFailure.create({ message: FAILURE, type: FAILURE }), { stack: '' });
  }
  const activities = Object.fromEntries(
    Object.values(STORIES)
      .flatMap(activitiesOf)
      .map((name) => [name, answer]),
  );
  const workflowBundle = { codePath: WORKFLOW_BUNDLE_PATH };
  const workers = [
    await Worker.create({ ...common, connection: native, taskQueue: 'recorded', activities, workflowBundle }),
    await Worker.create({ ...common, connection: native, taskQueue: FPSAK_TASK_QUEUE, activities }),
  ];
  const running = Promise.all(workers.map((worker) => worker.run()));

  /** Returns the story's history. If the workflow goes another way than the story, it throws and says how. */
  async function play(name: string, { type, args, usual, acts }: Story) {
    const handle = client.workflow.getHandle(name);
    for (const [i, { signal, answers }] of acts.entries()) {
      const left = structuredClone(answers);
      playing.set(name, { usual, left });
      if (i === 0) await client.workflow.start(type, { workflowId: name, taskQueue: 'recorded', args });
      else await (signal ? handle.signal(signal) : handle.cancel());

      const unused = () => Object.keys(left).filter((activity) => left[activity].length > 0);
      const leftOver = () => unused().length > 0 && `has answers left for ${unused().join(', ')}`;
      const { problem } = await until(async () => {
        // This is read first, so that the description is from after the last answer.
        const isTold = unused().length === 0;
        const { status, raw } = await handle.describe();
        const pending = raw.pendingActivities!;
        const unanswered = pending.find(({ lastFailure }) => lastFailure && lastFailure.message !== FAILURE);
        if (unanswered) return { problem: `has no answer for ${unanswered.activityType!.name}` };
        if (status.name === 'FAILED') return { problem: 'fails its workflow' };
        const isWaiting = !raw.pendingWorkflowTask && pending.every(({ attempt }) => attempt! > 1);
        return status.name !== 'RUNNING' || (isTold && isWaiting) ? { problem: leftOver() } : undefined;
      }).catch(() => ({ problem: leftOver() || 'never comes to rest' }));
      if (problem) throw new Error(`The story ${name}, in act ${i + 1}, ${problem}`);
    }
    const history = await handle.fetchHistory();
    await handle.terminate().catch(() => undefined);
    return history;
  }

  async function stop() {
    for (const worker of workers) worker.shutdown();
    await running;
    await Promise.all([native.close(), connection.close()]);
  }
  return { play, stop };
}

export type Player = Awaited<ReturnType<typeof startPlayer>>;
