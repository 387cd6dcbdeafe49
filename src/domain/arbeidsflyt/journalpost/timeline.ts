import type { PostFacts } from '../shared/messages';
import { inWords, remarkEntries, type TimelineEntry } from '../shared/timeline';
import type { PostPlan } from './reconcile';
import { isPostFinished, type Post } from './state';

const STATUS_WORDS: Record<string, string | undefined> = {
  MOTTATT: 'is waiting to be filed (MOTTATT)',
  JOURNALFØRT: 'has been filed (JOURNALFØRT)',
};

export function messageEntry({ status, tema, enhet }: PostFacts): TimelineEntry {
  const told = inWords([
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
export function planEntries(before: Post, { post }: PostPlan, remarks: Set<string>): TimelineEntry[] {
  const found = isPostFinished(post) ? [] : post.jfr.filter((id) => !before.jfr.includes(id));
  const entries: TimelineEntry[] = found.map((id) => ({
    hva: 'FUNNET',
    tekst: `Found oppgave ${id} (JFR), which is open`,
    oppgaveId: id,
  }));
  if (found.length > 0 && post.jfr.length > 1)
    entries.push({
      hva: 'DOBBEL',
      tekst: `More than one JFR is open: ${inWords(post.jfr.map((id) => `oppgave ${id}`))}`,
    });
  return [...entries, ...remarkEntries(remarks)];
}
