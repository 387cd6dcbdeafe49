// A journalføring gives its sak a "Behandle dokument" oppgave, which asks somebody to deal with the document.
// A later message about a søknad on that sak shows that somebody has, and closes the oppgave. If we handle that message
// before the journalføring, the oppgave is never made.

import { type FiledDocumentNote, parseFiledDocumentNotes } from '../common/beskrivelse';
import { isOppgaveClosed, type Oppgave } from '../common/oppgave';
import { updateThatClosesOppgave } from '../common/patch';
import { type EpochMillis, UNKNOWN_EARLY_TIME, parseEpochMillis } from '../common/time';
import type { OppgaveUpdate } from '../common/writes';
import type { SoknadPartInSak } from './state';

export const isBehandleDokument = (oppgave: Oppgave): boolean =>
  !isOppgaveClosed(oppgave) &&
  oppgave.tema === 'BID' &&
  oppgave.oppgavetype === 'BEH_SAK' &&
  !oppgave.metadata?.SOKNAD_ID &&
  !oppgave.metadata?.BEHANDLING_ID;

/**
 * When each post was filed, for the oppgaver in whose text we have noted it. The keys are the post's id, and then the
 * oppgave's id.
 */
export type NotedDocumentFilingTimes = Map<string, Partial<Record<number, EpochMillis>>>;

/**
 * The latest time at which the oppgave's newest document can have been journalført. For a document that we entered,
 * that is the time of the journalføring's record, however late we wrote the note.
 */
function lastDocumentAt(oppgave: Oppgave, entered: NotedDocumentFilingTimes): EpochMillis {
  const recordTime = (note?: FiledDocumentNote): EpochMillis | undefined =>
    entered.get(note?.post ?? '')?.[oppgave.id];
  const notes = parseFiledDocumentNotes(oppgave.beskrivelse);
  const madeAt =
    recordTime(notes.findLast(({ isFirst }) => isFirst)) ?? parseEpochMillis(oppgave.opprettetTidspunkt);
  const lastTouchedAt = parseEpochMillis(oppgave.endretTidspunkt) ?? Infinity;
  const added = notes.filter(({ isFirst }) => !isFirst);
  return Math.max(
    madeAt ?? UNKNOWN_EARLY_TIME,
    ...added.map((note) => recordTime(note) ?? Math.min(note.writtenBy, lastTouchedAt)),
  );
}

/** A part in this sak whose newest message came after a document was journalført there. */
export const partWithMessageAfterFiling = (
  parts: SoknadPartInSak[],
  sak: string | undefined,
  journalfoertAt: EpochMillis,
): SoknadPartInSak | undefined => parts.find((part) => part.sak === sak && part.tid > journalfoertAt);

/** Closes those of the oppgaver whose documents are all older than the message of a part in their sak. */
export function decideBehandleDokumentCloses(
  parts: SoknadPartInSak[],
  oppgaver: Oppgave[],
  entered: NotedDocumentFilingTimes,
): OppgaveUpdate[] {
  return oppgaver.flatMap((oppgave) => {
    const part = partWithMessageAfterFiling(parts, oppgave.saksreferanse, lastDocumentAt(oppgave, entered));
    return part
      ? updateThatClosesOppgave(
          oppgave,
          `a later message about søknad ${part.soknadsid} shows that its documents are dealt with`,
        )
      : [];
  });
}
