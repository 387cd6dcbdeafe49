// How messages change a behandling's state.

import { dateInOslo } from '../../dates';
import { isNewerRecord, type RecordStamp } from '../shared/messages';
import { type Instant, LONG_AGO } from '../shared/time';
import { isEndStatus } from './codes';
import { type BehandlingEvent, changedAt, isClosedLine, needsOppgave, soknaderIn } from './event';
import { parseKey } from './keys';
import {
  type Behandling,
  entriesById,
  type HandOverOrder,
  type KeyMemory,
  knownOppgave,
  partsIn,
  soknadFor,
  type SoknadPart,
} from './state';
import { withMoveState, withPart, withSoknad } from './transitions';

/** Joins two recipients' states, when a message shows that their søknader belong together. No søknad is in both. */
export const joinBehandlinger = (a: Behandling, b: Behandling): Behandling => ({
  soknader: { ...b.soknader, ...a.soknader },
  deler: { ...b.deler, ...a.deler },
  // Both may know an oppgave. The one that has the oppgave's søknad knows more of it.
  oppgaver: {
    ...b.oppgaver,
    ...Object.fromEntries(entriesById(a.oppgaver).filter(([id]) => !knownOppgave(b, id).del)),
  },
  felles: { ...b.felles, ...a.felles },
  avviste: [...a.avviste, ...b.avviste],
});

/** Takes up the keys that are new to the recipient, with what is remembered of them. */
export const withNewKeys = (before: Behandling, keys: Map<string, KeyMemory>): Behandling =>
  [...keys].reduce((behandling, [key, memory]) => {
    const { soknadsid, behandlingsid = 0 } = parseKey(key);
    if (soknadsid)
      return soknadsid in before.soknader ? behandling : withSoknad(behandling, soknadsid, memory);
    return behandlingsid in before.felles ? behandling : withMoveState(behandling, behandlingsid, memory);
  }, before);

/** A message with its record's place and time. */
export interface ReceivedEvent {
  event: BehandlingEvent;
  stamp: RecordStamp;
  at: Instant;
}

/** The message's søknader that have had no newer message. The same record counts again, since drift may have edited it. */
export function soknaderWithNews(behandling: Behandling, { event, stamp, at }: ReceivedEvent): number[] {
  const changed = changedAt(event, at);
  return soknaderIn(event).filter((id) => {
    const { endret: lastChanged = -Infinity, stempel: lastStamp } = soknadFor(behandling, id);
    return changed === lastChanged ? lastStamp && !isNewerRecord(lastStamp, stamp) : changed > lastChanged;
  });
}

function mergeSoknad(before: Behandling, soknadsid: number, { event, stamp, at }: ReceivedEvent): Behandling {
  const { behandlingsid, avsluttet, status, sporing } = event;
  const soknad = soknadFor(before, soknadsid);
  const lines = event.linjer.filter((line) => (line.soknadsid ?? event.soknadsid) === soknadsid);
  const tellsOfItsEnd = avsluttet || (isEndStatus(status) && !lines.some(needsOppgave));
  const updated = withSoknad(before, soknadsid, {
    endret: changedAt(event, at),
    stempel: stamp,
    behandling: behandlingsid ? { id: behandlingsid } : soknad.behandling,
    meldtSlutt: tellsOfItsEnd || soknad.meldtSlutt,
    lukkesFra: avsluttet ? at : undefined,
    venter: status === 'ÅPEN',
    normDato: soknad.venter && status === 'UNDER_BEHANDLING' ? dateInOslo(new Date(at)) : soknad.normDato,
  });
  // Once bidrag-bbm has said that the søknad has ended, a message about it orders nothing.
  const order = soknad.avsluttet ? {} : { stempel: stamp, tid: at };
  return lines.reduce(
    (behandling, { sak }) =>
      withPart(
        behandling,
        { soknadsid, sak },
        { ...order, sporing, linjer: lines.filter((l) => l.sak === sak) },
      ),
    updated,
  );
}

/** A fordeling gathers several søknader or saker in one behandling, and may add lines of its own type. */
function showsSignOfFordeling(before: Behandling, after: Behandling, behandlingsid: number): boolean {
  const [had, has] = [partsIn(before, behandlingsid), partsIn(after, behandlingsid)];
  const hasFordelingLine = ({ linjer }: SoknadPart): boolean =>
    linjer.some(({ type }) => type.startsWith('FORHOLDSMESSIG_FORDELING'));
  return has.length > Math.max(had.length, 1) || (has.some(hasFordelingLine) && !had.some(hasFordelingLine));
}

/**
 * Applies a message to each søknad that has had no newer one. If the behandling is still open, the message also orders
 * a hand-over, which is made only if the behandling turns out to be a fordeling.
 */
export function mergeBehandlingEvent(
  before: Behandling,
  received: ReceivedEvent,
  firstStart: Instant,
): Behandling {
  const { event, at } = received;
  const ids = soknaderWithNews(before, received);
  const behandling = ids.reduce((state, id) => mergeSoknad(state, id, received), before);
  const { behandlingsid, status, linjer } = event;
  if (!behandlingsid || ids.length === 0 || isEndStatus(status) || linjer.every(isClosedLine))
    return behandling;

  const { overlevert, meldt = LONG_AGO, ordre: pending } = before.felles[behandlingsid] ?? {};
  // A message is merged again at each attempt, and its order may have been dealt with by then.
  if (overlevert || at <= meldt) return behandling;
  const order: HandOverOrder = {
    foerst: pending?.foerst ?? at,
    sist: at,
    firstSign:
      pending?.firstSign ?? (showsSignOfFordeling(before, behandling, behandlingsid) ? at : undefined),
    gammel: at < firstStart || pending?.gammel,
  };
  return withMoveState(behandling, behandlingsid, { meldt: at, ordre: order });
}

/**
 * A check tries again for every behandling that has not been handed over, in case it has become a fordeling. The new
 * order gets the time of the last message that ordered a hand-over.
 */
export const orderPendingHandOvers = (before: Behandling): Behandling =>
  entriesById(before.felles).reduce(
    (behandling, [id, { meldt, ordre, overlevert }]) =>
      !meldt || ordre || overlevert
        ? behandling
        : withMoveState(behandling, id, { ordre: { foerst: meldt, sist: meldt } }),
    before,
  );
