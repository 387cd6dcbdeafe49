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
import { type Creation, defaultFields, type NewOppgave } from '../shared/oppgave';
import { type OrderedOppgave, shouldFollowPost, shouldGetGjelder } from './orders';
import { historyOf, isMottatt, isPostFinished, isReleasedByFagpost, type LostJfr, type Post } from './state';
import { correctFacts, forgoJfr, stopByFagpost } from './transitions';

const JFR_BESKRIVELSE =
  'Innkommet brev som skal journalføres og eventuelt saksbehandles. Oppgaven er opprettet automatisk.';
export const NO_LONGER_MOTTATT = 'bidrag-dokument says that the post is no longer mottatt in BID or FAR';

export interface JfrPlan {
  post: Post;
  opprett?: Creation;
}

/** A JFR that comes back is as the lost one was, but for the orders that would have changed that one. */
const ordersFor = (post: Post, { id, enhet }: LostJfr): OrderedOppgave => ({
  oppgave: { id, oppgavetype: 'JFR', tildeltEnhetsnr: enhet },
  historikk: historyOf(post, id),
  gjenstaar: post.gjenstaar,
});

async function personFor(post: Post, context: Context): Promise<string | null> {
  const { tapt } = post;
  const gjelder = await aktoerIdFor(post.gjelder, context);
  if (!tapt?.aktoerId || tapt.aktoerId === gjelder) return gjelder;
  return gjelder && (await shouldGetGjelder(ordersFor(post, tapt), context)) ? gjelder : tapt.aktoerId;
}

async function enhetFor(post: Post, context: Context): Promise<EnhetChoice> {
  const { tapt } = post;
  const blir = tapt?.enhet && !shouldFollowPost(ordersFor(post, tapt), post, context) && tapt.enhet;
  if (blir && (await jfrMayBeSentTo(blir, context))) return { enhet: blir, grunn: 'the lost JFR lay there' };
  // A post that was transferred before its JFR could be made gets it where it would have followed.
  return tapt || post.overfoert ? enhetFollowingPost(post, context) : enhetForFirstJfr(post, context);
}

async function newJfr(post: Post, context: Context): Promise<Creation> {
  const aktoerId = await personFor(post, context);
  const { enhet, grunn } = await enhetFor({ ...post, gjelder: aktoerId ? { aktoerId } : undefined }, context);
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
  return { oppgave, grunn, erstatter: post.tapt?.id };
}

export async function planJfr(post: Post, context: Context): Promise<JfrPlan> {
  const { sporet, tapt } = post;
  if (!sporet && !tapt) return { post };

  const { status, tema } = (await context.journalpost(post.id)) ?? {};
  const kilde = { status, tema };
  const meldtMottatt = post.gjenstaar.mottatt !== undefined;
  const now = context.now.getTime();
  if (isPostFinished(kilde)) {
    context.merknader.add(NO_LONGER_MOTTATT);
    // Against a fresh event that says mottatt, the post stays tracked until it is looked at again.
    return { post: forgoJfr(sporet && !meldtMottatt ? correctFacts(post, kilde, now, false) : post) };
  }
  if (tapt && isReleasedByFagpost(post)) {
    context.merknader.add(`Stopped, since fagpost closed or took over oppgave ${tapt.id}`);
    return { post: stopByFagpost(post, tapt.tid) };
  }
  if (!meldtMottatt && !isMottatt(kilde)) {
    context.merknader.add('No JFR is made, since bidrag-dokument does not confirm that the post is mottatt');
    return { post };
  }
  const tracked = sporet ? post : correctFacts(post, kilde, now, false);
  return { post: tracked, opprett: await newJfr(tracked, context) };
}
