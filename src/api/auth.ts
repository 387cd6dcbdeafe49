import {
  createRemoteJWKSet,
  customFetch,
  errors,
  jwtVerify,
  type JWTPayload,
  type JWTVerifyGetKey,
} from 'jose';
import { z } from 'zod';
import { httpClient } from '../clients/http';
import { runWithDeadline } from '../telemetry/work';
import { HttpProblemError } from './problem';

const KEYS_PATIENCE_MS = 5000;

export interface AuthSettings {
  issuer: string;
  jwksUri: string;
  clientId: string;
  preAuthorizedClientIds: string[];
  driftGroupId: string;
}

export interface ApiCaller {
  /** NAVident, or the calling application. */
  name: string;
  isEmployee: boolean;
}

/** Checks an Authorization header, and tells who calls. */
export type CallerAuthenticator = (authorization: string | undefined) => Promise<ApiCaller>;

const holds = (claim: unknown, value: string): boolean => Array.isArray(claim) && claim.includes(value);
const firstText = (...claims: unknown[]): string => claims.find((claim) => typeof claim === 'string') ?? '';

function authorize(claims: JWTPayload, settings: AuthSettings): ApiCaller {
  if (claims.idtyp === 'app') {
    // azp_name is for display only: azp is what Entra ID vouches for.
    const allowed =
      holds(claims.roles, 'access_as_application') &&
      holds(settings.preAuthorizedClientIds, firstText(claims.azp));
    if (!allowed) throw new HttpProblemError(403, 'The application is not pre-authorized');
    return { name: firstText(claims.azp_name, claims.azp), isEmployee: false };
  }
  if (!holds(claims.groups, settings.driftGroupId))
    throw new HttpProblemError(403, 'The token lacks the drift group');
  return { name: firstText(claims.NAVident, claims.sub), isEmployee: true };
}

/** Uses our own client and not jose's, so that this call is logged and traced like every other. */
async function fetchKeys(url: string): Promise<Response> {
  const reply = await runWithDeadline(KEYS_PATIENCE_MS, () => httpClient('JWKS', url)({ operation: 'keys' }));
  return Response.json(reply.read(z.looseObject({})));
}

export function createEntraAuthenticator(settings: AuthSettings): CallerAuthenticator {
  // A short cooldown lets a newly rotated key in, and still bounds how often strangers can make us fetch.
  const remoteKeys = createRemoteJWKSet(new URL(settings.jwksUri), {
    cooldownDuration: 1000,
    [customFetch]: fetchKeys,
  });
  const keys: JWTVerifyGetKey = (header, token) =>
    remoteKeys(header, token).catch((error: unknown) => {
      if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWKSMultipleMatchingKeys)
        throw error;
      throw new HttpProblemError(503, "Entra ID's signing keys cannot be fetched");
    });

  return async (authorization) => {
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
    if (!token) throw new HttpProblemError(401, 'A bearer token is required');
    const { payload } = await jwtVerify(token, keys, {
      issuer: settings.issuer,
      audience: settings.clientId,
      algorithms: ['RS256'],
      requiredClaims: ['exp', 'sub'],
      clockTolerance: 30,
    }).catch((error: unknown) => {
      if (error instanceof HttpProblemError) throw error;
      throw new HttpProblemError(
        401,
        error instanceof errors.JWTExpired ? 'The token has expired' : 'The token is not valid',
      );
    });
    return authorize(payload, settings);
  };
}
