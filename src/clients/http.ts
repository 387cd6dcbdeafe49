import { Agent, errors, request as send } from 'undici';
import type { z } from 'zod';
import { Failure } from '../runtime/failure';
import { currentOrNewWorkContext } from '../telemetry/work';
import { logAndMeasureOutgoingCall } from './observe';

const TIMEOUT_MS = 15_000;
export const MAX_RESPONSE_BYTES = 8 * 1024 * 1024;

// This agent follows no redirect, which would take a person's data to an address that nobody configured.
const dispatcher = new Agent({ maxResponseSize: MAX_RESPONSE_BYTES });

/** Access tokens for one scope. */
export interface TokenSource {
  get(): Promise<string>;
  /** Drops a token that was refused, so that the next call fetches another. */
  refused(token: string): void;
}

export interface OutgoingHttpRequest {
  /** A fixed name for the log, the metrics and the trace. */
  operation: string;
  method?: 'GET' | 'POST' | 'PATCH';
  /** Never holds personal data. */
  path?: string;
  headers?: Record<string, string>;
  json?: unknown;
  form?: Record<string, string>;
  /** An answer that has been kept from an earlier call will not do. */
  fresh?: boolean;
}

export interface HttpReply {
  status: number;
  /** The body as it came, to be stored with a failure. It is empty for a client without tokens, whose answer may hold a secret. */
  text: string;
  /** The body of a successful answer. Throws a Failure for any other status or shape. */
  read<T>(schema: z.ZodType<T>): T;
  /** The body if it has this shape, whatever the status. */
  peek<T>(schema: z.ZodType<T>): T | undefined;
}

export interface HttpClient {
  (request: OutgoingHttpRequest): Promise<HttpReply>;
  /** Does the waiting for one call now, for its token and for its turn under any rate limit. Gives the client to make that call with. */
  prepare(): Promise<HttpClient>;
}

/** Stands for a body that is not JSON. No schema takes it. */
const NOT_JSON = Symbol();

function parseBody(body: string): unknown {
  try {
    return body ? JSON.parse(body) : undefined;
  } catch {
    return NOT_JSON;
  }
}

function replyOf(service: string, status: number, body: unknown, text: string): HttpReply {
  return {
    status,
    text,
    peek: (schema) => schema.safeParse(body).data,
    read(schema) {
      if (status >= 300) throw new Failure(`${service}_HTTP_${status}`, undefined, text);
      const parsed = schema.safeParse(body);
      if (!parsed.success) throw new Failure(`${service}_BAD_RESPONSE`);
      return parsed.data;
    },
  };
}

/**
 * Calls one service, once per request: retrying is Temporal's job. Failures are named after `service`,
 * as in `PDL_TIMEOUT`, and their message never quotes the answer.
 */
export function httpClient(service: string, baseUrl: string, tokens?: TokenSource): HttpClient {
  async function call(request: OutgoingHttpRequest): Promise<HttpReply> {
    const token = await tokens?.get();
    const work = currentOrNewWorkContext();
    const body = request.form ? new URLSearchParams(request.form).toString() : JSON.stringify(request.json);
    const contentType = request.form ? 'application/x-www-form-urlencoded' : 'application/json';
    const method = request.method ?? (body ? 'POST' : 'GET');
    return logAndMeasureOutgoingCall(
      work,
      { service, operation: request.operation, method },
      async (traceHeaders) => {
        const abort = new AbortController();
        const timer = setTimeout(() => abort.abort(), Math.min(TIMEOUT_MS, work.deadline - Date.now()));
        try {
          const { statusCode: status, body: answer } = await send(baseUrl + (request.path ?? ''), {
            method,
            headers: {
              Accept: 'application/json',
              'Nav-Callid': work.callId,
              'Nav-Call-Id': work.callId,
              'Nav-Consumer-Id': 'hendelsesflyt',
              ...traceHeaders,
              ...(body && { 'Content-Type': contentType }),
              ...(token && { Authorization: `Bearer ${token}` }),
              ...request.headers,
            },
            body,
            dispatcher,
            signal: abort.signal,
          });
          if (token && status === 401) tokens?.refused(token);
          const text = await answer.text();
          return replyOf(service, status, parseBody(text), token ? text : '');
        } catch (error) {
          if (error instanceof errors.ResponseExceededMaxSizeError)
            throw new Failure(`${service}_RESPONSE_TOO_LARGE`);
          throw new Failure(`${service}_${abort.signal.aborted ? 'TIMEOUT' : 'UNREACHABLE'}`);
        } finally {
          clearTimeout(timer);
        }
      },
    );
  }

  async function prepare(): Promise<HttpClient> {
    const token = tokens?.get();
    await token;
    return httpClient(service, baseUrl, tokens && token && { ...tokens, get: () => token });
  }

  return Object.assign(call, { prepare });
}
