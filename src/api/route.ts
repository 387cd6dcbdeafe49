import type { Response } from 'express';
import type { z } from 'zod';
import type { Sql } from '../store/database';
import { HttpProblemError } from './problem';

/** What a request looked at or changed, and the person concerned if that is known. */
export interface AuditSubject {
  objekt: string | null;
  ident: string | null;
  /** Others whom it concerns, and the person's other idents. */
  andreIdenter?: string[];
  /** Set to the reason when we cannot find out whom the thing names. The thing is then shown to no employee. */
  uncheckable?: string;
}

interface Look {
  /** The answer names no person and was not found by one, so it needs no access check. */
  showsNobody?: boolean;
  /**
   * For a route that the page polls. It makes no new entry if the caller has just looked at or changed the
   * same thing.
   */
  followsUp?: boolean;
}

export interface RouteCallContext<Params, Query, Body> {
  params: Params;
  query: Query;
  body: Body;
  /** NAVident, or the calling application. */
  caller: string;
  /** Whether the caller's access to people is checked. An application's is not. */
  isChecked: boolean;
  /**
   * Writes the audit trail. Give an update its transaction, so that neither stands without the other.
   * A look or a search is refused with a Problem unless the caller may see everyone in `subjects`.
   */
  audit: (
    sql: Sql,
    handling: 'access' | 'search' | 'update',
    subjects: AuditSubject[],
    look?: Look,
  ) => Promise<void>;
  /**
   * Checks and audits a search by a list of people. Gives those to leave out, because the check refused them
   * or failed on them.
   */
  auditList: (sql: Sql, identer: string[]) => Promise<Set<string>>;
}

/** One drift route. Its schemas validate the request, type the handler and make the OpenAPI document. */
export interface DriftApiRoute<Params = unknown, Query = unknown, Body = unknown, Answer = unknown> {
  method: 'get' | 'post' | 'delete';
  /** Under /api/drift, with `{name}` for a parameter. */
  path: string;
  summary: string;
  params?: z.ZodObject & z.ZodType<Params>;
  query?: z.ZodObject & z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** The route acts on many and shows no person, so it is not reported to people as a look at them. */
  bulk?: true;
  status?: 200 | 202;
  answer: z.ZodType<Answer>;
  handle(call: RouteCallContext<Params, Query, Body>): Promise<NoInfer<Answer>>;
  /** Answers in place of `handle` when the caller asks for `text/csv`. */
  handleCsv?(call: RouteCallContext<Params, Query, Body>, response: Response): Promise<void>;
}

export const defineRoute = <Params, Query, Body, Answer>(
  definition: DriftApiRoute<Params, Query, Body, Answer>,
): DriftApiRoute => definition;

/** A long list can be wrong in every item, so an error names only this many. */
const MAX_ISSUES = 10;

function describeIssue(issue: z.core.$ZodIssue): string {
  if (issue.code !== 'unrecognized_keys') return issue.message;
  // A key is the caller's text, so only one that looks like a name is repeated.
  const names = issue.keys.map((key) => (/^[a-z_-]{1,30}$/i.test(key) ? key : '…'));
  return `has no field ${names.join(', ')}`;
}

/** Parses one part of a request, or refuses it with the names of its bad fields. */
export function parseRequestPart(part: string, schema: z.ZodType | undefined, value: unknown): unknown {
  const result = schema?.safeParse(value, {
    error: ({ input }) => (input === undefined ? 'is required' : undefined),
  });
  if (!result?.error) return result?.data;
  const fields = result.error.issues
    .slice(0, MAX_ISSUES)
    .map((issue) => ({ felt: issue.path.join('.') || part, melding: describeIssue(issue) }));
  throw new HttpProblemError(400, fields.map(({ felt, melding }) => `${felt}: ${melding}`).join('; '), {
    felter: fields,
  });
}
