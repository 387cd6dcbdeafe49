// Intake sends an event that names no journalpost straight to the recipient that we know the oppgave by. That is a guess,
// since the event may be about giving the oppgave to another. The recipient finds out when it reads the oppgave.

import {
  isSoknadsoppgave,
  soknadAndBehandlingKeysOnOppgave,
} from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import type { InboxMessage } from '../../domain/arbeidsflyt/fate';
import { recipientIdForOppgave } from '../../domain/arbeidsflyt/recipients';
import type { Oppgave } from '../../domain/arbeidsflyt/common/oppgave';
import { findRecipientsBySoknadKeys } from '../../store/arbeidsflyt/behandling/owners';
import { enqueueInboxMessages, INTERNAL_MESSAGE_TOPIC } from '../../store/arbeidsflyt/inbox';
import type { RecipientDependencies } from './dependencies';

/**
 * Copies the events about these oppgaver to each oppgave's own recipient, which finds out whose it is now.
 * A copy is never copied again, so no event can go round in a circle.
 */
export async function copyEventsToOppgaveRecipients(
  { db, wake, clock }: RecipientDependencies,
  messages: readonly InboxMessage[],
  oppgaveIds: number[],
): Promise<void> {
  const copies = messages.flatMap(({ melding, stempel }) =>
    melding.kind === 'oppgave' &&
    oppgaveIds.includes(melding.oppgaveId) &&
    !stempel.partisjon.startsWith(INTERNAL_MESSAGE_TOPIC)
      ? { mottaker: recipientIdForOppgave(melding.oppgaveId), melding }
      : [],
  );
  await wake(await enqueueInboxMessages(db.sql, copies, clock()));
}

/** The same for a behandling, given the oppgaver that it has read. One that names a journalpost may be that post's too. */
export async function rerouteUnownedOppgaveEvents(
  dependencies: RecipientDependencies,
  behandling: string,
  messages: readonly InboxMessage[],
  oppgaver: Oppgave[],
): Promise<void> {
  const told = oppgaver.filter(({ id }) =>
    messages.some(({ melding }) => melding.kind === 'oppgave' && melding.oppgaveId === id),
  );
  if (told.length === 0) return;
  const owners = await findRecipientsBySoknadKeys(
    dependencies.db.sql,
    told.flatMap(soknadAndBehandlingKeysOnOppgave),
  );
  const isOwned = (oppgave: Oppgave): boolean =>
    isSoknadsoppgave(oppgave) &&
    !oppgave.journalpostId &&
    soknadAndBehandlingKeysOnOppgave(oppgave).every((key) => owners.get(key) === behandling);
  await copyEventsToOppgaveRecipients(
    dependencies,
    messages,
    told.flatMap((oppgave) => (isOwned(oppgave) ? [] : oppgave.id)),
  );
}
