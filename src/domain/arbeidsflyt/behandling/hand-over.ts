// A forholdsmessig fordeling shares what one parent can pay between the children in several saker, so their søknader
// are dealt with together. Their oppgaver are handed over, once, to the caseworker who began it and to that caseworker's enhet.

import { isProbablyActive } from '../shared/enhet';
import { type Change, isOutdated, type Order } from '../shared/history';
import { attempt } from '../shared/look-ups';
import { isOpen, type Oppgave, type Patch, type WantedChanges } from '../shared/oppgave';
import { assignTo, moveTo, toUpdate, withName } from '../shared/patch';
import { type Instant, LONG_AGO } from '../shared/time';
import type { Update } from '../shared/writes';
import type { Moves } from './following';
import type { FordelingCreator, SoknadContext } from './look-ups';
import { idsInMetadata, leadingLine } from './soknadsoppgave';
import {
  type Behandling,
  changesBehind,
  entriesById,
  type HandOverOrder,
  isInProgress,
  partOfOppgave,
  partsIn,
} from './state';
import { withMoveState } from './transitions';

interface HandOver extends FordelingCreator {
  behandlingsid: number;
  givenAt: Instant;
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
  changes: Change[],
  unknownUntil: Instant,
): Instant {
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
  behandling: Behandling,
  oppgave: Oppgave,
  { behandlingsid, givenAt }: HandOver,
): boolean {
  // A transfer that the oppgaver have followed since the order counts as a move of each of them.
  const followedAt = idsInMetadata(oppgave).behandlingsid && behandling.felles[behandlingsid]?.fulgt;
  if (followedAt && followedAt > givenAt) return true;
  const part = partOfOppgave(behandling, oppgave.id);
  const order: Order = {
    givenAt,
    yieldsTo: ['created', 'enhet', 'assignee'],
    expectedEnhet: part && leadingLine(part)?.enhet,
  };
  // An oppgave that a program made after the message is still handed over, since it was made in answer to that
  // message. One that a person made is not, since the person chose its enhet.
  const changes = changesBehind(behandling, oppgave.id).filter(
    ({ field, by }) => field !== 'created' || by === 'person',
  );
  return isOutdated(order, changes);
}

async function updatesFor(
  behandling: Behandling,
  oppgaver: Oppgave[],
  handOver: HandOver,
  context: SoknadContext,
): Promise<Update[]> {
  const { behandlingsid, saksbehandler, enhet } = handOver;
  const reason = `behandling ${behandlingsid} is handed over to whoever began its forholdsmessig fordeling`;
  const choice = enhet && (await isProbablyActive(enhet, context)) ? { enhet, reason } : undefined;
  const requester = saksbehandler
    ? { sporing: await withName({ brukerident: saksbehandler, enhet }, context) }
    : undefined;
  function patchFor(oppgave: Oppgave, assignment: WantedChanges): Patch | undefined {
    const update = toUpdate(oppgave, { ...moveTo(oppgave, choice), ...assignment }, requester, context.now);
    return update && { ...update.patch, endretAvEnhetsnr: choice?.enhet };
  }

  return oppgaver.flatMap((oppgave) => {
    if (saksbehandler && oppgave.tilordnetRessurs === saksbehandler) return [];
    const patch = patchFor(oppgave, assignTo(oppgave, saksbehandler));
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

function asHandedOver(behandling: Behandling, id: number): Behandling {
  const { fulgt = LONG_AGO, overleveresFra = LONG_AGO } = behandling.felles[id] ?? {};
  // No transfer from before the hand-over is to be followed any more.
  return withMoveState(behandling, id, {
    ordre: undefined,
    overlevert: true,
    fulgt: Math.max(fulgt, overleveresFra),
  });
}

/** Asks bidrag-behandling about each behandling that has a pending order. */
export async function planHandOver(
  before: Behandling,
  oppgaver: Oppgave[],
  context: SoknadContext,
): Promise<Moves> {
  let behandling = before;
  const updates: Update[] = [];
  const begun: number[] = [];
  for (const [id, { ordre: order, overleveresFra }] of entriesById(before.felles)) {
    if (!order) continue;
    const parts = partsIn(before, id).filter((part) => isInProgress(before, part));
    const creator = parts.length > 0 ? await attempt(context.fordeling(id), context) : null;
    if (creator === null) behandling = withMoveState(behandling, id, { ordre: undefined });
    if (!creator) continue;
    if (order.gammel) {
      context.remarks.add(
        `Behandling ${id} is a fordeling from before the first start, and counts as handed over`,
      );
      behandling = asHandedOver(behandling, id);
      continue;
    }
    const its = oppgaver.filter(
      (o) => isOpen(o) && parts.some((part) => part === partOfOppgave(before, o.id)),
    );
    const changes = its.flatMap((oppgave) => changesBehind(before, oppgave.id));
    const givenAt = overleveresFra ?? timeOfOrder(order, creator, changes, context.unknownUntil);
    behandling = withMoveState(behandling, id, { overleveresFra: givenAt });
    updates.push(...(await updatesFor(before, its, { ...creator, behandlingsid: id, givenAt }, context)));
    begun.push(id);
  }
  return { behandling, updates, whenDone: (after) => begun.reduce(asHandedOver, after) };
}
