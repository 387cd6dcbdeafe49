import type { NySoknadsoppgave } from '../../../domain/arbeidsflyt/behandling/avstem';
import {
  begynnEndring,
  begynnOpprettelse,
  fullfoerOpprettelse,
  noterLesing,
} from '../../../domain/arbeidsflyt/behandling/overganger';
import type { Setback } from '../../../domain/arbeidsflyt/fate';
import type { Oppgave, PatchMedGrunn } from '../../../domain/arbeidsflyt/oppgave';
import type { Behandling } from '../../../domain/arbeidsflyt/behandling/tilstand';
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
  writes: (NySoknadsoppgave | PatchMedGrunn)[],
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
      'patch' in one ? stored.state : fullfoerOpprettelse(stored.state, one.del, oppgave.id, one.erstatter);
    await stored.save(noterLesing(behandling, oppgave, stored.clock()), { lines: [linje] });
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
  one: NySoknadsoppgave | PatchMedGrunn,
): Promise<Answer> {
  return 'patch' in one
    ? outlet.endre(one, () => stored.save(begynnEndring(stored.state, one.patch)))
    : outlet.opprett(one, one.uuid, () => stored.save(begynnOpprettelse(stored.state, one.del, one.start)));
}
