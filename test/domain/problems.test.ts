import { diagnoseFlowProblems, type FlowHealthReadings } from '../../src/domain/problems';

const WELL: FlowHealthReadings = {
  consumer: { lag: [], failure: null, standsStill: false },
  databaseFailure: null,
  temporalFailure: null,
  workersDown: [],
  held: [],
  pausedByRestore: false,
  lesesIgjen: 0,
  tapt: 0,
  lostFrom: [],
  failing: [],
  parked: [],
  pauset: false,
  shadow: false,
  unexplained: { forfalt: 0 },
  quietDays: { in: 0, out: 0 },
};
const STUCK = {
  ...WELL,
  consumer: { lag: [{ topic: 'leesah', partition: 0, lag: 4 }], failure: null, standsStill: true },
  unexplained: { forfalt: 3 },
};

test('a flow that is well has no problems', () => {
  expect(diagnoseFlowProblems(WELL)).toEqual([]);
});

test('what a full database holds up is blamed on it, and not on Kafka or Temporal', () => {
  const aarsak = "DATABASE_53100: the database's disk is full";
  expect(diagnoseFlowProblems({ ...STUCK, databaseFailure: aarsak })).toMatchObject([
    { slag: 'DatabaseFailing', aarsak, raad: expect.stringContaining('more disk') },
    { slag: 'IntakeBehind', aarsak, antall: 4 },
    { slag: 'WorkOverdue', raad: 'It waits for what is named above.' },
  ]);
});

test('Temporal is blamed only when it is known to fail', () => {
  expect(JSON.stringify(diagnoseFlowProblems(STUCK))).not.toContain('Temporal');
  expect(diagnoseFlowProblems({ ...WELL, temporalFailure: 'TEMPORAL_FAILED: No connection' })).toMatchObject([
    { slag: 'TemporalFailing', raad: expect.stringContaining('Temporal is down') },
  ]);
});

test.each([
  ['DATABASE_POOL_FULL', 'holds a lock'],
  ['DATABASE_UNREACHABLE', 'Look at the database'],
  ['FPSAK_HTTP_503', 'when it was last called'],
])('calls that fail with %s get their own advice', (aarsak, advice) => {
  const failing = [{ aarsak, antall: 1, sistFeilet: new Date(0) }];
  expect(diagnoseFlowProblems({ ...WELL, failing })).toMatchObject([
    { ...failing[0], raad: expect.stringContaining(advice) },
  ]);
});

test('a schema that is not found may be one that our user may not read', () => {
  const [{ raad }] = diagnoseFlowProblems({ ...WELL, parked: [{ aarsak: 'SCHEMA_NOT_FOUND', antall: 9 }] });
  expect(raad).toContain('ACL');
});
