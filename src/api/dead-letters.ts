import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { type Clock, type FlowName, FLOW_NAMES } from '../domain/flow-names';
import type { Database, Sql } from '../store/database';
import {
  type DeadLetterFilter,
  deleteDeadLetters,
  findDeadLetter,
  listDeadLetters,
  lockDeadLettersUnchangedSincePlan,
  resetDeadLetterRetries,
  type DeadLetterWithPayload,
} from '../store/dead-letters';
import * as field from './fields';
import { notifyTemporalBestEffort } from './follow-up';
import {
  type OperatorActionCall,
  type BulkActionDefinition,
  idsMatchingPlanFilters,
  planAnswerSchema,
  planFilterFields,
  bulkActionRoute,
} from './plans';
import { deadLetterAuditSubject } from './payload';
import { HttpProblemError } from './problem';
import { type DriftApiRoute, defineRoute } from './route';

const id = field.wholeNumberSchema(Number.MAX_SAFE_INTEGER);
const params = z.object({ id });
export const deadLetterFilterSchema = z
  .strictObject({
    id: field.optionalFieldSchema(id),
    messageKey: field
      .optionalFieldSchema(field.shortTextSchema)
      .meta({ description: 'What it is about, such as BID-30000001' }),
    ...planFilterFields,
    flyt: field.optionalFieldSchema(field.lenientEnumSchema(FLOW_NAMES)),
    retry: field.optionalFieldSchema(field.booleanFieldSchema),
    aarsak: field
      .optionalFieldSchema(field.shortTextSchema)
      .meta({ description: 'How the cause begins, such as INVALID_FIELD' }),
    ...field.periodFilterFields,
  })
  .refine(...field.periodInOrderCheck());

type Filter = z.infer<typeof deadLetterFilterSchema>;

const bulkAnswer = planAnswerSchema.extend({ items: z.array(z.coerce.number()) });

export const deadLetterSummarySchema = z.object({
  id: z.int(),
  flyt: z.enum(FLOW_NAMES),
  topic: z.string(),
  partition: z.int(),
  offset: z.int(),
  messageKey: z.string().nullable(),
  aarsak: z.string(),
  retry: z.boolean(),
  retryCount: z.int(),
  opprettet: z.date(),
  underveis: z.boolean().meta({ description: 'A replay is in line, or running' }),
});

export const deadLetterWithPayloadSchema = deadLetterSummarySchema.extend({
  payload: z.string(),
  payloadEncoding: z.enum(['utf8', 'base64']),
  avslag: z.string().nullable().meta({ description: "The refusal, in Oppgave's own words" }),
});

type Act = (
  transaction: Sql,
  ids: number[],
  call: OperatorActionCall,
) => ReturnType<BulkActionDefinition<Filter>['change']>;

export function deadLetterRoutes(
  db: Database,
  flows: { name: FlowName; replay(id: number): Promise<void> }[],
  clock: Clock,
): DriftApiRoute[] {
  const flyter = flows.map(({ name }) => name);
  const select = async ({ flyt, ...rest }: Filter): Promise<DeadLetterFilter> => ({
    ...rest,
    flyter: flyter.filter((name) => name === (flyt ?? name)),
    onlyIds: await idsMatchingPlanFilters(db.sql, '/dead-letters', rest),
  });

  async function find(id: number): Promise<DeadLetterWithPayload> {
    const letter = await findDeadLetter(db.sql, id);
    if (!letter || !flyter.includes(letter.flyt)) throw new HttpProblemError(404, 'id: no such dead letter');
    return letter;
  }

  const retryNow: Act = async (transaction, ids, { audit }) => {
    const revived = await resetDeadLetterRetries(transaction, ids);
    await audit(transaction, 'update', revived.map(deadLetterAuditSubject));
    const replay = async ({ id, flyt }: (typeof revived)[number]): Promise<void> =>
      flows.find(({ name }) => name === flyt)?.replay(id);
    return {
      endret: revived.map(({ id }) => String(id)),
      followUp: () => notifyTemporalBestEffort(revived, replay),
    };
  };

  const giveUp: Act = async (transaction, ids, { audit }) => {
    const deleted = await deleteDeadLetters(transaction, ids);
    await audit(transaction, 'update', deleted.map(deadLetterAuditSubject));
    return { endret: deleted.map(({ id }) => String(id)) };
  };

  async function forOne(act: Act, id: number, call: OperatorActionCall): Promise<DeadLetterWithPayload> {
    const letter = await find(id);
    const { followUp } = await db.transaction((sql) => act(sql, [id], call));
    await followUp?.();
    return letter;
  }

  const forMany = (
    act: Act,
  ): Pick<BulkActionDefinition<Filter>, 'filter' | 'answer' | 'pick' | 'change'> => ({
    filter: deadLetterFilterSchema,
    answer: bulkAnswer,
    async pick(wanted) {
      const { items, total } = await listDeadLetters(db.sql, await select(wanted), {
        limit: field.MAX_BULK_ITEMS,
      });
      const valgt = items.map(({ id, versjon }) => ({ id: String(id), versjon }));
      return { som: null, valgt, tall: { gjenstaar: Math.max(total - items.length, 0), grunner: {} } };
    },
    change: async (transaction, { valgt }, call) =>
      act(transaction, await lockDeadLettersUnchangedSincePlan(transaction, valgt), call),
  });

  return [
    defineRoute({
      method: 'get',
      path: '/dead-letters',
      summary: 'List dead letters, oldest first, without their payloads',
      query: deadLetterFilterSchema.safeExtend({
        limit: field.pageLimitSchema,
        cursor: field.pageCursorSchema(id),
      }),
      answer: field.pagedListSchema(deadLetterSummarySchema),
      async handle({ query: { limit, cursor, ...wanted } }) {
        const page = await listDeadLetters(db.sql, await select(wanted), { after: cursor, limit: limit + 1 });
        return field.toPageWithCursor(page, limit, (letter) => letter.id);
      },
    }),
    defineRoute({
      method: 'get',
      path: '/dead-letters/{id}',
      summary: 'One dead letter with its payload, which may hold personal data. Checked and audited',
      params,
      answer: deadLetterWithPayloadSchema,
      async handle({ params, audit }) {
        const letter = await find(params.id);
        await audit(db.sql, 'access', [deadLetterAuditSubject(letter)]);
        const payloadEncoding = isUtf8(letter.value) && !letter.value.includes(0) ? 'utf8' : 'base64';
        return { ...letter, payload: letter.value.toString(payloadEncoding), payloadEncoding } as const;
      },
    }),
    defineRoute({
      method: 'delete',
      path: '/dead-letters/{id}',
      summary: 'Give up a message for good',
      params,
      body: field.requiredReasonBodySchema,
      answer: deadLetterSummarySchema,
      handle: (call) => forOne(giveUp, call.params.id, call),
    }),
    defineRoute({
      method: 'post',
      path: '/dead-letters/{id}/proev-igjen',
      summary: 'Set retry and reset its count, and replay now',
      params,
      body: field.optionalReasonBodySchema,
      status: 202,
      answer: z.object({ id: z.int() }),
      handle: (call) => forOne(retryNow, call.params.id, call),
    }),
    bulkActionRoute(
      { db, clock },
      {
        method: 'post',
        path: '/dead-letters/proev-igjen',
        summary: 'The same for many',
        reason: field.optionalReasonBodySchema,
        ...forMany(retryNow),
      },
    ),
    bulkActionRoute(
      { db, clock },
      {
        method: 'delete',
        path: '/dead-letters',
        summary: 'Give up many for good',
        reason: field.requiredReasonBodySchema,
        ...forMany(giveUp),
      },
    ),
  ];
}
