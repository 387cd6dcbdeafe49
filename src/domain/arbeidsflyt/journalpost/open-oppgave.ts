// The rules for one open oppgave. Together they give at most one patch.

import { lastNotedTema } from '../shared/beskrivelse';
import { type EnhetChoice, enhetFollowingPost, FARSKAP, jfrMayLieOn, usualEnhet } from '../shared/enhet';
import { erEndretEtter, erLagetEtter, type Felter, type History } from '../shared/history';
import { aktoerIdFor, attempt, type Context } from '../shared/look-ups';
import type { Gjelder, OppgaveEvent } from '../shared/messages';
import type { Oppgave, Update, WantedChanges } from '../shared/oppgave';
import { moveTo, toUpdate, unassignIfMoved } from '../shared/patch';
import { shouldFollowPost, shouldGetGjelder } from './orders';
import { isMottatt, type PendingOrders, type Post } from './state';

/** An open oppgave, and the reasons to look at it. */
export interface OppgaveSituation {
  oppgave: Oppgave;
  historikk: History;
  /** Absent for an oppgave that belongs to no journalpost. */
  post?: Post;
  gjenstaar: PendingOrders;
  /** The events about this oppgave. */
  meldinger: OppgaveEvent[];
}

/** There is no `patch` when the oppgave is as it should be. */
export interface OppgavePlan extends Partial<Update> {
  /** The orders that a failed look-up holds up. */
  rest?: PendingOrders;
}

type OppgaveRule = (
  situasjon: OppgaveSituation,
  context: Context,
  hittil: WantedChanges,
) => Promise<WantedChanges> | WantedChanges;

/** An event says that the oppgave is new, and nobody has changed this field since. */
const isUntouchedSinceCreation = ({ meldinger, historikk }: OppgaveSituation, felt: keyof Felter): boolean =>
  meldinger.some(({ opprettet }) => opprettet) && !erEndretEtter(historikk, felt, 0);

/** Only these are held to the enheter where a JFR may lie. */
export const isJfrOrVur = ({ oppgavetype }: Oppgave): boolean =>
  oppgavetype === 'JFR' || oppgavetype === 'VUR';

const personOn = ({ aktoerId }: Oppgave): Gjelder | undefined => (aktoerId ? { aktoerId } : undefined);

async function enhetWhenFollowing(
  oppgave: Oppgave,
  post: Post,
  context: Context,
): Promise<EnhetChoice | undefined> {
  const { enhet, gjelder = personOn(oppgave) } = post;
  if (isJfrOrVur(oppgave)) return enhetFollowingPost({ ...post, gjelder }, context);
  if (enhet && (await context.enhetErAktiv(enhet))) return { enhet, grunn: "it is the post's enhet" };
  context.merknader.add(`Oppgave ${oppgave.id} does not follow the post, whose enhet is nedlagt`);
  return undefined;
}

async function rightEnhet(situasjon: OppgaveSituation, context: Context): Promise<EnhetChoice | undefined> {
  const { oppgave, post, meldinger } = situasjon;
  const { oppgavetype, tildeltEnhetsnr, journalpostId } = oppgave;
  if (post && shouldFollowPost(situasjon, post, context)) return enhetWhenFollowing(oppgave, post, context);

  const ny = isUntouchedSinceCreation(situasjon, 'enhet');
  if (post && ny && oppgavetype === 'RETUR' && tildeltEnhetsnr !== FARSKAP) {
    const { tema } = (await context.journalpost(post.id)) ?? post;
    if (tema === 'FAR') return { enhet: FARSKAP, grunn: 'it is the RETUR of a FAR post' };
  }
  const meldt = ny || (meldinger.length > 0 && journalpostId !== undefined);
  if (meldt && isJfrOrVur(oppgave) && !(await jfrMayLieOn(tildeltEnhetsnr, context)))
    return usualEnhet({ behandlingstema: post?.behandlingstema, gjelder: personOn(oppgave) }, context);
  return undefined;
}

const moveRule: OppgaveRule = async (situasjon, context) =>
  moveTo(situasjon.oppgave, await rightEnhet(situasjon, context));

/** The tema of a mottatt post, if this is its JFR. */
const temaOfJfr = ({ oppgave, post }: OppgaveSituation): string | undefined =>
  oppgave.oppgavetype === 'JFR' && post && isMottatt(post) ? post.tema : undefined;

function temaNote({ oppgave, gjenstaar }: OppgaveSituation, til: string): WantedChanges {
  const fra = lastNotedTema(oppgave.beskrivelse) ?? gjenstaar.forrigeTema;
  return fra === til ? {} : { tema: { fra, til } };
}

/** A move between BID and FAR is noted on a JFR that was there at the time. */
const temaChangeRule: OppgaveRule = (situasjon) => {
  const { historikk, gjenstaar } = situasjon;
  const tema = temaOfJfr(situasjon);
  if (!tema || gjenstaar.nyttTema === undefined || erLagetEtter(historikk, gjenstaar.nyttTema)) return {};
  return temaNote(situasjon, tema);
};

/** An assignee who may not see the tema loses the JFR. One who has lost it already needs no check. */
const accessRule: OppgaveRule = async (situasjon, context, hittil) => {
  const { oppgave, gjenstaar } = situasjon;
  const tema = temaOfJfr(situasjon);
  const meldt = (gjenstaar.mottatt ?? gjenstaar.nyttTema) !== undefined;
  if (!tema || !meldt || !oppgave.tilordnetRessurs || hittil.tilordnetRessurs === '') return {};
  if (await context.harTilgang(oppgave.tilordnetRessurs, tema)) return {};
  return { tilordnetRessurs: '', ...temaNote(situasjon, tema) };
};

const gjelderRule: OppgaveRule = async (situasjon, context) => {
  const { oppgave, post, gjenstaar } = situasjon;
  const aktoerId = gjenstaar.gjelder !== undefined && (await aktoerIdFor(post?.gjelder, context));
  if (!aktoerId || aktoerId === oppgave.aktoerId || !(await shouldGetGjelder(situasjon, context))) return {};
  // An orgnr cannot be cleared, and only `personident` replaces it.
  return oppgave.orgnr ? { personident: aktoerId } : { aktoerId };
};

/** The rules in order, each with the orders that it carries out. Those remain if the rule's look-up fails. */
const RULES: [OppgaveRule, (keyof PendingOrders)[]][] = [
  [moveRule, ['flytt', 'nyEnhet']],
  [({ oppgave }, _, hittil) => unassignIfMoved(oppgave, hittil), []],
  [temaChangeRule, ['nyttTema', 'forrigeTema']],
  [accessRule, ['mottatt', 'nyttTema', 'forrigeTema']],
  [gjelderRule, ['gjelder']],
];

const toPlan = (
  { oppgave, post, gjenstaar: { aktoer } }: OppgaveSituation,
  oenske: WantedChanges,
  now: Date,
): OppgavePlan => toUpdate(oppgave, oenske, aktoer && { ...aktoer, enhet: post?.enhet }, now) ?? {};

export const planClose = (situasjon: OppgaveSituation, { now }: Context): OppgavePlan =>
  toPlan(situasjon, { status: 'FERDIGSTILT' }, now);

/** Runs every rule. One whose look-up fails holds up no other. */
export async function planOppgave(
  situasjon: OppgaveSituation,
  context: Context,
  nyType?: string,
): Promise<OppgavePlan> {
  const { gjenstaar } = situasjon;
  let oenske: WantedChanges = nyType ? { oppgavetype: nyType } : {};
  let rest: PendingOrders | undefined;
  for (const [regel, orders] of RULES) {
    const wanted = await attempt(Promise.resolve(regel(situasjon, context, oenske)), context);
    const its = Object.fromEntries(orders.map((key) => [key, gjenstaar[key]]));
    if (!wanted) rest = { ...rest, ...its, aktoer: gjenstaar.aktoer };
    oenske = { ...oenske, ...wanted };
  }
  return { ...toPlan(situasjon, oenske, context.now), rest };
}

/** For an oppgave that belongs to no journalpost. A new VUR without a document is a henvendelse. */
export async function planOppgaveWithoutPost(
  situasjon: OppgaveSituation,
  context: Context,
): Promise<OppgavePlan> {
  const { oppgavetype, journalpostId } = situasjon.oppgave;
  const henvendelse = oppgavetype === 'VUR' && !journalpostId && isUntouchedSinceCreation(situasjon, 'type');
  const decided = await planOppgave(situasjon, context, henvendelse ? 'VURD_HENV' : undefined);
  // All or nothing, since a VUR that has become a henvendelse is no longer moved.
  if (context.failures[0]) throw context.failures[0];
  return decided;
}
