// This folder holds the service's rules, which do no I/O. Each of the two flows has a subfolder: abonnent/ for events
// about people, and arbeidsflyt/ for caseworkers' tasks. The files beside this one are what both flows use.
// This file has the state of a flow, and `transition`, which is the only thing that changes it.

import type { FlowName } from './flow-names';

/**
 * A shadow runs beside the old application, and writes nothing to FP-Sak or Oppgave. When it is started as live, it
 * awaits the take-over, since the old application may still be running. A flow is always paused while it awaits that.
 */
export type FlowMode = 'LIVE' | 'SHADOW' | 'AWAITING_TAKE_OVER';

export type PauseCause = 'DRIFT' | keyof typeof OWN_PAUSES;

export interface FlowPause {
  cause: PauseCause;
  /** The time and the author are null for a pause of 0.1.0 that the audit log does not tell of. */
  since: Date | null;
  pausedBy: string | null;
  reason: string | null;
}

/**
 * Stored instants that the flow's rules compare with, such as its first start. The keys are stored too, so they must
 * not be renamed.
 */
export interface Watermarks {
  /** Up to and including this instant, somebody may have done things that this database has no record of. */
  unknownUntil: Date;
  /** When the database was last found to have gone back in time. */
  restored?: Date;
  firstStart?: Date;
  /** The first start with TOPIC_BEHANDLING. The old application looked after the søknader until then. */
  firstStartWithSoknader?: Date;
  /** When arbeidsflyt first began a write to Oppgave. The database can never be a shadow's after that. */
  firstWrite?: Date;
  /** KAFKA_START=latest means this instant, also after Kafka has forgotten the consumer group. */
  [firstStartInGroup: `firstStartInGroup:${string}`]: Date | undefined;
}

export interface FlowState {
  flyt: FlowName;
  mode: FlowMode;
  /** Those in force, oldest first. */
  pauses: FlowPause[];
  watermarks: Watermarks;
}

/** The settings of a replica that starts. */
export interface ReplicaStartSettings {
  kind: 'start';
  group: string;
  shadow: boolean;
  startPaused: boolean;
  withSoknader: boolean;
}

/** An operator asks to lift the pauses, which the API calls `fortsett`. */
interface Continue {
  kind: 'continue';
  /** The time of the newest pause that drift has seen. Without it, any pauses are lifted. */
  newestSeen?: Date | null;
  /** How many records intake has left to read again after a restore. */
  recordsToReread: number;
}

export type FlowStateChange =
  | ReplicaStartSettings
  | Continue
  | { kind: 'pause'; pausedBy: string; reason: string | null }
  | { kind: 'restore' }
  | { kind: 'write' }
  | { kind: 'beginImport' }
  /** fp-mottak's export has been imported. It tells all that fp-mottak has sent from `knownFrom` on. */
  | { kind: 'finishImport'; knownFrom: Date };

/** The state does not allow the event. The message is written for whoever asked. */
export class FlowStateChangeRefused extends Error {
  constructor(
    readonly code: 'PAUSE_CHANGED' | 'NOT_CAUGHT_UP' | 'NOT_IMPORTED',
    message: string,
  ) {
    super(message);
  }
}

/** The pauses that the service sets itself. */
const OWN_PAUSES = {
  START_PAUSED: { pausedBy: 'START_PAUSED', reason: null },
  SHADOW: { pausedBy: 'SHADOW', reason: 'It has been a shadow, and waits to take over' },
  IMPORT: { pausedBy: 'hendelsesflyt import', reason: null },
  RESTORE: {
    pausedBy: 'RESTORE',
    reason: 'The database was behind Kafka, as after a restore. What drift did since the backup is lost.',
  },
};

/** These pauses hold a flow back because the old application may still be running. */
const CUT_OVER_CAUSES: PauseCause[] = ['START_PAUSED', 'SHADOW', 'IMPORT'];

export const isPaused = ({ pauses }: FlowState): boolean => pauses.length > 0;

export const flowMayWrite = (state: FlowState): boolean => state.mode === 'LIVE' && !isPaused(state);

/** The state of a flow that the database has never heard of. */
export const initialFlowState = (flyt: FlowName, now: Date): FlowState => ({
  flyt,
  mode: 'LIVE',
  pauses: [],
  watermarks: { unknownUntil: now },
});

export function nextFlowState(state: FlowState, event: FlowStateChange, now: Date): FlowState {
  switch (event.kind) {
    case 'start':
      return enterMode(recordStart(state, event, now), event.shadow, now);
    case 'pause':
      return addPause(state, { cause: 'DRIFT', pausedBy: event.pausedBy, reason: event.reason }, now);
    case 'continue':
      refuseEarlyContinue(state, event);
      return liftPauses(state, now);
    case 'restore':
      return addOwnPause(mark(advanceUnknownUntil(state, now), { restored: now }), 'RESTORE', now);
    case 'write':
      return flowMayWrite(state) ? markFirst(state, 'firstWrite', now) : state;
    case 'beginImport':
      // The first start must not send what was imported before drift has stopped fp-mottak.
      return state.watermarks.firstStart || isPaused(state) ? state : addOwnPause(state, 'IMPORT', now);
    case 'finishImport':
      return finishImport(state, event.knownFrom);
  }
}

/** A new consumer group marks a cut-over, so another application may have done the work until now. */
function recordStart(before: FlowState, start: ReplicaStartSettings, now: Date): FlowState {
  let state = start.withSoknader ? markFirst(before, 'firstStartWithSoknader', now) : before;
  const inGroup = `firstStartInGroup:${start.group}` as const;
  if (state.watermarks[inGroup]) return state;
  // The very first start leaves the watermark where it is, since an import may have moved it back.
  if (state.watermarks.firstStart) state = advanceUnknownUntil(state, now);
  state = markFirst(markFirst(state, inGroup, now), 'firstStart', now);
  return start.startPaused && !start.shadow ? addOwnPause(state, 'START_PAUSED', now) : state;
}

function enterMode(state: FlowState, shadow: boolean, now: Date): FlowState {
  if (shadow === (state.mode === 'SHADOW')) return state;
  if (!shadow) return addOwnPause({ ...state, mode: 'AWAITING_TAKE_OVER' }, 'SHADOW', now);
  // A shadow cannot get in the old application's way, and a paused one would decide nothing.
  const pauses = state.pauses.filter(({ cause }) => !CUT_OVER_CAUSES.includes(cause));
  return { ...state, mode: 'SHADOW', pauses };
}

function refuseEarlyContinue(state: FlowState, { newestSeen, recordsToReread }: Continue): void {
  const newest = state.pauses.at(-1);
  if (newestSeen !== undefined && (!newest || newest.since?.getTime() !== newestSeen?.getTime())) {
    const instead = newest ? 'Another pause is in force. Read its reason first' : 'The flow is not paused';
    throw new FlowStateChangeRefused('PAUSE_CHANGED', `siden: is not the newest pause. ${instead}`);
  }
  if (recordsToReread > 0) {
    const why = `The database was behind Kafka, and intake has ${recordsToReread} records left to read again`;
    throw new FlowStateChangeRefused('NOT_CAUGHT_UP', why);
  }
  if (state.flyt === 'abonnent' && state.mode === 'AWAITING_TAKE_OVER') {
    const why =
      'This database has been a shadow. Stop fp-mottak, and run `hendelsesflyt import --apply` first';
    throw new FlowStateChangeRefused('NOT_IMPORTED', why);
  }
}

function liftPauses(state: FlowState, now: Date): FlowState {
  const lifted = { ...endWaitForTakeOver(state), pauses: [] };
  return takesOverWithoutImport(state) ? advanceUnknownUntil(lifted, now) : lifted;
}

/**
 * Whether lifting the pauses ends a time in which the old application did work that we have no record of. That is so
 * for arbeidsflyt after a cut-over, and after a pause during which it was first started with søknader (applications).
 * It is never so for abonnent, which imports the old application's records.
 */
function takesOverWithoutImport({ flyt, mode, pauses, watermarks }: FlowState): boolean {
  const soknaderAdded = watermarks.firstStartWithSoknader;
  const oldApplicationRan = ({ cause, since }: FlowPause): boolean =>
    CUT_OVER_CAUSES.includes(cause) || (!!soknaderAdded && (!since || since <= soknaderAdded));
  return flyt === 'arbeidsflyt' && (mode === 'AWAITING_TAKE_OVER' || pauses.some(oldApplicationRan));
}

/**
 * Moves `unknownUntil` back to just before the time that fp-mottak's export covers, since we now know what was sent
 * from then on. It never goes back past a restore, since the export does not show what this service sent and then
 * forgot.
 */
function finishImport(state: FlowState, knownFrom: Date): FlowState {
  const { unknownUntil, restored } = state.watermarks;
  const beforeExport = Math.min(unknownUntil.getTime(), knownFrom.getTime() - 1);
  return mark(endWaitForTakeOver(state), { unknownUntil: latest(new Date(beforeExport), restored) });
}

const endWaitForTakeOver = (state: FlowState): FlowState =>
  state.mode === 'AWAITING_TAKE_OVER' ? { ...state, mode: 'LIVE' } : state;

/** A request to continue names a pause by its time, so each is later than the last whatever the replicas' clocks say. */
function addPause(state: FlowState, pause: Omit<FlowPause, 'since'>, now: Date): FlowState {
  const last = state.pauses.at(-1)?.since;
  const since = last ? latest(now, new Date(last.getTime() + 1)) : now;
  return { ...state, pauses: [...state.pauses, { ...pause, since }] };
}

const addOwnPause = (state: FlowState, cause: keyof typeof OWN_PAUSES, now: Date): FlowState =>
  addPause(state, { cause, ...OWN_PAUSES[cause] }, now);

const mark = (state: FlowState, watermarks: Partial<Watermarks>): FlowState => ({
  ...state,
  watermarks: { ...state.watermarks, ...watermarks },
});

const markFirst = (state: FlowState, name: keyof Watermarks, now: Date): FlowState =>
  state.watermarks[name] ? state : mark(state, { [name]: now });

const advanceUnknownUntil = (state: FlowState, now: Date): FlowState =>
  mark(state, { unknownUntil: latest(now, state.watermarks.unknownUntil) });

const latest = (one: Date, other?: Date): Date => (other && other > one ? other : one);
