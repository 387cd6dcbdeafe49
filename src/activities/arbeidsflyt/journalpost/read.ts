import pMap from 'p-map';
import {
  isJournalpostTracked,
  lastSeenJfrIds,
  mayGetJfr,
  type JournalpostState,
} from '../../../domain/arbeidsflyt/journalpost/state';
import {
  candidateJournalpostIds,
  type JournalpostId,
  journalpostIdWithoutPrefix,
  parseJournalpostId,
  journalpostIdSpellings,
} from '../../../domain/arbeidsflyt/common/journalpost-id';
import { isOpenJfr, type Oppgave } from '../../../domain/arbeidsflyt/common/oppgave';
import {
  findKnownJournalpostIds,
  findJournalposterByJfrIds,
} from '../../../store/arbeidsflyt/journalpost/owners';
import type { Sql } from '../../../store/database';
import { copyEventsToOppgaveRecipients } from '../changed-hands';
import { MAX_CONCURRENT_OPPGAVE_READS, type RecipientDependencies } from '../dependencies';
import { mayAlreadyBeHandled, oppgaveEventsInMessages, type RecipientPassInput } from '../engine/recipient';

/**
 * A post's open oppgaver, and those that were its JFRs or that a message names, open or not.
 * `missing` are those that a message names and that Oppgave has never had.
 */
export async function readJournalpostOppgaver(
  dependencies: RecipientDependencies,
  post: JournalpostState,
  pass: RecipientPassInput,
): Promise<{ oppgaver: Oppgave[]; missing: number[] }> {
  const { db, oppgaver } = dependencies;
  const query = { tema: ['BID', 'FAR'], journalpostId: journalpostIdSpellings(post.id) };
  const events = oppgaveEventsInMessages(pass.messages);
  const found = new Map((await oppgaver.search(query)).map((oppgave) => [oppgave.id, oppgave]));

  // Fetching by id also covers a search that lags behind a creation.
  const named = new Set([...post.jfr, ...lastSeenJfrIds(post), ...events.map(({ oppgaveId }) => oppgaveId)]);
  const others = [...named].filter((id) => !found.has(id));
  for (const oppgave of await pMap(others, (id) => oppgaver.get(id), {
    concurrency: MAX_CONCURRENT_OPPGAVE_READS,
  }))
    if (oppgave) found.set(oppgave.id, oppgave);
  const missing = others.filter((id) => !found.has(id) && !post.jfr.includes(id));
  const its = await belongingTo(db.sql, post.id, [...found.values()]);
  const strangers = [...found.values()].flatMap((oppgave) => (its.includes(oppgave) ? [] : oppgave.id));
  await copyEventsToOppgaveRecipients(dependencies, pass.messages, strangers);

  // Somebody may have made the JFR already, and fagpost closed it, while the events that tell of that lag.
  const wantsJfr =
    !its.some(isOpenJfr) &&
    mayGetJfr(post) &&
    (isJournalpostTracked(post) || events.some(({ varJfr }) => varJfr));
  const old =
    (post.gjenstaar.mottatt ?? Infinity) <= pass.unknownUntil ||
    pass.messages.some((message) => mayAlreadyBeHandled(message, pass));
  if (!wantsJfr || !old) return { oppgaver: its, missing };
  const closed = await oppgaver.search({ ...query, oppgavetype: ['JFR'] }, 'AVSLUTTET');
  const unseen = closed.filter(({ id }) => !found.has(id));
  return { oppgaver: [...its, ...(await belongingTo(db.sql, post.id, unseen))], missing };
}

/** BID-n and JOARK-n are two posts, and an oppgave that says only `n` is not both's. */
async function belongingTo(sql: Sql, id: JournalpostId, oppgaver: Oppgave[]): Promise<Oppgave[]> {
  const named = oppgaver.filter(({ journalpostId = '' }) => {
    const written = parseJournalpostId(journalpostId);
    return written !== null && candidateJournalpostIds(written).includes(id);
  });
  const bare = named.filter(({ journalpostId }) => journalpostId?.trim() === journalpostIdWithoutPrefix(id));
  if (bare.length === 0) return named;

  const known = await findKnownJournalpostIds(
    sql,
    candidateJournalpostIds({ prefiks: null, nummer: journalpostIdWithoutPrefix(id) }),
  );
  const joark = `JOARK-${journalpostIdWithoutPrefix(id)}`;
  if (!known.has(id === joark ? `BID-${journalpostIdWithoutPrefix(id)}` : joark)) return named;
  // Both are real posts, so the one that we have it filed under keeps it.
  const ids = bare.map((oppgave) => oppgave.id);
  const owners = await findJournalposterByJfrIds(sql, ids);
  return named.filter((oppgave) => !bare.includes(oppgave) || (owners.get(oppgave.id) ?? joark) === id);
}
