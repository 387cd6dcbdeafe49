// When somebody transfers one of a behandling's oppgaver to another enhet, the others follow it there, unassigned.

import {
  type OppgaveFieldChange,
  changesInOppgaveHistory,
  isOrderOutdated,
  EMPTY_FIELD_VALUE,
  type OppgaveOrder,
} from '../common/history';
import { isBidragTema, isOpenBidragOppgave, type Oppgave } from '../common/oppgave';
import { changesToAssignOppgave, changesToMoveOppgave, buildOppgaveUpdate } from '../common/patch';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import type { OppgaveUpdate } from '../common/writes';
import type { SoknadDecisionContext } from './look-ups';
import { idsInOppgaveMetadata } from './soknadsoppgave';
import { type BehandlingState, changesIncludingReplacedOppgaver, soknadPartOfOppgave } from './state';
import { withBehandlingMoveState } from './transitions';

/** What a rule for moving a behandling's oppgaver gives. */
export interface BehandlingOppgaveMoves {
  /** The state to store before the writes. */
  behandling: BehandlingState;
  updates: OppgaveUpdate[];
  /** Gives the state to store once every one of the writes is made. */
  whenDone: (behandling: BehandlingState) => BehandlingState;
}

interface Transfer {
  /** The id of the oppgave that was transferred. */
  leader: number;
  enhet: string;
  /** The earliest time at which it can have been made, so that following it undoes nothing that came later. */
  at: EpochMillis;
  /** It may be a move that the old application made, or that we made and have lost the record of. */
  mayBeAutomatic: boolean;
}

/** The last move of this oppgave, if somebody else made it and the other oppgaver should take it for a transfer. */
function transferOf(
  behandling: BehandlingState,
  oppgave: Oppgave,
  unknownUntil: EpochMillis,
): Transfer | undefined {
  const { id, tildeltEnhetsnr: enhet } = oppgave;
  const changes = changesIncludingReplacedOppgaver(behandling, id);
  const move = changes.findLast(({ field, by }) => field === 'enhet' && by !== 'us');
  if (!enhet || !move?.from || move.value !== enhet) return undefined;
  const mayBeAutomatic = move.by !== 'person' && move.earliest <= unknownUntil;
  // An automatic move that also names an assignee is a hand-over, which no oppgave follows.
  const isAssigned = changes.some((change) => isAssignment(change) && change.latest === move.latest);
  return mayBeAutomatic && isAssigned ? undefined : { leader: id, enhet, at: move.earliest, mayBeAutomatic };
}

const isAssignment = ({ field, value }: OppgaveFieldChange): boolean =>
  field === 'assignee' && value !== EMPTY_FIELD_VALUE;

/**
 * By behandlingsid, the newest transfer that has not been followed yet.
 * An oppgave leads only if its metadata names the behandling, and it names no journalpost.
 */
export function enhetTransfersToFollow(
  behandling: BehandlingState,
  oppgaver: Oppgave[],
  unknownUntil: EpochMillis,
): Map<number, Transfer> {
  const newest = new Map<number, Transfer>();
  for (const oppgave of oppgaver.filter(({ tema, journalpostId }) => isBidragTema(tema) && !journalpostId)) {
    const { behandlingsid: id } = idsInOppgaveMetadata(oppgave);
    const transfer = transferOf(behandling, oppgave, unknownUntil);
    if (
      id &&
      transfer &&
      transfer.at > (newest.get(id)?.at ?? behandling.felles[id]?.fulgt ?? UNKNOWN_EARLY_TIME)
    )
      newest.set(id, transfer);
  }
  return newest;
}

/** A caseworker who has taken an oppgave since the transfer keeps it. Somebody who only lets go of it changes nothing. */
const keepsOppgaveInPlace = (change: OppgaveFieldChange): boolean =>
  change.field === 'enhet' || isAssignment(change) || change.field === 'created';

function follow(
  behandling: BehandlingState,
  oppgave: Oppgave,
  transfer: Transfer,
  now: Date,
): OppgaveUpdate | undefined {
  const { leader, enhet, at } = transfer;
  // This check also leaves the transferred oppgave itself alone, since its own move is no earlier than the order and
  // so outdates it.
  const order: OppgaveOrder = { givenAt: at, yieldsTo: ['created', 'enhet', 'assignee'] };
  if (
    isOrderOutdated(
      order,
      changesIncludingReplacedOppgaver(behandling, oppgave.id).filter(keepsOppgaveInPlace),
    )
  )
    return undefined;
  // An oppgave that we made for a message from after the transfer was not in the behandling when that happened.
  if ((soknadPartOfOppgave(behandling, oppgave.id)?.madeFor ?? UNKNOWN_EARLY_TIME) >= at) return undefined;
  // The leader may have been moved automatically, to follow this very oppgave. Following the leader in turn would
  // only take this oppgave from its assignee.
  if (transfer.mayBeAutomatic && oppgave.tildeltEnhetsnr === enhet) return undefined;
  const reason = `it follows oppgave ${leader}`;
  const wanted = {
    ...changesToMoveOppgave(oppgave, { enhet, reason }),
    ...changesToAssignOppgave(oppgave, undefined),
    reason,
  };
  return buildOppgaveUpdate(oppgave, wanted, undefined, now);
}

export function decideMovesAfterTransfer(
  behandling: BehandlingState,
  oppgaver: Oppgave[],
  context: SoknadDecisionContext,
): BehandlingOppgaveMoves {
  const transfers = [...enhetTransfersToFollow(behandling, oppgaver, context.unknownUntil)];
  // While we cannot tell whether a change came before or after a transfer, the transfer stays in force. The events
  // that are on their way may yet show that it came before.
  const seen = Object.values(behandling.oppgaver).flatMap(({ historikk }) =>
    changesInOppgaveHistory(historikk),
  );
  const weighed = seen.filter((change) => change.from && change.by !== 'us' && keepsOppgaveInPlace(change));
  const settled = transfers.filter(
    ([, { at }]) => !weighed.some(({ earliest, latest }) => earliest < at && at < latest),
  );
  return {
    behandling,
    updates: transfers.flatMap(([id, transfer]) =>
      oppgaver
        .filter(
          (oppgave) => isOpenBidragOppgave(oppgave) && idsInOppgaveMetadata(oppgave).behandlingsid === id,
        )
        .flatMap((oppgave) => follow(behandling, oppgave, transfer, context.now) ?? []),
    ),
    whenDone: (before) =>
      settled.reduce((state, [id, { at }]) => withBehandlingMoveState(state, id, { fulgt: at }), before),
  };
}
