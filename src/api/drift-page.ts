import { join } from 'node:path';
import express, { type Router } from 'express';

/** Where the build puts the page. */
const FOLDER = join(__dirname, 'page');

/** With Trusted Types on and no policy, the browser refuses to make markup of any text at all. */
const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; " +
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
  'Cache-Control': 'no-cache',
};

/** The page for on-call. Its files hold no data: all of that comes from the drift API, with the user's token. */
export function driftPageRouter(): Router {
  return express
    .Router()
    .use('/drift', (_, response, next) => {
      response.set(HEADERS);
      next();
    })
    .get('/drift', (_, response) => response.sendFile('index.html', { root: FOLDER }))
    .use('/drift', express.static(FOLDER, { index: false, cacheControl: false }));
}
