import pMap from 'p-map';
import type { OppgaveSearch } from '../../../clients/arbeidsflyt/oppgave';
import { transfersToFollow } from '../../../domain/arbeidsflyt/behandling/following';
import { hasMessageInPass, type Occasion } from '../../../domain/arbeidsflyt/behandling/part';
import { SOKNAD_TEMAER } from '../../../domain/arbeidsflyt/behandling/soknadsoppgave';
import {
  type Behandling,
  entriesById,
  hasOpenOppgave,
  isInProgress,
  needsWatching,
  sakerIn,
} from '../../../domain/arbeidsflyt/behandling/state';
import { noteOppgaveEvent, noteReading } from '../../../domain/arbeidsflyt/behandling/transitions';
import type { Oppgave } from '../../../domain/arbeidsflyt/shared/oppgave';
import type { Instant } from '../../../domain/arbeidsflyt/shared/time';
import { underWay } from '../../../store/arbeidsflyt/inbox';
import { CONCURRENT_READS, type Dependencies } from '../dependencies';

export interface BehandlingRead {
  /** With the oppgaver noted. */
  behandling: Behandling;
  oppgaver: Oppgave[];
}

interface Wanted {
  occasion: Occasion;
  /** The oppgaver that a message names. */
  named: number[];
  /** A message may have been acted on, and its oppgave closed, without our having a record of it. */
  mayBeHandled: boolean;
  unknownUntil: Instant;
}

/** How many saker one search names, and how many parts are looked up side by side. */
const BATCH_SIZE = 10;

export const inBatches = <T>(all: T[]): T[][] =>
  Array.from({ length: Math.ceil(all.length / BATCH_SIZE) }, (_, i) =>
    all.slice(i * BATCH_SIZE, (i + 1) * BATCH_SIZE),
  );

const inSaker = (saker: string[]): OppgaveSearch[] =>
  inBatches(saker).map((saksreferanse) => ({ saksreferanse }));
const withMetadata = (key: string, id: number): OppgaveSearch => ({
  metadatanokkel: [key],
  metadataverdi: [String(id)],
});

/** The open oppgaver on a behandling's saker, and the others that a decision can depend on. */
export async function read(
  { db, oppgaver: api, clock }: Dependencies,
  before: Behandling,
  { occasion, named, mayBeHandled, unknownUntil }: Wanted,
): Promise<BehandlingRead> {
  let behandling = before;
  const found = new Map<number, Oppgave>();
  async function add<T>(wanted: T[], fetch: (one: T) => Promise<Oppgave[] | Oppgave | null>): Promise<void> {
    const fetched = (await pMap(wanted, fetch, { concurrency: CONCURRENT_READS })).flatMap(
      (hits) => hits ?? [],
    );
    for (const oppgave of fetched) {
      found.set(oppgave.id, oppgave);
      behandling = noteReading(behandling, oppgave, clock());
    }
    const ours = fetched.map(({ id }) => id).filter((id) => id in behandling.oppgaver);
    behandling = (await underWay(db.sql, ours)).reduce(noteOppgaveEvent, behandling);
  }
  const search = (query: OppgaveSearch[], statuskategori?: 'AVSLUTTET'): Promise<void> =>
    add(query, (one) => api.search({ tema: SOKNAD_TEMAER, ...one }, statuskategori));

  const saker = sakerIn(before);
  const parts = Object.values(before.deler);
  // A message without lines names no sak.
  const withoutSak = entriesById(before.soknader).filter(
    ([id, soknad]) => hasMessageInPass(soknad, occasion) && !parts.some(({ soknadsid }) => soknadsid === id),
  );
  await search([...inSaker(saker), ...withoutSak.map(([id]) => withMetadata('SOKNAD_ID', id))]);

  // Fetching by id also covers a search that lags behind a creation.
  const unsettled = entriesById(before.oppgaver).flatMap(([id, known]) => (needsWatching(known) ? id : []));
  await add(
    [...new Set([...named, ...unsettled])].filter((id) => !found.has(id)),
    (id) => api.get(id),
  );
  await search(inSaker(sakerIn(behandling).filter((sak) => !saker.includes(sak))));

  const missing = Object.values(behandling.deler).filter(
    (part) => isInProgress(behandling, part) && !hasOpenOppgave(behandling, part),
  );
  const uncertain = missing.filter(
    (part) => occasion.synkroniser || (mayBeHandled && hasMessageInPass(part, occasion)),
  );
  await search(inSaker([...new Set(uncertain.map(({ sak }) => sak))]), 'AVSLUTTET');

  // Those that are to follow a transfer may lie in saker that we do not know of.
  const transferred = transfersToFollow(behandling, [...found.values()], unknownUntil).keys();
  await search([...transferred].map((id) => withMetadata('BEHANDLING_ID', id)));
  return { behandling, oppgaver: [...found.values()] };
}
