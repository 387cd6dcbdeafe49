// How a post changes when its oppgaver are read or written, and when somebody stops it.

import { FAGPOST_ENHET } from '../common/enhet';
import type { OppgaveHistory } from '../common/history';
import type { OppgaveChangeMessage } from '../common/messages';
import { isOpenBidragOppgave, isOpenJfr, type Oppgave } from '../common/oppgave';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import {
  markOppgaveCreatedByUs,
  historyWithOppgaveEvent,
  historyWithReadOppgave,
  historyWithRequestedPatch,
} from '../common/versions';
import type {
  OppgaveCreation,
  OppgaveWriteRecorder,
  OppgaveUpdate,
  OppgaveWrite,
  OppgaveWriteResult,
} from '../common/writes';
import { isJfrRequestedAfter, postStateWhenFagpostStopEnds } from './facts';
import {
  oppgaveHistoryInPost,
  isJournalpostMottatt,
  isJournalpostFinished,
  isJournalpostStopped,
  wasJfrLostAtFagpost,
  isJournalpostTracked,
  type LostJfr,
  mayGetJfr,
  type PendingOrders,
  type JournalpostState,
  type JournalpostTrackingStatus,
} from './state';

const REPLACED_JFRS_KEPT = 10;

const withHistory = (
  post: JournalpostState,
  oppgaveId: number,
  change: (history: OppgaveHistory) => OppgaveHistory,
): JournalpostState => ({
  ...post,
  historikk: { ...post.historikk, [oppgaveId]: change(oppgaveHistoryInPost(post, oppgaveId)) },
});

export const recordOppgaveEventInPost = (
  post: JournalpostState,
  { oppgaveId, sett: shown }: OppgaveChangeMessage,
): JournalpostState =>
  shown ? withHistory(post, oppgaveId, (history) => historyWithOppgaveEvent(history, shown)) : post;

export const recordReadOppgaveInPost = (
  post: JournalpostState,
  oppgave: Oppgave,
  now: Date,
): JournalpostState =>
  withHistory(post, oppgave.id, (history) => historyWithReadOppgave(history, oppgave, now));

export const withPostStoppedByDrift = (post: JournalpostState): JournalpostState => ({
  ...post,
  state: { is: 'stoppedByDrift' },
  tapt: undefined,
});

export const markPostStoppedByFagpost = (post: JournalpostState, since: EpochMillis): JournalpostState => ({
  ...post,
  state: { is: 'stoppedByFagpost', since },
  tapt: undefined,
});

const untrack = (post: JournalpostState): JournalpostState => ({
  ...post,
  state: { is: isJournalpostMottatt(post) ? 'untracked' : 'unknown' },
});

/** Drift lifts a stop. The pass that follows tracks the post again. */
export const liftJournalpostStop = (post: JournalpostState): JournalpostState =>
  isJournalpostStopped(post) ? untrack(post) : post;

/** Operators delete or add a post's row in the table `journalpost` by hand, and the row then decides. */
export function withTrackingFromTableRow(post: JournalpostState, hasRow: boolean): JournalpostState {
  if (hasRow === isJournalpostTracked(post) || isJournalpostFinished(post)) return post;
  return hasRow ? { ...post, state: { is: 'tracked' } } : untrack(post);
}

/** A lost JFR is remembered until the post has another. One that fagpost closed is forgotten if a later event asks for a JFR. */
export function recordLostJfr(before: JournalpostState, lost: LostJfr | undefined): JournalpostState {
  const post = { ...before, tapt: lost };
  return lost && wasJfrLostAtFagpost(post) && isJfrRequestedAfter(post, lost.tid)
    ? { ...post, tapt: undefined }
    : post;
}

function stateWithOpenJfrs(post: JournalpostState, openJfrs: Oppgave[]): JournalpostTrackingStatus {
  const { state } = post;
  if (state.is === 'returned' && openJfrs.length > 0) return { is: 'tracked' };
  if (state.is !== 'stoppedByFagpost') return state;
  // When somebody has given the post a JFR away from fagpost, the post is no longer fagpost's. That JFR may have been
  // lost again before we saw it.
  const isElsewhere = openJfrs.some(({ tildeltEnhetsnr }) => tildeltEnhetsnr !== FAGPOST_ENHET);
  const wasElsewhere = post.tapt && post.tapt.tid > state.since && !wasJfrLostAtFagpost(post);
  return isElsewhere || wasElsewhere ? postStateWhenFagpostStopEnds(post) : state;
}

/**
 * The post's oppgaver have been read. Each open one gets its own copy of the orders, which it keeps until they are
 * carried out or outdated. The post keeps the orders too if it is yet to get a JFR.
 */
export function copyOrdersToOpenOppgaver(before: JournalpostState, oppgaver: Oppgave[]): JournalpostState {
  const open = oppgaver.filter(isOpenBidragOppgave);
  const openJfrs = open.filter(isOpenJfr);
  const post = { ...before, state: stateWithOpenJfrs(before, openJfrs) };
  const hasJfr = openJfrs.length > 0;
  const lacksJfr = !hasJfr && mayGetJfr(post);
  const lost = lacksJfr ? post.tapt : undefined;
  const ordersFor = (oppgave?: { id: number }): PendingOrders => ({
    ...(oppgave && post.gjenstaarFor[oppgave.id]),
    ...post.gjenstaar,
    avvist: undefined,
  });
  return {
    ...post,
    gjenstaar: lacksJfr ? ordersFor(lost) : {},
    gjenstaarFor: Object.fromEntries(open.map((oppgave) => [oppgave.id, ordersFor(oppgave)])),
    historikk: Object.fromEntries(
      [...open, ...(lost ? [lost] : [])].map(({ id }) => [id, post.historikk[id]]),
    ),
    jfr: openJfrs.map(({ id }) => id),
    // The open JFR may be the one that we asked for. Nothing proves that, so it counts as somebody else's.
    intendedJfr: hasJfr ? undefined : post.intendedJfr,
    // A finished post still remembers that fagpost closed its JFR. An event that calls the post mottatt again may be on
    // its way, and gives no new JFR if it is older than that close.
    tapt: isJournalpostFinished(post) && !hasJfr && wasJfrLostAtFagpost(post) ? post.tapt : lost,
  };
}

/** bidrag-dokument says that the post is finished, so no JFR is owed to it. */
export const clearNeedForJfr = (post: JournalpostState): JournalpostState => ({
  ...post,
  gjenstaar: {},
  tapt: undefined,
});

/** An oppgave is as it should be, except for the orders that a failed look-up holds up. */
export function markOppgaveUpToDate(
  post: JournalpostState,
  oppgave: Oppgave,
  heldUp?: PendingOrders,
): JournalpostState {
  const others = post.jfr.filter((id) => id !== oppgave.id);
  return {
    ...post,
    gjenstaarFor: { ...post.gjenstaarFor, [oppgave.id]: heldUp },
    jfr: isOpenJfr(oppgave) ? [...others, oppgave.id] : others,
  };
}

/** The orders that decide how a new JFR looks. */
const CARRIED_OUT_BY_CREATION = ['flytt', 'nyEnhet', 'gjelder', 'nyttTema'] as const;

/**
 * Every attempt to make the JFR uses the same uuid, so we cannot tell later which attempt made it. Only the orders that
 * the first attempt knew of are sure to have been carried out.
 */
function intendJfr(post: JournalpostState, uuid: string): JournalpostState {
  const newestOrder = Math.max(
    ...CARRIED_OUT_BY_CREATION.map((order) => post.gjenstaar[order] ?? UNKNOWN_EARLY_TIME),
  );
  return { ...post, intendedJfr: { ordersUpTo: newestOrder, ...post.intendedJfr, uuid } };
}

function ordersLeftByEarlierCall({ gjenstaar, intendedJfr }: JournalpostState): PendingOrders {
  const left = { ...gjenstaar };
  for (const order of CARRIED_OUT_BY_CREATION)
    if ((left[order] ?? UNKNOWN_EARLY_TIME) <= (intendedJfr?.ordersUpTo ?? UNKNOWN_EARLY_TIME))
      left[order] = undefined;
  return left;
}

function adoptJfr(
  post: JournalpostState,
  { oppgave: { id }, isFromEarlierCall }: OppgaveWriteResult,
): JournalpostState {
  const replaced = post.tapt && post.tapt.id !== id ? [oppgaveHistoryInPost(post, post.tapt.id)] : [];
  return {
    ...withHistory(post, id, markOppgaveCreatedByUs),
    state: { is: 'tracked' },
    gjenstaar: isFromEarlierCall ? ordersLeftByEarlierCall(post) : {},
    jfr: [id],
    tapt: undefined,
    intendedJfr: undefined,
    replacedJfrs: [...post.replacedJfrs, ...replaced].slice(-REPLACED_JFRS_KEPT),
    gjenopprettinger: post.gjenopprettinger + replaced.length,
  };
}

/** A new JFR, or a patch together with the orders that will be left after it. */
export type JournalpostOppgaveWrite = OppgaveCreation | (OppgaveUpdate & { heldUp?: PendingOrders });

export const JOURNALPOST_WRITE_RECORDER: OppgaveWriteRecorder<JournalpostState, JournalpostOppgaveWrite> = {
  intend: (post, write) =>
    'patch' in write
      ? withHistory(post, write.patch.id, (history) => historyWithRequestedPatch(history, write.patch))
      : intendJfr(post, write.uuid),

  adopt(before, write, written, now) {
    const post = recordReadOppgaveInPost(before, written.oppgave, now);
    return 'patch' in write
      ? markOppgaveUpToDate(post, written.oppgave, write.heldUp)
      : adoptJfr(post, written);
  },
};

/** Records, for each BEH_SAK that we make or note a document on, when that document was journalført. */
export const behSakWriteRecorder = (
  journalfoertAt: EpochMillis,
): OppgaveWriteRecorder<JournalpostState, OppgaveWrite> => ({
  intend: (post) => post,
  adopt: (post, _, { oppgave }) => ({
    ...post,
    enteredOn: { ...post.enteredOn, [oppgave.id]: journalfoertAt },
  }),
});

export const markSakToldOfFiling = (
  post: JournalpostState,
  uuid: string,
  refusal: string | null,
): JournalpostState => ({
  ...post,
  meldteSaker: { ...post.meldteSaker, [uuid]: refusal },
});

/** The pass is over. What Oppgave refused is now a dead letter, whose replay tries it again. */
export function recordRefusalsAtPassEnd(post: JournalpostState, refusedIds: number[]): JournalpostState {
  const gjenstaarFor = { ...post.gjenstaarFor };
  for (const id of refusedIds) gjenstaarFor[id] = { ...gjenstaarFor[id], avvist: true };
  const told = Object.entries(post.meldteSaker).filter(([, refusal]) => !refusal);
  return { ...post, gjenstaarFor, meldteSaker: Object.fromEntries(told) };
}

/** The post's dead letters have been deleted, and with them the patches that they stood for. */
export function dropRefusedOrders(post: JournalpostState): JournalpostState {
  const kept = Object.entries(post.gjenstaarFor).filter(([, orders]) => !orders?.avvist);
  return { ...post, gjenstaarFor: Object.fromEntries(kept) };
}
