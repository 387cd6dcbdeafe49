import pMap from 'p-map';
import type { OppgaveSearchParams } from '../../../clients/arbeidsflyt/oppgave';
import { enhetTransfersToFollow } from '../../../domain/arbeidsflyt/behandling/following';
import { hasMessageInPass, type BehandlingPassTrigger } from '../../../domain/arbeidsflyt/behandling/part';
import { SOKNAD_TEMAER } from '../../../domain/arbeidsflyt/behandling/soknadsoppgave';
import {
  type BehandlingState,
  entriesWithNumericKeys,
  soknadPartHasOpenOppgave,
  isSoknadPartInProgress,
  isOppgaveOpenOrUnsettled,
  sakerInBehandling,
} from '../../../domain/arbeidsflyt/behandling/state';
import {
  recordOppgaveEventInBehandling,
  recordReadOppgaveInBehandling,
} from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Oppgave } from '../../../domain/arbeidsflyt/common/oppgave';
import type { EpochMillis } from '../../../domain/arbeidsflyt/common/time';
import { findUnroutedOppgaveEvents } from '../../../store/arbeidsflyt/inbox';
import { MAX_CONCURRENT_OPPGAVE_READS, type RecipientDependencies } from '../dependencies';

export interface BehandlingWithOppgaver {
  /** With the oppgaver noted. */
  behandling: BehandlingState;
  oppgaver: Oppgave[];
}

interface Wanted {
  occasion: BehandlingPassTrigger;
  /** The oppgaver that a message names. */
  named: number[];
  /** A message may have been acted on, and its oppgave closed, without our having a record of it. */
  mayBeHandled: boolean;
  unknownUntil: EpochMillis;
}

/** How many saker one search names, and how many parts are looked up side by side. */
const BATCH_SIZE = 10;

export const splitIntoBatches = <T>(all: T[]): T[][] =>
  Array.from({ length: Math.ceil(all.length / BATCH_SIZE) }, (_, i) =>
    all.slice(i * BATCH_SIZE, (i + 1) * BATCH_SIZE),
  );

const inSaker = (saker: string[]): OppgaveSearchParams[] =>
  splitIntoBatches(saker).map((saksreferanse) => ({ saksreferanse }));
const withMetadata = (key: string, id: number): OppgaveSearchParams => ({
  metadatanokkel: [key],
  metadataverdi: [String(id)],
});

/** The open oppgaver on a behandling's saker, and the others that a decision can depend on. */
export async function readBehandlingOppgaver(
  { db, oppgaver: api, clock }: RecipientDependencies,
  before: BehandlingState,
  { occasion, named, mayBeHandled, unknownUntil }: Wanted,
): Promise<BehandlingWithOppgaver> {
  let behandling = before;
  const found = new Map<number, Oppgave>();
  async function add<T>(wanted: T[], fetch: (one: T) => Promise<Oppgave[] | Oppgave | null>): Promise<void> {
    const fetched = (await pMap(wanted, fetch, { concurrency: MAX_CONCURRENT_OPPGAVE_READS })).flatMap(
      (hits) => hits ?? [],
    );
    for (const oppgave of fetched) {
      found.set(oppgave.id, oppgave);
      behandling = recordReadOppgaveInBehandling(behandling, oppgave, clock());
    }
    const ours = fetched.map(({ id }) => id).filter((id) => id in behandling.oppgaver);
    behandling = (await findUnroutedOppgaveEvents(db.sql, ours)).reduce(
      recordOppgaveEventInBehandling,
      behandling,
    );
  }
  const search = (query: OppgaveSearchParams[], statuskategori?: 'AVSLUTTET'): Promise<void> =>
    add(query, (one) => api.search({ tema: SOKNAD_TEMAER, ...one }, statuskategori));

  const saker = sakerInBehandling(before);
  const parts = Object.values(before.deler);
  // A message without lines names no sak.
  const withoutSak = entriesWithNumericKeys(before.soknader).filter(
    ([id, soknad]) => hasMessageInPass(soknad, occasion) && !parts.some(({ soknadsid }) => soknadsid === id),
  );
  await search([...inSaker(saker), ...withoutSak.map(([id]) => withMetadata('SOKNAD_ID', id))]);

  // Fetching by id also covers a search that lags behind a creation.
  const unsettled = entriesWithNumericKeys(before.oppgaver).flatMap(([id, known]) =>
    isOppgaveOpenOrUnsettled(known) ? id : [],
  );
  await add(
    [...new Set([...named, ...unsettled])].filter((id) => !found.has(id)),
    (id) => api.get(id),
  );
  await search(inSaker(sakerInBehandling(behandling).filter((sak) => !saker.includes(sak))));

  const missing = Object.values(behandling.deler).filter(
    (part) => isSoknadPartInProgress(behandling, part) && !soknadPartHasOpenOppgave(behandling, part),
  );
  const uncertain = missing.filter(
    (part) => occasion.synkroniser || (mayBeHandled && hasMessageInPass(part, occasion)),
  );
  await search(inSaker([...new Set(uncertain.map(({ sak }) => sak))]), 'AVSLUTTET');

  // Those that are to follow a transfer may lie in saker that we do not know of.
  const transferred = enhetTransfersToFollow(behandling, [...found.values()], unknownUntil).keys();
  await search([...transferred].map((id) => withMetadata('BEHANDLING_ID', id)));
  return { behandling, oppgaver: [...found.values()] };
}
