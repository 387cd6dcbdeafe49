// This folder has what every long-running part of the service needs: loops that try again until the service stops (here),
// and errors that are safe to log and to show (failure.ts).

import { setTimeout } from 'node:timers/promises';
import { errorLogFields, FatalSetupFailure } from './failure';
import { log } from '../telemetry/log';

const PAUSE_AFTER_FAILURE_MS = 2000;

/** Sleeps, but no longer than until `stop`. */
export async function sleepUnlessStopped(ms: number, stop: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal: stop }).catch(() => undefined);
}

/** Tries `task` until it succeeds or the service stops, and logs each failure. A SetupFailure is thrown on. */
export async function retryUntilSuccess(
  name: string,
  stop: AbortSignal,
  task: () => Promise<void>,
): Promise<void> {
  while (!stop.aborted) {
    try {
      await task();
      return;
    } catch (error) {
      if (error instanceof FatalSetupFailure) throw error;
      log.warn(errorLogFields(error), `${name} failed; trying again`);
      await sleepUnlessStopped(PAUSE_AFTER_FAILURE_MS, stop);
    }
  }
}

/** Runs `task` now and then `intervalMs` after each success, until the service stops. */
export async function repeatUntilStopped(
  name: string,
  intervalMs: number,
  stop: AbortSignal,
  task: () => Promise<void>,
): Promise<void> {
  while (!stop.aborted) {
    await retryUntilSuccess(name, stop, task);
    await sleepUnlessStopped(intervalMs, stop);
  }
}

/** Waits for `work` or `stop`, whichever comes first. */
export async function waitUnlessStopped(work: Promise<unknown>, stop: AbortSignal): Promise<void> {
  let onStop = (): void => undefined;
  const stopped = new Promise<void>((resolve) => (onStop = resolve));
  if (stop.aborted) onStop();
  stop.addEventListener('abort', onStop);
  await Promise.race([work, stopped]).finally(() => stop.removeEventListener('abort', onStop));
}
