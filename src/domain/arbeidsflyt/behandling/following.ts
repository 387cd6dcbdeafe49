// When somebody transfers one of a behandling's oppgaver to another enhet, the others follow it there, unassigned.

import { type Change, changesIn, isOutdated, NONE, type Order } from '../shared/history';
import { isBidragTema, isOpen, type Oppgave } from '../shared/oppgave';
import { assignTo, moveTo, toUpdate } from '../shared/patch';
import { type Instant, LONG_AGO } from '../shared/time';
import type { Update } from '../shared/writes';
import type { SoknadContext } from './look-ups';
import { idsInMetadata } from './soknadsoppgave';
import { type Behandling, changesBehind, partOfOppgave } from './state';
import { withMoveState } from './transitions';

/** What a rule for moving a behandling's oppgaver gives. */
export interface Moves {
  /** The state to store before the writes. */
  behandling: Behandling;
  updates: Update[];
  /** Gives the state to store once every one of the writes is made. */
  whenDone: (behandling: Behandling) => Behandling;
}

interface Transfer {
  /** The id of the oppgave that was transferred. */
  leader: number;
  enhet: string;
  /** The earliest time at which it can have been made, so that following it undoes nothing that came later. */
  at: Instant;
  /** It may be a move that the old application made, or that we made and have lost the record of. */
  mayBeAutomatic: boolean;
}

/** The last move of this oppgave, if somebody else made it and the other oppgaver should take it for a transfer. */
function transferOf(behandling: Behandling, oppgave: Oppgave, unknownUntil: Instant): Transfer | undefined {
  const { id, tildeltEnhetsnr: enhet } = oppgave;
  const changes = changesBehind(behandling, id);
  const move = changes.findLast(({ field, by }) => field === 'enhet' && by !== 'us');
  if (!enhet || !move?.from || move.value !== enhet) return undefined;
  const mayBeAutomatic = move.by !== 'person' && move.earliest <= unknownUntil;
  // An automatic move that also names an assignee is a hand-over, which no oppgave follows.
  const isAssigned = changes.some((change) => isAssignment(change) && change.latest === move.latest);
  return mayBeAutomatic && isAssigned ? undefined : { leader: id, enhet, at: move.earliest, mayBeAutomatic };
}

const isAssignment = ({ field, value }: Change): boolean => field === 'assignee' && value !== NONE;

/**
 * By behandlingsid, the newest transfer that has not been followed yet.
 * An oppgave leads only if its metadata names the behandling, and it names no journalpost.
 */
export function transfersToFollow(
  behandling: Behandling,
  oppgaver: Oppgave[],
  unknownUntil: Instant,
): Map<number, Transfer> {
  const newest = new Map<number, Transfer>();
  for (const oppgave of oppgaver.filter(({ tema, journalpostId }) => isBidragTema(tema) && !journalpostId)) {
    const { behandlingsid: id } = idsInMetadata(oppgave);
    const transfer = transferOf(behandling, oppgave, unknownUntil);
    if (id && transfer && transfer.at > (newest.get(id)?.at ?? behandling.felles[id]?.fulgt ?? LONG_AGO))
      newest.set(id, transfer);
  }
  return newest;
}

/** A caseworker who has taken an oppgave since the transfer keeps it. Somebody who only lets go of it changes nothing. */
const keepsOppgaveInPlace = (change: Change): boolean =>
  change.field === 'enhet' || isAssignment(change) || change.field === 'created';

function follow(behandling: Behandling, oppgave: Oppgave, transfer: Transfer, now: Date): Update | undefined {
  const { leader, enhet, at } = transfer;
  // This check also leaves the transferred oppgave itself alone, since its own move is no earlier than the order and
  // so outdates it.
  const order: Order = { givenAt: at, yieldsTo: ['created', 'enhet', 'assignee'] };
  if (isOutdated(order, changesBehind(behandling, oppgave.id).filter(keepsOppgaveInPlace))) return undefined;
  // An oppgave that we made for a message from after the transfer was not in the behandling when that happened.
  if ((partOfOppgave(behandling, oppgave.id)?.madeFor ?? LONG_AGO) >= at) return undefined;
  // The leader may have been moved automatically, to follow this very oppgave. Following the leader in turn would
  // only take this oppgave from its assignee.
  if (transfer.mayBeAutomatic && oppgave.tildeltEnhetsnr === enhet) return undefined;
  const reason = `it follows oppgave ${leader}`;
  const wanted = { ...moveTo(oppgave, { enhet, reason }), ...assignTo(oppgave, undefined), reason };
  return toUpdate(oppgave, wanted, undefined, now);
}

export function planFollowing(behandling: Behandling, oppgaver: Oppgave[], context: SoknadContext): Moves {
  const transfers = [...transfersToFollow(behandling, oppgaver, context.unknownUntil)];
  // While we cannot tell whether a change came before or after a transfer, the transfer stays in force. The events
  // that are on their way may yet show that it came before.
  const seen = Object.values(behandling.oppgaver).flatMap(({ historikk }) => changesIn(historikk));
  const weighed = seen.filter((change) => change.from && change.by !== 'us' && keepsOppgaveInPlace(change));
  const settled = transfers.filter(
    ([, { at }]) => !weighed.some(({ earliest, latest }) => earliest < at && at < latest),
  );
  return {
    behandling,
    updates: transfers.flatMap(([id, transfer]) =>
      oppgaver
        .filter((oppgave) => isOpen(oppgave) && idsInMetadata(oppgave).behandlingsid === id)
        .flatMap((oppgave) => follow(behandling, oppgave, transfer, context.now) ?? []),
    ),
    whenDone: (before) =>
      settled.reduce((state, [id, { at }]) => withMoveState(state, id, { fulgt: at }), before),
  };
}
