import { z } from 'zod';
import {
  type Behandling,
  partOfOppgave,
  isInProgress,
  entriesById,
  EMPTY_BEHANDLING,
} from '../../../domain/arbeidsflyt/behandling/state';
import type { Page, Sql } from '../../database';
import { listRecipients, type Paging, progress, type ProgressFilter } from '../list';
import { TABLES } from '../tables';

/** A behandling without its people. */
export const behandlingSummary = z.object({
  id: z.string().meta({ description: 'behandling-n or soknad-n, after what it was first known by' }),
  behandlingsider: z.array(z.int()),
  ferdig: z.boolean().meta({ description: 'It has no open oppgave, and is not stopped' }),
  stoppet: z.boolean(),
  soknader: z.array(
    z.object({
      soknadsid: z.int(),
      underArbeid: z.boolean(),
      saker: z.array(z.string()),
      oppgaver: z.array(
        z.object({ oppgaveId: z.int(), sak: z.string(), enhet: z.string().nullable(), aapen: z.boolean() }),
      ),
    }),
  ),
  ...progress.shape,
});

export type BehandlingSummary = z.infer<typeof behandlingSummary>;

export interface BehandlingFilter extends ProgressFilter {
  /** It has all of these keys. */
  keys?: string[];
  sak?: string;
  oppgaveId?: number;
  /** One of these is on a line that needs an oppgave. */
  identer?: string[];
  ferdig?: boolean;
  stoppet?: boolean;
}

function soknaderIn(behandling: Behandling): BehandlingSummary['soknader'] {
  return entriesById(behandling.soknader).map(([soknadsid]) => {
    const deler = Object.values(behandling.deler).filter((del) => del.soknadsid === soknadsid);
    return {
      soknadsid,
      underArbeid: deler.some((del) => isInProgress(behandling, del)),
      saker: deler.map(({ sak }) => sak),
      oppgaver: entriesById(behandling.oppgaver).flatMap(([oppgaveId, { enhet = null, aapen = false }]) => {
        const del = partOfOppgave(behandling, oppgaveId);
        return del?.soknadsid === soknadsid ? { oppgaveId, sak: del.sak, enhet, aapen } : [];
      }),
    };
  });
}

// A "Behandle dokument" that it has closed is in its timeline alone.
const CONDITION = `($5::text[] IS NULL OR mottaker = ANY(ARRAY(SELECT mottaker FROM behandling_noekkel
    WHERE noekkel = ANY($5) GROUP BY mottaker HAVING count(*) = cardinality($5))))
  AND ($6::text IS NULL OR stikkord @> ARRAY['sak-' || $6])
  AND ($7::bigint IS NULL OR mottaker = ANY(ARRAY(SELECT mottaker FROM behandling WHERE stikkord @> ARRAY['oppgave-' || $7]
    UNION SELECT mottaker FROM behandling_tidslinje WHERE oppgave_id = $7)))
  AND ($8::text[] IS NULL OR stikkord && $8)
  AND ($9::boolean IS NULL OR (ferdig_siden IS NOT NULL) = $9)
  AND ($10::boolean IS NULL OR stoppet = $10)`;

const COLUMNS = 'mottaker AS id, tilstand, ferdig_siden IS NOT NULL AS ferdig, stoppet';

type Row = Pick<BehandlingSummary, 'id' | 'ferdig' | 'stoppet'> & { tilstand: Partial<Behandling> };

export async function listBehandlinger(
  sql: Sql,
  filter: BehandlingFilter,
  paging: Paging,
): Promise<Page<BehandlingSummary>> {
  const { keys, sak, oppgaveId, identer, ferdig, stoppet } = filter;
  const values = [keys, sak, oppgaveId, identer?.map((ident) => `ident-${ident}`), ferdig, stoppet];
  const listing = { tables: TABLES.behandling, columns: COLUMNS, condition: CONDITION, values };
  const { items: rows, total } = await listRecipients<Row>(sql, listing, filter, paging);
  const items = rows.map(({ tilstand, ...row }) => {
    const behandling = { ...EMPTY_BEHANDLING, ...tilstand };
    return {
      ...row,
      behandlingsider: Object.keys(behandling.felles).map(Number),
      soknader: soknaderIn(behandling),
    };
  });
  return { items, total };
}

/** For those of the oppgaver that exactly one behandling knows: that behandling. */
export async function behandlingerWith(sql: Sql, oppgaveIds: number[]): Promise<Map<number, string>> {
  if (oppgaveIds.length === 0) return new Map();
  const rows = await sql<{ id: number; recipient: string }>(
    `SELECT id, min(mottaker) AS recipient FROM (SELECT DISTINCT unnest($1::bigint[]) AS id) ids
     JOIN behandling ON stikkord @> ARRAY['oppgave-' || id] GROUP BY id HAVING count(*) = 1`,
    [oppgaveIds],
  );
  return new Map(rows.map(({ id, recipient }) => [id, recipient]));
}
