// The changes that drift can make to a journalpost or a behandling.

import { setStopped } from '../../domain/arbeidsflyt/behandling/transitions';
import { type Behandling, isBehandlingStopped } from '../../domain/arbeidsflyt/behandling/state';
import { liftStop, stopByDrift } from '../../domain/arbeidsflyt/journalpost/transitions';
import { isPostFinished, type Post } from '../../domain/arbeidsflyt/journalpost/state';
import type { TimelineEntry } from '../../domain/arbeidsflyt/shared/timeline';
import type { Sql } from '../database';
import { enqueue } from './inbox';
import type { Stored } from './stored';

export interface Intervention<State> {
  /** The kind of line that it leaves in the timeline, and that line's text. */
  hva: 'STOPP' | 'SYNKRONISER';
  tekst: string;
  /** Null if it does not apply to this state. */
  change(state: State): State | null;
}

/** A post that we have never seen can be stopped, since closing its JFR would adopt it. */
export const stopPost: Intervention<Post> = {
  hva: 'STOPP',
  tekst: 'Drift stopped tracking it',
  change: (post) => (isPostFinished(post) ? null : stopByDrift(post)),
};

export const synchronisePost: Intervention<Post> = {
  hva: 'SYNKRONISER',
  tekst: 'Drift asked to track and reconcile it',
  change: liftStop,
};

export const stopBehandling: Intervention<Behandling> = {
  hva: 'STOPP',
  tekst: 'Drift said that its søknader are to get no oppgave, and that none is to be moved',
  change(behandling) {
    const stopped = setStopped(behandling, true);
    return isBehandlingStopped(stopped) ? stopped : null;
  },
};

export const synchroniseBehandling: Intervention<Behandling> = {
  hva: 'SYNKRONISER',
  tekst: 'Drift asked to reconcile it',
  change: (behandling) => setStopped(behandling, false),
};

/** The recipient must have been locked and loaded in the same transaction. Returns whether the intervention applied. */
export async function intervene<State>(
  transaction: Sql,
  stored: Stored<State>,
  intervention: Intervention<State>,
  by: Pick<TimelineEntry, 'utfoertAv' | 'begrunnelse'>,
): Promise<boolean> {
  const { hva, tekst } = intervention;
  const changed = intervention.change(stored.state);
  if (!changed) return false;
  await stored.save(changed, { lines: [{ hva, tekst, ...by }] });
  if (hva === 'SYNKRONISER')
    await enqueue(transaction, [{ mottaker: stored.id, melding: { kind: 'synkroniser' } }], stored.clock());
  return true;
}
