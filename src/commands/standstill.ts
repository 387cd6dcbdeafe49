import { type FlowState, isPaused } from '../domain/flow-state';
import { Failure } from '../runtime/failure';

/** A flow can be handed back to the old application only while it does nothing, and knows all that it has done. */
export function requireReadyForHandBack(state: FlowState): void {
  if (!isPaused(state))
    throw new Failure(
      'NOT_PAUSED',
      `pause ${state.flyt} first, or it will do work that the old application does not know of`,
    );
  if (state.pauses.some(({ cause }) => cause === 'RESTORE'))
    throw new Failure(
      'RESTORED',
      'the database does not know what was done since its backup. Finish the restore first',
    );
}
