// The "Behandle dokument" oppgaver that a journalføring makes. A message about a søknad on the sak closes them.

import { lastNotedDocument } from '../shared/beskrivelse';
import { isClosed, type Oppgave } from '../shared/oppgave';
import { type Instant, parseInstant } from '../shared/time';

export const isBehandleDokument = (oppgave: Oppgave): boolean =>
  !isClosed(oppgave) &&
  oppgave.tema === 'BID' &&
  oppgave.oppgavetype === 'BEH_SAK' &&
  !oppgave.metadata?.SOKNAD_ID &&
  !oppgave.metadata?.BEHANDLING_ID;

/** The latest time at which it can have been made or given a document. A message from before that has not seen it. */
export function lastDocumentAt({ opprettetTidspunkt, endretTidspunkt, beskrivelse }: Oppgave): Instant {
  const notert = lastNotedDocument(beskrivelse) ?? 0;
  return Math.max(
    parseInstant(opprettetTidspunkt) ?? 0,
    Math.min(notert, parseInstant(endretTidspunkt) ?? Infinity),
  );
}
