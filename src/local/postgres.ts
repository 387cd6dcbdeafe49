import { execFile } from 'node:child_process';
import { chownSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { IS_ROOT_USER } from './folders';
import { LOOPBACK_ADDRESS } from './ports';
import { type RunningServer, startServerProcess } from './process';
import { postgresProgramPath } from './programs';

const NOBODY = 65_534;
/** PostgreSQL refuses to run as root. The locale decides the language of the line that we wait for. */
const RUN_AS = {
  cwd: '/',
  env: { ...process.env, LC_ALL: 'C' },
  ...(IS_ROOT_USER && { uid: NOBODY, gid: NOBODY }),
};

async function initialise(folder: string): Promise<void> {
  // Made under another name, so that a cluster which was cut off half-way is never used.
  const unfinished = `${folder}.new`;
  rmSync(unfinished, { recursive: true, force: true });
  mkdirSync(unfinished, { recursive: true });
  if (IS_ROOT_USER) chownSync(unfinished, NOBODY, NOBODY);
  const args = ['-D', unfinished, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-sync'];
  await promisify(execFile)(postgresProgramPath('initdb'), args, RUN_AS);
  renameSync(unfinished, folder);
}

export async function startLocalPostgres(
  folder: string,
  port: number,
): Promise<RunningServer & { url: string }> {
  if (!existsSync(folder)) await initialise(folder);
  const server = await startServerProcess({
    name: 'PostgreSQL',
    command: [
      postgresProgramPath('postgres'),
      '-D',
      folder,
      '-p',
      String(port),
      '-h',
      LOOPBACK_ADDRESS,
      '-k',
      '',
    ],
    stopSignal: 'INT',
    isReady: (output) => output.includes('ready to accept connections'),
    ...RUN_AS,
  });
  return { ...server, url: `postgresql://postgres@${LOOPBACK_ADDRESS}:${port}/postgres` };
}
