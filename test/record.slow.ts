// `npm run record` adds this release's histories and database to test/fixtures, as a new folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { version } from '../package.json';
import { postgresProgramPath } from '../src/local/programs';
import { fillDatabase } from './store/every-state';
import { startPlayer } from './workflows/player';
import { STORIES } from './workflows/stories';

async function histories() {
  const player = await startPlayer();
  const files: Record<string, string> = {};
  try {
    for (const [name, story] of Object.entries(STORIES))
      files[`${name}.json`] = JSON.stringify(JSON.parse(historyToJSON(await player.play(name, story))));
  } finally {
    await player.stop();
  }
  return files;
}

async function database() {
  const args = ['--inserts', '--no-owner', '--no-privileges', await fillDatabase()];
  const dump = execFileSync(postgresProgramPath('pg_dump'), args, { encoding: 'utf8' });
  expect(dump).toContain('INSERT INTO public.inngaaende_hendelse');
  // Without comments, psql's commands and session settings, any version of PostgreSQL can read it.
  return dump
    .split('\n')
    .filter((line) => line && !/^(--|\\|SET |SELECT pg_catalog.set_config)/.test(line))
    .join('\n');
}

test('record a history of each story, and a database with rows in every state', async () => {
  const folder = `test/fixtures/${version}`;
  if (existsSync(folder))
    throw new Error(`${folder} exists. Raise the version, or delete the folder if it has not been released`);
  // Nothing is written until all of it has been recorded.
  const files = { ...(await histories()), 'database.sql': await database() };
  mkdirSync(folder);
  for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, `${text}\n`);
}, 300_000);
