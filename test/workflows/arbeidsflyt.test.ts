import { activityInfo, ApplicationFailure } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import { NativeConnection, Worker } from '@temporalio/worker';
import { installTemporalRuntime } from '../../src/temporal/runtime';
import { WORKFLOW_BUNDLE_PATH } from '../../src/temporal/workers';
import { sharedStack } from '../support/stack';
import { connectTemporal } from '../support/world';

let client: Client, connection: NativeConnection;
beforeAll(async () => {
  await installTemporalRuntime();
  client = await connectTemporal(sharedStack().temporal);
  connection = await NativeConnection.connect({ address: sharedStack().temporal });
});
afterAll(() => Promise.all([connection.close(), client.connection.close()]));

/** Runs a workflow to its end. `swell` makes its history so large that Temporal suggests a new run. */
async function run(type: string, args: unknown[], activitiesFor: (swell: () => Promise<void>) => object) {
  const handle = await client.workflow.start(type, { workflowId: type, taskQueue: type, args });
  async function swell() {
    for (let i = 0; i < 12; i++) await handle.signal('ballast', 'x'.repeat(400_000));
  }
  const worker = await Worker.create({
    connection,
    namespace: client.options.namespace,
    taskQueue: type,
    workflowBundle: { codePath: WORKFLOW_BUNDLE_PATH },
    activities: activitiesFor(swell),
  });
  const result = await worker.runUntil(handle.result());
  const firstRun = await client.workflow.getHandle(type, handle.firstExecutionRunId).describe();
  return { result, firstRun: firstRun.status.name };
}

test.each([
  ['JournalpostWorkflow', 'avstemJournalpost', 'BID-30000001'],
  ['OppgaveWorkflow', 'finnJournalpost', 'oppgave-700001'],
])(
  '%s goes on in a new run, for the same recipient and with the same retries',
  async (type, pass, mottaker) => {
    const calls: string[] = [];
    let firstRunId: string | undefined;
    const ended = await run(type, [{ mottaker, retryInitialDelayMs: 10, maxRetry: 1 }], (swell) => ({
      async [pass](id: string) {
        const { runId } = activityInfo().workflowExecution!;
        if (!firstRunId) await swell();
        firstRunId ??= runId;
        if (runId === firstRunId) return 'UFERDIG';
        if (calls.push(id) <= 2) throw ApplicationFailure.create({ message: 'HTTP_503' });
        return 'FERDIG';
      },
      parker: async (id: string, aarsak: string) => void calls.push(`park ${id} ${aarsak}`),
    }));
    expect(ended).toEqual({ result: 'PARKERT', firstRun: 'CONTINUED_AS_NEW' });
    expect(calls).toEqual([mottaker, mottaker, `park ${mottaker} HTTP_503`, mottaker]);
  },
);

test('KontrollWorkflow goes on in a new run after the last post, and revives dead letters once', async () => {
  const calls: string[] = [];
  const ended = await run('KontrollWorkflow', [], (swell) => ({
    gjenopplivAvbrudd: async () => void calls.push('revive'),
    async bestillKontroll(after: string) {
      calls.push(`after ${after}`);
      return after ? null : swell().then(() => 'BID-30000050');
    },
  }));
  expect([ended.firstRun, calls]).toEqual(['CONTINUED_AS_NEW', ['revive', 'after ', 'after BID-30000050']]);
});
