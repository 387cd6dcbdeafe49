import type { NotedDocumentFilingTimes } from '../../../domain/arbeidsflyt/behandling/behandle-dokument';
import {
  isJournalpostMottatt,
  isJournalpostStopped,
  isJournalpostTracked,
  newJournalpostState,
  type JournalpostState,
} from '../../../domain/arbeidsflyt/journalpost/state';
import { withTrackingFromTableRow } from '../../../domain/arbeidsflyt/journalpost/transitions';
import type { JournalpostId } from '../../../domain/arbeidsflyt/common/journalpost-id';
import type { Clock } from '../../../domain/flow-names';
import { onlyRow, type Sql } from '../../database';
import { deleteFinishedRecipientsSql, type RecipientStateStorage, StoredRecipientState } from '../stored';
import { TABLES_BY_RECIPIENT_KIND } from '../tables';

/** What is stored of an open JFR. Its description is left out, since that may hold personal data. */
const JFR_FIELDS = ['id', 'status', 'oppgavetype', 'fristFerdigstillelse', 'tildeltEnhetsnr'];

const STORAGE: RecipientStateStorage<JournalpostState> = {
  // The row in `journalpost` is inserted only when tracking begins, so one deleted by hand meanwhile stays gone.
  queries: `saved AS (
    INSERT INTO journalpost_tilstand AS t (journalpost_id, tilstand, versjon, ferdig_siden)
    VALUES ($1, $5, $4 + 1, CASE WHEN NOT $6 THEN $2::timestamptz END)
    ON CONFLICT (journalpost_id) DO UPDATE
      SET (tilstand, versjon, ferdig_siden) = (excluded.tilstand, excluded.versjon, excluded.ferdig_siden)
      WHERE t.versjon = $4
    RETURNING journalpost_id, coalesce(tilstand->>'tema', 'BID') AS tema, tilstand->>'enhet' AS enhet
  ), untracked AS (
    DELETE FROM journalpost j USING saved WHERE j.journalpost_id = saved.journalpost_id AND NOT $7
  ), tracked AS (
    INSERT INTO journalpost (journalpost_id, status, tema, enhet, opprettet_timestamp, endret_timestamp)
    SELECT journalpost_id, 'MOTTATT', tema, enhet, $2, $2 FROM saved
    WHERE $7 AND (NOT $8 OR journalpost_id IN (SELECT journalpost_id FROM journalpost WHERE journalpost_id = $1))
    ON CONFLICT (journalpost_id) DO UPDATE SET (tema, enhet, endret_timestamp) = (excluded.tema, excluded.enhet, $2)
  ), open AS (
    INSERT INTO oppgave (oppgave_id, journalpost_id, status, oppgavetype, frist, tildelt_enhetsnr,
      opprettet_timestamp, endret_timestamp)
    SELECT id, journalpost_id, status, oppgavetype, "fristFerdigstillelse", "tildeltEnhetsnr", $2, $2
    FROM saved, jsonb_to_recordset($9)
      AS o (id bigint, status text, oppgavetype text, "fristFerdigstillelse" date, "tildeltEnhetsnr" text)
    ON CONFLICT (oppgave_id) DO UPDATE SET (journalpost_id, status, frist, tildelt_enhetsnr, endret_timestamp)
      = ($1, excluded.status, excluded.frist, excluded.tildelt_enhetsnr, $2)
  ), closed AS (
    DELETE FROM oppgave o USING saved WHERE o.journalpost_id = saved.journalpost_id AND oppgave_id <> ALL($10)
  )`,

  values(post, previous, { oppgaver = [] }) {
    const { jfr, ...state } = post;
    const openJfrs = oppgaver.filter(({ id }) => jfr.includes(id));
    return [
      JSON.stringify(state),
      isJournalpostMottatt(post) || isJournalpostStopped(post),
      isJournalpostTracked(post),
      isJournalpostTracked(previous),
      JSON.stringify(openJfrs, JFR_FIELDS),
      jfr,
    ];
  },
};

/** A post that has never been saved is loaded as a new one. */
export async function loadJournalpost(
  sql: Sql,
  id: string,
  clock: Clock,
): Promise<StoredRecipientState<JournalpostState>> {
  const { tilstand, version, hasRow, jfr } = onlyRow(
    await sql<{
      tilstand: Partial<JournalpostState> | null;
      version: number;
      hasRow: boolean;
      jfr: number[];
    }>(
      `SELECT tilstand, coalesce(versjon, 0) AS version,
         EXISTS (SELECT FROM journalpost WHERE journalpost_id = $1) AS "hasRow",
         to_jsonb(ARRAY(SELECT oppgave_id FROM oppgave WHERE journalpost_id = $1)) AS jfr
       FROM (SELECT) one LEFT JOIN journalpost_tilstand ON journalpost_id = $1`,
      [id],
    ),
  );
  const state = withTrackingFromTableRow(
    { ...newJournalpostState(id as JournalpostId), ...tilstand, jfr },
    hasRow,
  );
  return new StoredRecipientState(sql, clock, STORAGE, { id, state, version });
}

/** When each of these posts was journalført, for each oppgave on which we have entered it. */
export async function loadNotedDocumentFilingTimes(
  sql: Sql,
  ids: string[],
): Promise<NotedDocumentFilingTimes> {
  const rows = await sql<{ id: string; enteredOn: JournalpostState['enteredOn'] | null }>(
    `SELECT journalpost_id AS id, tilstand->'enteredOn' AS "enteredOn" FROM journalpost_tilstand WHERE journalpost_id = ANY($1)`,
    [ids],
  );
  return new Map(rows.map(({ id, enteredOn }) => [id, enteredOn ?? {}]));
}

/** Forgets posts that have been finished for 30 days, and returns how many. */
export async function purgeJournalposter(sql: Sql, now: Date, limit: number): Promise<number> {
  const hasNoJfr = 'NOT EXISTS (SELECT FROM oppgave WHERE journalpost_id = t.journalpost_id)';
  return (
    await sql(`${deleteFinishedRecipientsSql(TABLES_BY_RECIPIENT_KIND.journalpost, hasNoJfr)} RETURNING 1`, [
      now,
      limit,
    ])
  ).length;
}
