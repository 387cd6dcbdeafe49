import type { FlowStateChange, ReplicaStartSettings } from '../../src/domain/flow-state';
import type { FlowName } from '../../src/domain/flow-names';
import type { Database } from '../../src/store/database';
import { changeFlowState, loadFlowState } from '../../src/store/flow-state';

/** Changes a flow's state as the service does: each step is the real transition. */
export function flowIn(db: Database, flyt: FlowName, clock = () => new Date()) {
  const apply = (event: FlowStateChange, now = clock()) =>
    db.transaction((sql) => changeFlowState(sql, flyt, event, now));
  const usual = {
    group: `test-${flyt}`,
    shadow: false,
    startPaused: false,
    withSoknader: flyt === 'arbeidsflyt',
  };
  const start = (settings: Partial<ReplicaStartSettings> = {}, now?: Date) =>
    apply({ kind: 'start', ...usual, ...settings }, now);
  return {
    apply,
    start,
    state: () => loadFlowState(db.sql, flyt),
    pause: () => apply({ kind: 'pause', pausedBy: 'Z990001', reason: null }),
    continue: () => apply({ kind: 'continue', recordsToReread: 0 }),
    restore: () => apply({ kind: 'restore' }),
    /** Forgets the state, and starts the flow for the first time at the given instant. */
    async startAnew(at = new Date(0), settings?: Partial<ReplicaStartSettings>) {
      await db.sql('DELETE FROM flyt WHERE navn = $1', [flyt]);
      await start(settings, at);
    },
  };
}
