import { utenUnoedigeIdenter } from '../../../domain/arbeidsflyt/behandling/overganger';
import {
  type Behandling,
  erFerdigBehandlet,
  erStoppet,
  identerI,
  sakerI,
  TOM,
} from '../../../domain/arbeidsflyt/behandling/tilstand';
import { type Load, type Storage, Stored } from '../stored';

/** What a behandling can be found by. */
const keywordsOf = (behandling: Behandling): string[] => [
  ...sakerI(behandling).map((sak) => `sak-${sak}`),
  ...identerI(behandling).map((ident) => `ident-${ident}`),
  ...Object.keys(behandling.oppgaver).map((id) => `oppgave-${id}`),
];

const STORAGE: Storage<Behandling> = {
  queries: `saved AS (
    UPDATE behandling SET tilstand = $5, versjon = $4 + 1, stikkord = $6, stoppet = $7,
      ferdig_siden = CASE WHEN $8 THEN coalesce(ferdig_siden, $2) END
    WHERE mottaker = $1 AND versjon = $4 RETURNING mottaker
  )`,

  values(behandling) {
    const kept = utenUnoedigeIdenter(behandling);
    return [JSON.stringify(kept), keywordsOf(kept), erStoppet(kept), erFerdigBehandlet(kept)];
  },
};

/** Null if no recipient has that name, as when it has been joined with another. */
export const loadBehandling: Load<Behandling> = async (sql, id, clock) => {
  const query = 'SELECT tilstand, versjon FROM behandling WHERE mottaker = $1';
  const [row] = await sql<{ tilstand: Partial<Behandling>; versjon: number }>(query, [id]);
  if (!row) return null;
  return new Stored(sql, clock, STORAGE, { id, state: { ...TOM, ...row.tilstand }, version: row.versjon });
};
