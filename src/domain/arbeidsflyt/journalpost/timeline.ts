import type { PostFacts } from '../shared/messages';
import { remarkEntries, type TimelineEntry } from '../shared/timeline';
import type { PostPlan } from './reconcile';
import { isPostFinished, type Post } from './state';

export function messageEntry({ status, tema, enhet }: PostFacts): TimelineEntry {
  const told = [status && `status ${status}`, tema && `tema ${tema}`, enhet && `enhet ${enhet}`].filter(
    Boolean,
  );
  return { hva: 'MELDING', tekst: `An event says ${told.join(', ') || 'nothing of status, tema or enhet'}` };
}

/** The open JFRs that a decision has found, and its remarks. */
export function planEntries(before: Post, { post }: PostPlan, remarks: Set<string>): TimelineEntry[] {
  const found = isPostFinished(post) ? [] : post.jfr.filter((id) => !before.jfr.includes(id));
  const entries: TimelineEntry[] = found.map((id) => ({
    hva: 'FUNNET',
    tekst: `JFR ${id} is open`,
    oppgaveId: id,
  }));
  if (found.length > 0 && post.jfr.length > 1)
    entries.push({ hva: 'DOBBEL', tekst: `More than one JFR is open: ${post.jfr.join(', ')}` });
  return [...entries, ...remarkEntries(remarks)];
}
