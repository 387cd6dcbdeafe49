// The drift API's routes for arbeidsflyt. A journalpost and a behandling have the same five routes, which are made here.

import { z } from 'zod';
import type { Clock } from '../../domain/flow-names';
import { listRecipientShadowDifferences } from '../../store/arbeidsflyt/differences';
import { applyDriftIntervention, type DriftIntervention } from '../../store/arbeidsflyt/interventions';
import type { RecipientCursorAndLimit } from '../../store/arbeidsflyt/list';
import {
  type LoadRecipientState,
  lockRecipientState,
  type StoredRecipientState,
} from '../../store/arbeidsflyt/stored';
import { loadRecipientTimeline } from '../../store/arbeidsflyt/timeline';
import type { Database, ResultPage, Sql } from '../../store/database';
import type { InboxWorkflowClient } from '../../temporal/arbeidsflyt';
import * as field from '../fields';
import { notifyTemporalBestEffort } from '../follow-up';
import { HttpProblemError } from '../problem';
import { type RouteCallContext, type DriftApiRoute, defineRoute, type AuditSubject } from '../route';

const tidslinje = z.array(field.timelineLineSchema.extend({ oppgaveId: z.int().nullable() }));

const writes = z
  .array(z.object({ hva: z.string(), tekst: z.string(), oppgaveId: z.int().nullish() }))
  .meta({ description: 'What a shadow would still write' });

/** What the route for one recipient tells besides what the list does. */
export const recipientDetailFields = { tidslinje, avvik: writes, ...field.workflowStatusFields };

export const shadowDifferenceSchema = z.object({ mottaker: z.string(), siden: z.date(), skrivinger: writes });

/** The filters that both lists have. */
export const recipientFilterFields = {
  oppgaveId: field.optionalFieldSchema(field.wholeNumberSchema(Number.MAX_SAFE_INTEGER)),
  feiler: field.optionalFieldSchema(field.booleanFieldSchema),
  sisteFeil: field.optionalFieldSchema(field.failureCauseSchema),
  avvik: field.optionalFieldSchema(field.booleanFieldSchema),
};

export interface RecipientRouteDependencies {
  db: Database;
  workflows: InboxWorkflowClient;
  clock: Clock;
}

/** What the routes need to know of one kind of recipient. `TypedId` is an id as somebody has written it. */
export interface RecipientRoutesDefinition<State, Summary, Filter, TypedId> {
  path: string;
  /** The routes' summaries in the OpenAPI document. */
  summaries: Record<'list' | 'details' | 'synchronise' | 'stop', string>;
  /** The details of a 404, and of the 409 when there is nothing to stop. */
  problems: Record<'notFound' | 'finished', string>;
  params: z.ZodObject & z.ZodType<{ id: TypedId }>;
  filter: z.ZodObject & z.ZodType<Filter>;
  summary: z.ZodObject & z.ZodType<Summary>;
  /** Undefined if the id names no recipient. */
  resolve(sql: Sql, id: TypedId): Promise<string | undefined>;
  list(sql: Sql, filter: Filter, paging: RecipientCursorAndLimit): Promise<ResultPage<Summary>>;
  /** The filter that finds this recipient alone. */
  filterFor(id: string): Filter;
  idOf(summary: Summary): string;
  load: LoadRecipientState<State>;
  /** The people whom the audit trail names. */
  peopleIn(state: State): Omit<AuditSubject, 'objekt'>;
  synchronise: DriftIntervention<State>;
  stop: DriftIntervention<State>;
}

const pagingFields = {
  limit: field.pageLimitSchema,
  cursor: field.pageCursorSchema(z.string().regex(/^\w+-\d+$/)),
};
type PagingQuery = z.output<z.ZodObject<typeof pagingFields>>;
type Fields = Record<string, unknown>;

export function recipientRoutes<State, Summary extends Fields, Filter extends Fields, TypedId>(
  { db, workflows, clock }: RecipientRouteDependencies,
  kind: RecipientRoutesDefinition<State, Summary, Filter, TypedId>,
): DriftApiRoute[] {
  type Request<Body = unknown> = RouteCallContext<{ id: TypedId }, unknown, Body>;
  const { path, summaries, params, summary } = kind;

  function required<T>(found: T | null | undefined): T {
    if (!found) throw new HttpProblemError(404, kind.problems.notFound);
    return found;
  }

  const resolve = async (call: Request): Promise<string> =>
    required(await kind.resolve(db.sql, call.params.id));

  const find = async (id: string): Promise<Summary> =>
    required((await kind.list(db.sql, kind.filterFor(id), { limit: 1 })).items[0]);

  const subject = ({ id, state }: StoredRecipientState<State>): AuditSubject => ({
    objekt: id,
    ...kind.peopleIn(state),
  });

  async function look(call: Request, followsUp: boolean): Promise<{ id: string; found: Summary }> {
    const id = await resolve(call);
    const found = await find(id);
    const stored = required(await kind.load(db.sql, id, clock));
    await call.audit(db.sql, 'access', [subject(stored)], { showsNobody: true, followsUp });
    return { id, found };
  }

  async function change(
    call: Request<{ begrunnelse?: string }>,
    intervention: DriftIntervention<State>,
  ): Promise<Summary> {
    const id = await resolve(call);
    await db.transaction(async (sql) => {
      await lockRecipientState(sql, id);
      const stored = required(await kind.load(sql, id, clock));
      const by = { utfoertAv: call.caller, begrunnelse: call.body.begrunnelse };
      if (!(await applyDriftIntervention(sql, stored, intervention, by)))
        throw new HttpProblemError(409, kind.problems.finished);
      await call.audit(sql, 'update', [subject(stored)]);
    });
    await notifyTemporalBestEffort([[id]], workflows.wake);
    return find(id);
  }

  return [
    defineRoute({
      method: 'get',
      path,
      summary: summaries.list,
      query: kind.filter.extend(pagingFields) as unknown as z.ZodObject & z.ZodType<Filter & PagingQuery>,
      answer: field.pagedListSchema<z.ZodType<Summary>>(summary),
      async handle({ query }) {
        const page = await kind.list(db.sql, query, { after: query.cursor, limit: query.limit + 1 });
        return field.toPageWithCursor(page, query.limit, (item) => kind.idOf(item));
      },
    }),
    defineRoute({
      method: 'get',
      path: `${path}/{id}`,
      summary: summaries.details,
      params,
      answer: summary.extend(recipientDetailFields),
      async handle(call) {
        // Asked first, since the workflow may take a while to answer and the rest should not be older.
        const workflow = await workflows.status(await resolve(call));
        const { id, found } = await look(call, false);
        return {
          ...found,
          tidslinje: await loadRecipientTimeline(db.sql, id),
          avvik:
            (await listRecipientShadowDifferences(db.sql, { mottaker: id, limit: 1 })).items[0]?.skrivinger ??
            [],
          temporalUrl: workflows.url(id),
          workflow,
        };
      },
    }),
    defineRoute({
      method: 'get',
      path: `${path}/{id}/tidslinje`,
      summary: 'Its timeline alone, for following it. Audited unless you have just looked at or changed it',
      params,
      answer: z.object({ tidslinje }),
      handle: async (call) => ({
        tidslinje: await loadRecipientTimeline(db.sql, (await look(call, true)).id),
      }),
    }),
    defineRoute({
      method: 'post',
      path: `${path}/{id}/synkroniser`,
      summary: summaries.synchronise,
      params,
      body: field.optionalReasonBodySchema,
      status: 202,
      answer: summary,
      handle: (call) => change(call, kind.synchronise),
    }),
    defineRoute({
      method: 'post',
      path: `${path}/{id}/stopp`,
      summary: summaries.stop,
      params,
      body: field.requiredReasonBodySchema,
      answer: summary,
      handle: (call) => change(call, kind.stop),
    }),
  ];
}

export const shadowDifferencesRoute = (sql: Sql): DriftApiRoute =>
  defineRoute({
    method: 'get',
    path: '/avvik',
    summary: "A shadow's open differences with their writes, for posts, behandlinger and other oppgaver",
    query: z.strictObject(pagingFields),
    answer: field.pagedListSchema(shadowDifferenceSchema),
    async handle({ query: { limit, cursor } }) {
      const page = await listRecipientShadowDifferences(sql, { after: cursor, limit: limit + 1 });
      return field.toPageWithCursor(page, limit, ({ mottaker }) => mottaker);
    },
  });
