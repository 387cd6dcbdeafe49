import type { Position } from '../../kafka/types';
import type { Sql } from '../database';
import { INTERNAL_TOPIC } from './inbox';

/** Where another application must begin in a partition, if it is to miss nothing. */
export interface HandOver extends Position {
  /** The dead letter at that offset, if that is what has not been handled. */
  deadLetterId: number | null;
  /** How many records from there on have been handled here all the same. */
  repeated: number;
}

/**
 * A record is stored long before it is handled. It may wait in the inbox or be parked. It may also be finished, but
 * have left an order that Oppgave refuses for the same reason as an earlier dead letter, which then stands for both.
 */
export function findHandOvers(sql: Sql, group: string, topics: string[]): Promise<HandOver[]> {
  return sql<HandOver>(
    `WITH letters AS (SELECT * FROM dead_letter_kafka WHERE flyt = 'arbeidsflyt'),
     unhandled AS (
       SELECT topic_name, kafka_partition, neste_offset AS kafka_offset, NULL::bigint AS letter
       FROM kafka_posisjon WHERE gruppe = $1
       UNION ALL SELECT topic_name, kafka_partition, kafka_offset, id FROM letters
       UNION ALL SELECT topic_name, kafka_partition, kafka_offset, NULL FROM innboks WHERE status <> 'FERDIG'
       UNION ALL SELECT i.topic_name, i.kafka_partition, i.kafka_offset, d.id
       FROM letters d JOIN innboks i ON i.mottaker = d.message_key AND i.kafka_timestamp >= d.kafka_timestamp),
     first AS (
       SELECT DISTINCT ON (topic_name, kafka_partition) * FROM unhandled WHERE topic_name = ANY($2)
       ORDER BY topic_name, kafka_partition, kafka_offset, letter)
     SELECT topic_name AS topic, kafka_partition AS partition, kafka_offset AS offset, letter AS "deadLetterId",
       (SELECT count(*) FROM innboks i
        WHERE (i.topic_name, i.kafka_partition) = (first.topic_name, first.kafka_partition)
          AND i.kafka_offset >= first.kafka_offset AND i.status = 'FERDIG'
          AND (i.topic_name, i.kafka_partition, i.kafka_offset) NOT IN (
            SELECT topic_name, kafka_partition, kafka_offset FROM letters)) AS repeated
     FROM first ORDER BY 1, 2`,
    [group, topics],
  );
}

/** The recipients with unfinished work that is in no Kafka record, such as what drift has asked for. */
export async function findWorkOutsideKafka(sql: Sql): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    // The nightly check asks for nothing of its own.
    `SELECT mottaker FROM innboks
     WHERE status <> 'FERDIG' AND topic_name IS NULL AND dead_letter_id IS NULL AND melding->>'kind' <> 'kontroller'
     UNION SELECT message_key FROM dead_letter_kafka WHERE topic_name = $1 AND message_key IS NOT NULL
     ORDER BY 1`,
    [INTERNAL_TOPIC],
  );
  return rows.map(({ mottaker }) => mottaker);
}
