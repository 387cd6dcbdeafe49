import type { Overview } from '../api/flows';
import type { FindPerson, PersonSearch } from '../api/person';
import type { Route } from '../api/route';
import type { Http } from '../clients/http';
import type { CoreSettings } from '../config/core';
import type { IsoDate } from '../domain/dates';
import type { Clock, FlowName } from '../domain/flow-names';
import type { FlowSource } from '../ingest/source';
import type { Failing, Unexplained } from '../domain/problems';
import type { Database, DayCount } from '../store/database';
import type { FailureRecorder } from '../temporal/interceptor';
import type { Job } from '../temporal/schedules';
import type { Temporal } from '../temporal/temporal';
import type { TaskQueue } from '../temporal/workers';

/** What the service gives each flow. */
export interface Core {
  settings: CoreSettings;
  db: Database;
  temporal: Temporal;
  clock: Clock;
  /** A client for a NAV service, with Entra ID tokens for its scope. */
  http: (service: string, url: string, scope: string) => Http;
  /** Work that was due before this instant is overdue. */
  overdueBefore: () => Date;
}

/** What a flow gives the service. */
export interface Flow {
  name: FlowName;
  source: FlowSource;
  /** Whether it also keeps the oppgaver of søknader in step. */
  withSoknader?: boolean;
  queues: TaskQueue[];
  /** Schedules besides retention and the replay of dead letters, which every flow has. */
  jobs: Job[];
  searchAttributes: string[];
  routes: Route[];
  findPerson: FindPerson;
  searches: PersonSearch[];
  /** Notes in the database what it must know of the settings, and throws a SetupFailure if they do not fit it. */
  checkSetup?(): Promise<void>;
  /** Whether this database has really written to FP-Sak or Oppgave. */
  hasWritten(): Promise<boolean>;
  recordFailure: FailureRecorder;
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
      Overview,
      'uferdige' | 'feiler' | 'feilerUtenPost' | 'forfalt' | 'doble' | 'utenJfr' | 'behandlinger'
    >
  >;
  /** Also read at every scrape. */
  lastTraffic(): Promise<Pick<Overview, 'sistInn' | 'sistUt'>>;
  failingByCause(): Promise<Failing[]>;
  unexplained(): Promise<Unexplained>;
  countByDay(fra: Date): Promise<DayCount[]>;
  /** Whether traffic is to be expected on this day. */
  isOpenDay: (dato: IsoDate) => boolean;
  totals(): Promise<Pick<Overview, 'status' | 'utfall'>>;
  shadowVerdicts?(): Promise<Pick<Overview, 'enige' | 'avvik' | 'avvikUtenPost'>>;
}
