// How messages change a behandling's state.

import { dateInOslo } from '../../dates';
import { isNewerKafkaRecord, type KafkaRecordStamp } from '../common/messages';
import { type EpochMillis, UNKNOWN_EARLY_TIME } from '../common/time';
import { isBehandlingEndStatus } from './codes';
import {
  type BehandlingEvent,
  behandlingChangeTime,
  isClosedSoknadLine,
  lineNeedsOppgave,
  soknadIdsInEvent,
} from './event';
import { parseSoknadOrBehandlingKey } from './keys';
import {
  type BehandlingState,
  entriesWithNumericKeys,
  type HandOverOrder,
  type PermanentSoknadFacts,
  soknadsoppgaveStateOf,
  soknadPartsInBehandling,
  soknadStateOf,
  type SoknadPartInSak,
} from './state';
import { withBehandlingMoveState, withSoknadPart, withSoknadState } from './transitions';

/** Joins two recipients' states, when a message shows that their søknader belong together. No søknad is in both. */
export const joinBehandlingStates = (a: BehandlingState, b: BehandlingState): BehandlingState => ({
  soknader: { ...b.soknader, ...a.soknader },
  deler: { ...b.deler, ...a.deler },
  // Both may know an oppgave. The one that has the oppgave's søknad knows more of it.
  oppgaver: {
    ...b.oppgaver,
    ...Object.fromEntries(
      entriesWithNumericKeys(a.oppgaver).filter(([id]) => !soknadsoppgaveStateOf(b, id).del),
    ),
  },
  felles: { ...b.felles, ...a.felles },
  avviste: [...a.avviste, ...b.avviste],
});

/** Takes up the keys that are new to the recipient, with what is remembered of them. */
export const withRememberedSoknadFacts = (
  before: BehandlingState,
  keys: Map<string, PermanentSoknadFacts>,
): BehandlingState =>
  [...keys].reduce((behandling, [key, memory]) => {
    const { soknadsid, behandlingsid = 0 } = parseSoknadOrBehandlingKey(key);
    if (soknadsid)
      return soknadsid in before.soknader ? behandling : withSoknadState(behandling, soknadsid, memory);
    return behandlingsid in before.felles
      ? behandling
      : withBehandlingMoveState(behandling, behandlingsid, memory);
  }, before);

/** A message with its record's place and time. */
export interface ReceivedBehandlingEvent {
  event: BehandlingEvent;
  stamp: KafkaRecordStamp;
  at: EpochMillis;
}

/** The message's søknader that have had no newer message. The same record counts again, since drift may have edited it. */
export function soknaderUpdatedByEvent(
  behandling: BehandlingState,
  { event, stamp, at }: ReceivedBehandlingEvent,
): number[] {
  const changed = behandlingChangeTime(event, at);
  return soknadIdsInEvent(event).filter((id) => {
    const { endret: lastChanged = -Infinity, stempel: lastStamp } = soknadStateOf(behandling, id);
    return changed === lastChanged
      ? lastStamp && !isNewerKafkaRecord(lastStamp, stamp)
      : changed > lastChanged;
  });
}

function mergeSoknad(
  before: BehandlingState,
  soknadsid: number,
  { event, stamp, at }: ReceivedBehandlingEvent,
): BehandlingState {
  const { behandlingsid, avsluttet, status, sporing } = event;
  const soknad = soknadStateOf(before, soknadsid);
  const lines = event.linjer.filter((line) => (line.soknadsid ?? event.soknadsid) === soknadsid);
  const tellsOfItsEnd = avsluttet || (isBehandlingEndStatus(status) && !lines.some(lineNeedsOppgave));
  const updated = withSoknadState(before, soknadsid, {
    endret: behandlingChangeTime(event, at),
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
      withSoknadPart(
        behandling,
        { soknadsid, sak },
        { ...order, sporing, linjer: lines.filter((l) => l.sak === sak) },
      ),
    updated,
  );
}

/** A fordeling gathers several søknader or saker in one behandling, and may add lines of its own type. */
function showsSignOfFordeling(
  before: BehandlingState,
  after: BehandlingState,
  behandlingsid: number,
): boolean {
  const [had, has] = [
    soknadPartsInBehandling(before, behandlingsid),
    soknadPartsInBehandling(after, behandlingsid),
  ];
  const hasFordelingLine = ({ linjer }: SoknadPartInSak): boolean =>
    linjer.some(({ type }) => type.startsWith('FORHOLDSMESSIG_FORDELING'));
  return has.length > Math.max(had.length, 1) || (has.some(hasFordelingLine) && !had.some(hasFordelingLine));
}

/**
 * Applies a message to each søknad that has had no newer one. If the behandling is still open, the message also orders
 * a hand-over, which is made only if the behandling turns out to be a fordeling.
 */
export function mergeBehandlingEvent(
  before: BehandlingState,
  received: ReceivedBehandlingEvent,
  firstStart: EpochMillis,
): BehandlingState {
  const { event, at } = received;
  const ids = soknaderUpdatedByEvent(before, received);
  const behandling = ids.reduce((state, id) => mergeSoknad(state, id, received), before);
  const { behandlingsid, status, linjer } = event;
  if (!behandlingsid || ids.length === 0 || isBehandlingEndStatus(status) || linjer.every(isClosedSoknadLine))
    return behandling;

  const { overlevert, meldt = UNKNOWN_EARLY_TIME, ordre: pending } = before.felles[behandlingsid] ?? {};
  // A message is merged again at each attempt, and its order may have been dealt with by then.
  if (overlevert || at <= meldt) return behandling;
  const order: HandOverOrder = {
    foerst: pending?.foerst ?? at,
    sist: at,
    firstSign:
      pending?.firstSign ?? (showsSignOfFordeling(before, behandling, behandlingsid) ? at : undefined),
    gammel: at < firstStart || pending?.gammel,
  };
  return withBehandlingMoveState(behandling, behandlingsid, { meldt: at, ordre: order });
}

/**
 * A check tries again for every behandling that has not been handed over, in case it has become a fordeling. The new
 * order gets the time of the last message that ordered a hand-over.
 */
export const orderPendingHandOvers = (before: BehandlingState): BehandlingState =>
  entriesWithNumericKeys(before.felles).reduce(
    (behandling, [id, { meldt, ordre, overlevert }]) =>
      !meldt || ordre || overlevert
        ? behandling
        : withBehandlingMoveState(behandling, id, { ordre: { foerst: meldt, sist: meldt } }),
    before,
  );
