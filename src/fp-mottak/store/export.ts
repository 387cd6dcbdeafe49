import type { HendelseType } from '../../domain/abonnent/hendelse';
import type {
  FpMottakEvent,
  AbonnentEventToCompare,
  FpMottakAbonnentEventPair,
  EventCoveragePeriod,
} from '../rules/import';
import type { DisagreementWithFpMottak } from '../rules/compare';
import { OSLO_TIME_ZONE } from '../../domain/dates';
import { onlyRow, type Sql } from '../../store/database';

// Keeps fp-mottak's export in a temporary table until the transaction ends, and sets it beside our own events.

const BATCH = 2000;

/** One line of the export. Its times are as fp-mottak wrote them, in Oslo and without a zone. */
export interface FpMottakExportRow
  extends
    Omit<FpMottakEvent, 'type' | 'opprettet'>,
    Record<'opprettet' | 'mottatt' | 'due' | 'changed', string> {
  line: number;
  type: HendelseType | 'FALSKIDENT';
}

export interface StagedFpMottakExport extends EventCoveragePeriod {
  rows: number;
  falskIdentitet: number;
  /** A hash of the events' ids and progress, which shows whether two exports say the same. */
  digest: string;
}

export async function stageFpMottakExport(
  sql: Sql,
  rows: AsyncIterable<FpMottakExportRow>,
  onProgress: (rows: number) => void,
): Promise<StagedFpMottakExport> {
  await sql(`SET LOCAL timezone = '${OSLO_TIME_ZONE}'`);
  await sql(
    `CREATE TEMPORARY TABLE export_row (line integer, "hendelseId" text COLLATE "C" PRIMARY KEY,
       "tidligereHendelseId" text COLLATE "C", type text, endringstype text, progress text, opprettet timestamptz,
       mottatt timestamptz, due timestamptz, changed timestamptz, personidenter text[], "aktoerIder" text[], dato date)
     ON COMMIT DROP`,
  );
  let batch: FpMottakExportRow[] = [];
  let count = 0;
  async function flush(): Promise<void> {
    await sql('INSERT INTO export_row SELECT * FROM jsonb_populate_recordset(NULL::export_row, $1)', [
      JSON.stringify(batch),
    ]);
    onProgress((count += batch.length));
    batch = [];
  }
  for await (const row of rows) if (batch.push(row) === BATCH) await flush();
  await flush();
  await sql('ANALYZE export_row');

  return onlyRow(
    await sql<StagedFpMottakExport>(
      `SELECT count(*) AS rows, count(*) FILTER (WHERE type = 'FALSKIDENT') AS "falskIdentitet",
         -- fp-mottak deletes finished rows after 12 weeks, so the export is not complete before then.
         greatest(min(opprettet), max(mottatt) - interval '12 weeks') AS start,
         coalesce(max(opprettet) FILTER (WHERE personidenter IS NOT NULL), max(opprettet)) AS until,
         sum(hashtextextended("hendelseId" || progress, 0))::text AS digest
       FROM export_row`,
    ),
  );
}

type Json<T> = Omit<T, 'opprettet'> & { opprettet: string };
const revived = <T>(row: Json<T> | null): T | null =>
  row && ({ ...row, opprettet: new Date(row.opprettet) } as T);

/** Every event in the export, and every one of ours from the given instant on, side by side and a batch at a time. */
export async function* pairEventsWithExport(
  sql: Sql,
  start: Date,
): AsyncGenerator<FpMottakAbonnentEventPair[]> {
  await sql(
    `DECLARE pairs NO SCROLL CURSOR FOR
     SELECT to_json(theirs) AS theirs, to_json(ours) AS ours
     FROM (SELECT * FROM export_row WHERE type <> 'FALSKIDENT') theirs
     FULL JOIN (
       SELECT hendelse_id AS "hendelseId", type, endringstype, tidligere_hendelse_id AS "tidligereHendelseId", opprettet,
         status, utfall, aktoer_ider AS "aktoerIder", bare_lenke AS "isOnlyLink", dato, payload->'personidenter' AS personidenter,
         own IS TRUE AS "calledByUs", answered IS TRUE AS confirmed, importert_som AS "importedAs"
       FROM inngaaende_hendelse LEFT JOIN (
         SELECT hendelse_id, bool_or(avsender = 'OSS') AS own, bool_or(svar IS NOT NULL) AS answered
         FROM hendelse_levering GROUP BY hendelse_id) deliveries USING (hendelse_id)) ours ON ours."hendelseId" = theirs."hendelseId"
     WHERE theirs.line IS NOT NULL OR ours.opprettet >= $1`,
    [start],
  );
  for (;;) {
    const rows = await sql<{ theirs: Json<FpMottakEvent> | null; ours: Json<AbonnentEventToCompare> | null }>(
      `FETCH ${BATCH} FROM pairs`,
    );
    if (rows.length === 0) return;
    yield rows.map(
      ({ theirs, ours }) =>
        ({
          theirs: revived<FpMottakEvent>(theirs),
          ours: revived<AbonnentEventToCompare>(ours),
        }) as FpMottakAbonnentEventPair,
    );
  }
}

/** The period from this service's first start to the last event that it has read itself. It is empty if there is none. */
export async function abonnentCoveragePeriod(sql: Sql): Promise<EventCoveragePeriod> {
  return onlyRow(
    await sql<EventCoveragePeriod>(
      `SELECT least(min(mottatt), (SELECT first_start FROM flyt_state WHERE navn = 'abonnent'), now()) AS start,
         coalesce(max(mottatt), 'epoch') AS until
       FROM inngaaende_hendelse WHERE kafka_offset >= 0`,
    ),
  );
}

export type DisagreementFacts = Pick<DisagreementWithFpMottak, 'reportedDate' | 'waitedForPdl' | 'chain'> & {
  hendelseId: string;
  grunn: string;
};

/** A wait that has ended leaves no trace on the event's row, so this SQL asks the timeline. */
const waitedForPdl = (row: string): string => `EXISTS (SELECT FROM hendelse_tidslinje t
  WHERE t.hendelse_id = ${row}.hendelse_id AND (t.venter_paa = 'PDL' OR t.utfall = 'IKKE_I_PDL'))`;

/** Loads the reason (`grunn`) that each event ended for, and the facts that show whether its difference is intended. */
export function loadDisagreementFacts(sql: Sql, ids: string[]): Promise<DisagreementFacts[]> {
  return sql(
    `SELECT hendelse_id AS "hendelseId", payload->>'dato' AS "reportedDate", ${waitedForPdl('self')} AS "waitedForPdl",
       (SELECT tekst FROM hendelse_tidslinje t WHERE t.hendelse_id = self.hendelse_id AND utfall IS NOT NULL
        ORDER BY id DESC LIMIT 1) AS grunn,
       to_json(ARRAY(
         WITH RECURSIVE chain AS (
           SELECT self.hendelse_id, self.tidligere_hendelse_id
           UNION
           SELECT h.hendelse_id, h.tidligere_hendelse_id FROM chain JOIN inngaaende_hendelse h
             ON (h.hendelse_id = chain.tidligere_hendelse_id OR h.tidligere_hendelse_id = chain.hendelse_id)
             AND h.type = self.type)
         SELECT json_build_object('hendelseId', hendelse_id, 'endringstype', endringstype, 'isOnlyLink', bare_lenke,
           'predatesOurRecords', opprettet <= unknown_until,
           'waitedForPdl', ${waitedForPdl('chain')},
           'inExport', EXISTS (SELECT FROM export_row WHERE "hendelseId" = hendelse_id),
           'sentByThem', EXISTS (SELECT FROM export_row WHERE "hendelseId" = hendelse_id AND progress = 'SENDT'))
         FROM chain JOIN inngaaende_hendelse USING (hendelse_id), flyt_state
         WHERE navn = 'abonnent' AND hendelse_id <> self.hendelse_id)) AS chain
     FROM inngaaende_hendelse self WHERE hendelse_id = ANY($1)`,
    [ids],
  );
}
