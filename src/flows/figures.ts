import type { Overview } from '../api/flows';
import { quietDays } from '../domain/dates';
import { type FlowState, isPaused } from '../domain/flow-state';
import type { Failing } from '../domain/problems';
import type { PartitionLag } from '../kafka/progress';
import { countDeadLetters } from '../store/dead-letters';
import { loadFlowState } from '../store/flow-state';
import { type IntakeState, loadIntake } from '../store/kafka-positions';
import { scraped } from '../telemetry/metrics';
import type { Core, Flow } from './flow';

/** What the overview and the metrics both tell of a flow. */
type Figures = Omit<Overview, 'status' | 'utfall' | 'lag' | 'nede' | 'problemer'> &
  IntakeState & { state: FlowState; failing: Failing[] };

export async function readFigures({ db: { sql } }: Core, flow: Flow): Promise<Figures> {
  const [state, intake, backlog, traffic, deadLetters, failing] = await Promise.all([
    loadFlowState(sql, flow.name),
    loadIntake(sql, flow.name),
    flow.backlog(),
    flow.lastTraffic(),
    countDeadLetters(sql, { flyter: [flow.name] }),
    flow.failingByCause(),
  ]);
  return { state, ...describeState(state), ...intake, ...backlog, ...traffic, deadLetters, failing };
}

function describeState(
  state: FlowState,
): Pick<Overview, 'pauset' | 'pause' | 'pauser' | 'shadow' | 'etterSkygge' | 'spoltTilbake'> {
  const pauser = state.pauses.map(({ pausedBy, since, reason }) => ({
    utfoertAv: pausedBy,
    siden: since,
    begrunnelse: reason,
  }));
  return {
    pauset: isPaused(state),
    pause: pauser.at(-1) ?? null,
    pauser,
    shadow: state.mode === 'SHADOW',
    etterSkygge: state.mode === 'AWAITING_TAKE_OVER',
    spoltTilbake: state.watermarks.restored ?? null,
  };
}

/** Without `figures`, as when the database is down, their gauges stay absent. */
export function setGauges(flow: Flow, lags: PartitionLag[], figures: Figures | undefined, now: Date): void {
  const flyt = flow.name;
  for (const { lag, ...labels } of lags) scraped.lag.set({ flyt, ...labels }, lag);
  if (!figures) return;
  scraped.paused.set({ flyt }, Number(figures.pauset));
  scraped.shadow.set({ flyt }, Number(figures.shadow));
  scraped.unfinished.set({ flyt }, figures.uferdige);
  scraped.failing.set({ flyt }, figures.feiler + (figures.feilerUtenPost ?? 0));
  // What follows a cause's code can differ from one failure to the next, and so cannot be a label.
  for (const { aarsak, antall } of figures.failing)
    scraped.failingByCause.inc({ flyt, cause: aarsak.replace(/:.*/s, '') }, antall);
  scraped.overdue.set({ flyt }, figures.forfalt);
  scraped.deadLetters.set({ flyt }, figures.deadLetters);
  scraped.lost.set({ flyt }, figures.tapt);
  scraped.rewound.set({ flyt }, (figures.spoltTilbake?.getTime() ?? 0) / 1000);
  if (figures.doble !== undefined) scraped.duplicateJfr.set({ flyt }, figures.doble);
  if (figures.utenJfr !== undefined) scraped.withoutJfr.set({ flyt }, figures.utenJfr);
  for (const [state, count] of Object.entries(figures.behandlinger ?? {}))
    scraped.behandlinger.set({ flyt, state }, count);
  for (const [direction, days] of Object.entries(quietDaysOf(flow, figures, now))) {
    scraped.quietDays.set({ flyt, direction }, days);
  }
}

export function quietDaysOf(flow: Flow, figures: Figures, now: Date): Record<'in' | 'out', number> {
  const since = (last: Date | null): number =>
    quietDays(last ?? figures.state.watermarks.firstStart ?? now, now, flow.isOpenDay);
  return { in: since(figures.sistInn), out: since(figures.sistUt) };
}
