// The four actions that operators can take on person events, and which events each action accepts. The routes and the
// page's buttons both follow this table. The rest of the folder has the routes that list, show and change events.

import type { z } from 'zod';
import type { DiscardEffects, ReopenOrResendObstacle } from '../../domain/abonnent/discards';
import { RESEND_MODES, type ResendMode } from '../../domain/abonnent/hendelse';
import { addMilliseconds } from '../../domain/abonnent/waiting';
import {
  findEventsChangedAfterPlanRan,
  findObstaclesToReopening,
  findObstaclesToResending,
  eventMeetsSqlConditions,
  selectEventsForPlan,
  type BulkEventSelection,
} from '../../store/abonnent/bulk';
import { findSuccessorsReopenedAlong, previewDiscardEffects } from '../../store/abonnent/discards';
import {
  type ChangeAuthorAndReason,
  type ChangedEvent,
  EVENT_IS_UNFINISHED_SQL,
} from '../../store/abonnent/change';
import {
  DISCARDABLE_EVENT_SQL,
  discardEvents,
  reopenEvents,
  RESENDABLE_WITH_NEW_ID_SQL,
  REOPENABLE_EVENT_SQL,
  RESENDABLE_EVENT_SQL,
  requestResend,
  requestRunNow,
} from '../../store/abonnent/drift-transitions';
import type { EventSearchCriteria } from '../../store/abonnent/queries';
import type { Sql } from '../../store/database';
import { metrics } from '../../telemetry/metrics';
import type { HendelseWorkflowClient } from '../../temporal/abonnent';
import * as field from '../fields';
import { notifyTemporalBestEffort } from '../follow-up';
import type { ActionRequestBody } from '../plans';
import * as schema from './schemas';

const DAY_MS = 86_400_000;

/** Something that drift can do to one event or to many. */
export interface HendelseActionDefinition {
  name: schema.HendelseActionName;
  summary: string;
  status: 200 | 202;
  body: z.ZodObject & z.ZodType<ActionRequestBody>;
  defaultMode?: ResendMode;
  /** The state that an event must be in, as SQL, and what to say when it is not. */
  requiredState(som: ResendMode | null, criteria: EventSearchCriteria): string;
  refusal: string;
  /** The actions that this one undoes, when its filter names a plan of theirs. */
  undoes?: schema.HendelseActionName[];
  /** The matches that the action must leave alone because of another event in their chains. */
  obstacles?(sql: Sql, criteria: EventSearchCriteria): Promise<Map<string, ReopenOrResendObstacle>>;
  /** What the action would do to the other events in the chains of these events. */
  foresee?(sql: Sql, ids: string[]): Promise<Partial<DiscardEffects>>;
  change(
    sql: Sql,
    ids: string[],
    now: Date,
    requester: ChangeAuthorAndReason,
    som: ResendMode,
  ): Promise<ChangedEvent[]>;
  tellWorkflows(workflows: HendelseWorkflowClient, changed: ChangedEvent[]): Promise<void>;
}

const REFUSALS: Record<ReopenOrResendObstacle['reason'], (cause: string) => string> = {
  ERSTATTET: (cause) => `The event has been replaced by ${cause}`,
  UFERDIG_ETTERFOELGER: (cause) => `The event may be replaced by ${cause}, which has not ended yet`,
  OPPRINNELIG_FORKASTET: (cause) => `The event corrects ${cause}, which is discarded. Reopen that one`,
};

/** A filter by person or by time is not meant to overrule the annulments that have ended. */
const singlesOutAnnulments = ({ hendelseId, liste, utfall, endringstype }: EventSearchCriteria): boolean =>
  Boolean(hendelseId ?? utfall ?? endringstype) || liste?.hashes.length === 0;

const RUN_NOW: HendelseActionDefinition = {
  name: 'kjoer-naa',
  summary: 'Run now: end any wait, lift the hold, and lift åpningstid for five minutes',
  status: 202,
  body: field.optionalReasonBodySchema,
  requiredState: () => EVENT_IS_UNFINISHED_SQL,
  refusal: 'The event is finished',
  change: requestRunNow,
  tellWorkflows: (workflows, changed) => notifyTemporalBestEffort(changed, workflows.runNow),
};

export const DISCARD_HENDELSE_ACTION: HendelseActionDefinition = {
  name: 'forkast',
  summary:
    'Discard an unfinished event, or an annulment that ended with its event unsent. A new event takes its corrections along',
  status: 200,
  body: field.requiredReasonBodySchema,
  requiredState: (_, criteria) =>
    singlesOutAnnulments(criteria) ? DISCARDABLE_EVENT_SQL : EVENT_IS_UNFINISHED_SQL,
  refusal: 'The event is finished',
  undoes: ['gjenoppta', 'send-igjen'],
  foresee: previewDiscardEffects,
  change: (sql, ids, now, requester) => discardEvents(sql, ids, now, requester),
  tellWorkflows(workflows, changed) {
    for (const { type, utfall } of changed) if (utfall === 'FORKASTET') metrics.utfall.inc({ type, utfall });
    return notifyTemporalBestEffort(changed, workflows.wake);
  },
};

export const REOPEN_HENDELSE_ACTION: HendelseActionDefinition = {
  name: 'gjenoppta',
  summary:
    'Reopen an unsent event, and what ended along with it. It is due when its hold is over, within åpningstid',
  status: 200,
  body: field.optionalReasonBodySchema,
  requiredState: () => REOPENABLE_EVENT_SQL,
  refusal: 'Only a finished, unsent event that still has its payload can be reopened',
  undoes: ['forkast'],
  obstacles: findObstaclesToReopening,
  foresee: async (sql, ids) => ({ takenAlong: await findSuccessorsReopenedAlong(sql, ids) }),
  change: reopenEvents,
  tellWorkflows: (workflows, changed) => notifyTemporalBestEffort(changed, workflows.replace),
};

const SEND_AGAIN: HendelseActionDefinition = {
  name: 'send-igjen',
  summary:
    'Verify, sort and send a sent event again: under the same id, a new one, or only for aktører who were not told',
  status: 200,
  body: schema.resendBodySchema,
  defaultMode: 'SAMME_ID',
  requiredState: (som) => (som === 'SAMME_ID' ? RESENDABLE_EVENT_SQL : RESENDABLE_WITH_NEW_ID_SQL),
  refusal:
    'Only a SENDT event that still has its payload can be sent again, and a new id must fit in 100 characters',
  obstacles: findObstaclesToResending,
  change: requestResend,
  tellWorkflows: (workflows, changed) => notifyTemporalBestEffort(changed, workflows.replace),
};

export const HENDELSE_ACTIONS = [RUN_NOW, DISCARD_HENDELSE_ACTION, REOPEN_HENDELSE_ACTION, SEND_AGAIN];

/** What a plan of this action has as its `handling`. */
export const bulkActionRouteName = (name: schema.HendelseActionName): string => `POST /hendelser/${name}`;

/** Why another event of its chain keeps the action from this one, if any does. */
export async function findChainObstacleToAction(
  sql: Sql,
  action: HendelseActionDefinition,
  one: EventSearchCriteria,
): Promise<string | undefined> {
  const [obstacle] = (await action.obstacles?.(sql, one))?.values() ?? [];
  return obstacle && REFUSALS[obstacle.reason](obstacle.cause);
}

/** The actions that one event would take now, and the reason if its chain rules one out. */
export async function findPossibleHendelseActions(
  sql: Sql,
  one: EventSearchCriteria,
): Promise<z.output<typeof schema.possibleHendelseActionsSchema>> {
  const fits = await eventMeetsSqlConditions(sql, one, [
    ...HENDELSE_ACTIONS.map((action) => action.requiredState(action.defaultMode ?? null, one)),
    ...RESEND_MODES.map((mode) => SEND_AGAIN.requiredState(mode, one)),
  ]);
  const fitting = HENDELSE_ACTIONS.filter((_, i) => fits[i]);
  const obstacles = await Promise.all(fitting.map((action) => findChainObstacleToAction(sql, action, one)));
  const possible = fitting.filter((_, i) => !obstacles[i]);
  return {
    handlinger: possible.map(({ name }) => name),
    kanSendesSom: RESEND_MODES.filter(
      (_, i) => possible.includes(SEND_AGAIN) && fits[HENDELSE_ACTIONS.length + i],
    ),
    hindring: obstacles.find(Boolean) ?? null,
  };
}

/** The matches that the action would take, and a count of those that it would skip. */
export async function pickHendelserForAction(
  sql: Sql,
  action: HendelseActionDefinition,
  criteria: EventSearchCriteria & { plan?: string },
  { som, now }: { som: ResendMode | null; now: Date },
): Promise<BulkEventSelection> {
  // An undo takes back one plan's change. What drift has done to an event since then was a decision of its own.
  const changedSince = new Set(
    criteria.plan && action.undoes
      ? await findEventsChangedAfterPlanRan(sql, criteria.plan, action.undoes.map(bulkActionRouteName))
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
  const unlessResent = isGuarded ? { som, since: addMilliseconds(now, -DAY_MS) } : undefined;
  return selectEventsForPlan(
    sql,
    criteria,
    { requiredState: action.requiredState(som, criteria), needsNewId, unlessResent, skipped },
    field.MAX_BULK_ITEMS,
  );
}
