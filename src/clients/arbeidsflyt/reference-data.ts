import type { Http, Reply, Request } from '../http';

export const KEPT_MS = 5 * 60_000;

/** The operations whose answers seldom change. Who has access, and where a person belongs, are asked every time. */
const REFERENCE_DATA = ['enheter', 'enhet', 'saksbehandler'];

/** A client for bidrag-organisasjon that keeps its reference data for a few minutes. It keeps no failure. */
export function keepingReferenceData(http: Http): Http {
  const kept = new Map<string | undefined, Promise<Reply>>();

  function fetchAndKeep(request: Request): Promise<Reply> {
    const forget = (): void => {
      if (kept.get(request.path) === answer) kept.delete(request.path);
    };
    const rethrow = (error: unknown): never => {
      forget();
      throw error;
    };
    const answer: Promise<Reply> = http(request).then((reply) => {
      if (reply.status >= 300) forget();
      else setTimeout(forget, KEPT_MS).unref();
      // Only the caller's schema shows whether the answer is of any use.
      const read: Reply['read'] = (schema) => {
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

  function call(request: Request): Promise<Reply> {
    if (!REFERENCE_DATA.includes(request.operation)) return http(request);
    if (request.fresh) kept.delete(request.path);
    return kept.get(request.path) ?? fetchAndKeep(request);
  }
  return Object.assign(call, { prepare: () => http.prepare() });
}
