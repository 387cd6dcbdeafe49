import { z } from 'zod';
import { firstOpenMoment, nextOpening } from '../../domain/abonnent/aapningstid';
import { type DiscardEffects, discardEffects } from '../../domain/abonnent/discards';
import { idsOf } from '../../domain/abonnent/hendelse';
import { timeAfter, type TimingRules } from '../../domain/abonnent/waiting';
import type { Clock } from '../../domain/flow-names';
import { usableIdenter } from '../../domain/ident';
import type { IdentHasher } from '../../store/abonnent/ident-hash';
import {
  countMatches,
  findHendelser,
  listHendelser,
  readAllMatches,
  type EventSummary,
  subjectsOf,
  timelineOf,
  type EventCriteria,
} from '../../store/abonnent/queries';
import { loadChains } from '../../store/abonnent/situation';
import type { Database, Sql } from '../../store/database';
import type { HendelseWorkflows } from '../../temporal/abonnent';
import { sendCsv } from '../csv';
import * as field from '../fields';
import type { PersonSearch } from '../person';
import { idsInPlans } from '../plans';
import { Problem } from '../problem';
import { type Route, route, type Subject } from '../route';
import { possibleActions } from './actions';
import * as schema from './schemas';

export interface AbonnentApiDependencies {
  db: Database;
  workflows: HendelseWorkflows;
  hash: IdentHasher;
  timing: TimingRules;
  clock: Clock;
  overdueBefore: () => Date;
}

export async function findOrRefuse(sql: Sql, candidateIds: string[]): Promise<EventSummary> {
  const found = await findHendelser(sql, candidateIds);
  const [best] = candidateIds.flatMap((id) => found.filter(({ hendelseId }) => hendelseId === id));
  if (!best) throw new Problem(404, 'id: no such event');
  return best;
}

export async function subjects(sql: Sql, ids: string[]): Promise<Subject[]> {
  const found = await subjectsOf(sql, ids);
  return found.map(({ hendelseId, identer, andre }) => ({
    objekt: hendelseId,
    ident: usableIdenter(identer)[0] ?? null,
    andreIdenter: [...new Set([...identer, ...andre])],
  }));
}

export const effectsAnswer = ({
  takenAlong = [],
  goOn = [],
  reopenable = [],
}: Partial<DiscardEffects>): z.output<typeof schema.effects> => ({
  foelgerMed: idsOf(takenAlong),
  gaarVidere: idsOf(goOn),
  kanGjenopptas: idsOf(reopenable),
});

async function historyOf(
  { db: { sql }, overdueBefore }: AbonnentApiDependencies,
  hendelseId: string,
): Promise<z.output<typeof schema.history>> {
  const chain = await loadChains(sql, [hendelseId]);
  return {
    ...(await possibleActions(sql, { hendelseId, overdueBefore: overdueBefore() })),
    tidslinje: await timelineOf(sql, hendelseId),
    kjede: await findHendelser(sql, idsOf(chain)),
    vedForkasting: effectsAnswer(discardEffects(new Set([hendelseId]), chain)),
  };
}

export const hendelseSearch = (sql: Sql): PersonSearch => ({
  name: 'hendelser',
  summary: "A person's events, also under earlier idents, with the births of their children",
  item: schema.eventSummary,
  async list({ objekter }) {
    const items = (await findHendelser(sql, objekter)).sort(
      (a, b) => b.mottatt.getTime() - a.mottatt.getTime(),
    );
    return { items, total: items.length };
  },
});

/** The routes that change nothing. */
export function lookUpRoutes(dependencies: AbonnentApiDependencies): Route[] {
  const { db, workflows, timing, clock, overdueBefore } = dependencies;
  const selectionOf = async (filter: z.infer<typeof schema.filter>): Promise<EventCriteria> => ({
    ...filter,
    onlyIds: await idsInPlans(db.sql, '/hendelser', filter),
    overdueBefore: overdueBefore(),
  });
  return [
    route({
      method: 'get',
      path: '/aapningstid',
      summary: "When an event received at this instant is first due, without the morning's spread",
      query: z.strictObject({ mottatt: field.instant('start') }),
      answer: z.object({ nesteKjoering: z.date() }),
      handle: ({ query }) =>
        Promise.resolve({
          nesteKjoering: firstOpenMoment(timeAfter(query.mottatt, timing.holdMs), timing.calendar),
        }),
    }),
    route({
      method: 'get',
      path: '/aapningstid/neste',
      summary: 'The next opening, and how many events are due then',
      answer: schema.nextOpening,
      async handle() {
        const opening = nextOpening(clock(), timing.calendar);
        if (!opening) return { neste: null };
        const due = { nesteFra: opening.fra, nesteTil: opening.til, overdueBefore: overdueBefore() };
        return { neste: { ...opening, antall: await countMatches(db.sql, due) } };
      },
    }),
    route({
      method: 'get',
      path: '/hendelser',
      summary:
        'List events, newest first, without idents. fra and til bound the time of receipt, and nesteFra and nesteTil when an unfinished one is due. As text/csv it gives every match, whatever limit and cursor say',
      query: schema.filter.safeExtend({ limit: field.limit, cursor: schema.listCursor }),
      answer: field.listOf(schema.eventSummary),
      async handle({ query: { limit, cursor, ...filter } }) {
        const page = await listHendelser(db.sql, await selectionOf(filter), {
          after: cursor,
          limit: limit + 1,
        });
        return field.paged(page, limit, ({ mottatt, hendelseId }) => ({ mottatt, hendelseId }));
      },
      async handleCsv({ query }, response) {
        const selection = await selectionOf(query);
        await sendCsv(db, response, {
          name: 'hendelser.csv',
          columns: schema.eventSummary.keyof().options,
          open: (transaction) => readAllMatches(transaction, selection),
        });
      },
    }),
    route({
      method: 'get',
      path: '/hendelser/{id}/tidslinje',
      summary:
        'Its timeline and chain, for following it. Audited unless you have just looked at or changed it',
      params: schema.hendelseIdParams,
      answer: schema.history,
      async handle({ params, audit }) {
        const { hendelseId } = await findOrRefuse(db.sql, params.id);
        await audit(db.sql, 'access', await subjects(db.sql, [hendelseId]), {
          showsNobody: true,
          followsUp: true,
        });
        return historyOf(dependencies, hendelseId);
      },
    }),
    route({
      method: 'get',
      path: '/hendelser/{id}',
      summary: 'Where an event is and why, with its timeline and chain. Audited',
      params: schema.hendelseIdParams,
      answer: schema.eventDetails,
      async handle({ params, audit }) {
        const { hendelseId } = await findOrRefuse(db.sql, params.id);
        // The query may take two seconds, so the row is read after it.
        const workflow = await workflows.status(hendelseId);
        const hendelse = await findOrRefuse(db.sql, [hendelseId]);
        await audit(db.sql, 'access', await subjects(db.sql, [hendelseId]), { showsNobody: true });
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
