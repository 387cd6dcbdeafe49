import { z } from 'zod';
import type { ResultPage, Sql } from '../../database';
import {
  listRecipients,
  type RecipientCursorAndLimit,
  recipientProgressSchema,
  type RecipientProgressFilter,
} from '../list';
import { TABLES_BY_RECIPIENT_KIND } from '../tables';

/** A post without its gjelder. */
export const journalpostSummarySchema = z.object({
  journalpostId: z.string(),
  status: z.string().nullable(),
  tema: z.string().nullable(),
  enhet: z.string().nullable(),
  sporet: z.boolean().meta({ description: 'It has a row in journalpost, so it must have a JFR' }),
  stoppet: z.boolean(),
  gjenopprettinger: z.int(),
  oppgaver: z.array(
    z.object({
      oppgaveId: z.int(),
      status: z.string(),
      oppgavetype: z.string(),
      enhet: z.string().nullable(),
      frist: z.string().nullable(),
    }),
  ),
  ...recipientProgressSchema.shape,
});

export type JournalpostSummary = z.infer<typeof journalpostSummarySchema>;

export interface JournalpostListFilter extends RecipientProgressFilter {
  journalpostId?: string;
  /** Only posts whose gjelder has one of these idents. */
  identer?: string[];
  oppgaveId?: number;
  sporet?: boolean;
  doble?: boolean;
  utenJfr?: boolean;
}

export const IS_JOURNALPOST_STOPPED_SQL =
  "tilstand #>> '{state,is}' IN ('stoppedByDrift', 'stoppedByFagpost')";
const IS_TRACKED = 'journalpost_id IN (SELECT journalpost_id FROM journalpost)';
export const POSTS_WITH_SEVERAL_JFRS_SQL =
  'SELECT journalpost_id FROM oppgave GROUP BY journalpost_id HAVING count(*) > 1';
export const POSTS_WITHOUT_JFR_SQL = `SELECT journalpost_id FROM journalpost j
  WHERE NOT EXISTS (SELECT FROM oppgave WHERE journalpost_id = j.journalpost_id)`;

/** An oppgave that we have only heard of is in its post's state alone. That has no index, so it is searched last. */
const WITH_OPPGAVE = `coalesce(
  (SELECT array_agg(journalpost_id) FROM (SELECT journalpost_id FROM oppgave WHERE oppgave_id = $6
    UNION SELECT journalpost_id FROM journalpost_tidslinje WHERE oppgave_id = $6) touched),
  ARRAY(SELECT journalpost_id FROM journalpost_tilstand WHERE tilstand->'historikk' ? $6::text
    UNION SELECT mottaker FROM innboks WHERE status <> 'FERDIG' AND melding->>'oppgaveId' = $6::text))`;

const CONDITION = `($5::text IS NULL OR journalpost_id = $5)
  AND ($6::bigint IS NULL OR journalpost_id = ANY(${WITH_OPPGAVE}))
  AND ($7::boolean IS NULL OR (${IS_TRACKED}) = $7)
  AND ($8::boolean IS NULL OR (journalpost_id IN (${POSTS_WITH_SEVERAL_JFRS_SQL})) = $8)
  AND ($9::boolean IS NULL OR (journalpost_id IN (${POSTS_WITHOUT_JFR_SQL})) = $9)
  AND ($10::text[] IS NULL OR coalesce(tilstand #>> '{gjelder,fnr}', tilstand #>> '{gjelder,aktoerId}') = ANY($10))`;

const COLUMNS = `journalpost_id AS "journalpostId", tilstand->>'status' AS status, tilstand->>'tema' AS tema,
  tilstand->>'enhet' AS enhet, ${IS_TRACKED} AS sporet, ${IS_JOURNALPOST_STOPPED_SQL} AS stoppet,
  tilstand->'gjenopprettinger' AS gjenopprettinger,
  to_jsonb(ARRAY(
    SELECT jsonb_build_object('oppgaveId', oppgave_id, 'status', status, 'oppgavetype', oppgavetype,
      'enhet', tildelt_enhetsnr, 'frist', frist)
    FROM oppgave WHERE journalpost_id = t.journalpost_id ORDER BY oppgave_id)) AS oppgaver`;

export function listJournalposter(
  sql: Sql,
  filter: JournalpostListFilter,
  paging: RecipientCursorAndLimit,
): Promise<ResultPage<JournalpostSummary>> {
  const { journalpostId, oppgaveId, sporet, doble, utenJfr, identer } = filter;
  const values = [journalpostId, oppgaveId, sporet, doble, utenJfr, identer];
  const listing = {
    tables: TABLES_BY_RECIPIENT_KIND.journalpost,
    columns: COLUMNS,
    condition: CONDITION,
    values,
  };
  return listRecipients<JournalpostSummary>(sql, listing, filter, paging);
}
