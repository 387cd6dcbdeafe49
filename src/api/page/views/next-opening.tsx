// What goes out when åpningstid next begins.

import type { VNode } from 'preact';
import * as api from '../api';
import { formatOsloTime, renderOsloTime } from '../parts/basics';
import { SLOW_POLL_MS, usePolledData } from '../state/live';
import { hrefForView } from '../state/place';
import { countWithNoun } from '../words';

/** Shows nothing in a deployment that has no opening hours, or while the answer is not known. */
export function DueAtNextOpeningLink(): VNode | null {
  const { data, isOld } = usePolledData(api.fetchNextOpeningHours, SLOW_POLL_MS);
  if (!data?.neste || isOld) return null;
  const { fra, til, antall } = data.neste;
  return (
    <p>
      <a
        href={hrefForView('hendelser', undefined, {
          nesteFra: formatOsloTime(fra),
          nesteTil: formatOsloTime(til),
        })}
      >
        {countWithNoun(antall, 'event is', 'events are')} due at the next opening
      </a>
      , {renderOsloTime(fra)}.
    </p>
  );
}
