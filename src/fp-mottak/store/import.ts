import type { EventImportDecision, EventCoveragePeriod } from '../rules/import';
import { flowMayWrite } from '../../domain/flow-state';
import type { Sql } from '../../store/database';
import { changeFlowState } from '../../store/flow-state';

export interface EventImportChange extends EventImportDecision {
  hendelseId: string;
  personHashes: string[];
  parentHashes: string[];
}

/**
 * Locks the flow and its events until the transaction ends, and tells whether the flow is paused or a shadow.
 * A database that has never been started gets a flow that is paused.
 */
export async function lockAbonnentForImport(sql: Sql, now: Date): Promise<boolean> {
  const state = await changeFlowState(sql, 'abonnent', { kind: 'beginImport' }, now);
  if (flowMayWrite(state)) return false;
  await sql('LOCK TABLE inngaaende_hendelse IN EXCLUSIVE MODE');
  return true;
}

const CHANGES = `SELECT * FROM jsonb_to_recordset($1) AS change ("hendelseId" text COLLATE "C", action text, utfall text,
  "importedAs" text, tekst text, "personHashes" text[], "parentHashes" text[])`;

/** Writes one batch, with facts from the staged export. The rows that we lack are inserted. */
export async function applyImportChanges(sql: Sql, changes: EventImportChange[], now: Date): Promise<void> {
  const values = [JSON.stringify(changes), now];
  await sql(
    `WITH changes AS (
       SELECT c.*, e.*, c.action IN ('SENDT', 'MULIG_SENDT') AS told,
         CASE WHEN c.utfall IS NULL THEN 'MOTTATT' ELSE 'HAANDTERT' END AS status,
         CASE WHEN personidenter IS NOT NULL THEN jsonb_build_object('hendelseId', c.id, 'type', type,
           'endringstype', endringstype, 'tidligereHendelseId', "tidligereHendelseId", 'opprettet', opprettet,
           'personidenter', personidenter, 'dato', dato) END AS payload
       FROM (${CHANGES}) c (id) LEFT JOIN export_row e ON e."hendelseId" = c.id
     ), updated AS (
       UPDATE inngaaende_hendelse h SET status = c.status, utfall = c.utfall,
         status_siden = CASE WHEN c.action = 'SENDT' THEN c.changed WHEN h.utfall IS NULL OR c.utfall IS NULL THEN $2
           ELSE h.status_siden END,
         neste_kjoering = coalesce(c.due, h.neste_kjoering), tvunget_til = NULL, siste_feil = NULL,
         venter_paa = CASE WHEN c.utfall IS NULL AND c.due > $2 THEN 'FORSINKELSE' END,
         payload = coalesce(h.payload, c.payload),
         dato = CASE WHEN c.payload IS NOT NULL AND (c.told OR h.payload IS NULL) THEN c.dato ELSE h.dato END,
         aktoer_ider = CASE WHEN c.told AND c.payload IS NOT NULL THEN c."aktoerIder" ELSE h.aktoer_ider END,
         foreldre_hasher = ARRAY(SELECT DISTINCT unnest(h.foreldre_hasher || c."parentHashes")),
         importert = $2, importert_som = c."importedAs", skal_vekkes = c.utfall IS NULL
       FROM changes c WHERE h.hendelse_id = c.id RETURNING h.hendelse_id
     )
     INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, tidligere_hendelse_id, opprettet, kafka_offset,
       mottatt, bare_lenke, status, utfall, status_siden, neste_kjoering, venter_paa,
       payload, dato, aktoer_ider, person_hasher, foreldre_hasher, importert, importert_som, skal_vekkes)
     -- The export has no Kafka offsets. A negative one keeps the export's order, ahead of all that we have read ourselves.
     SELECT id, type, endringstype, "tidligereHendelseId", opprettet, line - 2147483648,
       mottatt, false, status, utfall, changed, due, CASE WHEN utfall IS NULL AND due > $2 THEN 'FORSINKELSE' END,
       payload, dato, "aktoerIder", "personHashes", "parentHashes", $2, "importedAs", utfall IS NULL
     FROM changes WHERE id NOT IN (SELECT hendelse_id FROM updated)`,
    values,
  );
  await sql(
    `INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst)
     SELECT "hendelseId", $2, 'IMPORTERT', utfall, tekst FROM (${CHANGES}) changes`,
    values,
  );
}

/**
 * Stores fp-mottak's deliveries for the events that the staged export covers. They replace a shadow's guesses, and the
 * unconfirmed deliveries of an earlier import.
 */
export async function importFpMottakDeliveries(
  sql: Sql,
  { start, until }: EventCoveragePeriod,
): Promise<void> {
  await sql(
    `DELETE FROM hendelse_levering l USING inngaaende_hendelse h LEFT JOIN export_row e ON e."hendelseId" = h.hendelse_id
     WHERE l.hendelse_id = h.hendelse_id AND avsender <> 'OSS' AND svar IS NULL
       -- fp-mottak has not sent an event that is newer than the export, whatever a shadow guessed. If another import
       -- says that it may have, that import had a newer export, so its delivery stays.
       AND (e.line IS NOT NULL OR h.opprettet >= $1 AND (h.opprettet <= $2 OR avsender = 'SKYGGE'))`,
    [start, until],
  );
  await sql(
    `INSERT INTO hendelse_levering (hendelse_id, nummer, aktoer_ider, dato, avsender, begynt, svar, bekreftet_for)
     SELECT h.hendelse_id, 1, "aktoerIder", coalesce(e.dato, h.dato), 'FP_MOTTAK', changed,
       CASE WHEN progress = 'SENDT' THEN 'REGISTRERT' END,
       -- FP-Sak keeps the first body, which may be from an unanswered call of ours. So only those in both are confirmed.
       ARRAY(SELECT aktoer FROM unnest("aktoerIder") aktoer WHERE progress = 'SENDT' AND NOT EXISTS (
         SELECT FROM hendelse_levering WHERE hendelse_id = h.hendelse_id AND aktoer <> ALL(aktoer_ider)))
     FROM export_row e JOIN inngaaende_hendelse h ON h.hendelse_id = e."hendelseId"
     WHERE progress IN ('SENDT', 'MULIG_SENDT')
       AND NOT EXISTS (SELECT FROM hendelse_levering WHERE hendelse_id = h.hendelse_id AND svar IS NOT NULL)`,
  );
}
