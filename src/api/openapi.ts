import { dirname } from 'node:path';
import express, { type Router } from 'express';
import { createDocument, type ZodOpenApiPathsObject } from 'zod-openapi';
import { httpProblemSchema } from './problem';
import type { DriftApiRoute } from './route';

export const DRIFT_API_PATH = '/api/drift';

function openApiDocument(routes: DriftApiRoute[]): object {
  const paths: ZodOpenApiPathsObject = {};
  for (const route of routes) {
    const { method, path, summary, params, query, body, status = 200, answer } = route;
    const csv = route.handleCsv && { 'text/csv': { schema: { type: 'string' } as const } };
    (paths[DRIFT_API_PATH + path] ??= {})[method] = {
      summary,
      tags: [path.split('/')[1] ?? ''],
      requestParams: { ...(params && { path: params }), ...(query && { query }) },
      requestBody: body && { content: { 'application/json': { schema: body } } },
      responses: {
        [status]: { description: 'Done', content: { 'application/json': { schema: answer }, ...csv } },
        default: {
          description:
            '400 bad value, 401 bad token, 403 not allowed, 404 unknown, 409 wrong state, 503 outage',
          content: { 'application/problem+json': { schema: httpProblemSchema } },
        },
      },
    };
  }
  return createDocument({
    openapi: '3.1.0',
    info: { title: 'hendelsesflyt drift', version: '1' },
    components: { securitySchemes: { entra: { type: 'http', scheme: 'bearer', bearerFormat: 'JWT' } } },
    security: [{ entra: [] }],
    paths,
  });
}

const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>hendelsesflyt drift</title>
<link rel="icon" href="/swagger/favicon-32x32.png">
<link rel="stylesheet" href="/swagger/swagger-ui.css">
<div id="swagger"></div>
<script src="/swagger/swagger-ui-bundle.js"></script>
<script src="/swagger/start.js"></script>
</html>`;

const START = "SwaggerUIBundle({ url: '/openapi.json', dom_id: '#swagger', tryItOutEnabled: true });";

/** The page holds a token, so it may load nothing from elsewhere and send nothing there. */
const POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

export function openApiDocsRouter(routes: DriftApiRoute[]): Router {
  const document = openApiDocument(routes);
  return express
    .Router()
    .get('/openapi.json', (_, response) => response.json(document))
    .get('/swagger', (_, response) => response.set('Content-Security-Policy', POLICY).type('html').send(PAGE))
    .get('/swagger/start.js', (_, response) => response.type('js').send(START))
    .get(
      ['/swagger/swagger-ui.css', '/swagger/swagger-ui-bundle.js', '/swagger/favicon-32x32.png'],
      (request, response) =>
        response.sendFile(request.path.replace('/swagger/', ''), {
          root: dirname(require.resolve('swagger-ui-dist/package.json')),
        }),
    );
}
