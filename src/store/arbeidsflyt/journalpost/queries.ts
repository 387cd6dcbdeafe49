import { z } from 'zod';
import type { Page, Sql } from '../../database';
import { listRecipients, type Paging, progress, type ProgressFilter } from '../list';
import { TABLES } from '../tables';

/** A post without its gjelder. */
export const postSummary = z.object({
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
  ...progress.shape,
});

export type PostSummary = z.infer<typeof postSummary>;

export interface PostFilter extends ProgressFilter {
  journalpostId?: string;
  /** Only posts whose gjelder has one of these idents. */
  identer?: string[];
  oppgaveId?: number;
  sporet?: boolean;
  doble?: boolean;
  utenJfr?: boolean;
}

export const IS_STOPPED = "tilstand #>> '{state,is}' IN ('stoppedByDrift', 'stoppedByFagpost')";
const IS_TRACKED = 'journalpost_id IN (SELECT journalpost_id FROM journalpost)';
export const WITH_SEVERAL_JFRS =
  'SELECT journalpost_id FROM oppgave GROUP BY journalpost_id HAVING count(*) > 1';
export const WITHOUT_JFR = `SELECT journalpost_id FROM journalpost j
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
  AND ($8::boolean IS NULL OR (journalpost_id IN (${WITH_SEVERAL_JFRS})) = $8)
  AND ($9::boolean IS NULL OR (journalpost_id IN (${WITHOUT_JFR})) = $9)
  AND ($10::text[] IS NULL OR coalesce(tilstand #>> '{gjelder,fnr}', tilstand #>> '{gjelder,aktoerId}') = ANY($10))`;

const COLUMNS = `journalpost_id AS "journalpostId", tilstand->>'status' AS status, tilstand->>'tema' AS tema,
  tilstand->>'enhet' AS enhet, ${IS_TRACKED} AS sporet, ${IS_STOPPED} AS stoppet,
  tilstand->'gjenopprettinger' AS gjenopprettinger,
  to_jsonb(ARRAY(
    SELECT jsonb_build_object('oppgaveId', oppgave_id, 'status', status, 'oppgavetype', oppgavetype,
      'enhet', tildelt_enhetsnr, 'frist', frist)
    FROM oppgave WHERE journalpost_id = t.journalpost_id ORDER BY oppgave_id)) AS oppgaver`;

export function listPosts(sql: Sql, filter: PostFilter, paging: Paging): Promise<Page<PostSummary>> {
  const { journalpostId, oppgaveId, sporet, doble, utenJfr, identer } = filter;
  const values = [journalpostId, oppgaveId, sporet, doble, utenJfr, identer];
  const listing = { tables: TABLES.journalpost, columns: COLUMNS, condition: CONDITION, values };
  return listRecipients<PostSummary>(sql, listing, filter, paging);
}
