import type { TLSConfig } from '@temporalio/client';
import { z } from 'zod';
import * as v from './values';

/** These have the names that Temporal's own tools give them. */
export const temporalSettingsSchema = z.object({
  TEMPORAL_ADDRESS: v.hostAndPort.default('localhost:7233'),
  TEMPORAL_NAMESPACE: v.text.default('default'),
  TEMPORAL_UI_URL: v.url.optional(),
  TEMPORAL_API_KEY: v.text.optional(),
  TEMPORAL_TLS: z.stringbool({ error: 'must be true or false' }).optional(),
  TEMPORAL_TLS_SERVER_NAME: v.text.optional(),
  TEMPORAL_TLS_CLIENT_CERT_DATA: v.text.optional(),
  TEMPORAL_TLS_CLIENT_CERT_PATH: v.fileContent.optional(),
  TEMPORAL_TLS_CLIENT_KEY_DATA: v.text.optional(),
  TEMPORAL_TLS_CLIENT_KEY_PATH: v.fileContent.optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_DATA: v.text.optional(),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: v.fileContent.optional(),
});

/** Any credential turns TLS on, unless `TEMPORAL_TLS` says otherwise. */
export function temporalTlsConfig(settings: z.output<typeof temporalSettingsSchema>): TLSConfig | false {
  function pem(name: 'CLIENT_CERT' | 'CLIENT_KEY' | 'SERVER_CA_CERT'): Buffer | undefined {
    const text = settings[`TEMPORAL_TLS_${name}_DATA`] ?? settings[`TEMPORAL_TLS_${name}_PATH`];
    return text === undefined ? undefined : Buffer.from(text);
  }
  const [crt, key] = [pem('CLIENT_CERT'), pem('CLIENT_KEY')];
  const tls = {
    serverNameOverride: settings.TEMPORAL_TLS_SERVER_NAME,
    serverRootCACertificate: pem('SERVER_CA_CERT'),
    clientCertPair: crt && key && { crt, key },
  };
  const hasCredential = [settings.TEMPORAL_API_KEY, ...Object.values(tls)].some(Boolean);
  return (settings.TEMPORAL_TLS ?? hasCredential) && tls;
}
