import { z } from 'zod';
import {
  type BehandlingState,
  soknadPartOfOppgave,
  isSoknadPartInProgress,
  entriesWithNumericKeys,
  EMPTY_BEHANDLING_STATE,
} from '../../../domain/arbeidsflyt/behandling/state';
import type { ResultPage, Sql } from '../../database';
import {
  listRecipients,
  type RecipientCursorAndLimit,
  recipientProgressSchema,
  type RecipientProgressFilter,
} from '../list';
import { TABLES_BY_RECIPIENT_KIND } from '../tables';

/** A behandling without its people. */
export const behandlingSummarySchema = z.object({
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
  ...recipientProgressSchema.shape,
});

export type BehandlingSummary = z.infer<typeof behandlingSummarySchema>;

export interface BehandlingFilter extends RecipientProgressFilter {
  /** It has all of these keys. */
  keys?: string[];
  sak?: string;
  oppgaveId?: number;
  /** One of these is on a line that needs an oppgave. */
  identer?: string[];
  ferdig?: boolean;
  stoppet?: boolean;
}

function soknaderIn(behandling: BehandlingState): BehandlingSummary['soknader'] {
  return entriesWithNumericKeys(behandling.soknader).map(([soknadsid]) => {
    const deler = Object.values(behandling.deler).filter((del) => del.soknadsid === soknadsid);
    return {
      soknadsid,
      underArbeid: deler.some((del) => isSoknadPartInProgress(behandling, del)),
      saker: deler.map(({ sak }) => sak),
      oppgaver: entriesWithNumericKeys(behandling.oppgaver).flatMap(
        ([oppgaveId, { enhet = null, aapen = false }]) => {
          const del = soknadPartOfOppgave(behandling, oppgaveId);
          return del?.soknadsid === soknadsid ? { oppgaveId, sak: del.sak, enhet, aapen } : [];
        },
      ),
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

type Row = Pick<BehandlingSummary, 'id' | 'ferdig' | 'stoppet'> & { tilstand: Partial<BehandlingState> };

export async function listBehandlinger(
  sql: Sql,
  filter: BehandlingFilter,
  paging: RecipientCursorAndLimit,
): Promise<ResultPage<BehandlingSummary>> {
  const { keys, sak, oppgaveId, identer, ferdig, stoppet } = filter;
  const values = [keys, sak, oppgaveId, identer?.map((ident) => `ident-${ident}`), ferdig, stoppet];
  const listing = {
    tables: TABLES_BY_RECIPIENT_KIND.behandling,
    columns: COLUMNS,
    condition: CONDITION,
    values,
  };
  const { items: rows, total } = await listRecipients<Row>(sql, listing, filter, paging);
  const items = rows.map(({ tilstand, ...row }) => {
    const behandling = { ...EMPTY_BEHANDLING_STATE, ...tilstand };
    return {
      ...row,
      behandlingsider: Object.keys(behandling.felles).map(Number),
      soknader: soknaderIn(behandling),
    };
  });
  return { items, total };
}

/** For those of the oppgaver that exactly one behandling knows: that behandling. */
export async function findBehandlingerByOppgaveIds(
  sql: Sql,
  oppgaveIds: number[],
): Promise<Map<number, string>> {
  if (oppgaveIds.length === 0) return new Map();
  const rows = await sql<{ id: number; recipient: string }>(
    `SELECT id, min(mottaker) AS recipient FROM (SELECT DISTINCT unnest($1::bigint[]) AS id) ids
     JOIN behandling ON stikkord @> ARRAY['oppgave-' || id] GROUP BY id HAVING count(*) = 1`,
    [oppgaveIds],
  );
  return new Map(rows.map(({ id, recipient }) => [id, recipient]));
}
