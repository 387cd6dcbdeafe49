import { type EntraSettings, entraTokens } from '../clients/entra';
import { type Http, httpClient } from '../clients/http';
import type { Config } from '../config';
import type { CoreSettings, DatabaseEnv } from '../config/core';
import { temporalTls } from '../config/temporal';
import { Database } from '../store/database';
import { Temporal } from '../temporal/temporal';
import type { Core } from './flow';

export function entraSettings(settings: CoreSettings): EntraSettings {
  if (settings.NAIS_TOKEN_ENDPOINT) return { tokenEndpoint: settings.NAIS_TOKEN_ENDPOINT };
  const { AZURE_OPENID_CONFIG_TOKEN_ENDPOINT: tokenEndpoint = '', AZURE_APP_CLIENT_SECRET: secret = '' } =
    settings;
  return { tokenEndpoint, client: { id: settings.AZURE_APP_CLIENT_ID, secret } };
}

export const databaseOf = (settings: DatabaseEnv): Database =>
  new Database({
    url: settings.DB_URL,
    ssl: {
      sslmode: settings.DB_SSLMODE,
      sslrootcert: settings.DB_SSLROOTCERT,
      sslcert: settings.DB_SSLCERT,
      sslkey: settings.DB_SSLKEY,
    },
  });

/** Connects to nothing until it is used. */
export function createCore({ core: settings }: Config): Core {
  const clock = (): Date => new Date();
  const entra = entraSettings(settings);
  return {
    settings,
    clock,
    db: databaseOf(settings),
    temporal: new Temporal({
      address: settings.TEMPORAL_ADDRESS,
      namespace: settings.TEMPORAL_NAMESPACE,
      uiUrl: settings.TEMPORAL_UI_URL,
      shadow: settings.SHADOW,
      tls: temporalTls(settings),
      apiKey: settings.TEMPORAL_API_KEY,
    }),
    http: (service, url, scope) => httpClient(service, url, entraTokens(entra, scope, clock)),
    overdueBefore: () => new Date(clock().getTime() - settings.SWEEP_INTERVAL),
  };
}

/** Undefined unless the settings name it. */
export function tilgangsmaskinOf({ settings, http }: Core): Http | undefined {
  const { TILGANGSMASKIN_URL: url, TILGANGSMASKIN_SCOPE: scope } = settings;
  return url && scope ? http('TILGANGSMASKIN', url, scope) : undefined;
}
