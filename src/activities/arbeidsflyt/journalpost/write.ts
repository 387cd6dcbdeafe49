import { randomUUID } from 'node:crypto';
import type { Setback } from '../../../domain/arbeidsflyt/fate';
import type { PostPlan } from '../../../domain/arbeidsflyt/journalpost/reconcile';
import type { Post } from '../../../domain/arbeidsflyt/journalpost/state';
import {
  beginCreation,
  beginPatch,
  finishCreation,
  finishPatch,
  noteReading,
} from '../../../domain/arbeidsflyt/journalpost/transitions';
import { type Creation, isOpenJfr } from '../../../domain/arbeidsflyt/shared/oppgave';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import type { Answer, Outlet } from '../engine/outlet';
import { outOfTime } from '../engine/recipient';

export interface Written {
  /** `conflict` when Oppgave no longer looks as it did when the plan was made. */
  end: 'done' | 'conflict' | 'unfinished';
  /** Why the JFR was refused. */
  failure?: Setback;
  /** The patches that were refused, by oppgave id. */
  refused: [number, Setback][];
}

/** Makes a plan's writes, and saves the post after each. */
export async function write(
  stored: Stored<Post>,
  outlet: Outlet,
  { opprett, endringer }: PostPlan,
): Promise<Written> {
  const created = opprett && (await create(stored, outlet, opprett));
  const failure = created?.is === 'refused' ? created.error : undefined;
  const refused: Written['refused'] = [];
  if (created?.is === 'written' && created.earlier) return { end: 'conflict', refused };

  for (const endring of endringer) {
    const { patch, rest } = endring;
    // A VUR is closed only because the post gets a JFR.
    if (failure && patch.status) continue;
    const answer = await outlet.endre(endring, () => stored.save(beginPatch(stored.state, patch)));
    if (answer.is === 'refused') refused.push([patch.id, answer.error]);
    // If a new type is refused, the plan counted on that oppgave as the post's JFR.
    if (answer.is === 'conflict' || (answer.is === 'refused' && patch.oppgavetype))
      return { end: 'conflict', refused };
    if (answer.is !== 'written') continue;

    const { oppgave, linje } = answer;
    const post = noteReading(finishPatch(stored.state, oppgave, rest), [oppgave], stored.clock());
    await stored.save(post, { lines: [linje], oppgaver: [oppgave].filter(isOpenJfr) });
    if (endring !== endringer.at(-1) && outOfTime()) return { end: 'unfinished', refused };
  }
  return { end: 'done', failure, refused };
}

async function create(stored: Stored<Post>, outlet: Outlet, ny: Creation): Promise<Answer> {
  const uuid = stored.state.opprettelse ?? randomUUID();
  const answer = await outlet.opprett(ny, uuid, () =>
    stored.save(beginCreation(stored.state, ny.oppgave, uuid)),
  );
  if (answer.is === 'written') {
    const { oppgave, linje, earlier } = answer;
    const post = finishCreation(stored.state, oppgave, earlier ? undefined : ny.oppgave);
    await stored.save(noteReading(post, [oppgave], stored.clock()), {
      lines: [linje],
      oppgaver: [{ ...oppgave, egen: !earlier }],
    });
  }
  return answer;
}
