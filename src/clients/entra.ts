import { z } from 'zod';
import type { Clock } from '../domain/flow-names';
import { httpClient, type OutgoingHttpRequest, type TokenSource } from './http';

/** A token is renewed this long before it expires, or at half its life if that is sooner. */
const RENEWAL_MARGIN_S = 120;

const tokenAnswer = z.object({ access_token: z.string().regex(/^[!-~]+$/), expires_in: z.coerce.number() });

/** Without a client, the endpoint is NAIS's, which knows who we are. */
export interface EntraSettings {
  tokenEndpoint: string;
  client?: { id: string; secret: string };
}

/** Client-credentials tokens for one scope. Callers share both the token and a fetch that is under way. */
export function entraTokenSource(
  { tokenEndpoint, client }: EntraSettings,
  scope: string,
  clock: Clock,
): TokenSource {
  const http = httpClient('ENTRA', tokenEndpoint);
  /** NAIS has a cache of its own, and would give a token that has been refused again. */
  let skipCache = false;
  const body = (): Pick<OutgoingHttpRequest, 'form' | 'json'> =>
    client
      ? {
          form: {
            grant_type: 'client_credentials',
            client_id: client.id,
            client_secret: client.secret,
            scope,
          },
        }
      : { json: { identity_provider: 'entra_id', target: scope, ...(skipCache && { skip_cache: true }) } };
  let cached: { token: string; renewAt: number } | undefined;
  let fetching: Promise<string> | undefined;

  async function fetchToken(): Promise<string> {
    const { access_token, expires_in } = (await http({ operation: 'token', ...body() })).read(tokenAnswer);
    const lifeS = Math.max(expires_in - RENEWAL_MARGIN_S, expires_in / 2);
    cached = { token: access_token, renewAt: clock().getTime() + lifeS * 1000 };
    skipCache = false;
    return access_token;
  }

  return {
    async get() {
      if (cached && clock().getTime() < cached.renewAt) return cached.token;
      return (fetching ??= fetchToken().finally(() => (fetching = undefined)));
    },
    refused(token) {
      if (cached?.token !== token) return;
      cached = undefined;
      skipCache = true;
    },
  };
}
