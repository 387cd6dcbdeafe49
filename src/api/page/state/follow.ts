import { nullIfNotFound } from '../http';
import { type PolledData, FAST_POLL_MS, usePolledData } from './live';

interface Followed<Details> {
  /** The audited look. */
  look: () => Promise<Details>;
  /** Its state from a list, which is not audited. Undefined if it is gone. */
  state: (last: Details) => Promise<Partial<Details> | undefined>;
  timeline: (last: Details) => Promise<Partial<Details>>;
}

/** One thing, kept up to date while the look at it is logged once. Null while the service does not know it. */
export function usePolledAuditedDetails<Details>({
  look,
  state,
  timeline,
}: Followed<Details>): PolledData<Details | null> {
  return usePolledData<Details | null>(async (last) => {
    if (!last) return look().catch(nullIfNotFound);
    const now = await state(last);
    if (!now) return null;
    // After an hour the timeline counts as a new look, which a tab that nobody sees must not cause.
    return { ...last, ...now, ...(!document.hidden && (await timeline(last))) };
  }, FAST_POLL_MS);
}
