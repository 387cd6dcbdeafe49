import { upkeepActivities } from '../activities/upkeep';
import type { OperatedFlow, Overview } from '../api/flows';
import { kafkaConnection } from '../config/core';
import type { Start } from '../domain/flow-state';
import type { FlowName } from '../domain/flow-names';
import { problemsOf } from '../domain/problems';
import { FlowConsumer } from '../kafka/consumer';
import { topicsOf } from '../kafka/types';
import { causeOf, SetupFailure } from '../runtime/failure';
import { persist, repeat, rest, untilStopped } from '../runtime/supervise';
import type { DayCount } from '../store/database';
import { countDeadLettersByCause, park } from '../store/dead-letters';
import { changeFlow } from '../store/flow-state';
import { positionStore, releaseOthers } from '../store/kafka-positions';
import { databaseId } from '../store/database-id';
import { metrics } from '../telemetry/metrics';
import { ensureSchedule, every, lastSuccess, nightly, scheduleIdOf } from '../temporal/schedules';
import { ensureSearchAttributes } from '../temporal/search-attributes';
import { runWorker } from '../temporal/workers';
import { readFigures, setGauges, quietDaysOf } from './figures';
import type { Core, Flow } from './flow';

const RETENTION = { name: 'retention', workflowType: 'RetentionWorkflow', spec: nightly(3, 30) };

/** How long the start waits for the namespace to be prepared. A Temporal that is down does not hold up intake. */
const TEMPORAL_PATIENCE_MS = 5000;

/** With the deadline of a call, this lets an outage show within 30 seconds. */
const TEMPORAL_WATCH_MS = 10_000;

/** Runs one flow: its consumer, its workers and its sweep. */
export class FlowRunner implements OperatedFlow {
  readonly name: FlowName;
  private consumer?: FlowConsumer;
  /** Until the flow has started, it counts as stopped. */
  private stop = AbortSignal.abort();
  /** Why this replica could not use Temporal when it last looked, or null. */
  private temporalFailure: string | null = null;
  /** By task queue: why its worker is not running, or null. */
  private readonly workers = new Map<string, string | null>();

  constructor(
    private readonly core: Core,
    private readonly flow: Flow,
  ) {
    this.name = flow.name;
    this.reportWorkers('starting');
  }

  /** Needs a migrated database. `checked` resolves once that has been compared with Kafka. */
  async start(stop: AbortSignal): Promise<{ checked: Promise<void>; stopped: Promise<unknown> }> {
    const { core, flow, name } = this;
    const { settings, db, clock } = core;
    this.stop = stop;
    await flow.checkSetup?.();
    if (settings.SHADOW && (await flow.hasWritten())) {
      throw new SetupFailure(
        'HAS_WRITTEN',
        `SHADOW=true is refused, since ${name} has really written from this database`,
      );
    }
    await Promise.race([this.prepareNamespace().catch(onlySetupFailures), rest(TEMPORAL_PATIENCE_MS, stop)]);

    const group = `${settings.KAFKA_GROUP_ID}-${name}`;
    const start: Start = {
      kind: 'start',
      group: group,
      shadow: settings.SHADOW,
      startPaused: settings.START_PAUSED,
      withSoknader: flow.withSoknader ?? false,
    };
    const { watermarks } = await db.transaction((sql) => changeFlow(sql, name, start, clock()));
    const firstStartInGroup = watermarks[`firstStartInGroup:${group}`] as Date;
    await releaseOthers(db.sql, name, group, topicsOf(flow.source));
    const consumer = (this.consumer = new FlowConsumer({
      flyt: name,
      connection: kafkaConnection(settings),
      groupId: group,
      sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT,
      start: settings.KAFKA_START === 'latest' ? firstStartInGroup : settings.KAFKA_START,
      source: flow.source,
      positions: positionStore(db, group, async (sql) => {
        // The backup may be from before this replica's start, such as when the flow was a shadow.
        await changeFlow(sql, name, start, clock());
        await changeFlow(sql, name, { kind: 'restore' }, clock());
      }),
      park: (rejections) => park(db.sql, name, rejections),
    }));
    // A sweep that never succeeds must show as late, and not as absent.
    metrics.lastSweep.setToCurrentTime({ flyt: name });
    metrics.healed.inc({ flyt: name }, 0);
    for (const topic of topicsOf(flow.source))
      for (const result of ['handled', 'parked']) metrics.records.inc({ flyt: name, topic, result }, 0);
    const watching = repeat(`Checking Temporal for ${name}`, TEMPORAL_WATCH_MS, stop, () =>
      this.checkTemporal(),
    );
    return {
      checked: consumer.checked,
      stopped: Promise.all([consumer.run(stop), this.work(consumer, stop), untilStopped(watching, stop)]),
    };
  }

  /** Runs the workers and the sweep, once the namespace is known to be this database's, and the database has been checked. */
  private async work(consumer: FlowConsumer, stop: AbortSignal): Promise<void> {
    const { core, flow, name } = this;
    const claiming = persist(`Claiming the Temporal namespace for ${name}`, stop, () =>
      this.claimNamespace().catch((error: unknown) => {
        this.reportWorkers(`${causeOf(error)}. Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE`);
        throw error;
      }),
    );
    await untilStopped(claiming, stop);
    this.reportWorkers('waiting for Kafka, to check that the database is not behind it');
    await untilStopped(consumer.checked, stop);
    if (stop.aborted) return;
    this.reportWorkers('starting');

    const upkeep = upkeepActivities(core.db.sql, flow, core.clock);
    const workers = flow.queues.map((queue) => {
      const activities = eachPrecededBy(() => consumer.confirmDatabase(), {
        ...queue.activities,
        ...(queue.name === name && upkeep),
      });
      return runWorker(core.temporal, flow, { ...queue, activities }, stop, (problem) =>
        this.reportWorkers(problem, [queue]),
      );
    });
    const sweeps = repeat(`The ${name} sweep`, core.settings.SWEEP_INTERVAL, stop, () => this.sweep());
    await Promise.all([...workers, untilStopped(sweeps, stop)]);
  }

  private async claimNamespace(): Promise<void> {
    await ensureSchedule(this.core.temporal, this.name, RETENTION, await databaseId(this.core.db.sql));
  }

  /** Intake cannot start a workflow until its search attributes are registered. */
  private async prepareNamespace(): Promise<void> {
    await this.claimNamespace();
    await this.checkTemporal();
  }

  /** It also registers the search attributes again in a Temporal that has lost them. */
  private async checkTemporal(): Promise<void> {
    try {
      await this.core.temporal.ping();
      await ensureSearchAttributes(this.core.temporal, this.flow.searchAttributes);
      this.temporalFailure = null;
    } catch (error) {
      this.temporalFailure = causeOf(error);
      throw error;
    }
  }

  /** The sweep runs on a plain timer and not a Schedule, since it must also mend a Temporal that has lost everything. */
  private async sweep(): Promise<void> {
    const { temporal, settings } = this.core;
    const flyt = this.name;
    await this.claimNamespace();
    await this.flow.sweep();
    const jobs = [
      { name: 'dead-letters', workflowType: 'DeadLetterWorkflow', spec: every(settings.SCHEDULER_INTERVAL) },
      ...this.flow.jobs,
    ];
    for (const job of jobs) await ensureSchedule(temporal, flyt, job);
    for (const schedule of [RETENTION, ...jobs].map((job) => scheduleIdOf(flyt, job))) {
      metrics.lastScheduled.set({ flyt, schedule }, (await lastSuccess(temporal, schedule)).getTime() / 1000);
    }
    metrics.lastSweep.setToCurrentTime({ flyt });
  }

  private reportWorkers(problem: string | null, queues = this.flow.queues): void {
    for (const { name: queue } of queues) {
      this.workers.set(queue, problem);
      metrics.workerUp.set({ flyt: this.name, queue }, problem ? 0 : 1);
    }
  }

  async confirmDatabase(): Promise<void> {
    await this.consumer?.confirmDatabase();
  }

  /** Tries until the work is woken. If the replica ends before that, the next replica's sweep finds what waited. */
  wake(): void {
    void persist(`Waking the work of ${this.name}`, this.stop, async () => {
      // An import's events are handed out for waking only once, so none is taken while Temporal is away.
      await this.core.temporal.ping();
      await this.flow.wake();
    });
  }

  liveness(): string[] {
    return (this.consumer?.stalled ?? []).map(
      (partition) => `${partition} has records waiting and is not being read`,
    );
  }

  /** The parts that are not running, each with its reason. */
  down(): string[] {
    const workers = this.workersDown();
    const problem = this.consumer ? (this.consumer.failure ?? this.consumer.problem) : 'starting';
    return problem ? [`The ${this.name} consumer: ${problem}`, ...workers] : workers;
  }

  private workersDown(): string[] {
    return [...this.workers].flatMap(([queue, problem]) =>
      problem ? `The worker on ${queue}: ${problem}` : [],
    );
  }

  async oversikt(withTotals: boolean): Promise<Overview> {
    const [figures, totals, verdicts, unexplained, parked, hindrance] = await Promise.all([
      readFigures(this.core, this.flow),
      withTotals ? this.flow.totals() : {},
      this.flow.shadowVerdicts?.(),
      this.flow.unexplained(),
      countDeadLettersByCause(this.core.db.sql, this.name),
      this.core.db.hindrance(),
    ]);
    const { lag = [], failure = null, standsStill = false } = this.consumer ?? {};
    const found = problemsOf({
      ...figures,
      pausedByRestore: figures.state.pauses.some(({ cause }) => cause === 'RESTORE'),
      consumer: { lag, failure, standsStill },
      databaseFailure: hindrance?.message ?? null,
      temporalFailure: this.temporalFailure,
      workersDown: this.workersDown(),
      quietDays: quietDaysOf(this.flow, figures, this.core.clock()),
      unexplained,
      parked,
    });
    return { ...figures, ...totals, ...verdicts, lag, nede: this.down(), problemer: found };
  }

  countByDay(fra: Date): Promise<DayCount[]> {
    return this.flow.countByDay(fra);
  }

  /** Reads the figures for a scrape, and returns what sets them. */
  async measure(): Promise<() => void> {
    const figures = await readFigures(this.core, this.flow).catch(() => undefined);
    return () => setGauges(this.flow, this.consumer?.lag ?? [], figures, this.core.clock());
  }
}

/** A restore can come at any moment, and no activity may act on a database whose restore has not been noticed. */
function eachPrecededBy(first: () => Promise<void>, activities: object): object {
  const entries = Object.entries(activities) as [string, (...args: unknown[]) => unknown][];
  return Object.fromEntries(
    entries.map(([name, run]) => [name, (...args: unknown[]) => first().then(() => run(...args))]),
  );
}

function onlySetupFailures(error: unknown): void {
  if (error instanceof SetupFailure) throw error;
}
