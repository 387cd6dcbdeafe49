import pMap from 'p-map';
import type { Soek } from '../../../clients/arbeidsflyt/oppgave';
import { transfersToFollow } from '../../../domain/arbeidsflyt/behandling/moves';
import { hasMessageInPass, type Occasion } from '../../../domain/arbeidsflyt/behandling/reconcile';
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
  anledning: Occasion;
  /** The oppgaver that a message names. */
  named: number[];
  /** A message may have been acted on, and its oppgave closed, without our having a record of it. */
  kanskjeGjort: boolean;
  ukjentTil: Instant;
}

const inSak = (sak: string): Soek => ({ saksreferanse: [sak] });
const withMetadata = (noekkel: string, id: number): Soek => ({
  metadatanokkel: [noekkel],
  metadataverdi: [String(id)],
});

/** The open oppgaver on a behandling's saker, and the others that a decision can depend on. */
export async function read(
  { db, oppgaver: api, clock }: Dependencies,
  before: Behandling,
  { anledning, named, kanskjeGjort, ukjentTil }: Wanted,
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
  const search = (soek: Soek[], statuskategori?: 'AVSLUTTET'): Promise<void> =>
    add(soek, (one) => api.soek({ tema: SOKNAD_TEMAER, ...one }, statuskategori));

  const saker = sakerIn(before);
  const deler = Object.values(before.deler);
  // A message without lines names no sak.
  const utenSak = entriesById(before.soknader).filter(
    ([id, soknad]) => hasMessageInPass(soknad, anledning) && !deler.some(({ soknadsid }) => soknadsid === id),
  );
  await search([...saker.map(inSak), ...utenSak.map(([id]) => withMetadata('SOKNAD_ID', id))]);

  // Fetching by id also covers a search that lags behind a creation.
  const unsettled = entriesById(before.oppgaver).flatMap(([id, kjent]) => (needsWatching(kjent) ? id : []));
  await add(
    [...new Set([...named, ...unsettled])].filter((id) => !found.has(id)),
    (id) => api.hent(id),
  );
  await search(
    sakerIn(behandling)
      .filter((sak) => !saker.includes(sak))
      .map(inSak),
  );

  const mangler = Object.values(behandling.deler).filter(
    (del) => isInProgress(behandling, del) && !hasOpenOppgave(behandling, del),
  );
  const usikre = mangler.filter(
    (del) => anledning.synkroniser || (kanskjeGjort && hasMessageInPass(del, anledning)),
  );
  await search([...new Set(usikre.map(({ sak }) => sak))].map(inSak), 'AVSLUTTET');

  // Those that are to follow a transfer may lie in saker that we do not know of.
  const overfoerte = transfersToFollow(behandling, [...found.values()], ukjentTil).keys();
  await search([...overfoerte].map((id) => withMetadata('BEHANDLING_ID', id)));
  return { behandling, oppgaver: [...found.values()] };
}
