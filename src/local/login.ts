import { randomUUID } from 'node:crypto';
import type { RequestHandler } from 'express';

/**
 * Does for `dev` what NAIS's login sidecar does in a cluster. Opening /drift or /swagger gives the browser a
 * cookie, and a request with that cookie gets the user's token.
 */
export function simulatedLogin(token: () => Promise<string>): RequestHandler {
  const session = randomUUID();
  return async (request, response, next) => {
    // Cookies are shared between the ports of one host.
    const name = `session-${request.socket.localPort ?? 0}`;
    const isLocal = ['localhost', '127.0.0.1'].includes(request.hostname);
    if (isLocal && /^\/(drift|swagger)\/?$/.test(request.path))
      response.cookie(name, session, { httpOnly: true, sameSite: 'lax' });
    if (request.headers.cookie?.includes(`${name}=${session}`))
      request.headers.authorization ??= `Bearer ${await token()}`;
    next();
  };
}
