import { type PersonAccessVerdicts, TilgangsmaskinClient } from '../clients/tilgangsmaskin';
import type { HttpClient } from '../clients/http';
import { safeErrorMessage } from '../runtime/failure';
import { runWithDeadline } from '../telemetry/work';
import { HttpProblemError } from './problem';

/** Someone is waiting for the answer. */
export const ACCESS_CHECK_TIMEOUT_MS = 10_000;

/** Tells which of these people the employee may see. */
export type PersonAccessCheck = (navIdent: string, identer: string[]) => Promise<PersonAccessVerdicts>;

/** If the deployment has no settings for Tilgangsmaskinen, every check is refused, and so no person is shown. */
export function createPersonAccessCheck(http: HttpClient | undefined): PersonAccessCheck {
  if (!http) return notSetUp;
  const tilgangsmaskin = new TilgangsmaskinClient(http);
  return (navIdent, identer) =>
    runWithDeadline(ACCESS_CHECK_TIMEOUT_MS, () => tilgangsmaskin.check(navIdent, identer));
}

/** The 503 for an access check that cannot be made. Its text says which service could not be asked what. */
export const accessCheckDownError = (
  error: unknown,
  question = 'Tilgangsmaskinen cannot be asked whether you may see the person',
): HttpProblemError =>
  new HttpProblemError(503, `${question} (${safeErrorMessage(error)}). What needs only an id still works`, {
    kode: 'CHECK_DOWN',
  });

function notSetUp(): never {
  const detail =
    'No person is shown to an employee until the deployment has TILGANGSMASKIN_URL and TILGANGSMASKIN_SCOPE';
  throw new HttpProblemError(403, detail, { kode: 'CHECK_NOT_SET_UP' });
}
