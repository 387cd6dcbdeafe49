// What is wrong with a flow right now, each with the runbook's advice in short.

export interface Driftsproblem {
  /** The name of the runbook's section, which is also that of the alert. */
  slag: string;
  aarsak: string;
  antall: number;
  raad: string;
}

interface ByCause {
  aarsak: string;
  antall: number;
}

/** What is stuck and is not failing. What fails is told of by its cause, and only so. */
export interface Unexplained {
  forfalt: number;
  utenJfr?: number;
}

interface Partisjon {
  topic: string;
  partition: number;
}

interface Maalinger {
  /** As the replica that answers sees it. */
  consumer: { lag: (Partisjon & { lag: number })[]; failure: string | null; standsStill: boolean };
  holdt: (Partisjon & { aarsak: string })[];
  pausedByRestore: boolean;
  lesesIgjen: number;
  tapt: number;
  taptFra: string[];
  failing: ByCause[];
  parked: ByCause[];
  workersDown: string[];
  pauset: boolean;
  shadow: boolean;
  unexplained: Unexplained;
  doble?: number;
  stille: Record<'in' | 'out', number>;
}

/** The first that fits a failing call's cause. */
const RAAD: [RegExp, string][] = [
  [
    /^BIDRAG_TILGANGSKONTROLL_HTTP_500/,
    "For one post: its JFR's assignee has probably left NAV. Ask the enhet to reassign it.",
  ],
  [
    /_(UNREACHABLE|TIMEOUT|HTTP_5\d\d|HTTP_429|SERVER_ERROR)/,
    'That service is down or overloaded. Nothing is lost, and the calls are retried.',
  ],
  [
    /_(HTTP_40[13]|UNAUTHORIZED|UNAUTHENTICATED)/,
    'Check its access policy, our scope and our client secret. `hendelsesflyt check` tries them.',
  ],
  [/^WRONG_MODE/, 'A replica with another SHADOW is still running. Finish the deploy.'],
];
const ELSE =
  "A changed contract or a bug. Open one: its content has the refusal in the other service's own words.";

function databaseWentBack({ pausedByRestore, lesesIgjen }: Maalinger): Driftsproblem[] {
  if (!pausedByRestore) return [];
  const raad =
    lesesIgjen > 0
      ? `Intake has ${lesesIgjen} records to read again before the flow can be continued.`
      : 'Intake has caught up. Redo what drift did since the backup, such as discards and stops, and continue the flow.';
  const aarsak = 'The database was behind Kafka, as after a restore';
  return [{ slag: 'DatabaseWentBack', aarsak, antall: 1, raad }];
}

/** One for each cause. `antall` is the records that wait behind it, or 1 when that is not known. */
function intakeBehind({ consumer: { lag, failure, standsStill }, holdt }: Maalinger): Driftsproblem[] {
  const problem = (aarsak: string, partisjoner: Partisjon[], raad: string): Driftsproblem => {
    const waiting = lag
      .filter((one) =>
        partisjoner.some(({ topic, partition }) => one.topic === topic && one.partition === partition),
      )
      .reduce((sum, one) => sum + one.lag, 0);
    return { slag: 'IntakeBehind', aarsak, antall: Math.max(waiting, 1), raad };
  };
  const found = [...new Set(holdt.map(({ aarsak }) => aarsak))].map((aarsak) =>
    problem(
      aarsak,
      holdt.filter((one) => one.aarsak === aarsak),
      'Intake needs that service. Kafka keeps the records meanwhile, and they are tried again every second.',
    ),
  );
  if (failure)
    found.push(problem(failure, lag, 'This is so for the replica that answered. It tries again by itself.'));
  if (found.length > 0 || !standsStill) return found;
  return [
    problem(
      'KAFKA_NOT_READ: records are waiting, and no replica is reading them',
      lag,
      "A replica may have died with its partitions, which then move after KAFKA_SESSION_TIMEOUT. If this lasts, see the replicas' logs.",
    ),
  ];
}

export function problemer(tilstand: Maalinger): Driftsproblem[] {
  const { failing, parked, workersDown, pauset, shadow, doble = 0, stille } = tilstand;
  const { forfalt, utenJfr = 0 } = tilstand.unexplained;
  const writes = !pauset && !shadow;
  const found: [slag: string, aarsak: string, antall: number, raad: string][] = [
    [
      'RecordsLost',
      `Dropped from ${tilstand.taptFra.join(', ')} before they were read`,
      tilstand.tapt,
      'They cannot be read again. Ask the producer to send them anew, and then acknowledge the loss.',
    ],
    [
      'WorkOverdue',
      'Overdue',
      pauset ? 0 : forfalt,
      'Temporal is down, or a backlog is passing the rate limit.',
    ],
    [
      'PostsWithoutJfr',
      'Mottatt, without an open JFR',
      writes ? utenJfr : 0,
      "The post's timeline says why. Mend that, and run synkroniser.",
    ],
    ['DuplicateJfr', 'More than one open JFR', doble, 'Ask the enhet to close one.'],
    [
      'NothingReceived',
      'Working days with nothing received',
      stille.in,
      'Check the lag and the TOPIC_ settings.',
    ],
    [
      'NothingSent',
      'Working days with nothing sent',
      writes ? stille.out : 0,
      'See in the chart which utfall has taken over.',
    ],
  ];
  return [
    ...databaseWentBack(tilstand),
    ...intakeBehind(tilstand),
    ...workersDown.map((aarsak) => ({
      slag: 'WorkerDown',
      aarsak,
      antall: 1,
      raad: 'This is so for the replica that answered. It tries again by itself.',
    })),
    ...failing.map((group) => ({
      ...group,
      slag: 'CallsFailing',
      raad: RAAD.find(([cause]) => cause.test(group.aarsak))?.[1] ?? ELSE,
    })),
    ...parked.map((group) => ({
      ...group,
      slag: 'DeadLetters',
      raad: 'Have the cause mended and try again, or tell the producer and delete them.',
    })),
    ...found
      .filter(([, , antall]) => antall > 0)
      .map(([slag, aarsak, antall, raad]) => ({ slag, aarsak, antall, raad })),
  ];
}
