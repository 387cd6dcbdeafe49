import type { Hendelse } from './hendelse';
import { ChainLinks } from './chain-links';
import { isSent } from './deliveries';
import { successorThatReplaces, successorBlockingDelivery } from './successors';

// An operator can discard an event so that it is not sent, and can reopen it later. These rules say what that means
// for the rest of the event's chain. A fact that is false is false under any date, so the corrections of a discarded
// event are discarded with it.

/**
 * The event that first told of the fact which this correction changes, if that event is discarded. A correction that
 * FP-Sak has already confirmed is not affected, and gives undefined.
 */
export function discardedOriginalOfCorrection(
  hendelse: Hendelse,
  chainLinks: ChainLinks,
): Hendelse | undefined {
  if (hendelse.endringstype !== 'KORRIGERT' || isSent(hendelse)) return undefined;
  const original = chainLinks
    .predecessorsOf(hendelse)
    .find(({ endringstype }) => endringstype === 'OPPRETTET');
  return original?.utfall === 'FORKASTET' ? original : undefined;
}

/** What happens to other events when some are discarded. */
export interface DiscardEffects {
  /** The unfinished corrections that are discarded too. */
  takenAlong: Hendelse[];
  /** The unfinished events that no successor holds back any more. */
  goOn: Hendelse[];
  /**
   * The events that have ended as replaced and that an operator can reopen after the discard, the first of each
   * chain.
   */
  reopenable: Hendelse[];
}

const discarding = (chains: Hendelse[], isDiscarded: (one: Hendelse) => boolean): Hendelse[] =>
  chains.map((one) => (isDiscarded(one) ? { ...one, utfall: isSent(one) ? 'SENDT' : 'FORKASTET' } : one));

/** Works out what discarding the events with these ids would do. It needs every event of their chains. */
export function predictEffectsOfDiscarding(ids: Set<string>, chains: Hendelse[]): DiscardEffects {
  const marked = discarding(chains, ({ hendelseId }) => ids.has(hendelseId));
  const between = new ChainLinks(marked);
  const takenAlong = marked.filter(
    (one) => !one.utfall && ids.has(discardedOriginalOfCorrection(one, between)?.hendelseId ?? ''),
  );

  const discarded = discarding(marked, (one) => takenAlong.includes(one));
  const [before, after] = [new ChainLinks(chains), new ChainLinks(discarded)];
  const heldBack = discarded.filter((one, i) => one === chains[i] && successorBlockingDelivery(one, before));
  const isReopenable = (one: Hendelse): boolean =>
    one.utfall === 'ERSTATTET' && !successorThatReplaces(one, after);
  return {
    takenAlong,
    goOn: heldBack.filter(
      (one) =>
        !one.utfall && !successorBlockingDelivery(one, after) && !discardedOriginalOfCorrection(one, after),
    ),
    reopenable: heldBack.filter((one) => isReopenable(one) && !after.predecessorsOf(one).some(isReopenable)),
  };
}

/**
 * The later events that come back when the events with these ids are reopened: the corrections that were discarded
 * along with them, and those that had ended as replaced by a successor which no longer stands.
 */
export function successorsReopenedAlong(ids: Set<string>, chains: Hendelse[]): Hendelse[] {
  const chainLinks = new ChainLinks(chains);
  const later = new Set(
    chains.flatMap((one) => (ids.has(one.hendelseId) ? chainLinks.successorsOf(one) : [])),
  );
  const comesBack = (one: Hendelse): boolean =>
    one.utfall === 'FORKASTET'
      ? ids.has(one.discardedWith ?? '')
      : one.utfall === 'ERSTATTET' && !successorThatReplaces(one, chainLinks);
  return [...later].filter((one) => !ids.has(one.hendelseId) && hasContent(one) && comesBack(one));
}

/** An event's content is erased after ten weeks, and from then on the event cannot be reopened. */
const hasContent = ({ personidenter }: Hendelse): boolean => personidenter.length > 0;

/**
 * Why an event cannot be reopened or sent again: it is replaced, it has an unfinished successor, or it corrects a
 * discarded event. `cause` is the id of that other event.
 */
export interface ReopenOrResendObstacle {
  reason: 'ERSTATTET' | 'UFERDIG_ETTERFOELGER' | 'OPPRINNELIG_FORKASTET';
  cause: string;
}

export function obstacleToResending(
  hendelse: Hendelse,
  chainLinks: ChainLinks,
): ReopenOrResendObstacle | undefined {
  const successor = successorBlockingDelivery(hendelse, chainLinks);
  if (!successor) return undefined;
  return {
    reason: successorThatReplaces(hendelse, chainLinks) ? 'ERSTATTET' : 'UFERDIG_ETTERFOELGER',
    cause: successor.hendelseId,
  };
}

/**
 * Takes the ids of all the events that are being reopened together, since a correction may be reopened with its
 * event.
 */
export function obstacleToReopening(
  hendelse: Hendelse,
  chainLinks: ChainLinks,
  ids: Set<string>,
): ReopenOrResendObstacle | undefined {
  const successor = successorThatReplaces(hendelse, chainLinks);
  if (successor) return { reason: 'ERSTATTET', cause: successor.hendelseId };
  const original = discardedOriginalOfCorrection(hendelse, chainLinks);
  if (!original || ids.has(original.hendelseId)) return undefined;
  // If the discarded event cannot be reopened, the correction may be reopened alone. Nothing else would bring it
  // back.
  const canBeReopened = hasContent(original) && !successorThatReplaces(original, chainLinks);
  return canBeReopened ? { reason: 'OPPRINNELIG_FORKASTET', cause: original.hendelseId } : undefined;
}
