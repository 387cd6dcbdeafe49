import type { FlowName } from '../domain/flow-names';
import type { KafkaRecord, RejectedKafkaRecord } from '../kafka/types';
import { onlyRow, type ResultPage, type Sql } from './database';
import { toIdAndVersionArrays, type PlanItemWithVersion } from './plans';

export interface DeadLetter {
  id: number;
  flyt: FlowName;
  topic: string;
  partition: number;
  offset: number;
  messageKey: string | null;
  aarsak: string;
  retry: boolean;
  retryCount: number;
  opprettet: Date;
  /** A replay is in line, or running. */
  underveis: boolean;
  /** How many times drift has had it tried again. */
  versjon: number;
}

export type DeadLetterWithPayload = DeadLetter & KafkaRecord & { avslag: string | null };

export interface DeadLetterFilter {
  /** The flows to look in. */
  flyter: FlowName[];
  id?: number;
  /** Only those with one of these ids. */
  onlyIds?: string[];
  messageKey?: string;
  retry?: boolean;
  /** How the cause begins, in any letter case. */
  aarsak?: string;
  /** When it was parked. */
  fra?: Date;
  til?: Date;
}

const COLUMNS = `id, flyt, topic_name AS topic, kafka_partition AS partition, kafka_offset AS offset,
  message_key AS "messageKey", aarsak, retry, retry_count AS "retryCount", opprettet_timestamp AS opprettet,
  versjon, EXISTS (SELECT FROM innboks WHERE dead_letter_id = dead_letter_kafka.id) AS underveis`;

const MATCHES = `flyt = ANY($1) AND ($2::boolean IS NULL OR retry = $2)
  AND ($3::text IS NULL OR starts_with(lower(aarsak), lower($3)))
  AND ($4::timestamptz IS NULL OR opprettet_timestamp >= $4) AND ($5::timestamptz IS NULL OR opprettet_timestamp <= $5)
  AND ($6::bigint IS NULL OR id = $6) AND ($7::bigint[] IS NULL OR id IN (SELECT unnest($7)))
  AND ($8::text IS NULL OR lower(message_key) = lower($8))`;
const valuesOf = ({
  flyter,
  retry,
  aarsak,
  fra,
  til,
  id,
  onlyIds,
  messageKey,
}: DeadLetterFilter): unknown[] => [flyter, retry, aarsak, fra, til, id, onlyIds, messageKey];

/** Parking a record again, after a redelivery, changes nothing. */
export async function parkDeadLetters(
  sql: Sql,
  flyt: FlowName,
  rejections: RejectedKafkaRecord[],
  messageKey?: string,
): Promise<void> {
  for (const { record, aarsak, retry, avslag } of rejections) {
    const { topic, partition, offset, timestamp, value } = record;
    await sql(
      `INSERT INTO dead_letter_kafka
         (flyt, topic_name, kafka_partition, kafka_offset, kafka_timestamp, payload, aarsak, retry, retryable, message_key, avslag)
       VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $8, $9, $10) ON CONFLICT DO NOTHING`,
      [flyt, topic, partition, offset, timestamp, value, aarsak, retry, messageKey, avslag],
    );
  }
}

export async function countDeadLetters(sql: Sql, filter: DeadLetterFilter): Promise<number> {
  const query = `SELECT count(*) FROM dead_letter_kafka WHERE ${MATCHES}`;
  return onlyRow(await sql<{ count: number }>(query, valuesOf(filter))).count;
}

/** Oldest first. */
export async function listDeadLetters(
  sql: Sql,
  filter: DeadLetterFilter,
  { after = 0, limit }: { after?: number; limit: number },
): Promise<ResultPage<DeadLetter>> {
  const query = `SELECT ${COLUMNS} FROM dead_letter_kafka WHERE ${MATCHES} AND id > $9 ORDER BY id LIMIT $10`;
  const items = await sql<DeadLetter>(query, [...valuesOf(filter), after, limit]);
  return { items, total: await countDeadLetters(sql, filter) };
}

export async function findDeadLetter(sql: Sql, id: number): Promise<DeadLetterWithPayload | undefined> {
  const query = `SELECT ${COLUMNS}, kafka_timestamp AS timestamp, payload AS value, avslag FROM dead_letter_kafka WHERE id = $1`;
  return (await sql<DeadLetterWithPayload>(query, [id]))[0];
}

export async function deleteDeadLetter(sql: Sql, id: number): Promise<void> {
  await sql('DELETE FROM dead_letter_kafka WHERE id = $1', [id]);
}

/** Locks the dead letters that still exist and that drift has not had tried again since they were picked, and gives those. */
export async function lockDeadLettersUnchangedSincePlan(
  transaction: Sql,
  valgt: PlanItemWithVersion[],
): Promise<number[]> {
  const query = `SELECT id FROM dead_letter_kafka JOIN unnest($1::bigint[], $2::integer[]) AS picked (id, versjon)
    USING (id, versjon) ORDER BY id FOR NO KEY UPDATE OF dead_letter_kafka`;
  return (await transaction<{ id: number }>(query, toIdAndVersionArrays(valgt))).map(({ id }) => id);
}

/** Gives the dead letters a full set of replays again, and returns those that still exist. */
export const resetDeadLetterRetries = (sql: Sql, ids: number[]): Promise<Pick<DeadLetter, 'id' | 'flyt'>[]> =>
  sql(
    `WITH revived AS (UPDATE dead_letter_kafka SET retry = true, retry_count = 0, versjon = versjon + 1
       WHERE id = ANY($1) RETURNING id, flyt)
     SELECT * FROM revived ORDER BY id`,
    [ids],
  );

/** Gives new replays to the dead letters that used theirs up during an outage. */
export async function resetRetriesAfterOutage(sql: Sql, flyt: FlowName): Promise<void> {
  const query = `UPDATE dead_letter_kafka SET retry = true, retry_count = 0
    WHERE flyt = $1 AND retryable AND NOT retry AND retry_count > 0`;
  await sql(query, [flyt]);
}

export async function recordFailedDeadLetterReplay(
  sql: Sql,
  id: number,
  { aarsak, retry, avslag }: Omit<RejectedKafkaRecord, 'record'>,
  maxRetry: number,
): Promise<void> {
  await sql(
    `UPDATE dead_letter_kafka
     SET aarsak = $2, retry_count = retry_count + 1, retry = $3 AND retry_count + 1 <= $4, retryable = $3,
       avslag = coalesce($5, avslag)
     WHERE id = $1`,
    [id, aarsak, retry, maxRetry, avslag],
  );
}

/** Returns those that still existed, each with the beginning of its payload. */
export const deleteDeadLetters = (sql: Sql, ids: number[]): Promise<{ id: number; value: Buffer }[]> =>
  sql('DELETE FROM dead_letter_kafka WHERE id = ANY($1) RETURNING id, substring(payload FOR 4096) AS value', [
    ids,
  ]);

/** Deletes up to `limit` that were parked over a year ago, and returns how many. */
export async function purgeDeadLetters(sql: Sql, flyt: FlowName, now: Date, limit: number): Promise<number> {
  const query = `DELETE FROM dead_letter_kafka WHERE id IN (SELECT id FROM dead_letter_kafka
    WHERE flyt = $1 AND opprettet_timestamp < $2::timestamptz - interval '1 year' LIMIT $3) RETURNING 1`;
  return (await sql(query, [flyt, now, limit])).length;
}

/** By the code that each cause begins with. */
export const countDeadLettersByCause = (
  sql: Sql,
  flyt: FlowName,
): Promise<{ aarsak: string; antall: number }[]> =>
  sql(
    `SELECT split_part(aarsak, ':', 1) AS aarsak, count(*) AS antall FROM dead_letter_kafka WHERE flyt = $1
     GROUP BY 1 ORDER BY 2 DESC, 1`,
    [flyt],
  );
