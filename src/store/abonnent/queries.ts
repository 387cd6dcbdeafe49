import type {
  Endringstype,
  HendelseType,
  HendelseStatus,
  Utfall,
  WaitReason,
} from '../../domain/abonnent/hendelse';
import { onlyRow, type ResultPage, type Sql } from '../database';
import { EVENT_IS_UNFINISHED_SQL } from './change';

/** An event without idents or a person's dates. */
export interface EventSummary {
  hendelseId: string;
  type: HendelseType;
  endringstype: Endringstype;
  tidligereHendelseId: string | null;
  status: HendelseStatus;
  utfall: Utfall | null;
  sisteUtfall: Utfall | null;
  haddeId: boolean;
  muligSendt: boolean;
  opprettet: Date;
  mottatt: Date;
  nesteKjoering: Date | null;
  venterPaa: WaitReason | null;
  venterPaaHendelse: string | null;
  holderIgjen: string[];
  sisteFeil: string | null;
  forsoek: number;
  nesteForsoek: Date | null;
  ferdig: Date | null;
  harInnhold: boolean;
}

export interface EventTimelineLine {
  tidspunkt: Date;
  hva: string;
  utfall: Utfall | null;
  tekst: string;
  utfoertAv: string | null;
  begrunnelse: string | null;
}

export interface HendelseFilter {
  hendelseId?: string;
  kortId?: string;
  status?: HendelseStatus;
  utfall?: Utfall;
  sisteUtfall?: Utfall;
  haddeId?: boolean;
  type?: HendelseType;
  endringstype?: Endringstype;
  feiler?: boolean;
  sisteFeil?: string;
  forfalt?: boolean;
  fra?: Date;
  til?: Date;
  ferdigFra?: Date;
  ferdigTil?: Date;
  nesteFra?: Date;
  nesteTil?: Date;
  uferdig?: boolean;
  venterPaa?: WaitReason;
}

/** A filter, and the instant that an event must have been due before to count as overdue. */
export type EventSearchCriteria = HendelseFilter & {
  overdueBefore: Date;
  /** Only events with one of these ids, or of a person with one of these hashed idents. */
  liste?: { ider: string[]; hashes: string[] };
  /** Only events among these. */
  onlyIds?: string[];
};

/** Of the row `h`. */
export const EVENT_IS_POSSIBLY_SENT_SQL =
  'EXISTS (SELECT FROM hendelse_levering WHERE hendelse_id = h.hendelse_id)';

// The turn goes from one event to the next while the others sleep, so the one that a row has noted may be long done.
const SAME_LINE = 'o.person_hasher && h.person_hasher AND o.type = h.type';
const UNDER_WAY = "('SENDT_TIL_SORTERING', 'GROVSORTERT')";

/** How the last attempt ended. An event that was sent stays SENDT, so for a resend only the timeline can tell. */
const LAST_OUTCOME = `CASE WHEN utfall = 'SENDT' AND sendes_igjen IS NOT NULL THEN (
  SELECT ending FROM (SELECT hendelse_id AS event, id, utfall AS ending FROM hendelse_tidslinje) line
  WHERE event = hendelse_id AND ending IS NOT NULL ORDER BY id DESC LIMIT 1) ELSE utfall END`;
const IGNORED_AS_REPEAT = `(hadde_id AND (${LAST_OUTCOME} = 'SENDT') IS TRUE)`;

const COLUMNS = `hendelse_id AS "hendelseId", type, endringstype, tidligere_hendelse_id AS "tidligereHendelseId",
  status, utfall, ${EVENT_IS_POSSIBLY_SENT_SQL} AS "muligSendt", opprettet, mottatt,
  CASE WHEN ${EVENT_IS_UNFINISHED_SQL} THEN neste_kjoering END AS "nesteKjoering", venter_paa AS "venterPaa", siste_feil AS "sisteFeil",
  forsoek, CASE WHEN siste_feil IS NOT NULL AND venter_paa IS NULL THEN neste_forsoek END AS "nesteForsoek",
  CASE WHEN venter_paa = 'ANNEN_HENDELSE' THEN coalesce((SELECT min(o.hendelse_id) FROM inngaaende_hendelse o
    WHERE ${SAME_LINE} AND o.status IN ${UNDER_WAY}), venter_paa_hendelse)
    WHEN venter_paa = 'ETTERFOELGER' THEN venter_paa_hendelse END AS "venterPaaHendelse",
  CASE WHEN status IN ${UNDER_WAY} THEN ARRAY(SELECT o.hendelse_id FROM inngaaende_hendelse o
    WHERE o.venter_paa = 'ANNEN_HENDELSE' AND (${SAME_LINE} OR o.venter_paa_hendelse = h.hendelse_id))
    ELSE '{}' END || ARRAY(SELECT o.hendelse_id FROM inngaaende_hendelse o
      WHERE o.venter_paa = 'ETTERFOELGER' AND o.venter_paa_hendelse = h.hendelse_id) AS "holderIgjen",
  ${LAST_OUTCOME} AS "sisteUtfall", ${IGNORED_AS_REPEAT} AS "haddeId",
  CASE WHEN utfall IS NOT NULL THEN status_siden END AS ferdig, payload IS NOT NULL AS "harInnhold"`;

// Only unfinished events fail or are overdue. There are few of those, so each test is a look-up in a small set.
const among = (condition: string): string =>
  `hendelse_id = ANY(ARRAY(SELECT hendelse_id FROM inngaaende_hendelse WHERE ${EVENT_IS_UNFINISHED_SQL} AND ${condition}))`;
const notAmong = (condition: string): string =>
  `hendelse_id NOT IN (SELECT hendelse_id FROM inngaaende_hendelse WHERE ${EVENT_IS_UNFINISHED_SQL} AND ${condition})`;

export function eventFilterWhereClause(criteria: EventSearchCriteria): { where: string; values: unknown[] } {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const {
    hendelseId,
    kortId,
    sisteFeil,
    onlyIds,
    status,
    utfall,
    sisteUtfall,
    haddeId,
    type,
    endringstype,
    feiler,
    forfalt,
    fra,
    til,
    ferdigFra,
    ferdigTil,
    nesteFra,
    nesteTil,
    uferdig,
    venterPaa,
    liste,
  } = criteria;
  const conditions = [
    hendelseId && `hendelse_id = ${bind(hendelseId)}`,
    // A tilde sorts after every character that an id can have.
    kortId && `hendelse_id >= ${bind(kortId)} AND hendelse_id < ${bind(`${kortId}~`)}`,
    onlyIds && `hendelse_id = ANY(${bind(onlyIds)})`,
    sisteFeil && among(`siste_feil = ${bind(sisteFeil)}`),
    status && `status = ${bind(status)}`,
    utfall && `utfall = ${bind(utfall)}`,
    // The first line follows from the second, and lets the indexes narrow the search.
    sisteUtfall &&
      `(status = 'HAANDTERT' AND utfall = ${bind(sisteUtfall)} OR sendes_igjen IS NOT NULL)
        AND ${LAST_OUTCOME} = ${bind(sisteUtfall)}`,
    haddeId !== undefined && `${haddeId ? '' : 'NOT '}${IGNORED_AS_REPEAT}`,
    type && `type = ${bind(type)}`,
    endringstype && `endringstype = ${bind(endringstype)}`,
    fra && `mottatt >= ${bind(fra)}`,
    til && `mottatt <= ${bind(til)}`,
    ferdigFra && `utfall IS NOT NULL AND status_siden >= ${bind(ferdigFra)}`,
    ferdigTil && `utfall IS NOT NULL AND status_siden <= ${bind(ferdigTil)}`,
    nesteFra && among(`neste_kjoering >= ${bind(nesteFra)}`),
    nesteTil && among(`neste_kjoering <= ${bind(nesteTil)}`),
    uferdig !== undefined && (uferdig ? among('true') : "status = 'HAANDTERT'"),
    venterPaa && among(`venter_paa = ${bind(venterPaa)}`),
    // One index look-up for each item, since the planner misjudges an overlap with thousands.
    liste &&
      `hendelse_id = ANY(${bind(liste.ider)}::text[] || ARRAY(
        SELECT hendelse_id FROM unnest(${bind(liste.hashes)}::text[]) hash, LATERAL (SELECT hendelse_id FROM inngaaende_hendelse
          WHERE person_hasher @> ARRAY[hash] OR foreldre_hasher @> ARRAY[hash] OFFSET 0) found))`,
    feiler !== undefined && (feiler ? among : notAmong)('siste_feil IS NOT NULL'),
    forfalt !== undefined && (forfalt ? among : notAmong)(`neste_kjoering < ${bind(criteria.overdueBefore)}`),
  ];
  return { where: conditions.filter(Boolean).join(' AND ') || 'true', values };
}

/** Newest first. `after` is the last event of the page before. */
export async function listHendelser(
  sql: Sql,
  criteria: EventSearchCriteria,
  { after, limit }: { after?: Pick<EventSummary, 'mottatt' | 'hendelseId'>; limit: number },
): Promise<ResultPage<EventSummary>> {
  const { where, values } = eventFilterWhereClause(criteria);
  const n = values.length;
  const [items, total] = await Promise.all([
    sql<EventSummary>(
      `SELECT ${COLUMNS} FROM inngaaende_hendelse h
       WHERE ${where} AND ($${n + 1}::timestamptz IS NULL OR (mottatt, hendelse_id) < ($${n + 1}, $${n + 2}))
       ORDER BY mottatt DESC, hendelse_id DESC LIMIT $${n + 3}`,
      [...values, after?.mottatt, after?.hendelseId, limit],
    ),
    countMatchingEvents(sql, criteria),
  ]);
  return { items, total };
}

/** Every match as of one moment, newest first, and a batch at a time. */
export async function streamMatchingEvents(
  transaction: Sql,
  criteria: EventSearchCriteria,
): Promise<AsyncIterable<EventSummary[]>> {
  const { where, values } = eventFilterWhereClause(criteria);
  await transaction(
    `DECLARE matches NO SCROLL CURSOR FOR
     SELECT ${COLUMNS} FROM inngaaende_hendelse h WHERE ${where} ORDER BY mottatt DESC, hendelse_id DESC`,
    values,
  );
  async function* batches(): AsyncIterable<EventSummary[]> {
    for (;;) {
      const batch = await transaction<EventSummary>('FETCH 250 FROM matches');
      if (batch.length === 0) return;
      yield batch;
    }
  }
  return batches();
}

export async function countMatchingEvents(sql: Sql, criteria: EventSearchCriteria): Promise<number> {
  const { where, values } = eventFilterWhereClause(criteria);
  return onlyRow(
    await sql<{ count: number }>(`SELECT count(*) FROM inngaaende_hendelse WHERE ${where}`, values),
  ).count;
}

export type EventProgressCounts = Record<'uferdige' | 'pauset' | 'feiler' | 'haddeId', number> & {
  sisteUtfall: Record<string, number>;
};

/** How these events stand: how many are unfinished and why, and the others by how their last attempt ended. */
export async function countEventsByProgress(sql: Sql, ids: string[]): Promise<EventProgressCounts> {
  const query = `WITH events AS (
      SELECT ${LAST_OUTCOME} AS ending, ${IGNORED_AS_REPEAT} AS ignored, utfall, venter_paa, siste_feil
      FROM inngaaende_hendelse WHERE hendelse_id = ANY($1)
    ), endings AS (SELECT ending, count(*) FROM events WHERE ending IS NOT NULL GROUP BY ending)
    SELECT count(*) FILTER (WHERE utfall IS NULL) AS uferdige, count(*) FILTER (WHERE venter_paa = 'PAUSE') AS pauset,
      count(siste_feil) AS feiler, count(*) FILTER (WHERE ignored) AS "haddeId",
      (SELECT coalesce(json_object_agg(ending, count ORDER BY count DESC, ending), '{}') FROM endings) AS "sisteUtfall"
    FROM events`;
  return onlyRow(await sql<EventProgressCounts>(query, [ids]));
}

/** Oldest first. */
export const findHendelser = (sql: Sql, ids: string[]): Promise<EventSummary[]> =>
  sql(
    `SELECT ${COLUMNS} FROM inngaaende_hendelse h WHERE hendelse_id = ANY($1) ORDER BY opprettet, kafka_offset`,
    [ids],
  );

/** The ids of a person's own events, and of the births of their children. */
export async function searchHendelser(
  sql: Sql,
  identHasher: string[],
  childHashes: string[],
): Promise<string[]> {
  const query = `SELECT hendelse_id AS id FROM inngaaende_hendelse
    WHERE person_hasher && $1 OR foreldre_hasher && $1 OR person_hasher && $2 AND type = 'FOEDSEL'`;
  return (await sql<{ id: string }>(query, [identHasher, childHashes])).map(({ id }) => id);
}

export const loadEventTimeline = (sql: Sql, hendelseId: string): Promise<EventTimelineLine[]> =>
  sql(
    `SELECT tidspunkt, hva, utfall, tekst, utfoert_av AS "utfoertAv", begrunnelse
     FROM hendelse_tidslinje WHERE hendelse_id = $1 ORDER BY id`,
    [hendelseId],
  );

/** Whom the events are about, and the others that they concern, as far as retention still lets us tell. */
export const loadIdenterOfEvents = (
  sql: Sql,
  ids: string[],
): Promise<{ hendelseId: string; identer: string[]; andre: string[] }[]> =>
  sql(
    `SELECT hendelse_id AS "hendelseId", coalesce(payload->'personidenter', to_jsonb(aktoer_ider)) AS identer,
       aktoer_ider || ARRAY(SELECT unnest(l.aktoer_ider) FROM hendelse_levering l WHERE l.hendelse_id = h.hendelse_id)
         || ARRAY(SELECT jsonb_array_elements(foreldre)->>'ident') AS andre
     FROM inngaaende_hendelse h WHERE hendelse_id = ANY($1)`,
    [ids],
  );
