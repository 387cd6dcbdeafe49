import { STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { ErrorRequestHandler } from 'express';
import { z } from 'zod';
import { errorLogFields, Failure } from '../runtime/failure';
import { log } from '../telemetry/log';

/** Large enough for a filter with two lists of 5,000 items. */
export const MAX_REQUEST_BODY_BYTES = 1024 * 1024;

export const httpProblemSchema = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    detail: z.string(),
    kode: z
      .enum([
        'PERSON_REFUSED',
        'PAYLOAD_UNCHECKABLE',
        'CHECK_NOT_SET_UP',
        'CHECK_DOWN',
        'PLAN_UNKNOWN',
        'PLAN_EXPIRED',
        'PLAN_OF_OTHER_ACTION',
        'PAUSE_CHANGED',
        'NOT_CAUGHT_UP',
        'NOT_IMPORTED',
      ])
      .optional()
      .meta({ description: 'Tells apart the refusals that a program may want to act on' }),
    felter: z
      .array(z.object({ felt: z.string(), melding: z.string() }))
      .optional()
      .meta({ description: 'The bad fields of a 400. Items of a list count from 0, as they were sent' }),
  })
  .meta({ id: 'Problem', description: 'RFC 9457' });

export type HttpProblemBody = z.infer<typeof httpProblemSchema>;

/** A refusal. `detail` is our own words, and never repeats what the caller sent. */
export class HttpProblemError extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly more: Pick<HttpProblemBody, 'kode' | 'felter'> = {},
  ) {
    super(detail);
  }
}

const CONTENT_TYPE = 'application/problem+json';

const documentOf = ({ status, message, more }: HttpProblemError): HttpProblemBody => ({
  type: 'about:blank',
  title: STATUS_CODES[status] ?? '',
  status,
  detail: message,
  ...more,
});

function toProblem(error: unknown): HttpProblemError {
  if (error instanceof HttpProblemError) return error;
  // Express's own error texts are not passed on, since they quote the path or the body.
  if (error instanceof URIError) return new HttpProblemError(400, 'id: is not percent-encoded correctly');
  const { status } = error as { status?: number };
  if (status === 413)
    return new HttpProblemError(413, `body: is larger than ${MAX_REQUEST_BODY_BYTES} bytes`);
  if (status && status < 500) return new HttpProblemError(status, 'body: is not a JSON object in UTF-8');

  log.error(errorLogFields(error), 'A request failed');
  return error instanceof Failure
    ? new HttpProblemError(503, error.message)
    : new HttpProblemError(500, 'See the log');
}

export const httpErrorHandler: ErrorRequestHandler = (error: unknown, _request, response, next) => {
  if (response.headersSent) {
    next(error);
    return;
  }
  const problem = toProblem(error);
  if (problem.status === 401) response.set('WWW-Authenticate', 'Bearer');
  response.status(problem.status).type(CONTENT_TYPE).json(documentOf(problem));
};

/** Node refuses such a request before Express sees it, and by itself gives no reason. */
export function answerUnreadableRequest(_error: Error, socket: Duplex): void {
  const detail =
    'request: cannot be read. In a query, write æ, ø and å as ae, oe and aa, or percent-encode them';
  const head = `HTTP/1.1 400 Bad Request\r\nContent-Type: ${CONTENT_TYPE}\r\nConnection: close\r\n\r\n`;
  if (socket.writable) socket.write(head + JSON.stringify(documentOf(new HttpProblemError(400, detail))));
  socket.destroy();
}
