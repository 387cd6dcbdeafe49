// The recipient of events about an oppgave. They go on to its journalpost or behandling, or are dealt with here.

import { oppgaveNotFoundFailure } from '../../clients/arbeidsflyt/oppgave';
import { copyOfClosedOppgave, DRIFT_ASKED_REASON } from '../../domain/arbeidsflyt/behandling/copy';
import {
  idsInOppgaveMetadata,
  isSoknadsoppgave,
  soknadAndBehandlingKeysOnOppgave,
} from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import { soknadPartOfOppgave } from '../../domain/arbeidsflyt/behandling/state';
import {
  isJfrOrVur,
  decideUpdateForOppgaveWithoutPost,
} from '../../domain/arbeidsflyt/journalpost/open-oppgave';
import type { OppgaveHistory } from '../../domain/arbeidsflyt/common/history';
import {
  candidateJournalpostIds,
  parseJournalpostId,
  journalpostIdForOppgave,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import type { OppgaveChangeMessage } from '../../domain/arbeidsflyt/common/messages';
import { isBidragTema, isOpenBidragOppgave, type Oppgave } from '../../domain/arbeidsflyt/common/oppgave';
import { historyWithOppgaveEvent, historyWithReadOppgave } from '../../domain/arbeidsflyt/common/versions';
import type { OppgaveWrite } from '../../domain/arbeidsflyt/common/writes';
import {
  assignSoknadKeysToRecipients,
  findRecipientsBySoknadKeys,
} from '../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../store/arbeidsflyt/behandling/stored';
import { enqueueInboxMessages, findUnroutedOppgaveEvents } from '../../store/arbeidsflyt/inbox';
import {
  findKnownJournalpostIds,
  findJournalposterByJfrIds,
} from '../../store/arbeidsflyt/journalpost/owners';
import { type RecipientDependencies, newDecisionContext } from './dependencies';
import { retryOnOppgaveConflict } from './engine/outlet';
import {
  type RecipientActionResult,
  oppgaveEventsInMessages,
  type RecipientPassInput,
  type LoadedRecipient,
  type RecipientLoader,
} from './engine/recipient';

export const oppgaveIdOfRecipient = (mottaker: string): number => Number(mottaker.replace(/\D/g, ''));

export const ownerlessOppgaveRecipientLoader = (dependencies: RecipientDependencies): RecipientLoader => ({
  load: (mottaker) => Promise.resolve(recipient(dependencies, oppgaveIdOfRecipient(mottaker))),
});

const asksForCopy = (messages: RecipientPassInput['messages']): boolean =>
  messages.some(({ melding }) => melding.kind === 'gjenopprett');

/** It has no state but the oppgave itself. */
function recipient(dependencies: RecipientDependencies, id: number): LoadedRecipient {
  let oppgave: Oppgave;
  async function read(): Promise<void> {
    const found = await dependencies.oppgaver.get(id);
    if (!found) throw oppgaveNotFoundFailure(id);
    oppgave = found;
  }
  return {
    async merge(messages) {
      await read();
      const events = oppgaveEventsInMessages(messages);
      // Only a søknad has a say in a copy. The oppgave is closed and no JFR, so its events mean nothing to others.
      if (asksForCopy(messages))
        return (await hasSoknad(dependencies, oppgave))
          ? findBehandling(dependencies, oppgave, [])
          : undefined;
      return (await findPost(dependencies, oppgave, events)) ?? findBehandling(dependencies, oppgave, events);
    },
    act: (pass) =>
      retryOnOppgaveConflict<RecipientActionResult>(async () => {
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
  { db, clock }: RecipientDependencies,
  { id, tema, journalpostId = '' }: Oppgave,
  events: OppgaveChangeMessage[],
): Promise<string | undefined> {
  const owner = (await findJournalposterByJfrIds(db.sql, [id])).get(id);
  // Under another tema it matters only if it has been Bidrag's JFR.
  const matters = isBidragTema(tema) || owner !== undefined || events.some(({ varJfr }) => varJfr);
  const named = matters ? parseJournalpostId(journalpostId) : null;
  const post =
    named &&
    journalpostIdForOppgave(
      named,
      await findKnownJournalpostIds(db.sql, candidateJournalpostIds(named)),
      owner,
    );
  if (owner && owner !== post) {
    // The post that has lost its JFR must hear of it too.
    const copies = events.map((melding) => ({ mottaker: owner, melding }));
    await enqueueInboxMessages(db.sql, copies, clock());
  }
  return post ?? undefined;
}

/** One that names only a behandling has a søknad if that behandling counts it as one's. */
async function hasSoknad({ db, clock }: RecipientDependencies, oppgave: Oppgave): Promise<boolean> {
  if (idsInOppgaveMetadata(oppgave).soknadsid) return true;
  const [owner] = (
    await findRecipientsBySoknadKeys(db.sql, soknadAndBehandlingKeysOnOppgave(oppgave))
  ).values();
  const stored = owner ? await loadBehandling(db.sql, owner, clock) : null;
  return stored !== null && soknadPartOfOppgave(stored.state, oppgave.id) !== undefined;
}

async function findBehandling(
  dependencies: RecipientDependencies,
  oppgave: Oppgave,
  events: OppgaveChangeMessage[],
): Promise<string | undefined> {
  // The rules for a new JFR or VUR hold whatever its metadata says.
  const isNewJfrOrVur = isJfrOrVur(oppgave) && events.some(({ opprettet }) => opprettet);
  if (!dependencies.soknader || !isSoknadsoppgave(oppgave) || isNewJfrOrVur) return undefined;
  return (await assignSoknadKeysToRecipients(dependencies, [soknadAndBehandlingKeysOnOppgave(oppgave)]))[0];
}

async function planWrite(
  dependencies: RecipientDependencies,
  oppgave: Oppgave,
  { messages }: RecipientPassInput,
): Promise<OppgaveWrite | undefined> {
  const context = newDecisionContext(dependencies);
  if (asksForCopy(messages)) return copyOfClosedOppgave(oppgave, { why: DRIFT_ASKED_REASON }, context);
  if (!isOpenBidragOppgave(oppgave)) return undefined;
  const events = oppgaveEventsInMessages(messages);
  const told = [...events, ...(await findUnroutedOppgaveEvents(dependencies.db.sql, [oppgave.id]))]
    .flatMap(({ sett: shown }) => shown ?? [])
    .reduce<OppgaveHistory>(historyWithOppgaveEvent, []);
  const histories = [historyWithReadOppgave(told, oppgave, context.now)];
  return decideUpdateForOppgaveWithoutPost({ oppgave, histories, events, orders: {} }, context);
}
