import type { Hendelse, Levering, Situasjon } from '../../domain/abonnent/hendelse';
import type { Sql } from '../database';

// One person can have a thousand events. So no query here hands over more of them than the rules look at.

/** A `Hendelse`, from the row `h` and `flyt_state`. */
const COLUMNS = `h.hendelse_id AS "hendelseId", h.type, endringstype, h.tidligere_hendelse_id AS "tidligereHendelseId",
  opprettet, coalesce(payload->'personidenter', '[]') AS personidenter, dato, kafka_offset AS offset, status, utfall,
  bare_lenke AS "bareLenke", aktoer_ider AS "aktoerIder", status_siden AS "statusSiden", neste_kjoering AS "nesteKjoering",
  venter_paa AS "venterPaa", tvunget_til AS "tvungetTil", mottatt, sendes_igjen AS "sendesIgjen", levering,
  (utfall = 'INGEN_SAK' OR importert_som = 'UTEN_SAK') IS TRUE AS "utenSak",
  -- An import tells what fp-mottak sent, and not what this service sent before a restore.
  CASE WHEN opprettet > restored OR restored IS NULL THEN importert END AS importert,
  (SELECT json_agg(json_build_object('nummer', nummer, 'aktoerIder', aktoer_ider, 'dato', dato, 'avsender', avsender,
     'begynt', begynt, 'svar', svar, 'bekreftetFor', bekreftet_for) ORDER BY id)
   FROM hendelse_levering WHERE hendelse_id = h.hendelse_id) AS leveringer`;

type Row = Omit<Hendelse, 'leveringer'> & {
  leveringer: (Omit<Levering, 'begynt'> & { begynt: string })[] | null;
};

const revived = <Rest>({
  leveringer,
  ...row
}: Row & Rest): Omit<Row & Rest, 'leveringer'> & Pick<Hendelse, 'leveringer'> => ({
  ...row,
  leveringer: (leveringer ?? []).map((levering) => ({ ...levering, begynt: new Date(levering.begynt) })),
});

/** The rows `h` of the same person and type as the row `self`, which is one of them. */
export const SAME_PERSON = 'h.person_hasher && self.person_hasher AND h.type = self.type';

const SELF = 'self AS (SELECT type, person_hasher FROM inngaaende_hendelse WHERE hendelse_id = $1)';

/** The event with its chain, forks included. With `nearest`, it has only that many of the linked events. */
export async function loadSituasjon(
  sql: Sql,
  hendelseId: string,
  nearest?: number,
): Promise<Situasjon | undefined> {
  type Rest = Pick<Situasjon, 'pauset' | 'etterTilbakespoling' | 'skygge' | 'foerstKonsumert'> &
    Situasjon['koe'] & { erLenket: boolean };
  const rows = await sql<Row & Rest>(
    `WITH RECURSIVE self AS (
       SELECT hendelse_id, tidligere_hendelse_id, type, person_hasher, mottatt, kafka_offset
       FROM inngaaende_hendelse WHERE hendelse_id = $1
     ), chain AS (
       SELECT hendelse_id, tidligere_hendelse_id, type FROM self
       UNION
       SELECT next.* FROM chain, LATERAL (
         SELECT hendelse_id, tidligere_hendelse_id, type FROM inngaaende_hendelse WHERE tidligere_hendelse_id = chain.hendelse_id
         UNION ALL
         SELECT hendelse_id, tidligere_hendelse_id, type FROM inngaaende_hendelse WHERE hendelse_id = chain.tidligere_hendelse_id
         OFFSET 0
       ) next WHERE next.type = chain.type
     ), person AS (
       SELECT array_agg(h.hendelse_id) FILTER (WHERE status IN ('SENDT_TIL_SORTERING', 'GROVSORTERT')) AS under_way,
         count(*) FILTER (WHERE venter_paa = 'ANNEN_HENDELSE') AS andre,
         count(*) FILTER (WHERE venter_paa = 'ANNEN_HENDELSE'
           AND (h.mottatt, h.kafka_offset) < (self.mottatt, self.kafka_offset)) AS foran
       FROM self, LATERAL (SELECT * FROM inngaaende_hendelse h WHERE ${SAME_PERSON} OFFSET 0) h WHERE h.hendelse_id <> $1
     ), linked AS MATERIALIZED (
       SELECT ARRAY(SELECT hendelse_id FROM chain LIMIT $2 + 1) AS ids
     )
     SELECT ${COLUMNS}, mode = 'SHADOW' AS skygge, paused AS pauset, paused_by_restore AS "etterTilbakespoling",
       unknown_until AS "foerstKonsumert", andre, foran, place <= cardinality(ids) AS "erLenket"
     FROM flyt_state, person, linked,
       LATERAL (SELECT id, min(n) AS place FROM unnest(ids || under_way) WITH ORDINALITY AS found (id, n) GROUP BY id) wanted,
       LATERAL (SELECT * FROM inngaaende_hendelse WHERE hendelse_id = wanted.id OFFSET 0) h
     WHERE navn = 'abonnent' ORDER BY opprettet, kafka_offset`,
    [hendelseId, nearest],
  );
  const all = rows.map(revived<Rest>);
  const hendelse = all.find((row) => row.hendelseId === hendelseId);
  if (!hendelse) return undefined;
  const others = all.filter((row) => row !== hendelse);
  const { pauset, etterTilbakespoling, skygge, foerstKonsumert, andre, foran } = hendelse;
  return {
    hendelse,
    lenket: others.filter((row) => row.erLenket),
    underveis: others.filter(({ status }) => status === 'SENDT_TIL_SORTERING' || status === 'GROVSORTERT'),
    koe: { andre, foran },
    pauset,
    etterTilbakespoling,
    skygge,
    foerstKonsumert,
  };
}

/** Whom each distinct delivery named, in the event's chain and among the person's other events of its type. */
export async function loadTidligereMeldt(sql: Sql, { hendelse, lenket }: Situasjon): Promise<string[][]> {
  const rows = await sql<{ aktoerIder: string[] }>(
    `WITH ${SELF}
     SELECT DISTINCT aktoer_ider AS "aktoerIder" FROM hendelse_levering
     WHERE hendelse_id = ANY($2::text[] || ARRAY(SELECT h.hendelse_id FROM self, inngaaende_hendelse h WHERE ${SAME_PERSON}))`,
    [hendelse.hendelseId, [hendelse, ...lenket].map(({ hendelseId }) => hendelseId)],
  );
  return rows.map(({ aktoerIder }) => aktoerIder);
}

/** The person's events of this type outside the chain, as far as they can tell what FP-Sak holds. */
export async function loadUtenforKjeden(sql: Sql, { hendelse, lenket }: Situasjon): Promise<Hendelse[]> {
  const rows = await sql<Row>(
    `WITH ${SELF}
     SELECT ${COLUMNS} FROM flyt_state, (SELECT h.* FROM self, inngaaende_hendelse h WHERE ${SAME_PERSON}) h
     WHERE navn = 'abonnent' AND hendelse_id <> ALL($2)
       AND (tidligere_hendelse_id IS NOT NULL OR EXISTS (SELECT FROM hendelse_levering WHERE hendelse_id = h.hendelse_id))`,
    [hendelse.hendelseId, [hendelse, ...lenket].map(({ hendelseId }) => hendelseId)],
  );
  return rows.map(revived<unknown>);
}

/** These events, and all that go back to them. */
export async function loadMedEtterfoelgere(sql: Sql, ids: string[]): Promise<Hendelse[]> {
  const rows = await sql<Row>(
    `WITH RECURSIVE later AS (
       SELECT hendelse_id FROM inngaaende_hendelse WHERE hendelse_id = ANY($1)
       UNION
       SELECT h.hendelse_id FROM later JOIN inngaaende_hendelse h ON h.tidligere_hendelse_id = later.hendelse_id
     )
     SELECT ${COLUMNS} FROM flyt_state, later JOIN inngaaende_hendelse h USING (hendelse_id) WHERE navn = 'abonnent'`,
    [ids],
  );
  return rows.map(revived<unknown>);
}
