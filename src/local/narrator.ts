import { toOsloDateTime } from '../domain/dates';
import { onlyRow, type Sql } from '../store/database';

/** One line of a timeline. */
export interface DemoTimelineStep {
  id: number;
  /** The id of the event, journalpost or behandling. */
  subject: string;
  /** The subject in words, with enough of its id to search for. */
  label: string;
  time: Date;
  /** The kind of line, or the outcome if the line ends an event. */
  kind: string;
  text: string;
  /** Set for an event that will wait a while for opening hours or for PDL. A wait for another event ends with that event. */
  isPutOff?: boolean;
}

const TIMELINES = [
  `SELECT t.id, hendelse_id AS subject, tidspunkt AS time, coalesce(t.utfall, hva) AS kind, tekst AS text,
     status <> 'HAANDTERT' AND neste_kjoering > now() + '30 s' AND h.venter_paa IN ('AAPNINGSTID', 'PDL') AS "isPutOff",
     CASE WHEN endringstype = 'ANNULLERT' THEN 'annulment' WHEN endringstype = 'KORRIGERT' THEN 'correction'
       WHEN type = 'FOEDSEL' THEN 'birth' WHEN type = 'DOED' THEN 'death' WHEN type = 'DOEDFOEDSEL' THEN 'stillbirth'
       WHEN type = 'UTFLYTTING' THEN 'emigration' ELSE lower(type) END || ' ' || left(hendelse_id, 8) AS label
   FROM hendelse_tidslinje t JOIN inngaaende_hendelse h USING (hendelse_id)`,
  `SELECT id, journalpost_id AS subject, tidspunkt AS time, hva AS kind, tekst AS text, journalpost_id AS label
   FROM journalpost_tidslinje`,
  `SELECT id, mottaker AS subject, tidspunkt AS time, hva AS kind, tekst AS text, mottaker AS label
   FROM behandling_tidslinje`,
];

export function printTimelineStep({
  time,
  label,
  text,
}: Pick<DemoTimelineStep, 'time' | 'label' | 'text'>): void {
  console.log(`  ${toOsloDateTime(time).toFormat('HH:mm:ss')}  ${label.padEnd(19)} ${text}`);
}

/** Starts to follow every timeline. Each call of the returned function gives the steps that are new since the last call. */
export async function followTimelines(sql: Sql): Promise<() => Promise<DemoTimelineStep[]>> {
  const timelines: { query: string; from: number; given: Set<number> }[] = [];
  for (const query of TIMELINES) {
    const newest = await sql<{ from: number }>(`SELECT coalesce(max(id), 0) AS from FROM (${query}) steps`);
    timelines.push({ query, from: onlyRow(newest).from, given: new Set() });
  }

  return async () => {
    const fresh: DemoTimelineStep[] = [];
    for (const timeline of timelines) {
      const steps = await sql<DemoTimelineStep>(
        `SELECT * FROM (${timeline.query}) steps WHERE id > $1 ORDER BY id`,
        [timeline.from],
      );
      fresh.push(...steps.filter(({ id }) => !timeline.given.has(id)));
      // A line can be committed after one with a higher id, so each is looked for in two rounds.
      timeline.from = Math.max(timeline.from, ...timeline.given);
      timeline.given = new Set(steps.map(({ id }) => id));
    }
    return fresh;
  };
}
