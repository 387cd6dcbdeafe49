// What goes out when åpningstid next begins.

import type { VNode } from 'preact';
import * as api from '../api';
import { osloText, time } from '../parts/basics';
import { NOW_AND_THEN_MS, useLive } from '../state/live';
import { address } from '../state/place';
import { count } from '../words';

/** Shows nothing in a deployment that has no opening hours, or while the answer is not known. */
export function DueAtNextOpening(): VNode | null {
  const { data, isOld } = useLive(api.nextOpening, NOW_AND_THEN_MS);
  if (!data?.neste || isOld) return null;
  const { fra, til, antall } = data.neste;
  return (
    <p>
      <a href={address('hendelser', undefined, { nesteFra: osloText(fra), nesteTil: osloText(til) })}>
        {count(antall, 'event is', 'events are')} due at the next opening
      </a>
      , {time(fra)}.
    </p>
  );
}
