import type { FlowOverview } from '../api/flows';
import { workingDaysBetweenUpToFive } from '../domain/dates';
import { type FlowState, isPaused } from '../domain/flow-state';
import type { FailingWorkByCause } from '../domain/problems';
import type { PartitionLag } from '../kafka/progress';
import { countDeadLetters } from '../store/dead-letters';
import { loadFlowState } from '../store/flow-state';
import { type IntakeState, loadIntakeState } from '../store/kafka-positions';
import { scrapeTimeGauges } from '../telemetry/metrics';
import type { SharedServices, FlowDefinition } from './flow';

/** What the overview and the metrics both tell of a flow. */
type Figures = Omit<FlowOverview, 'status' | 'utfall' | 'lag' | 'nede' | 'problemer'> &
  IntakeState & { state: FlowState; failing: FailingWorkByCause[] };

export async function readFlowStatistics(
  { db: { sql } }: SharedServices,
  flow: FlowDefinition,
): Promise<Figures> {
  const [state, intake, backlog, traffic, deadLetters, failing] = await Promise.all([
    loadFlowState(sql, flow.name),
    loadIntakeState(sql, flow.name),
    flow.backlog(),
    flow.lastTraffic(),
    countDeadLetters(sql, { flyter: [flow.name] }),
    flow.failingByCause(),
  ]);
  return { state, ...describeState(state), ...intake, ...backlog, ...traffic, deadLetters, failing };
}

function describeState(
  state: FlowState,
): Pick<FlowOverview, 'pauset' | 'pause' | 'pauser' | 'shadow' | 'etterSkygge' | 'spoltTilbake'> {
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
export function setFlowGauges(
  flow: FlowDefinition,
  lags: PartitionLag[],
  figures: Figures | undefined,
  now: Date,
): void {
  const flyt = flow.name;
  for (const { lag, ...labels } of lags) scrapeTimeGauges.lag.set({ flyt, ...labels }, lag);
  if (!figures) return;
  scrapeTimeGauges.paused.set({ flyt }, Number(figures.pauset));
  scrapeTimeGauges.shadow.set({ flyt }, Number(figures.shadow));
  scrapeTimeGauges.unfinished.set({ flyt }, figures.uferdige);
  scrapeTimeGauges.failing.set({ flyt }, figures.feiler + (figures.feilerUtenPost ?? 0));
  // What follows a cause's code can differ from one failure to the next, and so cannot be a label.
  for (const { aarsak, antall } of figures.failing)
    scrapeTimeGauges.failingByCause.inc({ flyt, cause: aarsak.replace(/:.*/s, '') }, antall);
  scrapeTimeGauges.overdue.set({ flyt }, figures.forfalt);
  scrapeTimeGauges.deadLetters.set({ flyt }, figures.deadLetters);
  scrapeTimeGauges.lost.set({ flyt }, figures.tapt);
  scrapeTimeGauges.rewound.set({ flyt }, (figures.spoltTilbake?.getTime() ?? 0) / 1000);
  if (figures.doble !== undefined) scrapeTimeGauges.duplicateJfr.set({ flyt }, figures.doble);
  if (figures.utenJfr !== undefined) scrapeTimeGauges.withoutJfr.set({ flyt }, figures.utenJfr);
  for (const [state, count] of Object.entries(figures.behandlinger ?? {}))
    scrapeTimeGauges.behandlinger.set({ flyt, state }, count);
  for (const [direction, days] of Object.entries(daysWithoutTraffic(flow, figures, now))) {
    scrapeTimeGauges.quietDays.set({ flyt, direction }, days);
  }
}

export function daysWithoutTraffic(
  flow: FlowDefinition,
  figures: Figures,
  now: Date,
): Record<'in' | 'out', number> {
  const since = (last: Date | null): number =>
    workingDaysBetweenUpToFive(last ?? figures.state.watermarks.firstStart ?? now, now, flow.isOpenDay);
  return { in: since(figures.sistInn), out: since(figures.sistUt) };
}
