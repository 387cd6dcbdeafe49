// The rules for a post that has no open JFR.

import {
  type EnhetChoice,
  enhetFollowingPost,
  enhetForFirstJfr,
  jfrMayBeSentTo,
  MACHINE_ENHET,
} from '../shared/enhet';
import { idInOppgave } from '../shared/journalpost-id';
import { aktoerIdFor, type Context } from '../shared/look-ups';
import { defaultFields, type NewOppgave } from '../shared/oppgave';
import { authorOf } from '../shared/timeline';
import type { Creation } from '../shared/writes';
import { correctFacts } from './facts';
import { type OrderedOppgave, shouldFollowPost, shouldGetGjelder } from './orders';
import {
  historiesBehind,
  historyOf,
  isMottatt,
  isPostFinished,
  isReleasedByFagpost,
  isTracked,
  type LostJfr,
  type Post,
} from './state';
import { forgoJfr, stopByFagpost } from './transitions';

const JFR_BESKRIVELSE =
  'Innkommet brev som skal journalføres og eventuelt saksbehandles. Oppgaven er opprettet automatisk.';
export const NO_LONGER_MOTTATT =
  'The archive says that the journalpost is no longer waiting to be filed under BID or FAR';

/**
 * Presents the lost JFR as if it were still open, so that the rules can tell whether the pending orders would have
 * changed its enhet or person. Its replacement gets those changes, and otherwise keeps the old values.
 */
const asOrdered = (post: Post, { id, enhet }: LostJfr): OrderedOppgave => ({
  oppgave: { id, oppgavetype: 'JFR', tildeltEnhetsnr: enhet },
  histories: historiesBehind(post, id),
  orders: post.gjenstaar,
});

async function personFor(post: Post, context: Context): Promise<string | null> {
  const lost = post.tapt;
  const gjelder = await aktoerIdFor(post.gjelder, context);
  if (!lost?.aktoerId || lost.aktoerId === gjelder) return gjelder;
  return gjelder && (await shouldGetGjelder(asOrdered(post, lost), context)) ? gjelder : lost.aktoerId;
}

async function enhetFor(post: Post, context: Context): Promise<EnhetChoice> {
  const lost = post.tapt;
  const staysOn = lost?.enhet && !shouldFollowPost(asOrdered(post, lost), post, context) && lost.enhet;
  if (staysOn && (await jfrMayBeSentTo(staysOn, context)))
    return { enhet: staysOn, reason: 'the old oppgave was there' };
  // If the post was transferred before its JFR could be made, the JFR is made where it would have been sent.
  return lost || post.overfoert ? enhetFollowingPost(post, context) : enhetForFirstJfr(post, context);
}

function purposeOfJfr(post: Post): string {
  if (!post.tapt) return 'to have the journalpost filed';
  const { id, tid: lostAt } = post.tapt;
  const loss = historyOf(post, id).findLast(({ at }) => at === lostAt);
  const deed = (loss?.type ?? 'JFR') === 'JFR' ? 'closed' : 'gave another type or tema';
  return `to replace oppgave ${id}, which ${authorOf(loss)} ${deed} although the journalpost is not filed yet`;
}

async function newJfr(post: Post, uuid: string, context: Context): Promise<Creation> {
  const aktoerId = await personFor(post, context);
  const { enhet, reason } = await enhetFor(
    { ...post, gjelder: aktoerId ? { aktoerId } : undefined },
    context,
  );
  const oppgave: NewOppgave = {
    ...defaultFields(context.now),
    ...(post.tapt?.frist && { fristFerdigstillelse: post.tapt.frist }),
    oppgavetype: 'JFR',
    journalpostId: idInOppgave(post.id),
    aktoerId,
    tildeltEnhetsnr: enhet,
    opprettetAvEnhetsnr: MACHINE_ENHET,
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
export async function planJfr(
  post: Post,
  newUuid: string,
  context: Context,
): Promise<{ post: Post; creation?: Creation }> {
  const lost = post.tapt;
  if (!isTracked(post) && !lost) return { post };

  const { status, tema } = (await context.journalpost(post.id)) ?? {};
  const archive = { status, tema };
  const corrected = correctFacts(post, archive, context.now.getTime(), false);
  const saidMottatt = post.gjenstaar.mottatt !== undefined;
  if (isPostFinished(archive)) {
    context.remarks.add(NO_LONGER_MOTTATT);
    // If an event has just said mottatt, the archive may be behind. The post then stays tracked until the next check.
    return { post: forgoJfr(isTracked(post) && !saidMottatt ? corrected : post) };
  }
  if (lost && isReleasedByFagpost(post)) {
    context.remarks.add(`No JFR is made, since fagpost (enhet 2950) closed or took over oppgave ${lost.id}`);
    return { post: stopByFagpost(post, lost.tid) };
  }
  if (!saidMottatt && !isMottatt(archive)) {
    context.remarks.add(
      'No JFR is made, since the archive does not confirm that the journalpost is waiting to be filed',
    );
    return { post };
  }
  const tracked = isTracked(post) ? post : corrected;
  return { post: tracked, creation: await newJfr(tracked, post.intendedJfr?.uuid ?? newUuid, context) };
}
