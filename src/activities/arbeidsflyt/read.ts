import type { Message } from '../../domain/arbeidsflyt/fate';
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
import type { Pass } from './dependencies';

export const noSuchOppgave = (id: number): FinalFailure =>
  new FinalFailure('OPPGAVE_HTTP_404', `it has no oppgave ${id}`);

/** A post's open oppgaver, and those that were its JFRs or that a message names, open or not. */
export async function read({ db, oppgaver, stored: { post }, messages, outcome }: Pass): Promise<Oppgave[]> {
  const found = await oppgaver.soek({ tema: ['BID', 'FAR'], journalpostId: skrivemaater(post.id) });
  const namedBy = ({ melding }: Message): number[] =>
    melding?.kind === 'oppgave' ? [melding.oppgaveId] : [];
  // Fetching by id also covers a search that lags behind a creation.
  for (const id of new Set([...post.jfr, ...messages.flatMap(namedBy)])) {
    if (found.some((oppgave) => oppgave.id === id)) continue;
    const oppgave = await oppgaver.hent(id);
    if (oppgave) found.push(oppgave);
    if (oppgave || post.jfr.includes(id)) continue;
    for (const message of messages)
      if (namedBy(message).includes(id)) outcome.own.set(message, noSuchOppgave(id));
  }
  return belongingTo(db.sql, post.id, found);
}

/** BID-n and JOARK-n are two posts, and an oppgave that says only `n` is not both's. */
async function belongingTo(sql: Sql, id: JournalpostId, oppgaver: Oppgave[]): Promise<Oppgave[]> {
  const named = oppgaver.filter(({ journalpostId = '' }) => {
    const written = lesId(journalpostId);
    return written !== null && kandidater(written).includes(id);
  });
  const bare = named.filter(({ journalpostId }) => journalpostId?.trim() === nummerAv(id));
  if (bare.length === 0) return named;

  const kjente = await knownPoster(sql, kandidater({ prefiks: null, nummer: nummerAv(id) }));
  const joark = `JOARK-${nummerAv(id)}`;
  if (!kjente.has(id === joark ? `BID-${nummerAv(id)}` : joark)) return named;
  // Both are real posts, so the one that we have it filed under keeps it.
  const owners = await ownersOf(
    sql,
    bare.map((oppgave) => oppgave.id),
  );
  return named.filter((oppgave) => !bare.includes(oppgave) || (owners.get(oppgave.id)?.post ?? joark) === id);
}
