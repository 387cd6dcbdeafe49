// A journalføring gives its sak a "Behandle dokument" oppgave, which asks somebody to deal with the document.
// A later message about a søknad on that sak shows that somebody has, and closes the oppgave. If we handle that message
// before the journalføring, the oppgave is never made.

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

/**
 * When each post was filed, for the oppgaver in whose text we have noted it. The keys are the post's id, and then the
 * oppgave's id.
 */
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

/** A part in this sak whose newest message came after a document was journalført there. */
export const partWithLaterMessage = (
  parts: SoknadPart[],
  sak: string | undefined,
  journalfoertAt: Instant,
): SoknadPart | undefined => parts.find((part) => part.sak === sak && part.tid > journalfoertAt);

/** Closes those of the oppgaver whose documents are all older than the message of a part in their sak. */
export function planBehandleDokument(
  parts: SoknadPart[],
  oppgaver: Oppgave[],
  entered: EnteredDocuments,
): Update[] {
  return oppgaver.flatMap((oppgave) => {
    const part = partWithLaterMessage(parts, oppgave.saksreferanse, lastDocumentAt(oppgave, entered));
    return part
      ? closing(
          oppgave,
          `a later message about søknad ${part.soknadsid} shows that its documents are dealt with`,
        )
      : [];
  });
}
