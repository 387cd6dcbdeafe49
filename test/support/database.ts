import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { postgresProgramPath } from '../../src/local/programs';
import { Database } from '../../src/store/database';

export const uniqueName = () => `t${randomUUID().replaceAll('-', '').slice(0, 12)}`;

/** A new, empty database on the server at `serverUrl`. */
export async function createDatabase(serverUrl: string) {
  const name = uniqueName();
  const server = new Database({ url: serverUrl });
  await server.sql(`CREATE DATABASE ${name}`).finally(() => server.close());
  const url = serverUrl.replace(/\/\w+$/, `/${name}`);
  return { url, db: new Database({ url }) };
}

/** Copies the database as it is now. What it gives puts the copy in its place, as a restore does, after any `changes` to it. */
export async function backUp(url: string) {
  const [name, serverUrl] = [url.split('/').at(-1), url.replace(/\/\w+$/, '/postgres')];
  const copy = await createDatabase(serverUrl);
  const dump = await promisify(execFile)(
    postgresProgramPath('pg_dump'),
    ['--inserts', '--rows-per-insert=500', url],
    {
      maxBuffer: Infinity,
    },
  );
  await copy.db.sql(dump.stdout.replace(/^\\.*/gm, '')).finally(() => copy.db.close());
  return async (changes?: string) => {
    const changed = new Database(copy);
    if (changes) await changed.sql(changes).finally(() => changed.close());
    const server = new Database({ url: serverUrl });
    await server.sql(`DROP DATABASE ${name} WITH (FORCE)`);
    await server
      .sql(`ALTER DATABASE ${copy.url.split('/').at(-1)} RENAME TO ${name}`)
      .finally(() => server.close());
  };
}
