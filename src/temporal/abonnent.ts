import { defineSearchAttributeKey } from '@temporalio/common';
import type { Hendelse } from '../domain/abonnent/hendelse';
import { osloTimestamp } from '../domain/dates';
import type { Clock } from '../domain/flow-names';
import type { HendelseInput } from '../workflows/abonnent/step-runner';
import { failingSignal, TILSTAND } from '../workflows/abonnent/search-attribute';
import { runNowSignal, wakeSignal, type WorkflowStatus } from '../workflows/signals';
import { healAll } from './heal';
import type { Temporal, WorkflowSpec } from './temporal';

export { FPSAK_QUEUE } from '../workflows/abonnent/step-runner';

const hendelseType = defineSearchAttributeKey('HendelseType', 'KEYWORD');
const endringstype = defineSearchAttributeKey('Endringstype', 'KEYWORD');
export const SEARCH_ATTRIBUTES = [hendelseType.name, endringstype.name, TILSTAND.name];

/** A failed attempt has a few seconds left to be recorded in. */
const FAILING_SIGNAL_TIMEOUT_MS = 2000;

type UnfinishedEvent = Pick<Hendelse, 'hendelseId' | 'type' | 'endringstype' | 'nesteKjoering' | 'venterPaa'>;

const workflowIdOf = (hendelseId: string): string => `hendelse-${hendelseId}`;

/** All that the service does to a HendelseWorkflow from outside. */
export class HendelseWorkflows {
  constructor(
    private readonly temporal: Temporal,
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
      if (typedSearchAttributes.get(TILSTAND) !== 'FEILER') await handle.signal(failingSignal);
    }, FAILING_SIGNAL_TIMEOUT_MS);

  status = (hendelseId: string): Promise<WorkflowStatus | null> =>
    this.temporal.status(workflowIdOf(hendelseId));

  url = (hendelseId: string): string | null => this.temporal.urlOf(workflowIdOf(hendelseId));

  heal = (
    findLate: (after: UnfinishedEvent | undefined, limit: number) => Promise<UnfinishedEvent[]>,
  ): Promise<void> => healAll(this.temporal, findLate, (hendelse) => this.specOf(hendelse));

  private specOf(hendelse: UnfinishedEvent): WorkflowSpec {
    const { hendelseId, nesteKjoering, venterPaa } = hendelse;
    const input: HendelseInput = {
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
        ...(input.vent ? [{ key: TILSTAND, value: input.vent.aarsak }] : []),
      ],
    };
  }
}
