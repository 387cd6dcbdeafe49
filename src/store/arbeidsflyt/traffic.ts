import { only, type Sql } from '../database';

export async function lastTraffic(sql: Sql): Promise<Record<'sistInn' | 'sistUt', Date | null>> {
  return only(
    await sql(
      `SELECT (SELECT max(mottatt) FROM innboks WHERE status = 'FERDIG' AND topic_name IS NOT NULL) AS "sistInn",
         (SELECT max(tidspunkt) FROM journalpost_tidslinje
          WHERE hva IN ('OPPRETTET', 'GJENOPPRETTET', 'ENDRET', 'LUKKET', 'BEH_SAK')) AS "sistUt"`,
    ),
  );
}
