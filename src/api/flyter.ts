import { z } from 'zod';
import { iDag, iOslo, pluss } from '../domain/dato';
import { type Clock, type Flyt, FLYTER } from '../domain/flyt';
import type { Database, DayCount, Sql } from '../store/database';
import { loadFlyt, setPauset } from '../store/flyt';
import { flag, oneOf, optional, withOptionalReason } from './fields';
import { Problem } from './problem';
import { type Route, route } from './route';

const counts = z.record(z.string(), z.int());

const oversikt = z.object({
  problemer: z
    .array(z.object({ slag: z.string(), aarsak: z.string(), antall: z.int(), raad: z.string() }))
    .meta({ description: 'What is stuck, by cause and with advice. Empty when all is well' }),
  pauset: z.boolean(),
  pause: z
    .object({
      utfoertAv: z.string().nullable(),
      siden: z.date().nullable(),
      begrunnelse: z.string().nullable(),
    })
    .nullable(),
  shadow: z.boolean().meta({ description: 'It decides, and writes nothing to FP-Sak or Oppgave' }),
  etterSkygge: z.boolean().meta({ description: 'It has been a shadow, and has not taken over yet' }),
  status: counts.optional(),
  utfall: counts.optional(),
  uferdige: z.int(),
  feiler: z.int().meta({ description: 'The total of the list with feiler=true: the last call failed' }),
  feilerUtenPost: z
    .int()
    .optional()
    .meta({ description: 'The same for oppgaver whose journalpost is not known' }),
  forfalt: z.int().meta({ description: 'Unfinished, and due more than SWEEP_INTERVAL ago' }),
  deadLetters: z.int(),
  doble: z.int().optional().meta({ description: 'Journalposter with more than one open JFR' }),
  utenJfr: z.int().optional().meta({ description: 'Tracked journalposter without an open JFR' }),
  enige: z
    .int()
    .optional()
    .meta({ description: 'Journalposter for which a shadow would write nothing more' }),
  avvik: z.int().optional().meta({ description: 'Journalposter for which it would' }),
  avvikUtenPost: z
    .int()
    .optional()
    .meta({ description: 'Oppgaver without a journalpost for which it would' }),
  sistInn: z.date().nullable().meta({ description: 'When a message was last stored' }),
  sistUt: z.date().nullable().meta({ description: 'When FP-Sak or Oppgave last took something from us' }),
  spoltTilbake: z.date().nullable().meta({ description: 'When the database was last found behind Kafka' }),
  nede: z
    .array(z.string())
    .meta({ description: "This replica's consumer and workers that are not running, and why" }),
  lag: z.array(z.object({ topic: z.string(), partition: z.int(), lag: z.int() })),
});

export type Oversikt = z.infer<typeof oversikt>;

export interface FlytDrift {
  name: Flyt;
  oversikt(withTotals: boolean): Promise<Oversikt>;
  countByDay(fra: Date): Promise<DayCount[]>;
  takeOver(sql: Sql): Promise<void>;
  /** Sets the work that a pause held in motion, without waiting for it. */
  resume(): void;
}

const DAYS = 14;

async function lastDays(
  flow: FlytDrift,
  now: Date,
): Promise<{ dato: string; utfall: Record<string, number> }[]> {
  const first = iOslo(now)
    .startOf('day')
    .minus({ days: DAYS - 1 })
    .toJSDate();
  const rows = await flow.countByDay(first);
  return Array.from({ length: DAYS }, (_, days) => {
    const dato = pluss(iDag(first), { days });
    const ofDay = rows.filter((row) => row.dato === dato);
    return { dato, utfall: Object.fromEntries(ofDay.map(({ utfall, antall }) => [utfall, antall])) };
  });
}

export function flytRoutes(db: Database, flows: FlytDrift[], clock: Clock): Route[] {
  const pauseRoute = (action: string, pauset: boolean, summary: string): Route =>
    route({
      method: 'post',
      path: `/flyter/{flow}/${action}`,
      summary,
      params: z.object({ flow: oneOf(FLYTER) }),
      body: withOptionalReason,
      answer: z.object({ flyt: z.enum(FLYTER), pauset: z.boolean() }),
      async handle({ params, caller, body, audit }) {
        const flow = flows.find(({ name }) => name === params.flow);
        if (!flow) throw new Problem(404, 'flow: does not run here');
        await db.transaction(async (sql) => {
          await setPauset(
            sql,
            flow.name,
            pauset,
            pauset ? { utfoertAv: caller, siden: clock(), begrunnelse: body.begrunnelse ?? null } : undefined,
          );
          if (!pauset && (await loadFlyt(sql, flow.name)).etterSkygge) await flow.takeOver(sql);
          await audit(sql, 'update', [{ objekt: flow.name, ident: null }]);
        });
        if (!pauset) flow.resume();
        return { flyt: flow.name, pauset };
      },
    });

  return [
    route({
      method: 'get',
      path: '/oversikt',
      summary: 'The state of each flow',
      query: z.strictObject({
        totaler: optional(flag).meta({
          description: 'false leaves out status and utfall, which count every row',
        }),
      }),
      answer: z.record(z.string(), oversikt),
      handle: async ({ query: { totaler = true } }) =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await flow.oversikt(totaler)] as const)),
        ),
    }),
    route({
      method: 'get',
      path: '/statistikk',
      summary: `For each flow and each of the last ${DAYS} days in Oslo: events by utfall, or writes by kind`,
      answer: z.record(z.string(), z.array(z.object({ dato: z.string(), utfall: counts }))),
      handle: async () =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await lastDays(flow, clock())] as const)),
        ),
    }),
    pauseRoute('pause', true, 'Hold all calls to FP-Sak, or all writes to Oppgave. Intake goes on'),
    pauseRoute('fortsett', false, 'Release what a pause has held'),
  ];
}
