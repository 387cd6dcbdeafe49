import { z } from 'zod';
import { dateInOslo, inOslo, addToDate } from '../domain/dates';
import { TransitionRefused } from '../domain/flow-state';
import { type Clock, type FlowName, FLOW_NAMES } from '../domain/flow-names';
import type { Database, DayCount } from '../store/database';
import { changeFlow, lockFlow } from '../store/flow-state';
import { acknowledgeLoss, loadIntake } from '../store/kafka-positions';
import { counts, flag, instant, oneOf, optional, withOptionalReason, withReason } from './fields';
import { Problem } from './problem';
import { type Route, route } from './route';

const pause = z.object({
  utfoertAv: z.string().nullable(),
  siden: z.date().nullable(),
  begrunnelse: z.string().nullable(),
});

export const overview = z.object({
  problemer: z
    .array(
      z.object({
        slag: z.string(),
        aarsak: z.string(),
        antall: z.int(),
        raad: z.string(),
        sistFeilet: z
          .date()
          .nullish()
          .meta({ description: 'For CallsFailing: when such a call last failed' }),
      }),
    )
    .meta({ description: 'What is stuck, by cause and with advice. Empty when all is well' }),
  pauset: z.boolean(),
  pause: pause.nullable().meta({ description: 'The newest of pauser' }),
  pauser: z.array(pause).meta({ description: 'The pauses in force, oldest first' }),
  shadow: z.boolean().meta({ description: 'It decides, and writes nothing to FP-Sak or Oppgave' }),
  etterSkygge: z.boolean().meta({ description: 'It has been a shadow, and has not taken over yet' }),
  status: counts.optional(),
  utfall: counts.optional(),
  uferdige: z.int(),
  feiler: z.int().meta({ description: 'The total of the lists with feiler=true: the last call failed' }),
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
    .meta({ description: 'Journalposter and behandlinger for which a shadow would write nothing more' }),
  avvik: z.int().optional().meta({ description: 'Those for which it would' }),
  avvikUtenPost: z
    .int()
    .optional()
    .meta({ description: 'Oppgaver without a journalpost for which it would' }),
  behandlinger: z
    .object({ aapne: z.int(), stoppet: z.int(), feiler: z.int(), avvik: z.int() })
    .optional()
    .meta({
      description: 'With TOPIC_BEHANDLING: those that are not ferdig, and their share of feiler and avvik',
    }),
  sistInn: z.date().nullable().meta({ description: 'When a message was last stored' }),
  sistUt: z.date().nullable().meta({ description: 'When FP-Sak or Oppgave last took something from us' }),
  spoltTilbake: z.date().nullable().meta({ description: 'When the database was last found behind Kafka' }),
  lesesIgjen: z
    .int()
    .meta({ description: 'Records to read again after a restore, before fortsett is allowed' }),
  tapt: z.int().meta({ description: 'Records that a topic dropped unread, until drift acknowledges it' }),
  nede: z
    .array(z.string())
    .meta({ description: "This replica's consumer and workers that are not running, and why" }),
  lag: z.array(z.object({ topic: z.string(), partition: z.int(), lag: z.int() })),
});

export type Overview = z.infer<typeof overview>;

export interface OperatedFlow {
  name: FlowName;
  oversikt(withTotals: boolean): Promise<Overview>;
  countByDay(fra: Date): Promise<DayCount[]>;
  /** Resolves once any restore has been noticed. */
  confirmDatabase(): Promise<void>;
  /** Sets all work that is due in motion, and keeps trying until it has. The caller does not wait for that. */
  wake(): void;
}

const DAYS = 14;

export const day = z.object({ dato: z.string(), utfall: counts });

async function lastDays(flow: OperatedFlow, now: Date): Promise<z.infer<typeof day>[]> {
  const first = inOslo(now)
    .startOf('day')
    .minus({ days: DAYS - 1 })
    .toJSDate();
  const rows = await flow.countByDay(first);
  return Array.from({ length: DAYS }, (_, days) => {
    const dato = addToDate(dateInOslo(first), { days });
    const ofDay = rows.filter((row) => row.dato === dato);
    return { dato, utfall: Object.fromEntries(ofDay.map(({ utfall, antall }) => [utfall, antall])) };
  });
}

function asProblem(error: unknown): never {
  if (error instanceof TransitionRefused) throw new Problem(409, error.message, { kode: error.code });
  throw error;
}

export function flowRoutes(db: Database, flows: OperatedFlow[], clock: Clock): Route[] {
  const params = z.object({ flow: oneOf(FLOW_NAMES) });
  const pauseState = z.object({ flyt: z.enum(FLOW_NAMES), pauset: z.boolean() });
  function flowCalled(name: FlowName): OperatedFlow {
    const flow = flows.find((found) => found.name === name);
    if (!flow) throw new Problem(404, 'flow: does not run here');
    return flow;
  }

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
      answer: z.record(z.string(), overview),
      handle: async ({ query: { totaler = true } }) =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await flow.oversikt(totaler)] as const)),
        ),
    }),
    route({
      method: 'get',
      path: '/statistikk',
      summary: `For each flow and each of the last ${DAYS} days in Oslo: events by utfall, or writes by kind`,
      answer: z.record(z.string(), z.array(day)),
      handle: async () =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await lastDays(flow, clock())] as const)),
        ),
    }),
    route({
      method: 'post',
      path: '/flyter/{flow}/pause',
      summary: 'Hold all calls to FP-Sak, or all writes to Oppgave. Intake goes on',
      params,
      body: withOptionalReason,
      answer: pauseState,
      async handle({ params, caller, body, audit }) {
        const flyt = flowCalled(params.flow).name;
        await db.transaction(async (sql) => {
          const reason = body.begrunnelse ?? null;
          await changeFlow(sql, flyt, { kind: 'pause', pausedBy: caller, reason }, clock());
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
        });
        return { flyt, pauset: true };
      },
    }),
    route({
      method: 'post',
      path: '/flyter/{flow}/fortsett',
      summary: 'Lift every pause, and wake what waited. After a restore, intake must first have caught up',
      params,
      body: withOptionalReason.extend({
        siden: instant('start')
          .nullish()
          .meta({ description: 'Refuse it unless this is pause.siden, the time of the newest pause' }),
      }),
      answer: pauseState,
      async handle({ params, body, audit }) {
        const flow = flowCalled(params.flow);
        const flyt = flow.name;
        await flow.confirmDatabase();
        await db.transaction(async (sql) => {
          // Locked first, so that no restore is noted after intake has been asked.
          await lockFlow(sql, flyt);
          const { lesesIgjen } = await loadIntake(sql, flyt);
          const event = { kind: 'continue', newestSeen: body.siden, recordsToReread: lesesIgjen } as const;
          await changeFlow(sql, flyt, event, clock()).catch(asProblem);
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
        });
        flow.wake();
        return { flyt, pauset: false };
      },
    }),
    route({
      method: 'post',
      path: '/flyter/{flow}/vekk',
      summary:
        'Try all work that is due now, and not after its backoff. It lifts no pause, hold or åpningstid',
      params,
      body: withOptionalReason,
      answer: z.object({ flyt: z.enum(FLOW_NAMES) }),
      async handle({ params, audit }) {
        const flow = flowCalled(params.flow);
        await audit(db.sql, 'update', [{ objekt: flow.name, ident: null }]);
        flow.wake();
        return { flyt: flow.name };
      },
    }),
    route({
      method: 'post',
      path: '/flyter/{flow}/kvitter-tap',
      summary: 'Acknowledge the records that were lost (RecordsLost), so that the problem and its alert end',
      params,
      body: withReason.extend({
        antall: z.int().positive().optional().meta({ description: 'Refuse it unless this is the number' }),
      }),
      answer: z.object({ flyt: z.enum(FLOW_NAMES), antall: z.int() }),
      async handle({ params, body, audit }) {
        const flyt = flowCalled(params.flow).name;
        return db.transaction(async (sql) => {
          const antall = await acknowledgeLoss(sql, flyt);
          if (antall !== (body.antall ?? antall))
            throw new Problem(409, `antall: ${antall} records are lost and not acknowledged`);
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
          return { flyt, antall };
        });
      },
    }),
  ];
}
