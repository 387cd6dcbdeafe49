import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';

const CLI = resolve(__dirname, '../../dist/cli.js');

/** Runs the built command line with these settings and no others. */
export function spawnCli(args: string[], env: Record<string, string | undefined>, cli = CLI) {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  // A zone far from Oslo and UTC, so that nothing can lean on the host's.
  const child = spawn(process.execPath, [cli, ...args], {
    env: { PATH, HOME, XDG_CACHE_HOME, TZ: 'Pacific/Honolulu', ...env },
  });
  const exited = once(child, 'close').then(([code, signal]) => (code ?? signal) as number | string);
  const run = {
    pid: child.pid!,
    output: '',
    stdout: '',
    stdin: child.stdin,
    exited,
    isRunning: () => child.exitCode === null && child.signalCode === null,
    /** Gives the exit code, or the signal that ended it. */
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => (run.output += text));
  child.stdout.on('data', (text) => (run.stdout += text));
  // A command that refuses its input does not read the rest of it.
  child.stdin.on('error', () => undefined);
  return run;
}

export type Replica = ReturnType<typeof spawnCli> & { url: string };
