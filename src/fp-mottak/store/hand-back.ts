import type { Hendelse } from '../../domain/abonnent/hendelse';
import { loadChains } from '../../store/abonnent/situation';
import { onlyRow, type Sql } from '../../store/database';

const BATCH = 1000;

/** The unfinished events, and the finished ones that fp-mottak would still have kept, a batch at a time. */
export async function* eventsToHandBack(sql: Sql, now: Date): AsyncGenerator<Hendelse[]> {
  await sql(
    `DECLARE to_hand_back NO SCROLL CURSOR FOR SELECT hendelse_id AS id FROM inngaaende_hendelse
     WHERE NOT bare_lenke AND (status <> 'HAANDTERT' OR status_siden > $1::timestamptz - interval '12 weeks')
     ORDER BY mottatt, hendelse_id`,
    [now],
  );
  for (;;) {
    const ids = new Set((await sql<{ id: string }>(`FETCH ${BATCH} FROM to_hand_back`)).map(({ id }) => id));
    if (ids.size === 0) return;
    yield (await loadChains(sql, [...ids])).filter(({ hendelseId }) => ids.has(hendelseId));
  }
}

/** The request under which an import is written to the audit log. */
export const IMPORT_AUDIT_LABEL = 'import --apply';

export async function lastImportTime(sql: Sql): Promise<Date | null> {
  const query = 'SELECT max(tidspunkt) AS at FROM audit WHERE request = $1';
  return onlyRow(await sql<{ at: Date | null }>(query, [IMPORT_AUDIT_LABEL])).at;
}

export interface FirstUnstoredOffset {
  topic: string;
  partition: number;
  offset: number;
}

/** The first record of each partition that this consumer group has not stored yet. */
export const firstUnstoredOffsets = (
  sql: Sql,
  group: string,
  topic: string,
): Promise<FirstUnstoredOffset[]> =>
  sql(
    `SELECT topic_name AS topic, kafka_partition AS partition, neste_offset AS offset
     FROM kafka_posisjon WHERE gruppe = $1 AND topic_name = $2 ORDER BY kafka_partition`,
    [group, topic],
  );
