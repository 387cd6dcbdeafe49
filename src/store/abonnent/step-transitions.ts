import type { Hendelse, Delivery, UtfallWithReason, Utfall, EventWait } from '../../domain/abonnent/hendelse';
import { aktoerIderForNextDelivery } from '../../domain/abonnent/deliveries';
import type { PdlParent } from '../../domain/abonnent/event-type-rule';
import { addMilliseconds } from '../../domain/abonnent/waiting';
import type { IsoDate } from '../../domain/dates';
import type { FailedAttempt } from '../../runtime/failure';
import { onlyRow, type Sql } from '../database';
import {
  endWithUtfallSql,
  updateEventsWithTimeline,
  updateEventWithTimeline,
  RESET_FOR_NEW_STATUS_SQL,
  EVENT_IS_UNFINISHED_SQL,
} from './change';

// The changes that the workflow's own steps make to an event.

export interface FactsVerifiedInPdl {
  dato: IsoDate | null;
  aktoerIder: string[];
  /** Hashes of idents that PDL told us of. */
  personHashes: string[];
  parentHashes: string[];
  foreldre: PdlParent[];
  tekst: string;
}

export const markVerified = (
  sql: Sql,
  { hendelseId }: Hendelse,
  now: Date,
  finding: FactsVerifiedInPdl,
): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelseId, now, {
    where: "status = 'MOTTATT'",
    set: `status = 'SENDT_TIL_SORTERING', ${RESET_FOR_NEW_STATUS_SQL}, dato = $2, aktoer_ider = $3,
      person_hasher = ARRAY(SELECT DISTINCT unnest(person_hasher || $4::text[])), 
      foreldre_hasher = ARRAY(SELECT DISTINCT unnest(foreldre_hasher || $5::text[])), foreldre = $6, med_sak = NULL`,
    values: [
      finding.dato,
      finding.aktoerIder,
      finding.personHashes,
      finding.parentHashes,
      JSON.stringify(finding.foreldre),
    ],
    line: { hva: 'SENDT_TIL_SORTERING', tekst: finding.tekst },
  });

export const markHasSak = (
  sql: Sql,
  { hendelseId }: Hendelse,
  now: Date,
  { medSak, tekst }: { medSak: string[]; tekst: string },
): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelseId, now, {
    where: "status = 'SENDT_TIL_SORTERING'",
    set: `status = 'GROVSORTERT', ${RESET_FOR_NEW_STATUS_SQL}, med_sak = $2`,
    values: [medSak],
    line: { hva: 'GROVSORTERT', tekst },
  });

/** Ends an attempt without a delivery. Gives the event's utfall, or null if the row had changed meanwhile. */
export async function endWithoutDelivery(
  sql: Sql,
  hendelse: Hendelse,
  now: Date,
  { utfall, tekst, discardedWith }: UtfallWithReason,
): Promise<Utfall | null> {
  const [ended] = await updateEventsWithTimeline(sql, [hendelse.hendelseId], now, {
    where: 'status = $2',
    set: `${endWithUtfallSql('$3')}, med_sak = CASE WHEN $3 = 'INGEN_SAK' THEN '{}' ELSE med_sak END,
      discarded_with = $4`,
    values: [hendelse.status, utfall, discardedWith],
    line: { hva: 'HAANDTERT', utfall, tekst },
  });
  return ended?.utfall ?? null;
}

/**
 * Records a delivery before the call to FP-Sak is made, and returns the id of its row. The time comes from the
 * database's clock, since the order of two calls must not depend on which replicas made them.
 */
export async function beginDelivery(
  sql: Sql,
  hendelse: Hendelse,
  avsender: Delivery['avsender'],
): Promise<number> {
  const rows = await sql<{ id: number }>(
    `WITH again AS (
       UPDATE hendelse_levering SET begynt = clock_timestamp()
       WHERE (hendelse_id, nummer, aktoer_ider, avsender) = ($1, $2, $3, $5) AND dato IS NOT DISTINCT FROM $4 RETURNING id
     ), first AS (
       INSERT INTO hendelse_levering (hendelse_id, nummer, aktoer_ider, dato, avsender, begynt)
       SELECT $1, $2, $3, $4, $5, clock_timestamp() WHERE NOT EXISTS (SELECT FROM again) RETURNING id
     )
     SELECT id FROM again UNION ALL SELECT id FROM first`,
    [hendelse.hendelseId, hendelse.levering, aktoerIderForNextDelivery(hendelse), hendelse.dato, avsender],
  );
  return onlyRow(rows).id;
}

/** FP-Sak has answered. That makes the event SENDT, even if drift discarded it while the call was under way. */
export const markDelivered = (
  sql: Sql,
  { hendelseId, levering }: Hendelse,
  now: Date,
  { id, svar, bekreftetFor, tekst }: Pick<Delivery, 'svar' | 'bekreftetFor'> & { id: number; tekst: string },
): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelseId, now, {
    also: `UPDATE hendelse_levering SET svar = CASE WHEN svar = 'REGISTRERT' THEN svar ELSE $4 END,
      bekreftet_for = ARRAY(SELECT DISTINCT unnest(bekreftet_for || $5::text[])) WHERE hendelse_id = $2 AND id = $3`,
    // If drift has asked for a new id since, that is still to be sent.
    where: "(levering = $6 OR status = 'HAANDTERT')",
    set: `status = 'HAANDTERT', ${RESET_FOR_NEW_STATUS_SQL}, utfall = 'SENDT', hadde_id = $4 = 'HADDE_ID'`,
    values: [hendelseId, id, svar, bekreftetFor, levering],
    line: { hva: 'HAANDTERT', utfall: 'SENDT', tekst },
  });

/** Records a wait. Only an answer from PDL shows that calls work again, so other waits keep the last failure. */
export const recordEventWait = (
  sql: Sql,
  hendelse: Hendelse,
  now: Date,
  { aarsak, til, otherEvent }: EventWait,
  tekst: string,
): Promise<boolean> =>
  updateEventWithTimeline(sql, hendelse.hendelseId, now, {
    where: 'status = $2',
    set: `venter_paa = $3, neste_kjoering = coalesce($4, neste_kjoering),
      siste_feil = CASE WHEN $3 <> 'PDL' THEN siste_feil END, forsoek = CASE WHEN $3 <> 'PDL' THEN forsoek ELSE 0 END,
      venter_paa_hendelse = $5`,
    values: [hendelse.status, aarsak, til, otherEvent],
    line: { hva: 'VENTER', tekst },
  });

/** Changes when a wait ends, without adding another line about the same wait to the timeline. */
export async function extendEventWait(
  sql: Sql,
  { hendelseId, status }: Hendelse,
  { til, otherEvent }: EventWait,
): Promise<void> {
  await sql(
    `UPDATE inngaaende_hendelse SET neste_kjoering = coalesce($3, neste_kjoering), venter_paa_hendelse = $4
     WHERE hendelse_id = $1 AND status = $2`,
    [hendelseId, status, til, otherEvent],
  );
}

/**
 * A repeated failure with the same cause adds no line to the timeline, so a whole morning's outage gives one line.
 */
export async function recordFailedAttempt(
  sql: Sql,
  hendelseId: string,
  now: Date,
  failed: FailedAttempt,
): Promise<void> {
  const { cause, answer, retryInMs } = failed;
  await sql(
    `UPDATE inngaaende_hendelse SET forsoek = forsoek + 1, neste_forsoek = $2, avslag = coalesce($3, avslag),
       last_failed = $4
     WHERE hendelse_id = $1 AND ${EVENT_IS_UNFINISHED_SQL}`,
    [
      hendelseId,
      addMilliseconds(now, retryInMs),
      answer ? JSON.stringify({ tidspunkt: now, aarsak: cause, tekst: answer }) : null,
      now,
    ],
  );
  await updateEventWithTimeline(sql, hendelseId, now, {
    where: `${EVENT_IS_UNFINISHED_SQL} AND (siste_feil IS DISTINCT FROM $2 OR venter_paa IS NOT NULL)`,
    set: 'siste_feil = $2, venter_paa = NULL',
    values: [cause],
    line: { hva: 'FEILET', tekst: cause },
  });
}
