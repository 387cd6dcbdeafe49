// This folder has arbeidsflyt's workflows. Each recipient has one, which makes passes until its inbox is empty. Temporal
// runs one workflow of an id at a time, so no two passes work on the same recipient.

import {
  ActivityCancellationType,
  ActivityFailure,
  ApplicationFailure,
  condition,
  continueAsNew,
  defineSignal,
  isCancellation,
  proxyActivities,
  setCurrentDetails,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { ArbeidsflytActivities, PassResult, PostponedPass } from '../../activities/arbeidsflyt/contract';
import { InterruptibleActivity } from '../interrupt';
import { runNowSignal, workflowStatusQuery, wakeSignal } from '../signals';
import { ACTIVITY_TIMEOUTS } from '../timeouts';

export interface RecipientWorkflowInput {
  /** A prefixed journalpost id, `oppgave-<id>`, `behandling-<id>` or `soknad-<id>`. */
  mottaker: string;
  retryInitialDelayMs: number;
  /** Retries after the first attempt. */
  maxRetry: number;
}

/** `vekk`, which may say that new work has come. A workflow that was started for background work then stops giving way. */
const wakeWithReasonSignal = defineSignal<[reason?: 'NEW_WORK']>(wakeSignal.name);

/** Temporal's default priority. */
const ORDINARY = { priorityKey: 3 };

/** A pass may need many answers in a row, and each may take 15 seconds. Its heartbeat shows if its replica has died. */
const LONGEST_PASS = '1 hour';

const SHADOW_WAIT = 'A shadow: waiting for the old application to act';

/** The single writer for one journalpost's oppgaver. */
export const JournalpostWorkflow = (input: RecipientWorkflowInput): Promise<PassResult> =>
  drainInbox(input, 'avstemJournalpost', "Bring the journalpost's oppgaver in step");

/** The single writer for the oppgaver of one behandling, or of a søknad that has none. */
export const BehandlingWorkflow = (input: RecipientWorkflowInput): Promise<PassResult> =>
  drainInbox(input, 'avstemBehandling', 'Bring the søknadsoppgaver in step');

/** Finds the journalpost that an oppgave event is about, and hands the event on. */
export const OppgaveWorkflow = (input: RecipientWorkflowInput): Promise<PassResult> =>
  drainInbox(input, 'finnJournalpost', 'Ask Oppgave which journalpost it is');

/** Makes passes until one ends with no signal since it began, so that no message is left behind. */
async function drainInbox(
  input: RecipientWorkflowInput,
  steg: 'avstemJournalpost' | 'avstemBehandling' | 'finnJournalpost',
  summary: string,
): Promise<PassResult> {
  const { mottaker, retryInitialDelayMs, maxRetry } = input;
  const retry = { initialInterval: retryInitialDelayMs, maximumInterval: '20 minutes' } as const;
  // Until there is new work, a pass has the priority that the workflow was started with.
  let hasNewWork = false;
  const pass = (): Promise<PassResult | PostponedPass> =>
    proxyActivities<ArbeidsflytActivities>({
      summary,
      ...ACTIVITY_TIMEOUTS,
      startToCloseTimeout: LONGEST_PASS,
      retry: { ...retry, maximumAttempts: maxRetry + 1 },
      cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
      priority: hasNewWork ? ORDINARY : undefined,
    })[steg](mottaker);
  const { parker } = proxyActivities<ArbeidsflytActivities>({
    summary: 'Park the messages',
    ...ACTIVITY_TIMEOUTS,
    retry,
  });

  let result: PassResult | PostponedPass | undefined;
  let signalled = false;
  const isSignalled = (): boolean => signalled;
  const attempt = new InterruptibleActivity();
  const look = (isNewWork: boolean): void => {
    hasNewWork ||= isNewWork;
    signalled = true;
    attempt.interrupt();
  };
  setHandler(wakeWithReasonSignal, (reason) => look(reason === 'NEW_WORK'), {
    description: 'Look in the inbox again',
  });
  setHandler(runNowSignal, () => look(true), { description: 'Try now: ends a backoff, but not a pause' });
  const venterPaa = (): string | null => {
    if (typeof result === 'object') return 'SHADOW_DELAY';
    return result === 'PAUSE' ? 'PAUSE' : null;
  };
  setHandler(workflowStatusQuery, () => ({ steg, venterPaa: venterPaa(), venterTil: null }));

  let parked = false;
  for (;;) {
    if (workflowInfo().continueAsNewSuggested) await continueAsNew(input);
    [signalled, result] = [false, undefined];
    setCurrentDetails(summary);
    try {
      result = await attempt.run(pass);
    } catch (error) {
      if (!(error instanceof ActivityFailure) || isCancellation(error)) throw error;
      await parker(
        mottaker,
        error.cause instanceof ApplicationFailure ? error.cause.message : 'ACTIVITY_TIMEOUT',
      );
      // One more pass, for what the failed ones never got to take.
      parked = true;
      continue;
    }
    if (typeof result === 'object') {
      setCurrentDetails(SHADOW_WAIT);
      await condition(isSignalled, result.waitMs, { summary: SHADOW_WAIT });
      continue;
    }
    if (result === 'PAUSE') {
      setCurrentDetails('Paused by drift');
      await condition(isSignalled);
    }
    if (result && result !== 'UFERDIG' && !isSignalled()) return parked ? 'PARKERT' : result;
  }
}
