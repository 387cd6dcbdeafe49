import { endring, type Endring, lukking, type Situasjon } from './endring';
import { attempt, type Context } from './look-ups';
import type { OppgaveMelding } from './melding';
import { erAapen, erAapenJfr, type Oppgave, type Patch } from './oppgave';
import { opprettelse, type Opprettelse } from './opprettelse';
import { fordel, fullfoerEndring, mistJfr } from './overganger';
import { erFerdig, erMottatt, kanFaaJfr, type Post } from './post';

/** A journalpost and its oppgaver as they are right now. */
export interface Bilde {
  post: Post;
  /** Its open oppgaver, and those that a message names or that we knew as its JFRs, open or not. */
  oppgaver: Oppgave[];
  meldinger: OppgaveMelding[];
  /** Oppgaver whose patch Oppgave has refused in this pass. They must not hold up the rest. */
  avviste: number[];
  /** Drift has asked for this pass, and is to be told why a JFR stays where it is. */
  synkroniser: boolean;
}

/** The state to store before any write, a JFR to create first, and at most one patch for each oppgave. */
export interface Plan extends Opprettelse {
  endringer: (Endring & { patch: Patch })[];
}

/** From a post and its oppgaver to the writes that bring them in step. When they are in step there are none. */
export async function avstem(bilde: Bilde, context: Context): Promise<Plan> {
  const tapt = taptJfr(bilde);
  const post = fordel(tapt ? mistJfr(bilde.post, tapt) : bilde.post, bilde.oppgaver);
  const aapne = bilde.oppgaver.filter((oppgave) => erAapen(oppgave) && !bilde.avviste.includes(oppgave.id));

  // A document that is only mottatt must be journalført before it is assessed, so a VUR then comes too early.
  const meldteVur = aapne.filter((oppgave) => oppgave.oppgavetype === 'VUR' && om(oppgave, bilde).length > 0);
  const kilde =
    meldteVur.length > 0 && !erFerdig(post) && (await attempt(context.journalpost(post.id), context));
  const forTidlige = kilde && erMottatt(kilde) ? meldteVur : [];

  // Such a VUR becomes the JFR that is missing, unless a creation may yet land. Otherwise a new one is made.
  const manglerJfr = post.jfr.length === 0 && kanFaaJfr(post);
  const blirJfr = manglerJfr && !post.opprettelse ? forTidlige[0] : undefined;
  const ny = manglerJfr && !blirJfr ? await attempt(opprettelse(post, context), context) : undefined;
  const plan: Plan = { post, ...ny, endringer: [] };
  const faarJfr = post.jfr.length > 0 || blirJfr !== undefined || plan.opprett !== undefined;

  for (const oppgave of aapne) {
    const gjenstaar = post.gjenstaarFor[oppgave.id] ?? {};
    const situasjon = { oppgave, post: plan.post, gjenstaar, meldinger: om(oppgave, bilde) };
    const lukkes = erAapenJfr(oppgave)
      ? erFerdig(post)
      : faarJfr && oppgave !== blirJfr && forTidlige.includes(oppgave);
    const nyType = oppgave === blirJfr ? 'JFR' : undefined;
    const { patch, ...decided } = lukkes
      ? lukking(situasjon, context)
      : await endring(situasjon, context, nyType);
    if (patch) plan.endringer.push({ patch, ...decided });
    else plan.post = fullfoerEndring(plan.post, oppgave, decided.rest);
    if (bilde.synkroniser && erAapenJfr(oppgave) && !lukkes && !patch?.tildeltEnhetsnr)
      context.merknader.add(blirLiggende(situasjon));
  }
  return plan;
}

const om = ({ id }: Oppgave, { meldinger }: Bilde): OppgaveMelding[] =>
  meldinger.filter(({ oppgaveId }) => oppgaveId === id);

function blirLiggende({ oppgave: { id, tildeltEnhetsnr = 'no enhet' }, post, gjenstaar }: Situasjon): string {
  const why = gjenstaar.flytt ? 'gives it no other' : 'has not changed, and a JFR moves only when it does';
  return `JFR ${id} stays on ${tildeltEnhetsnr}: the post's enhet (${post?.enhet ?? 'unknown'}) ${why}`;
}

/** The newest JFR that has been closed, retyped or moved to another tema. */
function taptJfr(bilde: Bilde): Oppgave | undefined {
  const { post, oppgaver } = bilde;
  const wasJfr = (oppgave: Oppgave): boolean => {
    if (post.jfr.includes(oppgave.id)) return !post.lukkes.includes(oppgave.id);
    // Once we know a post's JFRs, a message about any other is old news, such as the echo of our own close.
    const about = post.harHattJfr || post.tapt ? [] : om(oppgave, bilde);
    return about.some(({ opprettet, varJfr }) => (oppgave.oppgavetype === 'JFR' ? !opprettet : varJfr));
  };
  return oppgaver.filter((oppgave) => !erAapenJfr(oppgave) && wasJfr(oppgave)).sort((a, b) => b.id - a.id)[0];
}
