import { z } from 'zod';
import { causeOf } from '../runtime/failure';
import type { Database, Page } from '../store/database';
import { withinMs } from '../telemetry/work';
import * as field from './fields';
import { type Route, route } from './route';

/** Someone is waiting for the answer. */
const PATIENCE_MS = 3000;

/** What a flow knows of a person. */
export interface PersonFound {
  identer: string[];
  /** The ids of their events or journalposter. */
  objekter: string[];
  advarsel: string | null;
}

export type FindPerson = (ident: string) => Promise<PersonFound>;

/** One kind of thing that can be found by person. */
export interface PersonSearch {
  /** The first part of its routes' paths, and its key in the answer of `/soek`. */
  name: string;
  summary: string;
  item: z.ZodType;
  list(person: PersonFound): Promise<Page<unknown>>;
}

/**
 * The idents that another service gives. If that service fails, gives no idents and a warning that begins with
 * the given text.
 */
export async function askForIdents(
  unasked: string,
  ask: () => Promise<string[]>,
): Promise<Omit<PersonFound, 'objekter'>> {
  try {
    return { identer: await withinMs(PATIENCE_MS, ask), advarsel: null };
  } catch (error) {
    return { identer: [], advarsel: `${unasked} (${causeOf(error)}), so something may be missing` };
  }
}

/**
 * The ident, and the person's other idents from another service. The look-up gives null if that service knows
 * no such person.
 */
export async function withOtherIdents(
  ident: string,
  service: string,
  ask: () => Promise<string[] | null>,
): Promise<Omit<PersonFound, 'objekter'>> {
  const { identer, advarsel } = await askForIdents(
    `${service} could not be asked for the person's other idents`,
    async () => {
      const others = await ask();
      return others ? [ident, ...others] : [];
    },
  );
  const unknown =
    identer.length === 0 ? `${service} knows no such person, so the ident may be mistyped` : null;
  return { identer: [...new Set([ident, ...identer])], advarsel: advarsel ?? unknown };
}

/** What all these flows know of the person. */
export async function findInAll(flows: { findPerson: FindPerson }[], ident: string): Promise<PersonFound> {
  const found = await Promise.all(flows.map((flow) => flow.findPerson(ident)));
  return {
    identer: [...new Set(found.flatMap(({ identer }) => identer))],
    objekter: found.flatMap(({ objekter }) => objekter),
    advarsel: found.flatMap(({ advarsel }) => advarsel ?? []).join('. ') || null,
  };
}

interface Searchable {
  findPerson: FindPerson;
  searches: PersonSearch[];
}

/** A search by person for each kind of thing, and one for all kinds. */
export function personRoutes(db: Database, flows: Searchable[]): Route[] {
  const searchRoute = (
    { path, summary }: Pick<Route, 'path' | 'summary'>,
    among: Searchable[],
    answer: z.ZodObject,
    list: (person: PersonFound) => Promise<object>,
  ): Route =>
    route({
      method: 'post',
      path,
      summary: `${summary}. Checked and audited`,
      body: field.withOptionalReason.extend({ ident: field.ident }),
      answer: answer.extend({ advarsel: field.advarsel }),
      async handle({ body: { ident }, audit }) {
        const person = await findInAll(among, ident);
        await audit(db.sql, 'search', [{ objekt: null, ident, andreIdenter: person.identer }]);
        return { ...(await list(person)), advarsel: person.advarsel };
      },
    });
  const listFor = async (search: PersonSearch, person: PersonFound): Promise<object> => ({
    ...(await search.list(person)),
    cursor: null,
  });

  const all = flows.flatMap(({ searches }) => searches);
  return [
    searchRoute(
      { path: '/soek', summary: 'All that the flows here have of a person' },
      flows,
      z.object(Object.fromEntries(all.map(({ name, item }) => [name, field.listOf(item)]))),
      async (person) =>
        Object.fromEntries(
          await Promise.all(all.map(async (search) => [search.name, await listFor(search, person)] as const)),
        ),
    ),
    ...flows.flatMap((flow) =>
      flow.searches.map((search) =>
        searchRoute(
          { path: `/${search.name}/soek`, summary: search.summary },
          [flow],
          field.listOf(search.item),
          (person) => listFor(search, person),
        ),
      ),
    ),
  ];
}
