// This folder has the rules for a journalpost, or post for short, which is a letter in the archive. A post is mottatt
// (received) until a caseworker has journalført (filed) it. Until then it must have exactly one open JFR, the oppgave
// that asks for it to be filed. Its oppgaver also follow it to a new enhet or person.
// This file puts the rules together. From a post and its oppgaver it plans the writes that are needed.

import {
  changesInOppgaveHistory,
  isOrderOutdated,
  EMPTY_FIELD_VALUE,
  type OppgaveOrder,
} from '../common/history';
import { catchIntoFailureList, type OppgaveDecisionContext } from '../common/look-ups';
import type { OppgaveChangeMessage } from '../common/messages';
import { isOppgaveClosed, isOpenBidragOppgave, isOpenJfr, type Oppgave } from '../common/oppgave';
import { UNKNOWN_EARLY_TIME } from '../common/time';
import { atEnhetPhrase } from '../common/timeline';
import { authorKindFromName } from '../common/versions';
import { correctPostFactsFromArchive } from './facts';
import { decideMissingJfr } from './missing-jfr';
import { type OpenOppgaveSituation, decideToCloseOppgave, decideOppgaveUpdate } from './open-oppgave';
import {
  historiesIncludingReplacedJfrs,
  oppgaveHistoryInPost,
  isJournalpostMottatt,
  isJournalpostFinished,
  wasJfrLostAtFagpost,
  type LostJfr,
  mayGetJfr,
  type JournalpostState,
} from './state';
import {
  copyOrdersToOpenOppgaver,
  markOppgaveUpToDate,
  recordLostJfr,
  recordReadOppgaveInPost,
  type JournalpostOppgaveWrite,
} from './transitions';

/** A journalpost and its oppgaver as they are right now. */
export interface JournalpostSituation {
  post: JournalpostState;
  /** Its open oppgaver, and also the closed ones that an event names or that have been its JFRs. */
  oppgaver: Oppgave[];
  events: OppgaveChangeMessage[];
  /** What Oppgave has refused earlier in this pass. Those writes are not planned again, so that the others go on. */
  refusedIds: number[];
  isJfrRefused: boolean;
  /** The uuid for a new JFR, unless an earlier attempt has chosen one. */
  newUuid: string;
  /** Drift has asked for this pass, and is to be told why a JFR stays where it is. */
  synkroniser: boolean;
}

export interface JournalpostStateAndWrites {
  /** The post as it is to be stored before any write. */
  post: JournalpostState;
  /** A new JFR comes first. Then there is at most one patch for each oppgave. */
  writes: JournalpostOppgaveWrite[];
}

/** When the post and its oppgaver are in step, the plan has no writes. */
export async function reconcileJournalpost(
  situation: JournalpostSituation,
  context: OppgaveDecisionContext,
): Promise<JournalpostStateAndWrites> {
  const { oppgaver, refusedIds } = situation;
  const read = oppgaver.reduce(
    (post, oppgave) => recordReadOppgaveInPost(post, oppgave, context.now),
    situation.post,
  );
  const { post: checked, undecided } = await checkWhetherSentBack(read, oppgaver, context);
  const post = copyOrdersToOpenOppgaver(recordLostJfr(checked, lastLostJfr(checked, situation)), oppgaver);
  const open = oppgaver.filter(
    (o) => isOpenBidragOppgave(o) && !refusedIds.includes(o.id) && !undecided.includes(o),
  );
  const premature = await prematureVurs(post, open, situation, context);

  // Such a VUR becomes the JFR that is missing, unless a JFR that we have asked for may yet turn up.
  const lacksJfr = post.jfr.length === 0 && mayGetJfr(post);
  const becomesJfr = lacksJfr && !post.intendedJfr && !wasJfrLostAtFagpost(post) ? premature[0] : undefined;
  const needsNewJfr = lacksJfr && !becomesJfr && !situation.isJfrRefused;
  const jfrPlan = needsNewJfr
    ? await catchIntoFailureList(decideMissingJfr(post, situation.newUuid, context), context)
    : undefined;
  const plan: JournalpostStateAndWrites = {
    post: jfrPlan?.post ?? post,
    writes: jfrPlan?.creation ? [jfrPlan.creation] : [],
  };
  const getsJfr = post.jfr.length > 0 || becomesJfr !== undefined || jfrPlan?.creation !== undefined;

  for (const oppgave of open) {
    const its: OpenOppgaveSituation = {
      oppgave,
      histories: historiesIncludingReplacedJfrs(post, oppgave.id),
      post: plan.post,
      orders: post.gjenstaarFor[oppgave.id] ?? {},
      events: eventsAbout(oppgave, situation),
    };
    const isToClose = isOpenJfr(oppgave)
      ? isJournalpostFinished(post)
      : getsJfr && oppgave !== becomesJfr && premature.includes(oppgave);
    const { update, heldUp } = isToClose
      ? decideToCloseOppgave(its, whyClosed(oppgave), context)
      : await decideOppgaveUpdate(its, context, oppgave === becomesJfr ? 'JFR' : undefined);
    if (update) plan.writes.push({ ...update, heldUp, othersDependOnIt: oppgave === becomesJfr });
    else plan.post = markOppgaveUpToDate(plan.post, oppgave, heldUp);
    if (situation.synkroniser && isOpenJfr(oppgave) && !isToClose && !update?.patch.tildeltEnhetsnr)
      context.remarks.add(whyJfrStays(its));
  }
  return plan;
}

const eventsAbout = ({ id }: Oppgave, { events }: JournalpostSituation): OppgaveChangeMessage[] =>
  events.filter(({ oppgaveId }) => oppgaveId === id);

/** A VUR asks somebody to assess a document. It comes too early if the document is still waiting to be journalført. */
async function prematureVurs(
  post: JournalpostState,
  open: Oppgave[],
  situation: JournalpostSituation,
  context: OppgaveDecisionContext,
): Promise<Oppgave[]> {
  const reported = open.filter((o) => o.oppgavetype === 'VUR' && eventsAbout(o, situation).length > 0);
  if (reported.length === 0 || isJournalpostFinished(post)) return [];
  const archive = await catchIntoFailureList(context.journalpost(post.id), context);
  return archive && isJournalpostMottatt(archive) ? reported : [];
}

const whyClosed = (oppgave: Oppgave): string =>
  isOpenJfr(oppgave)
    ? 'the journalpost is no longer waiting to be filed under BID or FAR'
    : 'the journalpost must be filed before anybody assesses it';

function whyJfrStays({ oppgave: { id, tildeltEnhetsnr }, post, orders }: OpenOppgaveSituation): string {
  const why =
    orders.flytt === undefined
      ? 'has not changed, and a check moves a JFR only when it has'
      : 'is no reason to move it';
  return `Oppgave ${id} (JFR) stays ${atEnhetPhrase(tildeltEnhetsnr)}. The journalpost's enhet (${post?.enhet ?? 'unknown'}) ${why}`;
}

/**
 * A post that was passed to another benefit area (tema) can be sent back to Bidrag with a new JFR. We may hear of
 * that JFR before we hear that the post is back, or never hear of the post. So before we close a JFR that is newer
 * than the event which finished the post, we ask bidrag-dokument whether the post is back. While bidrag-dokument does
 * not answer, that JFR is undecided and is left alone.
 */
async function checkWhetherSentBack(
  post: JournalpostState,
  oppgaver: Oppgave[],
  context: OppgaveDecisionContext,
): Promise<{ post: JournalpostState; undecided: Oppgave[] }> {
  const finishedAt = Math.max(
    post.stempler.status?.tid ?? UNKNOWN_EARLY_TIME,
    post.stempler.tema?.tid ?? UNKNOWN_EARLY_TIME,
  );
  const toClose: OppgaveOrder = { givenAt: finishedAt, yieldsTo: ['created', 'type'] };
  const newer = oppgaver.filter(
    (o) =>
      isOpenJfr(o) && isOrderOutdated(toClose, changesInOppgaveHistory(oppgaveHistoryInPost(post, o.id))),
  );
  if (!isJournalpostFinished(post) || newer.length === 0) return { post, undecided: [] };

  const archive = await catchIntoFailureList(context.journalpost(post.id), context);
  if (!archive || !isJournalpostMottatt(archive))
    return { post, undecided: archive === undefined ? newer : [] };
  context.remarks.add(
    'The journalpost has come back with a JFR, and the archive says that it is waiting to be filed',
  );
  return { post: correctPostFactsFromArchive(post, archive, finishedAt, true), undecided: [] };
}

/** The JFR that somebody else has last closed, retyped or moved to another tema. */
function lastLostJfr(post: JournalpostState, situation: JournalpostSituation): LostJfr | undefined {
  const wasJustFinished = post.state.is === 'finished' || post.state.is === 'returned';
  const lost = situation.oppgaver.flatMap((oppgave): LostJfr[] => {
    const { id, oppgavetype, tildeltEnhetsnr, fristFerdigstillelse: frist, aktoerId } = oppgave;
    // An application closes a JFR because its post is finished, and may do so after the post has returned.
    const isClosedWithPost =
      wasJustFinished && isOppgaveClosed(oppgave) && authorKindFromName(oppgave.endretAv) !== 'person';
    if (isOpenJfr(oppgave) || isClosedWithPost) return [];
    const history = oppgaveHistoryInPost(post, id);
    const lastAsJfr = history.findLastIndex(({ type }) => type === 'JFR');
    // It was lost in the version that gave it another type, or else in its last version, which closed it.
    const loss = history.slice(lastAsJfr + 1).find(({ type }) => type) ?? history.at(-1);
    const { at = UNKNOWN_EARLY_TIME, enhet = tildeltEnhetsnr } = loss ?? {};

    const wasJfr =
      oppgavetype === 'JFR' || lastAsJfr >= 0 || eventsAbout(oppgave, situation).some(({ varJfr }) => varJfr);
    // A JFR that we never saw open is ignored if it was lost before the last event that gave the post's status.
    const isNews = wasJfr && at >= (post.stempler.status?.tid ?? UNKNOWN_EARLY_TIME);
    const lostJfr = { id, tid: at, enhet: enhet === EMPTY_FIELD_VALUE ? undefined : enhet, frist, aktoerId };
    return post.jfr.includes(id) || isNews ? [lostJfr] : [];
  });
  return [...lost, ...(post.tapt ? [post.tapt] : [])].sort((a, b) => b.tid - a.tid || b.id - a.id)[0];
}
