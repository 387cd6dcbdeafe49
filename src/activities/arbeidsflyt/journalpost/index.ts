// The recipient for one journalpost: from its messages, to oppgaver that are in step with it.

import { randomUUID } from 'node:crypto';
import { oppgaveNotFoundFailure } from '../../../clients/arbeidsflyt/oppgave';
import type { InboxMessage, PossiblyFinalError } from '../../../domain/arbeidsflyt/fate';
import { checkJournalpostAgainstArchive } from '../../../domain/arbeidsflyt/journalpost/check';
import { mergeJournalpostEvent } from '../../../domain/arbeidsflyt/journalpost/facts';
import {
  type JournalpostSituation,
  reconcileJournalpost,
} from '../../../domain/arbeidsflyt/journalpost/reconcile';
import type { JournalpostState } from '../../../domain/arbeidsflyt/journalpost/state';
import {
  journalpostEventTimelineEntry,
  timelineEntriesForPostDecision,
} from '../../../domain/arbeidsflyt/journalpost/timeline';
import {
  recordRefusalsAtPassEnd,
  dropRefusedOrders,
  recordOppgaveEventInPost,
  JOURNALPOST_WRITE_RECORDER,
  type JournalpostOppgaveWrite,
} from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isCheckRequest } from '../../../domain/arbeidsflyt/recipients';
import type { RecipientTimelineEntry } from '../../../domain/arbeidsflyt/common/timeline';
import { findUnroutedOppgaveEvents } from '../../../store/arbeidsflyt/inbox';
import { loadJournalpost } from '../../../store/arbeidsflyt/journalpost/stored';
import type { StoredRecipientState } from '../../../store/arbeidsflyt/stored';
import { currentWorkContext } from '../../../telemetry/work';
import { type RecipientDependencies, newDecisionContext } from '../dependencies';
import { refusedOppgaveIds, type RefusedOppgaveWrite, retryOnOppgaveConflict } from '../engine/outlet';
import {
  type RecipientActionResult,
  oppgaveEventsInMessages,
  type RecipientPassInput,
  type RecipientLoader,
} from '../engine/recipient';
import { readJournalpostOppgaver } from './read';
import { tellSakerOfFiledPost } from './saker';

export const journalpostRecipientLoader = (dependencies: RecipientDependencies): RecipientLoader => ({
  async load(id) {
    const stored = await loadJournalpost(dependencies.db.sql, id, dependencies.clock);
    return { merge: (messages) => merge(stored, messages), act: (pass) => act(dependencies, stored, pass) };
  },
});

async function merge(
  stored: StoredRecipientState<JournalpostState>,
  messages: readonly InboxMessage[],
): Promise<undefined> {
  let post = messages.every(({ role }) => role === 'live') ? dropRefusedOrders(stored.state) : stored.state;
  const lines: RecipientTimelineEntry[] = [];
  const work = currentWorkContext.getStore();
  for (const { melding, stempel, tid, fresh } of messages) {
    if (melding.kind === 'oppgave') post = recordOppgaveEventInPost(post, melding);
    if (melding.kind !== 'journalpost') continue;
    post = mergeJournalpostEvent(post, melding, stempel, tid);
    if (fresh) lines.push(journalpostEventTimelineEntry(melding.fakta));
    if (work) work.correlationId = melding.sporing?.correlationId;
  }
  await stored.save(post, { lines });
  return undefined;
}

async function act(
  dependencies: RecipientDependencies,
  stored: StoredRecipientState<JournalpostState>,
  pass: RecipientPassInput,
): Promise<RecipientActionResult> {
  const refusals: RefusedOppgaveWrite[] = [];
  async function bringOppgaverInStep(): Promise<RecipientActionResult | 'conflict'> {
    const { writes, failure, failed } = await decide(dependencies, stored, pass, refusals);
    const report = await pass.outlet.write(writes, { stored, ledger: JOURNALPOST_WRITE_RECORDER });
    refusals.push(...report.refusals);
    if (report.stop === 'conflict') return 'conflict';
    const refusedJfr = refusals.find(({ oppgaveId }) => !oppgaveId);
    return { failure: failure ?? refusedJfr?.error, failed, unfinished: report.stop === 'unfinished' };
  }
  const ending = (acted: RecipientActionResult): RecipientActionResult => ({
    ...acted,
    refusals: refusals.flatMap(({ oppgaveId, error }) => (oppgaveId ? error : [])),
    save: (sql) => stored.save(recordRefusalsAtPassEnd(stored.state, refusedOppgaveIds(refusals)), { sql }),
  });
  try {
    const oppgaver = await retryOnOppgaveConflict(bringOppgaverInStep);
    if (oppgaver.unfinished) return oppgaver;

    const saker = await tellSakerOfFiledPost(dependencies, stored, pass);
    const failed = new Map([...(oppgaver.failed ?? []), ...(saker.failed ?? [])]);
    return ending({ ...oppgaver, ...saker, failed });
  } catch (error) {
    return ending({ failure: error as Error });
  }
}

/** Reads the post's oppgaver, lets the rules make a plan, and saves the state that the plan starts from. */
async function decide(
  dependencies: RecipientDependencies,
  stored: StoredRecipientState<JournalpostState>,
  pass: RecipientPassInput,
  refusals: RefusedOppgaveWrite[],
): Promise<RecipientActionResult & { writes: JournalpostOppgaveWrite[] }> {
  const { oppgaver, missing } = await readJournalpostOppgaver(dependencies, stored.state, pass);
  const ids = oppgaver.map(({ id }) => id);
  let post = (await findUnroutedOppgaveEvents(dependencies.db.sql, ids)).reduce(
    recordOppgaveEventInPost,
    stored.state,
  );

  const context = newDecisionContext(dependencies);
  const failed = new Map<InboxMessage, PossiblyFinalError>();
  let synkroniser = false;
  for (const message of pass.messages) {
    const { melding, tid } = message;
    if (melding.kind === 'oppgave' && missing.includes(melding.oppgaveId))
      failed.set(message, oppgaveNotFoundFailure(melding.oppgaveId));
    if (!isCheckRequest(melding)) continue;
    // A check that fails concerns only the message that asked for it.
    const failures: Error[] = [];
    post = await checkJournalpostAgainstArchive(post, melding, tid, { ...context, failures });
    if (failures[0]) failed.set(message, failures[0]);
    else synkroniser ||= melding.kind === 'synkroniser';
  }

  const situation: JournalpostSituation = {
    post,
    oppgaver,
    events: oppgaveEventsInMessages(pass.messages),
    refusedIds: refusedOppgaveIds(refusals),
    isJfrRefused: refusals.some(({ oppgaveId }) => !oppgaveId),
    newUuid: randomUUID(),
    synkroniser,
  };
  const plan = await reconcileJournalpost(situation, context);
  const lines = timelineEntriesForPostDecision(post, plan, context.remarks);
  const hasNews =
    oppgaver.length > 0 || lines.length > 0 || JSON.stringify(plan.post) !== JSON.stringify(stored.state);
  if (hasNews) await stored.save(plan.post, { lines, oppgaver });
  return { writes: plan.writes, failure: context.failures[0], failed };
}
