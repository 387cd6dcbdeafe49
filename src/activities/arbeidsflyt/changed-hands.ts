// Intake sends an event that names no journalpost straight to the recipient that we know the oppgave by. That is a guess,
// since the event may be about giving the oppgave to another. The recipient finds out when it reads the oppgave.

import { isSoknadsoppgave, keysOnOppgave } from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import type { Message } from '../../domain/arbeidsflyt/fate';
import { oppgaveRecipient } from '../../domain/arbeidsflyt/recipients';
import type { Oppgave } from '../../domain/arbeidsflyt/shared/oppgave';
import { ownersOfKeys } from '../../store/arbeidsflyt/behandling/owners';
import { enqueue, INTERNAL_TOPIC } from '../../store/arbeidsflyt/inbox';
import type { Dependencies } from './dependencies';

/**
 * Copies the events about these oppgaver to each oppgave's own recipient, which finds out whose it is now.
 * A copy is never copied again, so no event can go round in a circle.
 */
export async function passOnEvents(
  { db, wake, clock }: Dependencies,
  messages: readonly Message[],
  oppgaveIds: number[],
): Promise<void> {
  const copies = messages.flatMap(({ melding, stempel }) =>
    melding.kind === 'oppgave' &&
    oppgaveIds.includes(melding.oppgaveId) &&
    !stempel.partisjon.startsWith(INTERNAL_TOPIC)
      ? { mottaker: oppgaveRecipient(melding.oppgaveId), melding }
      : [],
  );
  await wake(await enqueue(db.sql, copies, clock()));
}

/** The same for a behandling, given the oppgaver that it has read. One that names a journalpost may be that post's too. */
export async function passOnUnlessOwned(
  dependencies: Dependencies,
  behandling: string,
  messages: readonly Message[],
  oppgaver: Oppgave[],
): Promise<void> {
  const told = oppgaver.filter(({ id }) =>
    messages.some(({ melding }) => melding.kind === 'oppgave' && melding.oppgaveId === id),
  );
  if (told.length === 0) return;
  const owners = await ownersOfKeys(dependencies.db.sql, told.flatMap(keysOnOppgave));
  const isOwned = (oppgave: Oppgave): boolean =>
    isSoknadsoppgave(oppgave) &&
    !oppgave.journalpostId &&
    keysOnOppgave(oppgave).every((key) => owners.get(key) === behandling);
  await passOnEvents(
    dependencies,
    messages,
    told.flatMap((oppgave) => (isOwned(oppgave) ? [] : oppgave.id)),
  );
}
