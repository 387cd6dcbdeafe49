import pg from 'pg';
import { FP_MOTTAK_TASK_BY_STATUS, type FpMottakEventRow, toZonelessOsloTime } from './rules/hand-back';
import type { FirstUnstoredOffset } from './store/hand-back';

// The SQL that `hand-back` prints for fp-mottak's database. It is one transaction, so a broken pipe changes nothing.

const WRITER = "'hendelsesflyt'";

/**
 * The script stops if fp-mottak has worked since the last import, since it would undo that work. The import took over
 * all that fp-mottak left unfinished, so the script ends those rows and deletes their tasks.
 */
export const handBackOpeningSql = (lastImport: Date | null): string => `SET client_encoding = 'UTF8';
BEGIN;
LOCK TABLE inngaaende_hendelse IN EXCLUSIVE MODE;
DO $$ BEGIN
  IF EXISTS (SELECT FROM inngaaende_hendelse WHERE endret_av IS DISTINCT FROM ${WRITER}
      AND coalesce(endret_tid, opprettet_tid) > '${lastImport ? toZonelessOsloTime(lastImport) : '-infinity'}') THEN
    RAISE 'fp-mottak has worked since the last import. Stop its consumer and its tasks, import, and hand back again';
  END IF;
END $$;
DELETE FROM prosess_task WHERE task_type LIKE 'hendelser.%' AND status NOT IN ('FERDIG', 'KJOERT');
UPDATE inngaaende_hendelse SET haandtert_status = 'HÅNDTERT' WHERE haandtert_status <> 'HÅNDTERT';
CREATE TEMPORARY TABLE handed_back (LIKE inngaaende_hendelse INCLUDING DEFAULTS) ON COMMIT DROP;`;

const COLUMNS: (keyof FpMottakEventRow)[] = [
  'hendelse_id',
  'type',
  'tidligere_hendelse_id',
  'payload',
  'opprettet_tid',
  'haandteres_etter',
  'haandtert_status',
  'sendt_tid',
];

export function handBackInsertSql(rows: FpMottakEventRow[]): string {
  const literal = (value: string | null): string => (value === null ? 'NULL' : pg.escapeLiteral(value));
  const values = rows.map((row) => `(${COLUMNS.map((column) => literal(row[column])).join(', ')})`);
  return `INSERT INTO handed_back (${COLUMNS.join(', ')}) VALUES\n${values.join(',\n')};`;
}

const TASKS = Object.entries(FP_MOTTAK_TASK_BY_STATUS).flatMap(([status, task]) =>
  task ? `('${status}', '${task}')` : [],
);

const rewindCommand = ({ topic, partition, offset }: FirstUnstoredOffset): string =>
  `rewind --group fpmottak --topic ${topic}:${partition} --to-offset ${offset}`;

/**
 * A row that fp-mottak has itself sent stays as it is. The new tasks are suspended, since fp-mottak must read the
 * annulments that wait on Kafka before it sends anything. The script ends by printing where fp-mottak is to read from.
 */
export const handBackClosingSql = (now: Date, offsets: FirstUnstoredOffset[]): string => `
INSERT INTO inngaaende_hendelse (${COLUMNS.join(', ')}, opprettet_av, endret_av, endret_tid)
SELECT ${COLUMNS.join(', ')}, ${WRITER}, ${WRITER}, '${toZonelessOsloTime(now)}' FROM handed_back
ON CONFLICT (hendelse_id) DO UPDATE SET payload = excluded.payload, haandteres_etter = excluded.haandteres_etter,
  haandtert_status = excluded.haandtert_status, sendt_tid = excluded.sendt_tid, endret_av = excluded.endret_av,
  endret_tid = excluded.endret_tid
WHERE inngaaende_hendelse.sendt_tid IS NULL;
INSERT INTO prosess_task (id, task_gruppe, task_type, prioritet, status, task_parametere, neste_kjoering_etter, opprettet_av)
SELECT nextval('seq_prosess_task'), nextval('seq_prosess_task_gruppe'), task_type, 1, 'SUSPENDERT',
  format(E'hendelse.id=%s\\nhendelse.type=%s\\n', hendelse_id, type), haandteres_etter, ${WRITER}
FROM inngaaende_hendelse JOIN (VALUES ${TASKS.join(', ')}) task (haandtert_status, task_type) USING (haandtert_status);
COMMIT;
${offsets.map((offset) => `SELECT ${pg.escapeLiteral(rewindCommand(offset))};`).join('\n')}`;
