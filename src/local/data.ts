import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const FILES = [
  'postgres',
  'temporal.db',
  'temporal.db-wal',
  'temporal.db-shm',
  'simulator.json',
  'service.log',
  'settings.env',
  'token',
] as const;

export interface DevDataFolder {
  path(file: (typeof FILES)[number]): string;
  release(): void;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Takes the data folder for this process. A reset deletes only what `dev` itself keeps there. */
export function claimDevDataFolder(folder: string, reset: boolean): DevDataFolder {
  const lock = join(folder, 'dev.pid');
  const holder = existsSync(lock) ? Number(readFileSync(lock, 'utf8')) : 0;
  if (holder > 0 && holder !== process.pid && isRunning(holder)) {
    throw new Error(
      `Process ${holder} is using the data in ${folder}. Stop it, or choose another folder with DEV_DATA_DIR.`,
    );
  }
  mkdirSync(folder, { recursive: true });
  writeFileSync(lock, String(process.pid));
  if (reset) for (const file of FILES) rmSync(join(folder, file), { recursive: true, force: true });
  return { path: (file) => join(folder, file), release: () => rmSync(lock, { force: true }) };
}
