// What is wrong with a flow right now, each with the runbook's advice in short.

export interface FlowProblem {
  /** The name of the runbook's section, and of the alert if it has one. */
  slag: string;
  aarsak: string;
  antall: number;
  raad: string;
  sistFeilet?: Date | null;
}

interface ByCause {
  aarsak: string;
  antall: number;
}

/** Work whose last call failed, with the last time that any of it did. */
export interface FailingWorkByCause extends ByCause {
  sistFeilet: Date | null;
}

/** Work that is stuck although no call fails. Failing work is left out, since it is shown under its cause. */
export interface StuckWorkCounts {
  forfalt: number;
  utenJfr?: number;
}

interface Partition {
  topic: string;
  partition: number;
}

export interface FlowHealthReadings {
  /** This and the next three are as the replica that answers sees them. */
  consumer: { lag: (Partition & { lag: number })[]; failure: string | null; standsStill: boolean };
  databaseFailure: string | null;
  temporalFailure: string | null;
  workersDown: string[];
  held: (Partition & { aarsak: string })[];
  pausedByRestore: boolean;
  lesesIgjen: number;
  tapt: number;
  lostFrom: string[];
  failing: FailingWorkByCause[];
  parked: ByCause[];
  pauset: boolean;
  shadow: boolean;
  unexplained: StuckWorkCounts;
  doble?: number;
  quietDays: Record<'in' | 'out', number>;
}

/** The first pattern that fits a failure's cause gives the advice. */
const ADVICE: [RegExp, string][] = [
  [
    /^DATABASE_25006/,
    'Nothing can be stored. `DB_URL` may lead to a standby, or the instance has been set to read-only. Kafka keeps the records meanwhile.',
  ],
  [
    /^DATABASE_53100/,
    'Nothing can be stored. Give the instance more disk. Kafka keeps the records meanwhile.',
  ],
  [/^DATABASE_42501/, "The database user's grants have changed, as they do in a restore to a new instance."],
  [
    /^DATABASE_(POOL_FULL|57014)/,
    'The database is slow, or a transaction holds a lock. Look in `pg_stat_activity`.',
  ],
  [/^DATABASE_/, "Look at the database. The replicas' log has the statement that failed."],
  [
    /^TEMPORAL_SEARCH_ATTRIBUTE|^TEMPORAL_.*search attribute/,
    'No event can be started until that is mended in the namespace. Kafka keeps the records meanwhile.',
  ],
  [/^TEMPORAL_/, 'Temporal is down or refuses us. Nothing is lost, and the work goes on when it is back.'],
  [
    /^BIDRAG_TILGANGSKONTROLL_HTTP_500/,
    "For one post: its JFR's assignee has probably left NAV. Ask the enhet to reassign it.",
  ],
  [
    /_(UNREACHABLE|TIMEOUT|HTTP_5\d\d|HTTP_429|SERVER_ERROR)/,
    'That service was down or overloaded when it was last called. Nothing is lost, and the calls are retried.',
  ],
  [
    /_(HTTP_40[13]|UNAUTHORIZED|UNAUTHENTICATED)/,
    'Check its access policy, our scope and our client secret. `hendelsesflyt check` tries them.',
  ],
  [
    /^UNKNOWN_TYPE/,
    'The service has been rolled back past this type of event. The events go on when a release that knows it is deployed. That release must also read the records that came meanwhile, as docs/changing.md says.',
  ],
  [/^WRONG_MODE/, 'A replica with another SHADOW is still running. Finish the deploy.'],
];
const OTHERWISE =
  "A changed contract or a bug. Open one: Show content, or Show payload on its dead letter, gives the refusal in the other service's own words.";
const NO_SCHEMA =
  "The registry gives the same answer when our user may not read the schema. If every record is parked, check our ACL for the topic in Aiven's Karapace. They are tried again by themselves.";
const HELD =
  'Intake needs that service. Kafka keeps the records meanwhile, and they are tried again every second.';
const THIS_REPLICA = 'This is so for the replica that answered. It tries again by itself.';

const adviceFor = (cause: string): string =>
  ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ?? OTHERWISE;

/** These come first, since most of the other problems follow from them. */
function surroundings({ databaseFailure, temporalFailure }: FlowHealthReadings): FlowProblem[] {
  return Object.entries({ DatabaseFailing: databaseFailure, TemporalFailing: temporalFailure }).flatMap(
    ([slag, aarsak]) => (aarsak ? { slag, aarsak, antall: 1, raad: adviceFor(aarsak) } : []),
  );
}

function databaseWentBack({ pausedByRestore, lesesIgjen }: FlowHealthReadings): FlowProblem[] {
  if (!pausedByRestore) return [];
  const raad =
    lesesIgjen > 0
      ? `Intake has ${lesesIgjen} records to read again before the flow can be continued.`
      : 'Intake has caught up. Redo what drift did since the backup, such as discards and stops, and continue the flow.';
  const aarsak = 'The database was behind Kafka, as after a restore';
  return [{ slag: 'DatabaseWentBack', aarsak, antall: 1, raad }];
}

/** Gives one problem for each cause. Its count is the records that wait because of it, or 1 when that is not known. */
function intakeBehind({
  consumer: { lag, failure, standsStill },
  held,
  databaseFailure,
}: FlowHealthReadings): FlowProblem[] {
  const problem = (aarsak: string, partitions: Partition[], raad: string): FlowProblem => {
    const waiting = lag
      .filter((one) =>
        partitions.some(({ topic, partition }) => one.topic === topic && one.partition === partition),
      )
      .reduce((sum, one) => sum + one.lag, 0);
    return { slag: 'IntakeBehind', aarsak, antall: Math.max(waiting, 1), raad };
  };
  const found = [...new Set(held.map(({ aarsak }) => aarsak))].map((aarsak) =>
    problem(
      aarsak,
      held.filter((one) => one.aarsak === aarsak),
      HELD,
    ),
  );
  if (failure) found.push(problem(failure, lag, THIS_REPLICA));
  if (found.length > 0 || !standsStill) return found;
  // A replica whose intake is stuck normally stores the cause. It cannot while the database fails, so that failure is
  // given as the cause.
  if (databaseFailure) return [problem(databaseFailure, lag, HELD)];
  return [
    problem(
      'KAFKA_NOT_READ: records are waiting, and no replica is reading them',
      lag,
      "A replica may have died with its partitions, which then move after KAFKA_SESSION_TIMEOUT. If this lasts, see the replicas' logs.",
    ),
  ];
}

export function diagnoseFlowProblems(readings: FlowHealthReadings): FlowProblem[] {
  const { failing, parked, workersDown, pauset, shadow, doble = 0, quietDays } = readings;
  const { forfalt, utenJfr = 0 } = readings.unexplained;
  const causes = surroundings(readings);
  const writes = !pauset && !shadow;
  const found: [slag: string, aarsak: string, antall: number, raad: string][] = [
    [
      'RecordsLost',
      `Dropped from ${readings.lostFrom.join(', ')} before they were read`,
      readings.tapt,
      'They cannot be read again. Ask the producer to send them anew, and then acknowledge the loss.',
    ],
    [
      'WorkOverdue',
      'Overdue',
      pauset ? 0 : forfalt,
      causes.length > 0 || workersDown.length > 0
        ? 'It waits for what is named above.'
        : 'A backlog is passing the rate limit, or workflows are lost and will be replaced by the sweep.',
    ],
    [
      'PostsWithoutJfr',
      'Mottatt, without an open JFR',
      writes ? utenJfr : 0,
      "The post's timeline says why. Mend that, and press Synchronise.",
    ],
    ['DuplicateJfr', 'More than one open JFR', doble, 'Ask the enhet to close one.'],
    [
      'NothingReceived',
      'Working days with nothing received',
      quietDays.in,
      'Check the lag and the TOPIC_ settings.',
    ],
    [
      'NothingSent',
      'Working days with nothing sent',
      writes ? quietDays.out : 0,
      'See in the chart which utfall has taken over.',
    ],
  ];
  return [
    ...causes,
    ...databaseWentBack(readings),
    ...intakeBehind(readings),
    ...workersDown.map((aarsak) => ({
      slag: 'WorkerDown',
      aarsak,
      antall: 1,
      raad: THIS_REPLICA,
    })),
    ...failing.map((group) => ({
      ...group,
      slag: 'CallsFailing',
      raad: adviceFor(group.aarsak),
    })),
    ...parked.map((group) => ({
      ...group,
      slag: 'DeadLetters',
      raad:
        group.aarsak === 'SCHEMA_NOT_FOUND'
          ? NO_SCHEMA
          : 'Have the cause mended and press Replay, or tell the producer and press Delete.',
    })),
    ...found
      .filter(([, , antall]) => antall > 0)
      .map(([slag, aarsak, antall, raad]) => ({ slag, aarsak, antall, raad })),
  ];
}
