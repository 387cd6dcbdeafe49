import type { HendelseType, Endringstype, Personhendelse, WaitReason } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';

export interface EventToStore {
  hendelse: Personhendelse;
  offset: number;
  personHashes: string[];
  isOnlyLink: boolean;
  nesteKjoering: Date;
  venterPaa: WaitReason | null;
  tekst: string;
}

/** What it takes to start an event's workflow. */
export interface UnfinishedEvent {
  hendelseId: string;
  type: HendelseType;
  endringstype: Endringstype;
  nesteKjoering: Date;
  venterPaa: WaitReason | null;
}

export const UNFINISHED_EVENT_COLUMNS = `hendelse_id AS "hendelseId", type, endringstype,
  neste_kjoering AS "nesteKjoering", venter_paa AS "venterPaa"`;

/** The type of each of these events that is stored. */
export async function loadStoredEventTypes(sql: Sql, ids: string[]): Promise<Map<string, HendelseType>> {
  if (ids.length === 0) return new Map();
  const query = 'SELECT hendelse_id AS id, type FROM inngaaende_hendelse WHERE hendelse_id = ANY($1)';
  const rows = await sql<{ id: string; type: HendelseType }>(query, [ids]);
  return new Map(rows.map(({ id, type }) => [id, type]));
}

/** Stores the events that are new. Returns those, and the duplicates that are still unfinished. */
export async function insertHendelser(
  sql: Sql,
  newEvents: EventToStore[],
  now: Date,
): Promise<(UnfinishedEvent & { ny: boolean; isOnlyLink: boolean })[]> {
  if (newEvents.length === 0) return [];
  return sql(
    `WITH batch AS (
       SELECT hendelse->>'hendelseId' AS id, * FROM jsonb_to_recordset($1) AS ny (hendelse jsonb, "offset" bigint,
         "personHashes" text[], "isOnlyLink" boolean, "nesteKjoering" timestamptz, "venterPaa" text, tekst text)
     ), stored AS (
       INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, tidligere_hendelse_id, opprettet,
         kafka_offset, mottatt, bare_lenke, status, status_siden, utfall, neste_kjoering, venter_paa, payload, dato,
         person_hasher)
       SELECT id, hendelse->>'type', hendelse->>'endringstype', hendelse->>'tidligereHendelseId',
         (hendelse->>'opprettet')::timestamptz, "offset", $2, "isOnlyLink",
         CASE WHEN "isOnlyLink" THEN 'HAANDTERT' ELSE 'MOTTATT' END, $2, CASE WHEN "isOnlyLink" THEN 'IKKE_RELEVANT' END,
         "nesteKjoering", "venterPaa", CASE WHEN NOT "isOnlyLink" THEN hendelse END,
         CASE WHEN NOT "isOnlyLink" THEN (hendelse->>'dato')::date END, "personHashes"
       FROM batch ON CONFLICT DO NOTHING RETURNING *
     ), line AS (
       INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst)
       SELECT DISTINCT ON (id) id, $2, status, utfall, tekst FROM stored JOIN batch ON id = hendelse_id
     )
     SELECT ${UNFINISHED_EVENT_COLUMNS}, bare_lenke AS "isOnlyLink", true AS ny FROM stored
     UNION ALL
     SELECT ${UNFINISHED_EVENT_COLUMNS}, false, false FROM (SELECT DISTINCT id FROM batch) ids,
       LATERAL (SELECT * FROM inngaaende_hendelse WHERE hendelse_id = id OFFSET 0) duplicate
     WHERE status <> 'HAANDTERT'`,
    [JSON.stringify(newEvents), now],
  );
}

/** Unfinished events that should have moved by now: those overdue, and those that waited for a pause now ended. */
export function findOverdueEvents(
  sql: Sql,
  overdueBefore: Date,
  afterId: string,
  limit: number,
): Promise<UnfinishedEvent[]> {
  return sql(
    `SELECT ${UNFINISHED_EVENT_COLUMNS} FROM inngaaende_hendelse, flyt_state
     WHERE navn = 'abonnent' AND status <> 'HAANDTERT' AND hendelse_id > $2
       AND CASE WHEN venter_paa = 'PAUSE' THEN NOT paused ELSE neste_kjoering < $1 END
     ORDER BY hendelse_id LIMIT $3`,
    [overdueBefore, afterId, limit],
  );
}

/** Gives unfinished events whose workflows must hear of an import, each once. Any that is missed is soon overdue. */
export function takeEventsToWake(sql: Sql, limit: number): Promise<UnfinishedEvent[]> {
  return sql(
    `UPDATE inngaaende_hendelse SET skal_vekkes = false
     WHERE hendelse_id IN (SELECT hendelse_id FROM inngaaende_hendelse WHERE skal_vekkes LIMIT $1 FOR UPDATE SKIP LOCKED)
     RETURNING ${UNFINISHED_EVENT_COLUMNS}`,
    [limit],
  );
}
