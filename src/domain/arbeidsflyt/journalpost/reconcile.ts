import { erUtdatert } from '../shared/history';
import { attempt, type Context } from '../shared/look-ups';
import type { OppgaveEvent } from '../shared/messages';
import { asNavIdent, isClosed, isOpen, isOpenJfr, type Oppgave, type Update } from '../shared/oppgave';
import { type JfrPlan, planJfr } from './missing-jfr';
import { type OppgavePlan, type OppgaveSituation, planClose, planOppgave } from './open-oppgave';
import {
  historyOf,
  isMottatt,
  isPostFinished,
  isReleasedByFagpost,
  type LostJfr,
  mayGetJfr,
  type Post,
} from './state';
import { correctFacts, finishPatch, handOutOrders, noteLostJfr, noteReading } from './transitions';

/** A journalpost and its oppgaver as they are right now. */
export interface PostSituation {
  post: Post;
  /** Its open oppgaver, and those that a message names or that have been its JFRs, open or not. */
  oppgaver: Oppgave[];
  meldinger: OppgaveEvent[];
  /** Oppgaver whose patch Oppgave has refused in this pass. They must not hold up the rest. */
  avviste: number[];
  /** Drift has asked for this pass, and is to be told why a JFR stays where it is. */
  synkroniser: boolean;
}

/** The state to store before any write, a JFR to create first, and at most one patch for each oppgave. */
export interface PostPlan extends JfrPlan {
  endringer: (OppgavePlan & Update)[];
}

/** From a post and its oppgaver to the writes that bring them in step. When they are in step there are none. */
export async function reconcilePost(bilde: PostSituation, context: Context): Promise<PostPlan> {
  const { oppgaver, avviste } = bilde;
  const lest = noteReading(bilde.post, oppgaver, context.now);
  const { post: sjekket, uavklarte } = await checkWhetherSentBack(lest, oppgaver, context);
  const post = handOutOrders(noteLostJfr(sjekket, lastLostJfr(sjekket, bilde)), oppgaver);
  const aapne = oppgaver.filter((o) => isOpen(o) && !avviste.includes(o.id) && !uavklarte.includes(o));

  // A document that is only mottatt must be journalført before it is assessed, so a VUR then comes too early.
  const meldteVur = aapne.filter(
    (oppgave) => oppgave.oppgavetype === 'VUR' && eventsAbout(oppgave, bilde).length > 0,
  );
  const kilde =
    meldteVur.length > 0 && !isPostFinished(post) && (await attempt(context.journalpost(post.id), context));
  const forTidlige = kilde && isMottatt(kilde) ? meldteVur : [];

  // Such a VUR becomes the JFR that is missing, unless a creation may yet land. Otherwise a new one is made.
  const manglerJfr = post.jfr.length === 0 && mayGetJfr(post);
  const blirJfr = manglerJfr && !post.opprettelse && !isReleasedByFagpost(post) ? forTidlige[0] : undefined;
  const ny = manglerJfr && !blirJfr ? await attempt(planJfr(post, context), context) : undefined;
  const plan: PostPlan = { post, ...ny, endringer: [] };
  const faarJfr = post.jfr.length > 0 || blirJfr !== undefined || plan.opprett !== undefined;

  for (const oppgave of aapne) {
    const situasjon = {
      oppgave,
      historikk: historyOf(post, oppgave.id),
      post: plan.post,
      gjenstaar: post.gjenstaarFor[oppgave.id] ?? {},
      meldinger: eventsAbout(oppgave, bilde),
    };
    const lukkes = isOpenJfr(oppgave)
      ? isPostFinished(post)
      : faarJfr && oppgave !== blirJfr && forTidlige.includes(oppgave);
    const nyType = oppgave === blirJfr ? 'JFR' : undefined;
    const { patch, ...decided } = lukkes
      ? planClose(situasjon, context)
      : await planOppgave(situasjon, context, nyType);
    if (patch) plan.endringer.push({ patch, ...decided });
    else plan.post = finishPatch(plan.post, oppgave, decided.rest);
    if (bilde.synkroniser && isOpenJfr(oppgave) && !lukkes && !patch?.tildeltEnhetsnr)
      context.merknader.add(whyJfrStays(situasjon));
  }
  return plan;
}

const eventsAbout = ({ id }: Oppgave, { meldinger }: PostSituation): OppgaveEvent[] =>
  meldinger.filter(({ oppgaveId }) => oppgaveId === id);

function whyJfrStays({
  oppgave: { id, tildeltEnhetsnr = 'no enhet' },
  post,
  gjenstaar,
}: OppgaveSituation): string {
  const why =
    gjenstaar.flytt === undefined
      ? 'has not changed, and a check moves a JFR only when it has'
      : 'gives it no other';
  return `JFR ${id} stays on ${tildeltEnhetsnr}: the post's enhet (${post?.enhet ?? 'unknown'}) ${why}`;
}

/**
 * Other temaer send a post back with its JFR, and the JFR's event can come first or alone. So one that is newer than
 * the event that finished the post is closed only when bidrag-dokument has been asked. Until then it is `uavklart`.
 */
async function checkWhetherSentBack(
  post: Post,
  oppgaver: Oppgave[],
  context: Context,
): Promise<{ post: Post; uavklarte: Oppgave[] }> {
  const ferdigTid = Math.max(post.stempler.status?.tid ?? 0, post.stempler.tema?.tid ?? 0);
  const nyere = oppgaver.filter((o) => isOpenJfr(o) && erUtdatert(historyOf(post, o.id), 'type', ferdigTid));
  if (!isPostFinished(post) || nyere.length === 0) return { post, uavklarte: [] };

  const kilde = await attempt(context.journalpost(post.id), context);
  if (!kilde || !isMottatt(kilde)) return { post, uavklarte: kilde === undefined ? nyere : [] };
  context.merknader.add('The post has come back with a JFR, and bidrag-dokument says that it is mottatt');
  return { post: correctFacts(post, kilde, ferdigTid, true), uavklarte: [] };
}

/** The JFR that somebody else has last closed, retyped or moved to another tema. */
function lastLostJfr(post: Post, bilde: PostSituation): LostJfr | undefined {
  const tapte = bilde.oppgaver.flatMap((oppgave): LostJfr[] => {
    const { id, oppgavetype, tildeltEnhetsnr, fristFerdigstillelse: frist, aktoerId } = oppgave;
    // We, or the old application, closed it because the post was finished. That can be after the post came back.
    const lukketMedPosten =
      (post.varFerdig === true || isPostFinished(post)) && isClosed(oppgave) && !asNavIdent(oppgave.endretAv);
    if (isOpenJfr(oppgave) || lukketMedPosten) return [];
    const historikk = historyOf(post, id);
    const sistJfr = historikk.findLastIndex(({ type }) => type === 'JFR');
    // It was lost when it stopped being a JFR, or else by the close that is its last versjon.
    const tap = historikk.slice(sistJfr + 1).find(({ type }) => type) ?? historikk.at(-1);
    const { tid = 0, enhet = tildeltEnhetsnr } = tap ?? {};

    const varJfr =
      oppgavetype === 'JFR' || sistJfr >= 0 || eventsAbout(oppgave, bilde).some(({ varJfr }) => varJfr);
    // One that we never saw open is old news, if the post's status has been told since.
    const erNytt = varJfr && tid >= (post.stempler.status?.tid ?? 0);
    return post.jfr.includes(id) || erNytt ? [{ id, tid, enhet, frist, aktoerId }] : [];
  });
  return [...tapte, ...(post.tapt ? [post.tapt] : [])].sort((a, b) => b.tid - a.tid || b.id - a.id)[0];
}
