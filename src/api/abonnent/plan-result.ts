// How it stands now with the events that a plan changed.

import { z } from 'zod';
import { countByEnding } from '../../store/abonnent/queries';
import { findPlan, planId } from '../plans';
import { type Route, route } from '../route';
import { ACTIONS, DISCARD, pickEvents, REOPEN, routeOf } from './actions';
import type { AbonnentApiDependencies } from './look-up-routes';
import * as schema from './schemas';

export const planResultRoute = ({ db, clock, overdueBefore }: AbonnentApiDependencies): Route =>
  route({
    method: 'get',
    path: '/planer/{id}',
    summary: 'How the events that a plan changed have ended, and how many have not',
    params: z.object({ id: planId }),
    answer: schema.planResult,
    async handle({ params: { id } }) {
      const { handling, endret } = await findPlan(db.sql, '/hendelser', id);
      const action = ACTIONS.find(({ name }) => routeOf(name) === handling);
      const changed = { plan: id, onlyIds: endret ?? [], overdueBefore: overdueBefore() };
      const undo =
        action === DISCARD ? await pickEvents(db.sql, REOPEN, changed, { som: null, now: clock() }) : null;
      return {
        handling: action?.name ?? null,
        total: changed.onlyIds.length,
        kanAngres: undo?.valgt.length ?? 0,
        ...(await countByEnding(db.sql, changed.onlyIds)),
      };
    },
  });
