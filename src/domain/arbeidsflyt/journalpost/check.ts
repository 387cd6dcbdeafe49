import { aktoerIdFor, attempt, type Context } from '../shared/look-ups';
import type { CheckRequest, Gjelder } from '../shared/messages';
import type { Instant } from '../shared/time';
import { NO_LONGER_MOTTATT } from './missing-jfr';
import { isPostFinished, type Post } from './state';
import { correctFacts } from './transitions';

/** The nightly check and `synkroniser` take the post's facts from bidrag-dokument. */
export async function checkPost(
  post: Post,
  { kind }: CheckRequest,
  tid: Instant,
  context: Context,
): Promise<Post> {
  const synkroniser = kind === 'synkroniser';
  if (isPostFinished(post) && !synkroniser) return post;
  const kilde = await attempt(context.journalpost(post.id), context);
  if (kilde === undefined) return post;
  const { status, tema, enhet, gjelder } = kilde ?? {};
  if (isPostFinished({ status, tema })) {
    context.merknader.add(NO_LONGER_MOTTATT);
    return correctFacts(post, { status, tema }, tid, false);
  }
  // Only another person is news, so a caseworker's own correction of an oppgave stands. `synkroniser` insists.
  const kjent = synkroniser ? post.gjelder : undefined;
  const annen = await attempt(isAnotherPerson(gjelder, post, context), context);
  return correctFacts(post, { status, tema, enhet, gjelder: annen ? gjelder : kjent }, tid, synkroniser);
}

async function isAnotherPerson(gjelder: Gjelder | undefined, post: Post, context: Context): Promise<boolean> {
  if (JSON.stringify(gjelder) === JSON.stringify(post.gjelder)) return false;
  const aktoerId = await aktoerIdFor(gjelder, context);
  return aktoerId !== null && aktoerId !== (await aktoerIdFor(post.gjelder, context));
}
