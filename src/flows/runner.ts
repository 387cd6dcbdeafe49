import { upkeepActivities } from '../activities/upkeep';
import type { FlytDrift, Oversikt } from '../api/flyter';
import { kafkaConnection } from '../config/core';
import type { Flyt } from '../domain/flyt';
import { FlowConsumer } from '../kafka/consumer';
import { countDeadLetters, park } from '../store/dead-letters';
import { erPauset, foerstStartet, registerFlyt } from '../store/flyt';
import { explain } from '../runtime/failure';
import { log } from '../telemetry/log';
import { metrics, scraped } from '../telemetry/metrics';
import { repeat, untilStopped } from '../runtime/supervise';
import { ensureSchedule, every, nightly } from '../temporal/schedules';
import { ensureSearchAttributes } from '../temporal/search-attributes';
import { runWorker } from '../temporal/workers';
import type { Core, Flow } from './flow';

/** Runs one flow: its consumer, its workers and its sweep. */
export class FlowRunner implements FlytDrift {
  readonly name: Flyt;
  private consumer?: FlowConsumer;

  constructor(
    private readonly core: Core,
    private readonly flow: Flow,
  ) {
    this.name = flow.name;
  }

  /** Needs a migrated database. `prepared` resolves once a new consumer group's start is settled. */
  async start(stop: AbortSignal): Promise<{ prepared: Promise<void>; stopped: Promise<unknown> }> {
    const { core, flow, name } = this;
    const { settings, db, temporal, clock } = core;
    const groupId = `${settings.KAFKA_GROUP_ID}-${name}`;
    const firstStart = await foerstStartet(db.sql, groupId, clock());
    await registerFlyt(db.sql, name, settings.START_PAUSED, firstStart);

    const consumer = (this.consumer = new FlowConsumer({
      flyt: name,
      connection: kafkaConnection(settings),
      groupId,
      sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT,
      start: settings.KAFKA_START === 'latest' ? firstStart : settings.KAFKA_START,
      source: flow.source,
      park: (rejections) => park(db.sql, name, rejections),
    }));
    // A sweep that never succeeds must show as late, and not as absent.
    metrics.lastSweep.setToCurrentTime({ flyt: name });
    metrics.healed.inc({ flyt: name }, 0);
    const upkeep = upkeepActivities(db.sql, flow, clock);
    const workers = flow.queues.map((queue) => {
      const activities = { ...queue.activities, ...(queue.name === name && upkeep) };
      return runWorker(temporal.settings, flow, { ...queue, activities }, stop);
    });
    const sweeps = repeat(`The ${name} sweep`, settings.SWEEP_INTERVAL, stop, () => this.sweep());
    return {
      prepared: consumer.prepared,
      stopped: Promise.all([consumer.run(stop), ...workers, untilStopped(sweeps, stop)]),
    };
  }

  /** On a plain timer and not a Schedule, since it must also mend a Temporal that has lost everything. */
  private async sweep(): Promise<void> {
    const { temporal, settings } = this.core;
    await ensureSearchAttributes(temporal, this.flow.searchAttributes);
    await this.flow.sweep();
    const jobs = [
      { name: 'retention', workflowType: 'RetentionWorkflow', spec: nightly(3, 30) },
      { name: 'dead-letters', workflowType: 'DeadLetterWorkflow', spec: every(settings.SCHEDULER_INTERVAL) },
      ...this.flow.jobs,
    ];
    for (const job of jobs) await ensureSchedule(temporal, this.name, job);
    metrics.lastSweep.setToCurrentTime({ flyt: this.name });
  }

  resume(): void {
    this.flow
      .sweep()
      .catch((error: unknown) => log.warn(explain(error), 'Paused work resumes at the next sweep'));
  }

  liveness(): string[] {
    return (this.consumer?.stalled ?? []).map(
      (partition) => `${partition} has records waiting and is not being read`,
    );
  }

  async oversikt(): Promise<Oversikt> {
    const [state, counts] = await Promise.all([this.state(), this.flow.counts()]);
    return { ...state, ...counts, lag: this.consumer?.lag ?? [] };
  }

  /** Reads the figures for a scrape, and returns what sets them. */
  async measure(): Promise<() => void> {
    const flyt = this.name;
    const state = await this.state().catch(() => undefined);
    return () => {
      for (const { lag, ...labels } of this.consumer?.lag ?? []) scraped.lag.set({ flyt, ...labels }, lag);
      if (!state) return;
      scraped.paused.set({ flyt }, Number(state.pauset));
      scraped.unfinished.set({ flyt }, state.uferdige);
      scraped.failing.set({ flyt }, state.feiler);
      scraped.overdue.set({ flyt }, state.forfalt);
      scraped.deadLetters.set({ flyt }, state.deadLetters);
      if (state.doble !== undefined) scraped.duplicateJfr.set({ flyt }, state.doble);
      if (state.utenJfr !== undefined) scraped.withoutJfr.set({ flyt }, state.utenJfr);
    };
  }

  private async state(): Promise<Omit<Oversikt, 'status' | 'utfall' | 'lag'>> {
    const { sql } = this.core.db;
    const [pauset, backlog, deadLetters] = await Promise.all([
      erPauset(sql, this.name),
      this.flow.backlog(),
      countDeadLetters(sql, { flyter: [this.name] }),
    ]);
    return { pauset, ...backlog, deadLetters };
  }
}
