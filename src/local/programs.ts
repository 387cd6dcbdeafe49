import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { INSTALLED_PROGRAMS_FOLDER } from './folders';

const PROGRAMS = {
  initdb: { conda: 'postgresql>=15,<19', hint: 'brew install postgresql, or apt install postgresql' },
  temporal: { conda: 'temporalio-cli', hint: 'brew install temporal' },
  kcat: { conda: 'kafkacat', hint: 'brew install kcat, or apt install kcat' },
};
export type LocalProgramName = keyof typeof PROGRAMS;

const INSTALLERS = ['micromamba', 'mamba', 'conda'];
const EVERY_SECOND_FOR_15_MINUTES = { retries: 900, factor: 1 };
const pathFolders = (): string[] => (process.env.PATH ?? '').split(delimiter);
const lookIn = (folders: string[], name: string): string | undefined =>
  folders.map((folder) => join(folder, name)).find((path) => existsSync(path));

/** An installation that was cut off has no such file, and is made again. */
const doneFile = (program: LocalProgramName): string =>
  join(INSTALLED_PROGRAMS_FOLDER, program, '.installed');

function find(program: LocalProgramName): string | undefined {
  // Debian keeps PostgreSQL's server programs off PATH.
  const debian =
    program === 'initdb' ? spawnSync('pg_config', ['--bindir'], { encoding: 'utf8' }) : undefined;
  const ours = existsSync(doneFile(program)) ? [join(INSTALLED_PROGRAMS_FOLDER, program, 'bin')] : [];
  return lookIn(
    [...pathFolders(), ...(debian?.status === 0 ? [debian.stdout.trim()] : []), ...ours],
    program,
  );
}

async function install(program: LocalProgramName, installer: string): Promise<void> {
  const prefix = join(INSTALLED_PROGRAMS_FOLDER, program);
  const { conda } = PROGRAMS[program];
  console.error(`Installing ${conda} from conda-forge into ${prefix} …`);
  rmSync(prefix, { recursive: true, force: true });
  const args = ['create', '-y', '-q', '-p', prefix, '--override-channels', '-c', 'conda-forge', conda];
  const child = spawn(installer, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  const [code] = (await once(child, 'exit')) as [number | null];
  if (code !== 0)
    throw new Error(
      `${installer} could not install ${conda}. Install it yourself: ${PROGRAMS[program].hint}`,
    );
  writeFileSync(doneFile(program), '');
}

/** Installs those of the programs that are neither on PATH nor in the tool folder. */
export async function ensurePrograms(programs: LocalProgramName[]): Promise<void> {
  const missing = programs.filter((program) => !find(program));
  if (missing.length === 0) return;
  const installer = INSTALLERS.map((name) => lookIn(pathFolders(), name)).find(Boolean);
  if (!installer) {
    const lines = missing.map((program) => `  ${program}: ${PROGRAMS[program].hint}`);
    throw new Error(
      [`Install these, or one of ${INSTALLERS.join(', ')} to have it done for you:`, ...lines].join('\n'),
    );
  }
  // Another start may be installing the same ones. A lock whose holder has died goes stale in seconds.
  mkdirSync(INSTALLED_PROGRAMS_FOLDER, { recursive: true });
  const release = await lock(INSTALLED_PROGRAMS_FOLDER, {
    lockfilePath: join(INSTALLED_PROGRAMS_FOLDER, 'lock'),
    retries: EVERY_SECOND_FOR_15_MINUTES,
  });
  try {
    for (const program of missing) if (!find(program)) await install(program, installer);
  } finally {
    await release();
  }
}

export function installedProgramPath(program: LocalProgramName): string {
  const path = find(program);
  if (!path) throw new Error(`${program} is not installed`);
  return path;
}

/** One of PostgreSQL's programs, from the same installation as `initdb`. */
export const postgresProgramPath = (name: string): string =>
  join(dirname(realpathSync(installedProgramPath('initdb'))), name);
