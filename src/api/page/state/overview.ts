import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { FlowOverviewJson } from '../types';
import type { StatusColour } from '../words';
import type { PolledData } from './live';

/** The state of each flow that runs here. Every view has it. */
export type PolledFlowOverviews = PolledData<Record<string, FlowOverviewJson>>;

export const FlowOverviewsContext = createContext<PolledFlowOverviews>({ isOld: false });

export const useFlowOverviews = (): PolledFlowOverviews => useContext(FlowOverviewsContext);

/** How many records are unread. Undefined until Kafka has reported that. */
export const countUnreadKafkaRecords = ({ lag }: FlowOverviewJson): number | undefined =>
  lag.length > 0 ? lag.reduce((sum, partition) => sum + partition.lag, 0) : undefined;

/** The page says that all is well only when it knows that, and not when a reading is missing. */
export function overallStatusBadge({ data, error, isOld }: PolledFlowOverviews): [StatusColour, string] {
  if (isOld || error) return ['held', 'The status is not known'];
  if (!data) return ['plain', 'Checking …'];
  const flows = Object.values(data);
  if (flows.some(({ problemer }) => problemer.length > 0)) return ['bad', 'Something needs a look'];
  if (flows.some(({ pauset }) => pauset)) return ['held', 'A flow is paused'];
  if (!flows.every(isFlowStatusKnown)) return ['held', 'Not everything is known'];
  return ['good', 'All is well'];
}

export const isFlowStatusKnown = (flow: FlowOverviewJson): boolean =>
  countUnreadKafkaRecords(flow) !== undefined && flow.nede.length === 0;
