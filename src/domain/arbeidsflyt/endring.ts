// The rules for one open oppgave. Together they give at most one patch.

import { notat, type Notat, sistNotertTema } from './beskrivelse';
import { enhetEtterPosten, FARSKAP, kanLiggePaa, type Valg, vanligEnhet } from './enhet';
import { aktoerIdFor, attempt, type Context } from './look-ups';
import type { OppgaveMelding } from './melding';
import type { Oppgave, Patch } from './oppgave';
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

/** What a rule wants changed. A new type or enhet also takes the assignee off. */
interface Oenske {
  oppgavetype?: string;
  enhet?: string;
  grunn?: string;
  tema?: Notat['tema'];
  utenTilgang?: true;
  aktoerId?: string;
}

export interface Endring {
  /** Absent when the oppgave is as it should be. */
  patch?: Patch;
  /** Why it is moved to that enhet. */
  grunn?: string;
  /** The work that a failed look-up holds up. */
  rest?: Gjenstaar;
}

type Regel = (situasjon: Situasjon, context: Context, hittil: Oenske) => Promise<Oenske> | Oenske;

const erNy = ({ meldinger }: Situasjon): boolean => meldinger.some(({ opprettet }) => opprettet);

async function riktigEnhet(situasjon: Situasjon, context: Context): Promise<Valg | undefined> {
  const { oppgave, post, gjenstaar, meldinger } = situasjon;
  const { oppgavetype, tildeltEnhetsnr, aktoerId, journalpostId } = oppgave;
  if (post && erNy(situasjon) && oppgavetype === 'RETUR' && tildeltEnhetsnr !== FARSKAP) {
    const { tema } = (await context.lookUps.journalpost(post.id)) ?? post;
    if (tema === 'FAR') return { enhet: FARSKAP, grunn: 'it is the RETUR of a FAR post' };
  }
  const gjelder = aktoerId ? { aktoerId } : undefined;
  // It follows a change of the post's enhet, and only a change, so a caseworker's own transfer stands.
  if (post && gjenstaar.flytt && tildeltEnhetsnr !== post.enhet)
    return enhetEtterPosten({ ...post, gjelder: post.gjelder ?? gjelder }, context);

  const meldt = erNy(situasjon) || (meldinger.length > 0 && journalpostId !== undefined);
  if (meldt && ['JFR', 'VUR'].includes(oppgavetype) && !(await kanLiggePaa(tildeltEnhetsnr, context)))
    return vanligEnhet({ behandlingstema: post?.behandlingstema, gjelder }, context);
  return undefined;
}

const flytting: Regel = async (situasjon, context) => {
  const valg = await riktigEnhet(situasjon, context);
  return valg && valg.enhet !== situasjon.oppgave.tildeltEnhetsnr ? valg : {};
};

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

/** An assignee who may not see the tema loses the JFR. After a move there is none to check. */
const tilgang: Regel = async (situasjon, { lookUps }, hittil) => {
  const { oppgave, gjenstaar } = situasjon;
  const tema = temaForJfr(situasjon);
  const meldt = gjenstaar.mottatt ?? gjenstaar.forrigeTema;
  if (!tema || !meldt || !oppgave.tilordnetRessurs || hittil.enhet) return {};
  if (await lookUps.harTilgang(oppgave.tilordnetRessurs, tema)) return {};
  return { utenTilgang: true, ...temanotat(situasjon, tema) };
};

const gjelder: Regel = async ({ oppgave, post, gjenstaar }, context) => {
  const aktoerId = gjenstaar.gjelder && (await aktoerIdFor(post?.gjelder, context));
  return aktoerId && aktoerId !== oppgave.aktoerId ? { aktoerId } : {};
};

/** Each rule, with the work that remains if one of its look-ups fails. */
const REGLER: [Regel, (keyof Gjenstaar)[]][] = [
  [flytting, ['flytt']],
  [temaskifte, []],
  [tilgang, ['mottatt', 'forrigeTema']],
  [gjelder, ['gjelder']],
];

function patchFor({ oppgave, post, gjenstaar: { aktoer } }: Situasjon, changes: Partial<Patch>): Patch {
  const enhet = aktoer && (aktoer.sporing?.enhet ?? post?.enhet);
  return { id: oppgave.id, versjon: oppgave.versjon, ...changes, ...(enhet && { endretAvEnhetsnr: enhet }) };
}

function changesFor({ oppgave, gjenstaar }: Situasjon, oenske: Oenske, now: Date): Partial<Patch> {
  const { oppgavetype, enhet, tema, utenTilgang, aktoerId } = oenske;
  const fratas = (oppgavetype ?? enhet ?? utenTilgang) ? oppgave.tilordnetRessurs : undefined;
  const entry = notat(
    {
      tema,
      type: oppgavetype ? { fra: oppgave.oppgavetype, til: oppgavetype } : undefined,
      enhet: enhet ? { fra: oppgave.tildeltEnhetsnr, til: enhet } : undefined,
      saksbehandler: fratas,
    },
    now,
    gjenstaar.aktoer,
  );
  return {
    ...(oppgavetype && { oppgavetype }),
    // A mappe belongs to one enhet.
    ...(enhet && { tildeltEnhetsnr: enhet, ...(oppgave.mappeId && { mappeId: null }) }),
    ...(fratas && { tilordnetRessurs: '' }),
    // An orgnr cannot be cleared, and only `personident` replaces it.
    ...(aktoerId && (oppgave.orgnr ? { personident: aktoerId } : { aktoerId })),
    ...(entry && { beskrivelse: entry + (oppgave.beskrivelse ?? '') }),
  };
}

export const lukking = (situasjon: Situasjon): Endring => ({
  patch: patchFor(situasjon, { status: 'FERDIGSTILT' }),
});

/** Runs every rule. One whose look-up fails adds to `failures`, and holds up no other. */
export async function endring(
  situasjon: Situasjon,
  context: Context,
  failures: Error[],
  nyType?: string,
): Promise<Endring> {
  const { gjenstaar } = situasjon;
  let oenske: Oenske = { oppgavetype: nyType };
  let rest: Gjenstaar | undefined;
  for (const [regel, work] of REGLER) {
    const wanted = await attempt(Promise.resolve(regel(situasjon, context, oenske)), failures);
    if (wanted) oenske = { ...oenske, ...wanted };
    else for (const key of work) rest = { ...rest, aktoer: gjenstaar.aktoer, [key]: gjenstaar[key] };
  }
  const changes = changesFor(situasjon, oenske, context.now);
  return Object.keys(changes).length > 0
    ? { patch: patchFor(situasjon, changes), grunn: oenske.grunn, rest }
    : { rest };
}

/** For an oppgave that belongs to no journalpost. A new VUR without a document is a henvendelse. */
export async function endringUtenPost(
  oppgave: Oppgave,
  meldinger: OppgaveMelding[],
  context: Context,
): Promise<Endring> {
  const situasjon = { oppgave, gjenstaar: {}, meldinger };
  const henvendelse = oppgave.oppgavetype === 'VUR' && !oppgave.journalpostId && erNy(situasjon);
  const failures: Error[] = [];
  const decided = await endring(situasjon, context, failures, henvendelse ? 'VURD_HENV' : undefined);
  // All or nothing, since a VUR that has become a henvendelse is no longer moved.
  if (failures[0]) throw failures[0];
  return decided;
}
