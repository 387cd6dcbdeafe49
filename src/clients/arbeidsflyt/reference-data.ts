import type { HttpClient, HttpReply, OutgoingHttpRequest } from '../http';

export const REFERENCE_DATA_CACHE_MS = 5 * 60_000;

/** The operations whose answers seldom change. Who has access, and where a person belongs, are asked every time. */
const REFERENCE_DATA = ['enheter', 'enhet', 'saksbehandler'];

/** A client for bidrag-organisasjon that keeps its reference data for a few minutes. It keeps no failure. */
export function withReferenceDataCache(http: HttpClient): HttpClient {
  const kept = new Map<string | undefined, Promise<HttpReply>>();

  function fetchAndKeep(request: OutgoingHttpRequest): Promise<HttpReply> {
    const forget = (): void => {
      if (kept.get(request.path) === answer) kept.delete(request.path);
    };
    const rethrow = (error: unknown): never => {
      forget();
      throw error;
    };
    const answer: Promise<HttpReply> = http(request).then((reply) => {
      if (reply.status >= 300) forget();
      else setTimeout(forget, REFERENCE_DATA_CACHE_MS).unref();
      // Only the caller's schema shows whether the answer is of any use.
      const read: HttpReply['read'] = (schema) => {
        try {
          return reply.read(schema);
        } catch (error) {
          return rethrow(error);
        }
      };
      return { ...reply, read };
    }, rethrow);
    kept.set(request.path, answer);
    return answer;
  }

  function call(request: OutgoingHttpRequest): Promise<HttpReply> {
    if (!REFERENCE_DATA.includes(request.operation)) return http(request);
    if (request.fresh) kept.delete(request.path);
    return kept.get(request.path) ?? fetchAndKeep(request);
  }
  return Object.assign(call, { prepare: () => http.prepare() });
}
