import { z } from 'zod';
import type { Uferdig } from '../../store/abonnent/inntak';
import { matchingIds } from '../../store/abonnent/oppslag';
import {
  type Bestiller,
  forkast,
  gjenoppta,
  KAN_GJENOPPTAS,
  tving,
  UFERDIG,
} from '../../store/abonnent/overganger';
import type { Sql } from '../../store/database';
import { metrics } from '../../telemetry/metrics';
import * as field from '../fields';
import { followUp } from '../follow-up';
import { Problem } from '../problem';
import { type Call, type Route, route } from '../route';
import { type AbonnentApiDependencies, findOrRefuse, subjects } from './oppslag';
import * as schema from './schemas';

/** Something that drift can do to one event or to many. */
interface Inngrep {
  name: string;
  summary: string;
  status: 200 | 202;
  reason: typeof field.withReason | typeof field.withOptionalReason;
  /** The state that an event must be in, as SQL, and what to say when it is not. */
  tilstand: string;
  refusal: string;
  change(sql: Sql, ids: string[], now: Date, bestiller: Bestiller): Promise<Uferdig[]>;
  tellWorkflows(changed: Uferdig[]): Promise<void>;
}

function inngrep({ workflows }: AbonnentApiDependencies): Inngrep[] {
  const unfinished = { tilstand: UFERDIG, refusal: 'The event is finished' };
  return [
    {
      name: 'kjoer-naa',
      summary: 'Run now: end any wait, lift the hold, and lift åpningstid for five minutes',
      status: 202,
      reason: field.withOptionalReason,
      ...unfinished,
      change: tving,
      tellWorkflows: (changed) => followUp(changed, workflows.kjoerNaa),
    },
    {
      name: 'forkast',
      summary: 'Discard an unfinished event',
      status: 200,
      reason: field.withReason,
      ...unfinished,
      change: forkast,
      tellWorkflows(changed) {
        for (const { type } of changed) metrics.utfall.inc({ type, utfall: 'FORKASTET' });
        return followUp(changed, workflows.vekk);
      },
    },
    {
      name: 'gjenoppta',
      summary: 'Reopen an unsent event. It is due when its hold is over, within åpningstid',
      status: 200,
      reason: field.withOptionalReason,
      tilstand: KAN_GJENOPPTAS,
      refusal: 'Only a finished, unsent event that still has its payload can be reopened',
      change: gjenoppta,
      tellWorkflows: (changed) => followUp(changed, workflows.replace),
    },
  ];
}

export function inngrepRoutes(dependencies: AbonnentApiDependencies): Route[] {
  const { db, clock, overdueBefore } = dependencies;

  /** Returns the ids that really changed: an event may have moved on since it was picked. */
  async function apply(
    action: Inngrep,
    ids: string[],
    { caller, body, audit }: Call<unknown, unknown, { begrunnelse?: string }>,
  ): Promise<string[]> {
    const changed = await db.transaction(async (sql) => {
      const rows = await action.change(sql, ids, clock(), {
        utfoertAv: caller,
        begrunnelse: body.begrunnelse,
      });
      await audit(
        sql,
        'update',
        await subjects(
          sql,
          rows.map(({ hendelseId }) => hendelseId),
        ),
      );
      return rows;
    });
    await action.tellWorkflows(changed);
    return changed.map(({ hendelseId }) => hendelseId);
  }

  return inngrep(dependencies).flatMap((action) => [
    route({
      method: 'post',
      path: `/hendelser/{id}/${action.name}`,
      summary: action.summary,
      params: schema.hendelseIdParams,
      body: action.reason,
      status: action.status,
      answer: schema.sammendrag,
      async handle(call) {
        const { hendelseId } = await findOrRefuse(db.sql, call.params.id);
        const changed = await apply(action, [hendelseId], call);
        if (changed.length === 0) throw new Problem(409, action.refusal);
        return findOrRefuse(db.sql, changed);
      },
    }),
    route({
      method: 'post',
      path: `/hendelser/${action.name}`,
      summary: 'The same for many, skipping those in the wrong state. A dry run unless dryRun is false',
      body: field.bulkBody(schema.filter.refine(...schema.inOrder), action.reason),
      answer: field.bulkAnswer(z.string()),
      async handle(call) {
        const { filter, dryRun } = call.body;
        const utvalg = { ...filter, overdueBefore: overdueBefore() };
        const ids = field.withinBulkLimit(
          await matchingIds(db.sql, utvalg, action.tilstand, field.MAX_BULK + 1),
        );
        const items = dryRun ? ids : await apply(action, ids, call);
        return { dryRun, total: items.length, items };
      },
    }),
  ]);
}
