// The routes by which drift changes one event or many.

import type { z } from 'zod';
import { type Hendelse, hendelseIdsOf, type ResendMode } from '../../domain/abonnent/hendelse';
import {
  matchingIdsAndIdentHashes,
  lockEventsUnchangedSincePlan,
  loadEventVersions,
} from '../../store/abonnent/bulk';
import type { ChangedEvent } from '../../store/abonnent/change';
import type { EventSearchCriteria } from '../../store/abonnent/queries';
import type { Sql } from '../../store/database';
import { type OperatorActionCall, idsMatchingPlanFilters, bulkActionRoute } from '../plans';
import { HttpProblemError } from '../problem';
import { type DriftApiRoute, defineRoute } from '../route';
import {
  type HendelseActionDefinition,
  HENDELSE_ACTIONS,
  findChainObstacleToAction,
  pickHendelserForAction,
} from './actions';
import {
  type AbonnentApiDependencies,
  toChainEffectsAnswer,
  findHendelseOr404,
  loadHendelseAuditSubjects,
} from './look-up-routes';
import { planResultRoute } from './plan-result';
import * as schema from './schemas';

function countByKind(hendelser: Pick<Hendelse, 'type' | 'endringstype'>[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { type, endringstype } of hendelser) {
    const kind = `${type} ${endringstype}`;
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  return counts;
}

export function hendelseActionRoutes(dependencies: AbonnentApiDependencies): DriftApiRoute[] {
  const { db, workflows, hash, clock, overdueBefore } = dependencies;

  /** Gives the events that really changed, since an event may have moved on after it was picked. */
  async function apply(
    transaction: Sql,
    action: HendelseActionDefinition,
    ids: string[],
    som: ResendMode | null | undefined,
    { caller, body, audit }: OperatorActionCall,
  ): Promise<ChangedEvent[]> {
    const requester = { utfoertAv: caller, begrunnelse: body.begrunnelse };
    const changed = await action.change(transaction, ids, clock(), requester, som ?? 'SAMME_ID');
    await audit(transaction, 'update', await loadHendelseAuditSubjects(transaction, hendelseIdsOf(changed)));
    return changed;
  }

  const forOne = (action: HendelseActionDefinition): DriftApiRoute =>
    defineRoute({
      method: 'post',
      path: `/hendelser/{id}/${action.name}`,
      summary: action.summary,
      params: schema.hendelseIdParamsSchema,
      body: action.body,
      status: action.status,
      answer: schema.hendelseSummarySchema,
      async handle(call) {
        const { hendelseId } = await findHendelseOr404(db.sql, call.params.id);
        const obstacle = await findChainObstacleToAction(db.sql, action, {
          hendelseId,
          overdueBefore: overdueBefore(),
        });
        if (obstacle) throw new HttpProblemError(409, obstacle);
        const changed = await db.transaction((sql) => apply(sql, action, [hendelseId], call.body.som, call));
        if (changed.length === 0) throw new HttpProblemError(409, action.refusal);
        await action.tellWorkflows(workflows, changed);
        return findHendelseOr404(db.sql, [hendelseId]);
      },
    });

  /**
   * Reads a filter's lists of ids and idents. Also gives the items that match no event, and the people who are
   * left out.
   */
  async function readLists(
    criteria: EventSearchCriteria,
    filter: z.infer<typeof schema.bulkHendelseFilterSchema>,
    call: OperatorActionCall,
  ): Promise<{ liste: EventSearchCriteria['liste']; ikkeFunnet: string[]; avvist: number[] }> {
    const ider = [...(filter.ider?.values() ?? [])];
    const listed = [...(filter.identer ?? [])];
    const people = [...new Set(filter.identer?.values())];
    // That a person has an event is personal data in itself, so even a dry run is checked and audited.
    const refused = await call.auditList(db.sql, people);
    const identer = people.filter((ident) => !refused.has(ident));
    const avvist = listed.filter(([, ident]) => refused.has(ident)).map(([place]) => place);
    const liste = { ider: ider.flatMap(({ candidates }) => candidates), hashes: hash(identer) };
    const found = await matchingIdsAndIdentHashes(db.sql, { ...criteria, liste });
    const ikkeFunnet = [
      ...ider.filter(({ candidates }) => !candidates.some((id) => found.has(id))).map(({ typed }) => typed),
      ...identer.filter((_, i) => !found.has(liste.hashes[i] ?? '')),
    ];
    return { liste, ikkeFunnet: [...new Set(ikkeFunnet)], avvist };
  }

  const forMany = (action: HendelseActionDefinition): DriftApiRoute =>
    bulkActionRoute(dependencies, {
      method: 'post',
      path: `/hendelser/${action.name}`,
      summary: 'The same for many, skipping those in the wrong state',
      filter: schema.bulkHendelseFilterSchema,
      reason: action.body,
      answer: schema.hendelsePlanAnswerSchema,
      async pick(filter, call) {
        const som = call.body.som ?? action.defaultMode ?? null;
        const onlyIds = await idsMatchingPlanFilters(db.sql, '/hendelser', filter);
        const conditions = { ...filter, onlyIds, overdueBefore: overdueBefore() };
        const { liste, ...told } =
          (filter.ider ?? filter.identer) ? await readLists(conditions, filter, call) : { liste: undefined };
        const { valgt, ...tall } = await pickHendelserForAction(
          db.sql,
          action,
          { ...conditions, liste },
          { som, now: clock() },
        );
        const effects =
          (await action.foresee?.(
            db.sql,
            valgt.map(({ id }) => id),
          )) ?? {};
        const fordeling = countByKind([...valgt, ...(effects.takenAlong ?? [])]);
        return { som, valgt, tall: { ...tall, fordeling, ...toChainEffectsAnswer(effects) }, told };
      },
      async change(transaction, { valgt, som }, call) {
        const unchanged = await lockEventsUnchangedSincePlan(transaction, valgt);
        const obstacles = await action.obstacles?.(transaction, {
          onlyIds: unchanged,
          overdueBefore: overdueBefore(),
        });
        const ids = unchanged.filter((id) => !obstacles?.has(id));
        const effects = (await action.foresee?.(transaction, ids)) ?? {};
        const changed = await apply(transaction, action, ids, som, call);
        return {
          endret: hendelseIdsOf(changed),
          versionsAfter: await loadEventVersions(transaction, hendelseIdsOf(changed)),
          tall: { fordeling: countByKind(changed), ...toChainEffectsAnswer(effects) },
          followUp: () => action.tellWorkflows(workflows, changed),
        };
      },
    });

  return [
    ...HENDELSE_ACTIONS.flatMap((action) => [forOne(action), forMany(action)]),
    planResultRoute(dependencies),
  ];
}
