import { type Access, Tilgangsmaskin } from '../clients/tilgangsmaskin';
import type { Http } from '../clients/http';
import { causeOf } from '../runtime/failure';
import { withinMs } from '../telemetry/work';
import { Problem } from './problem';

/** Someone is waiting for the answer. */
export const CHECK_PATIENCE_MS = 10_000;

/** Tells which of these people the employee may see. */
export type CheckAccess = (navIdent: string, identer: string[]) => Promise<Access>;

/** If the deployment has no settings for Tilgangsmaskinen, every check is refused, and so no person is shown. */
export function accessBy(http: Http | undefined): CheckAccess {
  if (!http) return notSetUp;
  const tilgangsmaskin = new Tilgangsmaskin(http);
  return (navIdent, identer) => withinMs(CHECK_PATIENCE_MS, () => tilgangsmaskin.check(navIdent, identer));
}

/** The 503 for an access check that cannot be made. Its text says which service could not be asked what. */
export const checkIsDown = (
  error: unknown,
  question = 'Tilgangsmaskinen cannot be asked whether you may see the person',
): Problem =>
  new Problem(503, `${question} (${causeOf(error)}). What needs only an id still works`, {
    kode: 'CHECK_DOWN',
  });

function notSetUp(): never {
  const detail =
    'No person is shown to an employee until the deployment has TILGANGSMASKIN_URL and TILGANGSMASKIN_SCOPE';
  throw new Problem(403, detail, { kode: 'CHECK_NOT_SET_UP' });
}
