import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const IS_ROOT_USER = process.getuid?.() === 0;

// As root, PostgreSQL runs as nobody, who cannot reach root's home. So root gets the system's folders.
const cache = IS_ROOT_USER ? '/var/cache' : (process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'));
const state = IS_ROOT_USER ? '/var/lib' : (process.env.XDG_STATE_HOME ?? join(homedir(), '.local/state'));

export const INSTALLED_PROGRAMS_FOLDER = join(cache, 'hendelsesflyt');

/** Each checkout or installation has data of its own, and so has each mode. */
export function devDataFolderPath(mode: string): string {
  const installation = createHash('sha256').update(resolve(__dirname, '../..')).digest('hex').slice(0, 8);
  return join(state, 'hendelsesflyt', `${mode}-${installation}`);
}
