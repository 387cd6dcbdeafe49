import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { postgresProgramPath } from '../../src/local/programs';
import { until } from '../support/until';
import type { World } from '../support/world';

const page = readFileSync('docs/cut-over.md', 'utf8');

/** The SQL in one of the shell functions of docs/cut-over.md, so that the tests run what the page says. */
const documented = (name: string) =>
  new RegExp(`^${name}\\(\\) \\{ old_sql <<< "(.*)"; \\}`, 'm').exec(page)![1];

/** Drives fp-mottak's stand-in as an operator drives fp-mottak. */
export async function fpMottakOf({ sim }: World) {
  async function request(path: string, method = 'GET', body?: object) {
    const response = await fetch(`${sim.url}/simulator/fp-mottak${path}`, {
      method,
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  }
  const url = await request('/database');

  async function sql(script: string) {
    const psql = spawn(postgresProgramPath('psql'), ['-XAt', '-v', 'ON_ERROR_STOP=1', url]);
    psql.stdin.on('error', () => undefined).end(script);
    const [output, errors, [code]] = await Promise.all([
      text(psql.stdout),
      text(psql.stderr),
      once(psql, 'exit'),
    ]);
    if (code !== 0) throw new Error(errors);
    return output;
  }

  const old = {
    sql,
    /** Switches its consumer on or off, and returns at a lag of 0. */
    consumer: (running: boolean, holdMs = 0) => request('', 'PUT', { running, holdMs }),
    export: () => sql(documented('old_export')),
    suspend: () => sql(documented('suspend_tasks')),
    release: () => sql(documented('release_tasks')),
    night: () => request('/night', 'POST'),
    rewind: (line: string) => request('/rewind', 'POST', { arguments: line.replace(/^rewind /, '') }),
    /** Ends every hold, as if a day had passed, and waits until no task is left to run. */
    async finishTasks() {
      await until(async () => {
        await sql("UPDATE prosess_task SET neste_kjoering_etter = NULL WHERE status = 'KLAR'");
        // An UPDATE that has waited for a running task does not see the task that follows it, so ask anew.
        return (await sql("SELECT count(*) FROM prosess_task WHERE status = 'KLAR'")) === '0\n';
      });
      expect(await sql("SELECT task_parametere FROM prosess_task WHERE status = 'FEILET'")).toBe('');
    },
  };
  return old;
}

export type Old = Awaited<ReturnType<typeof fpMottakOf>>;
