import type { Melding, Stempel } from '../../domain/arbeidsflyt/melding';
import type { KafkaRecord } from '../../kafka/types';
import { type Backlog, only, type Sql } from '../database';

export const oppgaveMottaker = (oppgaveId: number): string => `oppgave-${oppgaveId}`;

export interface Brev {
  /** A prefixed journalpost id, or `oppgaveMottaker`. */
  mottaker: string;
  melding: Melding;
  /** Absent for what does not come from Kafka. */
  record?: KafkaRecord;
}

export interface Tatt {
  id: number;
  melding: Melding;
  stempel: Stempel;
  /** No pass has taken it before. */
  ny: boolean;
  /** A dead letter that only rides along: if the pass succeeds, its work is done too. */
  parkert: boolean;
  omspill: boolean;
}

const VENTER = "status IN ('NY', 'TATT', 'PAUSET')";
const KAFKA_KEY = 'topic_name, kafka_partition, kafka_offset, kafka_timestamp';
const keyOf = (table: string): string => `(${KAFKA_KEY.replace(/\w+/g, `${table}.$&`)})`;
const ITS_DEAD_LETTER = `${keyOf('d')} = ${keyOf('innboks')}`;
const HAS_DEAD_LETTER = `EXISTS (SELECT FROM dead_letter_kafka d WHERE ${ITS_DEAD_LETTER})`;
/** It has failed, and is still being tried or lies as a dead letter. */
export const FEILER = `siste_feil IS NOT NULL AND (${VENTER} OR status = 'PARKERT' AND ${HAS_DEAD_LETTER})`;
const ERASED = "status = 'FERDIG', payload = NULL, melding = NULL, siste_feil = NULL";

/**
 * Stores the messages that are new, in order. With `omspill` they are dead letters that could not be read before.
 * Returns who has something waiting, also when it came as a duplicate.
 */
export async function legg(sql: Sql, brev: Brev[], now: Date, omspill = false): Promise<string[]> {
  if (brev.length === 0) return [];
  const column = (pick: (one: Brev) => unknown): unknown[] => brev.map(pick);
  const rows = await sql<{ mottaker: string }>(
    `INSERT INTO innboks (mottaker, melding, payload, ${KAFKA_KEY}, mottatt, omspill)
     SELECT *, $8::timestamptz, $9::boolean
     FROM unnest($1::text[], $2::jsonb[], $3::bytea[], $4::text[], $5::int[], $6::bigint[], $7::timestamptz[])
     ON CONFLICT (${KAFKA_KEY}) DO UPDATE SET omspill = innboks.omspill WHERE innboks.${VENTER}
     RETURNING mottaker`,
    [
      column(({ mottaker }) => mottaker),
      column(({ melding }) => JSON.stringify(melding)),
      column(({ record }) => record?.value),
      column(({ record }) => record?.topic),
      column(({ record }) => record?.partition),
      column(({ record }) => record?.offset),
      column(({ record }) => record?.timestamp),
      now,
      omspill,
    ],
  );
  return [...new Set(rows.map(({ mottaker }) => mottaker))];
}

/**
 * Puts a dead letter in line again. Gives its recipient, or null if it is in line already, since a new signal
 * would restart the retries. Gives undefined if it has never been in the inbox.
 */
export async function spillOm(sql: Sql, deadLetterId: number, now: Date): Promise<string | null | undefined> {
  const [found] = await sql<{ mottaker: string | null }>(
    `WITH letter AS (SELECT innboks.id FROM innboks, dead_letter_kafka d WHERE d.id = $1 AND ${ITS_DEAD_LETTER}),
       again AS (UPDATE innboks SET status = 'NY', omspill = true, mottatt = $2
         WHERE id IN (SELECT id FROM letter) AND status = 'PARKERT' RETURNING mottaker)
     SELECT (SELECT mottaker FROM again) FROM letter`,
    [deadLetterId, now],
  );
  return found?.mottaker;
}

/** Takes all that waits for one recipient, oldest first, along with its dead letters. */
export function ta(sql: Sql, mottaker: string): Promise<Tatt[]> {
  return sql(
    `WITH tatt AS (UPDATE innboks SET status = 'TATT' WHERE mottaker = $1 AND ${VENTER} RETURNING id)
     SELECT id, melding, status = 'NY' AND NOT omspill AS ny, status = 'PARKERT' AS parkert, omspill,
       jsonb_build_object('partisjon', topic_name || '/' || kafka_partition, 'offset', kafka_offset,
         'tid', round(extract(epoch FROM kafka_timestamp) * 1000), 'nummer', id) AS stempel
     FROM innboks WHERE mottaker = $1 AND status <> 'FERDIG'
       AND (id IN (SELECT id FROM tatt) OR status = 'PARKERT' AND ${HAS_DEAD_LETTER})
     ORDER BY id`,
    [mottaker],
  );
}

/** Erases handled messages, and deletes the dead letters that they were. */
export async function ferdig(sql: Sql, ids: number[]): Promise<void> {
  await sql(
    `WITH handled AS (UPDATE innboks SET ${ERASED} WHERE id = ANY($1) RETURNING ${KAFKA_KEY})
     DELETE FROM dead_letter_kafka d USING handled innboks WHERE ${ITS_DEAD_LETTER}`,
    [ids],
  );
}

export async function holdForPause(sql: Sql, mottaker: string): Promise<void> {
  await sql("UPDATE innboks SET status = 'PAUSET' WHERE mottaker = $1 AND status = 'TATT'", [mottaker]);
}

export interface Parkering {
  aarsak: string;
  /** An outage, which a replay may get past. */
  avbrudd: boolean;
  maxRetry: number;
}

/** Makes dead letters of what a failed pass took, or of `ids` among it. For a replay, that counts one more. */
export async function parker(sql: Sql, mottaker: string, why: Parkering, ids?: number[]): Promise<number> {
  const parked = await sql(
    `WITH parked AS (
       UPDATE innboks SET status = 'PARKERT', avbrudd = $3, siste_feil = $2,
         -- What did not come from Kafka gets a place and a payload, so that it is a dead letter like any other.
         topic_name = coalesce(topic_name, '(internal)'), kafka_partition = coalesce(kafka_partition, 0),
         kafka_offset = coalesce(kafka_offset, id), kafka_timestamp = coalesce(kafka_timestamp, mottatt),
         payload = coalesce(payload, convert_to(melding::text, 'UTF8'))
       WHERE mottaker = $1 AND status = 'TATT' AND ($5::bigint[] IS NULL OR id = ANY($5)) RETURNING *)
     INSERT INTO dead_letter_kafka AS d (flyt, message_key, ${KAFKA_KEY}, payload, aarsak, retry)
     SELECT 'arbeidsflyt', mottaker, ${KAFKA_KEY}, payload, $2, $3 FROM parked ORDER BY id
     ON CONFLICT (${KAFKA_KEY}) DO UPDATE SET message_key = $1, aarsak = $2,
       retry_count = d.retry_count + 1, retry = $3 AND d.retry_count + 1 <= $4
     RETURNING 1`,
    [mottaker, why.aarsak, why.avbrudd, why.maxRetry, ids],
  );
  return parked.length;
}

/** Returns whether the cause is new. */
export async function feilet(sql: Sql, mottaker: string, cause: string): Promise<boolean> {
  const query = `UPDATE innboks SET siste_feil = $2
    WHERE mottaker = $1 AND status = 'TATT' AND siste_feil IS DISTINCT FROM $2 RETURNING 1`;
  return (await sql(query, [mottaker, cause])).length > 0;
}

/** Hands messages about an oppgave on to its journalpost. */
export async function videresend(sql: Sql, ids: number[], mottaker: string): Promise<void> {
  await sql(
    `UPDATE innboks SET mottaker = $2, siste_feil = NULL, status = CASE status WHEN 'TATT' THEN 'NY' ELSE status END
     WHERE id = ANY($1)`,
    [ids, mottaker],
  );
}

/** The posts that have been handed a message about this oppgave, and have not taken it yet. */
export async function videresendtTil(sql: Sql, oppgaveId: number): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    `SELECT DISTINCT mottaker FROM innboks
     WHERE status = 'NY' AND melding->>'oppgaveId' = $1 AND mottaker <> $2`,
    [String(oppgaveId), oppgaveMottaker(oppgaveId)],
  );
  return rows.map(({ mottaker }) => mottaker);
}

/** Recipients that should have moved by now: those overdue, and those that waited for a pause now ended. */
export async function findForsinkede(
  sql: Sql,
  overdueBefore: Date,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    `SELECT DISTINCT mottaker FROM innboks, flyt
     WHERE navn = 'arbeidsflyt' AND ${VENTER} AND mottaker > $2
       AND CASE status WHEN 'PAUSET' THEN NOT pauset ELSE mottatt < $1 END
     ORDER BY mottaker LIMIT $3`,
    [overdueBefore, after, limit],
  );
  return rows.map(({ mottaker }) => mottaker);
}

export async function countBacklog(sql: Sql, overdueBefore: Date): Promise<Backlog> {
  return only(
    await sql(
      `SELECT count(DISTINCT mottaker) AS uferdige,
         count(DISTINCT mottaker) FILTER (WHERE siste_feil IS NOT NULL) AS feiler,
         count(DISTINCT mottaker) FILTER (WHERE mottatt < $1) AS forfalt
       FROM innboks WHERE ${VENTER}`,
      [overdueBefore],
    ),
  );
}

/** Gives new replays to the dead letters that used theirs up during an outage. */
export async function reviveOutages(sql: Sql): Promise<void> {
  await sql(
    `UPDATE dead_letter_kafka d SET retry = true, retry_count = 0 FROM innboks
     WHERE ${ITS_DEAD_LETTER} AND status = 'PARKERT' AND avbrudd AND NOT retry AND retry_count > 0`,
  );
}

/** Handled rows stay 30 days, so that a redelivery is recognised. Returns how many rows it touched. */
export async function purgeInnboks(sql: Sql, now: Date, limit: number): Promise<number> {
  const touched = await sql(
    `WITH given_up AS (UPDATE innboks SET ${ERASED} WHERE status = 'PARKERT' AND NOT ${HAS_DEAD_LETTER} RETURNING 1),
       old AS (DELETE FROM innboks WHERE id IN (
         SELECT id FROM innboks WHERE status = 'FERDIG' AND mottatt < $1::timestamptz - interval '30 days' LIMIT $2)
         RETURNING 1)
     SELECT FROM given_up UNION ALL SELECT FROM old`,
    [now, limit],
  );
  return touched.length;
}
