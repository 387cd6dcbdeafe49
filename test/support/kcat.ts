import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { installedProgramPath } from '../../src/local/programs';

/** Produces with librdkafka, a client that shares no code with ours. */
export async function kcat(broker: string, topic: string, input: string | Buffer, ...flags: string[]) {
  const running = promisify(execFile)(installedProgramPath('kcat'), [
    '-P',
    '-b',
    broker,
    '-t',
    topic,
    ...flags,
  ]);
  running.child.stdin!.end(input);
  await running;
}
