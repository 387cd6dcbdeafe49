// The recipient for one journalpost: from its messages, to oppgaver that are in step with it.

import { noSuchOppgave } from '../../../clients/arbeidsflyt/oppgave';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import { checkPost } from '../../../domain/arbeidsflyt/journalpost/check';
import { type PostPlan, reconcilePost } from '../../../domain/arbeidsflyt/journalpost/reconcile';
import type { Post } from '../../../domain/arbeidsflyt/journalpost/state';
import { messageEntry, planEntries } from '../../../domain/arbeidsflyt/journalpost/timeline';
import {
  endPass,
  giveUpRefused,
  mergeJournalpostEvent,
  noteOppgaveEvent,
} from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isOpenJfr } from '../../../domain/arbeidsflyt/shared/oppgave';
import type { TimelineEntry } from '../../../domain/arbeidsflyt/shared/timeline';
import { underWay } from '../../../store/arbeidsflyt/inbox';
import { loadPost } from '../../../store/arbeidsflyt/journalpost/stored';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { currentWork } from '../../../telemetry/work';
import { type Dependencies, newContext } from '../dependencies';
import { untilNoConflict } from '../engine/outlet';
import { type Acted, oppgaveEvents, type Pass, type RecipientKind } from '../engine/recipient';
import { read } from './read';
import { tellSaker } from './saker';
import { write } from './write';

export const journalposter = (dependencies: Dependencies): RecipientKind => ({
  async load(id) {
    const stored = await loadPost(dependencies.db.sql, id, dependencies.clock);
    return { merge: (messages) => merge(stored, messages), act: (pass) => act(dependencies, stored, pass) };
  },
});

async function merge(stored: Stored<Post>, messages: readonly Message[]): Promise<undefined> {
  let post = messages.every(({ role }) => role === 'live') ? giveUpRefused(stored.state) : stored.state;
  const linjer: TimelineEntry[] = [];
  const work = currentWork.getStore();
  for (const { melding, stempel, tid, fresh } of messages) {
    if (melding.kind === 'oppgave') post = noteOppgaveEvent(post, melding);
    if (melding.kind !== 'journalpost') continue;
    post = mergeJournalpostEvent(post, melding, stempel, tid);
    if (fresh) linjer.push(messageEntry(melding.fakta));
    if (work) work.correlationId = melding.sporing?.correlationId;
  }
  await stored.save(post, { lines: linjer });
  return undefined;
}

async function act(dependencies: Dependencies, stored: Stored<Post>, pass: Pass): Promise<Acted> {
  const refused = new Map<number, Setback>();
  const ending = (acted: Acted): Acted => ({
    ...acted,
    refusals: [...refused.values()],
    save: (sql) => stored.save(endPass(stored.state, [...refused.keys()]), { sql }),
  });
  try {
    const oppgaver = await untilNoConflict<Acted>(async () => {
      const { plan, failure, failed } = await decide(dependencies, stored, pass, [...refused.keys()]);
      const written = await write(stored, pass.outlet, plan);
      for (const [id, refusal] of written.refused) refused.set(id, refusal);
      if (written.end === 'conflict') return 'conflict';
      return { failure: failure ?? written.failure, failed, unfinished: written.end === 'unfinished' };
    });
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
  avviste: number[],
): Promise<Acted & { plan: PostPlan }> {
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
    if (melding.kind !== 'kontroller' && melding.kind !== 'synkroniser') continue;
    // A check that fails concerns only the message that asked for it.
    const failures: Error[] = [];
    post = await checkPost(post, melding, tid, { ...context, failures });
    if (failures[0]) failed.set(message, failures[0]);
    else synkroniser ||= melding.kind === 'synkroniser';
  }

  const meldinger = oppgaveEvents(pass.messages);
  const plan = await reconcilePost({ post, oppgaver, meldinger, avviste, synkroniser }, context);
  await stored.save(plan.post, {
    lines: planEntries(post, plan, context.merknader),
    oppgaver: oppgaver.filter(isOpenJfr),
  });
  return { plan, failure: context.failures[0], failed };
}
