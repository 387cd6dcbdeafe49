import type { Hendelse, Ending, Utfall } from './hendelse';
import type { ChainLinks } from './chain-links';
import { isSent, wasSentWith } from './deliveries';

// An event's successors are all the events that go back to it. Only a successor that stands replaces the event, and
// that is known once the successor has ended. So the result does not depend on which of them falls due first.

/** A successor that ends in one of these ways decides nothing. Its own successors still count. */
const PASSED_OVER: (Utfall | null)[] = ['FORKASTET', 'IKKE_I_PDL', 'ERSTATTET'];

/**
 * A correction that changes nothing relies on an earlier delivery. So it cannot take the place of a delivery that is
 * made again, or of one that a shadow had guessed and an import has taken back.
 */
function reliesOn(later: Hendelse, earlier: Hendelse): boolean {
  const isDeliveredAgain =
    isSent(earlier) || (earlier.importert !== null && earlier.endringstype === 'OPPRETTET');
  const changesNothing = later.utfall === 'UENDRET' || wasSentWith(earlier, later.dato);
  return isDeliveredAgain && later.endringstype === 'KORRIGERT' && changesNothing;
}

export function standing(later: Hendelse, earlier: Hendelse): 'stands' | 'undecided' | 'passed over' {
  const { isOnlyLink, utfall, endringstype } = later;
  if (isOnlyLink) return 'passed over';
  if (isSent(later)) return 'stands';
  const droppedByFpMottak = utfall === 'IKKE_SENDT' && endringstype === 'KORRIGERT';
  if (PASSED_OVER.includes(utfall) || droppedByFpMottak || reliesOn(later, earlier)) return 'passed over';
  return utfall ? 'stands' : 'undecided';
}

/** The nearest successor that stands, and so replaces the event. */
export const replacementOf = (hendelse: Hendelse, chainLinks: ChainLinks): Hendelse | undefined =>
  chainLinks.successorsOf(hendelse).find((later) => standing(later, hendelse) === 'stands');

/** The successor that keeps the event from being sent: one that stands, or else the nearest that may come to stand. */
export const successorInTheWay = (hendelse: Hendelse, chainLinks: ChainLinks): Hendelse | undefined =>
  replacementOf(hendelse, chainLinks) ??
  chainLinks.successorsOf(hendelse).find((later) => standing(later, hendelse) === 'undecided');

export const replacedBy = ({ hendelseId }: Hendelse): Ending => ({
  utfall: 'ERSTATTET',
  tekst: `Replaced by ${hendelseId}`,
});
