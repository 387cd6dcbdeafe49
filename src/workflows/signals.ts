import { defineQuery, defineSignal } from '@temporalio/workflow';

export interface WorkflowStatus {
  /** The step that is running, or that comes after the wait. */
  steg: string;
  /** Why the workflow waits, and until when. Both are null while a step runs or is being retried. */
  venterPaa: string | null;
  venterTil: string | null;
}

export const runNowSignal = defineSignal('kjoerNaa');
/** Ends a wait or a backoff, so that the workflow looks again. It lifts nothing. */
export const wakeSignal = defineSignal('vekk');
export const workflowStatusQuery = defineQuery<WorkflowStatus>('status');
