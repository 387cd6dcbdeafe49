import { z } from 'zod';
import { firstMomentInOpeningHours, nextOpeningReleasePeriod } from '../../domain/abonnent/aapningstid';
import { type DiscardEffects, predictEffectsOfDiscarding } from '../../domain/abonnent/discards';
import { hendelseIdsOf } from '../../domain/abonnent/hendelse';
import { addMilliseconds, type EventTimingSettings } from '../../domain/abonnent/waiting';
import type { Clock } from '../../domain/flow-names';
import { usableIdenter } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import {
  countMatchingEvents,
  findHendelser,
  listHendelser,
  streamMatchingEvents,
  type EventSummary,
  loadIdenterOfEvents,
  loadEventTimeline,
  type EventSearchCriteria,
} from '../../store/abonnent/queries';
import { loadChains } from '../../store/abonnent/situation';
import type { Database, Sql } from '../../store/database';
import type { HendelseWorkflowClient } from '../../temporal/abonnent';
import { sendCsvResponse } from '../csv';
import * as field from '../fields';
import type { SearchByPerson } from '../person';
import { idsMatchingPlanFilters } from '../plans';
import { HttpProblemError } from '../problem';
import { type DriftApiRoute, defineRoute, type AuditSubject } from '../route';
import { findPossibleHendelseActions } from './actions';
import * as schema from './schemas';

export interface AbonnentApiDependencies {
  db: Database;
  workflows: HendelseWorkflowClient;
  hash: IdentHasher;
  timing: EventTimingSettings;
  clock: Clock;
  overdueBefore: () => Date;
}

export async function findHendelseOr404(sql: Sql, candidateIds: string[]): Promise<EventSummary> {
  const found = await findHendelser(sql, candidateIds);
  const [best] = candidateIds.flatMap((id) => found.filter(({ hendelseId }) => hendelseId === id));
  if (!best) throw new HttpProblemError(404, 'id: no such event');
  return best;
}

export async function loadHendelseAuditSubjects(sql: Sql, ids: string[]): Promise<AuditSubject[]> {
  const found = await loadIdenterOfEvents(sql, ids);
  return found.map(({ hendelseId, identer, andre }) => ({
    objekt: hendelseId,
    ident: usableIdenter(identer)[0] ?? null,
    andreIdenter: [...new Set([...identer, ...andre])],
  }));
}

export const toChainEffectsAnswer = ({
  takenAlong = [],
  goOn = [],
  reopenable = [],
}: Partial<DiscardEffects>): z.output<typeof schema.chainEffectsSchema> => ({
  foelgerMed: hendelseIdsOf(takenAlong),
  gaarVidere: hendelseIdsOf(goOn),
  kanGjenopptas: hendelseIdsOf(reopenable),
});

async function historyOf(
  { db: { sql }, overdueBefore }: AbonnentApiDependencies,
  hendelseId: string,
): Promise<z.output<typeof schema.timelineAndChainSchema>> {
  const chain = await loadChains(sql, [hendelseId]);
  return {
    ...(await findPossibleHendelseActions(sql, { hendelseId, overdueBefore: overdueBefore() })),
    tidslinje: await loadEventTimeline(sql, hendelseId),
    kjede: await findHendelser(sql, hendelseIdsOf(chain)),
    vedForkasting: toChainEffectsAnswer(predictEffectsOfDiscarding(new Set([hendelseId]), chain)),
  };
}

export const hendelseSearchByPerson = (sql: Sql): SearchByPerson => ({
  name: 'hendelser',
  summary: "A person's events, also under earlier idents, with the births of their children",
  item: schema.hendelseSummarySchema,
  async list({ objekter }) {
    const items = (await findHendelser(sql, objekter)).sort(
      (a, b) => b.mottatt.getTime() - a.mottatt.getTime(),
    );
    return { items, total: items.length };
  },
});

/** The routes that change nothing. */
export function hendelseLookUpRoutes(dependencies: AbonnentApiDependencies): DriftApiRoute[] {
  const { db, workflows, timing, clock, overdueBefore } = dependencies;
  const selectionOf = async (
    filter: z.infer<typeof schema.hendelseFilterSchema>,
  ): Promise<EventSearchCriteria> => ({
    ...filter,
    onlyIds: await idsMatchingPlanFilters(db.sql, '/hendelser', filter),
    overdueBefore: overdueBefore(),
  });
  return [
    defineRoute({
      method: 'get',
      path: '/aapningstid',
      summary: "When an event received at this instant is first due, without the morning's spread",
      query: z.strictObject({ mottatt: field.periodBoundSchema('start') }),
      answer: z.object({ nesteKjoering: z.date() }),
      handle: ({ query }) =>
        Promise.resolve({
          nesteKjoering: firstMomentInOpeningHours(
            addMilliseconds(query.mottatt, timing.holdMs),
            timing.calendar,
          ),
        }),
    }),
    defineRoute({
      method: 'get',
      path: '/aapningstid/neste',
      summary: 'The next opening, and how many events are due then',
      answer: schema.nextOpeningHoursSchema,
      async handle() {
        const opening = nextOpeningReleasePeriod(clock(), timing.calendar);
        if (!opening) return { neste: null };
        const due = { nesteFra: opening.fra, nesteTil: opening.til, overdueBefore: overdueBefore() };
        return { neste: { ...opening, antall: await countMatchingEvents(db.sql, due) } };
      },
    }),
    defineRoute({
      method: 'get',
      path: '/hendelser',
      summary:
        'List events, newest first, without idents. fra and til bound the time of receipt, and nesteFra and nesteTil when an unfinished one is due. As text/csv it gives every match, whatever limit and cursor say',
      query: schema.hendelseFilterSchema.safeExtend({
        limit: field.pageLimitSchema,
        cursor: schema.hendelseListCursorSchema,
      }),
      answer: field.pagedListSchema(schema.hendelseSummarySchema),
      async handle({ query: { limit, cursor, ...filter } }) {
        const page = await listHendelser(db.sql, await selectionOf(filter), {
          after: cursor,
          limit: limit + 1,
        });
        return field.toPageWithCursor(page, limit, ({ mottatt, hendelseId }) => ({ mottatt, hendelseId }));
      },
      async handleCsv({ query }, response) {
        const selection = await selectionOf(query);
        await sendCsvResponse(db, response, {
          name: 'hendelser.csv',
          columns: schema.hendelseSummarySchema.keyof().options,
          open: (transaction) => streamMatchingEvents(transaction, selection),
        });
      },
    }),
    defineRoute({
      method: 'get',
      path: '/hendelser/{id}/tidslinje',
      summary:
        'Its timeline and chain, for following it. Audited unless you have just looked at or changed it',
      params: schema.hendelseIdParamsSchema,
      answer: schema.timelineAndChainSchema,
      async handle({ params, audit }) {
        const { hendelseId } = await findHendelseOr404(db.sql, params.id);
        await audit(db.sql, 'access', await loadHendelseAuditSubjects(db.sql, [hendelseId]), {
          showsNobody: true,
          followsUp: true,
        });
        return historyOf(dependencies, hendelseId);
      },
    }),
    defineRoute({
      method: 'get',
      path: '/hendelser/{id}',
      summary: 'Where an event is and why, with its timeline and chain. Audited',
      params: schema.hendelseIdParamsSchema,
      answer: schema.hendelseDetailsSchema,
      async handle({ params, audit }) {
        const { hendelseId } = await findHendelseOr404(db.sql, params.id);
        // The query may take two seconds, so the row is read after it.
        const workflow = await workflows.status(hendelseId);
        const hendelse = await findHendelseOr404(db.sql, [hendelseId]);
        await audit(db.sql, 'access', await loadHendelseAuditSubjects(db.sql, [hendelseId]), {
          showsNobody: true,
        });
        return {
          ...hendelse,
          ...(await historyOf(dependencies, hendelseId)),
          temporalUrl: workflows.url(hendelseId),
          workflow,
        };
      },
    }),
  ];
}
