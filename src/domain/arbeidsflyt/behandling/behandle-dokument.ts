// A journalføring gives its sak a "Behandle dokument" oppgave, which asks somebody to deal with the document.
// A later message about a søknad on that sak shows that somebody has, and closes the oppgave.

import { type DocumentNote, documentNotes } from '../shared/beskrivelse';
import { isClosed, type Oppgave } from '../shared/oppgave';
import { closing } from '../shared/patch';
import { type Instant, LONG_AGO, parseInstant } from '../shared/time';
import type { Update } from '../shared/writes';
import type { SoknadPart } from './state';

export const isBehandleDokument = (oppgave: Oppgave): boolean =>
  !isClosed(oppgave) &&
  oppgave.tema === 'BID' &&
  oppgave.oppgavetype === 'BEH_SAK' &&
  !oppgave.metadata?.SOKNAD_ID &&
  !oppgave.metadata?.BEHANDLING_ID;

/** By journalpost id and then by oppgave id: the time of each journalføring that we have entered on an oppgave. */
export type EnteredDocuments = Map<string, Partial<Record<number, Instant>>>;

/**
 * The latest time at which the oppgave's newest document can have been journalført. For a document that we entered,
 * that is the time of the journalføring's record, however late we wrote the note.
 */
function lastDocumentAt(oppgave: Oppgave, entered: EnteredDocuments): Instant {
  const recordTime = (note?: DocumentNote): Instant | undefined =>
    entered.get(note?.post ?? '')?.[oppgave.id];
  const notes = documentNotes(oppgave.beskrivelse);
  const madeAt =
    recordTime(notes.findLast(({ isFirst }) => isFirst)) ?? parseInstant(oppgave.opprettetTidspunkt);
  const lastTouchedAt = parseInstant(oppgave.endretTidspunkt) ?? Infinity;
  const added = notes.filter(({ isFirst }) => !isFirst);
  return Math.max(
    madeAt ?? LONG_AGO,
    ...added.map((note) => recordTime(note) ?? Math.min(note.writtenBy, lastTouchedAt)),
  );
}

/** Closes those of the oppgaver whose documents are all older than the message of a part in their sak. */
export function planBehandleDokument(
  parts: SoknadPart[],
  oppgaver: Oppgave[],
  entered: EnteredDocuments,
): Update[] {
  return oppgaver.flatMap((oppgave) => {
    const part = parts.find(
      ({ sak, tid }) => sak === oppgave.saksreferanse && lastDocumentAt(oppgave, entered) < tid,
    );
    return part
      ? closing(oppgave, `it is a Behandle dokument from before a message about søknad ${part.soknadsid}`)
      : [];
  });
}
