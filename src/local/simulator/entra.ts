import { randomUUID } from 'node:crypto';
import express, { type RequestHandler, type Router } from 'express';
import { exportJWK, generateKeyPair, type JWTPayload, jwtVerify, SignJWT } from 'jose';

export interface EntraTenant {
  issuer: string;
  clientId: string;
  clientSecret: string;
  driftGroupId: string;
}

export const LOCAL_ENTRA_TENANT: EntraTenant = {
  issuer: 'http://localhost/simulator/entra',
  clientId: 'hendelsesflyt-local',
  clientSecret: 'local-secret',
  driftGroupId: '00000000-0000-4000-8000-00000000d21f',
};

export const VTP_ENTRA_TENANT: EntraTenant = {
  issuer: 'http://vtp/rest/AzureAd',
  clientId: 'vtp',
  clientSecret: 'vtp',
  driftGroupId: '89c71f0c-ca57-4e6f-8545-990f9e24c762',
};

export const simulatedTokenScope = (app: string): string => `api://local.simulator.${app}/.default`;

export interface SimEntra {
  router: Router;
  /** A token for the drift API with these claims added or replaced. */
  sign(claims: JWTPayload): Promise<string>;
  driftToken(navIdent?: string): Promise<string>;
  /** Lets only calls with a token for this application through. */
  guard(app: string): RequestHandler;
  rotateKey(): Promise<void>;
}

const TOKEN_LIFE_S = 10 * 3600;
const WHOLE_SCOPE = /^api:\/\/.+\/\.default$/;

/** Entra ID, at the paths where VTP has it. VTP's tokens all have the audience `vtp`. */
export async function simulateEntra(tenant: EntraTenant): Promise<SimEntra> {
  const vtp = tenant === VTP_ENTRA_TENANT;
  const newKey = async (): Promise<Awaited<ReturnType<typeof generateKeyPair>> & { kid: string }> => ({
    ...(await generateKeyPair('RS256')),
    kid: randomUUID(),
  });
  let key = await newKey();

  function sign(claims: JWTPayload): Promise<string> {
    const exp = Math.floor(Date.now() / 1000) + TOKEN_LIFE_S;
    return new SignJWT({ iss: tenant.issuer, aud: tenant.clientId, sub: randomUUID(), exp, ...claims })
      .setProtectedHeader({ alg: 'RS256', kid: key.kid })
      .sign(key.privateKey);
  }
  const driftToken = (NAVident = 'Z990001'): Promise<string> =>
    sign({ NAVident, groups: [tenant.driftGroupId], scp: 'defaultaccess' });

  async function tokenFor(scope: string): Promise<object> {
    const claims = vtp ? { scp: scope, azp_name: 'vtp:teamforeldrepenger:vtp' } : { aud: scope };
    const access_token = await sign({
      ...claims,
      idtyp: 'app',
      roles: ['access_as_application'],
      azp: tenant.clientId,
    });
    return { access_token, token_type: 'Bearer', expires_in: 3599 };
  }

  const router = express.Router();
  router.get('/jwks', async (_, response) => {
    response.json({ keys: [{ ...(await exportJWK(key.publicKey)), kid: key.kid, use: 'sig' }] });
  });
  router.get('/bruker', async ({ query: { ident } }, response) => {
    const access_token = await driftToken(typeof ident === 'string' ? ident : undefined);
    response.json({ access_token, token_type: 'Bearer', expires_in: TOKEN_LIFE_S });
  });
  router.post('/token', async (request, response) => {
    const {
      grant_type,
      client_id,
      client_secret,
      scope = '',
    } = (request.body ?? {}) as Record<string, string | undefined>;
    if (client_id !== tenant.clientId || client_secret !== tenant.clientSecret) {
      return void response.status(401).json({ error: 'invalid_client' });
    }
    if (grant_type !== 'client_credentials' || !WHOLE_SCOPE.test(scope)) {
      return void response.status(400).json({ error: 'invalid_request' });
    }
    response.json(await tokenFor(scope));
  });
  // What NAIS_TOKEN_ENDPOINT names.
  router.post('/nais', async (request, response) => {
    const { identity_provider, target = '' } = (request.body ?? {}) as Record<string, string | undefined>;
    if (identity_provider === 'entra_id' && WHOLE_SCOPE.test(target)) response.json(await tokenFor(target));
    else response.status(400).json({ error: 'invalid_request' });
  });

  return {
    router,
    sign,
    driftToken,
    rotateKey: async () => void (key = await newKey()),
    guard(app) {
      // Checking the signature at every call would make the simulator a load in the benchmark.
      let accepted: string | undefined;
      return async ({ headers: { authorization = '' } }, response, next) => {
        if (authorization === accepted) {
          next();
          return;
        }
        try {
          const audience = vtp ? tenant.clientId : simulatedTokenScope(app);
          await jwtVerify(authorization.replace(/^Bearer /, ''), key.publicKey, {
            issuer: tenant.issuer,
            audience,
          });
        } catch {
          return void response.status(401).json({ feilmelding: 'Ugyldig token' });
        }
        accepted = authorization;
        next();
      };
    },
  };
}
