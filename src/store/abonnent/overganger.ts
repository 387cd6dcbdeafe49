import type { Dato } from '../../domain/dato';
import type { Hendelse, Situasjon, Slutt, Som, Utfall, Vent } from '../../domain/abonnent/hendelse';
import { leveringFor, mottakere } from '../../domain/abonnent/levering';
import type { Forelder } from '../../domain/abonnent/regel';
import { etter, TVANG_MS } from '../../domain/abonnent/venting';
import type { FailedAttempt } from '../../runtime/failure';
import type { Sql } from '../database';
import { type Uferdig, UFERDIG_COLUMNS } from './inntak';

/** Who asked for a change, and why. */
export interface Bestiller {
  utfoertAv: string;
  begrunnelse?: string;
}

interface Endring {
  /** SQL conditions and assignments, written in this file. $1 is the time, and `values` are $2 and on. */
  where: string;
  set: string;
  values?: unknown[];
  linje: Partial<Bestiller> & { hva: string; utfall?: Utfall; tekst: string };
}

/** A compare-and-set that adds a line to the timeline of each event it changes. Returns those events. */
function endre(
  sql: Sql,
  ids: string[],
  now: Date,
  { where, set, values = [], linje }: Endring,
): Promise<Uferdig[]> {
  const [idsAt, lineAt] = [values.length + 2, values.length + 3];
  return sql(
    `WITH changed AS (
       UPDATE inngaaende_hendelse SET ${set} WHERE hendelse_id = ANY($${idsAt}) AND ${where} RETURNING *
     ), line AS (
       INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst, utfoert_av, begrunnelse)
       SELECT hendelse_id, $1::timestamptz, linje.* FROM changed, jsonb_to_record($${lineAt})
         AS linje (hva text, utfall text, tekst text, "utfoertAv" text, begrunnelse text)
     )
     SELECT ${UFERDIG_COLUMNS} FROM changed`,
    [now, ...values, ids, JSON.stringify(linje)],
  );
}

const endreEn = async (sql: Sql, hendelseId: string, now: Date, endring: Endring): Promise<boolean> =>
  (await endre(sql, [hendelseId], now, endring)).length > 0;

const NY_STATUS = 'status_siden = $1, venter_paa = NULL, siste_feil = NULL, forsoek = 0';

export const UFERDIG = "status <> 'HAANDTERT'";
export const KAN_GJENOPPTAS = "status = 'HAANDTERT' AND utfall <> 'SENDT' AND payload IS NOT NULL";
export const KAN_SENDES_IGJEN = "utfall = 'SENDT' AND payload IS NOT NULL";
/** FP-Sak takes ids of 100 characters, and ours has a prefix and then a number too. */
export const KAN_FAA_NY_ID = `${KAN_SENDES_IGJEN} AND length(hendelse_id) <= 84`;

/** What 0.1.0 sent, and what an import calls sent, has had one delivery and lacks the list. */
export const REGISTRERT_FOR =
  "coalesce(registrert_for, CASE WHEN utfall = 'SENDT' THEN aktoer_ider ELSE '{}' END)";

export interface Verifisert {
  dato: Dato | null;
  aktoerIder: string[];
  /** Hashes of idents that PDL told us of. */
  personHasher: string[];
  foreldreHasher: string[];
  foreldre: Forelder[];
  tekst: string;
}

export const tilSortering = (
  sql: Sql,
  { hendelseId }: Hendelse,
  now: Date,
  funn: Verifisert,
): Promise<boolean> =>
  endreEn(sql, hendelseId, now, {
    where: "status = 'MOTTATT'",
    set: `status = 'SENDT_TIL_SORTERING', ${NY_STATUS}, dato = $2, aktoer_ider = $3,
      person_hasher = ARRAY(SELECT DISTINCT unnest(person_hasher || $4::text[])), 
      foreldre_hasher = ARRAY(SELECT DISTINCT unnest(foreldre_hasher || $5::text[])), foreldre = $6, med_sak = NULL`,
    values: [
      funn.dato,
      funn.aktoerIder,
      funn.personHasher,
      funn.foreldreHasher,
      JSON.stringify(funn.foreldre),
    ],
    linje: { hva: 'SENDT_TIL_SORTERING', tekst: funn.tekst },
  });

export async function noterSak(sql: Sql, { hendelseId }: Hendelse, medSak: string[]): Promise<void> {
  await sql('UPDATE inngaaende_hendelse SET med_sak = $2 WHERE hendelse_id = $1 AND payload IS NOT NULL', [
    hendelseId,
    medSak,
  ]);
}

/** A BARE_NYE found nobody new. The event is as it was, and so counts as finished when it was delivered. */
export const ingenNye = (sql: Sql, { hendelseId }: Hendelse, now: Date): Promise<boolean> =>
  endreEn(sql, hendelseId, now, {
    where: "status = 'MOTTATT'",
    set: `status = 'HAANDTERT', utfall = 'SENDT', status_siden = sist_forsoekt, venter_paa = NULL, siste_feil = NULL,
      forsoek = 0, levering = levering - 1`,
    linje: { hva: 'INGEN_NYE', tekst: 'PDL shows no aktør who has not been told, so nothing was sent' },
  });

export const tilGrovsortert = (
  sql: Sql,
  { hendelseId }: Hendelse,
  now: Date,
  tekst: string,
): Promise<boolean> =>
  endreEn(sql, hendelseId, now, {
    where: "status = 'SENDT_TIL_SORTERING'",
    set: `status = 'GROVSORTERT', ${NY_STATUS}`,
    linje: { hva: 'GROVSORTERT', tekst },
  });

/** By the database's clock, since the order of two calls must not depend on which replicas made them. */
export async function begynnSending(sql: Sql, { hendelse, skygge }: Situasjon): Promise<void> {
  await sql(
    `UPDATE inngaaende_hendelse SET mulig_sendt = true, sist_forsoekt = clock_timestamp(), egen_sending = egen_sending OR $2,
       meldt_til = ARRAY(SELECT DISTINCT unnest(meldt_til || $3::text[])),
       leveranser = CASE WHEN NOT $2 OR leveranser->-1 = $4::jsonb THEN leveranser
         ELSE coalesce(leveranser, '[]') || jsonb_build_array($4::jsonb) END
     WHERE hendelse_id = $1`,
    [hendelse.hendelseId, !skygge, mottakere(hendelse), JSON.stringify(leveringFor(hendelse))],
  );
}

/**
 * FP-Sak has answered. If it already had the id, it has ignored this body. That shows whom it has got only if
 * no other body has gone under the id, as when a lost reply has led to a retry.
 */
export async function bekreftet(sql: Sql, hendelse: Hendelse, ny: boolean): Promise<void> {
  await sql(
    `UPDATE inngaaende_hendelse SET registrert_for = ARRAY(SELECT unnest(registrert_for) UNION SELECT unnest($2::text[])
       WHERE $3 OR sendes_igjen IS DISTINCT FROM 'SAMME_ID'
         AND (SELECT count(*) FROM jsonb_array_elements(leveranser) body WHERE body->>'id' = $4) = 1)
     WHERE hendelse_id = $1`,
    [hendelse.hendelseId, mottakere(hendelse), ny, leveringFor(hendelse).id],
  );
}

export const avslutt = (
  sql: Sql,
  hendelse: Hendelse,
  now: Date,
  { utfall, tekst }: Slutt,
): Promise<boolean> =>
  endreEn(sql, hendelse.hendelseId, now, {
    // What FP-Sak has confirmed is so, even if drift discarded the event while it was under way.
    where: "(status = $2 OR ($3 = 'SENDT' AND utfall IS DISTINCT FROM 'SENDT'))",
    set: `status = 'HAANDTERT', ${NY_STATUS}, utfall = $3`,
    values: [hendelse.status, utfall],
    linje: { hva: 'HAANDTERT', utfall, tekst },
  });

/** Records a wait. Only an answer from PDL shows that calls work again, so other waits keep the last failure. */
export const vent = (
  sql: Sql,
  hendelse: Hendelse,
  now: Date,
  { aarsak, til, annen }: Vent,
  tekst: string,
): Promise<boolean> =>
  endreEn(sql, hendelse.hendelseId, now, {
    where: 'status = $2',
    set: `venter_paa = $3, neste_kjoering = coalesce($4, neste_kjoering),
      siste_feil = CASE WHEN $3 <> 'PDL' THEN siste_feil END, forsoek = CASE WHEN $3 <> 'PDL' THEN forsoek ELSE 0 END,
      venter_paa_hendelse = $5`,
    values: [hendelse.status, aarsak, til, annen],
    linje: { hva: 'VENTER', tekst },
  });

/** Moves the end of a wait that the timeline already tells of. */
export async function ventVidere(
  sql: Sql,
  { hendelseId, status }: Hendelse,
  { til, annen }: Vent,
): Promise<void> {
  await sql(
    `UPDATE inngaaende_hendelse SET neste_kjoering = coalesce($3, neste_kjoering), venter_paa_hendelse = $4
     WHERE hendelse_id = $1 AND status = $2`,
    [hendelseId, status, til, annen],
  );
}

/** The same cause again adds no line, so a morning's outage costs one. */
export async function feilet(sql: Sql, hendelseId: string, now: Date, failed: FailedAttempt): Promise<void> {
  const { cause, answer, retryInMs } = failed;
  await sql(
    `UPDATE inngaaende_hendelse SET forsoek = forsoek + 1, neste_forsoek = $2, avslag = coalesce($3, avslag)
     WHERE hendelse_id = $1 AND ${UFERDIG}`,
    [
      hendelseId,
      etter(now, retryInMs),
      answer ? JSON.stringify({ tidspunkt: now, aarsak: cause, tekst: answer }) : null,
    ],
  );
  await endreEn(sql, hendelseId, now, {
    where: `${UFERDIG} AND (siste_feil IS DISTINCT FROM $2 OR venter_paa IS NOT NULL)`,
    set: 'siste_feil = $2, venter_paa = NULL',
    values: [cause],
    linje: { hva: 'FEILET', tekst: cause },
  });
}

const DUE_NOW = 'neste_kjoering = least(neste_kjoering, $1)';

export const tving = (sql: Sql, ids: string[], now: Date, bestiller: Bestiller): Promise<Uferdig[]> =>
  endre(sql, ids, now, {
    where: UFERDIG,
    set: `${DUE_NOW}, tvunget_til = $2`,
    values: [etter(now, TVANG_MS)],
    linje: { hva: 'KJOER_NAA', tekst: 'Drift asked for kjoerNaa', ...bestiller },
  });

/** The signal reached the workflow, from wherever. If drift's request lies behind it, the minutes count from that. */
export const tvunget = (sql: Sql, hendelseId: string, now: Date, signalled: Date): Promise<boolean> =>
  endreEn(sql, hendelseId, now, {
    where: 'true',
    set: `${DUE_NOW}, tvunget_til = CASE WHEN (
      SELECT utfoert_av FROM hendelse_tidslinje t
      WHERE t.hendelse_id = inngaaende_hendelse.hendelse_id AND hva = 'KJOER_NAA' ORDER BY id DESC LIMIT 1
    ) IS NULL THEN $2 ELSE tvunget_til END`,
    values: [etter(signalled, TVANG_MS)],
    linje: { hva: 'KJOER_NAA', tekst: 'The workflow received kjoerNaa' },
  });

export const forkast = (sql: Sql, ids: string[], now: Date, bestiller: Bestiller): Promise<Uferdig[]> =>
  endre(sql, ids, now, {
    where: UFERDIG,
    // The end of the hold is kept, for the case that it is reopened before then.
    set: `status = 'HAANDTERT', ${NY_STATUS}, utfall = 'FORKASTET', neste_kjoering =
      CASE WHEN venter_paa IN ('FORSINKELSE', 'AAPNINGSTID') THEN neste_kjoering ELSE least(neste_kjoering, $1) END`,
    linje: { hva: 'HAANDTERT', utfall: 'FORKASTET', tekst: 'Discarded by drift', ...bestiller },
  });

export const gjenoppta = (sql: Sql, ids: string[], now: Date, bestiller: Bestiller): Promise<Uferdig[]> =>
  endre(sql, ids, now, {
    where: KAN_GJENOPPTAS,
    set: `status = 'MOTTATT', status_siden = $1, utfall = NULL, tvunget_til = NULL,
      neste_kjoering = greatest(neste_kjoering, $1), venter_paa = CASE WHEN neste_kjoering > $1 THEN 'FORSINKELSE' END`,
    linje: { hva: 'GJENOPPTATT', tekst: 'Reopened by drift', ...bestiller },
  });

const SEND_IGJEN: Record<Som, string> = {
  SAMME_ID: 'under the same id',
  NY_ID: 'under a new id',
  BARE_NYE: 'under a new id, for aktører who were not told',
};

export const sendIgjen = (
  sql: Sql,
  ids: string[],
  now: Date,
  bestiller: Bestiller,
  som: Som,
): Promise<Uferdig[]> =>
  endre(sql, ids, now, {
    where: som === 'SAMME_ID' ? KAN_SENDES_IGJEN : KAN_FAA_NY_ID,
    set: `status = 'MOTTATT', ${NY_STATUS}, utfall = NULL, neste_kjoering = $1, tvunget_til = NULL, sendes_igjen = $2,
      levering = levering + ($2 <> 'SAMME_ID')::integer, registrert_for = ${REGISTRERT_FOR}`,
    values: [som],
    linje: { hva: 'SEND_IGJEN', tekst: `Drift asked to send it again, ${SEND_IGJEN[som]}`, ...bestiller },
  });
