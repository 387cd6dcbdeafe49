import type { Hendelse, UtfallWithReason, Utfall } from './hendelse';
import type { ChainLinks } from './chain-links';
import { isSent, wasSentWith } from './deliveries';

// An event's successors are the later events that correct or annul it, directly or through others. A successor that
// takes effect is said to stand, and only such a successor replaces the event. Whether a successor stands is known
// once it has ended, so the event waits until then. The result is therefore the same whichever of them falls due
// first.

/**
 * A successor that was discarded, never showed in PDL or was itself replaced does not stand. Its own successors may.
 */
const PASSED_OVER: (Utfall | null)[] = ['FORKASTET', 'IKKE_I_PDL', 'ERSTATTET'];

/**
 * Whether the later event is a correction that must not replace the earlier event. There are two such cases.
 * - FP-Sak already has the earlier event, and the correction changes nothing. An operator must still be able to send
 *   the earlier event again.
 * - A shadow assumed that fp-mottak had sent the date, and so ended the correction as unchanged (UENDRET). An import
 *   has since shown that no event of the chain was sent with that date, so the earlier event must still be sent.
 */
function cannotTakePlaceOf(later: Hendelse, earlier: Hendelse, chainLinks: ChainLinks): boolean {
  if (later.endringstype !== 'KORRIGERT') return false;
  if (isSent(earlier)) return later.utfall === 'UENDRET' || wasSentWith(earlier, later.dato);
  return (
    later.utfall === 'UENDRET' &&
    earlier.importert !== null &&
    !chainLinks.chainOf(earlier).some((link) => wasSentWith(link, later.dato))
  );
}

/** Whether the later event replaces the earlier one, may still do so, or never will. */
export function whetherSuccessorStands(
  later: Hendelse,
  earlier: Hendelse,
  chainLinks: ChainLinks,
): 'stands' | 'undecided' | 'passed over' {
  const { isOnlyLink, utfall, endringstype } = later;
  if (isOnlyLink) return 'passed over';
  if (isSent(later)) return 'stands';
  const droppedByFpMottak = utfall === 'IKKE_SENDT' && endringstype === 'KORRIGERT';
  if (PASSED_OVER.includes(utfall) || droppedByFpMottak) return 'passed over';
  if (cannotTakePlaceOf(later, earlier, chainLinks)) return 'passed over';
  return utfall ? 'stands' : 'undecided';
}

/** The nearest successor that stands, and so replaces the event. */
export const successorThatReplaces = (hendelse: Hendelse, chainLinks: ChainLinks): Hendelse | undefined =>
  chainLinks
    .successorsOf(hendelse)
    .find((later) => whetherSuccessorStands(later, hendelse, chainLinks) === 'stands');

/** The successor that keeps the event from being sent: one that stands, or else the nearest that may come to stand. */
export const successorBlockingDelivery = (hendelse: Hendelse, chainLinks: ChainLinks): Hendelse | undefined =>
  successorThatReplaces(hendelse, chainLinks) ??
  chainLinks
    .successorsOf(hendelse)
    .find((later) => whetherSuccessorStands(later, hendelse, chainLinks) === 'undecided');

export const endingAsReplacedBy = ({ hendelseId }: Hendelse): UtfallWithReason => ({
  utfall: 'ERSTATTET',
  tekst: `Replaced by ${hendelseId}`,
});
