// How a behandling changes when its oppgaver are read or written, when bidrag-bbm answers, and when drift stops it.

import { NONE } from '../shared/history';
import type { OppgaveEvent } from '../shared/messages';
import { isClosed, type Oppgave } from '../shared/oppgave';
import { type Instant, LONG_AGO } from '../shared/time';
import { asOurCreation, withEvent, withReading, withRequest } from '../shared/versions';
import type { Creation, Ledger, Update } from '../shared/writes';
import type { SoknadInBbm } from './look-ups';
import { idsInMetadata, isSoknadsoppgave } from './soknadsoppgave';
import {
  type Behandling,
  entriesById,
  hasOpenOppgave,
  isInProgress,
  knownOppgave,
  type KnownOppgave,
  type MoveState,
  partKey,
  partOfOppgave,
  partsIn,
  type Soknad,
  soknadFor,
  type SoknadPart,
} from './state';

type PartId = Pick<SoknadPart, 'soknadsid' | 'sak'>;

export const withSoknad = (behandling: Behandling, id: number, fields: Soknad): Behandling => ({
  ...behandling,
  soknader: { ...behandling.soknader, [id]: { ...behandling.soknader[id], ...fields } },
});

export function withPart(
  behandling: Behandling,
  { soknadsid, sak }: PartId,
  fields: Partial<SoknadPart>,
): Behandling {
  const key = partKey({ soknadsid, sak });
  const before = behandling.deler[key] ?? { soknadsid, sak, linjer: [], tid: LONG_AGO };
  return { ...behandling, deler: { ...behandling.deler, [key]: { ...before, ...fields } } };
}

const withKnownOppgave = (behandling: Behandling, id: number, fields: Partial<KnownOppgave>): Behandling => ({
  ...behandling,
  oppgaver: { ...behandling.oppgaver, [id]: { ...knownOppgave(behandling, id), ...fields } },
});

export const withMoveState = (behandling: Behandling, id: number, fields: MoveState): Behandling => ({
  ...behandling,
  felles: { ...behandling.felles, [id]: { ...behandling.felles[id], ...fields } },
});

// No rule for søknader asks who an oppgave is about, so events and readings are noted without the person.

export function noteOppgaveEvent(
  behandling: Behandling,
  { oppgaveId, sett: shown }: OppgaveEvent,
): Behandling {
  if (!shown) return behandling;
  const version = { ...shown, person: NONE, fnr: undefined };
  return withKnownOppgave(behandling, oppgaveId, {
    historikk: withEvent(knownOppgave(behandling, oppgaveId).historikk, version),
  });
}

const withoutPerson = (oppgave: Oppgave): Oppgave => ({ ...oppgave, aktoerId: undefined, orgnr: undefined });

/**
 * The part that an oppgave belongs to. If the oppgave names only a behandling, we prefer a part in its sak whose line
 * names no søknad either, and otherwise take any part in that sak.
 */
function partIdFor(behandling: Behandling, oppgave: Oppgave): PartId | undefined {
  const { soknadsid, behandlingsid } = idsInMetadata(oppgave);
  const sak = oppgave.saksreferanse;
  if (!sak || !isSoknadsoppgave(oppgave)) return undefined;
  if (soknadsid) return soknadsid in behandling.soknader ? { soknadsid, sak } : undefined;
  const previous = partOfOppgave(behandling, oppgave.id);
  if (previous?.sak === sak) return previous;
  const possible = partsIn(behandling, behandlingsid).filter((part) => part.sak === sak);
  const withoutId = possible.filter(({ linjer }) => linjer.some((line) => !line.soknadsid));
  const lacking = withoutId.filter(
    (part) => isInProgress(behandling, part) && !hasOpenOppgave(behandling, part),
  );
  return withoutId.find(({ intended }) => intended) ?? lacking[0] ?? withoutId[0] ?? possible[0];
}

/** Notes an oppgave as it was read, if it concerns this recipient. One that has got a new tema or sak leaves its part. */
export function noteReading(before: Behandling, oppgave: Oppgave, now: Date): Behandling {
  const { id, tildeltEnhetsnr: enhet } = oppgave;
  const partId = partIdFor(before, oppgave);
  if (!partId && !(id in before.oppgaver) && !((idsInMetadata(oppgave).behandlingsid ?? 0) in before.felles))
    return before;
  const [key, previous, aapen] = [partId && partKey(partId), partOfOppgave(before, id), !isClosed(oppgave)];
  const known = knownOppgave(before, id);
  const history = withReading(known.historikk, withoutPerson(oppgave), now);

  // We may have asked for an oppgave for this part without getting an answer. If a new open one turns up, we stop
  // waiting. Nothing proves that it is ours, but it may be a copy that an operator asked for after the søknad had
  // ended. So it gets the request's `leaveOpen`, which keeps us from closing it.
  const awaited = key && aapen && !previous ? before.deler[key]?.intended : undefined;
  let behandling = partId ? withPart(before, partId, awaited ? { intended: undefined } : {}) : before;
  if (previous && partKey(previous) !== key)
    behandling = letGo(behandling, previous, history.at(-1)?.at ?? LONG_AGO);
  return withKnownOppgave(behandling, id, {
    historikk: history,
    del: key,
    enhet,
    aapen,
    avgjort: !aapen && known.avgjort,
    beholdes: awaited?.leaveOpen ?? known.beholdes,
  });
}

/** Once bidrag-bbm has said that a søknad has ended, a later answer undoes that only when drift has asked for it. */
export const noteBbmAnswer = (
  behandling: Behandling,
  id: number,
  answer: SoknadInBbm,
  { driftAsked, now }: { driftAsked: boolean; now: Date },
): Behandling =>
  withSoknad(behandling, id, {
    avsluttet: answer.avsluttet || (!driftAsked && soknadFor(behandling, id).avsluttet),
    venter: false,
    bbmAnsweredAt: now.getTime(),
  });

/** This oppgave's close needs nothing more. */
export const settleClose = (behandling: Behandling, id: number): Behandling =>
  withKnownOppgave(behandling, id, { avgjort: true });

/** The part has lost an oppgave that is not to come back. */
export const letGo = (behandling: Behandling, part: SoknadPart, lostAt: Instant): Behandling =>
  withPart(behandling, part, { sluppet: Math.max(part.sluppet ?? LONG_AGO, lostAt) });

export interface SoknadsoppgaveCreation extends Creation {
  part: SoknadPart;
  /** Drift wants this copy although its søknad has ended. */
  leaveOpen?: boolean;
}

export type BehandlingWrite = SoknadsoppgaveCreation | Update;

function adoptCreation(
  before: Behandling,
  { part, replaces, leaveOpen }: SoknadsoppgaveCreation,
  { id }: Oppgave,
): Behandling {
  const { historikk, beholdes } = knownOppgave(before, id);
  const behandling = withKnownOppgave(withPart(before, part, { intended: undefined, sistLaget: id }), id, {
    historikk: asOurCreation(historikk),
    beholdes: leaveOpen ?? beholdes,
  });
  return replaces
    ? withKnownOppgave(behandling, replaces, { avgjort: true, kopi: id })
    : withPart(behandling, part, { madeFor: part.tid });
}

export const BEHANDLING_LEDGER: Ledger<Behandling, BehandlingWrite> = {
  // A write is recorded before the call, since Oppgave's answer may be lost. Otherwise our own move would look like a
  // caseworker's transfer, which the other oppgaver follow. Our own close would look like somebody's mistake, and the
  // oppgave could be brought back.
  intend(behandling, write) {
    if (!('patch' in write))
      return withPart(behandling, write.part, { intended: { leaveOpen: write.leaveOpen } });
    const { patch } = write;
    if (!(patch.id in behandling.oppgaver)) return behandling;
    const historikk = withRequest(knownOppgave(behandling, patch.id).historikk, patch);
    return withKnownOppgave(behandling, patch.id, { historikk, avgjort: patch.status !== undefined });
  },

  adopt(before, write, written, now) {
    const behandling = noteReading(before, written.oppgave, now);
    return 'patch' in write ? behandling : adoptCreation(behandling, write, written.oppgave);
  },
};

export const withRefusedMoves = (behandling: Behandling, oppgaveIds: number[]): Behandling => ({
  ...behandling,
  avviste: oppgaveIds,
});

export const setStopped = (before: Behandling, stoppet: boolean): Behandling =>
  entriesById(before.soknader).reduce((behandling, [id]) => withSoknad(behandling, id, { stoppet }), before);

/** The state as it is stored: a part that needs no oppgave names neither a child nor a caseworker. */
export const withoutUnneededIdents = (before: Behandling): Behandling =>
  Object.values(before.deler)
    .filter((part) => !isInProgress(before, part))
    .reduce(
      (behandling, part) =>
        withPart(behandling, part, {
          linjer: part.linjer.map((line) => ({ ...line, ident: undefined })),
          sporing: undefined,
        }),
      before,
    );
