import type { Endringstype, HendelseType, Status, Utfall, Venteaarsak } from '../../domain/abonnent/hendelse';
import { type Backlog, only, type Page, type Sql } from '../database';
import { UFERDIG } from './overganger';

/** An event without personal data. */
export interface Sammendrag {
  hendelseId: string;
  type: HendelseType;
  endringstype: Endringstype;
  tidligereHendelseId: string | null;
  status: Status;
  utfall: Utfall | null;
  muligSendt: boolean;
  opprettet: Date;
  mottatt: Date;
  nesteKjoering: Date | null;
  venterPaa: Venteaarsak | null;
  sisteFeil: string | null;
}

export interface Linje {
  tidspunkt: Date;
  hva: string;
  utfall: Utfall | null;
  tekst: string;
  utfoertAv: string | null;
  begrunnelse: string | null;
}

export interface Filter {
  status?: Status;
  utfall?: Utfall;
  type?: HendelseType;
  endringstype?: Endringstype;
  feiler?: boolean;
  forfalt?: boolean;
  fra?: Date;
  til?: Date;
}

/** A filter, and the instant that an event must have been due before to count as overdue. */
export type Utvalg = Filter & { overdueBefore: Date };

const COLUMNS = `hendelse_id AS "hendelseId", type, endringstype, tidligere_hendelse_id AS "tidligereHendelseId",
  status, utfall, mulig_sendt AS "muligSendt", opprettet, mottatt,
  CASE WHEN ${UFERDIG} THEN neste_kjoering END AS "nesteKjoering", venter_paa AS "venterPaa", siste_feil AS "sisteFeil"`;

// Only unfinished events fail or are overdue. There are few of those, so each test is a look-up in a small set.
const among = (condition: string): string =>
  `hendelse_id = ANY(ARRAY(SELECT hendelse_id FROM inngaaende_hendelse WHERE ${UFERDIG} AND ${condition}))`;
const notAmong = (condition: string): string =>
  `hendelse_id NOT IN (SELECT hendelse_id FROM inngaaende_hendelse WHERE ${UFERDIG} AND ${condition})`;

function whereFor(utvalg: Utvalg): { where: string; values: unknown[] } {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const { status, utfall, type, endringstype, feiler, forfalt, fra, til } = utvalg;
  const conditions = [
    status && `status = ${bind(status)}`,
    utfall && `utfall = ${bind(utfall)}`,
    type && `type = ${bind(type)}`,
    endringstype && `endringstype = ${bind(endringstype)}`,
    fra && `mottatt >= ${bind(fra)}`,
    til && `mottatt <= ${bind(til)}`,
    feiler !== undefined && (feiler ? among : notAmong)('siste_feil IS NOT NULL'),
    forfalt !== undefined && (forfalt ? among : notAmong)(`neste_kjoering < ${bind(utvalg.overdueBefore)}`),
  ];
  return { where: conditions.filter(Boolean).join(' AND ') || 'true', values };
}

/** Newest first. `after` is the last event of the page before. */
export async function listHendelser(
  sql: Sql,
  utvalg: Utvalg,
  { after, limit }: { after?: Pick<Sammendrag, 'mottatt' | 'hendelseId'>; limit: number },
): Promise<Page<Sammendrag>> {
  const { where, values } = whereFor(utvalg);
  const n = values.length;
  const [items, counted] = await Promise.all([
    sql<Sammendrag>(
      `SELECT ${COLUMNS} FROM inngaaende_hendelse
       WHERE ${where} AND ($${n + 1}::timestamptz IS NULL OR (mottatt, hendelse_id) < ($${n + 1}, $${n + 2}))
       ORDER BY mottatt DESC, hendelse_id DESC LIMIT $${n + 3}`,
      [...values, after?.mottatt, after?.hendelseId, limit],
    ),
    sql<{ count: number }>(`SELECT count(*) FROM inngaaende_hendelse WHERE ${where}`, values),
  ]);
  return { items, total: only(counted).count };
}

/** The ids that match, among the events in a given state. `tilstand` is one of the conditions in overganger.ts. */
export async function matchingIds(
  sql: Sql,
  utvalg: Utvalg,
  tilstand: string,
  limit: number,
): Promise<string[]> {
  const { where, values } = whereFor(utvalg);
  const rows = await sql<{ hendelse_id: string }>(
    `SELECT hendelse_id FROM inngaaende_hendelse WHERE ${where} AND ${tilstand} LIMIT $${values.length + 1}`,
    [...values, limit],
  );
  return rows.map((row) => row.hendelse_id);
}

/** Oldest first. */
export const findHendelser = (sql: Sql, ids: string[]): Promise<Sammendrag[]> =>
  sql(
    `SELECT ${COLUMNS} FROM inngaaende_hendelse WHERE hendelse_id = ANY($1) ORDER BY opprettet, kafka_offset`,
    [ids],
  );

/** A person's own events and the births of their children, newest first. */
export const searchHendelser = (sql: Sql, identHasher: string[]): Promise<Sammendrag[]> =>
  sql(
    `WITH found AS MATERIALIZED (SELECT * FROM inngaaende_hendelse WHERE person_hasher && $1 OR foreldre_hasher && $1)
     SELECT ${COLUMNS} FROM found ORDER BY mottatt DESC, hendelse_id DESC`,
    [identHasher],
  );

export const tidslinjeFor = (sql: Sql, hendelseId: string): Promise<Linje[]> =>
  sql(
    `SELECT tidspunkt, hva, utfall, tekst, utfoert_av AS "utfoertAv", begrunnelse
     FROM hendelse_tidslinje WHERE hendelse_id = $1 ORDER BY id`,
    [hendelseId],
  );

/** Whom the events are about, as far as retention still lets us tell. */
export const subjectsOf = (sql: Sql, ids: string[]): Promise<{ hendelseId: string; identer: string[] }[]> =>
  sql(
    `SELECT hendelse_id AS "hendelseId", coalesce(payload->'personidenter', to_jsonb(aktoer_ider)) AS identer
     FROM inngaaende_hendelse WHERE hendelse_id = ANY($1)`,
    [ids],
  );

export const countByState = (sql: Sql): Promise<{ status: Status; utfall: Utfall | null; count: number }[]> =>
  sql('SELECT status, utfall, count(*) FROM inngaaende_hendelse GROUP BY status, utfall');

export async function countBacklog(sql: Sql, overdueBefore: Date): Promise<Backlog> {
  return only(
    await sql(
      `SELECT count(*) AS uferdige, count(siste_feil) AS feiler, count(*) FILTER (WHERE neste_kjoering < $1) AS forfalt
       FROM inngaaende_hendelse WHERE ${UFERDIG}`,
      [overdueBefore],
    ),
  );
}

export async function lastTraffic(sql: Sql): Promise<Record<'sistInn' | 'sistUt', Date | null>> {
  return only(
    await sql(
      `SELECT (SELECT max(mottatt) FROM inngaaende_hendelse) AS "sistInn",
         greatest((SELECT max(status_siden) FROM inngaaende_hendelse WHERE utfall = 'SENDT'),
           (SELECT max(status_siden) FROM inngaaende_hendelse WHERE utfall = 'VILLE_SENDT')) AS "sistUt"`,
    ),
  );
}

export const hasDelivered = async (sql: Sql): Promise<boolean> =>
  (await sql('SELECT FROM inngaaende_hendelse WHERE egen_sending LIMIT 1')).length > 0;
