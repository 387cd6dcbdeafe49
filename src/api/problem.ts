import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ErrorRequestHandler } from 'express';
import { z } from 'zod';
import { explain, Failure } from '../runtime/failure';
import { log } from '../telemetry/log';

/** Holds two lists of 5,000. */
export const MAX_BODY_BYTES = 1024 * 1024;

/** A refusal. `detail` is our own words, and never repeats what the caller sent. */
export class Problem extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export const problemDocument = z
  .object({ type: z.string(), title: z.string(), status: z.int(), detail: z.string() })
  .meta({ id: 'Problem', description: 'RFC 9457' });

const CONTENT_TYPE = 'application/problem+json';

const documentOf = (status: number, detail: string): object => ({
  type: 'about:blank',
  title: STATUS_CODES[status],
  status,
  detail,
});

function toProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  // Express's own errors quote the path or the body.
  if (error instanceof URIError) return new Problem(400, 'id: is not percent-encoded correctly');
  const { status } = error as { status?: number };
  if (status === 413) return new Problem(413, `body: is larger than ${MAX_BODY_BYTES} bytes`);
  if (status && status < 500) return new Problem(status, 'body: is not a JSON object in UTF-8');

  log.error(explain(error), 'A request failed');
  return error instanceof Failure ? new Problem(503, error.message) : new Problem(500, 'See the log');
}

export const answerWithProblem: ErrorRequestHandler = (error: unknown, _request, response, next) => {
  if (response.headersSent) {
    next(error);
    return;
  }
  const { status, message } = toProblem(error);
  if (status === 401) response.set('WWW-Authenticate', 'Bearer');
  response.status(status).type(CONTENT_TYPE).json(documentOf(status, message));
};

/** Node refuses such a request before Express sees it, and by itself gives no reason. */
export function answerUnreadableRequest(_error: Error, socket: Duplex): void {
  const detail =
    'request: cannot be read. In a query, write æ, ø and å as ae, oe and aa, or percent-encode them';
  const head = `HTTP/1.1 400 Bad Request\r\nContent-Type: ${CONTENT_TYPE}\r\nConnection: close\r\n\r\n`;
  if (socket.writable) socket.write(head + JSON.stringify(documentOf(400, detail)));
  socket.destroy();
}
