import type { FlowOverview } from '../api/flows';
import type { PersonLookUp, SearchByPerson } from '../api/person';
import type { DriftApiRoute } from '../api/route';
import type { HttpClient } from '../clients/http';
import type { CoreSettings } from '../config/core';
import type { IsoDate } from '../domain/dates';
import type { Clock, FlowName } from '../domain/flow-names';
import type { FlowKafkaIntake } from '../ingest/source';
import type { FailingWorkByCause, StuckWorkCounts } from '../domain/problems';
import type { Database, DailyUtfallCount } from '../store/database';
import type { ActivityFailureRecorder } from '../temporal/interceptor';
import type { ScheduledJob } from '../temporal/schedules';
import type { TemporalClient } from '../temporal/temporal';
import type { TemporalTaskQueue } from '../temporal/workers';

/** What the service gives each flow. */
export interface SharedServices {
  settings: CoreSettings;
  db: Database;
  temporal: TemporalClient;
  clock: Clock;
  /** A client for a NAV service, with Entra ID tokens for its scope. */
  http: (service: string, url: string, scope: string) => HttpClient;
  /** Work that was due before this instant is overdue. */
  overdueBefore: () => Date;
}

/** What a flow gives the service. */
export interface FlowDefinition {
  name: FlowName;
  source: FlowKafkaIntake;
  /** Whether it also keeps the oppgaver of søknader in step. */
  withSoknader?: boolean;
  queues: TemporalTaskQueue[];
  /** Schedules besides retention and the replay of dead letters, which every flow has. */
  jobs: ScheduledJob[];
  searchAttributes: string[];
  routes: DriftApiRoute[];
  findPerson: PersonLookUp;
  searches: SearchByPerson[];
  /** Notes in the database what it must know of the settings, and throws a SetupFailure if they do not fit it. */
  checkSetup?(): Promise<void>;
  /** Whether this database has really written to FP-Sak or Oppgave. */
  hasWritten(): Promise<boolean>;
  recordFailure: ActivityFailureRecorder;
  /** Gives late work a workflow that moves. */
  sweep(): Promise<void>;
  /**
   * Signals all work that is due, whatever its workflow is doing, and starts those that are gone. A step that has just
   * seen a pause looks busy, and would fall asleep behind a sweep's back.
   */
  wake(): Promise<void>;
  replay(deadLetterId: number): Promise<void>;
  /** Erases up to about `limit` rows that have been kept long enough, and returns how many. */
  purge(now: Date, limit: number): Promise<number>;
  /** Cheap enough for every scrape. */
  backlog(): Promise<
    Pick<
      FlowOverview,
      'uferdige' | 'feiler' | 'feilerUtenPost' | 'forfalt' | 'doble' | 'utenJfr' | 'behandlinger'
    >
  >;
  /** Also read at every scrape. */
  lastTraffic(): Promise<Pick<FlowOverview, 'sistInn' | 'sistUt'>>;
  failingByCause(): Promise<FailingWorkByCause[]>;
  unexplained(): Promise<StuckWorkCounts>;
  countByDay(fra: Date): Promise<DailyUtfallCount[]>;
  /** Whether traffic is to be expected on this day. */
  isOpenDay: (dato: IsoDate) => boolean;
  totals(): Promise<Pick<FlowOverview, 'status' | 'utfall'>>;
  shadowVerdicts?(): Promise<Pick<FlowOverview, 'enige' | 'avvik' | 'avvikUtenPost'>>;
}
