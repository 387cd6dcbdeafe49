import { REGLER } from '../../src/domain/abonnent/regler';
import { iOslo } from '../../src/domain/dato';
import type { LeesahEvent } from '../../src/local/simulator/leesah';

export const withoutZone = (instant: Date | number) =>
  iOslo(new Date(instant)).toFormat("yyyy-MM-dd'T'HH:mm:ss.SSS");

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
  const [type, { leesah, fpsak }] = Object.entries(REGLER).find(
    ([, regel]) => regel.leesah.opplysningstype === event.opplysningstype,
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
