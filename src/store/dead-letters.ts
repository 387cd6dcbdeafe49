import type { Flyt } from '../domain/flyt';
import type { KafkaRecord, Rejection } from '../kafka/types';
import { only, type Page, type Sql } from './database';

export interface DeadLetter {
  id: number;
  flyt: Flyt;
  topic: string;
  partition: number;
  offset: number;
  messageKey: string | null;
  aarsak: string;
  retry: boolean;
  retryCount: number;
  opprettet: Date;
}

export type WholeDeadLetter = DeadLetter & KafkaRecord;

export interface DeadLetterFilter {
  /** The flows to look in. */
  flyter: Flyt[];
  retry?: boolean;
  id?: number;
}

const COLUMNS = `id, flyt, topic_name AS topic, kafka_partition AS partition, kafka_offset AS offset,
  message_key AS "messageKey", aarsak, retry, retry_count AS "retryCount", opprettet_timestamp AS opprettet`;

const MATCHES = 'flyt = ANY($1) AND ($2::boolean IS NULL OR retry = $2) AND ($3::bigint IS NULL OR id = $3)';
const valuesOf = ({ flyter, retry, id }: DeadLetterFilter): unknown[] => [flyter, retry, id];

/** Parking a record again, after a redelivery, changes nothing. */
export async function park(
  sql: Sql,
  flyt: Flyt,
  rejections: Rejection[],
  messageKey?: string,
): Promise<void> {
  for (const { record, aarsak, retry } of rejections) {
    const { topic, partition, offset, timestamp, value } = record;
    await sql(
      `INSERT INTO dead_letter_kafka
         (flyt, topic_name, kafka_partition, kafka_offset, kafka_timestamp, payload, aarsak, retry, retryable, message_key)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $9) ON CONFLICT DO NOTHING`,
      [flyt, topic, partition, offset, timestamp, value, aarsak, retry, messageKey],
    );
  }
}

export async function countDeadLetters(sql: Sql, filter: DeadLetterFilter): Promise<number> {
  const query = `SELECT count(*) FROM dead_letter_kafka WHERE ${MATCHES}`;
  return only(await sql<{ count: number }>(query, valuesOf(filter))).count;
}

/** Oldest first. */
export async function listDeadLetters(
  sql: Sql,
  filter: DeadLetterFilter,
  { after = 0, limit }: { after?: number; limit: number },
): Promise<Page<DeadLetter>> {
  const query = `SELECT ${COLUMNS} FROM dead_letter_kafka WHERE ${MATCHES} AND id > $4 ORDER BY id LIMIT $5`;
  const items = await sql<DeadLetter>(query, [...valuesOf(filter), after, limit]);
  return { items, total: await countDeadLetters(sql, filter) };
}

export async function findDeadLetter(sql: Sql, id: number): Promise<WholeDeadLetter | undefined> {
  const query = `SELECT ${COLUMNS}, kafka_timestamp AS timestamp, payload AS value FROM dead_letter_kafka WHERE id = $1`;
  return (await sql<WholeDeadLetter>(query, [id]))[0];
}

export async function deleteDeadLetter(sql: Sql, id: number): Promise<void> {
  await sql('DELETE FROM dead_letter_kafka WHERE id = $1', [id]);
}

/** Gives the dead letters a full set of replays again, and returns the ids of those that still exist. */
export async function revive(sql: Sql, ids: number[]): Promise<number[]> {
  const query = 'UPDATE dead_letter_kafka SET retry = true, retry_count = 0 WHERE id = ANY($1) RETURNING id';
  return (await sql<{ id: number }>(query, [ids])).map(({ id }) => id);
}

/** Gives new replays to the dead letters that used theirs up during an outage. */
export async function reviveRetryable(sql: Sql, flyt: Flyt): Promise<void> {
  const query = `UPDATE dead_letter_kafka SET retry = true, retry_count = 0
    WHERE flyt = $1 AND retryable AND NOT retry AND retry_count > 0`;
  await sql(query, [flyt]);
}

export async function replayFailed(
  sql: Sql,
  id: number,
  { aarsak, retry }: Omit<Rejection, 'record'>,
  maxRetry: number,
): Promise<void> {
  await sql(
    `UPDATE dead_letter_kafka
     SET aarsak = $2, retry_count = retry_count + 1, retry = $3 AND retry_count + 1 <= $4, retryable = $3
     WHERE id = $1`,
    [id, aarsak, retry, maxRetry],
  );
}
