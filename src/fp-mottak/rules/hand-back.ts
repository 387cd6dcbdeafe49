import type { Hendelse, Situasjon } from '../../domain/abonnent/hendelse';
import { ukjentForFpSak } from '../../domain/abonnent/kjede';
import { etter } from '../../domain/abonnent/venting';

// Going back to fp-mottak. It sends every annulment, unless it reads the O too and is still holding that.

/** Covers the time from PDL's stamp to Kafka's, and clocks that differ. */
const MARGIN_MS = 60_000;
/** A stamp that is older than this says nothing of when the event was put on the topic. */
const LONGEST_LAG_MS = 7 * 86_400_000;

/** What fp-mottak must read of an unfinished event: all of its chain, if FP-Sak cannot have heard of that. */
export const mustBeRead = (situasjon: Situasjon): Hendelse[] => [
  situasjon.hendelse,
  ...ukjentForFpSak(situasjon),
];

/** An instant from before all of these events were put on the topic, and before `now`. */
export function rewindTo(hendelser: Hendelse[], now: Date): Date {
  const published = ({ opprettet, mottatt }: Hendelse): number =>
    Math.max(Math.min(opprettet.getTime(), mottatt.getTime()), mottatt.getTime() - LONGEST_LAG_MS);
  const earliest = hendelser.reduce((ms, hendelse) => Math.min(ms, published(hendelse)), now.getTime());
  return etter(new Date(earliest), -MARGIN_MS);
}
