import { withoutUnneededIdents } from '../../../domain/arbeidsflyt/behandling/transitions';
import {
  type BehandlingState,
  isBehandlingFinished,
  isBehandlingStopped,
  childIdentsInBehandling,
  sakerInBehandling,
  EMPTY_BEHANDLING_STATE,
  type SoknadPartInSak,
} from '../../../domain/arbeidsflyt/behandling/state';
import type { Sql } from '../../database';
import { type LoadRecipientState, type RecipientStateStorage, StoredRecipientState } from '../stored';

/** What a behandling can be found by. */
const keywordsOf = (behandling: BehandlingState): string[] => [
  ...sakerInBehandling(behandling).map((sak) => `sak-${sak}`),
  ...childIdentsInBehandling(behandling).map((ident) => `ident-${ident}`),
  ...Object.keys(behandling.oppgaver).map((id) => `oppgave-${id}`),
];

const STORAGE: RecipientStateStorage<BehandlingState> = {
  queries: `saved AS (
    UPDATE behandling SET tilstand = $5, versjon = $4 + 1, stikkord = $6, stoppet = $7,
      ferdig_siden = CASE WHEN $8 THEN coalesce(ferdig_siden, $2) END
    WHERE mottaker = $1 AND versjon = $4 RETURNING mottaker
  )`,

  values(behandling) {
    const kept = withoutUnneededIdents(behandling);
    return [JSON.stringify(kept), keywordsOf(kept), isBehandlingStopped(kept), isBehandlingFinished(kept)];
  },
};

/** The parts of every behandling that concerns this sak, also those in its other saker. */
export async function findSoknadPartsRelatedToSak(sql: Sql, sak: string): Promise<SoknadPartInSak[]> {
  const query = "SELECT tilstand->'deler' AS parts FROM behandling WHERE stikkord @> ARRAY['sak-' || $1]";
  const rows = await sql<{ parts: BehandlingState['deler'] }>(query, [sak]);
  return rows.flatMap(({ parts }) => Object.values(parts));
}

/** Null if no recipient has that name, as when it has been joined with another. */
export const loadBehandling: LoadRecipientState<BehandlingState> = async (sql, id, clock) => {
  const query = 'SELECT tilstand, versjon FROM behandling WHERE mottaker = $1';
  const [row] = await sql<{ tilstand: Partial<BehandlingState>; versjon: number }>(query, [id]);
  if (!row) return null;
  return new StoredRecipientState(sql, clock, STORAGE, {
    id,
    state: { ...EMPTY_BEHANDLING_STATE, ...row.tilstand },
    version: row.versjon,
  });
};
