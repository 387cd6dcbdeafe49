import type { PartitionPosition } from '../../kafka/types';
import type { Sql } from '../database';
import { INTERNAL_MESSAGE_TOPIC } from './inbox';

/** Where another application must begin in a partition, if it is to miss nothing. */
export interface WayBackPosition extends PartitionPosition {
  /** The dead letter at that offset, if that is what has not been handled. */
  deadLetterId: number | null;
  /** How many records from there on have been handled here all the same. */
  repeated: number;
}

/**
 * Finds the first record in each partition that has not been handled. Such a record has not been read yet, waits in the
 * inbox, or is a dead letter. A finished record counts too if its recipient has an earlier dead letter, since a change
 * that Oppgave refuses for the same reason gets no dead letter of its own.
 *
 * When Kafka loses records and gives their offsets to new ones, the partition gets a new generation, and the inbox keeps
 * its rows for the lost records. Nobody can read those again. So from then on a row counts as a repeat only if intake has
 * passed its offset, and no newer row has that offset.
 */
export function findWayBackPositions(sql: Sql, group: string, topics: string[]): Promise<WayBackPosition[]> {
  return sql<WayBackPosition>(
    `WITH letters AS (SELECT * FROM dead_letter_kafka WHERE flyt = 'arbeidsflyt'),
     positions AS (SELECT topic_name, kafka_partition, neste_offset, generation FROM kafka_posisjon WHERE gruppe = $1),
     unhandled AS (
       SELECT topic_name, kafka_partition, neste_offset AS kafka_offset, NULL::bigint AS letter FROM positions
       UNION ALL SELECT topic_name, kafka_partition, kafka_offset, id FROM letters
       UNION ALL SELECT topic_name, kafka_partition, kafka_offset, NULL FROM innboks WHERE status <> 'FERDIG'
       UNION ALL SELECT i.topic_name, i.kafka_partition, i.kafka_offset, d.id
       FROM letters d JOIN innboks i ON i.mottaker = d.message_key AND i.kafka_timestamp >= d.kafka_timestamp),
     first AS (
       SELECT DISTINCT ON (topic_name, kafka_partition) * FROM unhandled WHERE topic_name = ANY($2)
       ORDER BY topic_name, kafka_partition, kafka_offset, letter)
     SELECT topic_name AS topic, kafka_partition AS partition, kafka_offset AS offset, letter AS "deadLetterId",
       (SELECT count(*) FROM (
          SELECT DISTINCT ON (kafka_offset) topic_name, kafka_partition, kafka_offset, status FROM innboks
          WHERE (topic_name, kafka_partition) = (first.topic_name, first.kafka_partition)
            AND kafka_offset >= first.kafka_offset AND (kafka_offset < neste_offset OR generation = 0)
          ORDER BY kafka_offset, id DESC) newest
        WHERE status = 'FERDIG' AND (topic_name, kafka_partition, kafka_offset) NOT IN (
          SELECT topic_name, kafka_partition, kafka_offset FROM letters)) AS repeated
     FROM first JOIN positions USING (topic_name, kafka_partition) ORDER BY 1, 2`,
    [group, topics],
  );
}

/** The recipients with unfinished work that is in no Kafka record, such as what drift has asked for. */
export async function findRecipientsWithNonKafkaWork(sql: Sql): Promise<string[]> {
  const rows = await sql<{ mottaker: string }>(
    // A `kontroller` message is the nightly check, which nobody has asked for.
    `SELECT mottaker FROM innboks
     WHERE status <> 'FERDIG' AND topic_name IS NULL AND dead_letter_id IS NULL AND melding->>'kind' <> 'kontroller'
     UNION SELECT message_key FROM dead_letter_kafka WHERE topic_name = $1 AND message_key IS NOT NULL
     ORDER BY 1`,
    [INTERNAL_MESSAGE_TOPIC],
  );
  return rows.map(({ mottaker }) => mottaker);
}
