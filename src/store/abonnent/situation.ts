import {
  type Hendelse,
  hendelseIdsOf,
  type Delivery,
  type EventSituation,
} from '../../domain/abonnent/hendelse';
import { ChainLinks } from '../../domain/abonnent/chain-links';
import type { Sql } from '../database';

// One person can have a thousand events. So no query here hands over more of them than the rules look at.

/** A `Hendelse`, from the row `h` and `flyt_state`. */
const COLUMNS = `h.hendelse_id AS "hendelseId", h.type, endringstype, h.tidligere_hendelse_id AS "tidligereHendelseId",
  opprettet, coalesce(payload->'personidenter', '[]') AS personidenter, dato, kafka_offset AS offset, status, utfall,
  bare_lenke AS "isOnlyLink", aktoer_ider AS "aktoerIder", status_siden AS "statusSiden", neste_kjoering AS "nesteKjoering",
  venter_paa AS "venterPaa", venter_paa_hendelse AS "venterPaaHendelse", discarded_with AS "discardedWith",
  tvunget_til AS "forcedUntil", mottatt, sendes_igjen AS "resendMode", levering,
  (utfall = 'INGEN_SAK' OR importert_som = 'UTEN_SAK') IS TRUE AS "hadNoSak",
  -- An import tells what fp-mottak sent, and not what this service sent before a restore.
  CASE WHEN opprettet > restored OR restored IS NULL THEN importert END AS importert,
  (SELECT json_agg(json_build_object('nummer', nummer, 'aktoerIder', aktoer_ider, 'dato', dato, 'avsender', avsender,
     'begynt', begynt, 'svar', svar, 'bekreftetFor', bekreftet_for) ORDER BY id)
   FROM hendelse_levering WHERE hendelse_id = h.hendelse_id) AS deliveries`;

type Row = Omit<Hendelse, 'deliveries'> & {
  deliveries: (Omit<Delivery, 'begynt'> & { begynt: string })[] | null;
};

const revived = <Rest>({
  deliveries,
  ...row
}: Row & Rest): Omit<Row & Rest, 'deliveries'> & Pick<Hendelse, 'deliveries'> => ({
  ...row,
  deliveries: (deliveries ?? []).map((levering) => ({ ...levering, begynt: new Date(levering.begynt) })),
});

/**
 * The ids of the events of the same person and type as the event $1 that FP-Sak may have, or is about to get, and that
 * meet the condition. They have been verified or imported. The index `hendelse_may_reach_fpsak` holds just such rows.
 */
const mayReachFpSak = (condition = 'true'): string => `ARRAY(
  SELECT found.hendelse_id FROM inngaaende_hendelse self, LATERAL (
    SELECT hendelse_id FROM inngaaende_hendelse WHERE person_hasher && self.person_hasher AND type = self.type
      AND (aktoer_ider <> '{}' OR importert IS NOT NULL) AND utfall IS DISTINCT FROM 'INGEN_SAK' AND ${condition} OFFSET 0) found
  WHERE self.hendelse_id = $1)`;

/**
 * A subquery with the first or the last event that meets the condition, among those that wait for their turn under
 * each of the idents of the row `self`. An event stands in line under its first ident, so that an index can order the line.
 */
export const nearestWaitingForTurnSql = (condition: string, order: 'ASC' | 'DESC'): string => `LATERAL (
  SELECT waiting.* FROM unnest(self.person_hasher) AS hash, LATERAL (
    SELECT hendelse_id, mottatt, kafka_offset, neste_kjoering FROM inngaaende_hendelse
    WHERE venter_paa = 'ANNEN_HENDELSE' AND person_hasher[1] = hash AND type = self.type AND ${condition}
    ORDER BY mottatt ${order}, kafka_offset ${order} LIMIT 1) waiting)`;

const EARLIER = 'hendelse_id = walked.tidligere_hendelse_id';
const LATER = 'tidligere_hendelse_id = walked.hendelse_id';

/** A query for these ids, and then those of the events that links in these directions lead to, nearest first. */
function walk(ids: string, ...directions: string[]): string {
  const rows = 'SELECT hendelse_id, tidligere_hendelse_id, type FROM inngaaende_hendelse';
  return `(WITH RECURSIVE walked AS (
      SELECT first.* FROM unnest(${ids}) AS id, LATERAL (${rows} WHERE hendelse_id = id OFFSET 0) first
      UNION
      SELECT next.* FROM walked, LATERAL (${directions.map((link) => `${rows} WHERE ${link}`).join(' UNION ALL ')} OFFSET 0) next
      WHERE next.type = walked.type
    ) SELECT hendelse_id FROM walked)`;
}

/** The rows `h` with the ids that a query gives, oldest first. */
const rowsOf = (ids: string): string => `flyt_state, (SELECT DISTINCT * FROM (${ids}) ids (id)) wanted,
  LATERAL (SELECT * FROM inngaaende_hendelse WHERE hendelse_id = wanted.id OFFSET 0) h
  WHERE navn = 'abonnent' ORDER BY h.opprettet, h.kafka_offset`;

export const NEAREST_CHAIN_EVENTS_LIMIT = 10;
const SELF = 'ARRAY[$1::text]';

/** How much of an event's chain to load. */
const REACH = {
  nearest: `SELECT * FROM ${walk(SELF, EARLIER, LATER)} chain LIMIT ${NEAREST_CHAIN_EVENTS_LIMIT + 1}`,
  /**
   * The event's predecessors and successors, and the other branches of its chain that FP-Sak may have received. Those
   * branches are found by the person's idents, so a branch that shares no ident with the event is left out. What
   * FP-Sak was told of such a branch concerns another person.
   */
  withoutIdleForks: `${walk(`${SELF} || ${mayReachFpSak()}`, EARLIER)} UNION ALL ${walk(SELF, LATER)}`,
  whole: walk(SELF, EARLIER, LATER),
};
export type ChainExtent = keyof typeof REACH;

const UNDER_WAY = mayReachFpSak("status IN ('SENDT_TIL_SORTERING', 'GROVSORTERT')");
const AHEAD = nearestWaitingForTurnSql('(mottatt, kafka_offset) < (self.mottatt, self.kafka_offset)', 'DESC');

export async function loadEventSituation(
  sql: Sql,
  hendelseId: string,
  reach: ChainExtent = 'whole',
): Promise<EventSituation | undefined> {
  type Rest = Pick<EventSituation, 'pauset' | 'pausedByRestore' | 'skygge' | 'unknownUntil'> &
    EventSituation['queue'];
  const rows = await sql<Row & Rest>(
    `WITH queue AS MATERIALIZED (
       SELECT EXISTS (SELECT FROM ${nearestWaitingForTurnSql('hendelse_id <> $1', 'ASC')} other) AS "othersWait",
         (SELECT max(ahead.neste_kjoering) FROM ${AHEAD} ahead) AS "aheadLooksAt"
       FROM inngaaende_hendelse self WHERE hendelse_id = $1
     )
     SELECT ${COLUMNS}, mode = 'SHADOW' AS skygge, paused AS pauset, paused_by_restore AS "pausedByRestore",
       unknown_until AS "unknownUntil", queue.*
     FROM queue, ${rowsOf(`(${REACH[reach]}) UNION ALL SELECT unnest(${UNDER_WAY})`)}`,
    [hendelseId],
  );
  const all = rows.map(revived<Rest>);
  const hendelse = all.find((row) => row.hendelseId === hendelseId);
  if (!hendelse) return undefined;
  const others = all.filter((row) => row !== hendelse);
  const chain = new Set(new ChainLinks(all).chainOf(hendelse));
  const { pauset, pausedByRestore, skygge, unknownUntil, othersWait, aheadLooksAt } = hendelse;
  return {
    hendelse,
    linked: others.filter((row) => chain.has(row)),
    underveis: others.filter(({ status }) => status === 'SENDT_TIL_SORTERING' || status === 'GROVSORTERT'),
    queue: { othersWait, aheadLooksAt },
    pauset,
    pausedByRestore,
    skygge,
    unknownUntil,
  };
}

/** Whom each distinct delivery named, in the event's chain and among the person's other events of its type. */
export async function loadEarlierDeliveries(
  sql: Sql,
  { hendelse, linked }: EventSituation,
): Promise<string[][]> {
  const rows = await sql<{ aktoerIder: string[] }>(
    `SELECT DISTINCT aktoer_ider AS "aktoerIder" FROM hendelse_levering
     WHERE hendelse_id = ANY($2::text[] || ${mayReachFpSak()})`,
    [hendelse.hendelseId, hendelseIdsOf([hendelse, ...linked])],
  );
  return rows.map(({ aktoerIder }) => aktoerIder);
}

async function loadWalked(sql: Sql, ids: string, values: unknown[]): Promise<Hendelse[]> {
  return (await sql<Row>(`SELECT ${COLUMNS} FROM ${rowsOf(ids)}`, values)).map(revived<unknown>);
}

/** The person's events of this type that FP-Sak may have from other chains, with their successors. */
export const loadEventsOfOtherChains = (
  sql: Sql,
  { hendelse, linked }: EventSituation,
): Promise<Hendelse[]> =>
  loadWalked(sql, walk(mayReachFpSak('hendelse_id <> ALL($2)'), LATER), [
    hendelse.hendelseId,
    hendelseIdsOf([hendelse, ...linked]),
  ]);

/** These events, and all others of their chains. */
export const loadChains = (sql: Sql, ids: string[]): Promise<Hendelse[]> =>
  loadWalked(sql, walk('$1::text[]', EARLIER, LATER), [ids]);
