import { z } from 'zod';
import { dateInOslo, toOsloDateTime, addToDate } from '../domain/dates';
import { FlowStateChangeRefused } from '../domain/flow-state';
import { type Clock, type FlowName, FLOW_NAMES } from '../domain/flow-names';
import type { Database, DailyUtfallCount } from '../store/database';
import { changeFlowState, lockFlowState } from '../store/flow-state';
import { acknowledgeLostKafkaRecords, loadIntakeState } from '../store/kafka-positions';
import {
  countsByNameSchema,
  booleanFieldSchema,
  periodBoundSchema,
  lenientEnumSchema,
  optionalFieldSchema,
  optionalReasonBodySchema,
  requiredReasonBodySchema,
} from './fields';
import { HttpProblemError } from './problem';
import { type DriftApiRoute, defineRoute } from './route';

const pause = z.object({
  utfoertAv: z.string().nullable(),
  siden: z.date().nullable(),
  begrunnelse: z.string().nullable(),
});

export const flowOverviewSchema = z.object({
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
  status: countsByNameSchema.optional(),
  utfall: countsByNameSchema.optional(),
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

export type FlowOverview = z.infer<typeof flowOverviewSchema>;

export interface FlowForDriftApi {
  name: FlowName;
  oversikt(withTotals: boolean): Promise<FlowOverview>;
  countByDay(fra: Date): Promise<DailyUtfallCount[]>;
  /** Resolves once any restore has been noticed. */
  confirmDatabase(): Promise<void>;
  /** Sets all work that is due in motion, and keeps trying until it has. The caller does not wait for that. */
  wake(): void;
}

const DAYS = 14;

export const dailyUtfallCountsSchema = z.object({ dato: z.string(), utfall: countsByNameSchema });

async function lastDays(
  flow: FlowForDriftApi,
  now: Date,
): Promise<z.infer<typeof dailyUtfallCountsSchema>[]> {
  const first = toOsloDateTime(now)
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
  if (error instanceof FlowStateChangeRefused)
    throw new HttpProblemError(409, error.message, { kode: error.code });
  throw error;
}

export function flowControlRoutes(db: Database, flows: FlowForDriftApi[], clock: Clock): DriftApiRoute[] {
  const params = z.object({ flow: lenientEnumSchema(FLOW_NAMES) });
  const pauseState = z.object({ flyt: z.enum(FLOW_NAMES), pauset: z.boolean() });
  function flowCalled(name: FlowName): FlowForDriftApi {
    const flow = flows.find((found) => found.name === name);
    if (!flow) throw new HttpProblemError(404, 'flow: does not run here');
    return flow;
  }

  return [
    defineRoute({
      method: 'get',
      path: '/oversikt',
      summary: 'The state of each flow',
      query: z.strictObject({
        totaler: optionalFieldSchema(booleanFieldSchema).meta({
          description: 'false leaves out status and utfall, which count every row',
        }),
      }),
      answer: z.record(z.string(), flowOverviewSchema),
      handle: async ({ query: { totaler = true } }) =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await flow.oversikt(totaler)] as const)),
        ),
    }),
    defineRoute({
      method: 'get',
      path: '/statistikk',
      summary: `For each flow and each of the last ${DAYS} days in Oslo: events by utfall, or writes by kind`,
      answer: z.record(z.string(), z.array(dailyUtfallCountsSchema)),
      handle: async () =>
        Object.fromEntries(
          await Promise.all(flows.map(async (flow) => [flow.name, await lastDays(flow, clock())] as const)),
        ),
    }),
    defineRoute({
      method: 'post',
      path: '/flyter/{flow}/pause',
      summary: 'Hold all calls to FP-Sak, or all writes to Oppgave. Intake goes on',
      params,
      body: optionalReasonBodySchema,
      answer: pauseState,
      async handle({ params, caller, body, audit }) {
        const flyt = flowCalled(params.flow).name;
        await db.transaction(async (sql) => {
          const reason = body.begrunnelse ?? null;
          await changeFlowState(sql, flyt, { kind: 'pause', pausedBy: caller, reason }, clock());
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
        });
        return { flyt, pauset: true };
      },
    }),
    defineRoute({
      method: 'post',
      path: '/flyter/{flow}/fortsett',
      summary: 'Lift every pause, and wake what waited. After a restore, intake must first have caught up',
      params,
      body: optionalReasonBodySchema.extend({
        siden: periodBoundSchema('start')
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
          await lockFlowState(sql, flyt);
          const { lesesIgjen } = await loadIntakeState(sql, flyt);
          const event = { kind: 'continue', newestSeen: body.siden, recordsToReread: lesesIgjen } as const;
          await changeFlowState(sql, flyt, event, clock()).catch(asProblem);
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
        });
        flow.wake();
        return { flyt, pauset: false };
      },
    }),
    defineRoute({
      method: 'post',
      path: '/flyter/{flow}/vekk',
      summary:
        'Try all work that is due now, and not after its backoff. It lifts no pause, hold or åpningstid',
      params,
      body: optionalReasonBodySchema,
      answer: z.object({ flyt: z.enum(FLOW_NAMES) }),
      async handle({ params, audit }) {
        const flow = flowCalled(params.flow);
        await audit(db.sql, 'update', [{ objekt: flow.name, ident: null }]);
        flow.wake();
        return { flyt: flow.name };
      },
    }),
    defineRoute({
      method: 'post',
      path: '/flyter/{flow}/kvitter-tap',
      summary: 'Acknowledge the records that were lost (RecordsLost), so that the problem and its alert end',
      params,
      body: requiredReasonBodySchema.extend({
        antall: z.int().positive().optional().meta({ description: 'Refuse it unless this is the number' }),
      }),
      answer: z.object({ flyt: z.enum(FLOW_NAMES), antall: z.int() }),
      async handle({ params, body, audit }) {
        const flyt = flowCalled(params.flow).name;
        return db.transaction(async (sql) => {
          const antall = await acknowledgeLostKafkaRecords(sql, flyt);
          if (antall !== (body.antall ?? antall))
            throw new HttpProblemError(409, `antall: ${antall} records are lost and not acknowledged`);
          await audit(sql, 'update', [{ objekt: flyt, ident: null }]);
          return { flyt, antall };
        });
      },
    }),
  ];
}
