// The recipient of events about an oppgave. They go on to its journalpost or behandling, or are dealt with here.

import { noSuchOppgave } from '../../clients/arbeidsflyt/oppgave';
import { DRIFT_BA_OM_DET, kopiAv, uuidForKopi } from '../../domain/arbeidsflyt/behandling/kopi';
import { erSoknadsoppgave, noeklerPaa, referanser } from '../../domain/arbeidsflyt/behandling/soknadsoppgave';
import { delFor } from '../../domain/arbeidsflyt/behandling/tilstand';
import { endringUtenPost, erJfrEllerVur } from '../../domain/arbeidsflyt/endring';
import { type Historikk, medHendelse, medLesing } from '../../domain/arbeidsflyt/historikk';
import { kandidater, lesId, postForOppgave } from '../../domain/arbeidsflyt/journalpost-id';
import type { OppgaveMelding } from '../../domain/arbeidsflyt/melding';
import { erAapen, type Oppgave } from '../../domain/arbeidsflyt/oppgave';
import { erBidrag } from '../../domain/arbeidsflyt/post';
import { claim, ownersOfKeys } from '../../store/arbeidsflyt/behandling/owners';
import { loadBehandling } from '../../store/arbeidsflyt/behandling/stored';
import { enqueue, underWay } from '../../store/arbeidsflyt/inbox';
import { knownPosts, ownersOf } from '../../store/arbeidsflyt/journalpost/owners';
import { type Dependencies, newContext } from './dependencies';
import { untilNoConflict } from './engine/outlet';
import {
  type Acted,
  oppgaveMeldinger,
  type Pass,
  type Recipient,
  type RecipientKind,
} from './engine/recipient';

export const oppgaveIdOf = (mottaker: string): number => Number(mottaker.replace(/\D/g, ''));

export const oppgaverUtenPost = (dependencies: Dependencies): RecipientKind => ({
  load: (mottaker) => Promise.resolve(recipient(dependencies, oppgaveIdOf(mottaker))),
});

const asksForCopy = (messages: Pass['messages']): boolean =>
  messages.some(({ melding }) => melding.kind === 'gjenopprett');

/** It has no state but the oppgave itself. */
function recipient(dependencies: Dependencies, id: number): Recipient {
  let oppgave: Oppgave;
  async function read(): Promise<void> {
    const found = await dependencies.oppgaver.hent(id);
    if (!found) throw noSuchOppgave(id);
    oppgave = found;
  }
  return {
    async merge(messages) {
      await read();
      const meldinger = oppgaveMeldinger(messages);
      // Only a søknad has a say in a copy. The oppgave is closed and no JFR, so its events mean nothing to others.
      if (asksForCopy(messages))
        return (await hasSoknad(dependencies, oppgave))
          ? findBehandling(dependencies, oppgave, [])
          : undefined;
      return (
        (await findPost(dependencies, oppgave, meldinger)) ?? findBehandling(dependencies, oppgave, meldinger)
      );
    },
    act: (pass) =>
      untilNoConflict(async () => {
        const result = await decideAndWrite(dependencies, oppgave, pass);
        if (result === 'conflict') await read();
        return result;
      }),
  };
}

async function findPost(
  { db, clock }: Dependencies,
  { id, tema, journalpostId = '' }: Oppgave,
  meldinger: OppgaveMelding[],
): Promise<string | undefined> {
  const owner = (await ownersOf(db.sql, [id])).get(id)?.post;
  // Under another tema it matters only if it has been Bidrag's JFR.
  const matters = erBidrag(tema) || owner !== undefined || meldinger.some(({ varJfr }) => varJfr);
  const named = matters ? lesId(journalpostId) : null;
  const post = named && postForOppgave(named, await knownPosts(db.sql, kandidater(named)), owner);
  if (owner && owner !== post) {
    // The post that has lost its JFR must hear of it too.
    const copies = meldinger.map((melding) => ({ mottaker: owner, melding }));
    await enqueue(db.sql, copies, clock());
  }
  return post ?? undefined;
}

/** One that names only a behandling has a søknad if that behandling counts it as one's. */
async function hasSoknad({ db, clock }: Dependencies, oppgave: Oppgave): Promise<boolean> {
  if (referanser(oppgave).soknadsid) return true;
  const [eier] = (await ownersOfKeys(db.sql, noeklerPaa(oppgave))).values();
  const stored = eier ? await loadBehandling(db.sql, eier, clock) : null;
  return stored !== null && delFor(stored.state, oppgave.id) !== undefined;
}

async function findBehandling(
  dependencies: Dependencies,
  oppgave: Oppgave,
  meldinger: OppgaveMelding[],
): Promise<string | undefined> {
  // The rules for a new JFR or VUR hold whatever its metadata says.
  const erNyJfrEllerVur = erJfrEllerVur(oppgave) && meldinger.some(({ opprettet }) => opprettet);
  if (!dependencies.soknader || !erSoknadsoppgave(oppgave) || erNyJfrEllerVur) return undefined;
  return (await claim(dependencies, [noeklerPaa(oppgave)]))[0];
}

async function gjenopprett(dependencies: Dependencies, oppgave: Oppgave, { outlet }: Pass): Promise<Acted> {
  const kopi = await kopiAv(oppgave, { hvorfor: DRIFT_BA_OM_DET }, newContext(dependencies));
  const answer = await outlet.opprett(kopi, uuidForKopi(oppgave.id));
  return answer.is === 'refused' ? { failure: answer.error } : {};
}

async function decideAndWrite(
  dependencies: Dependencies,
  oppgave: Oppgave,
  pass: Pass,
): Promise<Acted | 'conflict'> {
  const { messages, outlet } = pass;
  if (asksForCopy(messages)) return gjenopprett(dependencies, oppgave, pass);
  if (!erAapen(oppgave)) return {};
  const context = newContext(dependencies);
  const meldinger = oppgaveMeldinger(messages);
  const told = [...meldinger, ...(await underWay(dependencies.db.sql, [oppgave.id]))]
    .flatMap(({ sett }) => sett ?? [])
    .reduce<Historikk>(medHendelse, []);
  const historikk = medLesing(told, oppgave, context.now);

  const { patch, grunn } = await endringUtenPost({ oppgave, historikk, meldinger, gjenstaar: {} }, context);
  const answer = patch && (await outlet.endre({ patch, grunn }));
  if (answer?.is === 'conflict') return 'conflict';
  return answer?.is === 'refused' ? { failure: answer.error } : {};
}
