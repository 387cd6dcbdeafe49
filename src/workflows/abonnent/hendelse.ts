import { CancellationScope } from '@temporalio/workflow';
import type { Utfall } from '../../domain/abonnent/hendelse';
import { type HendelseWorkflowInput, WorkflowStepRunner } from './step-runner';

/**
 * Takes one birth, death, stillbirth or emigration to FP-Sak. The workflow sleeps through the event's hold, verifies
 * the event in PDL (`vurder`), asks whether FP-Sak has a case for it (`sorter`) and delivers it (`send`). All that is
 * known of the event is in its database row, so a new run of the workflow can take over at any point.
 */
export async function HendelseWorkflow(input: HendelseWorkflowInput): Promise<Utfall> {
  const steps = new WorkflowStepRunner(input);
  try {
    return await deliver(steps, input);
  } catch (error) {
    if (!steps.isCancelled()) throw error;
    return CancellationScope.nonCancellable(steps.forkast);
  }
}

async function deliver(steps: WorkflowStepRunner, { vent }: HendelseWorkflowInput): Promise<Utfall> {
  if (vent) await steps.sleep(vent);

  let utfall: Utfall | null = null;
  // A step returns an outcome if the event ended there. If none of the three does, the event has gone back to
  // verification meanwhile, because an operator reopened it or a successor arrived.
  while (!utfall) {
    utfall = await steps.vurder();
    utfall ??= await steps.sorter();
    utfall ??= await steps.send();
  }
  return steps.finish(utfall);
}
