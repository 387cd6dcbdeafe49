import { z } from 'zod';
import { safeErrorMessage } from '../runtime/failure';
import type { Database, ResultPage } from '../store/database';
import { runWithDeadline } from '../telemetry/work';
import * as field from './fields';
import { type DriftApiRoute, defineRoute } from './route';

/** Someone is waiting for the answer. */
const PATIENCE_MS = 3000;

/** What a flow knows of a person. */
export interface PersonLookUpResult {
  identer: string[];
  /** The ids of their events or journalposter. */
  objekter: string[];
  advarsel: string | null;
}

export type PersonLookUp = (ident: string) => Promise<PersonLookUpResult>;

/** One kind of thing that can be found by person. */
export interface SearchByPerson {
  /** The first part of its routes' paths, and its key in the answer of `/soek`. */
  name: string;
  summary: string;
  item: z.ZodType;
  list(person: PersonLookUpResult): Promise<ResultPage<unknown>>;
}

/**
 * The idents that another service gives. If that service fails, gives no idents and a warning that begins with
 * the given text.
 */
export async function fetchIdentsOrWarning(
  unasked: string,
  ask: () => Promise<string[]>,
): Promise<Omit<PersonLookUpResult, 'objekter'>> {
  try {
    return { identer: await runWithDeadline(PATIENCE_MS, ask), advarsel: null };
  } catch (error) {
    return { identer: [], advarsel: `${unasked} (${safeErrorMessage(error)}), so something may be missing` };
  }
}

/**
 * The ident, and the person's other idents from another service. The look-up gives null if that service knows
 * no such person.
 */
export async function fetchAllIdentsOfPerson(
  ident: string,
  service: string,
  ask: () => Promise<string[] | null>,
): Promise<Omit<PersonLookUpResult, 'objekter'>> {
  const { identer, advarsel } = await fetchIdentsOrWarning(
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
export async function findPersonInAllFlows(
  flows: { findPerson: PersonLookUp }[],
  ident: string,
): Promise<PersonLookUpResult> {
  const found = await Promise.all(flows.map((flow) => flow.findPerson(ident)));
  return {
    identer: [...new Set(found.flatMap(({ identer }) => identer))],
    objekter: found.flatMap(({ objekter }) => objekter),
    advarsel: found.flatMap(({ advarsel }) => advarsel ?? []).join('. ') || null,
  };
}

interface Searchable {
  findPerson: PersonLookUp;
  searches: SearchByPerson[];
}

/** A search by person for each kind of thing, and one for all kinds. */
export function personSearchRoutes(db: Database, flows: Searchable[]): DriftApiRoute[] {
  const searchRoute = (
    { path, summary }: Pick<DriftApiRoute, 'path' | 'summary'>,
    among: Searchable[],
    answer: z.ZodObject,
    list: (person: PersonLookUpResult) => Promise<object>,
  ): DriftApiRoute =>
    defineRoute({
      method: 'post',
      path,
      summary: `${summary}. Checked and audited`,
      body: field.optionalReasonBodySchema.extend({ ident: field.identSchema }),
      answer: answer.extend({ advarsel: field.searchWarningSchema }),
      async handle({ body: { ident }, audit }) {
        const person = await findPersonInAllFlows(among, ident);
        await audit(db.sql, 'search', [{ objekt: null, ident, andreIdenter: person.identer }]);
        return { ...(await list(person)), advarsel: person.advarsel };
      },
    });
  const listFor = async (search: SearchByPerson, person: PersonLookUpResult): Promise<object> => ({
    ...(await search.list(person)),
    cursor: null,
  });

  const all = flows.flatMap(({ searches }) => searches);
  return [
    searchRoute(
      { path: '/soek', summary: 'All that the flows here have of a person' },
      flows,
      z.object(Object.fromEntries(all.map(({ name, item }) => [name, field.pagedListSchema(item)]))),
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
          field.pagedListSchema(search.item),
          (person) => listFor(search, person),
        ),
      ),
    ),
  ];
}
