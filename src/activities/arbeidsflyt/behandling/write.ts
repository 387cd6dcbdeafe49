import type { SoknadsoppgaveCreation } from '../../../domain/arbeidsflyt/behandling/reconcile';
import type { Behandling } from '../../../domain/arbeidsflyt/behandling/state';
import {
  beginCreation,
  beginPatch,
  finishCreation,
  noteReading,
} from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Setback } from '../../../domain/arbeidsflyt/fate';
import type { Oppgave, Update } from '../../../domain/arbeidsflyt/shared/oppgave';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import type { Answer, Outlet } from '../engine/outlet';
import { outOfTime } from '../engine/recipient';

export interface BehandlingWritten {
  /** Why the pass cannot go on from this reading. */
  stop?: 'conflict' | 'unfinished';
  /** Every write was made. */
  whole: boolean;
  /** The oppgaver as they became. */
  oppgaver: Oppgave[];
  /** A patch's refusal comes with its oppgave's id. */
  refused: { id?: number; error: Setback }[];
}

/** Makes the writes, and saves the behandling after each. One that is refused holds up no other. */
export async function write(
  stored: Stored<Behandling>,
  outlet: Outlet,
  before: Oppgave[],
  writes: (SoknadsoppgaveCreation | Update)[],
): Promise<BehandlingWritten> {
  const result: BehandlingWritten = { whole: true, oppgaver: before, refused: [] };
  for (const one of writes) {
    const answer = await send(stored, outlet, one);
    if (answer.is === 'conflict') return { ...result, stop: 'conflict' };
    if (answer.is === 'refused')
      result.refused.push({ id: 'patch' in one ? one.patch.id : undefined, error: answer.error });
    result.whole &&= answer.is === 'written';
    if (answer.is !== 'written') continue;

    const { oppgave, linje, earlier } = answer;
    const behandling =
      'patch' in one ? stored.state : finishCreation(stored.state, one.del, oppgave.id, one.erstatter);
    await stored.save(noteReading(behandling, oppgave, stored.clock()), { lines: [linje] });
    result.oppgaver = [...result.oppgaver.filter(({ id }) => id !== oppgave.id), oppgave];
    // What an earlier call made may have been changed or closed since.
    if (earlier) return { ...result, stop: 'conflict' };
    if (one !== writes.at(-1) && outOfTime()) return { ...result, stop: 'unfinished' };
  }
  return result;
}

function send(
  stored: Stored<Behandling>,
  outlet: Outlet,
  one: SoknadsoppgaveCreation | Update,
): Promise<Answer> {
  return 'patch' in one
    ? outlet.endre(one, () => stored.save(beginPatch(stored.state, one.patch)))
    : outlet.opprett(one, one.uuid, () => stored.save(beginCreation(stored.state, one.del, one.start)));
}
