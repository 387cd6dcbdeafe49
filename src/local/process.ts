import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';

const START_TIMEOUT_MS = 90_000;

/** Runs the program, and signals it when standard input closes. That happens however this process ends. */
const TETHER = 'exec 3<&0; (read -r _ <&3; kill -s "$0" $$) >/dev/null 2>&1 & exec "$@"';

export interface RunningServer {
  stop(): Promise<void>;
}

export interface ServerProcessOptions extends Pick<SpawnOptions, 'uid' | 'gid' | 'cwd' | 'env'> {
  name: string;
  command: string[];
  stopSignal: 'INT' | 'TERM' | 'KILL';
  /** Asked until it is true, with what the program has printed. */
  isReady(output: string): boolean | Promise<boolean>;
}

/** Starts a server that cannot outlive this process, and waits until it is ready. */
export async function startServerProcess({
  name,
  command,
  stopSignal,
  ...options
}: ServerProcessOptions): Promise<RunningServer & { pid?: number }> {
  // In a process group of its own, so that Ctrl-C reaches the service first and it can stop in order.
  const child = spawn('/bin/sh', ['-c', TETHER, stopSignal, ...command], { ...options, detached: true });
  let output = '';
  let starting = true;
  for (const stream of [child.stdout, child.stderr]) {
    // Read to the end, or the server would block on a full pipe.
    stream.setEncoding('utf8').on('data', (text: string) => starting && (output += text));
  }
  const exited = once(child, 'exit');
  async function stop(): Promise<void> {
    child.stdin.destroy();
    await exited;
  }

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await options.isReady(output))) {
    if (child.exitCode !== null || child.signalCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`${name} did not start:\n${output}`);
    }
    await setTimeout(50);
  }
  starting = false;
  return { stop, pid: child.pid };
}
