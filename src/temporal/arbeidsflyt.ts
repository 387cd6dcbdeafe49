import pMap from 'p-map';
import type { InboxInput } from '../workflows/arbeidsflyt/inbox';
import { vekkSignal, type WorkflowStatus } from '../workflows/signals';
import { healAll } from './heal';
import { type Temporal, TEMPORAL_CONCURRENCY, type WorkflowSpec } from './temporal';

const isOppgave = (mottaker: string): boolean => mottaker.startsWith('oppgave-');
const workflowIdOf = (mottaker: string): string =>
  isOppgave(mottaker) ? mottaker : `journalpost-${mottaker}`;

/** All that the service does to a JournalpostWorkflow or an OppgaveWorkflow from outside. */
export class InboxWorkflows {
  constructor(
    private readonly temporal: Temporal,
    private readonly retries: Omit<InboxInput, 'mottaker'>,
  ) {}

  wake = async (mottakere: string[]): Promise<void> => {
    const signal = (mottaker: string): Promise<void> =>
      this.temporal.signal(this.specOf(mottaker), vekkSignal);
    await pMap(mottakere, signal, { concurrency: TEMPORAL_CONCURRENCY });
  };

  status = (mottaker: string): Promise<WorkflowStatus | null> => this.temporal.status(workflowIdOf(mottaker));

  url = (mottaker: string): string | null => this.temporal.urlOf(workflowIdOf(mottaker));

  heal = (findLate: (after: string | undefined, limit: number) => Promise<string[]>): Promise<void> =>
    healAll(this.temporal, findLate, (mottaker) => this.specOf(mottaker));

  private specOf(mottaker: string): WorkflowSpec {
    return {
      workflowType: isOppgave(mottaker) ? 'OppgaveWorkflow' : 'JournalpostWorkflow',
      workflowId: workflowIdOf(mottaker),
      taskQueue: 'arbeidsflyt',
      args: [{ mottaker, ...this.retries } satisfies InboxInput],
      staticSummary: isOppgave(mottaker)
        ? 'An oppgave event that names no journalpost'
        : `The oppgaver of ${mottaker}`,
    };
  }
}
