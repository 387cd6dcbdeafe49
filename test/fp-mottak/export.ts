import { Readable } from 'node:stream';
import { EVENT_TYPE_RULES } from '../../src/domain/abonnent/verification';
import { toOsloDateTime } from '../../src/domain/dates';
import { importStagedExport } from '../../src/fp-mottak/import';
import { readFpMottakExport } from '../../src/fp-mottak/read-export';
import { stageFpMottakExport } from '../../src/fp-mottak/store/export';
import type { LeesahEvent } from '../../src/local/simulator/leesah';
import type { Sql } from '../../src/store/database';
import type { Steps } from '../support/steps';

export const withoutZone = (instant: Date | number) =>
  toOsloDateTime(new Date(instant)).toFormat("yyyy-MM-dd'T'HH:mm:ss.SSS");

/** A line of fp-mottak's export for an event. `SENDT` and `UTEN_SAK` are short for how such rows look. */
export function exportLine(
  event: LeesahEvent,
  state: string,
  {
    facts = {},
    at = Date.now(),
    ...columns
  }: { facts?: object; at?: number; [column: string]: unknown } = {},
) {
  const [type, { leesah, fpsak }] = Object.entries(EVENT_TYPE_RULES).find(
    ([, rule]) => rule.leesah.opplysningstype === event.opplysningstype,
  )!;
  const days = event[leesah.record]?.[leesah.dato];
  const payload = {
    hendelseId: event.hendelseId,
    personidenter: event.personidenter,
    opprettet: withoutZone(event.opprettet ?? at),
    [fpsak.dato]: days ? new Date(days * 86_400_000).toISOString().slice(0, 10) : undefined,
    ...facts,
  };
  return JSON.stringify({
    hendelse_id: event.hendelseId,
    type: `PDL_${type}_${event.endringstype}`,
    tidligere_hendelse_id: event.tidligereHendelseId ?? null,
    payload: state === 'UTEN_SAK' ? null : JSON.stringify(payload),
    opprettet_tid: withoutZone(at),
    endret_tid: withoutZone(at),
    haandteres_etter: withoutZone(at),
    haandtert_status: ['SENDT', 'UTEN_SAK'].includes(state) ? 'HÅNDTERT' : state,
    sendt_tid: state === 'SENDT' ? withoutZone(at) : null,
    ...columns,
  });
}

export const stage = (sql: Sql, lines: string[]) =>
  stageFpMottakExport(sql, readFpMottakExport(Readable.from([lines.join('\n')])), () => undefined);

/** Does what `import --apply` does with these lines of an export. */
export const importLines = ({ db, hash, time }: Steps, ...lines: string[]) =>
  db.transaction(async (sql) =>
    importStagedExport(sql, { staged: await stage(sql, lines), hash, now: time.now, apply: true }),
  );
