import { NativeConnection, Worker } from '@temporalio/worker';
import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import { installTemporalRuntime } from '../../src/temporal/runtime';
import { WORKFLOW_BUNDLE_PATH } from '../../src/temporal/workers';
import { HOUR, oslo } from '../support/hendelse';
import { death } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { startSteps } from '../support/steps';
import { until } from '../support/until';
import { workflowNamespace } from '../support/world';

beforeAll(installTemporalRuntime);

/** Runs a HendelseWorkflow with this `vurder`, for as long as `use` takes. */
async function withWorkflow(hendelseId: string, vurder: (id: string) => Promise<unknown>, use) {
  const client = await workflowNamespace();
  const connection = await NativeConnection.connect({ address: sharedStack().temporal });
  const [taskQueue, workflowBundle] = ['abonnent', { codePath: WORKFLOW_BUNDLE_PATH }];
  const { namespace } = client.options;
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue,
    workflowBundle,
    activities: { vurder },
  });
  const args = [{ hendelseId, vent: null, retryInitialDelayMs: 100 }];
  const handle = await client.workflow.start('HendelseWorkflow', { workflowId: hendelseId, taskQueue, args });
  await worker
    .runUntil(use(handle))
    .finally(() => Promise.all([connection.close(), client.connection.close()]));
}

test("a replica whose clock is behind Temporal's is asked once more, and not again and again", async () => {
  const steps = await startSteps();
  const received = (steps.time.now = oslo('2020-01-06 09:00'));
  const id = await steps.receive({ ...death(steps.sim).event, personidenter: [] });
  let asked = 0;
  let firstAsked: number;
  function vurder() {
    asked++;
    firstAsked ??= Date.now();
    steps.time.now = addMilliseconds(received, HOUR - 2000 + Date.now() - firstAsked);
    return steps.activities.vurder(id);
  }
  await withWorkflow(id, vurder, async (handle) =>
    expect(await handle.result()).toBe('IKKE_RELEVANT'),
  ).finally(steps.stop);
  expect(asked).toBe(2);
});

test('a history that has grown long is continued as new, with the wait that it was in', async () => {
  const til = '2099-01-05T06:41:00.000+01:00';
  let answer: object = { vent: { aarsak: 'PDL', til } };
  await withWorkflow(
    'long',
    async () => answer,
    async (handle) => {
      // Temporal suggests it at 4 MiB, which large signals reach sooner than steps do.
      await until(async () => {
        await handle.signal('vekk', 'x'.repeat(400_000));
        return (await handle.describe()).runId !== handle.firstExecutionRunId;
      });
      await until(async () => (await handle.query('status')).venterTil === til);
      answer = { utfall: 'INGEN_SAK' };
      await handle.signal('vekk');
      expect(await handle.result()).toBe('INGEN_SAK');
    },
  );
});
