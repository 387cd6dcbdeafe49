// Tells the saker that a post has been journalført on, by a note on each sak's BEH_SAK or by a new one.

import { partWithMessageAfterFiling } from '../../../domain/arbeidsflyt/behandling/behandle-dokument';
import type { InboxMessage, PossiblyFinalError } from '../../../domain/arbeidsflyt/fate';
import {
  type BehSakRequest,
  decideBehSakWrites,
  isPostAlreadyNotedInSak,
} from '../../../domain/arbeidsflyt/journalpost/beh-sak';
import type { JournalpostState } from '../../../domain/arbeidsflyt/journalpost/state';
import {
  behSakWriteRecorder,
  markSakToldOfFiling,
} from '../../../domain/arbeidsflyt/journalpost/transitions';
import { isNonBidragTema } from '../../../domain/arbeidsflyt/common/oppgave';
import { type EpochMillis, isLongBeforeFirstStart } from '../../../domain/arbeidsflyt/common/time';
import { deterministicUuid } from '../../../domain/arbeidsflyt/common/writes';
import { NonRetryableFailure } from '../../../runtime/failure';
import { findSoknadPartsRelatedToSak } from '../../../store/arbeidsflyt/behandling/stored';
import type { StoredRecipientState } from '../../../store/arbeidsflyt/stored';
import { type RecipientDependencies, newDecisionContext } from '../dependencies';
import { type OppgaveOutlet, retryOnOppgaveConflict } from '../engine/outlet';
import {
  type RecipientActionResult,
  mayAlreadyBeHandled,
  type RecipientPassInput,
} from '../engine/recipient';
import { runWithSakLeases } from '../engine/sak-lease';

const TOO_OLD = {
  hva: 'MERKNAD',
  tekst:
    'No oppgave is made in the sak, since the journalpost was filed long before this service first started',
};

interface SakRequest extends BehSakRequest {
  journalfoertAt: EpochMillis;
  /** Somebody may have told the sak already, and closed that oppgave, without our having a record of it. */
  mayBeTold: boolean;
}

/** `withheld` in a pause or a shadow, and a FinalFailure when trying again will not help. */
type Told = 'told' | 'withheld' | 'unfinished' | NonRetryableFailure;

/**
 * Goes through each journalføring among the messages. Each sak is noted in the post once it is told or refused, so
 * that a later pass goes on where this one ends. A failure concerns only its own message.
 */
export async function tellSakerOfFiledPost(
  dependencies: RecipientDependencies,
  stored: StoredRecipientState<JournalpostState>,
  pass: RecipientPassInput,
): Promise<RecipientActionResult> {
  const { outlet } = pass;
  const holder = { sql: dependencies.db.sql, recipientId: stored.id, outlet };
  const failed = new Map<InboxMessage, PossiblyFinalError>();
  const skipped: InboxMessage[] = [];
  for (const message of pass.messages) {
    const { melding: event, stempel: stamp, tid: journalfoertAt, role } = message;
    if (event.kind !== 'journalpost' || !event.journalfoering) continue;
    // No later message asks for a journalføring's BEH_SAK, so its dead letter waits for its own replay.
    if (role === 'parked') skipped.push(message);
    if (role === 'parked' || isNonBidragTema(event.fakta.tema ?? stored.state.tema)) continue;
    if (isLongBeforeFirstStart(journalfoertAt, pass.firstStart)) {
      await stored.save(stored.state, { lines: [TOO_OLD] });
      continue;
    }
    const { journalfoering, sporing } = event;
    const mayBeTold = mayAlreadyBeHandled(message, pass);
    const common = { ...journalfoering, sporing, post: stored.state, journalfoertAt, mayBeTold };
    try {
      for (const sak of journalfoering.saker) {
        const uuid = deterministicUuid(stored.id, sak, stamp.partisjon, stamp.offset, stamp.tid);
        const refusal = stored.state.meldteSaker[uuid];
        if (refusal && !failed.has(message)) failed.set(message, new NonRetryableFailure(refusal));
        if (refusal !== undefined) continue;

        // Several posts can be journalført on one sak at once, and only one of them may create its BEH_SAK.
        const told = await runWithSakLeases(holder, [sak], () =>
          retryOnOppgaveConflict(() => tellSak(dependencies, stored, outlet, { ...common, sak, uuid })),
        );
        if (told instanceof NonRetryableFailure) {
          failed.set(message, told);
          await stored.save(markSakToldOfFiling(stored.state, uuid, told.message));
        }
        if (told === 'told') await stored.save(markSakToldOfFiling(stored.state, uuid, null));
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
  dependencies: RecipientDependencies,
  stored: StoredRecipientState<JournalpostState>,
  outlet: OppgaveOutlet,
  request: SakRequest,
): Promise<Told | 'conflict'> {
  const { db, oppgaver } = dependencies;
  const { sak, journalfoertAt } = request;
  const query = { tema: ['BID', 'FAR'], saksreferanse: [sak] };
  const open = await oppgaver.search(query);
  const all = request.mayBeTold ? [...open, ...(await oppgaver.search(query, 'AVSLUTTET'))] : [];
  if (all.some((oppgave) => isPostAlreadyNotedInSak(oppgave, request.post))) return 'told';

  const behSaker = open.filter(({ tema, oppgavetype }) => tema === 'BID' && oppgavetype === 'BEH_SAK');
  const later =
    behSaker.length === 0 &&
    partWithMessageAfterFiling(await findSoknadPartsRelatedToSak(db.sql, sak), sak, journalfoertAt);
  if (later) {
    const tekst = `No oppgave is made in sak ${sak}, since a later message about søknad ${later.soknadsid} shows that the document is dealt with`;
    await stored.save(stored.state, { lines: [{ hva: 'MERKNAD', tekst }] });
    return 'told';
  }
  const plan = await decideBehSakWrites(request, behSaker, newDecisionContext(dependencies));
  if ('missing' in plan)
    return new NonRetryableFailure('INVALID_FIELD', `a BEH_SAK needs ${plan.missing.join(' and ')}`);

  const report = await outlet.write(plan.writes, { stored, ledger: behSakWriteRecorder(journalfoertAt) });
  // A BEH_SAK that an earlier call made has told the sak, even if it has been closed since.
  if (report.oppgaver.length === plan.writes.length) return 'told';
  return report.stop ?? report.refusals[0]?.error ?? 'withheld';
}
