// A forholdsmessig fordeling shares what one parent can pay between the children in several saker, so their søknader
// are dealt with together. Their oppgaver are handed over, once, to the caseworker who began it and to that caseworker's enhet.

import { isEnhetProbablyActive } from '../common/enhet';
import { type OppgaveFieldChange, isOrderOutdated, type OppgaveOrder } from '../common/history';
import { catchIntoFailureList } from '../common/look-ups';
import {
  isOpenBidragOppgave,
  type Oppgave,
  type OppgavePatch,
  type WantedOppgaveChanges,
} from '../common/oppgave';
import {
  changesToAssignOppgave,
  changesToMoveOppgave,
  buildOppgaveUpdate,
  withCaseworkerName,
} from '../common/patch';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import type { OppgaveUpdate } from '../common/writes';
import type { BehandlingOppgaveMoves } from './following';
import type { FordelingCreator, SoknadDecisionContext } from './look-ups';
import { idsInOppgaveMetadata, leadingSoknadLine } from './soknadsoppgave';
import {
  type BehandlingState,
  changesIncludingReplacedOppgaver,
  entriesWithNumericKeys,
  type HandOverOrder,
  isSoknadPartInProgress,
  soknadPartOfOppgave,
  soknadPartsInBehandling,
} from './state';
import { withBehandlingMoveState } from './transitions';

interface HandOver extends FordelingCreator {
  behandlingsid: number;
  givenAt: EpochMillis;
}

/**
 * The time at which the hand-over counts as ordered. An oppgave that was moved or assigned after that time is left
 * alone. bidrag-behandling does not tell when a fordeling began, so the time of a message is used, normally the last
 * one.
 * But the hand-over may already have been made without our having a record of it, as before a restore. The time is
 * then that of the first message that can have told of the fordeling, so that the hand-over is not made twice.
 */
function timeOfOrder(
  order: HandOverOrder,
  creator: FordelingCreator,
  changes: OppgaveFieldChange[],
  unknownUntil: EpochMillis,
): EpochMillis {
  // If an oppgave has already been assigned automatically to the caseworker who began the fordeling, the fordeling
  // may be as old as the very first message.
  const wasHandedOver = changes.some(
    ({ field, value, by, latest }) =>
      field === 'assignee' && value === creator.saksbehandler && by !== 'person' && latest >= order.foerst,
  );
  const first = wasHandedOver ? order.foerst : (order.firstSign ?? order.foerst);
  return first <= unknownUntil ? first : order.sist;
}

function isTouchedSince(
  behandling: BehandlingState,
  oppgave: Oppgave,
  { behandlingsid, givenAt }: HandOver,
): boolean {
  // A transfer that the oppgaver have followed since the order counts as a move of each of them.
  const followedAt = idsInOppgaveMetadata(oppgave).behandlingsid && behandling.felles[behandlingsid]?.fulgt;
  if (followedAt && followedAt > givenAt) return true;
  const part = soknadPartOfOppgave(behandling, oppgave.id);
  const order: OppgaveOrder = {
    givenAt,
    yieldsTo: ['created', 'enhet', 'assignee'],
    expectedEnhet: part && leadingSoknadLine(part)?.enhet,
  };
  // An oppgave that a program made after the message is still handed over, since it was made in answer to that
  // message. One that a person made is not, since the person chose its enhet.
  const changes = changesIncludingReplacedOppgaver(behandling, oppgave.id).filter(
    ({ field, by }) => field !== 'created' || by === 'person',
  );
  return isOrderOutdated(order, changes);
}

async function updatesFor(
  behandling: BehandlingState,
  oppgaver: Oppgave[],
  handOver: HandOver,
  context: SoknadDecisionContext,
): Promise<OppgaveUpdate[]> {
  const { behandlingsid, saksbehandler, enhet } = handOver;
  const reason = `behandling ${behandlingsid} is handed over to whoever began its forholdsmessig fordeling`;
  const choice = enhet && (await isEnhetProbablyActive(enhet, context)) ? { enhet, reason } : undefined;
  const requester = saksbehandler
    ? { sporing: await withCaseworkerName({ brukerident: saksbehandler, enhet }, context) }
    : undefined;
  function patchFor(oppgave: Oppgave, assignment: WantedOppgaveChanges): OppgavePatch | undefined {
    const update = buildOppgaveUpdate(
      oppgave,
      { ...changesToMoveOppgave(oppgave, choice), ...assignment },
      requester,
      context.now,
    );
    return update && { ...update.patch, endretAvEnhetsnr: choice?.enhet };
  }

  return oppgaver.flatMap((oppgave) => {
    if (saksbehandler && oppgave.tilordnetRessurs === saksbehandler) return [];
    const patch = patchFor(oppgave, changesToAssignOppgave(oppgave, saksbehandler));
    if (!patch) return [];
    if (isTouchedSince(behandling, oppgave, handOver)) {
      context.remarks.add(
        `Oppgave ${oppgave.id} is not handed over, since it was made, moved or assigned after the message`,
      );
      return [];
    }
    return {
      patch,
      reason,
      unassigned: saksbehandler ? patchFor(oppgave, { tilordnetRessurs: '' }) : undefined,
    };
  });
}

function asHandedOver(behandling: BehandlingState, id: number): BehandlingState {
  const { fulgt = UNKNOWN_EARLY_TIME, overleveresFra = UNKNOWN_EARLY_TIME } = behandling.felles[id] ?? {};
  // No transfer from before the hand-over is to be followed any more.
  return withBehandlingMoveState(behandling, id, {
    ordre: undefined,
    overlevert: true,
    fulgt: Math.max(fulgt, overleveresFra),
  });
}

/** Asks bidrag-behandling about each behandling that has a pending order. */
export async function decideHandOverMoves(
  before: BehandlingState,
  oppgaver: Oppgave[],
  context: SoknadDecisionContext,
): Promise<BehandlingOppgaveMoves> {
  let behandling = before;
  const updates: OppgaveUpdate[] = [];
  const begun: number[] = [];
  for (const [id, { ordre: order, overleveresFra }] of entriesWithNumericKeys(before.felles)) {
    if (!order) continue;
    const parts = soknadPartsInBehandling(before, id).filter((part) => isSoknadPartInProgress(before, part));
    const creator = parts.length > 0 ? await catchIntoFailureList(context.fordeling(id), context) : null;
    if (creator === null) behandling = withBehandlingMoveState(behandling, id, { ordre: undefined });
    if (!creator) continue;
    if (order.gammel) {
      context.remarks.add(
        `Behandling ${id} is a fordeling from before the first start, and counts as handed over`,
      );
      behandling = asHandedOver(behandling, id);
      continue;
    }
    const its = oppgaver.filter(
      (o) => isOpenBidragOppgave(o) && parts.some((part) => part === soknadPartOfOppgave(before, o.id)),
    );
    const changes = its.flatMap((oppgave) => changesIncludingReplacedOppgaver(before, oppgave.id));
    const givenAt = overleveresFra ?? timeOfOrder(order, creator, changes, context.unknownUntil);
    behandling = withBehandlingMoveState(behandling, id, { overleveresFra: givenAt });
    updates.push(...(await updatesFor(before, its, { ...creator, behandlingsid: id, givenAt }, context)));
    begun.push(id);
  }
  return { behandling, updates, whenDone: (after) => begun.reduce(asHandedOver, after) };
}
