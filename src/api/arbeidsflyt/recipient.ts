// The drift API's routes for arbeidsflyt. A journalpost and a behandling have the same five routes, which are made here.

import { z } from 'zod';
import type { Clock } from '../../domain/flow-names';
import { listDifferences } from '../../store/arbeidsflyt/differences';
import { intervene, type Intervention } from '../../store/arbeidsflyt/interventions';
import type { Paging } from '../../store/arbeidsflyt/list';
import { type Load, lock, type Stored } from '../../store/arbeidsflyt/stored';
import { timelineOf } from '../../store/arbeidsflyt/timeline';
import type { Database, Page, Sql } from '../../store/database';
import type { InboxWorkflows } from '../../temporal/arbeidsflyt';
import * as field from '../fields';
import { followUp } from '../follow-up';
import { Problem } from '../problem';
import { type Call, type Route, route, type Subject } from '../route';

const tidslinje = z.array(field.tidslinje.extend({ oppgaveId: z.int().nullable() }));

const writes = z
  .array(z.object({ hva: z.string(), tekst: z.string(), oppgaveId: z.int().nullish() }))
  .meta({ description: 'What a shadow would still write' });

/** What the route for one recipient tells besides what the list does. */
export const detailFields = { tidslinje, avvik: writes, ...field.workflowFields };

export const differences = z.object({ mottaker: z.string(), siden: z.date(), skrivinger: writes });

/** The filters that both lists have. */
export const sharedFilters = {
  oppgaveId: field.optional(field.wholeNumber(Number.MAX_SAFE_INTEGER)),
  feiler: field.optional(field.flag),
  sisteFeil: field.optional(field.cause),
  avvik: field.optional(field.flag),
};

export interface RouteDependencies {
  db: Database;
  workflows: InboxWorkflows;
  clock: Clock;
}

/** What the routes need to know of one kind of recipient. `TypedId` is an id as somebody has written it. */
export interface RecipientApi<State, Summary, Filter, TypedId> {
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
  list(sql: Sql, filter: Filter, paging: Paging): Promise<Page<Summary>>;
  /** The filter that finds this recipient alone. */
  filterFor(id: string): Filter;
  idOf(summary: Summary): string;
  load: Load<State>;
  /** The people whom the audit trail names. */
  peopleIn(state: State): Omit<Subject, 'objekt'>;
  synchronise: Intervention<State>;
  stop: Intervention<State>;
}

const pagingFields = { limit: field.limit, cursor: field.cursor(z.string().regex(/^\w+-\d+$/)) };
type PagingQuery = z.output<z.ZodObject<typeof pagingFields>>;
type Fields = Record<string, unknown>;

export function recipientRoutes<State, Summary extends Fields, Filter extends Fields, TypedId>(
  { db, workflows, clock }: RouteDependencies,
  kind: RecipientApi<State, Summary, Filter, TypedId>,
): Route[] {
  type Request<Body = unknown> = Call<{ id: TypedId }, unknown, Body>;
  const { path, summaries, params, summary } = kind;

  function required<T>(found: T | null | undefined): T {
    if (!found) throw new Problem(404, kind.problems.notFound);
    return found;
  }

  const resolve = async (call: Request): Promise<string> =>
    required(await kind.resolve(db.sql, call.params.id));

  const find = async (id: string): Promise<Summary> =>
    required((await kind.list(db.sql, kind.filterFor(id), { limit: 1 })).items[0]);

  const subject = ({ id, state }: Stored<State>): Subject => ({ objekt: id, ...kind.peopleIn(state) });

  async function look(call: Request, followsUp: boolean): Promise<{ id: string; found: Summary }> {
    const id = await resolve(call);
    const found = await find(id);
    const stored = required(await kind.load(db.sql, id, clock));
    await call.audit(db.sql, 'access', [subject(stored)], { showsNobody: true, followsUp });
    return { id, found };
  }

  async function change(
    call: Request<{ begrunnelse?: string }>,
    intervention: Intervention<State>,
  ): Promise<Summary> {
    const id = await resolve(call);
    await db.transaction(async (sql) => {
      await lock(sql, id);
      const stored = required(await kind.load(sql, id, clock));
      const by = { utfoertAv: call.caller, begrunnelse: call.body.begrunnelse };
      if (!(await intervene(sql, stored, intervention, by))) throw new Problem(409, kind.problems.finished);
      await call.audit(sql, 'update', [subject(stored)]);
    });
    await followUp([[id]], workflows.wake);
    return find(id);
  }

  return [
    route({
      method: 'get',
      path,
      summary: summaries.list,
      query: kind.filter.extend(pagingFields) as unknown as z.ZodObject & z.ZodType<Filter & PagingQuery>,
      answer: field.listOf<z.ZodType<Summary>>(summary),
      async handle({ query }) {
        const page = await kind.list(db.sql, query, { after: query.cursor, limit: query.limit + 1 });
        return field.paged(page, query.limit, (item) => kind.idOf(item));
      },
    }),
    route({
      method: 'get',
      path: `${path}/{id}`,
      summary: summaries.details,
      params,
      answer: summary.extend(detailFields),
      async handle(call) {
        // Asked first, since the workflow may take a while to answer and the rest should not be older.
        const workflow = await workflows.status(await resolve(call));
        const { id, found } = await look(call, false);
        return {
          ...found,
          tidslinje: await timelineOf(db.sql, id),
          avvik: (await listDifferences(db.sql, { mottaker: id, limit: 1 })).items[0]?.skrivinger ?? [],
          temporalUrl: workflows.url(id),
          workflow,
        };
      },
    }),
    route({
      method: 'get',
      path: `${path}/{id}/tidslinje`,
      summary: 'Its timeline alone, for following it. Audited unless you have just looked at or changed it',
      params,
      answer: z.object({ tidslinje }),
      handle: async (call) => ({ tidslinje: await timelineOf(db.sql, (await look(call, true)).id) }),
    }),
    route({
      method: 'post',
      path: `${path}/{id}/synkroniser`,
      summary: summaries.synchronise,
      params,
      body: field.withOptionalReason,
      status: 202,
      answer: summary,
      handle: (call) => change(call, kind.synchronise),
    }),
    route({
      method: 'post',
      path: `${path}/{id}/stopp`,
      summary: summaries.stop,
      params,
      body: field.withReason,
      answer: summary,
      handle: (call) => change(call, kind.stop),
    }),
  ];
}

export const differencesRoute = (sql: Sql): Route =>
  route({
    method: 'get',
    path: '/avvik',
    summary: "A shadow's open differences with their writes, for posts, behandlinger and other oppgaver",
    query: z.strictObject(pagingFields),
    answer: field.listOf(differences),
    async handle({ query: { limit, cursor } }) {
      const page = await listDifferences(sql, { after: cursor, limit: limit + 1 });
      return field.paged(page, limit, ({ mottaker }) => mottaker);
    },
  });
