import type { Clock, Flyt } from '../domain/flyt';
import type { PositionStore } from '../kafka/types';
import type { Sql } from './database';
import { spoltTilbake } from './flyt';

export function positionStore(sql: Sql, flyt: Flyt, gruppe: string, clock: Clock): PositionStore {
  return {
    load: () =>
      sql(
        `SELECT topic_name AS topic, kafka_partition AS partition, neste_offset AS offset
         FROM kafka_posisjon WHERE gruppe = $1`,
        [gruppe],
      ),

    async add(positions) {
      await sql(
        `INSERT INTO kafka_posisjon
         SELECT $1, * FROM jsonb_to_recordset($2) AS given (topic text, partition integer, "offset" bigint)
         ORDER BY topic, partition ON CONFLICT DO NOTHING`,
        [gruppe, JSON.stringify(positions)],
      );
    },

    async move({ topic, partition, offset }, from) {
      const moved = await sql(
        `UPDATE kafka_posisjon SET neste_offset = $4
         WHERE (gruppe, topic_name, kafka_partition, neste_offset) = ($1, $2, $3, $5) RETURNING 1`,
        [gruppe, topic, partition, offset, from],
      );
      return moved.length > 0;
    },

    wentBack: () => spoltTilbake(sql, flyt, clock()),
  };
}
