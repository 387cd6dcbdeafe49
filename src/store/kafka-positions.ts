import type { FlowName } from '../domain/flow-names';
import type { StoredPosition, PositionStore } from '../kafka/types';
import type { Database, Sql } from './database';

/** Matches the rows of any consumer group that the flow has had. */
const OF_FLOW = "gruppe LIKE '%-' || $1";
const AT_POSITION = '(gruppe, topic_name, kafka_partition, neste_offset, generation) = ($1, $2, $3, $4, $5)';
const GIVEN = 'jsonb_to_recordset($2) AS given (topic text, partition integer, "offset" bigint)';

/** `onRestore` is called in the transaction that notes one. */
export function kafkaPositionStore(
  db: Database,
  group: string,
  onRestore: (sql: Sql) => Promise<void>,
): PositionStore {
  /** Changes a partition's row unless its position has moved. `changes` has the values from $6 on. */
  async function update(at: StoredPosition, changes: string, ...values: unknown[]): Promise<boolean> {
    const query = `UPDATE kafka_posisjon SET ${changes} WHERE ${AT_POSITION} RETURNING 1`;
    return (
      (await db.sql(query, [group, at.topic, at.partition, at.offset, at.generation, ...values])).length > 0
    );
  }

  return {
    load: () =>
      db.sql(
        `SELECT topic_name AS topic, kafka_partition AS partition, neste_offset AS offset, forrige_avtrykk AS fingerprint,
           generation
         FROM kafka_posisjon WHERE gruppe = $1`,
        [group],
      ),

    async add(positions) {
      await db.sql(
        `INSERT INTO kafka_posisjon SELECT $1, * FROM ${GIVEN} ORDER BY topic, partition ON CONFLICT DO NOTHING`,
        [group, JSON.stringify(positions)],
      );
    },

    move: (from, to, lost) =>
      update(
        from,
        `neste_offset = $6, forrige_avtrykk = $7, tapt = tapt + $8, holdt_av = NULL,
         leses_igjen_til = CASE WHEN $6 < leses_igjen_til THEN leses_igjen_til END`,
        to.offset,
        to.fingerprint,
        lost,
      ),
    goBack: (from, offset, end) =>
      update(
        from,
        `neste_offset = $6, forrige_avtrykk = NULL, generation = generation + 1, holdt_av = NULL,
         leses_igjen_til = CASE WHEN leses_igjen_til IS NOT NULL THEN nullif($7::bigint, $6) END`,
        offset,
        end,
      ),
    addFingerprint: (at) => update(at, 'forrige_avtrykk = $6', at.fingerprint),
    hold: (at, cause) => update(at, 'holdt_av = $6', cause),
    release: ({ topic, partition }) =>
      release(db.sql, '(gruppe, topic_name, kafka_partition) = ($1, $2, $3)', [group, topic, partition]),

    noteRestore: (committed) =>
      db.transaction(async (sql) => {
        // Replicas that notice together take turns, and only the first finds any news.
        await sql('SELECT pg_advisory_xact_lock(hashtext($1))', [group]);
        const news = await sql(
          `UPDATE kafka_posisjon SET leses_igjen_til = "offset" FROM ${GIVEN}
           WHERE (gruppe, topic_name, kafka_partition) = ($1, topic, partition)
             AND greatest(neste_offset, leses_igjen_til) < "offset" RETURNING 1`,
          [group, JSON.stringify(committed)],
        );
        if (news.length > 0) await onRestore(sql);
        return news.length > 0;
      }),
  };
}

/** Ends the hold and the re-reading of partitions that will never be read. */
async function release(sql: Sql, which: string, values: unknown[]): Promise<void> {
  await sql(
    `UPDATE kafka_posisjon SET leses_igjen_til = NULL, holdt_av = NULL
     WHERE ${which} AND (leses_igjen_til IS NOT NULL OR holdt_av IS NOT NULL)`,
    values,
  );
}

/** Releases the groups and topics that the settings no longer name. */
export const releaseUnusedKafkaPositions = (
  sql: Sql,
  flyt: FlowName,
  group: string,
  topics: string[],
): Promise<void> =>
  release(sql, `${OF_FLOW} AND NOT (gruppe = $2 AND topic_name = ANY($3))`, [flyt, group, topics]);

export interface IntakeState {
  /** Offsets that remain to be read again after a restore. */
  lesesIgjen: number;
  /** Offsets that were dropped unread, and are not acknowledged. */
  tapt: number;
  /** The topics that dropped them. */
  lostFrom: string[];
  held: { topic: string; partition: number; aarsak: string }[];
}

export async function loadIntakeState(sql: Sql, flyt: FlowName): Promise<IntakeState> {
  const rows = await sql<{
    topic: string;
    partition: number;
    left: number;
    tapt: number;
    aarsak: string | null;
  }>(
    `SELECT topic_name AS topic, kafka_partition AS partition, coalesce(leses_igjen_til - neste_offset, 0) AS left,
       tapt, holdt_av AS aarsak
     FROM kafka_posisjon WHERE ${OF_FLOW} ORDER BY 1, 2`,
    [flyt],
  );
  return {
    lesesIgjen: rows.reduce((sum, { left }) => sum + left, 0),
    tapt: rows.reduce((sum, { tapt }) => sum + tapt, 0),
    lostFrom: [...new Set(rows.filter(({ tapt }) => tapt > 0).map(({ topic }) => topic))],
    held: rows.flatMap(({ topic, partition, aarsak }) => (aarsak ? { topic, partition, aarsak } : [])),
  };
}

/** Returns how many lost records were acknowledged. */
export async function acknowledgeLostKafkaRecords(sql: Sql, flyt: FlowName): Promise<number> {
  const rows = await sql<{ tapt: number }>(
    `WITH lost AS (SELECT * FROM kafka_posisjon WHERE ${OF_FLOW} AND tapt > 0 FOR UPDATE)
     UPDATE kafka_posisjon p SET tapt = 0 FROM lost
     WHERE (p.gruppe, p.topic_name, p.kafka_partition) = (lost.gruppe, lost.topic_name, lost.kafka_partition)
     RETURNING lost.tapt`,
    [flyt],
  );
  return rows.reduce((sum, { tapt }) => sum + tapt, 0);
}
