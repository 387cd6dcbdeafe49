// The rules for one open oppgave. Together they give at most one patch.

import { notat, sistNotertTema } from './beskrivelse';
import { enhetEtterPosten, enhetForFoersteJfr, FARSKAP, kanLiggePaa, type Valg, vanligEnhet } from './enhet';
import { aktoerIdFor, attempt, type Context } from './look-ups';
import type { OppgaveMelding } from './melding';
import type { Oenske, Oppgave, Patch } from './oppgave';
import { erMottatt, type Gjenstaar, type Post } from './post';

/** An open oppgave, and the reasons to look at it. */
export interface Situasjon {
  oppgave: Oppgave;
  /** Absent for an oppgave that belongs to no journalpost. */
  post?: Post;
  gjenstaar: Gjenstaar;
  /** The events about this oppgave. */
  meldinger: OppgaveMelding[];
}

export interface Endring {
  /** Absent when the oppgave is as it should be. */
  patch?: Patch;
  /** Why it is moved to that enhet. */
  grunn?: string;
  /** The work that a failed look-up holds up. */
  rest?: Gjenstaar;
  /** The work that is left if the patch is not written: that, and what the patch is for. */
  uskrevet?: Gjenstaar;
}

type Regel = (situasjon: Situasjon, context: Context, hittil: Oenske) => Promise<Oenske> | Oenske;

const erNy = ({ meldinger }: Situasjon): boolean => meldinger.some(({ opprettet }) => opprettet);

async function riktigEnhet(situasjon: Situasjon, context: Context): Promise<Valg | undefined> {
  const { oppgave, post, gjenstaar, meldinger } = situasjon;
  const { oppgavetype, tildeltEnhetsnr, aktoerId, journalpostId } = oppgave;
  if (post && erNy(situasjon) && oppgavetype === 'RETUR' && tildeltEnhetsnr !== FARSKAP) {
    const { tema } = (await context.journalpost(post.id)) ?? post;
    if (tema === 'FAR') return { enhet: FARSKAP, grunn: 'it is the RETUR of a FAR post' };
  }
  const gjelder = aktoerId ? { aktoerId } : undefined;
  // It follows a change of the post's enhet, and only a change, so a caseworker's own transfer stands.
  if (post && gjenstaar.flytt && tildeltEnhetsnr !== post.enhet) {
    const fakta = { ...post, gjelder: post.gjelder ?? gjelder };
    // The post has never been transferred, so this is its first JFR, which somebody else made by the same rule.
    const erFoerste = context.kanskjeGjort && oppgavetype === 'JFR' && !post.overfoert;
    if (erFoerste && (await enhetForFoersteJfr(fakta, context)).enhet === tildeltEnhetsnr) return undefined;
    return enhetEtterPosten(fakta, context);
  }

  const meldt = erNy(situasjon) || (meldinger.length > 0 && journalpostId !== undefined);
  if (meldt && ['JFR', 'VUR'].includes(oppgavetype) && !(await kanLiggePaa(tildeltEnhetsnr, context)))
    return vanligEnhet({ behandlingstema: post?.behandlingstema, gjelder }, context);
  return undefined;
}

const flytting: Regel = async (situasjon, context) => {
  const { tildeltEnhetsnr, mappeId } = situasjon.oppgave;
  const { enhet, grunn } = (await riktigEnhet(situasjon, context)) ?? {};
  if (!enhet || enhet === tildeltEnhetsnr) return {};
  // A mappe belongs to one enhet.
  return { tildeltEnhetsnr: enhet, grunn, ...(mappeId && { mappeId: null }) };
};

/** A new type or enhet takes the assignee off. */
const fratakelse: Regel = ({ oppgave }, _, { oppgavetype, tildeltEnhetsnr }) =>
  oppgave.tilordnetRessurs && (oppgavetype ?? tildeltEnhetsnr) ? { tilordnetRessurs: '' } : {};

/** The tema of a mottatt post, if this is its JFR. */
const temaForJfr = ({ oppgave, post }: Situasjon): string | undefined =>
  oppgave.oppgavetype === 'JFR' && post && erMottatt(post) ? post.tema : undefined;

function temanotat({ oppgave, gjenstaar }: Situasjon, til: string): Oenske {
  const fra = sistNotertTema(oppgave.beskrivelse) ?? gjenstaar.forrigeTema;
  return fra === til ? {} : { tema: { fra, til } };
}

/** A move between BID and FAR is noted on the JFR. */
const temaskifte: Regel = (situasjon) => {
  const tema = temaForJfr(situasjon);
  return tema && situasjon.gjenstaar.forrigeTema ? temanotat(situasjon, tema) : {};
};

/** An assignee who may not see the tema loses the JFR. One who has lost it already needs no check. */
const tilgang: Regel = async (situasjon, context, hittil) => {
  const { oppgave, gjenstaar } = situasjon;
  const tema = temaForJfr(situasjon);
  const meldt = gjenstaar.mottatt ?? gjenstaar.forrigeTema;
  if (!tema || !meldt || !oppgave.tilordnetRessurs || hittil.tilordnetRessurs === '') return {};
  if (await context.harTilgang(oppgave.tilordnetRessurs, tema)) return {};
  return { tilordnetRessurs: '', ...temanotat(situasjon, tema) };
};

const gjelder: Regel = async ({ oppgave, post, gjenstaar }, context) => {
  const aktoerId = gjenstaar.gjelder && (await aktoerIdFor(post?.gjelder, context));
  if (!aktoerId || aktoerId === oppgave.aktoerId) return {};
  // An orgnr cannot be cleared, and only `personident` replaces it.
  return oppgave.orgnr ? { personident: aktoerId } : { aktoerId };
};

/** The rules in order, each with the work that it does. That remains until the rule's look-ups and its patch go through. */
const REGLER: [Regel, (keyof Gjenstaar)[]][] = [
  [flytting, ['flytt']],
  [fratakelse, []],
  [temaskifte, ['forrigeTema']],
  [tilgang, ['mottatt', 'forrigeTema']],
  [gjelder, ['gjelder']],
];

/** Turns what the rules want into one patch, with a note in front of the old beskrivelse. */
function tilEndring({ oppgave, post, gjenstaar: { aktoer } }: Situasjon, oenske: Oenske, now: Date): Endring {
  const { tema, grunn, ...changes } = oenske;
  const entry = notat(oppgave, { ...changes, tema }, aktoer, now);
  if (entry) changes.beskrivelse = entry + (oppgave.beskrivelse ?? '');
  if (Object.keys(changes).length === 0) return {};
  const endretAvEnhetsnr = aktoer && (aktoer.sporing?.enhet ?? post?.enhet);
  return { patch: { id: oppgave.id, versjon: oppgave.versjon, ...changes, endretAvEnhetsnr }, grunn };
}

export const lukking = (situasjon: Situasjon, { now }: Context): Endring =>
  tilEndring(situasjon, { status: 'FERDIGSTILT' }, now);

/** Runs every rule. One whose look-up fails holds up no other. */
export async function endring(situasjon: Situasjon, context: Context, nyType?: string): Promise<Endring> {
  const { gjenstaar } = situasjon;
  let oenske: Oenske = nyType ? { oppgavetype: nyType } : {};
  let rest: Gjenstaar | undefined;
  let uskrevet: Gjenstaar | undefined;
  for (const [regel, work] of REGLER) {
    const wanted = await attempt(Promise.resolve(regel(situasjon, context, oenske)), context);
    const its = Object.fromEntries(work.map((key) => [key, gjenstaar[key]]));
    if (!wanted) rest = { ...rest, ...its, aktoer: gjenstaar.aktoer };
    if (!wanted || Object.keys(wanted).length > 0)
      uskrevet = { ...uskrevet, ...its, aktoer: gjenstaar.aktoer };
    oenske = { ...oenske, ...wanted };
  }
  return { ...tilEndring(situasjon, oenske, context.now), rest, uskrevet };
}

/** For an oppgave that belongs to no journalpost. A new VUR without a document is a henvendelse. */
export async function endringUtenPost(situasjon: Situasjon, context: Context): Promise<Endring> {
  const { oppgavetype, journalpostId } = situasjon.oppgave;
  const henvendelse = oppgavetype === 'VUR' && !journalpostId && erNy(situasjon);
  const decided = await endring(situasjon, context, henvendelse ? 'VURD_HENV' : undefined);
  // All or nothing, since a VUR that has become a henvendelse is no longer moved.
  if (context.failures[0]) throw context.failures[0];
  return decided;
}
