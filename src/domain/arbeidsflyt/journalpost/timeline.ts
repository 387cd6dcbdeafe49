import type { JournalpostFacts } from '../common/messages';
import { joinPhrasesWithAnd, remarkTimelineEntries, type RecipientTimelineEntry } from '../common/timeline';
import type { JournalpostStateAndWrites } from './reconcile';
import { isJournalpostFinished, type JournalpostState } from './state';

const STATUS_WORDS: Record<string, string | undefined> = {
  MOTTATT: 'is waiting to be filed (MOTTATT)',
  JOURNALFØRT: 'has been filed (JOURNALFØRT)',
};

export function journalpostEventTimelineEntry({
  status,
  tema,
  enhet,
}: JournalpostFacts): RecipientTimelineEntry {
  const told = joinPhrasesWithAnd([
    status && (STATUS_WORDS[status] ?? `has the status ${status}`),
    tema && `has the tema ${tema}`,
    enhet && `belongs to enhet ${enhet}`,
  ]);
  const tekst = told
    ? `The archive says that the journalpost ${told}`
    : 'The archive sent an event that names no status, tema or enhet';
  return { hva: 'MELDING', tekst };
}

/** The open JFRs that a decision has found, and its remarks. */
export function timelineEntriesForPostDecision(
  before: JournalpostState,
  { post }: JournalpostStateAndWrites,
  remarks: Set<string>,
): RecipientTimelineEntry[] {
  const found = isJournalpostFinished(post) ? [] : post.jfr.filter((id) => !before.jfr.includes(id));
  const entries: RecipientTimelineEntry[] = found.map((id) => ({
    hva: 'FUNNET',
    tekst: `Found oppgave ${id} (JFR), which is open`,
    oppgaveId: id,
  }));
  if (found.length > 0 && post.jfr.length > 1)
    entries.push({
      hva: 'DOBBEL',
      tekst: `More than one JFR is open: ${joinPhrasesWithAnd(post.jfr.map((id) => `oppgave ${id}`))}`,
    });
  return [...entries, ...remarkTimelineEntries(remarks)];
}
