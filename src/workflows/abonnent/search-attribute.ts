import { defineSignal } from '@temporalio/workflow';
import type { Utfall, WaitReason } from '../../domain/abonnent/hendelse';

/** What a HendelseWorkflow shows in Temporal's lists. A wait or a failure stands until the step has gone through. */
export type Tilstand = WaitReason | 'FEILER' | Utfall;

export const TILSTAND = { name: 'Tilstand', type: 'KEYWORD' } as const;

/** Temporal retries an activity without telling its workflow, so the attempt that failed does. */
export const failingSignal = defineSignal('feiler');
