import { connect } from 'node:net';
import { hostname } from 'node:os';
import { pipeline } from 'node:stream/promises';
import type { AuditEntry } from '../domain/audit';
import { Failure } from '../runtime/failure';

const SEND_TIMEOUT_MS = 5000;

const escapeValue = (value: string): string =>
  value.replace(/[\\=]/g, '\\$&').replace(/\r/g, '\\r').replace(/\n/g, '\\n');

/** One line in ArcSight's Common Event Format. The `begrunnelse` stays in the audit table. */
export function formatArcSightLine(entry: AuditEntry, vendor: string): string {
  const fields = {
    end: String(entry.tidspunkt.getTime()),
    suid: entry.utfoertAv,
    duid: entry.ident,
    request: entry.request,
    act: 'read',
    cs3: entry.objekt,
    cs3Label: entry.objekt && 'id',
  };
  const extension = Object.entries(fields)
    .flatMap(([key, value]) => (value === null ? [] : `${key}=${escapeValue(value)}`))
    .join(' ');
  return `CEF:0|${vendor.replace(/[\\|]/g, '\\$&')}|hendelsesflyt|1.0|audit:${entry.handling}|Sporingslogg|INFO|${extension}`;
}

/** Writes the entries to NAV's audit collector. Plain TCP has no receipt: written is all we can know. */
export async function sendAuditToArcSight(
  to: { host: string; port: number },
  vendor: string,
  entries: AuditEntry[],
): Promise<void> {
  const lines = entries.map((entry) => `${hostname()} hendelsesflyt: ${formatArcSightLine(entry, vendor)}\n`);
  const socket = connect(to);
  try {
    await pipeline(lines, socket, { signal: AbortSignal.timeout(SEND_TIMEOUT_MS) });
  } catch {
    throw new Failure('AUDIT_UNREACHABLE');
  } finally {
    socket.destroy();
  }
}
