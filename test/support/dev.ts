import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../src/local/ports';
import { spawnCli } from './replica';
import { scratchFolder } from './stack';
import { until } from './until';

/** Ports and a data folder for `hendelsesflyt dev`, which can then be started on them any number of times. */
export async function devPlace(cli?: string) {
  const env = {
    PORT: String(await freePort()),
    DEV_SIMULATOR_PORT: String(await freePort()),
    DEV_UI_PORT: String(await freePort()),
    DEV_KAFKA_PORT: String(await freePort()),
    DEV_DATA_DIR: scratchFolder(),
  };
  const runs: ReturnType<typeof spawnCli>[] = [];
  const place = {
    env,
    api: `http://127.0.0.1:${env.PORT}`,
    simulator: `http://127.0.0.1:${env.DEV_SIMULATOR_PORT}`,
    spawn(args: string[] = [], more: Record<string, string> = {}) {
      runs.push(spawnCli(['dev', ...args], { ...env, ...more }, cli));
      return runs.at(-1)!;
    },
    async start(args?: string[], more?: Record<string, string>) {
      const run = place.spawn(args, more);
      await until(() => run.output.includes('Ctrl-C stops') || !run.isRunning(), 80_000);
      if (!run.isRunning()) throw new Error(run.output);
      return Object.assign(run, { token: readFileSync(join(env.DEV_DATA_DIR, 'token'), 'utf8') });
    },
    async remove() {
      await Promise.all(runs.map((run) => run.stop('SIGINT')));
      rmSync(env.DEV_DATA_DIR, { recursive: true, force: true });
    },
  };
  return place;
}
