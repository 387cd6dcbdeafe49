// The four actions that operators can take on person events, and which events each action accepts. The routes and the
// page's buttons both follow this table. The rest of the folder has the routes that list, show and change events.

import type { z } from 'zod';
import type { DiscardEffects, Obstacle } from '../../domain/abonnent/discards';
import { RESEND_MODES, type ResendMode } from '../../domain/abonnent/hendelse';
import { timeAfter } from '../../domain/abonnent/waiting';
import {
  findChangedSincePlan,
  findObstaclesToReopening,
  findObstaclesToResending,
  meetsConditions,
  select,
  type Selection,
} from '../../store/abonnent/bulk';
import { findBroughtBack, foreseeDiscard } from '../../store/abonnent/discards';
import { type Requester, type ChangedEvent, UNFINISHED } from '../../store/abonnent/change';
import {
  CAN_BE_DISCARDED,
  discardEvents,
  reopenEvents,
  CAN_GET_NEW_ID,
  CAN_BE_REOPENED,
  CAN_BE_SENT_AGAIN,
  requestResend,
  requestRunNow,
} from '../../store/abonnent/drift-transitions';
import type { EventCriteria } from '../../store/abonnent/queries';
import type { Sql } from '../../store/database';
import { metrics } from '../../telemetry/metrics';
import type { HendelseWorkflows } from '../../temporal/abonnent';
import * as field from '../fields';
import { followUp } from '../follow-up';
import type { Reason } from '../plans';
import * as schema from './schemas';

const DAY_MS = 86_400_000;

/** Something that drift can do to one event or to many. */
export interface Action {
  name: schema.ActionName;
  summary: string;
  status: 200 | 202;
  body: z.ZodObject & z.ZodType<Reason>;
  defaultMode?: ResendMode;
  /** The state that an event must be in, as SQL, and what to say when it is not. */
  requiredState(som: ResendMode | null, criteria: EventCriteria): string;
  refusal: string;
  /** The actions that this one undoes, when its filter names a plan of theirs. */
  undoes?: schema.ActionName[];
  /** The matches that the action must leave alone because of another event in their chains. */
  obstacles?(sql: Sql, criteria: EventCriteria): Promise<Map<string, Obstacle>>;
  /** What the action would do to the other events in the chains of these events. */
  foresee?(sql: Sql, ids: string[]): Promise<Partial<DiscardEffects>>;
  change(sql: Sql, ids: string[], now: Date, requester: Requester, som: ResendMode): Promise<ChangedEvent[]>;
  tellWorkflows(workflows: HendelseWorkflows, changed: ChangedEvent[]): Promise<void>;
}

const REFUSALS: Record<Obstacle['reason'], (cause: string) => string> = {
  ERSTATTET: (cause) => `The event has been replaced by ${cause}`,
  UFERDIG_ETTERFOELGER: (cause) => `The event may be replaced by ${cause}, which has not ended yet`,
  OPPRINNELIG_FORKASTET: (cause) => `The event corrects ${cause}, which is discarded. Reopen that one`,
};

/** A filter by person or by time is not meant to overrule the annulments that have ended. */
const singlesOutAnnulments = ({ hendelseId, liste, utfall, endringstype }: EventCriteria): boolean =>
  Boolean(hendelseId ?? utfall ?? endringstype) || liste?.hashes.length === 0;

const RUN_NOW: Action = {
  name: 'kjoer-naa',
  summary: 'Run now: end any wait, lift the hold, and lift åpningstid for five minutes',
  status: 202,
  body: field.withOptionalReason,
  requiredState: () => UNFINISHED,
  refusal: 'The event is finished',
  change: requestRunNow,
  tellWorkflows: (workflows, changed) => followUp(changed, workflows.runNow),
};

export const DISCARD: Action = {
  name: 'forkast',
  summary:
    'Discard an unfinished event, or an annulment that ended with its event unsent. A new event takes its corrections along',
  status: 200,
  body: field.withReason,
  requiredState: (_, criteria) => (singlesOutAnnulments(criteria) ? CAN_BE_DISCARDED : UNFINISHED),
  refusal: 'The event is finished',
  undoes: ['gjenoppta', 'send-igjen'],
  foresee: foreseeDiscard,
  change: (sql, ids, now, requester) => discardEvents(sql, ids, now, requester),
  tellWorkflows(workflows, changed) {
    for (const { type, utfall } of changed) if (utfall === 'FORKASTET') metrics.utfall.inc({ type, utfall });
    return followUp(changed, workflows.wake);
  },
};

export const REOPEN: Action = {
  name: 'gjenoppta',
  summary:
    'Reopen an unsent event, and what ended along with it. It is due when its hold is over, within åpningstid',
  status: 200,
  body: field.withOptionalReason,
  requiredState: () => CAN_BE_REOPENED,
  refusal: 'Only a finished, unsent event that still has its payload can be reopened',
  undoes: ['forkast'],
  obstacles: findObstaclesToReopening,
  foresee: async (sql, ids) => ({ takenAlong: await findBroughtBack(sql, ids) }),
  change: reopenEvents,
  tellWorkflows: (workflows, changed) => followUp(changed, workflows.replace),
};

const SEND_AGAIN: Action = {
  name: 'send-igjen',
  summary:
    'Verify, sort and send a sent event again: under the same id, a new one, or only for aktører who were not told',
  status: 200,
  body: schema.resendBody,
  defaultMode: 'SAMME_ID',
  requiredState: (som) => (som === 'SAMME_ID' ? CAN_BE_SENT_AGAIN : CAN_GET_NEW_ID),
  refusal:
    'Only a SENDT event that still has its payload can be sent again, and a new id must fit in 100 characters',
  obstacles: findObstaclesToResending,
  change: requestResend,
  tellWorkflows: (workflows, changed) => followUp(changed, workflows.replace),
};

export const ACTIONS = [RUN_NOW, DISCARD, REOPEN, SEND_AGAIN];

/** What a plan of this action has as its `handling`. */
export const routeOf = (name: schema.ActionName): string => `POST /hendelser/${name}`;

/** Why another event of its chain keeps the action from this one, if any does. */
export async function obstacleTo(sql: Sql, action: Action, one: EventCriteria): Promise<string | undefined> {
  const [obstacle] = (await action.obstacles?.(sql, one))?.values() ?? [];
  return obstacle && REFUSALS[obstacle.reason](obstacle.cause);
}

/** The actions that one event would take now, and the reason if its chain rules one out. */
export async function possibleActions(
  sql: Sql,
  one: EventCriteria,
): Promise<z.output<typeof schema.possibleActions>> {
  const fits = await meetsConditions(sql, one, [
    ...ACTIONS.map((action) => action.requiredState(action.defaultMode ?? null, one)),
    ...RESEND_MODES.map((mode) => SEND_AGAIN.requiredState(mode, one)),
  ]);
  const fitting = ACTIONS.filter((_, i) => fits[i]);
  const obstacles = await Promise.all(fitting.map((action) => obstacleTo(sql, action, one)));
  const possible = fitting.filter((_, i) => !obstacles[i]);
  return {
    handlinger: possible.map(({ name }) => name),
    kanSendesSom: RESEND_MODES.filter((_, i) => possible.includes(SEND_AGAIN) && fits[ACTIONS.length + i]),
    hindring: obstacles.find(Boolean) ?? null,
  };
}

/** The matches that the action would take, and a count of those that it would skip. */
export async function pickEvents(
  sql: Sql,
  action: Action,
  criteria: EventCriteria & { plan?: string },
  { som, now }: { som: ResendMode | null; now: Date },
): Promise<Selection> {
  // An undo takes back one plan's change. What drift has done to an event since then was a decision of its own.
  const changedSince = new Set(
    criteria.plan && action.undoes
      ? await findChangedSincePlan(sql, criteria.plan, action.undoes.map(routeOf))
      : [],
  );
  const unchanged = { ...criteria, onlyIds: criteria.onlyIds?.filter((id) => !changedSince.has(id)) };
  const skipped: Record<string, string> = Object.fromEntries([
    ...[...changedSince].map((id) => [id, 'ENDRET_ETTER_PLANEN'] as const),
    ...[...((await action.obstacles?.(sql, unchanged)) ?? [])].map(
      ([id, { reason }]) => [id, reason] as const,
    ),
  ]);
  const needsNewId = som !== null && som !== 'SAMME_ID';
  // FP-Sak takes each new id as a new event, so only an action on one event may ask for a second within a day.
  const isGuarded = needsNewId && !criteria.hendelseId;
  const unlessResent = isGuarded ? { som, since: timeAfter(now, -DAY_MS) } : undefined;
  return select(
    sql,
    criteria,
    { requiredState: action.requiredState(som, criteria), needsNewId, unlessResent, skipped },
    field.MAX_BULK,
  );
}
