// The recipient of events about an oppgave. They go on to its journalpost or behandling, or are dealt with here.

import { noSuchOppgave } from '../../clients/arbeidsflyt/oppgave';
import { copyOf, DRIFT_ASKED } from '../../domain/arbeidsflyt/behandling/copy';
import {
  idsInMetadata,
  isSoknadsoppgave,
  keysOnOppgave,
} from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import { partOfOppgave } from '../../domain/arbeidsflyt/behandling/state';
import { isJfrOrVur, planOppgaveWithoutPost } from '../../domain/arbeidsflyt/journalpost/open-oppgave';
import type { History } from '../../domain/arbeidsflyt/shared/history';
import {
  candidatePosts,
  parseJournalpostId,
  postForOppgave,
} from '../../domain/arbeidsflyt/shared/journalpost-id';
import type { OppgaveEvent } from '../../domain/arbeidsflyt/shared/messages';
import { isBidragTema, isOpen, type Oppgave } from '../../domain/arbeidsflyt/shared/oppgave';
import { withEvent, withReading } from '../../domain/arbeidsflyt/shared/versions';
import type { Write } from '../../domain/arbeidsflyt/shared/writes';
import { claim, ownersOfKeys } from '../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../store/arbeidsflyt/behandling/stored';
import { enqueue, underWay } from '../../store/arbeidsflyt/inbox';
import { knownPosts, ownersOf } from '../../store/arbeidsflyt/journalpost/owners';
import { type Dependencies, newContext } from './dependencies';
import { untilNoConflict } from './engine/outlet';
import { type Acted, oppgaveEvents, type Pass, type Recipient, type RecipientKind } from './engine/recipient';

export const oppgaveIdOf = (mottaker: string): number => Number(mottaker.replace(/\D/g, ''));

export const oppgaverWithoutOwner = (dependencies: Dependencies): RecipientKind => ({
  load: (mottaker) => Promise.resolve(recipient(dependencies, oppgaveIdOf(mottaker))),
});

const asksForCopy = (messages: Pass['messages']): boolean =>
  messages.some(({ melding }) => melding.kind === 'gjenopprett');

/** It has no state but the oppgave itself. */
function recipient(dependencies: Dependencies, id: number): Recipient {
  let oppgave: Oppgave;
  async function read(): Promise<void> {
    const found = await dependencies.oppgaver.get(id);
    if (!found) throw noSuchOppgave(id);
    oppgave = found;
  }
  return {
    async merge(messages) {
      await read();
      const events = oppgaveEvents(messages);
      // Only a søknad has a say in a copy. The oppgave is closed and no JFR, so its events mean nothing to others.
      if (asksForCopy(messages))
        return (await hasSoknad(dependencies, oppgave))
          ? findBehandling(dependencies, oppgave, [])
          : undefined;
      return (await findPost(dependencies, oppgave, events)) ?? findBehandling(dependencies, oppgave, events);
    },
    act: (pass) =>
      untilNoConflict<Acted>(async () => {
        const write = await planWrite(dependencies, oppgave, pass);
        const { stop, oppgaver, refusals } = await pass.outlet.write(write ? [write] : []);
        // A copy that an earlier call has made is all that was asked for.
        if (stop !== 'conflict' || oppgaver.length > 0) return { failure: refusals[0]?.error };
        await read();
        return 'conflict';
      }),
  };
}

async function findPost(
  { db, clock }: Dependencies,
  { id, tema, journalpostId = '' }: Oppgave,
  events: OppgaveEvent[],
): Promise<string | undefined> {
  const owner = (await ownersOf(db.sql, [id])).get(id);
  // Under another tema it matters only if it has been Bidrag's JFR.
  const matters = isBidragTema(tema) || owner !== undefined || events.some(({ varJfr }) => varJfr);
  const named = matters ? parseJournalpostId(journalpostId) : null;
  const post = named && postForOppgave(named, await knownPosts(db.sql, candidatePosts(named)), owner);
  if (owner && owner !== post) {
    // The post that has lost its JFR must hear of it too.
    const copies = events.map((melding) => ({ mottaker: owner, melding }));
    await enqueue(db.sql, copies, clock());
  }
  return post ?? undefined;
}

/** One that names only a behandling has a søknad if that behandling counts it as one's. */
async function hasSoknad({ db, clock }: Dependencies, oppgave: Oppgave): Promise<boolean> {
  if (idsInMetadata(oppgave).soknadsid) return true;
  const [owner] = (await ownersOfKeys(db.sql, keysOnOppgave(oppgave))).values();
  const stored = owner ? await loadBehandling(db.sql, owner, clock) : null;
  return stored !== null && partOfOppgave(stored.state, oppgave.id) !== undefined;
}

async function findBehandling(
  dependencies: Dependencies,
  oppgave: Oppgave,
  events: OppgaveEvent[],
): Promise<string | undefined> {
  // The rules for a new JFR or VUR hold whatever its metadata says.
  const isNewJfrOrVur = isJfrOrVur(oppgave) && events.some(({ opprettet }) => opprettet);
  if (!dependencies.soknader || !isSoknadsoppgave(oppgave) || isNewJfrOrVur) return undefined;
  return (await claim(dependencies, [keysOnOppgave(oppgave)]))[0];
}

async function planWrite(
  dependencies: Dependencies,
  oppgave: Oppgave,
  { messages }: Pass,
): Promise<Write | undefined> {
  const context = newContext(dependencies);
  if (asksForCopy(messages)) return copyOf(oppgave, { why: DRIFT_ASKED }, context);
  if (!isOpen(oppgave)) return undefined;
  const events = oppgaveEvents(messages);
  const told = [...events, ...(await underWay(dependencies.db.sql, [oppgave.id]))]
    .flatMap(({ sett: shown }) => shown ?? [])
    .reduce<History>(withEvent, []);
  const histories = [withReading(told, oppgave, context.now)];
  return planOppgaveWithoutPost({ oppgave, histories, events, orders: {} }, context);
}
