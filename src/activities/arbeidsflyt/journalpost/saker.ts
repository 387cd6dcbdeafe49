// Tells the saker that a post has been journalført on, by a note on each sak's BEH_SAK or by a new one.

import { partWithLaterMessage } from '../../../domain/arbeidsflyt/behandling/behandle-dokument';
import type { Message, Setback } from '../../../domain/arbeidsflyt/fate';
import {
  type BehSakRequest,
  planBehSak,
  sakAlreadyHasNote,
} from '../../../domain/arbeidsflyt/journalpost/beh-sak';
import type { Post } from '../../../domain/arbeidsflyt/journalpost/state';
import { behSakLedger, noteSakTold } from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isExternalTema } from '../../../domain/arbeidsflyt/shared/oppgave';
import { type Instant, isLongBeforeFirstStart } from '../../../domain/arbeidsflyt/shared/time';
import { uuidFor } from '../../../domain/arbeidsflyt/shared/writes';
import { FinalFailure } from '../../../runtime/failure';
import { partsAroundSak } from '../../../store/arbeidsflyt/behandling/stored';
import type { Stored } from '../../../store/arbeidsflyt/stored';
import { type Dependencies, newContext } from '../dependencies';
import { type Outlet, untilNoConflict } from '../engine/outlet';
import { type Acted, mayBeHandled, type Pass } from '../engine/recipient';
import { underLease } from '../engine/sak-lease';

const TOO_OLD = {
  hva: 'MERKNAD',
  tekst:
    'No oppgave is made in the sak, since the journalpost was filed long before this service first started',
};

interface SakRequest extends BehSakRequest {
  journalfoertAt: Instant;
  /** Somebody may have told the sak already, and closed that oppgave, without our having a record of it. */
  mayBeTold: boolean;
}

/** `withheld` in a pause or a shadow, and a FinalFailure when trying again will not help. */
type Told = 'told' | 'withheld' | 'unfinished' | FinalFailure;

/**
 * Goes through each journalføring among the messages. Each sak is noted in the post once it is told or refused, so
 * that a later pass goes on where this one ends. A failure concerns only its own message.
 */
export async function tellSaker(
  dependencies: Dependencies,
  stored: Stored<Post>,
  pass: Pass,
): Promise<Acted> {
  const { outlet } = pass;
  const holder = { sql: dependencies.db.sql, recipientId: stored.id, outlet };
  const failed = new Map<Message, Setback>();
  const skipped: Message[] = [];
  for (const message of pass.messages) {
    const { melding: event, stempel: stamp, tid: journalfoertAt, role } = message;
    if (event.kind !== 'journalpost' || !event.journalfoering) continue;
    // No later message asks for a journalføring's BEH_SAK, so its dead letter waits for its own replay.
    if (role === 'parked') skipped.push(message);
    if (role === 'parked' || isExternalTema(event.fakta.tema ?? stored.state.tema)) continue;
    if (isLongBeforeFirstStart(journalfoertAt, pass.firstStart)) {
      await stored.save(stored.state, { lines: [TOO_OLD] });
      continue;
    }
    const { journalfoering, sporing } = event;
    const mayBeTold = mayBeHandled(message, pass);
    const common = { ...journalfoering, sporing, post: stored.state, journalfoertAt, mayBeTold };
    try {
      for (const sak of journalfoering.saker) {
        const uuid = uuidFor(stored.id, sak, stamp.partisjon, stamp.offset, stamp.tid);
        const refusal = stored.state.meldteSaker[uuid];
        if (refusal && !failed.has(message)) failed.set(message, new FinalFailure(refusal));
        if (refusal !== undefined) continue;

        // Several posts can be journalført on one sak at once, and only one of them may create its BEH_SAK.
        const told = await underLease(holder, [sak], () =>
          untilNoConflict(() => tellSak(dependencies, stored, outlet, { ...common, sak, uuid })),
        );
        if (told instanceof FinalFailure) {
          failed.set(message, told);
          await stored.save(noteSakTold(stored.state, uuid, told.message));
        }
        if (told === 'told') await stored.save(noteSakTold(stored.state, uuid, null));
        if (!told || told === 'unfinished' || outlet.isOutOfTime())
          return { failed, skipped, unfinished: true };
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
  request: SakRequest,
): Promise<Told | 'conflict'> {
  const { db, oppgaver } = dependencies;
  const { sak, journalfoertAt } = request;
  const query = { tema: ['BID', 'FAR'], saksreferanse: [sak] };
  const open = await oppgaver.search(query);
  const all = request.mayBeTold ? [...open, ...(await oppgaver.search(query, 'AVSLUTTET'))] : [];
  if (all.some((oppgave) => sakAlreadyHasNote(oppgave, request.post))) return 'told';

  const behSaker = open.filter(({ tema, oppgavetype }) => tema === 'BID' && oppgavetype === 'BEH_SAK');
  const later =
    behSaker.length === 0 && partWithLaterMessage(await partsAroundSak(db.sql, sak), sak, journalfoertAt);
  if (later) {
    const tekst = `No oppgave is made in sak ${sak}, since a later message about søknad ${later.soknadsid} shows that the document is dealt with`;
    await stored.save(stored.state, { lines: [{ hva: 'MERKNAD', tekst }] });
    return 'told';
  }
  const plan = await planBehSak(request, behSaker, newContext(dependencies));
  if ('missing' in plan)
    return new FinalFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.missing.join(' and ')}`);

  const report = await outlet.write(plan.writes, { stored, ledger: behSakLedger(journalfoertAt) });
  // A BEH_SAK that an earlier call made has told the sak, even if it has been closed since.
  if (report.oppgaver.length === plan.writes.length) return 'told';
  return report.stop ?? report.refusals[0]?.error ?? 'withheld';
}
