import type { IsoDate } from '../dates';
import { discardedOriginal } from './discards';
import type { Hendelse, Situation, Ending, Utfall } from './hendelse';
import { byAge, ChainLinks } from './chain-links';
import { predatesOurRecords, isPossiblySent, isSent, wasSentWith } from './deliveries';
import { replacedBy, replacementOf, standing, successorInTheWay } from './successors';

type WithChain = Pick<Situation, 'hendelse' | 'linked'>;

const linksOf = ({ hendelse, linked }: WithChain): ChainLinks => new ChainLinks([hendelse, ...linked]);

/** The stored events that the event goes back to, nearest first, without bare links. */
export const predecessors = (situation: WithChain): Hendelse[] =>
  linksOf(situation)
    .predecessorsOf(situation.hendelse)
    .filter(({ isOnlyLink }) => !isOnlyLink);

/** A fact that FP-Sak has confirmed, and has had no correction or annulment of. */
export interface ConfirmedFact {
  dato: IsoDate | null;
  inOwnChain: boolean;
  /** A correction or an annulment of it is stored, and has not fallen away. */
  contested: boolean;
}

/** Such facts in the event's chain, and among the person's other events of its type. */
export function confirmedFacts({ hendelse, linked }: WithChain, outsideChain: Hendelse[]): ConfirmedFact[] {
  const others = [...linked, ...outsideChain];
  const chainLinks = new ChainLinks([hendelse, ...others]);
  return others
    .filter((other) => isSent(other) && other.endringstype !== 'ANNULLERT')
    .filter((sent) => !chainLinks.successorsOf(sent).some((later) => later !== hendelse && isSent(later)))
    .map((sent) => ({
      dato: sent.deliveries.at(-1)?.dato ?? null,
      inOwnChain: linked.includes(sent),
      contested: successorInTheWay(sent, chainLinks) !== undefined,
    }));
}

/** For an event that goes on: whether it tells of an unsent fact, and has had a successor that fell away. */
export function hasOutlivedSuccessor(situation: WithChain): boolean {
  const { hendelse } = situation;
  if (hendelse.endringstype === 'ANNULLERT' || isSent(hendelse)) return false;
  const successors = linksOf(situation).successorsOf(hendelse);
  return successors.some(({ isOnlyLink }) => !isOnlyLink);
}

/** The unfinished events that the event replaces by ending in this way. */
export function replacedByEnd(situation: WithChain, utfall: Utfall): Hendelse[] {
  const ended = { ...situation.hendelse, utfall };
  const chainLinks = linksOf(situation);
  return predecessors(situation).filter(
    (earlier) => !earlier.utfall && standing(ended, earlier, chainLinks) === 'stands',
  );
}

/** Whether a part of the chain is enough to tell that the event must wait. An older successor may close a cycle. */
export function clearlyWaitsForSuccessor(situation: WithChain): boolean {
  const { hendelse } = situation;
  const chainLinks = linksOf(situation);
  return (
    successorInTheWay(hendelse, chainLinks)?.utfall === null &&
    chainLinks.successorsOf(hendelse).every((later) => byAge(hendelse, later) < 0)
  );
}

function discardedWithOriginal({ hendelse }: Situation, chainLinks: ChainLinks): Ending | null {
  const original = hendelse.discardedWith ? undefined : discardedOriginal(hendelse, chainLinks);
  if (!original) return null;
  const tekst = `Discarded along with ${original.hendelseId}, which it corrects`;
  return { utfall: 'FORKASTET', tekst, discardedWith: original.hendelseId };
}

function decidedBySuccessor({ hendelse }: Situation, chainLinks: ChainLinks): ChainVerdict {
  const successor = successorInTheWay(hendelse, chainLinks);
  if (!successor) return null;
  return replacementOf(hendelse, chainLinks) ? replacedBy(successor) : { successor };
}

/** The latest moment at which the event may have reached FP-Sak, in epoch milliseconds, or null if it never has. */
function lastPossiblySent(hendelse: Hendelse, situation: Situation): number | null {
  if (isPossiblySent(hendelse)) return Math.max(...hendelse.deliveries.map(({ begynt }) => begynt.getTime()));
  return predatesOurRecords(hendelse, situation) ? situation.unknownUntil.getTime() : null;
}

/** The chain, from where it last began anew: an O that follows an annulment which FP-Sak has confirmed. */
function latestPartOfChain(hendelse: Hendelse, chainLinks: ChainLinks): Hendelse[] {
  const earlier = chainLinks.predecessorsOf(hendelse).filter(({ isOnlyLink }) => !isOnlyLink);
  const start = earlier.find((link, i) => {
    const before = earlier[i + 1];
    return link.endringstype === 'OPPRETTET' && before?.endringstype === 'ANNULLERT' && isSent(before);
  });
  return start ? [start, ...chainLinks.successorsOf(start)] : chainLinks.chainOf(hendelse);
}

/** The event's chain from its O on, if FP-Sak cannot have heard of anything in it. Otherwise it is empty. */
function chainUnknownToFpSak(situation: Situation, chainLinks: ChainLinks): Hendelse[] {
  const chain = latestPartOfChain(situation.hendelse, chainLinks);
  const mayBeKnown = chain.some(
    (link) =>
      isPossiblySent(link) ||
      // A sak that was opened after none was found has read the fact from the register itself.
      link.hadNoSak ||
      // An old annulment tells of no fact, and it may be stamped before an O that is known to be unsent.
      (link.endringstype !== 'ANNULLERT' && predatesOurRecords(link, situation)),
  );
  return mayBeKnown || chain[0]?.endringstype !== 'OPPRETTET' ? [] : chain;
}

function annulledBeforeSending(situation: Situation, chainLinks: ChainLinks): Ending | null {
  if (situation.hendelse.endringstype !== 'ANNULLERT') return null;
  const [first] = chainUnknownToFpSak(situation, chainLinks);
  if (!first) return null;
  return { utfall: 'ANNULLERT_FOER_SENDING', tekst: `Annuls ${first.hendelseId}, which was never sent` };
}

function unchangedCorrection(situation: Situation, chainLinks: ChainLinks): Ending | null {
  const { hendelse } = situation;
  if (hendelse.endringstype !== 'KORRIGERT' || isPossiblySent(hendelse)) return null;
  // If it would replace an event that says something else, PDL must bear it out first.
  const differs = (earlier: Hendelse): boolean => earlier.dato !== hendelse.dato;
  if (hendelse.status === 'MOTTATT' && replacedByEnd(situation, 'UENDRET').some(differs)) return null;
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
 * One person's events of one type take turns from verification to delivery. The waiting is done before
 * verification, so that it takes no place in the queue for FP-Sak.
 */
function waitForTurn(
  { hendelse, underveis }: Situation,
  chainLinks: ChainLinks,
): { goesFirst: Hendelse } | null {
  if (hendelse.status !== 'MOTTATT') return null;
  const ahead = underveis.find((other) => isPossiblySent(other) || !successorInTheWay(other, chainLinks));
  return ahead ? { goesFirst: ahead } : null;
}

export type ChainVerdict = Ending | { successor: Hendelse } | { goesFirst: Hendelse } | null;

/** What the event's relatives mean for it: it ends, it waits for a successor or for its turn, or it goes on (null). */
export function chainVerdict(situation: Situation): ChainVerdict {
  const chainLinks = linksOf(situation);
  return (
    discardedWithOriginal(situation, chainLinks) ??
    decidedBySuccessor(situation, chainLinks) ??
    annulledBeforeSending(situation, chainLinks) ??
    waitForTurn(situation, chainLinks) ??
    unchangedCorrection(situation, chainLinks)
  );
}
