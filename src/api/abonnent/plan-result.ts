// How it stands now with the events that a plan changed.

import { z } from 'zod';
import { countEventsByProgress } from '../../store/abonnent/queries';
import { loadPlanOrRefuse, planIdSchema } from '../plans';
import { type DriftApiRoute, defineRoute } from '../route';
import {
  HENDELSE_ACTIONS,
  DISCARD_HENDELSE_ACTION,
  pickHendelserForAction,
  REOPEN_HENDELSE_ACTION,
  bulkActionRouteName,
} from './actions';
import type { AbonnentApiDependencies } from './look-up-routes';
import * as schema from './schemas';

export const planResultRoute = ({ db, clock, overdueBefore }: AbonnentApiDependencies): DriftApiRoute =>
  defineRoute({
    method: 'get',
    path: '/planer/{id}',
    summary: 'How the events that a plan changed have ended, and how many have not',
    params: z.object({ id: planIdSchema }),
    answer: schema.planResultSchema,
    async handle({ params: { id } }) {
      const { handling, endret } = await loadPlanOrRefuse(db.sql, '/hendelser', id);
      const action = HENDELSE_ACTIONS.find(({ name }) => bulkActionRouteName(name) === handling);
      const changed = { plan: id, onlyIds: endret ?? [], overdueBefore: overdueBefore() };
      const undo =
        action === DISCARD_HENDELSE_ACTION
          ? await pickHendelserForAction(db.sql, REOPEN_HENDELSE_ACTION, changed, { som: null, now: clock() })
          : null;
      return {
        handling: action?.name ?? null,
        total: changed.onlyIds.length,
        kanAngres: undo?.valgt.length ?? 0,
        ...(await countEventsByProgress(db.sql, changed.onlyIds)),
      };
    },
  });
