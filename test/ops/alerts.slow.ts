import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dashboardFile } from '../support/monitoring';
import { manifest } from '../support/nais';
import { scratchFolder } from '../support/stack';

const { spec } = manifest('alerts', 'abonnent');
const rules = spec.groups.flatMap((group) => group.rules);
const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

function promtool(command: string, content: object) {
  writeFileSync(join(folder, 'rules.json'), JSON.stringify(spec));
  writeFileSync(join(folder, 'input.json'), JSON.stringify(content));
  const { status, stdout, stderr, error } = spawnSync('promtool', [command, 'rules', 'input.json'], {
    cwd: folder,
    encoding: 'utf8',
  });
  if (error) throw new Error("promtool is needed: it is in Debian's and Homebrew's prometheus package");
  return status === 0 ? 'passed' : stdout + stderr;
}

const [lag, read] = ['kafka_lag{topic="t",partition="0"}', 'kafka_records_total{result="handled"}'];
const utfall = (name: string) => `utfall_total{type="DOEDFOEDSEL",utfall="${name}"}`;
const quiet = (direction: string) => `quiet_working_days{direction="${direction}"}`;
const failing = (cause: string) => `failing_by_cause{cause="${cause}"}`;
const scheduled = 'schedule_last_success_timestamp_seconds{schedule="s"}';
const answers = (result: string) => `bidrag_answers_total{service="BIDRAG_DOKUMENT",result="${result}"}`;

// Series with one value a minute, in promtool's notation, the minute at which to look, and what the alert says if it fires.
const CASES: [
  alert: string,
  when: string,
  series: Record<string, string>,
  minute: number,
  summary?: string,
][] = [
  [
    'NotReporting',
    'every replica has been gone for a while',
    { paused: '0x5' },
    30,
    'abonnent has 0 replicas that run and reach their database',
  ],
  ['NotReporting', 'a replica is restarted', { paused: '0x5 _x6 0x30' }, 20],
  [
    'IntakeBehind',
    'records wait and none is read',
    { [lag]: '0 3x40', [read]: '9x40' },
    25,
    'abonnent is not keeping up with Kafka. Unread records: at least 3',
  ],
  ['IntakeBehind', 'a flood is being read', { [lag]: '0 90000-1000x40', [read]: '0+1000x40' }, 35],
  [
    'IntakeBehind',
    'one partition has been behind for over an hour',
    { [lag]: '0 3x90', [read]: '0+10x90' },
    80,
    'abonnent is not keeping up with Kafka. Unread records: at least 3',
  ],
  [
    'IntakeBehind',
    'no replica is in the group',
    { kafka_consumer_up: '1 0x20' },
    15,
    'abonnent is not keeping up with Kafka. Replicas that read: 0',
  ],
  [
    'RecordsLost',
    'a topic has dropped some',
    { records_lost: '0 3000000x20' },
    2,
    'abonnent lost records that a topic dropped before they were read. Records: 3000000',
  ],
  ['RecordsLost', 'drift has acknowledged it', { records_lost: '0 3x5 0x20' }, 10],
  [
    'CallsFailing',
    'calls have failed for over half an hour',
    { [failing('PDL_TIMEOUT')]: '2x40' },
    35,
    'abonnent has had failing calls for half an hour. Failing with PDL_TIMEOUT: 2',
  ],
  ['CallsFailing', 'they soon work again', { [failing('PDL_TIMEOUT')]: '2x20 stale' }, 35],
  ['CallsFailing', 'they have failed for 20 minutes', { [failing('PDL_TIMEOUT')]: '2x40' }, 20],
  [
    'CallsFailing',
    'they worked for a while in between',
    { [failing('PDL_TIMEOUT')]: '2x20 stale _x4 2x20' },
    40,
  ],
  [
    'CallsFailing',
    'the outage has changed its cause',
    { [failing('PDL_TIMEOUT')]: '2x20 stale', [failing('PDL_HTTP_503')]: '_x21 5x20' },
    35,
    'abonnent has had failing calls for half an hour. Failing with PDL_HTTP_503: 5',
  ],
  [
    'WorkOverdue',
    'work has been overdue for over an hour',
    { overdue: '1x70', paused: '0x70' },
    65,
    'abonnent has had overdue work for an hour. Overdue: 1',
  ],
  ['WorkOverdue', 'the flow is paused', { overdue: '1x70', paused: '1x70' }, 65],
  [
    'DeadLetters',
    'one is parked',
    { dead_letters: '0 1x10' },
    8,
    'abonnent has parked messages that it could not handle. Dead letters: 1',
  ],
  ['DeadLetters', 'there is none', { dead_letters: '0x10' }, 8],
  [
    'StillPaused',
    'a pause has been forgotten',
    { paused: '1x250', unfinished: '12x250' },
    245,
    'abonnent has been paused for four hours. Unfinished: 12',
  ],
  ['StillPaused', 'a pause is an hour old', { paused: '1x250', unfinished: '12x250' }, 60],
  [
    'StillPaused',
    'nothing waits in a forgotten pause',
    { paused: '1x250', unfinished: '0x250' },
    245,
    'abonnent has been paused for four hours. Unfinished: 0',
  ],
  [
    'SweepFailing',
    'the last sweep is long ago',
    { sweep_last_success_timestamp_seconds: '0x60' },
    45,
    'abonnent does not replace lost workflows. Time since the last whole sweep: 45m 0s',
  ],
  ['SweepFailing', 'it keeps running', { sweep_last_success_timestamp_seconds: '0+60x60' }, 45],
  [
    'NeverInPdl',
    'a type is never confirmed',
    { [utfall('IKKE_I_PDL')]: '0x9 1x9 2x9', [utfall('SENDT')]: '0x29' },
    29,
    'abonnent ends most events of the type DOEDFOEDSEL without PDL ever showing them. In the last three days: 2',
  ],
  [
    'NeverInPdl',
    'most are confirmed',
    { [utfall('IKKE_I_PDL')]: '0x9 1x9 2x9', [utfall('SENDT')]: '0+1x29' },
    29,
  ],
  [
    'WorkerDown',
    'a worker never starts',
    { 'worker_up{queue="q"}': '0x20' },
    15,
    'abonnent has no worker on the task queue q. Replicas that try to start one: 1',
  ],
  ['WorkerDown', 'it is slow to start', { 'worker_up{queue="q"}': '0x3 1x20' }, 15],
  [
    'ScheduleFailing',
    'two nights have passed',
    { [scheduled]: '0x3100' },
    3100,
    'abonnent does not finish the Schedule s. Time since its last whole run: 2d 3h 40m 0s',
  ],
  ['ScheduleFailing', 'one night failed', { [scheduled]: '0x2880 172800x220' }, 3100],
  [
    'DatabaseWentBack',
    'it has just been noticed',
    { rewound_timestamp_seconds: '0x9 600x90' },
    15,
    'abonnent found its database behind Kafka, and is paused until drift continues it. Time since then: 5m 0s',
  ],
  ['DatabaseWentBack', 'that is over an hour ago', { rewound_timestamp_seconds: '0x9 600x90' }, 80],
  ['DatabaseWentBack', 'it never has', { rewound_timestamp_seconds: '0x20' }, 15],
  [
    'NothingReceived',
    'a working day has passed',
    { [quiet('in')]: '1x20' },
    15,
    'abonnent receives nothing. Whole working days without a message: 1',
  ],
  ['NothingReceived', 'only sending is quiet', { [quiet('in')]: '0x20', [quiet('out')]: '1x20' }, 15],
  [
    'NothingSent',
    'a working day has passed',
    { [quiet('out')]: '1x20', paused: '0x20' },
    15,
    'abonnent sends nothing. Whole working days without sending: 1',
  ],
  ['NothingSent', 'the flow is paused', { [quiet('out')]: '1x20', paused: '1x20' }, 15],
  [
    'PostsWithoutJfr',
    'a post stays without one',
    { without_jfr: '1x70', paused: '0x70' },
    65,
    'abonnent has left mottatte journalposter without an open JFR for an hour. Journalposter: 1',
  ],
  ['PostsWithoutJfr', 'it soon gets one', { without_jfr: '1x5 0x65', paused: '0x70' }, 65],
  ['PostsWithoutJfr', 'the flow is paused', { without_jfr: '1x70', paused: '1x70' }, 65],
  [
    'BidragRefusing',
    'every answer is a 404',
    { [answers('refused')]: '0+1x40', [answers('found')]: '0x40' },
    30,
    'arbeidsflyt gets 404 or 403 for most look-ups in BIDRAG_DOKUMENT. Refused in the last hour: 30',
  ],
  ['BidragRefusing', 'most are found', { [answers('refused')]: '0+1x40', [answers('found')]: '0+5x40' }, 30],
  [
    'BidragRefusing',
    'a quiet hour has two 404s',
    { [answers('refused')]: '0x9 1x9 2x60', [answers('found')]: '0x80' },
    60,
  ],
  ['NothingSent', 'it is a shadow', { [quiet('out')]: '1x20', shadow: '1x20' }, 15],
  ['PostsWithoutJfr', 'it is a shadow', { without_jfr: '1x70', shadow: '1x70' }, 65],
  [
    'NeverInPdl',
    'a shadow would have sent most',
    { [utfall('IKKE_I_PDL')]: '0x9 1x9 2x9', [utfall('SENDT')]: '0x29', [utfall('VILLE_SENDT')]: '0+1x29' },
    29,
  ],
  [
    'DuplicateJfr',
    'a duplicate stays',
    { duplicate_jfr: '1x70' },
    65,
    'abonnent has found more than one open JFR for the same journalpost. Journalposter: 1',
  ],
  ['DuplicateJfr', 'a caseworker closes it', { duplicate_jfr: '1x30 0x40' }, 65],
];

test.each(CASES.map(([alert, when, series, minute, summary]) => ({ alert, when, series, minute, summary })))(
  '$alert, when $when',
  ({ alert, series, minute, summary }) => {
    const labelled = (name: string) =>
      `hendelsesflyt_${name.includes('{') ? name.replace('}', ',') : `${name}{`}namespace="teamforeldrepenger",app="hendelsesflyt-abonnent",flyt="abonnent"}`;
    const firing = `ALERTS{alertname="${alert}",alertstate="firing",namespace="teamforeldrepenger"}`;
    const check = {
      interval: '1m',
      input_series: Object.entries(series).map(([name, values]) => ({ series: labelled(name), values })),
      promql_expr_test: [
        {
          expr: `count(${firing})`,
          eval_time: `${minute}m`,
          exp_samples: summary ? [{ labels: '{}', value: 1 }] : [],
        },
      ],
    };
    const run = (test: object) => promtool('test', { rule_files: ['rules.json'], tests: [test] });
    expect(run(check)).toBe('passed');
    if (!summary) return;

    // promtool is told to expect no alert, so that it prints the one that it got.
    const printed = run({ ...check, alert_rule_test: [{ alertname: alert, eval_time: `${minute}m` }] });
    expect(printed).toContain(`summary="${summary}"`);
    expect(printed).toContain(`runbook_url="\${RUNBOOK_URL}#${alert.toLowerCase()}"`);
    expect(printed).toContain('dashboard_url="${DASHBOARD_URL}?var-app=hendelsesflyt-abonnent"');
  },
);

test('each alert is tested both ways, and has a section in the runbook', () => {
  const runbook = readFileSync('docs/runbook.md', 'utf8');
  for (const { alert } of rules) {
    expect(
      new Set(CASES.filter(([name]) => name === alert).map((testCase) => testCase[4] !== undefined)),
    ).toEqual(new Set([true, false]));
    expect(runbook).toContain(`\n### ${alert}\n`);
  }
});

test("the dashboard's queries are valid PromQL", () => {
  const queries = JSON.parse(dashboardFile().replaceAll('$__rate_interval', '5m')).panels.flatMap(
    ({ targets }) => targets,
  );
  const recorded = queries.map(({ expr }, i) => ({ record: `panel_${i}`, expr }));
  expect(promtool('check', { groups: [{ name: 'dashboard', rules: recorded }] })).toBe('passed');
});
