import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { type Clock, type FlowName, FLOW_NAMES } from '../domain/flow-names';
import type { Database, Sql } from '../store/database';
import {
  type DeadLetterFilter,
  deleteDeadLetters,
  findDeadLetter,
  listDeadLetters,
  lockUnchanged,
  revive,
  type WholeDeadLetter,
} from '../store/dead-letters';
import * as field from './fields';
import { followUp } from './follow-up';
import {
  type ActionCall,
  type ActionOnMany,
  idsInPlans,
  planAnswer,
  planFilters,
  routeForMany,
} from './plans';
import { subjectOf } from './payload';
import { Problem } from './problem';
import { type Route, route } from './route';

const id = field.wholeNumber(Number.MAX_SAFE_INTEGER);
const params = z.object({ id });
export const filter = z
  .strictObject({
    id: field.optional(id),
    messageKey: field
      .optional(field.shortText)
      .meta({ description: 'What it is about, such as BID-30000001' }),
    ...planFilters,
    flyt: field.optional(field.oneOf(FLOW_NAMES)),
    retry: field.optional(field.flag),
    aarsak: field
      .optional(field.shortText)
      .meta({ description: 'How the cause begins, such as INVALID_FIELD' }),
    ...field.period,
  })
  .refine(...field.inOrder());

type Filter = z.infer<typeof filter>;

const bulkAnswer = planAnswer.extend({ items: z.array(z.coerce.number()) });

export const deadLetter = z.object({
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

export const withPayload = deadLetter.extend({
  payload: z.string(),
  payloadEncoding: z.enum(['utf8', 'base64']),
  avslag: z.string().nullable().meta({ description: "The refusal, in Oppgave's own words" }),
});

type Act = (transaction: Sql, ids: number[], call: ActionCall) => ReturnType<ActionOnMany<Filter>['change']>;

export function deadLetterRoutes(
  db: Database,
  flows: { name: FlowName; replay(id: number): Promise<void> }[],
  clock: Clock,
): Route[] {
  const flyter = flows.map(({ name }) => name);
  const select = async ({ flyt, ...rest }: Filter): Promise<DeadLetterFilter> => ({
    ...rest,
    flyter: flyter.filter((name) => name === (flyt ?? name)),
    onlyIds: await idsInPlans(db.sql, '/dead-letters', rest),
  });

  async function find(id: number): Promise<WholeDeadLetter> {
    const letter = await findDeadLetter(db.sql, id);
    if (!letter || !flyter.includes(letter.flyt)) throw new Problem(404, 'id: no such dead letter');
    return letter;
  }

  const retryNow: Act = async (transaction, ids, { audit }) => {
    const revived = await revive(transaction, ids);
    await audit(transaction, 'update', revived.map(subjectOf));
    const replay = async ({ id, flyt }: (typeof revived)[number]): Promise<void> =>
      flows.find(({ name }) => name === flyt)?.replay(id);
    return { endret: revived.map(({ id }) => String(id)), followUp: () => followUp(revived, replay) };
  };

  const giveUp: Act = async (transaction, ids, { audit }) => {
    const deleted = await deleteDeadLetters(transaction, ids);
    await audit(transaction, 'update', deleted.map(subjectOf));
    return { endret: deleted.map(({ id }) => String(id)) };
  };

  async function forOne(act: Act, id: number, call: ActionCall): Promise<WholeDeadLetter> {
    const letter = await find(id);
    const { followUp } = await db.transaction((sql) => act(sql, [id], call));
    await followUp?.();
    return letter;
  }

  const forMany = (act: Act): Pick<ActionOnMany<Filter>, 'filter' | 'answer' | 'pick' | 'change'> => ({
    filter,
    answer: bulkAnswer,
    async pick(wanted) {
      const { items, total } = await listDeadLetters(db.sql, await select(wanted), { limit: field.MAX_BULK });
      const valgt = items.map(({ id, versjon }) => ({ id: String(id), versjon }));
      return { som: null, valgt, tall: { gjenstaar: Math.max(total - items.length, 0), grunner: {} } };
    },
    change: async (transaction, { valgt }, call) =>
      act(transaction, await lockUnchanged(transaction, valgt), call),
  });

  return [
    route({
      method: 'get',
      path: '/dead-letters',
      summary: 'List dead letters, oldest first, without their payloads',
      query: filter.safeExtend({ limit: field.limit, cursor: field.cursor(id) }),
      answer: field.listOf(deadLetter),
      async handle({ query: { limit, cursor, ...wanted } }) {
        const page = await listDeadLetters(db.sql, await select(wanted), { after: cursor, limit: limit + 1 });
        return field.paged(page, limit, (letter) => letter.id);
      },
    }),
    route({
      method: 'get',
      path: '/dead-letters/{id}',
      summary: 'One dead letter with its payload, which may hold personal data. Checked and audited',
      params,
      answer: withPayload,
      async handle({ params, audit }) {
        const letter = await find(params.id);
        await audit(db.sql, 'access', [subjectOf(letter)]);
        const payloadEncoding = isUtf8(letter.value) && !letter.value.includes(0) ? 'utf8' : 'base64';
        return { ...letter, payload: letter.value.toString(payloadEncoding), payloadEncoding } as const;
      },
    }),
    route({
      method: 'delete',
      path: '/dead-letters/{id}',
      summary: 'Give up a message for good',
      params,
      body: field.withReason,
      answer: deadLetter,
      handle: (call) => forOne(giveUp, call.params.id, call),
    }),
    route({
      method: 'post',
      path: '/dead-letters/{id}/proev-igjen',
      summary: 'Set retry and reset its count, and replay now',
      params,
      body: field.withOptionalReason,
      status: 202,
      answer: z.object({ id: z.int() }),
      handle: (call) => forOne(retryNow, call.params.id, call),
    }),
    routeForMany(
      { db, clock },
      {
        method: 'post',
        path: '/dead-letters/proev-igjen',
        summary: 'The same for many',
        reason: field.withOptionalReason,
        ...forMany(retryNow),
      },
    ),
    routeForMany(
      { db, clock },
      {
        method: 'delete',
        path: '/dead-letters',
        summary: 'Give up many for good',
        reason: field.withReason,
        ...forMany(giveUp),
      },
    ),
  ];
}
