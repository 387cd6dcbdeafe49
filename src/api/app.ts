// The service's HTTP side: the drift API and its page, by which operators see and mend what the flows do, and the
// health and metrics routes. Each flow brings its own routes. This file gives all of them authentication, validation,
// the audit trail and error answers.

import express, { type Express, type RequestHandler, type Response } from 'express';
import { z } from 'zod';
import { metricsRegistry } from '../telemetry/metrics';
import type { CallerAuthenticator, ApiCaller } from './auth';
import { requestTelemetryMiddleware } from './observe';
import { openApiDocsRouter, DRIFT_API_PATH } from './openapi';
import { driftPageRouter } from './drift-page';
import { httpErrorHandler, MAX_REQUEST_BODY_BYTES, HttpProblemError } from './problem';
import { type DriftApiRoute, parseRequestPart } from './route';
import { refuseCrossOriginChanges } from './same-origin';
import { type AuditTrailDependencies, auditTrailForRequest } from './trail';

/** Each check gives a list of what is wrong, which is empty when all is well. */
export interface HealthChecks {
  started(): boolean;
  liveness(): string[];
  readiness(): Promise<string[]>;
  /** The text of one scrape. */
  metrics(): Promise<string>;
}

export interface ApiDependencies extends AuditTrailDependencies {
  routes: DriftApiRoute[];
  authenticate: CallerAuthenticator;
  health: HealthChecks;
  /** `dev` puts its simulated login here, where the sidecar stands in a cluster. */
  inFront?: RequestHandler;
}

/** A parameter that a route does not know is refused: the caller may be relying on it, as on `dryRun`. */
const NOTHING = z.strictObject({});

/** An Accept header with a parameter matches only a type that has the same parameter. */
const CSV = 'text/csv; charset=utf-8; header=present';

function handlerFor(route: DriftApiRoute, dependencies: ApiDependencies): RequestHandler {
  // Logs and the audit trail get the route's pattern, since a caller could put an ident in the real path.
  const name = `${route.method.toUpperCase()} ${DRIFT_API_PATH}${route.path}`;
  return async (request, response) => {
    const caller = response.locals.caller as ApiCaller;
    response.locals.routeName = name;
    const params = parseRequestPart('path', route.params, request.params);
    const query = parseRequestPart('query', route.query?.strict() ?? NOTHING, request.query);
    const body = parseRequestPart('body', route.body ?? NOTHING, request.body ?? {}) as
      { begrunnelse?: string } | undefined;
    const trail = auditTrailForRequest(dependencies, {
      name,
      caller,
      begrunnelse: body?.begrunnelse ?? null,
      bulk: !!route.bulk,
    });
    const call = { params, query, body, caller: caller.name, ...trail };
    if (route.handleCsv && request.accepts('json', CSV) === CSV) return route.handleCsv(call, response);
    const answer = await route.handle(call);
    // Parsing drops whatever the schema does not name, so nothing undocumented leaves.
    response.status(route.status ?? 200).json(route.answer.parse(answer));
  };
}

function report(response: Response, problems: string[]): void {
  if (problems.length === 0) response.json({ status: 'UP' });
  else response.status(503).json({ status: 'DOWN', problems });
}

export function createExpressApp(dependencies: ApiDependencies): Express {
  const { routes, authenticate, health } = dependencies;
  const app = express().disable('x-powered-by').disable('etag');

  app.get('/internal/health/isAlive', (_, response) => report(response, health.liveness()));
  app.get('/internal/health/isReady', async (_, response) => report(response, await health.readiness()));
  app.get('/internal/metrics', async (_, response) => {
    response.type(metricsRegistry.contentType).send(await health.metrics());
  });
  if (dependencies.inFront) app.use(dependencies.inFront);
  app.use(openApiDocsRouter(routes), driftPageRouter());

  app.use('/api', requestTelemetryMiddleware, refuseCrossOriginChanges);
  app.use('/api', async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    response.locals.caller = await authenticate(request.headers.authorization);
    if (!health.started()) throw new HttpProblemError(503, 'The service is starting or stopping');
    next();
  });
  // A body is read as JSON whatever its content type, so that `curl -d` works without a header.
  app.use('/api', express.json({ type: () => true, limit: MAX_REQUEST_BODY_BYTES }));
  for (const route of routes) {
    app[route.method](
      DRIFT_API_PATH + route.path.replace(/\{(\w+)\}/g, ':$1'),
      handlerFor(route, dependencies),
    );
  }

  app.use(() => {
    throw new HttpProblemError(404, 'No such route. See /swagger');
  });
  return app.use(httpErrorHandler);
}
