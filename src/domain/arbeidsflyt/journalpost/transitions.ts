// How a post changes when its oppgaver are read or written, and when somebody stops it.

import { FAGPOST } from '../shared/enhet';
import type { History } from '../shared/history';
import type { OppgaveEvent } from '../shared/messages';
import { isOpen, isOpenJfr, type Oppgave } from '../shared/oppgave';
import { type Instant, LONG_AGO } from '../shared/time';
import { asOurCreation, withEvent, withReading, withRequest } from '../shared/versions';
import type { Creation, Ledger, Update, Write, Written } from '../shared/writes';
import { isWantedAfter, stateAfterFagpostsStop } from './facts';
import {
  historyOf,
  isMottatt,
  isPostFinished,
  isPostStopped,
  isReleasedByFagpost,
  isTracked,
  type LostJfr,
  mayGetJfr,
  type PendingOrders,
  type Post,
  type PostState,
} from './state';

const REPLACED_JFRS_KEPT = 10;

const withHistory = (post: Post, oppgaveId: number, change: (history: History) => History): Post => ({
  ...post,
  historikk: { ...post.historikk, [oppgaveId]: change(historyOf(post, oppgaveId)) },
});

export const noteOppgaveEvent = (post: Post, { oppgaveId, sett: shown }: OppgaveEvent): Post =>
  shown ? withHistory(post, oppgaveId, (history) => withEvent(history, shown)) : post;

export const noteReading = (post: Post, oppgave: Oppgave, now: Date): Post =>
  withHistory(post, oppgave.id, (history) => withReading(history, oppgave, now));

export const stopByDrift = (post: Post): Post => ({
  ...post,
  state: { is: 'stoppedByDrift' },
  tapt: undefined,
});

export const stopByFagpost = (post: Post, since: Instant): Post => ({
  ...post,
  state: { is: 'stoppedByFagpost', since },
  tapt: undefined,
});

const untrack = (post: Post): Post => ({ ...post, state: { is: isMottatt(post) ? 'untracked' : 'unknown' } });

/** Drift lifts a stop. The pass that follows tracks the post again. */
export const liftStop = (post: Post): Post => (isPostStopped(post) ? untrack(post) : post);

/** Operators delete or add a post's row in the table `journalpost` by hand, and the row then decides. */
export function withRow(post: Post, hasRow: boolean): Post {
  if (hasRow === isTracked(post) || isPostFinished(post)) return post;
  return hasRow ? { ...post, state: { is: 'tracked' } } : untrack(post);
}

/** A lost JFR is remembered until the post has another. One that fagpost closed is forgotten if a later event asks for a JFR. */
export function noteLostJfr(before: Post, lost: LostJfr | undefined): Post {
  const post = { ...before, tapt: lost };
  return lost && isReleasedByFagpost(post) && isWantedAfter(post, lost.tid)
    ? { ...post, tapt: undefined }
    : post;
}

function stateWithOpenJfrs(post: Post, openJfrs: Oppgave[]): PostState {
  const { state } = post;
  if (state.is === 'returned' && openJfrs.length > 0) return { is: 'tracked' };
  if (state.is !== 'stoppedByFagpost') return state;
  // When somebody has given the post a JFR away from fagpost, the post is no longer fagpost's. That JFR may have been
  // lost again before we saw it.
  const isElsewhere = openJfrs.some(({ tildeltEnhetsnr }) => tildeltEnhetsnr !== FAGPOST);
  const wasElsewhere = post.tapt && post.tapt.tid > state.since && !isReleasedByFagpost(post);
  return isElsewhere || wasElsewhere ? stateAfterFagpostsStop(post) : state;
}

/**
 * The post's oppgaver have been read. Each open one gets its own copy of the orders, which it keeps until they are
 * carried out or outdated. The post keeps the orders too if it is yet to get a JFR.
 */
export function handOutOrders(before: Post, oppgaver: Oppgave[]): Post {
  const open = oppgaver.filter(isOpen);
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
    tapt: isPostFinished(post) && !hasJfr && isReleasedByFagpost(post) ? post.tapt : lost,
  };
}

/** bidrag-dokument says that the post is finished, so no JFR is owed to it. */
export const forgoJfr = (post: Post): Post => ({ ...post, gjenstaar: {}, tapt: undefined });

/** An oppgave is as it should be, except for the orders that a failed look-up holds up. */
export function noteInStep(post: Post, oppgave: Oppgave, heldUp?: PendingOrders): Post {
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
function intendJfr(post: Post, uuid: string): Post {
  const newestOrder = Math.max(...CARRIED_OUT_BY_CREATION.map((order) => post.gjenstaar[order] ?? LONG_AGO));
  return { ...post, intendedJfr: { ordersUpTo: newestOrder, ...post.intendedJfr, uuid } };
}

function ordersLeftByEarlierCall({ gjenstaar, intendedJfr }: Post): PendingOrders {
  const left = { ...gjenstaar };
  for (const order of CARRIED_OUT_BY_CREATION)
    if ((left[order] ?? LONG_AGO) <= (intendedJfr?.ordersUpTo ?? LONG_AGO)) left[order] = undefined;
  return left;
}

function adoptJfr(post: Post, { oppgave: { id }, isFromEarlierCall }: Written): Post {
  const replaced = post.tapt && post.tapt.id !== id ? [historyOf(post, post.tapt.id)] : [];
  return {
    ...withHistory(post, id, asOurCreation),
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
export type PostWrite = Creation | (Update & { heldUp?: PendingOrders });

export const POST_LEDGER: Ledger<Post, PostWrite> = {
  intend: (post, write) =>
    'patch' in write
      ? withHistory(post, write.patch.id, (history) => withRequest(history, write.patch))
      : intendJfr(post, write.uuid),

  adopt(before, write, written, now) {
    const post = noteReading(before, written.oppgave, now);
    return 'patch' in write ? noteInStep(post, written.oppgave, write.heldUp) : adoptJfr(post, written);
  },
};

/** Records, for each BEH_SAK that we make or note a document on, when that document was journalført. */
export const behSakLedger = (journalfoertAt: Instant): Ledger<Post, Write> => ({
  intend: (post) => post,
  adopt: (post, _, { oppgave }) => ({
    ...post,
    enteredOn: { ...post.enteredOn, [oppgave.id]: journalfoertAt },
  }),
});

export const noteSakTold = (post: Post, uuid: string, refusal: string | null): Post => ({
  ...post,
  meldteSaker: { ...post.meldteSaker, [uuid]: refusal },
});

/** The pass is over. What Oppgave refused is now a dead letter, whose replay tries it again. */
export function endPass(post: Post, refusedIds: number[]): Post {
  const gjenstaarFor = { ...post.gjenstaarFor };
  for (const id of refusedIds) gjenstaarFor[id] = { ...gjenstaarFor[id], avvist: true };
  const told = Object.entries(post.meldteSaker).filter(([, refusal]) => !refusal);
  return { ...post, gjenstaarFor, meldteSaker: Object.fromEntries(told) };
}

/** The post's dead letters have been deleted, and with them the patches that they stood for. */
export function giveUpRefused(post: Post): Post {
  const kept = Object.entries(post.gjenstaarFor).filter(([, orders]) => !orders?.avvist);
  return { ...post, gjenstaarFor: Object.fromEntries(kept) };
}
