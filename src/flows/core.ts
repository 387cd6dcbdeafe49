import { type EntraSettings, entraTokenSource } from '../clients/entra';
import { type HttpClient, httpClient } from '../clients/http';
import type { ServiceConfig } from '../config';
import type { CoreSettings, DatabaseEnv } from '../config/core';
import { temporalTlsConfig } from '../config/temporal';
import { Database } from '../store/database';
import { TemporalClient } from '../temporal/temporal';
import type { SharedServices } from './flow';

export function entraSettings(settings: CoreSettings): EntraSettings {
  if (settings.NAIS_TOKEN_ENDPOINT) return { tokenEndpoint: settings.NAIS_TOKEN_ENDPOINT };
  const { AZURE_OPENID_CONFIG_TOKEN_ENDPOINT: tokenEndpoint = '', AZURE_APP_CLIENT_SECRET: secret = '' } =
    settings;
  return { tokenEndpoint, client: { id: settings.AZURE_APP_CLIENT_ID, secret } };
}

export const databaseFromSettings = (settings: DatabaseEnv): Database =>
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
export function createSharedServices({ core: settings }: ServiceConfig): SharedServices {
  const clock = (): Date => new Date();
  const entra = entraSettings(settings);
  return {
    settings,
    clock,
    db: databaseFromSettings(settings),
    temporal: new TemporalClient({
      address: settings.TEMPORAL_ADDRESS,
      namespace: settings.TEMPORAL_NAMESPACE,
      uiUrl: settings.TEMPORAL_UI_URL,
      shadow: settings.SHADOW,
      tls: temporalTlsConfig(settings),
      apiKey: settings.TEMPORAL_API_KEY,
    }),
    http: (service, url, scope) => httpClient(service, url, entraTokenSource(entra, scope, clock)),
    overdueBefore: () => new Date(clock().getTime() - settings.SWEEP_INTERVAL),
  };
}

/** Undefined unless the settings name it. */
export function tilgangsmaskinHttpClient({ settings, http }: SharedServices): HttpClient | undefined {
  const { TILGANGSMASKIN_URL: url, TILGANGSMASKIN_SCOPE: scope } = settings;
  return url && scope ? http('TILGANGSMASKIN', url, scope) : undefined;
}
