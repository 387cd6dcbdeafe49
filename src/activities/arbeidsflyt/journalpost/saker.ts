import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import {
  type BehSakRequest,
  planBehSak,
  sakAlreadyHasNote,
} from '../../../domain/arbeidsflyt/journalpost/beh-sak';
import type { Post } from '../../../domain/arbeidsflyt/journalpost/state';
import { noteSakTold } from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isExternalTema, uuidFor } from '../../../domain/arbeidsflyt/shared/oppgave';
import { isLongBeforeFirstStart } from '../../../domain/arbeidsflyt/shared/time';
import { FinalFailure } from '../../../runtime/failure';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { type Dependencies, newContext } from '../dependencies';
import { type Answer, type Outlet, untilNoConflict } from '../engine/outlet';
import { type Acted, mayBeHandled, outOfTime, type Pass } from '../engine/recipient';
import { underLease } from '../engine/sak-lease';

const TOO_OLD = {
  hva: 'MERKNAD',
  tekst: 'No BEH_SAK, since the journalføring is from long before this service',
};

type SakRequest = BehSakRequest & { uuid: string; kanskjeGjort: boolean };

/** `remains` when the outlet wrote nothing, and a FinalFailure when trying again will not help. */
type Told = 'told' | 'remains' | FinalFailure;

/**
 * Tells the saker of each journalføring among the messages. Each sak is noted in the post once it is told or
 * refused, so a later pass goes on where this one ends. A failure concerns only its own message.
 */
export async function tellSaker(
  dependencies: Dependencies,
  stored: Stored<Post>,
  pass: Pass,
): Promise<Acted> {
  const failed = new Map<Message, Setback>();
  const skipped: Message[] = [];
  for (const message of pass.messages) {
    const { melding, stempel, tid, role } = message;
    if (melding.kind !== 'journalpost' || !melding.journalfoering) continue;
    // No later message asks for a journalføring's BEH_SAK, so its dead letter waits for its own replay.
    if (role === 'parked') skipped.push(message);
    if (role === 'parked' || isExternalTema(melding.fakta.tema ?? stored.state.tema)) continue;
    if (isLongBeforeFirstStart(tid, pass.firstStart)) {
      await stored.save(stored.state, { lines: [TOO_OLD] });
      continue;
    }
    const { journalfoering, sporing } = melding;
    const common = {
      ...journalfoering,
      sporing,
      post: stored.state,
      kanskjeGjort: mayBeHandled(message, pass),
    };
    try {
      for (const sak of journalfoering.saker) {
        const uuid = uuidFor(stored.state.id, sak, stempel.partisjon, stempel.offset, stempel.tid);
        const avslag = stored.state.meldteSaker[uuid];
        if (avslag && !failed.has(message)) failed.set(message, new FinalFailure(avslag));
        if (avslag !== undefined) continue;

        // Several posts can be journalført on one sak at once, and only one of them may create its BEH_SAK.
        const told = await underLease(dependencies.db.sql, [sak], stored.state.id, () =>
          untilNoConflict(() => tellSak(dependencies, stored, pass.outlet, { ...common, sak, uuid })),
        );
        if (told instanceof FinalFailure) failed.set(message, told);
        if (told && told !== 'remains')
          await stored.save(noteSakTold(stored.state, uuid, told === 'told' ? null : told.message));
        if (!told || outOfTime()) return { failed, skipped, unfinished: true };
      }
    } catch (error) {
      failed.set(message, error as Error);
    }
  }
  return { failed, skipped };
}

async function tellSak(
  dependencies: Dependencies,
  stored: Stored<Post>,
  outlet: Outlet,
  oppdrag: SakRequest,
): Promise<Told | 'conflict'> {
  const { oppgaver } = dependencies;
  const soek = { tema: ['BID', 'FAR'], saksreferanse: [oppdrag.sak] };
  const aapne = await oppgaver.soek(soek);
  const alle = oppdrag.kanskjeGjort ? [...aapne, ...(await oppgaver.soek(soek, 'AVSLUTTET'))] : [];
  if (alle.some((oppgave) => sakAlreadyHasNote(oppgave, oppdrag.post))) return 'told';

  const context = newContext(dependencies);
  const behSaker = aapne.filter(({ tema, oppgavetype }) => tema === 'BID' && oppgavetype === 'BEH_SAK');
  const plan = await planBehSak(oppdrag, behSaker, context);
  if ('mangler' in plan)
    return new FinalFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.mangler.join(' and ')}`);

  const writes = plan.patcher.map((patch) => (): Promise<Answer> => outlet.endre({ patch }));
  if (plan.opprett) {
    const ny = { ...plan.opprett, grunn: [plan.opprett.grunn, ...context.merknader].join('. ') };
    writes.push(() => outlet.opprett(ny, oppdrag.uuid));
  }
  let told: Told = 'told';
  for (const write of writes) {
    const answer = await write();
    if (answer.is === 'conflict') return 'conflict';
    if (answer.is === 'refused') return answer.error;
    if (answer.is === 'written') await stored.save(stored.state, { lines: [answer.linje] });
    else told = 'remains';
  }
  return told;
}
