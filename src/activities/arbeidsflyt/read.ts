import {
  type JournalpostId,
  kandidater,
  lesId,
  nummerAv,
  skrivemaater,
} from '../../domain/arbeidsflyt/journalpost-id';
import type { Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { FinalFailure } from '../../runtime/failure';
import { knownPoster, ownersOf } from '../../store/arbeidsflyt/poster';
import type { Sql } from '../../store/database';
import type { PostPass } from './dependencies';
import { oppgaveMeldinger } from './messages';

export const noSuchOppgave = (id: number): FinalFailure =>
  new FinalFailure('OPPGAVE_HTTP_404', `it has no oppgave ${id}`);

/** A post's open oppgaver, and those that were its JFRs or that a message names, open or not. */
export async function read(pass: PostPass): Promise<Oppgave[]> {
  const { post } = pass.stored;
  const found = await pass.oppgaver.soek({ tema: ['BID', 'FAR'], journalpostId: skrivemaater(post.id) });
  // Fetching by id also covers a search that lags behind a creation.
  for (const id of new Set([...post.jfr, ...oppgaveMeldinger(pass).map(({ oppgaveId }) => oppgaveId)])) {
    const oppgave = found.some((hit) => hit.id === id) ? null : await pass.oppgaver.hent(id);
    if (oppgave) found.push(oppgave);
  }
  const known = [...post.jfr, ...found.map(({ id }) => id)];
  for (const message of pass.messages) {
    const id = message.melding?.kind === 'oppgave' && message.melding.oppgaveId;
    if (id && !known.includes(id)) message.failure = noSuchOppgave(id);
  }
  return belongingTo(pass.db.sql, post.id, found);
}

/** BID-n and JOARK-n are two posts, and an oppgave that says only `n` is not both's. */
async function belongingTo(sql: Sql, id: JournalpostId, oppgaver: Oppgave[]): Promise<Oppgave[]> {
  const named = oppgaver.filter(({ journalpostId = '' }) => {
    const written = lesId(journalpostId);
    return written !== null && kandidater(written).includes(id);
  });
  const bare = named.filter(({ journalpostId }) => journalpostId?.trim() === nummerAv(id));
  if (bare.length === 0) return named;

  const known = await knownPoster(sql, kandidater({ prefiks: null, nummer: nummerAv(id) }));
  const joark = `JOARK-${nummerAv(id)}`;
  if (!known.has(id === joark ? `BID-${nummerAv(id)}` : joark)) return named;
  // Both are real posts, so the one that we have it filed under keeps it.
  const ids = bare.map((oppgave) => oppgave.id);
  const owners = await ownersOf(sql, ids);
  return named.filter((oppgave) => !bare.includes(oppgave) || (owners.get(oppgave.id)?.post ?? joark) === id);
}
