import {
  type FlowStateChange,
  type FlowState,
  initialFlowState,
  flowMayWrite,
  nextFlowState,
  FlowStateChangeRefused,
} from '../../src/domain/flow-state';
import type { FlowName } from '../../src/domain/flow-names';

const minute = (n: number) => new Date(n * 60_000);
const start = (settings = {}) =>
  ({
    kind: 'start',
    group: 'a',
    shadow: false,
    startPaused: false,
    withSoknader: false,
    ...settings,
  }) as const;
const [live, shadow] = [start(), start({ shadow: true })];
const [startPaused, withSoknader] = [start({ startPaused: true }), start({ withSoknader: true })];
const pause = { kind: 'pause', pausedBy: 'Z990001', reason: 'Not before 14:00' } as const;
const fortsett = (fields = {}) => ({ kind: 'continue', recordsToReread: 0, ...fields }) as const;
const [restore, write, beginImport] = [
  { kind: 'restore' },
  { kind: 'write' },
  { kind: 'beginImport' },
] as const;
const imported = { kind: 'finishImport', knownFrom: new Date(minute(-9).getTime() + 1) } as const;

/** The first event happens at minute 1, the second at minute 2, and so on. */
const play = (flyt: FlowName, events: readonly FlowStateChange[]) =>
  events.reduce(
    (state, event, i) => nextFlowState(state, event, minute(i + 1)),
    initialFlowState(flyt, minute(1)),
  );

const summary = ({ mode, pauses, watermarks }: FlowState) =>
  [mode, ...pauses.map(({ cause }) => cause), `@${watermarks.unknownUntil.getTime() / 60_000}`].join(' ');

// What is expected is the mode, the causes of the pauses, and the minute of `unknownUntil`.
// prettier-ignore
const STORIES: Record<FlowName | 'both', [string, FlowStateChange[], string][]> = {
  both: [
    ['a first start', [live], 'LIVE @1'],
    ['a restart', [live, pause, live], 'LIVE DRIFT @1'],
    ['a new consumer group', [live, start({ group: 'b' })], 'LIVE @2'],
    ['a return to an earlier group', [live, start({ group: 'b' }), startPaused], 'LIVE @2'],
    ['START_PAUSED, twice', [startPaused, startPaused], 'LIVE START_PAUSED @1'],
    ['START_PAUSED in a group that is not new', [live, startPaused], 'LIVE @1'],
    ['START_PAUSED in a shadow', [start({ shadow: true, startPaused: true })], 'SHADOW @1'],
    ['two pauses', [live, pause, pause], 'LIVE DRIFT DRIFT @1'],
    ['fortsett lifts them all', [live, pause, restore, pause, fortsett({ newestSeen: minute(4) })], 'LIVE @3'],
    ['fortsett of a flow that runs', [live, fortsett()], 'LIVE @1'],
    ['fortsett in a shadow', [shadow, pause, fortsett()], 'SHADOW @1'],
    ['a shadow goes live', [shadow, live, live], 'AWAITING_TAKE_OVER SHADOW @1'],
    ['a paused shadow goes live', [shadow, pause, live], 'AWAITING_TAKE_OVER DRIFT SHADOW @1'],
    ['back to a shadow', [shadow, live, shadow], 'SHADOW @1'],
    ['back to a shadow from START_PAUSED', [startPaused, shadow], 'SHADOW @1'],
    ["back to a shadow under drift's pause", [shadow, live, pause, shadow], 'SHADOW DRIFT @1'],
    ['a restore of a paused flow', [live, pause, restore], 'LIVE DRIFT RESTORE @3'],
    ['no change of mode ends the pause of a restore', [live, restore, shadow, live, shadow], 'SHADOW RESTORE @2'],
  ],
  abonnent: [
    ['an import takes over, and the pause stays', [shadow, live, beginImport, imported], 'LIVE SHADOW @-9'],
    ['fortsett keeps what the import knows', [shadow, live, imported, fortsett()], 'LIVE @-9'],
    ['an import in a shadow is no take-over', [shadow, beginImport, imported, live], 'AWAITING_TAKE_OVER SHADOW @-9'],
    ['an import into an empty database', [beginImport, imported, beginImport, live], 'LIVE IMPORT @-9'],
    ['an import pauses no flow that runs', [live, beginImport], 'LIVE @1'],
    ['an import does not tell what a restore lost', [live, restore, imported], 'LIVE RESTORE @2'],
    ['fortsett after START_PAUSED', [startPaused, imported, fortsett()], 'LIVE @-9'],
  ],
  arbeidsflyt: [
    ['fortsett takes over from a shadow', [shadow, live, pause, fortsett()], 'LIVE @4'],
    ['fortsett takes over after START_PAUSED', [startPaused, pause, fortsett()], 'LIVE @3'],
    ['the same with søknader', [start({ startPaused: true, withSoknader: true }), fortsett()], 'LIVE @2'],
    ['søknader are added in a pause', [live, pause, withSoknader, fortsett()], 'LIVE @4'],
    ['and it is paused again', [live, pause, withSoknader, pause, withSoknader, fortsett()], 'LIVE @6'],
    ['a pause after søknader were added', [live, withSoknader, pause, withSoknader, fortsett()], 'LIVE @1'],
  ],
};

describe.each(['abonnent', 'arbeidsflyt'] as const)('%s', (flyt) => {
  test.each([...STORIES.both, ...STORIES[flyt]])('%s', (_, events, expected) => {
    expect(summary(play(flyt, events))).toBe(expected);
  });
});

test.each([
  ['an older pause', [live, pause, pause], { newestSeen: minute(2) }, 'PAUSE_CHANGED'],
  ['a pause without a time', [live, pause], { newestSeen: null }, 'PAUSE_CHANGED'],
  ['a pause that has been lifted', [live, pause, fortsett()], { newestSeen: minute(2) }, 'PAUSE_CHANGED'],
  [
    'a restore that intake has not made good',
    [live, restore, pause],
    { recordsToReread: 1 },
    'NOT_CAUGHT_UP',
  ],
  ['a shadow without an import', [shadow, imported, live], {}, 'NOT_IMPORTED'],
])('fortsett of %s is refused', (_, events, fields, code) => {
  const refused = () => play('abonnent', [...events, fortsett(fields)]);
  expect(refused).toThrow(FlowStateChangeRefused);
  expect(refused).toThrow(expect.objectContaining({ code }));
});

test('a pause is later than the last, also by a replica whose clock is behind', () => {
  const { pauses } = nextFlowState(play('abonnent', [live, pause]), pause, minute(0));
  expect(pauses.map(({ since }) => since!.getTime())).toEqual([120_000, 120_001]);
});

test('each first time is noted once, and a write only when the flow may write', () => {
  const events = [
    shadow,
    write,
    live,
    write,
    fortsett(),
    write,
    write,
    start({ group: 'b', withSoknader: true }),
  ];
  const state = play('arbeidsflyt', [...events, withSoknader, restore]);
  expect(state.watermarks).toEqual({
    firstStart: minute(1),
    'firstStartInGroup:a': minute(1),
    firstWrite: minute(6),
    'firstStartInGroup:b': minute(8),
    firstStartWithSoknader: minute(8),
    restored: minute(10),
    unknownUntil: minute(10),
  });
  expect(flowMayWrite(state)).toBe(false);
});
