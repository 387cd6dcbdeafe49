// The rules for a post that has no open JFR.

import { enhetFor, FAGPOST, kanLiggePaa } from './enhet';
import { iOppgave } from './journalpost-id';
import { aktoerIdFor, type Context } from './look-ups';
import { grunnfelter, type NyOppgave } from './oppgave';
import { avstaaFraJfr, kontroller, stopp } from './overganger';
import { erFerdig, erMottatt, type Post } from './post';

const MASKINELL_ENHET = '9999';
const BESKRIVELSE =
  'Innkommet brev som skal journalføres og eventuelt saksbehandles. Oppgaven er opprettet automatisk.';
export const IKKE_MOTTATT = 'bidrag-dokument says that the post is no longer mottatt in BID or FAR';

export interface Opprettelse {
  post: Post;
  opprett?: NyOppgave;
  /** Why the post gets no JFR, though one might expect it to. */
  merknad?: string;
}

async function nyJfr(post: Post, context: Context): Promise<NyOppgave> {
  const { tapt } = post;
  const aktoerId = (await aktoerIdFor(post.gjelder, context)) ?? tapt?.aktoerId ?? null;
  const oldEnhet = post.enhet === undefined && post.tema !== 'FAR' ? tapt?.enhet : undefined;
  const enhet =
    oldEnhet && (await kanLiggePaa(oldEnhet, context))
      ? oldEnhet
      : await enhetFor({ ...post, gjelder: aktoerId ? { aktoerId } : undefined }, context);
  return {
    ...grunnfelter(context.now),
    ...(tapt?.frist && { fristFerdigstillelse: tapt.frist }),
    oppgavetype: 'JFR',
    journalpostId: iOppgave(post.id),
    aktoerId,
    tildeltEnhetsnr: enhet,
    opprettetAvEnhetsnr: MASKINELL_ENHET,
    beskrivelse: BESKRIVELSE,
  };
}

export async function opprettelse(post: Post, context: Context): Promise<Opprettelse> {
  const { sporet, tapt, gjenstaar } = post;
  if (!sporet && !tapt) return { post };

  const { status, tema } = (await context.lookUps.journalpost(post.id)) ?? {};
  const kilde = { status, tema };
  if (erFerdig(kilde)) {
    // Against a fresh event that says mottatt, the post stays tracked until it is looked at again.
    const next = sporet && !gjenstaar.mottatt ? kontroller(post, kilde, false) : post;
    return { post: avstaaFraJfr(next), merknad: IKKE_MOTTATT };
  }
  if (tapt?.lukket && tapt.enhet === FAGPOST)
    return { post: stopp(post), merknad: `Stopped, since fagpost closed oppgave ${tapt.id}` };
  if (!gjenstaar.mottatt && !erMottatt(kilde))
    return {
      post,
      merknad: 'No JFR is made, since bidrag-dokument does not confirm that the post is mottatt',
    };

  const tracked = sporet ? post : kontroller(post, kilde, true);
  return { post: tracked, opprett: await nyJfr(tracked, context) };
}
