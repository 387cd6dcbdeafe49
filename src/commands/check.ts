import type { ServiceConfig } from '../config';
import { createSharedServices } from '../flows/core';
import { safeErrorMessage } from '../runtime/failure';
import { setLogDestination } from '../telemetry/log';
import { printToStdout } from './command';
import { type CheckCommandProbe, setupProbesFor } from './probes';

/** The first that fits a cause is its likely reason. */
const LIKELY: [RegExp, string][] = [
  [/^DATABASE_28/, 'The user or password is wrong'],
  [/^DATABASE_3D/, 'There is no database of that name'],
  [
    /^DATABASE_NOT_OWNER/,
    'After a restore to a new instance, the owner must run REASSIGN OWNED, as the runbook says',
  ],
  [/^TEMPORAL_FAILED.*not found/i, 'The namespace has not been created'],
  [/^TEMPORAL_FAILED/, 'The address or the credentials are wrong, or Temporal is down'],
  [/^ENTRA_HTTP_401/, 'Entra ID refuses the client id or secret'],
  [/^ENTRA_HTTP_400/, 'Entra ID does not know the scope, or its owner has not let this application in'],
  [/_(UNREACHABLE|TIMEOUT)$/, 'The address is wrong, an outbound rule is missing, or it is down'],
  [/^REGISTRY_HTTP_40[13]/, 'The user or password is wrong'],
  [/_(HTTP_401|UNAUTHENTICATED)$/, "It refuses the token, so the scope may be another service's"],
  [/_(HTTP_403|UNAUTHORIZED)$/, 'Its owner has not let this application in'],
  [
    /_(HTTP_(3\d\d|404|405)|BAD_RESPONSE)$/,
    'Something else answers there, so the address or its path is wrong',
  ],
  [/_(HTTP_5\d\d|SERVER_ERROR)$/, 'It is failing itself'],
];

async function lineFor(probe: CheckCommandProbe): Promise<{ ok: boolean; line: string }> {
  if (!probe.run) return { ok: true, line: `not set ${probe.what}. Settings: ${probe.settings}` };
  try {
    await probe.run();
    return { ok: true, line: `ok      ${probe.what}` };
  } catch (error) {
    const cause = safeErrorMessage(error);
    const likely = LIKELY.find(([pattern]) => pattern.test(cause))?.[1];
    const text = [cause, likely, `Settings: ${probe.settings}`].filter(Boolean).join('. ');
    return { ok: false, line: `FAILED  ${probe.what}: ${text.replace(/\s+/g, ' ')}` };
  }
}

/** `hendelsesflyt check`: one line for each thing that the settings name. Exits with 1 if any fails. */
export async function runSetupCheckCommand(config: ServiceConfig): Promise<number> {
  // The lines say it all, and the Kafka client would log every retry.
  setLogDestination({ write: () => undefined });
  let failed = false;
  for (const pending of setupProbesFor(config, createSharedServices(config)).map(lineFor)) {
    const { ok, line } = await pending;
    failed ||= !ok;
    await printToStdout(line);
  }
  return failed ? 1 : 0;
}
