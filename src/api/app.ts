// The service's HTTP side: the drift API and its page, by which operators see and mend what the flows do, and the
// health and metrics routes. Each flow brings its own routes. This file gives all of them authentication, validation,
// the audit trail and error answers.

import express, { type Express, type RequestHandler, type Response } from 'express';
import { z } from 'zod';
import { registry } from '../telemetry/metrics';
import type { Authenticate, Caller } from './auth';
import { observeRequest } from './observe';
import { documentation, DRIFT_PATH } from './openapi';
import { driftPage } from './drift-page';
import { answerWithProblem, MAX_BODY_BYTES, Problem } from './problem';
import { type Route, validate } from './route';
import { refuseChangesFromElsewhere } from './same-origin';
import { type TrailDependencies, trailFor } from './trail';

/** Each check gives a list of what is wrong, which is empty when all is well. */
export interface Health {
  started(): boolean;
  liveness(): string[];
  readiness(): Promise<string[]>;
  /** The text of one scrape. */
  metrics(): Promise<string>;
}

export interface ApiDependencies extends TrailDependencies {
  routes: Route[];
  authenticate: Authenticate;
  health: Health;
  /** `dev` puts its simulated login here, where the sidecar stands in a cluster. */
  inFront?: RequestHandler;
}

/** A parameter that a route does not know is refused: the caller may be relying on it, as on `dryRun`. */
const NOTHING = z.strictObject({});

/** An Accept header with a parameter matches only a type that has the same parameter. */
const CSV = 'text/csv; charset=utf-8; header=present';

function handlerFor(route: Route, dependencies: ApiDependencies): RequestHandler {
  // Logs and the audit trail get the route's pattern, since a caller could put an ident in the real path.
  const name = `${route.method.toUpperCase()} ${DRIFT_PATH}${route.path}`;
  return async (request, response) => {
    const caller = response.locals.caller as Caller;
    response.locals.routeName = name;
    const params = validate('path', route.params, request.params);
    const query = validate('query', route.query?.strict() ?? NOTHING, request.query);
    const body = validate('body', route.body ?? NOTHING, request.body ?? {}) as
      { begrunnelse?: string } | undefined;
    const trail = trailFor(dependencies, {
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

export function createApp(dependencies: ApiDependencies): Express {
  const { routes, authenticate, health } = dependencies;
  const app = express().disable('x-powered-by').disable('etag');

  app.get('/internal/health/isAlive', (_, response) => report(response, health.liveness()));
  app.get('/internal/health/isReady', async (_, response) => report(response, await health.readiness()));
  app.get('/internal/metrics', async (_, response) => {
    response.type(registry.contentType).send(await health.metrics());
  });
  if (dependencies.inFront) app.use(dependencies.inFront);
  app.use(documentation(routes), driftPage());

  app.use('/api', observeRequest, refuseChangesFromElsewhere);
  app.use('/api', async (request, response, next) => {
    response.set('Cache-Control', 'no-store');
    response.locals.caller = await authenticate(request.headers.authorization);
    if (!health.started()) throw new Problem(503, 'The service is starting or stopping');
    next();
  });
  // A body is read as JSON whatever its content type, so that `curl -d` works without a header.
  app.use('/api', express.json({ type: () => true, limit: MAX_BODY_BYTES }));
  for (const route of routes) {
    app[route.method](DRIFT_PATH + route.path.replace(/\{(\w+)\}/g, ':$1'), handlerFor(route, dependencies));
  }

  app.use(() => {
    throw new Problem(404, 'No such route. See /swagger');
  });
  return app.use(answerWithProblem);
}
