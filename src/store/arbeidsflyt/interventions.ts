// The changes that drift can make to a journalpost or a behandling.

import { setBehandlingStopped } from '../../domain/arbeidsflyt/behandling/transitions';
import { type BehandlingState, isBehandlingStopped } from '../../domain/arbeidsflyt/behandling/state';
import {
  liftJournalpostStop,
  withPostStoppedByDrift,
} from '../../domain/arbeidsflyt/journalpost/transitions';
import { isJournalpostFinished, type JournalpostState } from '../../domain/arbeidsflyt/journalpost/state';
import type { RecipientTimelineEntry } from '../../domain/arbeidsflyt/common/timeline';
import type { Sql } from '../database';
import { enqueueInboxMessages } from './inbox';
import type { StoredRecipientState } from './stored';

export interface DriftIntervention<State> {
  /** The kind of line that it leaves in the timeline, and that line's text. */
  hva: 'STOPP' | 'SYNKRONISER';
  tekst: string;
  /** Null if it does not apply to this state. */
  change(state: State): State | null;
}

/** A post that we have never seen can be stopped, since closing its JFR would adopt it. */
export const stopJournalpostIntervention: DriftIntervention<JournalpostState> = {
  hva: 'STOPP',
  tekst: 'Drift stopped tracking it',
  change: (post) => (isJournalpostFinished(post) ? null : withPostStoppedByDrift(post)),
};

export const synchroniseJournalpostIntervention: DriftIntervention<JournalpostState> = {
  hva: 'SYNKRONISER',
  tekst: 'Drift asked to track and reconcile it',
  change: liftJournalpostStop,
};

export const stopBehandlingIntervention: DriftIntervention<BehandlingState> = {
  hva: 'STOPP',
  tekst: 'Drift said that its søknader are to get no oppgave, and that none is to be moved',
  change(behandling) {
    const stopped = setBehandlingStopped(behandling, true);
    return isBehandlingStopped(stopped) ? stopped : null;
  },
};

export const synchroniseBehandlingIntervention: DriftIntervention<BehandlingState> = {
  hva: 'SYNKRONISER',
  tekst: 'Drift asked to reconcile it',
  change: (behandling) => setBehandlingStopped(behandling, false),
};

/** The recipient must have been locked and loaded in the same transaction. Returns whether the intervention applied. */
export async function applyDriftIntervention<State>(
  transaction: Sql,
  stored: StoredRecipientState<State>,
  intervention: DriftIntervention<State>,
  by: Pick<RecipientTimelineEntry, 'utfoertAv' | 'begrunnelse'>,
): Promise<boolean> {
  const { hva, tekst } = intervention;
  const changed = intervention.change(stored.state);
  if (!changed) return false;
  await stored.save(changed, { lines: [{ hva, tekst, ...by }] });
  if (hva === 'SYNKRONISER')
    await enqueueInboxMessages(
      transaction,
      [{ mottaker: stored.id, melding: { kind: 'synkroniser' } }],
      stored.clock(),
    );
  return true;
}
