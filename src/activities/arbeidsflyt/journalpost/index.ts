// The recipient for one journalpost: from its messages, to oppgaver that are in step with it.

import { noSuchOppgave } from '../../../clients/arbeidsflyt/oppgave';
import { avstem, type Avstemming } from '../../../domain/arbeidsflyt/avstem';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import { kontroll } from '../../../domain/arbeidsflyt/kontroll';
import { erAapenJfr } from '../../../domain/arbeidsflyt/oppgave';
import { avslutt, flett, giOppAvviste, noterHendelse } from '../../../domain/arbeidsflyt/overganger';
import type { Post } from '../../../domain/arbeidsflyt/post';
import { type Linje, meldingLinje, planLinjer } from '../../../domain/arbeidsflyt/tidslinje';
import { underWay } from '../../../store/arbeidsflyt/inbox';
import { loadPost } from '../../../store/arbeidsflyt/journalpost/stored';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { currentWork } from '../../../telemetry/work';
import { type Dependencies, newContext } from '../dependencies';
import { untilNoConflict } from '../engine/outlet';
import { type Acted, oppgaveMeldinger, type Pass, type RecipientKind } from '../engine/recipient';
import { read } from './read';
import { meldTilSaker } from './saker';
import { write } from './write';

export const journalposter = (dependencies: Dependencies): RecipientKind => ({
  async load(id) {
    const stored = await loadPost(dependencies.db.sql, id, dependencies.clock);
    return { merge: (messages) => merge(stored, messages), act: (pass) => act(dependencies, stored, pass) };
  },
});

async function merge(stored: Stored<Post>, messages: readonly Message[]): Promise<undefined> {
  let post = messages.every(({ role }) => role === 'live') ? giOppAvviste(stored.state) : stored.state;
  const linjer: Linje[] = [];
  const work = currentWork.getStore();
  for (const { melding, stempel, tid, fresh } of messages) {
    if (melding.kind === 'oppgave') post = noterHendelse(post, melding);
    if (melding.kind !== 'journalpost') continue;
    post = flett(post, melding, stempel, tid);
    if (fresh) linjer.push(meldingLinje(melding.fakta));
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
    save: (sql) => stored.save(avslutt(stored.state, [...refused.keys()]), { sql }),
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

    const saker = await meldTilSaker(dependencies, stored, pass);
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
): Promise<Acted & { plan: Avstemming }> {
  const { oppgaver, missing } = await read(dependencies, stored.state, pass);
  const ids = oppgaver.map(({ id }) => id);
  let post = (await underWay(dependencies.db.sql, ids)).reduce(noterHendelse, stored.state);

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
    post = await kontroll(post, melding, tid, { ...context, failures });
    if (failures[0]) failed.set(message, failures[0]);
    else synkroniser ||= melding.kind === 'synkroniser';
  }

  const meldinger = oppgaveMeldinger(pass.messages);
  const plan = await avstem({ post, oppgaver, meldinger, avviste, synkroniser }, context);
  await stored.save(plan.post, {
    lines: planLinjer(post, plan, context.merknader),
    oppgaver: oppgaver.filter(erAapenJfr),
  });
  return { plan, failure: context.failures[0], failed };
}
