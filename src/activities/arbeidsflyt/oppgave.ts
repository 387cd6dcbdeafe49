// The recipient of events about an oppgave. They go on to its journalpost or behandling, or are dealt with here.

import { noSuchOppgave } from '../../clients/arbeidsflyt/oppgave';
import { copyOf, DRIFT_ASKED, uuidForCopy } from '../../domain/arbeidsflyt/behandling/copy';
import {
  idsInMetadata,
  isSoknadsoppgave,
  keysOnOppgave,
} from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import { partOfOppgave } from '../../domain/arbeidsflyt/behandling/state';
import { isJfrOrVur, planOppgaveWithoutPost } from '../../domain/arbeidsflyt/journalpost/open-oppgave';
import { type History, medHendelse, medLesing } from '../../domain/arbeidsflyt/shared/history';
import {
  candidatePosts,
  parseJournalpostId,
  postForOppgave,
} from '../../domain/arbeidsflyt/shared/journalpost-id';
import type { OppgaveEvent } from '../../domain/arbeidsflyt/shared/messages';
import { isBidragTema, isOpen, type Oppgave } from '../../domain/arbeidsflyt/shared/oppgave';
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
    const found = await dependencies.oppgaver.hent(id);
    if (!found) throw noSuchOppgave(id);
    oppgave = found;
  }
  return {
    async merge(messages) {
      await read();
      const meldinger = oppgaveEvents(messages);
      // Only a søknad has a say in a copy. The oppgave is closed and no JFR, so its events mean nothing to others.
      if (asksForCopy(messages))
        return (await hasSoknad(dependencies, oppgave))
          ? findBehandling(dependencies, oppgave, [])
          : undefined;
      return (
        (await findPost(dependencies, oppgave, meldinger)) ?? findBehandling(dependencies, oppgave, meldinger)
      );
    },
    act: (pass) =>
      untilNoConflict(async () => {
        const result = await decideAndWrite(dependencies, oppgave, pass);
        if (result === 'conflict') await read();
        return result;
      }),
  };
}

async function findPost(
  { db, clock }: Dependencies,
  { id, tema, journalpostId = '' }: Oppgave,
  meldinger: OppgaveEvent[],
): Promise<string | undefined> {
  const owner = (await ownersOf(db.sql, [id])).get(id)?.post;
  // Under another tema it matters only if it has been Bidrag's JFR.
  const matters = isBidragTema(tema) || owner !== undefined || meldinger.some(({ varJfr }) => varJfr);
  const named = matters ? parseJournalpostId(journalpostId) : null;
  const post = named && postForOppgave(named, await knownPosts(db.sql, candidatePosts(named)), owner);
  if (owner && owner !== post) {
    // The post that has lost its JFR must hear of it too.
    const copies = meldinger.map((melding) => ({ mottaker: owner, melding }));
    await enqueue(db.sql, copies, clock());
  }
  return post ?? undefined;
}

/** One that names only a behandling has a søknad if that behandling counts it as one's. */
async function hasSoknad({ db, clock }: Dependencies, oppgave: Oppgave): Promise<boolean> {
  if (idsInMetadata(oppgave).soknadsid) return true;
  const [eier] = (await ownersOfKeys(db.sql, keysOnOppgave(oppgave))).values();
  const stored = eier ? await loadBehandling(db.sql, eier, clock) : null;
  return stored !== null && partOfOppgave(stored.state, oppgave.id) !== undefined;
}

async function findBehandling(
  dependencies: Dependencies,
  oppgave: Oppgave,
  meldinger: OppgaveEvent[],
): Promise<string | undefined> {
  // The rules for a new JFR or VUR hold whatever its metadata says.
  const erNyJfrEllerVur = isJfrOrVur(oppgave) && meldinger.some(({ opprettet }) => opprettet);
  if (!dependencies.soknader || !isSoknadsoppgave(oppgave) || erNyJfrEllerVur) return undefined;
  return (await claim(dependencies, [keysOnOppgave(oppgave)]))[0];
}

async function makeCopy(dependencies: Dependencies, oppgave: Oppgave, { outlet }: Pass): Promise<Acted> {
  const kopi = await copyOf(oppgave, { hvorfor: DRIFT_ASKED }, newContext(dependencies));
  const answer = await outlet.opprett(kopi, uuidForCopy(oppgave.id));
  return answer.is === 'refused' ? { failure: answer.error } : {};
}

async function decideAndWrite(
  dependencies: Dependencies,
  oppgave: Oppgave,
  pass: Pass,
): Promise<Acted | 'conflict'> {
  const { messages, outlet } = pass;
  if (asksForCopy(messages)) return makeCopy(dependencies, oppgave, pass);
  if (!isOpen(oppgave)) return {};
  const context = newContext(dependencies);
  const meldinger = oppgaveEvents(messages);
  const told = [...meldinger, ...(await underWay(dependencies.db.sql, [oppgave.id]))]
    .flatMap(({ sett }) => sett ?? [])
    .reduce<History>(medHendelse, []);
  const historikk = medLesing(told, oppgave, context.now);

  const { patch, grunn } = await planOppgaveWithoutPost(
    { oppgave, historikk, meldinger, gjenstaar: {} },
    context,
  );
  const answer = patch && (await outlet.endre({ patch, grunn }));
  if (answer?.is === 'conflict') return 'conflict';
  return answer?.is === 'refused' ? { failure: answer.error } : {};
}
