import type { Utfall, WaitReason } from '../../domain/abonnent/hendelse';

// What crosses into Temporal and stays in its histories: ids, codes and due times.

export type HendelseWorkflowStep = 'vurder' | 'sorter' | 'send';

export interface WorkflowWait {
  aarsak: WaitReason;
  /** An instant with Oslo's offset, or null for a pause. */
  til: string | null;
  /** How long that is by the clock of the replica that said so, which may be behind Temporal's. */
  leftMs?: number;
}

/** The event has ended, goes on to the next step (`utfall` is null), or must wait and try this step again. */
export type StepResult = { utfall: Utfall | null } | { vent: WorkflowWait };

export type AbonnentActivities = Record<HendelseWorkflowStep, (hendelseId: string) => Promise<StepResult>> & {
  registrerKjoerNaa(hendelseId: string, signalledMs: number): Promise<void>;
  /** For a workflow that was cancelled. */
  forkast(hendelseId: string): Promise<Utfall>;
};
