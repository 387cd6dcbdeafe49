// The recipient for one journalpost: from its messages, to oppgaver that are in step with it.

import { randomUUID } from 'node:crypto';
import { noSuchOppgave } from '../../../clients/arbeidsflyt/oppgave';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import { checkPost } from '../../../domain/arbeidsflyt/journalpost/check';
import { mergeJournalpostEvent } from '../../../domain/arbeidsflyt/journalpost/facts';
import { type PostSituation, reconcilePost } from '../../../domain/arbeidsflyt/journalpost/reconcile';
import type { Post } from '../../../domain/arbeidsflyt/journalpost/state';
import { messageEntry, planEntries } from '../../../domain/arbeidsflyt/journalpost/timeline';
import {
  endPass,
  giveUpRefused,
  noteOppgaveEvent,
  POST_LEDGER,
  type PostWrite,
} from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isCheckRequest } from '../../../domain/arbeidsflyt/recipients';
import type { TimelineEntry } from '../../../domain/arbeidsflyt/shared/timeline';
import { underWay } from '../../../store/arbeidsflyt/inbox';
import { loadPost } from '../../../store/arbeidsflyt/journalpost/stored';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { currentWork } from '../../../telemetry/work';
import { type Dependencies, newContext } from '../dependencies';
import { idsIn, type Refusal, untilNoConflict } from '../engine/outlet';
import { type Acted, oppgaveEvents, type Pass, type RecipientKind } from '../engine/recipient';
import { read } from './read';
import { tellSaker } from './saker';

export const journalposter = (dependencies: Dependencies): RecipientKind => ({
  async load(id) {
    const stored = await loadPost(dependencies.db.sql, id, dependencies.clock);
    return { merge: (messages) => merge(stored, messages), act: (pass) => act(dependencies, stored, pass) };
  },
});

async function merge(stored: Stored<Post>, messages: readonly Message[]): Promise<undefined> {
  let post = messages.every(({ role }) => role === 'live') ? giveUpRefused(stored.state) : stored.state;
  const lines: TimelineEntry[] = [];
  const work = currentWork.getStore();
  for (const { melding, stempel, tid, fresh } of messages) {
    if (melding.kind === 'oppgave') post = noteOppgaveEvent(post, melding);
    if (melding.kind !== 'journalpost') continue;
    post = mergeJournalpostEvent(post, melding, stempel, tid);
    if (fresh) lines.push(messageEntry(melding.fakta));
    if (work) work.correlationId = melding.sporing?.correlationId;
  }
  await stored.save(post, { lines });
  return undefined;
}

async function act(dependencies: Dependencies, stored: Stored<Post>, pass: Pass): Promise<Acted> {
  const refusals: Refusal[] = [];
  async function bringOppgaverInStep(): Promise<Acted | 'conflict'> {
    const { writes, failure, failed } = await decide(dependencies, stored, pass, refusals);
    const report = await pass.outlet.write(writes, { stored, ledger: POST_LEDGER });
    refusals.push(...report.refusals);
    if (report.stop === 'conflict') return 'conflict';
    const refusedJfr = refusals.find(({ oppgaveId }) => !oppgaveId);
    return { failure: failure ?? refusedJfr?.error, failed, unfinished: report.stop === 'unfinished' };
  }
  const ending = (acted: Acted): Acted => ({
    ...acted,
    refusals: refusals.flatMap(({ oppgaveId, error }) => (oppgaveId ? error : [])),
    save: (sql) => stored.save(endPass(stored.state, idsIn(refusals)), { sql }),
  });
  try {
    const oppgaver = await untilNoConflict(bringOppgaverInStep);
    if (oppgaver.unfinished) return oppgaver;

    const saker = await tellSaker(dependencies, stored, pass);
    const failed = new Map([...(oppgaver.failed ?? []), ...(saker.failed ?? [])]);
    return ending({ ...oppgaver, ...saker, failed });
  } catch (error) {
    return ending({ failure: error as Error });
  }
}

/** Reads the post's oppgaver, lets the rules make a plan, and saves the state that the plan starts from. */
async function decide(
  dependencies: Dependencies,
  stored: Stored<Post>,
  pass: Pass,
  refusals: Refusal[],
): Promise<Acted & { writes: PostWrite[] }> {
  const { oppgaver, missing } = await read(dependencies, stored.state, pass);
  const ids = oppgaver.map(({ id }) => id);
  let post = (await underWay(dependencies.db.sql, ids)).reduce(noteOppgaveEvent, stored.state);

  const context = newContext(dependencies);
  const failed = new Map<Message, Setback>();
  let synkroniser = false;
  for (const message of pass.messages) {
    const { melding, tid } = message;
    if (melding.kind === 'oppgave' && missing.includes(melding.oppgaveId))
      failed.set(message, noSuchOppgave(melding.oppgaveId));
    if (!isCheckRequest(melding)) continue;
    // A check that fails concerns only the message that asked for it.
    const failures: Error[] = [];
    post = await checkPost(post, melding, tid, { ...context, failures });
    if (failures[0]) failed.set(message, failures[0]);
    else synkroniser ||= melding.kind === 'synkroniser';
  }

  const situation: PostSituation = {
    post,
    oppgaver,
    events: oppgaveEvents(pass.messages),
    refusedIds: idsIn(refusals),
    isJfrRefused: refusals.some(({ oppgaveId }) => !oppgaveId),
    newUuid: randomUUID(),
    synkroniser,
  };
  const plan = await reconcilePost(situation, context);
  const lines = planEntries(post, plan, context.remarks);
  const hasNews =
    oppgaver.length > 0 || lines.length > 0 || JSON.stringify(plan.post) !== JSON.stringify(stored.state);
  if (hasNews) await stored.save(plan.post, { lines, oppgaver });
  return { writes: plan.writes, failure: context.failures[0], failed };
}
