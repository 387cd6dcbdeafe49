import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { freePort } from '../../src/local/ports';
import { birth, callsTo, utfallOf } from '../support/personhendelser';
import { scratchFolder } from '../support/stack';
import { until } from '../support/until';
import { startWorld } from '../support/world';

const CHECKOUT = resolve(__dirname, '../..');
const INSTALL_TIMEOUT_MS = 300_000;
const scratch = scratchFolder();

const run = async (cwd: string, program: string, ...args: string[]) =>
  (await promisify(execFile)(program, args, { cwd })).stdout.trim();

/** Each makes something that `npm install` takes. */
const sources = {
  async tarball() {
    return join(scratch, await run(CHECKOUT, 'npm', 'pack', '--silent', '--pack-destination', scratch));
  },
  // A new repository of the working tree, which may be uncommitted, shallow or on no branch.
  async git() {
    const repository = join(scratch, 'repository');
    const files = await run(CHECKOUT, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    for (const file of files.split('\0').filter((file) => file && existsSync(join(CHECKOUT, file))))
      cpSync(join(CHECKOUT, file), join(repository, file));
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
    await run(repository, 'git', 'init');
    await run(repository, 'git', 'add', '.');
    await run(repository, 'git', ...author, 'commit', '--no-gpg-sign', '-m', 'Snapshot');
    return `git+${pathToFileURL(repository)}`;
  },
};

/** The parent of each living process. */
async function parents() {
  const lines = (await run(scratch, 'ps', '-A', '-o', 'pid=,ppid=,stat=')).split('\n');
  const rows = lines.map((line) => line.trim().split(/\s+/)).filter(([, , state]) => !state.startsWith('Z'));
  return new Map(rows.map(([pid, parent]) => [Number(pid), Number(parent)]));
}

const descendants = (all: Map<number, number>, of: number): number[] =>
  [...all].flatMap(([pid, parent]) => (parent === of ? [pid, ...descendants(all, pid)] : []));

const cleanUps: (() => Promise<unknown>)[] = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

describe.each(['tarball', 'git'] as const)('installed from %s', (source) => {
  const project = join(scratch, source);
  const installed = (...path: string[]) => join(project, 'node_modules', ...path);

  beforeAll(async () => {
    mkdirSync(project);
    writeFileSync(join(project, 'package.json'), '{}');
    await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', await sources[source]());
  }, INSTALL_TIMEOUT_MS);

  /** Runs the installed command with these settings and no others. */
  function hendelsesflyt(command: string, env: Record<string, string | undefined>) {
    const { PATH, HOME, XDG_CACHE_HOME } = process.env;
    const child = spawn(installed('.bin/hendelsesflyt'), [command], {
      cwd: project,
      env: { PATH, HOME, XDG_CACHE_HOME, ...env },
    });
    const exited = once(child, 'close').then(([code, signal]) => code ?? signal);
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text) => (output += text));
    const stop = (signal: NodeJS.Signals) => (child.kill(signal), exited);
    cleanUps.push(() => stop('SIGKILL'));
    const printed = (text: string) => until(() => (expect(output).toContain(text), output));
    return { pid: child.pid!, stop, printed };
  }

  test('it comes without the compiler or the tests, and names no folder that it was built in', () => {
    for (const path of ['typescript', 'jest', 'hendelsesflyt/src', 'hendelsesflyt/test'])
      expect([path, existsSync(installed(path))]).toEqual([path, false]);

    const bundle = readFileSync(installed('hendelsesflyt/dist/workflow-bundle.js'), 'utf8');
    const sourceMap = Buffer.from(bundle.slice(bundle.lastIndexOf(',') + 1), 'base64').toString();
    const paths: string[] = JSON.parse(sourceMap).sources;
    expect(paths).toContainEqual(expect.stringContaining('src/workflows/'));
    expect(paths.filter((path) => isAbsolute(path))).toEqual([]);
  });

  test('dev delivers its sample, and SIGINT leaves no process and no lock', async () => {
    const data = join(project, 'data');
    const env: Record<string, string> = { DEV_DATA_DIR: data };
    for (const name of ['PORT', 'DEV_SIMULATOR_PORT', 'DEV_UI_PORT', 'DEV_KAFKA_PORT'])
      env[name] = String(await freePort());
    const dev = hendelsesflyt('dev', env);

    expect(await dev.printed('Ready.')).toContain('FP-Sak registered FØDSEL_');
    const servers = descendants(await parents(), dev.pid);
    expect(servers.length).toBeGreaterThanOrEqual(3);
    expect(existsSync(join(data, 'dev.pid'))).toBe(true);

    expect(await dev.stop('SIGINT')).toBe(0);
    const living = await parents();
    expect(servers.filter((pid) => living.has(pid))).toEqual([]);
    expect(existsSync(join(data, 'dev.pid'))).toBe(false);
  });

  test('serve migrates, delivers an event, serves Swagger UI and stops on SIGTERM', async () => {
    const world = await startWorld({ replicas: 0 });
    cleanUps.push(world.stop);
    const port = await freePort();
    const serve = hendelsesflyt('serve', { ...world.settings, PORT: String(port) });
    await serve.printed('"Ready"');

    const { event, id } = birth(world.sim);
    await world.sim.leesah.publish(event);
    expect(await utfallOf(world, id)).toBe('SENDT');
    expect(callsTo(world.sim, 'fpsak', id)).toHaveLength(1);
    for (const path of ['/internal/health/isReady', '/swagger/swagger-ui-bundle.js'])
      expect([path, (await fetch(`http://127.0.0.1:${port}${path}`)).status]).toEqual([path, 200]);

    expect(await serve.stop('SIGTERM')).toBe(0);
  });
});
