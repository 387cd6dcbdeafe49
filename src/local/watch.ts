import { setMaxListeners } from 'node:events';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ServiceConfig, EnvironmentVariables } from '../config';
import { waitUnlessStopped } from '../runtime/supervise';
import type { DevModeHooks } from '../service';

const DIST = join(__dirname, '..');
const WATCHER = join(DIST, '../scripts/watch.mjs');
/** These hold what a process has one of: the log's destination and Temporal's runtime. */
const KEPT = ['telemetry/log.js', 'telemetry/work.js', 'temporal/runtime.js'].map((file) => join(DIST, file));

const load = createRequire(__filename);

/** The simulator and the rest of the local stack run on through a restart of the service, with the code that they have. */
const needsNewStart = (source: string): boolean =>
  /^src\/(cli\.ts|local\/|.*\/stand-in\/)/.test(source) ||
  KEPT.includes(join(DIST, source.replace(/^src\/(.*)\.ts$/, '$1.js')));

interface WatchHooks extends DevModeHooks {
  /** A change can bring new settings. */
  onConfig: (config: ServiceConfig) => void;
}

interface Watcher {
  watchSource: (onBuilt: (files: string[]) => Promise<void>) => () => Promise<void>;
}

export function requireSourceCheckout(): void {
  if (!existsSync(WATCHER))
    throw new Error('--watch needs the source. Run `npm start -- --watch` in a checkout.');
}

/** Only our own modules are loaded anew. Loading the libraries is most of what a start costs. */
async function runNewest(env: EnvironmentVariables, stop: AbortSignal, hooks: WatchHooks): Promise<void> {
  for (const file of Object.keys(load.cache))
    if (file.startsWith(DIST) && !KEPT.includes(file)) Reflect.deleteProperty(load.cache, file);
  const { readConfig } = load('../config') as typeof import('../config/index.js');
  const { runService } = load('../service') as typeof import('../service.js');
  const config = readConfig(env);
  hooks.onConfig(config);
  await runService(config, stop, hooks);
}

/** Runs the service until `stop`, and anew after each saved change. All else in the process runs on. */
export async function runServiceInWatchMode(
  env: EnvironmentVariables,
  stop: AbortSignal,
  hooks: WatchHooks,
): Promise<void> {
  function start(): () => Promise<void> {
    const ended = new AbortController();
    setMaxListeners(0, ended.signal);
    const running = runNewest(env, ended.signal, hooks).catch((error: unknown) => {
      console.log('The service cannot run until this is mended:', error);
      ended.abort();
    });
    return () => {
      ended.abort();
      return running;
    };
  }

  let end = start();
  const { watchSource } = (await import(WATCHER)) as Watcher;
  const stopWatching = watchSource(async (files) => {
    const stale = files.filter(needsNewStart);
    if (stale.length > 0) console.log(`${stale.join(', ')} will not run until you stop and start again.`);
    if (stale.length === files.length) return;
    await end();
    if (!stop.aborted) end = start();
  });
  await waitUnlessStopped(new Promise(() => undefined), stop);
  await Promise.all([stopWatching(), end()]);
}
