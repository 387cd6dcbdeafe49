import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Overview } from '../types';
import type { Tone } from '../words';
import type { Live } from './live';

/** The state of each flow that runs here. Every view has it. */
export type LiveOverviews = Live<Record<string, Overview>>;

export const OverviewContext = createContext<LiveOverviews>({ isOld: false });

export const useOverview = (): LiveOverviews => useContext(OverviewContext);

/** How many records are unread. Undefined until Kafka has reported that. */
export const unreadOnKafka = ({ lag }: Overview): number | undefined =>
  lag.length > 0 ? lag.reduce((sum, partition) => sum + partition.lag, 0) : undefined;

/** The page says that all is well only when it knows that, and not when a reading is missing. */
export function verdictOf({ data, error, isOld }: LiveOverviews): [Tone, string] {
  if (isOld || error) return ['held', 'The status is not known'];
  if (!data) return ['plain', 'Checking …'];
  const flows = Object.values(data);
  if (flows.some(({ problemer }) => problemer.length > 0)) return ['bad', 'Something needs a look'];
  if (flows.some(({ pauset }) => pauset)) return ['held', 'A flow is paused'];
  if (!flows.every(isFullyKnown)) return ['held', 'Not everything is known'];
  return ['good', 'All is well'];
}

export const isFullyKnown = (flow: Overview): boolean =>
  unreadOnKafka(flow) !== undefined && flow.nede.length === 0;
