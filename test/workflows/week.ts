import { NativeConnection, Worker } from '@temporalio/worker';
import { installTemporalRuntime } from '../../src/temporal/runtime';
import { WORKFLOW_BUNDLE_PATH } from '../../src/temporal/workers';
import { birth, callsTo } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { startSteps } from '../support/steps';
import { workflowNamespace } from '../support/world';

/** The longest path, in compressed time: a birth on a Monday whose parents PDL never shows. */
export async function weekOfRetries() {
  const steps = await startSteps();
  await installTemporalRuntime();
  const client = await workflowNamespace();
  const connection = await NativeConnection.connect({ address: sharedStack().temporal });
  const { event, id, person } = birth(steps.sim, '2026-01-15');
  person.forelderBarnRelasjon = [];
  await steps.receive(event);

  // Each wait moves the activities' clock to its end. To Temporal that end is long past, so its timer is short.
  const askedPdl: Date[] = [];
  async function vurder(hendelseId: string) {
    const result = await steps.activities.vurder(hendelseId);
    if (callsTo(steps.sim, 'pdl').length > askedPdl.length) askedPdl.push(steps.time.now);
    if (!('vent' in result)) return result;
    steps.time.now = new Date(result.vent.til!);
    return { vent: { ...result.vent, til: new Date(0).toISOString(), leftMs: 0 } };
  }
  const { namespace } = client.options;
  const workflowBundle = { codePath: WORKFLOW_BUNDLE_PATH };
  const worker = await Worker.create({
    connection,
    namespace,
    taskQueue: 'abonnent',
    workflowBundle,
    activities: { vurder },
  });
  try {
    const args = [{ hendelseId: id, vent: null, retryInitialDelayMs: 100 }];
    const handle = await client.workflow.start('HendelseWorkflow', {
      workflowId: id,
      taskQueue: 'abonnent',
      args,
    });
    const utfall = await worker.runUntil(handle.result());
    return { utfall, askedPdl, historyLength: (await handle.describe()).historyLength };
  } finally {
    await Promise.all([steps.stop(), connection.close(), client.connection.close()]);
  }
}
