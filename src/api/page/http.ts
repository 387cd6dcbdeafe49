// Requests to the drift API. The login sidecar adds the token.

import type { HttpProblemJson } from './types';

const READ_PATIENCE_MS = 10_000;
/** Thousands of events take a while, and so does asking about thousands of people. */
const LONG_PATIENCE_MS = 90_000;

/** A request that failed. Without a `problem`, there was no answer from the service itself. */
export class ApiRequestError extends Error {
  constructor(
    readonly status: number | undefined,
    readonly problem: HttpProblemJson | undefined,
    /** It asked for a change, and nothing shows that the change was not made. */
    readonly mayHaveChanged: boolean,
  ) {
    super(problem?.detail ?? (status ? `The answer was ${status}` : 'The service does not answer'));
  }
}

export const mayHaveChangedDespiteError = (error: unknown): boolean =>
  error instanceof ApiRequestError && error.mayHaveChanged;

/** For `catch`: something that is not there is an answer, and no failure. */
export function nullIfNotFound(error: unknown): null {
  if (error instanceof ApiRequestError && error.status === 404) return null;
  throw error;
}

async function send<Answer>(
  path: string,
  init: RequestInit,
  read: (response: Response) => Promise<Answer>,
  isChange = false,
): Promise<Answer> {
  const response = await fetch(`/api/drift${path}`, init).catch(() => undefined);
  const answer = response?.ok ? await read(response).catch(() => undefined) : undefined;
  if (answer !== undefined) return answer;
  if (!response || response.ok) throw new ApiRequestError(undefined, undefined, isChange);
  const isOurs = response.headers.get('Content-Type')?.startsWith('application/problem+json');
  const problem = isOurs
    ? ((await response.json().catch(() => undefined)) as HttpProblemJson | undefined)
    : undefined;
  // A 5xx can come from the ingress, or from the service after it has committed.
  const { status } = response;
  throw new ApiRequestError(status, problem, isChange && status >= 500);
}

function request<Answer>(path: string, init: RequestInit, isChange: boolean): Promise<Answer> {
  const signal = AbortSignal.timeout(init.body ? LONG_PATIENCE_MS : READ_PATIENCE_MS);
  const headers = { 'Content-Type': 'application/json' };
  return send(path, { ...init, headers, signal }, (response) => response.json() as Promise<Answer>, isChange);
}

export type QueryParams = Partial<Record<string, string | number>>;

/** `path` with the parameters that have a value. */
export function pathWithQuery(path: string, params: QueryParams = {}): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const fetchApiJson = <Answer>(path: string, params?: QueryParams): Promise<Answer> =>
  request(pathWithQuery(path, params), {}, false);

/** A whole list as a file. It has no time limit, since it takes as long as it is large. */
export const fetchApiCsv = (path: string, params: QueryParams): Promise<Blob> =>
  send(pathWithQuery(path, params), { headers: { Accept: 'text/csv' } }, (response) => response.blob());

/** A search or a dry run. It changes nothing, and has a body so that no ident is in an address. */
export const sendReadOnlyRequest = <Answer>(path: string, body: object, method = 'POST'): Promise<Answer> =>
  request(path, { method, body: JSON.stringify(body) }, false);

export const sendChangeRequest = <Answer>(path: string, body: object, method = 'POST'): Promise<Answer> =>
  request(path, { method, body: JSON.stringify(body) }, true);
