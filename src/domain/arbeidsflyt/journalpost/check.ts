import { aktoerIdOfGjelder, catchIntoFailureList, type OppgaveDecisionContext } from '../common/look-ups';
import type { RecipientCheckRequest, GjelderIdent } from '../common/messages';
import type { EpochMillis } from '../common/time';
import { correctPostFactsFromArchive } from './facts';
import { NO_LONGER_MOTTATT_REASON } from './missing-jfr';
import { isJournalpostFinished, type JournalpostState } from './state';

/** The nightly check and `synkroniser` take the post's facts from bidrag-dokument. */
export async function checkJournalpostAgainstArchive(
  post: JournalpostState,
  { kind }: RecipientCheckRequest,
  givenAt: EpochMillis,
  context: OppgaveDecisionContext,
): Promise<JournalpostState> {
  const synkroniser = kind === 'synkroniser';
  if (isJournalpostFinished(post) && !synkroniser) return post;
  const archive = await catchIntoFailureList(context.journalpost(post.id), context);
  if (archive === undefined) return post;
  const { status, tema, enhet, gjelder } = archive ?? {};
  if (isJournalpostFinished({ status, tema })) {
    context.remarks.add(NO_LONGER_MOTTATT_REASON);
    return correctPostFactsFromArchive(post, { status, tema }, givenAt, false);
  }
  // The nightly check gives the oppgaver the post's person only if the archive shows a new one. Otherwise it would
  // undo a caseworker's correction on an oppgave. An operator's `synkroniser` gives them the post's person in any
  // case.
  const known = synkroniser ? post.gjelder : undefined;
  const isNew = await catchIntoFailureList(isAnotherPerson(gjelder, post, context), context);
  return correctPostFactsFromArchive(
    post,
    { status, tema, enhet, gjelder: isNew ? gjelder : known },
    givenAt,
    synkroniser,
  );
}

async function isAnotherPerson(
  gjelder: GjelderIdent | undefined,
  post: JournalpostState,
  context: OppgaveDecisionContext,
): Promise<boolean> {
  if (JSON.stringify(gjelder) === JSON.stringify(post.gjelder)) return false;
  const aktoerId = await aktoerIdOfGjelder(gjelder, context);
  return aktoerId !== null && aktoerId !== (await aktoerIdOfGjelder(post.gjelder, context));
}
