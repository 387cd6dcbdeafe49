import { endring, type Endring, lukking, type Situasjon } from './endring';
import { aktoerIdFor, attempt, type Context } from './look-ups';
import type { Gjelder, Melding, OppgaveMelding } from './melding';
import { erAapen, erAapenJfr, type Oppgave, type Patch } from './oppgave';
import { IKKE_MOTTATT, type NyJfr, opprettelse } from './opprettelse';
import { fordel, fullfoerEndring, kontroller, mistJfr } from './overganger';
import { erFerdig, erMottatt, kanFaaJfr, type Linje, type Post } from './post';

/** A journalpost and its oppgaver as they are right now. */
export interface Bilde {
  post: Post;
  /** Its open oppgaver, and those that a message names or that we knew as its JFRs, open or not. */
  oppgaver: Oppgave[];
  meldinger: Melding[];
  /** Oppgaver whose patch Oppgave has refused in this pass. They must not hold up the rest. */
  avviste: number[];
}

export interface Plan {
  /** The state to store before any write. */
  post: Post;
  /** Made before the patches. */
  opprett?: NyJfr;
  /** At most one for each oppgave. */
  endringer: (Endring & { patch: Patch })[];
  linjer: Linje[];
  merknader: string[];
  /** Look-ups that failed. The plan has all that does not depend on them. */
  failures: Error[];
  /** The same for a check against bidrag-dokument, which concerns only the message that asked for it. */
  kontrollFailures: Error[];
}

/** From a post and its oppgaver to the writes that bring them in step. When they are in step there are none. */
export async function avstem(bilde: Bilde, context: Context): Promise<Plan> {
  const plan: Plan = {
    post: bilde.post,
    endringer: [],
    linjer: [],
    merknader: [],
    failures: [],
    kontrollFailures: [],
  };
  await kontrollerMotKilden(plan, bilde, context);
  const tapt = taptJfr(bilde);
  plan.post = fordel(tapt ? mistJfr(plan.post, tapt) : plan.post, bilde.oppgaver);
  if (!erFerdig(plan.post)) plan.linjer = funn(bilde.post.jfr, plan.post.jfr);

  // A post without a JFR gets one: a VUR that came too early, or else a new oppgave.
  const aapne = bilde.oppgaver.filter((oppgave) => erAapen(oppgave) && !bilde.avviste.includes(oppgave.id));
  const vurer = (await attempt(forTidligeVurer(plan.post, aapne, bilde, context), plan.failures)) ?? [];
  const manglerJfr = plan.post.jfr.length === 0 && kanFaaJfr(plan.post);
  // A creation that may yet land goes first, or there could be two.
  const blirJfr = manglerJfr && !plan.post.opprettelse ? vurer[0] : undefined;
  if (manglerJfr && !blirJfr) {
    const { merknad, ...decided } = (await attempt(opprettelse(plan.post, context), plan.failures)) ?? {};
    Object.assign(plan, decided);
    if (merknad) plan.merknader.push(merknad);
  }
  const faarJfr = plan.post.jfr.length > 0 || blirJfr !== undefined || plan.opprett !== undefined;

  for (const oppgave of aapne) {
    const situasjon = situasjonFor(oppgave, plan.post, bilde);
    const overfloedig = erAapenJfr(oppgave)
      ? erFerdig(plan.post)
      : faarJfr && oppgave !== blirJfr && vurer.includes(oppgave);
    const { patch, ...decided } = overfloedig
      ? lukking(situasjon)
      : await endring(situasjon, context, plan.failures, oppgave === blirJfr ? 'JFR' : undefined);
    if (patch) plan.endringer.push({ patch, ...decided });
    else plan.post = fullfoerEndring(plan.post, oppgave, decided.rest);
    if (bestilt(bilde, 'synkroniser') && erAapenJfr(oppgave) && !overfloedig && !patch?.tildeltEnhetsnr)
      plan.merknader.push(blirLiggende(situasjon));
  }
  return plan;
}

const bestilt = ({ meldinger }: Bilde, kind: Melding['kind']): boolean =>
  meldinger.some((melding) => melding.kind === kind);

const meldingerOm = ({ id }: Oppgave, { meldinger }: Bilde): OppgaveMelding[] =>
  meldinger.filter((melding) => melding.kind === 'oppgave').filter(({ oppgaveId }) => oppgaveId === id);

const situasjonFor = (oppgave: Oppgave, post: Post, bilde: Bilde): Situasjon => ({
  oppgave,
  post,
  gjenstaar: post.gjenstaarFor[oppgave.id] ?? {},
  meldinger: meldingerOm(oppgave, bilde),
});

function blirLiggende({ oppgave, post, gjenstaar }: Situasjon): string {
  const why = gjenstaar.flytt ? 'gives it no other' : 'has not changed, and a JFR moves only when it does';
  return `JFR ${oppgave.id} stays on ${oppgave.tildeltEnhetsnr ?? 'no enhet'}: the post's enhet (${post?.enhet ?? 'unknown'}) ${why}`;
}

/** The nightly check and `synkroniser` take the post's facts from bidrag-dokument. */
async function kontrollerMotKilden(plan: Plan, bilde: Bilde, context: Context): Promise<void> {
  const { post } = plan;
  const synkroniser = bestilt(bilde, 'synkroniser');
  if (!synkroniser && (!bestilt(bilde, 'kontroller') || erFerdig(post))) return;
  const kilde = await attempt(context.lookUps.journalpost(post.id), plan.kontrollFailures);
  if (kilde === undefined) return;

  const { status, tema, enhet, gjelder } = kilde ?? {};
  if (erFerdig({ status, tema })) {
    plan.merknader.push(IKKE_MOTTATT);
    plan.post = kontroller(post, { status, tema }, false);
    return;
  }
  // Only another person is news, so a caseworker's own correction of an oppgave stands. `synkroniser` insists.
  const ny = await attempt(annenPerson(gjelder, post.gjelder, context), plan.kontrollFailures);
  plan.post = kontroller(
    post,
    { status, tema, enhet, gjelder: ny ?? (synkroniser ? post.gjelder : undefined) },
    synkroniser,
  );
}

/** `ny`, unless it is nobody that NAV knows, or the person that `kjent` names in another way. */
async function annenPerson(
  ny: Gjelder | undefined,
  kjent: Gjelder | undefined,
  context: Context,
): Promise<Gjelder | undefined> {
  if (JSON.stringify(ny) === JSON.stringify(kjent)) return undefined;
  const aktoerId = await aktoerIdFor(ny, context);
  return aktoerId && aktoerId !== (await aktoerIdFor(kjent, context)) ? ny : undefined;
}

/** The newest JFR that has been closed, retyped or moved to another tema. */
function taptJfr(bilde: Bilde): Oppgave | undefined {
  const { post, oppgaver } = bilde;
  const wasJfr = (oppgave: Oppgave): boolean => {
    if (post.jfr.includes(oppgave.id)) return !post.lukkes.includes(oppgave.id);
    // Once we know a post's JFRs, a message about any other is old news, such as the echo of our own close.
    const about = post.harHattJfr || post.tapt ? [] : meldingerOm(oppgave, bilde);
    return about.some(({ opprettet, varJfr }) => (oppgave.oppgavetype === 'JFR' ? !opprettet : varJfr));
  };
  return oppgaver.filter((oppgave) => !erAapenJfr(oppgave) && wasJfr(oppgave)).sort((a, b) => b.id - a.id)[0];
}

/** Timeline lines for the open JFRs that we did not know of. */
function funn(kjente: number[], aapne: number[]): Linje[] {
  const found = aapne.filter((id) => !kjente.includes(id));
  const linjer: Linje[] = found.map((id) => ({ hva: 'FUNNET', tekst: `JFR ${id} is open`, oppgaveId: id }));
  if (found.length > 0 && aapne.length > 1)
    linjer.push({ hva: 'DOBBEL', tekst: `More than one JFR is open: ${aapne.join(', ')}` });
  return linjer;
}

/** A document that is only mottatt must be journalført before it is assessed. */
async function forTidligeVurer(
  post: Post,
  aapne: Oppgave[],
  bilde: Bilde,
  context: Context,
): Promise<Oppgave[]> {
  const vurer = aapne.filter(
    (oppgave) => oppgave.oppgavetype === 'VUR' && meldingerOm(oppgave, bilde).length > 0,
  );
  if (vurer.length === 0 || erFerdig(post)) return [];
  return erMottatt((await context.lookUps.journalpost(post.id)) ?? {}) ? vurer : [];
}
