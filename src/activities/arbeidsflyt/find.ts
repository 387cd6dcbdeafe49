import { endringUtenPost } from '../../domain/arbeidsflyt/endring';
import { emptyOutcome } from '../../domain/arbeidsflyt/fate';
import { bestemId, type JournalpostId, kandidater, lesId } from '../../domain/arbeidsflyt/journalpost-id';
import { attempt } from '../../domain/arbeidsflyt/look-ups';
import { erAapen, type Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { erBidrag } from '../../domain/arbeidsflyt/post';
import { FinalFailure } from '../../runtime/failure';
import { enqueue, forward, oppgaveMottaker } from '../../store/arbeidsflyt/inbox';
import { knownPoster, ownersOf } from '../../store/arbeidsflyt/poster';
import type { Sql } from '../../store/database';
import type { PassResult } from './contract';
import { type Dependencies, isPaused, newContext } from './dependencies';
import { settle, takeMessages } from './messages';
import { noSuchOppgave } from './read';
import { reportPatch, untilNoConflict, type Written } from './write';

/** One pass over the events about an oppgave: they go on to its journalpost, or are dealt with here if it has none. */
export async function finnJournalpost(dependencies: Dependencies, oppgaveId: number): Promise<PassResult> {
  const { db, oppgaver, clock } = dependencies;
  const mottaker = oppgaveMottaker(oppgaveId);
  const outcome = emptyOutcome();
  let messages = await takeMessages(dependencies, mottaker, outcome);
  if (messages.length === 0) return 'FERDIG';
  const meldinger = messages.flatMap(({ melding }) => (melding?.kind === 'oppgave' ? melding : []));

  async function readAndWrite(): Promise<Written> {
    const oppgave = await oppgaver.hent(oppgaveId);
    if (!oppgave) throw noSuchOppgave(oppgaveId);
    const owner = (await ownersOf(db.sql, [oppgaveId])).get(oppgaveId)?.post;
    const post = await postFor(db.sql, oppgave, owner);
    // The post that has lost its JFR must hear of it too.
    if (owner && owner !== post)
      await enqueue(
        db.sql,
        meldinger.map((melding) => ({ mottaker: owner, melding })),
        clock(),
      );
    if (post) {
      await forward(db.sql, messages, post);
      messages = [];
    }
    if (post || !erAapen(oppgave)) return 'FERDIG';

    const { patch, grunn } = await endringUtenPost(oppgave, meldinger, newContext(dependencies));
    if (!patch) return 'FERDIG';
    if (await isPaused(dependencies)) return 'PAUSE';
    const changed = await oppgaver.endre(patch);
    if (!changed) return 'CONFLICT';
    if (changed instanceof FinalFailure) throw changed;
    reportPatch(patch, grunn);
    return 'FERDIG';
  }

  if ((await attempt(untilNoConflict(readAndWrite), outcome.failures)) === 'PAUSE') return 'PAUSE';
  return messages.length > 0 ? settle({ ...dependencies, messages, outcome }, mottaker) : 'FERDIG';
}

async function postFor(
  sql: Sql,
  { tema, journalpostId = '' }: Oppgave,
  owner?: JournalpostId,
): Promise<JournalpostId | null> {
  const written = lesId(journalpostId);
  if (!written || (!erBidrag(tema) && !owner)) return null;
  if (owner && kandidater(written).includes(owner)) return owner;
  return bestemId(written, await knownPoster(sql, kandidater(written)), 'oppgave');
}
