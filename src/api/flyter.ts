import { z } from 'zod';
import { type Flyt, FLYTER } from '../domain/flyt';
import type { Database, Sql } from '../store/database';
import { loadFlyt, setPauset } from '../store/flyt';
import { oneOf, withOptionalReason } from './fields';
import { Problem } from './problem';
import { type Route, route } from './route';

const counts = z.record(z.string(), z.int());

const oversikt = z.object({
  pauset: z.boolean(),
  shadow: z.boolean().meta({ description: 'It decides, and writes nothing to FP-Sak or Oppgave' }),
  etterSkygge: z.boolean().meta({ description: 'It has been a shadow, and has not taken over yet' }),
  status: counts,
  utfall: counts.optional(),
  uferdige: z.int(),
  feiler: z.int().meta({ description: 'Unfinished, and the last call failed' }),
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
  oversikt(): Promise<Oversikt>;
  takeOver(sql: Sql): Promise<void>;
  /** Sets the work that a pause held in motion, without waiting for it. */
  resume(): void;
}

export function flytRoutes(db: Database, flows: FlytDrift[]): Route[] {
  const pauseRoute = (action: string, pauset: boolean, summary: string): Route =>
    route({
      method: 'post',
      path: `/flyter/{flow}/${action}`,
      summary,
      params: z.object({ flow: oneOf(FLYTER) }),
      body: withOptionalReason,
      answer: z.object({ flyt: z.enum(FLYTER), pauset: z.boolean() }),
      async handle({ params, audit }) {
        const flow = flows.find(({ name }) => name === params.flow);
        if (!flow) throw new Problem(404, 'flow: does not run here');
        await db.transaction(async (sql) => {
          await setPauset(sql, flow.name, pauset);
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
      answer: z.record(z.string(), oversikt),
      handle: async () =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await flow.oversikt()] as const)),
        ),
    }),
    pauseRoute('pause', true, 'Hold all calls to FP-Sak, or all writes to Oppgave. Intake goes on'),
    pauseRoute('fortsett', false, 'Release what a pause has held'),
  ];
}
