import { z } from 'zod';
import type { ResendMode } from '../domain/abonnent/hendelse';
import type { Clock } from '../domain/flow-names';
import type { Database, Sql } from '../store/database';
import {
  insertPlan,
  loadPlan,
  lockPlan,
  markPlanCarriedOut,
  type Plan,
  type PlanCounts,
} from '../store/plans';
import * as field from './fields';
import { HttpProblemError } from './problem';
import { type RouteCallContext, type DriftApiRoute, defineRoute } from './route';

// An action on many things has two steps. A dry run stores a plan of what it has picked. A second call carries the plan
// out, which changes only what was picked, and only once.

const PLAN_LIFE_MS = 3_600_000;

export const planIdSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.guid('must be the plan that a dry run gave'));

/** Unlike other filters these may not be blank, since a plan that went missing would widen the match. */
export const planFilterFields = {
  plan: planIdSchema.optional().meta({
    description: 'What that plan changed. An action that undoes the plan skips what drift has changed since',
  }),
  planlagt: planIdSchema.optional().meta({ description: "What that plan's dry run picked" }),
};

const unknownPlan = (): HttpProblemError =>
  new HttpProblemError(404, 'plan: is not known, or expired unused. Make a new dry run', {
    kode: 'PLAN_UNKNOWN',
  });

const otherAction = ({ handling, som }: Plan): HttpProblemError =>
  new HttpProblemError(409, `plan: was made for ${handling}${som ? ` as ${som}` : ''}`, {
    kode: 'PLAN_OF_OTHER_ACTION',
  });

/** What the dry run said would be changed. */
const foreseen = ({ valgt, tall }: Plan): string[] => [
  ...valgt.map(({ id }) => id),
  ...(tall.foelgerMed ?? []),
];

type Things = '/hendelser' | '/dead-letters';

export async function loadPlanOrRefuse(sql: Sql, path: Things, id: string): Promise<Plan> {
  const found = await loadPlan(sql, id);
  if (!found) throw unknownPlan();
  if (!found.handling.includes(path)) throw otherAction(found);
  return found;
}

/** The ids that `planFilterFields` allow among the things at `path`, or undefined if neither is given. */
export async function idsMatchingPlanFilters(
  sql: Sql,
  path: Things,
  { plan, planlagt }: { plan?: string; planlagt?: string },
): Promise<string[] | undefined> {
  const changed = plan ? ((await loadPlanOrRefuse(sql, path, plan)).endret ?? []) : undefined;
  if (!planlagt) return changed;
  const picked = new Set(foreseen(await loadPlanOrRefuse(sql, path, planlagt)));
  return changed?.filter((id) => picked.has(id)) ?? [...picked];
}

export const planAnswerSchema = z.object({
  dryRun: z.boolean(),
  plan: z.string().meta({ description: 'Post it to carry out the dry run. Afterwards it works as a filter' }),
  utloeper: z.date().nullable().meta({ description: 'When the plan expires. Null once it is carried out' }),
  total: z.int().meta({ description: 'How many were changed, or in a dry run would be' }),
  gjenstaar: z
    .int()
    .meta({ description: `Matches past the first ${field.MAX_BULK_ITEMS}. Call again for those` }),
  hoppetOver: z.object({ total: z.int(), grunner: field.countsByNameSchema }).meta({
    description: 'Matches in a wrong state, by that state. ENDRET_IMENS: changed since the dry run',
  }),
});

function answerFor(plan: Plan): object {
  const { id, utloeper, endret } = plan;
  const { grunner, ...tall } = plan.tall;
  const items = endret ?? foreseen(plan);
  return {
    dryRun: !endret,
    plan: id,
    utloeper: endret ? null : utloeper,
    total: items.length,
    items,
    hoppetOver: { total: Object.values(grunner).reduce((sum, count) => sum + count, 0), grunner },
    ...tall,
  };
}

/** The request body of an action on one thing. An action on many takes the same fields. */
export interface ActionRequestBody {
  begrunnelse?: string;
  som?: ResendMode;
}

export type OperatorActionCall = RouteCallContext<unknown, unknown, ActionRequestBody>;

type Body<Filter> = ActionRequestBody & { filter?: Filter; plan?: string; dryRun?: boolean };

function bodyFor<Filter extends object>({
  filter,
  reason,
}: BulkActionDefinition<Filter>): z.ZodType<Body<Filter>> {
  const body = z.strictObject({
    // A misspelt or empty filter is refused, since it would match everything.
    filter: filter
      .refine((fields) => Object.values(fields).some((value) => value !== undefined), 'must not be empty')
      .optional(),
    dryRun: field
      .optionalFieldSchema(field.booleanFieldSchema)
      .meta({ description: 'With a filter: true unless it is false' }),
    plan: planIdSchema.optional().meta({ description: 'In place of a filter: carry out this dry run' }),
    ...reason.shape,
  }) as z.ZodType as z.ZodType<Body<Filter>>;
  return body
    .refine(({ filter, plan }) => filter ?? plan, { path: ['filter'], error: 'is required, or a plan' })
    .refine(({ filter, plan, dryRun }) => !(plan && (filter ?? dryRun)), {
      path: ['plan'],
      error: 'is carried out, so it goes without a filter and is no dry run',
    });
}

export interface BulkActionDefinition<Filter> extends Pick<
  DriftApiRoute,
  'method' | 'path' | 'summary' | 'answer'
> {
  filter: z.ZodType<Filter>;
  reason: z.ZodObject & z.ZodType<ActionRequestBody>;
  /** `told` goes in this answer and is not stored, so it may hold idents. */
  pick(
    filter: Filter,
    call: OperatorActionCall,
  ): Promise<Pick<Plan, 'valgt' | 'tall' | 'som'> & { told?: object }>;
  /** Changes the things that have not changed since the dry run. `notifyTemporalBestEffort` is called once that is committed. */
  change(
    transaction: Sql,
    plan: Plan,
    call: OperatorActionCall,
  ): Promise<{
    endret: string[];
    versionsAfter?: number[];
    tall?: Partial<PlanCounts>;
    followUp?: () => Promise<void>;
  }>;
}

export function bulkActionRoute<Filter extends object>(
  { db, clock }: { db: Database; clock: Clock },
  action: BulkActionDefinition<Filter>,
): DriftApiRoute {
  const { method, path, summary, answer } = action;
  const handling = `${method.toUpperCase()} ${path}`;

  async function carryOut(id: string, call: OperatorActionCall): Promise<Plan> {
    const { done, followUp } = await db.transaction(async (sql) => {
      const plan = await lockPlan(sql, id);
      if (!plan) throw unknownPlan();
      if (plan.handling !== handling || (call.body.som ?? plan.som) !== plan.som) throw otherAction(plan);
      if (plan.endret) return { done: plan };
      if (plan.utloeper < clock())
        throw new HttpProblemError(409, 'plan: has expired. Make a new dry run', { kode: 'PLAN_EXPIRED' });

      const { endret, versionsAfter, tall, followUp } = await action.change(sql, plan, call);
      const changed = new Set(endret);
      const skipped = foreseen(plan).filter((one) => !changed.has(one)).length;
      const grunner = { ...plan.tall.grunner, ...(skipped > 0 && { ENDRET_IMENS: skipped }) };
      const done = { ...plan, endret, tall: { ...plan.tall, ...tall, grunner } };
      await markPlanCarriedOut(sql, done, versionsAfter);
      return { done, followUp };
    });
    await followUp?.();
    return done;
  }

  return defineRoute({
    method,
    path,
    summary: `${summary}. A filter gives a dry run with a plan, and that plan carries it out`,
    body: bodyFor(action),
    bulk: true,
    answer,
    async handle(call) {
      const { filter, plan: id = '', dryRun = true } = call.body;
      if (!filter) return answerFor(await carryOut(id, call));
      const { told, ...picked } = await action.pick(filter, call);
      const utloeper = new Date(clock().getTime() + PLAN_LIFE_MS);
      const plan = await insertPlan(db.sql, { ...picked, handling, utloeper });
      return { ...answerFor(dryRun ? plan : await carryOut(plan.id, call)), ...told };
    },
  });
}
