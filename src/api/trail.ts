import type { PersonAccessVerdicts } from '../clients/tilgangsmaskin';
import type { AuditEntry } from '../domain/audit';
import type { Clock } from '../domain/flow-names';
import { usableIdenter } from '../domain/ident';
import { hasAuditEntrySince, insertAuditEntries } from '../store/audit';
import type { Sql } from '../store/database';
import { type PersonAccessCheck, accessCheckDownError } from './access';
import type { ApiCaller } from './auth';
import { HttpProblemError } from './problem';
import type { RouteCallContext, AuditSubject } from './route';

// The audit trail and the access check are one step, so that a route cannot have the first and forget the second.

/** When the same caller polls the same thing within this time, that counts as the same look. */
const SAME_LOOK_MS = 3_600_000;

export interface AuditTrailDependencies {
  checkAccess: PersonAccessCheck;
  /** Whether audit entries also go to a collector. */
  cef: boolean;
  clock: Clock;
}

interface Request {
  name: string;
  caller: ApiCaller;
  begrunnelse: string | null;
  bulk: boolean;
}

const identerOf = ({ ident, andreIdenter = [] }: AuditSubject): string[] => [ident ?? '', ...andreIdenter];

export function auditTrailForRequest(
  { checkAccess, cef, clock }: AuditTrailDependencies,
  { name: request, caller, begrunnelse, bulk }: Request,
): Pick<RouteCallContext<never, never, never>, 'audit' | 'auditList' | 'isChecked'> {
  const common = {
    kall: crypto.randomUUID(),
    tidspunkt: clock(),
    utfoertAv: caller.name,
    request,
    begrunnelse,
  };

  function write(
    sql: Sql,
    handling: AuditEntry['handling'],
    subjects: (AuditSubject & { avvist?: boolean })[],
  ): Promise<void> {
    // People can get a report of these lines, so NAV wants one only when an employee has looked at someone.
    const isLook = cef && caller.isEmployee && handling !== 'update' && !bulk;
    const reported = isLook ? subjects.find(({ ident, avvist }) => ident && !avvist) : undefined;
    return insertAuditEntries(
      sql,
      subjects.map((subject) => ({ ...common, ...subject, handling, venterPaaCef: subject === reported })),
    );
  }

  async function accessTo(identer: string[]): Promise<PersonAccessVerdicts> {
    const people = usableIdenter(identer);
    if (caller.isEmployee && people.length > 0) return checkAccess(caller.name, people);
    return { verdicts: new Map(people.map((ident) => [ident, 'allowed'])), failures: [] };
  }

  async function refusalOf(subjects: AuditSubject[]): Promise<HttpProblemError | undefined> {
    const hidden = subjects.find(({ uncheckable }) => uncheckable)?.uncheckable;
    if (hidden && caller.isEmployee) {
      const detail = `It is not shown, since it may name a protected person and ${hidden}. It can still be replayed or deleted`;
      return new HttpProblemError(403, detail, { kode: 'PAYLOAD_UNCHECKABLE' });
    }
    const { verdicts, failures } = await accessTo(subjects.flatMap(identerOf));
    if ([...verdicts.values()].includes('refused')) {
      const detail =
        'Tilgangsmaskinen does not let you see a person whom this concerns. A cleared colleague can help';
      return new HttpProblemError(403, detail, { kode: 'PERSON_REFUSED' });
    }
    if (failures.length > 0) throw accessCheckDownError(failures[0]);
    return undefined;
  }

  return {
    isChecked: caller.isEmployee,

    async audit(sql, handling, subjects, { showsNobody = false, followsUp = false } = {}) {
      const refusal = handling === 'update' || showsNobody ? undefined : await refusalOf(subjects);
      if (refusal) {
        await write(
          sql,
          handling,
          subjects.map((subject) => ({ ...subject, avvist: true })),
        );
        throw refusal;
      }
      const since = new Date(common.tidspunkt.getTime() - SAME_LOOK_MS);
      if (followsUp && (await hasAuditEntrySince(sql, caller.name, subjects[0]?.objekt, since))) return;
      await write(sql, handling, subjects);
    },

    async auditList(sql, identer) {
      const { verdicts, failures } = await accessTo(identer);
      if (verdicts.size === 0 && failures.length > 0) throw accessCheckDownError(failures[0]);
      const leftOut = new Set(identer.filter((ident) => verdicts.get(ident) !== 'allowed'));
      await write(
        sql,
        'search',
        identer.map((ident) => ({ objekt: null, ident, avvist: leftOut.has(ident) })),
      );
      return leftOut;
    },
  };
}
