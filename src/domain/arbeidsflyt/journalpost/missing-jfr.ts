// The rules for a post that has no open JFR.

import {
  type EnhetWithReason,
  enhetAfterJournalpostMove,
  enhetForFirstJfr,
  jfrMayMoveToEnhet,
  AUTOMATIC_CREATOR_ENHET,
} from '../common/enhet';
import { formatJournalpostIdForOppgave } from '../common/journalpost-id';
import { aktoerIdOfGjelder, type OppgaveDecisionContext } from '../common/look-ups';
import { newOppgaveDefaults, type NewOppgave } from '../common/oppgave';
import { describeOppgaveAuthor } from '../common/timeline';
import type { OppgaveCreation } from '../common/writes';
import { correctPostFactsFromArchive } from './facts';
import {
  type OppgaveWithPendingOrders,
  shouldMoveToJournalpostEnhet,
  shouldUpdateOppgavePerson,
} from './orders';
import {
  historiesIncludingReplacedJfrs,
  oppgaveHistoryInPost,
  isJournalpostMottatt,
  isJournalpostFinished,
  wasJfrLostAtFagpost,
  isJournalpostTracked,
  type LostJfr,
  type JournalpostState,
} from './state';
import { clearNeedForJfr, markPostStoppedByFagpost } from './transitions';

const JFR_BESKRIVELSE =
  'Innkommet brev som skal journalføres og eventuelt saksbehandles. Oppgaven er opprettet automatisk.';
export const NO_LONGER_MOTTATT_REASON =
  'The archive says that the journalpost is no longer waiting to be filed under BID or FAR';

/**
 * Presents the lost JFR as if it were still open, so that the rules can tell whether the pending orders would have
 * changed its enhet or person. Its replacement gets those changes, and otherwise keeps the old values.
 */
const asOrdered = (post: JournalpostState, { id, enhet }: LostJfr): OppgaveWithPendingOrders => ({
  oppgave: { id, oppgavetype: 'JFR', tildeltEnhetsnr: enhet },
  histories: historiesIncludingReplacedJfrs(post, id),
  orders: post.gjenstaar,
});

async function personFor(post: JournalpostState, context: OppgaveDecisionContext): Promise<string | null> {
  const lost = post.tapt;
  const gjelder = await aktoerIdOfGjelder(post.gjelder, context);
  if (!lost?.aktoerId || lost.aktoerId === gjelder) return gjelder;
  return gjelder && (await shouldUpdateOppgavePerson(asOrdered(post, lost), context))
    ? gjelder
    : lost.aktoerId;
}

async function enhetFor(post: JournalpostState, context: OppgaveDecisionContext): Promise<EnhetWithReason> {
  const lost = post.tapt;
  const staysOn =
    lost?.enhet && !shouldMoveToJournalpostEnhet(asOrdered(post, lost), post, context) && lost.enhet;
  if (staysOn && (await jfrMayMoveToEnhet(staysOn, context)))
    return { enhet: staysOn, reason: 'the old oppgave was there' };
  // If the post was transferred before its JFR could be made, the JFR is made where it would have been sent.
  return lost || post.overfoert ? enhetAfterJournalpostMove(post, context) : enhetForFirstJfr(post, context);
}

function purposeOfJfr(post: JournalpostState): string {
  if (!post.tapt) return 'to have the journalpost filed';
  const { id, tid: lostAt } = post.tapt;
  const loss = oppgaveHistoryInPost(post, id).findLast(({ at }) => at === lostAt);
  const deed = (loss?.type ?? 'JFR') === 'JFR' ? 'closed' : 'gave another type or tema';
  return `to replace oppgave ${id}, which ${describeOppgaveAuthor(loss)} ${deed} although the journalpost is not filed yet`;
}

async function newJfr(
  post: JournalpostState,
  uuid: string,
  context: OppgaveDecisionContext,
): Promise<OppgaveCreation> {
  const aktoerId = await personFor(post, context);
  const { enhet, reason } = await enhetFor(
    { ...post, gjelder: aktoerId ? { aktoerId } : undefined },
    context,
  );
  const oppgave: NewOppgave = {
    ...newOppgaveDefaults(context.now),
    ...(post.tapt?.frist && { fristFerdigstillelse: post.tapt.frist }),
    oppgavetype: 'JFR',
    journalpostId: formatJournalpostIdForOppgave(post.id),
    aktoerId,
    tildeltEnhetsnr: enhet,
    opprettetAvEnhetsnr: AUTOMATIC_CREATOR_ENHET,
    beskrivelse: JFR_BESKRIVELSE,
  };
  return {
    oppgave,
    uuid,
    purpose: purposeOfJfr(post),
    reason,
    replaces: post.tapt?.id,
    othersDependOnIt: true,
  };
}

/** Asks bidrag-dokument, and gives the post as that answer leaves it, with a new JFR if it is to have one. */
export async function decideMissingJfr(
  post: JournalpostState,
  newUuid: string,
  context: OppgaveDecisionContext,
): Promise<{ post: JournalpostState; creation?: OppgaveCreation }> {
  const lost = post.tapt;
  if (!isJournalpostTracked(post) && !lost) return { post };

  const { status, tema } = (await context.journalpost(post.id)) ?? {};
  const archive = { status, tema };
  const corrected = correctPostFactsFromArchive(post, archive, context.now.getTime(), false);
  const saidMottatt = post.gjenstaar.mottatt !== undefined;
  if (isJournalpostFinished(archive)) {
    context.remarks.add(NO_LONGER_MOTTATT_REASON);
    // If an event has just said mottatt, the archive may be behind. The post then stays tracked until the next check.
    return { post: clearNeedForJfr(isJournalpostTracked(post) && !saidMottatt ? corrected : post) };
  }
  if (lost && wasJfrLostAtFagpost(post)) {
    context.remarks.add(`No JFR is made, since fagpost (enhet 2950) closed or took over oppgave ${lost.id}`);
    return { post: markPostStoppedByFagpost(post, lost.tid) };
  }
  if (!saidMottatt && !isJournalpostMottatt(archive)) {
    context.remarks.add(
      'No JFR is made, since the archive does not confirm that the journalpost is waiting to be filed',
    );
    return { post };
  }
  const tracked = isJournalpostTracked(post) ? post : corrected;
  return { post: tracked, creation: await newJfr(tracked, post.intendedJfr?.uuid ?? newUuid, context) };
}
