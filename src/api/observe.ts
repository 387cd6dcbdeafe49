import { SpanKind } from '@opentelemetry/api';
import type { RequestHandler } from 'express';
import { log } from '../telemetry/log';
import { markSpanFailed, runInSpan } from '../telemetry/tracing';
import { newWorkContext } from '../telemetry/work';

/**
 * Gives each drift request a span and a log line. Both are named by `locals.routeName`, the route's pattern, since
 * the real path is the caller's text. A request that was refused before it reached a route is named by its method.
 */
export const requestTelemetryMiddleware: RequestHandler = ({ method }, response, next) =>
  runInSpan(newWorkContext(), method, { kind: SpanKind.SERVER }, async (span) => {
    await new Promise((resolve) => {
      response.once('close', resolve);
      next();
    });
    const name = (response.locals.routeName as string | undefined) ?? method;
    // A caller that left before the answer began got no status.
    const status = response.headersSent ? response.statusCode : undefined;
    log.info({ request: name, status }, 'Drift request');
    span
      ?.updateName(name)
      .setAttributes({ 'http.request.method': method, 'http.response.status_code': status });
    if (status && status >= 500) markSpanFailed(span, String(status));
  });
