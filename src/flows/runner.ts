import { purgeAndReplayActivities } from '../activities/upkeep';
import type { FlowForDriftApi, FlowOverview } from '../api/flows';
import { kafkaConnectionFromSettings } from '../config/core';
import type { ReplicaStartSettings } from '../domain/flow-state';
import type { FlowName } from '../domain/flow-names';
import { diagnoseFlowProblems } from '../domain/problems';
import { FlowConsumer } from '../kafka/consumer';
import { subscribedTopics } from '../kafka/types';
import { safeErrorMessage, FatalSetupFailure } from '../runtime/failure';
import {
  retryUntilSuccess,
  repeatUntilStopped,
  sleepUnlessStopped,
  waitUnlessStopped,
} from '../runtime/supervise';
import type { DailyUtfallCount } from '../store/database';
import { countDeadLettersByCause, parkDeadLetters } from '../store/dead-letters';
import { changeFlowState } from '../store/flow-state';
import { kafkaPositionStore, releaseUnusedKafkaPositions } from '../store/kafka-positions';
import { databaseId } from '../store/database-id';
import { metrics } from '../telemetry/metrics';
import {
  ensureTemporalSchedule,
  intervalSchedule,
  lastScheduleSuccessTime,
  nightlySchedule,
  scheduleIdOf,
} from '../temporal/schedules';
import { ensureSearchAttributes } from '../temporal/search-attributes';
import { runTemporalWorker } from '../temporal/workers';
import { readFlowStatistics, setFlowGauges, daysWithoutTraffic } from './figures';
import type { SharedServices, FlowDefinition } from './flow';

const RETENTION = { name: 'retention', workflowType: 'RetentionWorkflow', spec: nightlySchedule(3, 30) };

/** How long the start waits for the namespace to be prepared. A Temporal that is down does not hold up intake. */
const TEMPORAL_PATIENCE_MS = 5000;

/** With the deadline of a call, this lets an outage show within 30 seconds. */
const TEMPORAL_WATCH_MS = 10_000;

/** Runs one flow: its consumer, its workers and its sweep. */
export class FlowRunner implements FlowForDriftApi {
  readonly name: FlowName;
  private consumer?: FlowConsumer;
  /** Until the flow has started, it counts as stopped. */
  private stop = AbortSignal.abort();
  /** Why this replica could not use Temporal when it last looked, or null. */
  private temporalFailure: string | null = null;
  /** By task queue: why its worker is not running, or null. */
  private readonly workers = new Map<string, string | null>();

  constructor(
    private readonly core: SharedServices,
    private readonly flow: FlowDefinition,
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
      throw new FatalSetupFailure(
        'HAS_WRITTEN',
        `SHADOW=true is refused, since ${name} has really written from this database`,
      );
    }
    await Promise.race([
      this.prepareNamespace().catch(onlySetupFailures),
      sleepUnlessStopped(TEMPORAL_PATIENCE_MS, stop),
    ]);

    const group = `${settings.KAFKA_GROUP_ID}-${name}`;
    const start: ReplicaStartSettings = {
      kind: 'start',
      group,
      shadow: settings.SHADOW,
      startPaused: settings.START_PAUSED,
      withSoknader: flow.withSoknader ?? false,
    };
    const { watermarks } = await db.transaction((sql) => changeFlowState(sql, name, start, clock()));
    const firstStartInGroup = watermarks[`firstStartInGroup:${group}`] as Date;
    await releaseUnusedKafkaPositions(db.sql, name, group, subscribedTopics(flow.source));
    const consumer = (this.consumer = new FlowConsumer({
      flyt: name,
      connection: kafkaConnectionFromSettings(settings),
      groupId: group,
      sessionTimeoutMs: settings.KAFKA_SESSION_TIMEOUT,
      start: settings.KAFKA_START === 'latest' ? firstStartInGroup : settings.KAFKA_START,
      source: flow.source,
      positions: kafkaPositionStore(db, group, async (sql) => {
        // The backup may be from before this replica's start, such as when the flow was a shadow.
        await changeFlowState(sql, name, start, clock());
        await changeFlowState(sql, name, { kind: 'restore' }, clock());
      }),
      park: (rejections) => parkDeadLetters(db.sql, name, rejections),
    }));
    // A sweep that never succeeds must show as late, and not as absent.
    metrics.lastSweep.setToCurrentTime({ flyt: name });
    metrics.healed.inc({ flyt: name }, 0);
    for (const topic of subscribedTopics(flow.source))
      for (const result of ['handled', 'parked']) metrics.records.inc({ flyt: name, topic, result }, 0);
    const watching = repeatUntilStopped(`Checking Temporal for ${name}`, TEMPORAL_WATCH_MS, stop, () =>
      this.checkTemporal(),
    );
    return {
      checked: consumer.checked,
      stopped: Promise.all([
        consumer.run(stop),
        this.work(consumer, stop),
        waitUnlessStopped(watching, stop),
      ]),
    };
  }

  /** Runs the workers and the sweep, once the namespace is known to be this database's, and the database has been checked. */
  private async work(consumer: FlowConsumer, stop: AbortSignal): Promise<void> {
    const { core, flow, name } = this;
    const claiming = retryUntilSuccess(`Claiming the Temporal namespace for ${name}`, stop, () =>
      this.claimNamespace().catch((error: unknown) => {
        this.reportWorkers(`${safeErrorMessage(error)}. Check TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE`);
        throw error;
      }),
    );
    await waitUnlessStopped(claiming, stop);
    this.reportWorkers('waiting for Kafka, to check that the database is not behind it');
    await waitUnlessStopped(consumer.checked, stop);
    if (stop.aborted) return;
    this.reportWorkers('starting');

    const upkeep = purgeAndReplayActivities(core.db.sql, flow, core.clock);
    const workers = flow.queues.map((queue) => {
      const activities = eachPrecededBy(() => consumer.confirmDatabase(), {
        ...queue.activities,
        ...(queue.name === name && upkeep),
      });
      return runTemporalWorker(core.temporal, flow, { ...queue, activities }, stop, (problem) =>
        this.reportWorkers(problem, [queue]),
      );
    });
    const sweeps = repeatUntilStopped(`The ${name} sweep`, core.settings.SWEEP_INTERVAL, stop, () =>
      this.sweep(),
    );
    await Promise.all([...workers, waitUnlessStopped(sweeps, stop)]);
  }

  private async claimNamespace(): Promise<void> {
    await ensureTemporalSchedule(
      this.core.temporal,
      this.name,
      RETENTION,
      await databaseId(this.core.db.sql),
    );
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
      this.temporalFailure = safeErrorMessage(error);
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
      {
        name: 'dead-letters',
        workflowType: 'DeadLetterWorkflow',
        spec: intervalSchedule(settings.SCHEDULER_INTERVAL),
      },
      ...this.flow.jobs,
    ];
    for (const job of jobs) await ensureTemporalSchedule(temporal, flyt, job);
    for (const schedule of [RETENTION, ...jobs].map((job) => scheduleIdOf(flyt, job))) {
      metrics.lastScheduled.set(
        { flyt, schedule },
        (await lastScheduleSuccessTime(temporal, schedule)).getTime() / 1000,
      );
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
    void retryUntilSuccess(`Waking the work of ${this.name}`, this.stop, async () => {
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

  async oversikt(withTotals: boolean): Promise<FlowOverview> {
    const [figures, totals, verdicts, unexplained, parked, hindrance] = await Promise.all([
      readFlowStatistics(this.core, this.flow),
      withTotals ? this.flow.totals() : {},
      this.flow.shadowVerdicts?.(),
      this.flow.unexplained(),
      countDeadLettersByCause(this.core.db.sql, this.name),
      this.core.db.hindrance(),
    ]);
    const { lag = [], failure = null, standsStill = false } = this.consumer ?? {};
    const found = diagnoseFlowProblems({
      ...figures,
      pausedByRestore: figures.state.pauses.some(({ cause }) => cause === 'RESTORE'),
      consumer: { lag, failure, standsStill },
      databaseFailure: hindrance?.message ?? null,
      temporalFailure: this.temporalFailure,
      workersDown: this.workersDown(),
      quietDays: daysWithoutTraffic(this.flow, figures, this.core.clock()),
      unexplained,
      parked,
    });
    return { ...figures, ...totals, ...verdicts, lag, nede: this.down(), problemer: found };
  }

  countByDay(fra: Date): Promise<DailyUtfallCount[]> {
    return this.flow.countByDay(fra);
  }

  /** Reads the figures for a scrape, and returns what sets them. */
  async measure(): Promise<() => void> {
    const figures = await readFlowStatistics(this.core, this.flow).catch(() => undefined);
    return () => setFlowGauges(this.flow, this.consumer?.lag ?? [], figures, this.core.clock());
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
  if (error instanceof FatalSetupFailure) throw error;
}
