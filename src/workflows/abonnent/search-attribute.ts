import { defineSignal } from '@temporalio/workflow';
import type { Utfall, WaitReason } from '../../domain/abonnent/hendelse';

/** What a HendelseWorkflow shows in Temporal's lists. A wait or a failure stands until the step has gone through. */
export type StateSearchAttributeValue = WaitReason | 'FEILER' | Utfall;

export const STATE_SEARCH_ATTRIBUTE = { name: 'Tilstand', type: 'KEYWORD' } as const;

/** Temporal retries an activity without telling its workflow, so the attempt that failed does. */
export const activityFailingSignal = defineSignal('feiler');
