import type { IsoDate } from '../dates';
import { discardedOriginalOfCorrection } from './discards';
import type { Hendelse, EventSituation, UtfallWithReason, Utfall } from './hendelse';
import { compareEventsOldestFirst, ChainLinks } from './chain-links';
import { predatesOurRecords, isPossiblySent, isSent, wasSentWith } from './deliveries';
import {
  endingAsReplacedBy,
  successorThatReplaces,
  whetherSuccessorStands,
  successorBlockingDelivery,
} from './successors';

// A chain is an event together with its corrections and annulments. These rules decide what the rest of a chain means
// for one of its events. `chainVerdict`, at the end of the file, applies them in order.

type WithChain = Pick<EventSituation, 'hendelse' | 'linked'>;

const linksOf = ({ hendelse, linked }: WithChain): ChainLinks => new ChainLinks([hendelse, ...linked]);

/** The event's predecessors, nearest first, leaving out those that are stored only as links. */
export const predecessorsInChain = (situation: WithChain): Hendelse[] =>
  linksOf(situation)
    .predecessorsOf(situation.hendelse)
    .filter(({ isOnlyLink }) => !isOnlyLink);

/** A fact that FP-Sak has confirmed receiving, and for which it has received no correction or annulment. */
export interface FactConfirmedByFpSak {
  dato: IsoDate | null;
  inOwnChain: boolean;
  /** A correction or an annulment of the fact is stored, and either stands or is not finished yet. */
  contested: boolean;
}

/** The confirmed facts in the event's own chain, and among the person's other events of the same type. */
export function factsConfirmedByFpSak(
  { hendelse, linked }: WithChain,
  outsideChain: Hendelse[],
): FactConfirmedByFpSak[] {
  const others = [...linked, ...outsideChain];
  const chainLinks = new ChainLinks([hendelse, ...others]);
  return others
    .filter((other) => isSent(other) && other.endringstype !== 'ANNULLERT')
    .filter((sent) => !chainLinks.successorsOf(sent).some((later) => later !== hendelse && isSent(later)))
    .map((sent) => ({
      dato: sent.deliveries.at(-1)?.dato ?? null,
      inOwnChain: linked.includes(sent),
      contested: successorBlockingDelivery(sent, chainLinks) !== undefined,
    }));
}

/**
 * Whether the event is an unsent fact whose corrections and annulments all came to nothing. Another event may have
 * told FP-Sak of the same fact while this one waited for them. The function checks only that a successor exists, so
 * call it after `chainVerdict` has let the event go on.
 */
export function hasOutlivedSuccessor(situation: WithChain): boolean {
  const { hendelse } = situation;
  if (hendelse.endringstype === 'ANNULLERT' || isSent(hendelse)) return false;
  const successors = linksOf(situation).successorsOf(hendelse);
  return successors.some(({ isOnlyLink }) => !isOnlyLink);
}

/** The unfinished predecessors that are replaced if the event ends with the given outcome. */
export function predecessorsReplacedByOutcome(situation: WithChain, utfall: Utfall): Hendelse[] {
  const ended = { ...situation.hendelse, utfall };
  const chainLinks = linksOf(situation);
  return predecessorsInChain(situation).filter(
    (earlier) => !earlier.utfall && whetherSuccessorStands(ended, earlier, chainLinks) === 'stands',
  );
}

/**
 * Whether the event is sure to wait for an unfinished successor, judged from only a part of a long chain. We cannot
 * be sure if any successor is older than the event. The whole chain may then be a cycle, and `ChainLinks` breaks a
 * cycle at its oldest event, which would then be no successor after all.
 */
export function clearlyWaitsForSuccessor(situation: WithChain): boolean {
  const { hendelse } = situation;
  const chainLinks = linksOf(situation);
  return (
    successorBlockingDelivery(hendelse, chainLinks)?.utfall === null &&
    chainLinks.successorsOf(hendelse).every((later) => compareEventsOldestFirst(hendelse, later) < 0)
  );
}

function discardedWithOriginal(
  { hendelse }: EventSituation,
  chainLinks: ChainLinks,
): UtfallWithReason | null {
  const original = hendelse.discardedWith ? undefined : discardedOriginalOfCorrection(hendelse, chainLinks);
  if (!original) return null;
  const tekst = `Discarded along with ${original.hendelseId}, which it corrects`;
  return { utfall: 'FORKASTET', tekst, discardedWith: original.hendelseId };
}

function decidedBySuccessor({ hendelse }: EventSituation, chainLinks: ChainLinks): ChainVerdict {
  const successor = successorBlockingDelivery(hendelse, chainLinks);
  if (!successor) return null;
  return successorThatReplaces(hendelse, chainLinks) ? endingAsReplacedBy(successor) : { successor };
}

/** The latest moment at which the event may have reached FP-Sak, in epoch milliseconds, or null if it never has. */
function lastPossiblySent(hendelse: Hendelse, situation: EventSituation): number | null {
  if (isPossiblySent(hendelse)) return Math.max(...hendelse.deliveries.map(({ begynt }) => begynt.getTime()));
  return predatesOurRecords(hendelse, situation) ? situation.unknownUntil.getTime() : null;
}

/**
 * The event's chain, from where it last began anew. A chain begins anew with a new fact that follows an annulment
 * which FP-Sak has confirmed.
 */
function latestPartOfChain(hendelse: Hendelse, chainLinks: ChainLinks): Hendelse[] {
  const earlier = chainLinks.predecessorsOf(hendelse).filter(({ isOnlyLink }) => !isOnlyLink);
  const start = earlier.find((link, i) => {
    const before = earlier[i + 1];
    return link.endringstype === 'OPPRETTET' && before?.endringstype === 'ANNULLERT' && isSent(before);
  });
  return start ? [start, ...chainLinks.successorsOf(start)] : chainLinks.chainOf(hendelse);
}

/**
 * The latest part of the event's chain, if that part begins with a new fact and FP-Sak cannot have heard of anything
 * in it. Otherwise the list is empty.
 */
function chainUnknownToFpSak(situation: EventSituation, chainLinks: ChainLinks): Hendelse[] {
  const chain = latestPartOfChain(situation.hendelse, chainLinks);
  const mayBeKnown = chain.some(
    (link) =>
      isPossiblySent(link) ||
      // FP-Sak had no case then, but a case that was opened later has read the fact from the register itself.
      link.hadNoSak ||
      // An annulment from before our records does not count. It states no fact, and its timestamp may be earlier than
      // that of the event which it annuls and which we know to be unsent.
      (link.endringstype !== 'ANNULLERT' && predatesOurRecords(link, situation)),
  );
  return mayBeKnown || chain[0]?.endringstype !== 'OPPRETTET' ? [] : chain;
}

function annulledBeforeSending(situation: EventSituation, chainLinks: ChainLinks): UtfallWithReason | null {
  if (situation.hendelse.endringstype !== 'ANNULLERT') return null;
  const [first] = chainUnknownToFpSak(situation, chainLinks);
  if (!first) return null;
  return { utfall: 'ANNULLERT_FOER_SENDING', tekst: `Annuls ${first.hendelseId}, which was never sent` };
}

function unchangedCorrection(situation: EventSituation, chainLinks: ChainLinks): UtfallWithReason | null {
  const { hendelse } = situation;
  if (hendelse.endringstype !== 'KORRIGERT' || isPossiblySent(hendelse)) return null;
  // A correction that would replace an event with another date must be verified in PDL first.
  const differs = (earlier: Hendelse): boolean => earlier.dato !== hendelse.dato;
  if (hendelse.status === 'MOTTATT' && predecessorsReplacedByOutcome(situation, 'UENDRET').some(differs))
    return null;
  const sentAt = (link: Hendelse): number => lastPossiblySent(link, situation) ?? 0;
  const last = chainLinks
    .chainOf(hendelse)
    .filter((link) => link !== hendelse && sentAt(link) > 0)
    .sort((a, b) => sentAt(a) - sentAt(b))
    .at(-1);
  if (!last || !wasSentWith(last, hendelse.dato)) return null;
  return { utfall: 'UENDRET', tekst: `FP-Sak got the same date with ${last.hendelseId}` };
}

/**
 * One person's events of one type take turns, and a turn lasts from verification to delivery. An event waits before
 * it is verified, so that waiting uses none of the rate limit for calls to FP-Sak.
 */
function waitForTurn(
  { hendelse, underveis }: EventSituation,
  chainLinks: ChainLinks,
): { goesFirst: Hendelse } | null {
  if (hendelse.status !== 'MOTTATT') return null;
  const ahead = underveis.find(
    (other) => isPossiblySent(other) || !successorBlockingDelivery(other, chainLinks),
  );
  return ahead ? { goesFirst: ahead } : null;
}

export type ChainVerdict = UtfallWithReason | { successor: Hendelse } | { goesFirst: Hendelse } | null;

/**
 * What the rest of its chain, and the person's other events, mean for the event. It ends, it waits for a successor,
 * it waits for its turn, or it goes on (null).
 */
export function chainVerdict(situation: EventSituation): ChainVerdict {
  const chainLinks = linksOf(situation);
  return (
    discardedWithOriginal(situation, chainLinks) ??
    decidedBySuccessor(situation, chainLinks) ??
    annulledBeforeSending(situation, chainLinks) ??
    waitForTurn(situation, chainLinks) ??
    unchangedCorrection(situation, chainLinks)
  );
}
