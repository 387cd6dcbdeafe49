import { defineSearchAttributeKey } from '@temporalio/common';
import type { Hendelse } from '../domain/abonnent/hendelse';
import { osloTimestamp } from '../domain/dates';
import type { Clock } from '../domain/flow-names';
import type { HendelseWorkflowInput } from '../workflows/abonnent/step-runner';
import { activityFailingSignal, STATE_SEARCH_ATTRIBUTE } from '../workflows/abonnent/search-attribute';
import { runNowSignal, wakeSignal, type WorkflowStatus } from '../workflows/signals';
import { healOverdueWorkflows } from './heal';
import type { TemporalClient, WorkflowStartSpec } from './temporal';

export { FPSAK_TASK_QUEUE } from '../workflows/abonnent/step-runner';

const hendelseType = defineSearchAttributeKey('HendelseType', 'KEYWORD');
const endringstype = defineSearchAttributeKey('Endringstype', 'KEYWORD');
export const HENDELSE_SEARCH_ATTRIBUTES = [hendelseType.name, endringstype.name, STATE_SEARCH_ATTRIBUTE.name];

/** A failed attempt has a few seconds left to be recorded in. */
const FAILING_SIGNAL_TIMEOUT_MS = 2000;

type UnfinishedEvent = Pick<Hendelse, 'hendelseId' | 'type' | 'endringstype' | 'nesteKjoering' | 'venterPaa'>;

const workflowIdOf = (hendelseId: string): string => `hendelse-${hendelseId}`;

/** All that the service does to a HendelseWorkflow from outside. */
export class HendelseWorkflowClient {
  constructor(
    private readonly temporal: TemporalClient,
    private readonly retryInitialDelayMs: number,
    private readonly clock: Clock,
  ) {}

  start = async (hendelse: UnfinishedEvent): Promise<void> => {
    await this.temporal.start(this.specOf(hendelse));
  };

  replace = (hendelse: UnfinishedEvent): Promise<void> => this.temporal.replace(this.specOf(hendelse));

  runNow = (hendelse: UnfinishedEvent): Promise<void> =>
    this.temporal.signal(this.specOf(hendelse), runNowSignal);

  wake = (hendelse: UnfinishedEvent): Promise<void> =>
    this.temporal.signal(this.specOf(hendelse), wakeSignal);

  /** It looks first, so that a long outage does not fill the history with signals. */
  signalFailing = (hendelseId: string): Promise<void> =>
    this.temporal.call(async ({ workflow }) => {
      const handle = workflow.getHandle(workflowIdOf(hendelseId));
      const { typedSearchAttributes } = await handle.describe();
      if (typedSearchAttributes.get(STATE_SEARCH_ATTRIBUTE) !== 'FEILER')
        await handle.signal(activityFailingSignal);
    }, FAILING_SIGNAL_TIMEOUT_MS);

  status = (hendelseId: string): Promise<WorkflowStatus | null> =>
    this.temporal.status(workflowIdOf(hendelseId));

  url = (hendelseId: string): string | null => this.temporal.urlOf(workflowIdOf(hendelseId));

  heal = (
    findLate: (after: UnfinishedEvent | undefined, limit: number) => Promise<UnfinishedEvent[]>,
  ): Promise<void> => healOverdueWorkflows(this.temporal, findLate, (hendelse) => this.specOf(hendelse));

  private specOf(hendelse: UnfinishedEvent): WorkflowStartSpec {
    const { hendelseId, nesteKjoering, venterPaa } = hendelse;
    const input: HendelseWorkflowInput = {
      hendelseId,
      hendelse: `${hendelse.type} ${hendelse.endringstype}`,
      vent:
        nesteKjoering > this.clock()
          ? { aarsak: venterPaa ?? 'FORSINKELSE', til: osloTimestamp(nesteKjoering) }
          : null,
      retryInitialDelayMs: this.retryInitialDelayMs,
      viserTilstand: true,
    };
    return {
      workflowType: 'HendelseWorkflow',
      workflowId: workflowIdOf(hendelseId),
      taskQueue: 'abonnent',
      args: [input],
      staticSummary: input.hendelse,
      typedSearchAttributes: [
        { key: hendelseType, value: hendelse.type },
        { key: endringstype, value: hendelse.endringstype },
        ...(input.vent ? [{ key: STATE_SEARCH_ATTRIBUTE, value: input.vent.aarsak }] : []),
      ],
    };
  }
}
