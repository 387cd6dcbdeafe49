// The rules for a post that has no open JFR.

import { enhetEtterPosten, enhetForFoersteJfr, FAGPOST, kanSendesTil, type Valg } from './enhet';
import { iOppgave } from './journalpost-id';
import { aktoerIdFor, type Context } from './look-ups';
import { grunnfelter, type NyMedGrunn, type NyOppgave } from './oppgave';
import { avstaaFraJfr, rett, stopp } from './overganger';
import { erFerdig, erMottatt, type Post } from './post';

const MASKINELL_ENHET = '9999';
const BESKRIVELSE =
  'Innkommet brev som skal journalføres og eventuelt saksbehandles. Oppgaven er opprettet automatisk.';
export const IKKE_MOTTATT = 'bidrag-dokument says that the post is no longer mottatt in BID or FAR';

export interface Opprettelse {
  post: Post;
  opprett?: NyMedGrunn;
}

async function enhetFor(post: Post, context: Context): Promise<Valg> {
  const { tapt } = post;
  if (tapt?.enhet && (await kanSendesTil(tapt.enhet, context)))
    return { enhet: tapt.enhet, grunn: 'the lost JFR lay there' };
  // A post that was transferred before its JFR could be made gets it where it would have followed.
  return tapt || post.overfoert ? enhetEtterPosten(post, context) : enhetForFoersteJfr(post, context);
}

async function nyJfr(post: Post, context: Context): Promise<NyMedGrunn> {
  const { tapt } = post;
  const aktoerId = (await aktoerIdFor(post.gjelder, context)) ?? tapt?.aktoerId ?? null;
  const { enhet, grunn } = await enhetFor({ ...post, gjelder: aktoerId ? { aktoerId } : undefined }, context);
  const oppgave: NyOppgave = {
    ...grunnfelter(context.now),
    ...(tapt?.frist && { fristFerdigstillelse: tapt.frist }),
    oppgavetype: 'JFR',
    journalpostId: iOppgave(post.id),
    aktoerId,
    tildeltEnhetsnr: enhet,
    opprettetAvEnhetsnr: MASKINELL_ENHET,
    beskrivelse: BESKRIVELSE,
  };
  return { oppgave, grunn };
}

export async function opprettelse(post: Post, context: Context): Promise<Opprettelse> {
  const { sporet, tapt, gjenstaar } = post;
  if (!sporet && !tapt) return { post };

  const { status, tema } = (await context.journalpost(post.id)) ?? {};
  const kilde = { status, tema };
  if (erFerdig(kilde)) {
    context.merknader.add(IKKE_MOTTATT);
    // Against a fresh event that says mottatt, the post stays tracked until it is looked at again.
    return { post: avstaaFraJfr(sporet && !gjenstaar.mottatt ? rett(post, kilde, false) : post) };
  }
  if (tapt?.lukket && tapt.enhet === FAGPOST) {
    context.merknader.add(`Stopped, since fagpost closed oppgave ${tapt.id}`);
    return { post: stopp(post, 'fagpost') };
  }
  if (!gjenstaar.mottatt && !erMottatt(kilde)) {
    context.merknader.add('No JFR is made, since bidrag-dokument does not confirm that the post is mottatt');
    return { post };
  }
  const tracked = sporet ? post : rett(post, kilde, true);
  return { post: tracked, opprett: await nyJfr(tracked, context) };
}
