import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { type Flyt, FLYTER } from '../domain/flyt';
import type { Database } from '../store/database';
import {
  type DeadLetter,
  type DeadLetterFilter,
  deleteDeadLetters,
  findDeadLetter,
  listDeadLetters,
  revive,
  type WholeDeadLetter,
} from '../store/dead-letters';
import * as field from './fields';
import { followUp } from './follow-up';
import { Problem } from './problem';
import { type Call, type Route, route, type Subject } from './route';

const id = field.wholeNumber(Number.MAX_SAFE_INTEGER);
const params = z.object({ id });
const filter = z
  .strictObject({
    flyt: field.optional(field.oneOf(FLYTER)),
    retry: field.optional(field.flag),
    aarsak: field
      .optional(field.shortText)
      .meta({ description: 'How the cause begins, such as INVALID_FIELD' }),
    ...field.period,
  })
  .refine(...field.inOrder());

const bulkAnswer = field.bulkAnswer.extend({ items: z.array(z.int()) });

const deadLetter = z.object({
  id: z.int(),
  flyt: z.enum(FLYTER),
  topic: z.string(),
  partition: z.int(),
  offset: z.int(),
  messageKey: z.string().nullable(),
  aarsak: z.string(),
  retry: z.boolean(),
  retryCount: z.int(),
  opprettet: z.date(),
});

/** The bytes may be unreadable, so the people in them are found as runs of digits. */
function subjectsOf({ id, value }: Pick<WholeDeadLetter, 'id'> & { value?: Buffer }): Subject[] {
  const identer = [...new Set(value?.toString('latin1').match(/(?<!\d)(\d{11}|\d{13})(?!\d)/g))].slice(0, 10);
  return (identer.length > 0 ? identer : [null]).map((ident) => ({ objekt: `dead-letter-${id}`, ident }));
}

export function deadLetterRoutes(
  db: Database,
  flows: { name: Flyt; replay(id: number): Promise<void> }[],
): Route[] {
  const flyter = flows.map(({ name }) => name);
  const select = ({ flyt, ...rest }: z.infer<typeof filter>): DeadLetterFilter => ({
    flyter: flyter.filter((name) => name === (flyt ?? name)),
    ...rest,
  });

  async function find(id: number): Promise<WholeDeadLetter> {
    const letter = await findDeadLetter(db.sql, id);
    if (!letter || !flyter.includes(letter.flyt)) throw new Problem(404, 'id: no such dead letter');
    return letter;
  }

  async function retryNow(
    letters: DeadLetter[],
    audit: Call<never, never, never>['audit'],
  ): Promise<number[]> {
    const ids = await db.transaction(async (sql) => {
      const revived = await revive(
        sql,
        letters.map((letter) => letter.id),
      );
      await audit(
        sql,
        'update',
        revived.flatMap((id) => subjectsOf({ id })),
      );
      return revived;
    });
    for (const flow of flows) {
      await followUp(
        letters.filter(({ flyt }) => flyt === flow.name),
        (letter) => flow.replay(letter.id),
      );
    }
    return ids;
  }

  function deleteAll(letters: DeadLetter[], audit: Call<never, never, never>['audit']): Promise<number[]> {
    return db.transaction(async (sql) => {
      const deleted = await deleteDeadLetters(
        sql,
        letters.map((letter) => letter.id),
      );
      await audit(sql, 'update', deleted.flatMap(subjectsOf));
      return deleted.map((letter) => letter.id);
    });
  }

  /** `act` gives the ids that it changed. */
  async function actOnMany(
    body: { filter: z.infer<typeof filter>; dryRun: boolean },
    act: (letters: DeadLetter[]) => Promise<number[]>,
  ): Promise<z.infer<typeof bulkAnswer>> {
    const { dryRun } = body;
    const { items: letters, total } = await listDeadLetters(db.sql, select(body.filter), {
      limit: field.MAX_BULK,
    });
    const items = dryRun ? letters.map((letter) => letter.id) : await act(letters);
    return { dryRun, total: items.length, items, gjenstaar: Math.max(total - letters.length, 0) };
  }

  return [
    route({
      method: 'get',
      path: '/dead-letters',
      summary: 'List dead letters, oldest first, without their payloads',
      query: filter.safeExtend({ limit: field.limit, cursor: field.cursor(id) }),
      answer: field.listOf(deadLetter),
      async handle({ query: { limit, cursor, ...wanted } }) {
        const page = await listDeadLetters(db.sql, select(wanted), { after: cursor, limit: limit + 1 });
        return field.paged(page, limit, (letter) => letter.id);
      },
    }),
    route({
      method: 'get',
      path: '/dead-letters/{id}',
      summary: 'One dead letter with its payload, which may hold personal data. Audited',
      params,
      answer: deadLetter.extend({
        payload: z.string(),
        payloadEncoding: z.enum(['utf8', 'base64']),
        avslag: z.string().nullable().meta({ description: "The refusal, in Oppgave's own words" }),
      }),
      async handle({ params, audit }) {
        const letter = await find(params.id);
        await audit(db.sql, 'access', subjectsOf(letter));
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
      async handle({ params, audit }) {
        const letter = await find(params.id);
        await deleteAll([letter], audit);
        return letter;
      },
    }),
    route({
      method: 'post',
      path: '/dead-letters/{id}/proev-igjen',
      summary: 'Set retry and reset its count, and replay now',
      params,
      body: field.withOptionalReason,
      status: 202,
      answer: z.object({ id: z.int() }),
      async handle({ params, audit }) {
        await retryNow([await find(params.id)], audit);
        return params;
      },
    }),
    route({
      method: 'post',
      path: '/dead-letters/proev-igjen',
      summary: 'The same for many. A dry run unless dryRun is false',
      body: field.bulkBody(filter, field.withOptionalReason),
      bulk: true,
      answer: bulkAnswer,
      handle: ({ body, audit }) => actOnMany(body, (letters) => retryNow(letters, audit)),
    }),
    route({
      method: 'delete',
      path: '/dead-letters',
      summary: 'Give up many for good. A dry run unless dryRun is false',
      body: field.bulkBody(filter, field.withReason),
      bulk: true,
      answer: bulkAnswer,
      handle: ({ body, audit }) => actOnMany(body, (letters) => deleteAll(letters, audit)),
    }),
  ];
}
