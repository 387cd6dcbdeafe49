import { aktoerIdFor, attempt, type Context } from '../shared/look-ups';
import type { CheckRequest, Gjelder } from '../shared/messages';
import type { Instant } from '../shared/time';
import { correctFacts } from './facts';
import { NO_LONGER_MOTTATT } from './missing-jfr';
import { isPostFinished, type Post } from './state';

/** The nightly check and `synkroniser` take the post's facts from bidrag-dokument. */
export async function checkPost(
  post: Post,
  { kind }: CheckRequest,
  givenAt: Instant,
  context: Context,
): Promise<Post> {
  const synkroniser = kind === 'synkroniser';
  if (isPostFinished(post) && !synkroniser) return post;
  const archive = await attempt(context.journalpost(post.id), context);
  if (archive === undefined) return post;
  const { status, tema, enhet, gjelder } = archive ?? {};
  if (isPostFinished({ status, tema })) {
    context.remarks.add(NO_LONGER_MOTTATT);
    return correctFacts(post, { status, tema }, givenAt, false);
  }
  // The nightly check gives the oppgaver the post's person only if the archive shows a new one. Otherwise it would
  // undo a caseworker's correction on an oppgave. An operator's `synkroniser` gives them the post's person in any
  // case.
  const known = synkroniser ? post.gjelder : undefined;
  const isNew = await attempt(isAnotherPerson(gjelder, post, context), context);
  return correctFacts(post, { status, tema, enhet, gjelder: isNew ? gjelder : known }, givenAt, synkroniser);
}

async function isAnotherPerson(gjelder: Gjelder | undefined, post: Post, context: Context): Promise<boolean> {
  if (JSON.stringify(gjelder) === JSON.stringify(post.gjelder)) return false;
  const aktoerId = await aktoerIdFor(gjelder, context);
  return aktoerId !== null && aktoerId !== (await aktoerIdFor(post.gjelder, context));
}
