// What a view shows of the service, kept up to date.

import { useLayoutEffect, useRef, useState } from 'preact/hooks';

/** For something that the user is waiting on. */
export const FAST_POLL_MS = 2000;
export const SLOW_POLL_MS = 10_000;
const GRACE_MS = 10_000;

export interface PolledData<Data> {
  /** The latest answer. It stays when a later attempt fails. */
  data?: Data;
  at?: number;
  error?: unknown;
  /** There is data, and it may no longer be true. */
  isOld: boolean;
}

const refreshes = new EventTarget();

/** Has everything on the screen loaded again at once, as after a change. */
export function refreshPolledData(): void {
  refreshes.dispatchEvent(new Event('refresh'));
}

document.addEventListener('visibilitychange', () => {
  if (!document.hidden) refreshPolledData();
});

/**
 * Calls `load` every `everyMs`, with what it gave last, and at once when `key` changes.
 * A route that is audited would log a look in each round, so take `usePolledAuditedDetails` for that.
 */
export function usePolledData<Data>(
  load: (last?: Data) => Promise<Data>,
  everyMs: number,
  key = '',
): PolledData<Data> {
  const [state, setState] = useState<Omit<PolledData<Data>, 'isOld'>>({});
  const latest = useRef(load);
  latest.current = load;

  useLayoutEffect(() => {
    let timer: number | undefined;
    let round = 0;
    let last: Data | undefined;
    async function poll(): Promise<void> {
      const mine = ++round;
      clearTimeout(timer);
      // Drawn again, so that data which has aged while the machine slept shows as old until the answer comes.
      setState((before) => ({ ...before }));
      try {
        const data = await latest.current(last);
        if (mine !== round) return;
        last = data;
        setState({ data, at: Date.now() });
      } catch (error) {
        if (mine !== round) return;
        setState((before) => ({ ...before, error }));
      }
      timer = window.setTimeout(start, everyMs);
    }
    const start = (): void => void poll();
    start();
    refreshes.addEventListener('refresh', start);
    return () => {
      round++;
      clearTimeout(timer);
      refreshes.removeEventListener('refresh', start);
    };
  }, [key, everyMs]);

  const { at, error } = state;
  return {
    ...state,
    isOld: at !== undefined && (error !== undefined || Date.now() - at > everyMs + GRACE_MS),
  };
}
