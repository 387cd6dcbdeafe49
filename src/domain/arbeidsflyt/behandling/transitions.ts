// How a behandling changes when its oppgaver are read or written, when bidrag-bbm answers, and when drift stops it.

import { EMPTY_FIELD_VALUE } from '../common/history';
import type { OppgaveChangeMessage } from '../common/messages';
import { isOppgaveClosed, type Oppgave } from '../common/oppgave';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import {
  markOppgaveCreatedByUs,
  historyWithOppgaveEvent,
  historyWithReadOppgave,
  historyWithRequestedPatch,
} from '../common/versions';
import type { OppgaveCreation, OppgaveWriteRecorder, OppgaveUpdate } from '../common/writes';
import type { SoknadInBbm } from './look-ups';
import { idsInOppgaveMetadata, isSoknadsoppgave } from './soknadsoppgave';
import {
  type BehandlingState,
  entriesWithNumericKeys,
  soknadPartHasOpenOppgave,
  isSoknadPartInProgress,
  soknadsoppgaveStateOf,
  type SoknadsoppgaveState,
  type BehandlingMoveState,
  soknadPartKey,
  soknadPartOfOppgave,
  soknadPartsInBehandling,
  type TrackedSoknadState,
  soknadStateOf,
  type SoknadPartInSak,
} from './state';

type PartId = Pick<SoknadPartInSak, 'soknadsid' | 'sak'>;

export const withSoknadState = (
  behandling: BehandlingState,
  id: number,
  fields: TrackedSoknadState,
): BehandlingState => ({
  ...behandling,
  soknader: { ...behandling.soknader, [id]: { ...behandling.soknader[id], ...fields } },
});

export function withSoknadPart(
  behandling: BehandlingState,
  { soknadsid, sak }: PartId,
  fields: Partial<SoknadPartInSak>,
): BehandlingState {
  const key = soknadPartKey({ soknadsid, sak });
  const before = behandling.deler[key] ?? { soknadsid, sak, linjer: [], tid: UNKNOWN_EARLY_TIME };
  return { ...behandling, deler: { ...behandling.deler, [key]: { ...before, ...fields } } };
}

const withKnownOppgave = (
  behandling: BehandlingState,
  id: number,
  fields: Partial<SoknadsoppgaveState>,
): BehandlingState => ({
  ...behandling,
  oppgaver: { ...behandling.oppgaver, [id]: { ...soknadsoppgaveStateOf(behandling, id), ...fields } },
});

export const withBehandlingMoveState = (
  behandling: BehandlingState,
  id: number,
  fields: BehandlingMoveState,
): BehandlingState => ({
  ...behandling,
  felles: { ...behandling.felles, [id]: { ...behandling.felles[id], ...fields } },
});

// No rule for søknader asks who an oppgave is about, so events and readings are noted without the person.

export function recordOppgaveEventInBehandling(
  behandling: BehandlingState,
  { oppgaveId, sett: shown }: OppgaveChangeMessage,
): BehandlingState {
  if (!shown) return behandling;
  const version = { ...shown, person: EMPTY_FIELD_VALUE, fnr: undefined };
  return withKnownOppgave(behandling, oppgaveId, {
    historikk: historyWithOppgaveEvent(soknadsoppgaveStateOf(behandling, oppgaveId).historikk, version),
  });
}

const withoutPerson = (oppgave: Oppgave): Oppgave => ({ ...oppgave, aktoerId: undefined, orgnr: undefined });

/**
 * The part that an oppgave belongs to. If the oppgave names only a behandling, we prefer a part in its sak whose line
 * names no søknad either, and otherwise take any part in that sak.
 */
function partIdFor(behandling: BehandlingState, oppgave: Oppgave): PartId | undefined {
  const { soknadsid, behandlingsid } = idsInOppgaveMetadata(oppgave);
  const sak = oppgave.saksreferanse;
  if (!sak || !isSoknadsoppgave(oppgave)) return undefined;
  if (soknadsid) return soknadsid in behandling.soknader ? { soknadsid, sak } : undefined;
  const previous = soknadPartOfOppgave(behandling, oppgave.id);
  if (previous?.sak === sak) return previous;
  const possible = soknadPartsInBehandling(behandling, behandlingsid).filter((part) => part.sak === sak);
  const withoutId = possible.filter(({ linjer }) => linjer.some((line) => !line.soknadsid));
  const lacking = withoutId.filter(
    (part) => isSoknadPartInProgress(behandling, part) && !soknadPartHasOpenOppgave(behandling, part),
  );
  return withoutId.find(({ intended }) => intended) ?? lacking[0] ?? withoutId[0] ?? possible[0];
}

/** Notes an oppgave as it was read, if it concerns this recipient. One that has got a new tema or sak leaves its part. */
export function recordReadOppgaveInBehandling(
  before: BehandlingState,
  oppgave: Oppgave,
  now: Date,
): BehandlingState {
  const { id, tildeltEnhetsnr: enhet } = oppgave;
  const partId = partIdFor(before, oppgave);
  if (
    !partId &&
    !(id in before.oppgaver) &&
    !((idsInOppgaveMetadata(oppgave).behandlingsid ?? 0) in before.felles)
  )
    return before;
  const [key, previous, aapen] = [
    partId && soknadPartKey(partId),
    soknadPartOfOppgave(before, id),
    !isOppgaveClosed(oppgave),
  ];
  const known = soknadsoppgaveStateOf(before, id);
  const history = historyWithReadOppgave(known.historikk, withoutPerson(oppgave), now);

  // We may have asked for an oppgave for this part without getting an answer. If a new open one turns up, we stop
  // waiting. Nothing proves that it is ours, but it may be a copy that an operator asked for after the søknad had
  // ended. So it gets the request's `leaveOpen`, which keeps us from closing it.
  const awaited = key && aapen && !previous ? before.deler[key]?.intended : undefined;
  let behandling = partId ? withSoknadPart(before, partId, awaited ? { intended: undefined } : {}) : before;
  if (previous && soknadPartKey(previous) !== key)
    behandling = markOppgaveNotToBeReplaced(behandling, previous, history.at(-1)?.at ?? UNKNOWN_EARLY_TIME);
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
export const recordBbmAnswer = (
  behandling: BehandlingState,
  id: number,
  answer: SoknadInBbm,
  { driftAsked, now }: { driftAsked: boolean; now: Date },
): BehandlingState =>
  withSoknadState(behandling, id, {
    avsluttet: answer.avsluttet || (!driftAsked && soknadStateOf(behandling, id).avsluttet),
    venter: false,
    bbmAnsweredAt: now.getTime(),
  });

/** This oppgave's close needs nothing more. */
export const markOppgaveCloseHandled = (behandling: BehandlingState, id: number): BehandlingState =>
  withKnownOppgave(behandling, id, { avgjort: true });

/** The part has lost an oppgave that is not to come back. */
export const markOppgaveNotToBeReplaced = (
  behandling: BehandlingState,
  part: SoknadPartInSak,
  lostAt: EpochMillis,
): BehandlingState =>
  withSoknadPart(behandling, part, { sluppet: Math.max(part.sluppet ?? UNKNOWN_EARLY_TIME, lostAt) });

export interface SoknadsoppgaveCreation extends OppgaveCreation {
  part: SoknadPartInSak;
  /** Drift wants this copy although its søknad has ended. */
  leaveOpen?: boolean;
}

export type SoknadsoppgaveWrite = SoknadsoppgaveCreation | OppgaveUpdate;

function adoptCreation(
  before: BehandlingState,
  { part, replaces, leaveOpen }: SoknadsoppgaveCreation,
  { id }: Oppgave,
): BehandlingState {
  const { historikk, beholdes } = soknadsoppgaveStateOf(before, id);
  const behandling = withKnownOppgave(
    withSoknadPart(before, part, { intended: undefined, sistLaget: id }),
    id,
    {
      historikk: markOppgaveCreatedByUs(historikk),
      beholdes: leaveOpen ?? beholdes,
    },
  );
  return replaces
    ? withKnownOppgave(behandling, replaces, { avgjort: true, kopi: id })
    : withSoknadPart(behandling, part, { madeFor: part.tid });
}

export const BEHANDLING_WRITE_RECORDER: OppgaveWriteRecorder<BehandlingState, SoknadsoppgaveWrite> = {
  // A write is recorded before the call, since Oppgave's answer may be lost. Otherwise our own move would look like a
  // caseworker's transfer, which the other oppgaver follow. Our own close would look like somebody's mistake, and the
  // oppgave could be brought back.
  intend(behandling, write) {
    if (!('patch' in write))
      return withSoknadPart(behandling, write.part, { intended: { leaveOpen: write.leaveOpen } });
    const { patch } = write;
    if (!(patch.id in behandling.oppgaver)) return behandling;
    const historikk = historyWithRequestedPatch(soknadsoppgaveStateOf(behandling, patch.id).historikk, patch);
    return withKnownOppgave(behandling, patch.id, { historikk, avgjort: patch.status !== undefined });
  },

  adopt(before, write, written, now) {
    const behandling = recordReadOppgaveInBehandling(before, written.oppgave, now);
    return 'patch' in write ? behandling : adoptCreation(behandling, write, written.oppgave);
  },
};

export const withRefusedOppgaveMoves = (
  behandling: BehandlingState,
  oppgaveIds: number[],
): BehandlingState => ({
  ...behandling,
  avviste: oppgaveIds,
});

export const setBehandlingStopped = (before: BehandlingState, stoppet: boolean): BehandlingState =>
  entriesWithNumericKeys(before.soknader).reduce(
    (behandling, [id]) => withSoknadState(behandling, id, { stoppet }),
    before,
  );

/** The state as it is stored: a part that needs no oppgave names neither a child nor a caseworker. */
export const withoutUnneededIdents = (before: BehandlingState): BehandlingState =>
  Object.values(before.deler)
    .filter((part) => !isSoknadPartInProgress(before, part))
    .reduce(
      (behandling, part) =>
        withSoknadPart(behandling, part, {
          linjer: part.linjer.map((line) => ({ ...line, ident: undefined })),
          sporing: undefined,
        }),
      before,
    );
