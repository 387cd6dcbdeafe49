import {
  ActivityCancellationType,
  type ActivityOptions,
  CancellationScope,
  condition,
  continueAsNew,
  patched,
  proxyActivities,
  setCurrentDetails,
  setHandler,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type {
  AbonnentActivities,
  HendelseWorkflowStep,
  WorkflowWait,
} from '../../activities/abonnent/contract';
import type { Utfall, WaitReason } from '../../domain/abonnent/hendelse';
import { InterruptibleActivity } from '../interrupt';
import { runNowSignal, workflowStatusQuery, wakeSignal } from '../signals';
import { ACTIVITY_TIMEOUTS } from '../timeouts';
import {
  activityFailingSignal,
  STATE_SEARCH_ATTRIBUTE,
  type StateSearchAttributeValue,
} from './search-attribute';

export interface HendelseWorkflowInput {
  hendelseId: string;
  /** Such as `DOED OPPRETTET`. Only for the Temporal UI, whose first page shows the input. */
  hendelse: string;
  /** The wait to begin with, if the event is not due yet. */
  vent: WorkflowWait | null;
  retryInitialDelayMs: number;
  /** Absent up to 0.2.0. It does a patch's job, without the two events that a patch adds to every history. */
  viserTilstand?: true;
}

export const FPSAK_TASK_QUEUE = 'abonnent-fpsak';

/** Temporal takes no timer for a moment that has passed. */
const SHORTEST_SLEEP_MS = 100;

/** Lower goes first. A backlog delivers what it has sorted before it sorts more. */
const PRIORITY = { runNow: 1, send: 2 };

/**
 * A signal ends a pause. The workflow checks daily all the same, in case its event was discarded and no signal came.
 */
const PAUSE_RECHECK = '1 day';

type StepOptions = Pick<ActivityOptions, 'taskQueue' | 'priority'> & { summary: string };

const STEPS: Record<HendelseWorkflowStep, StepOptions> = {
  vurder: { summary: 'Verify in PDL' },
  sorter: { summary: 'Ask FP-Sak for a sak', taskQueue: FPSAK_TASK_QUEUE },
  send: {
    summary: 'Deliver to FP-Sak',
    taskQueue: FPSAK_TASK_QUEUE,
    priority: { priorityKey: PRIORITY.send },
  },
};

const WAITS: Record<WaitReason, string> = {
  FORSINKELSE: 'Held in case it is corrected',
  AAPNINGSTID: 'Waiting for åpningstid',
  PDL: 'Not in PDL yet',
  ANNEN_HENDELSE: "Waiting for the person's other event",
  ETTERFOELGER: 'Waiting to see whether a later event replaces it',
  PAUSE: 'Paused by drift',
};

function describe({ aarsak, til }: WorkflowWait): string {
  return til ? `${WAITS[aarsak]}, until ${til.slice(0, 10)} ${til.slice(11, 19)} Oslo time` : WAITS[aarsak];
}

/** How a HendelseWorkflow waits, runs its steps, and answers operators meanwhile. */
export class WorkflowStepRunner {
  private readonly attempt = new InterruptibleActivity();
  private steg: HendelseWorkflowStep | 'ferdig' = 'vurder';
  private vent: WorkflowWait | null = null;
  private woken = false;
  private runNowPending = false;
  private urgent = false;

  constructor(private readonly input: HendelseWorkflowInput) {
    const runNow = (): void => {
      this.runNowPending = this.urgent = true;
      this.attempt.interrupt();
    };
    setHandler(runNowSignal, runNow, {
      description: 'Run now: ends any wait, lifts the hold, and lifts åpningstid for five minutes',
    });
    const wake = (): void => {
      this.woken = true;
      if (this.attempt.running && patched('vekk-ends-backoff')) this.attempt.interrupt();
    };
    setHandler(wakeSignal, wake, {
      description: 'Look again now: ends a wait or a backoff, and lifts nothing',
    });
    const showFailing = (): void => {
      if (!this.vent && this.steg !== 'ferdig') this.show('FEILER');
    };
    setHandler(activityFailingSignal, showFailing, {
      description: 'Not for operators: the service says that a call has failed',
    });
    setHandler(
      workflowStatusQuery,
      () => ({ steg: this.steg, venterPaa: this.vent?.aarsak ?? null, venterTil: this.vent?.til ?? null }),
      { description: 'The step, and why and until when it waits' },
    );
  }

  vurder = (): Promise<Utfall | null> => this.step('vurder');
  sorter = (): Promise<Utfall | null> => this.step('sorter');
  send = (): Promise<Utfall | null> => this.step('send');

  /** Runs a step until it is done, sleeping whenever it says so. Gives the utfall if the event ended. */
  private async step(steg: HendelseWorkflowStep): Promise<Utfall | null> {
    this.steg = steg;
    for (;;) {
      while (this.runNowPending) await this.recordRunNow();
      this.woken = false;
      setCurrentDetails(STEPS[steg].summary);
      const result = await this.attempt.run(() => this.activities(STEPS[steg])[steg](this.input.hendelseId));
      if (!result) continue;
      if ('utfall' in result) {
        if (!result.utfall) this.show(null);
        return result.utfall;
      }
      await this.sleep(result.vent);
    }
  }

  async sleep(vent: WorkflowWait): Promise<void> {
    const signalled = (): boolean => this.runNowPending || this.woken;
    if (signalled()) return;
    // A new run would not know of the cancellation.
    if (workflowInfo().continueAsNewSuggested && !this.isCancelled())
      await continueAsNew({ ...this.input, vent });

    const summary = describe(vent);
    this.vent = vent;
    this.show(vent.aarsak);
    setCurrentDetails(summary);
    // The time must have come by both clocks, or the replica would be asked again and again.
    const { til, leftMs = 0 } = vent;
    const ms = til ? Math.max(Date.parse(til) - Date.now(), leftMs, SHORTEST_SLEEP_MS) : PAUSE_RECHECK;
    await condition(signalled, ms, { summary });
    this.vent = null;
  }

  /** The error cannot show this, since a call that fails after the cancellation throws its own error. */
  isCancelled(): boolean {
    return CancellationScope.current().consideredCancelled && patched('cancel-discards');
  }

  /**
   * Discards the event of a cancelled workflow. Returns the outcome, which is not FORKASTET if the event had already
   * ended.
   */
  forkast = async (): Promise<Utfall> => {
    this.vent = null;
    this.urgent = true;
    const summary = 'Discard, since the workflow was cancelled';
    setCurrentDetails(summary);
    return this.finish(await this.activities({ summary }).forkast(this.input.hendelseId));
  };

  async finish(utfall: Utfall): Promise<Utfall> {
    while (this.runNowPending) await this.recordRunNow();
    this.steg = 'ferdig';
    this.show(utfall);
    setCurrentDetails(`Finished: ${utfall}`);
    return utfall;
  }

  /** Each change is a write to Temporal's index, so there is none for the ordinary steps. */
  private show(value: StateSearchAttributeValue | null): void {
    if (value === (workflowInfo().typedSearchAttributes.get(STATE_SEARCH_ATTRIBUTE) ?? null)) return;
    if (this.input.viserTilstand ?? patched('tilstand'))
      upsertSearchAttributes([{ key: STATE_SEARCH_ATTRIBUTE, value }]);
  }

  private recordRunNow(): Promise<void> {
    this.runNowPending = false;
    return this.activities({ summary: 'Record "Run now"' }).registrerKjoerNaa(
      this.input.hendelseId,
      Date.now(),
    );
  }

  private activities(options: StepOptions): AbonnentActivities {
    return proxyActivities<AbonnentActivities>({
      ...options,
      ...ACTIVITY_TIMEOUTS,
      retry: { initialInterval: this.input.retryInitialDelayMs, maximumInterval: '15 minutes' },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      // An eagerly dispatched activity goes past the task queue, and so past its rate limit.
      allowEagerDispatch: false,
      priority: this.urgent ? { priorityKey: PRIORITY.runNow } : options.priority,
    });
  }
}
