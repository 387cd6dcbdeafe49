import type { Request, RequestHandler } from 'express';
import { HttpProblemError } from './problem';

function isFromElsewhere(request: Request): boolean {
  const site = request.get('Sec-Fetch-Site');
  if (site) return site !== 'same-origin' && site !== 'none';
  // An older browser sends only the Origin header. A program that is no browser sends neither header.
  const origin = request.get('Origin');
  return origin !== undefined && URL.parse(origin)?.host !== request.get('Host');
}

/** The login sidecar turns a cookie into a token, so a request that another site makes the browser send has one too. */
export const refuseCrossOriginChanges: RequestHandler = (request, _response, next) => {
  if (request.method !== 'GET' && request.method !== 'HEAD' && isFromElsewhere(request)) {
    throw new HttpProblemError(403, 'The browser says that the request comes from another origin');
  }
  next();
};
