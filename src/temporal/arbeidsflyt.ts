import pMap from 'p-map';
import { type RecipientKindName, recipientKindOf } from '../domain/arbeidsflyt/recipients';
import type { WakeRecipientWorkflows } from '../domain/arbeidsflyt/wake';
import { Failure } from '../runtime/failure';
import type { RecipientWorkflowInput } from '../workflows/arbeidsflyt/inbox';
import { wakeSignal, type WorkflowStatus } from '../workflows/signals';
import { healOverdueWorkflows } from './heal';
import { type TemporalClient, MAX_CONCURRENT_TEMPORAL_CALLS, type WorkflowStartSpec } from './temporal';

const WORKFLOWS: Record<
  RecipientKindName,
  (mottaker: string) => Pick<WorkflowStartSpec, 'workflowType' | 'workflowId' | 'staticSummary'>
> = {
  journalpost: (id) => ({
    workflowType: 'JournalpostWorkflow',
    workflowId: `journalpost-${id}`,
    staticSummary: `The oppgaver of ${id}`,
  }),
  behandling: (id) => ({
    workflowType: 'BehandlingWorkflow',
    workflowId: id,
    staticSummary: `The søknadsoppgaver of ${id}`,
  }),
  oppgave: (id) => ({
    workflowType: 'OppgaveWorkflow',
    workflowId: id,
    staticSummary: 'An oppgave event that names no journalpost',
  }),
};

/** Temporal's lowest priority. Such a task is handed out only when no other waits. */
const BACKGROUND = { priorityKey: 5 };

/** All that the service does to a recipient's workflow from outside. */
export class InboxWorkflowClient {
  constructor(
    private readonly temporal: TemporalClient,
    private readonly retries: Omit<RecipientWorkflowInput, 'mottaker'>,
  ) {}

  wake: WakeRecipientWorkflows = async (recipients, urgency = 'new') => {
    const wakeOne = async (recipient: string): Promise<void> => {
      const spec = { ...this.specOf(recipient), ...(urgency === 'background' && { priority: BACKGROUND }) };
      // Most are not running, and a start is cheaper for Temporal than a start with a signal.
      if (await this.temporal.start(spec)) return;
      await this.temporal.signal(spec, wakeSignal, ...(urgency === 'new' ? ['NEW_WORK'] : []));
    };
    await pMap(recipients.filter(recipientKindOf), wakeOne, { concurrency: MAX_CONCURRENT_TEMPORAL_CALLS });
  };

  /** Ends a workflow's wait without telling it of new work, so background work keeps its low priority. */
  lookAgain = (recipient: string): Promise<void> => this.temporal.signal(this.specOf(recipient), wakeSignal);

  status = (mottaker: string): Promise<WorkflowStatus | null> =>
    this.temporal.status(this.specOf(mottaker).workflowId);

  url = (mottaker: string): string | null => this.temporal.urlOf(this.specOf(mottaker).workflowId);

  heal = (findLate: (after: string | undefined, limit: number) => Promise<string[]>): Promise<void> =>
    healOverdueWorkflows(this.temporal, findLate, (mottaker) => this.specOf(mottaker));

  private specOf(mottaker: string): WorkflowStartSpec {
    const kind = recipientKindOf(mottaker);
    if (!kind) throw new Failure('UNKNOWN_RECIPIENT');
    return {
      ...WORKFLOWS[kind](mottaker),
      taskQueue: 'arbeidsflyt',
      args: [{ mottaker, ...this.retries } satisfies RecipientWorkflowInput],
    };
  }
}
