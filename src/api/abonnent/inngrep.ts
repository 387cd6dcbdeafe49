import type { z } from 'zod';
import type { DiscardEffects, Obstacle } from '../../domain/abonnent/discards';
import { type Hendelse, idsOf, type Som } from '../../domain/abonnent/hendelse';
import { etter } from '../../domain/abonnent/venting';
import {
  findObstaclesToReopening,
  findObstaclesToResending,
  keysOfMatches,
  lockUnchanged,
  select,
} from '../../store/abonnent/bulk';
import { findBroughtBack, foreseeDiscard } from '../../store/abonnent/discards';
import type { Utvalg } from '../../store/abonnent/oppslag';
import { type Bestiller, type Endret, UFERDIG } from '../../store/abonnent/endre';
import {
  CAN_BE_DISCARDED,
  forkast,
  gjenoppta,
  KAN_FAA_NY_ID,
  KAN_GJENOPPTAS,
  KAN_SENDES_IGJEN,
  sendIgjen,
  tving,
} from '../../store/abonnent/inngrep';
import type { Sql } from '../../store/database';
import { metrics } from '../../telemetry/metrics';
import * as field from '../fields';
import { followUp } from '../follow-up';
import { type ActionCall, idsInPlans, type Reason, routeForMany } from '../plans';
import { Problem } from '../problem';
import { type Route, route } from '../route';
import { type AbonnentApiDependencies, effectsAnswer, findOrRefuse, subjects } from './oppslag';
import * as schema from './schemas';

const DAY_MS = 86_400_000;

/** Something that drift can do to one event or to many. */
interface Inngrep {
  name: string;
  summary: string;
  status: 200 | 202;
  body: z.ZodObject & z.ZodType<Reason>;
  defaultSom?: Som;
  /** The state that an event must be in, as SQL, and what to say when it is not. */
  tilstand(som: Som | null, utvalg: Utvalg): string;
  refusal: string;
  /** The matches that it must leave alone because of another event in their chains. */
  obstacles?(sql: Sql, utvalg: Utvalg): Promise<Map<string, Obstacle>>;
  /** What it would do to other events of their chains. */
  foresee?(sql: Sql, ids: string[]): Promise<Partial<DiscardEffects>>;
  change(sql: Sql, ids: string[], now: Date, bestiller: Bestiller, som: Som): Promise<Endret[]>;
  tellWorkflows(changed: Endret[]): Promise<void>;
}

const REFUSALS: Record<Obstacle['reason'], (cause: string) => string> = {
  ERSTATTET: (cause) => `The event has been replaced by ${cause}`,
  UFERDIG_ETTERFOELGER: (cause) => `The event may be replaced by ${cause}, which has not ended yet`,
  OPPRINNELIG_FORKASTET: (cause) => `The event corrects ${cause}, which is discarded. Reopen that one`,
};

/** A filter by person or by time is not meant to overrule the annulments that have ended. */
const singlesOutAnnulments = ({ hendelseId, liste, utfall, endringstype }: Utvalg): boolean =>
  Boolean(hendelseId ?? utfall ?? endringstype) || liste?.hasher.length === 0;

function inngrep({ workflows }: AbonnentApiDependencies): Inngrep[] {
  return [
    {
      name: 'kjoer-naa',
      summary: 'Run now: end any wait, lift the hold, and lift åpningstid for five minutes',
      status: 202,
      body: field.withOptionalReason,
      tilstand: () => UFERDIG,
      refusal: 'The event is finished',
      change: tving,
      tellWorkflows: (changed) => followUp(changed, workflows.kjoerNaa),
    },
    {
      name: 'forkast',
      summary:
        'Discard an unfinished event, or an annulment that ended with its event unsent. A new event takes its corrections along',
      status: 200,
      body: field.withReason,
      tilstand: (_, utvalg) => (singlesOutAnnulments(utvalg) ? CAN_BE_DISCARDED : UFERDIG),
      refusal: 'The event is finished',
      foresee: foreseeDiscard,
      change: (sql, ids, now, bestiller) => forkast(sql, ids, now, bestiller),
      tellWorkflows(changed) {
        for (const { type, utfall } of changed)
          if (utfall === 'FORKASTET') metrics.utfall.inc({ type, utfall });
        return followUp(changed, workflows.vekk);
      },
    },
    {
      name: 'gjenoppta',
      summary:
        'Reopen an unsent event, and what ended along with it. It is due when its hold is over, within åpningstid',
      status: 200,
      body: field.withOptionalReason,
      tilstand: () => KAN_GJENOPPTAS,
      refusal: 'Only a finished, unsent event that still has its payload can be reopened',
      obstacles: findObstaclesToReopening,
      foresee: async (sql, ids) => ({ takenAlong: await findBroughtBack(sql, ids) }),
      change: gjenoppta,
      tellWorkflows: (changed) => followUp(changed, workflows.replace),
    },
    {
      name: 'send-igjen',
      summary:
        'Verify, sort and send a sent event again: under the same id, a new one, or only for aktører who were not told',
      status: 200,
      body: schema.sendIgjenBody,
      defaultSom: 'SAMME_ID',
      tilstand: (som) => (som === 'SAMME_ID' ? KAN_SENDES_IGJEN : KAN_FAA_NY_ID),
      refusal:
        'Only a SENDT event that still has its payload can be sent again, and a new id must fit in 100 characters',
      obstacles: findObstaclesToResending,
      change: sendIgjen,
      tellWorkflows: (changed) => followUp(changed, workflows.replace),
    },
  ];
}

function fordelingOf(hendelser: Pick<Hendelse, 'type' | 'endringstype'>[]): Record<string, number> {
  const fordeling: Record<string, number> = {};
  for (const { type, endringstype } of hendelser) {
    const slag = `${type} ${endringstype}`;
    fordeling[slag] = (fordeling[slag] ?? 0) + 1;
  }
  return fordeling;
}

export function inngrepRoutes(dependencies: AbonnentApiDependencies): Route[] {
  const { db, hash, clock, overdueBefore } = dependencies;

  const obstaclesAmong = async (sql: Sql, action: Inngrep, blant: string[]): Promise<Map<string, Obstacle>> =>
    (await action.obstacles?.(sql, { blant, overdueBefore: overdueBefore() })) ?? new Map();

  /** Gives those that really changed: an event may have moved on since it was picked. */
  async function apply(
    transaction: Sql,
    action: Inngrep,
    ids: string[],
    som: Som | null | undefined,
    { caller, body, audit }: ActionCall,
  ): Promise<Endret[]> {
    const bestiller = { utfoertAv: caller, begrunnelse: body.begrunnelse };
    const changed = await action.change(transaction, ids, clock(), bestiller, som ?? 'SAMME_ID');
    await audit(transaction, 'update', await subjects(transaction, idsOf(changed)));
    return changed;
  }

  const forOne = (action: Inngrep): Route =>
    route({
      method: 'post',
      path: `/hendelser/{id}/${action.name}`,
      summary: action.summary,
      params: schema.hendelseIdParams,
      body: action.body,
      status: action.status,
      answer: schema.sammendrag,
      async handle(call) {
        const { hendelseId } = await findOrRefuse(db.sql, call.params.id);
        const obstacle = (await obstaclesAmong(db.sql, action, [hendelseId])).get(hendelseId);
        if (obstacle) throw new Problem(409, REFUSALS[obstacle.reason](obstacle.cause));
        const changed = await db.transaction((sql) => apply(sql, action, [hendelseId], call.body.som, call));
        if (changed.length === 0) throw new Problem(409, action.refusal);
        await action.tellWorkflows(changed);
        return findOrRefuse(db.sql, [hendelseId]);
      },
    });

  /** What a filter's lists name, and the items that name no event that the rest of it matches. */
  async function readLists(
    utvalg: Utvalg,
    filter: z.infer<typeof schema.filterWithLists>,
    call: ActionCall,
  ): Promise<{ liste: Utvalg['liste']; ikkeFunnet: string[]; avvist: number[] }> {
    const ider = [...(filter.ider?.values() ?? [])];
    const listed = [...(filter.identer ?? [])];
    const people = [...new Set(filter.identer?.values())];
    // Which of these people have events is itself something to learn of them.
    const refused = await call.auditList(db.sql, people);
    const identer = people.filter((ident) => !refused.has(ident));
    const avvist = listed.filter(([, ident]) => refused.has(ident)).map(([place]) => place);
    const liste = { ider: ider.flatMap(({ candidates }) => candidates), hasher: hash(identer) };
    const found = await keysOfMatches(db.sql, { ...utvalg, liste });
    const ikkeFunnet = [
      ...ider.filter(({ candidates }) => !candidates.some((id) => found.has(id))).map(({ typed }) => typed),
      ...identer.filter((_, i) => !found.has(liste.hasher[i] ?? '')),
    ];
    return { liste, ikkeFunnet: [...new Set(ikkeFunnet)], avvist };
  }

  const forMany = (action: Inngrep): Route =>
    routeForMany(dependencies, {
      method: 'post',
      path: `/hendelser/${action.name}`,
      summary: 'The same for many, skipping those in the wrong state',
      filter: schema.filterWithLists,
      reason: action.body,
      answer: schema.bulkAnswer,
      async pick(filter, call) {
        const som = call.body.som ?? action.defaultSom ?? null;
        const blant = await idsInPlans(db.sql, '/hendelser', filter);
        const conditions = { ...filter, blant, overdueBefore: overdueBefore() };
        const { liste, ...told } =
          (filter.ider ?? filter.identer) ? await readLists(conditions, filter, call) : { liste: undefined };
        const utvalg = { ...conditions, liste };
        // FP-Sak ignores a repeat of an id, and a list names what is meant.
        const unntatt =
          som && som !== 'SAMME_ID' && !liste ? { som, siden: etter(clock(), -DAY_MS) } : undefined;
        const obstacles = (await action.obstacles?.(db.sql, utvalg)) ?? new Map<string, Obstacle>();
        const rules = { tilstand: action.tilstand(som, utvalg), unntatt, obstacles };
        const { valgt, ...tall } = await select(db.sql, utvalg, rules, field.MAX_BULK);
        const effects =
          (await action.foresee?.(
            db.sql,
            valgt.map(({ id }) => id),
          )) ?? {};
        const fordeling = fordelingOf([...valgt, ...(effects.takenAlong ?? [])]);
        return { som, valgt, tall: { ...tall, fordeling, ...effectsAnswer(effects) }, told };
      },
      async change(transaction, { valgt, som }, call) {
        const unchanged = await lockUnchanged(transaction, valgt);
        const obstacles = await obstaclesAmong(transaction, action, unchanged);
        const ids = unchanged.filter((id) => !obstacles.has(id));
        const effects = (await action.foresee?.(transaction, ids)) ?? {};
        const changed = await apply(transaction, action, ids, som, call);
        return {
          endret: idsOf(changed),
          tall: { fordeling: fordelingOf(changed), ...effectsAnswer(effects) },
          followUp: () => action.tellWorkflows(changed),
        };
      },
    });

  return inngrep(dependencies).flatMap((action) => [forOne(action), forMany(action)]);
}
