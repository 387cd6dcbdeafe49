import { cpSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { devPlace } from '../support/dev';
import { scratchFolder } from '../support/stack';
import { until } from '../support/until';

const checkout = scratchFolder();
let place: Awaited<ReturnType<typeof devPlace>>;
let run: Awaited<ReturnType<typeof place.start>>;

beforeAll(async () => {
  for (const part of ['src', 'dist', 'docs', 'scripts', 'migrations', 'package.json', 'tsconfig.json'])
    cpSync(part, join(checkout, part), { recursive: true });
  symlinkSync(resolve('node_modules'), join(checkout, 'node_modules'));
  place = await devPlace(join(checkout, 'dist/cli.js'));
  run = await place.start(['--watch'], { TOPIC_NEW: 'new' });
});
afterAll(async () => {
  expect(await run.stop('SIGINT')).toBe(0);
  await place.remove();
  rmSync(checkout, { recursive: true });
});

/** Saves the file, and waits for what `dev` says to that. */
async function save(file: string, edit: (text: string) => string, answer = 'The change is running') {
  const [path, before] = [join(checkout, file), run.output.length];
  writeFileSync(path, edit(readFileSync(path, 'utf8')));
  await until(() => run.output.slice(before).includes(answer));
}
const get = async (url: string) => (await fetch(url)).text();
const registered = async () => JSON.parse(await get(`${place.simulator}/simulator/fpsak`)).length;
const starts = () =>
  readFileSync(join(place.env.DEV_DATA_DIR, 'service.log'), 'utf8').split('"Ready"').length - 1;

async function deliverDeath(fnr: string) {
  const before = await registered();
  const doedsdato = new Date().toISOString().slice(0, 10);
  const body = JSON.stringify({ type: 'dødshendelse', endringstype: 'OPPRETTET', fnr, doedsdato });
  await fetch(`${place.simulator}/rest/api/pdl/leesah`, { method: 'POST', body });
  await until(async () => (await registered()) === before + 1);
}

test('a change to the page is built without a restart, and without compiling the service', async () => {
  const compiled = () => statSync(join(checkout, 'dist/service.js')).mtimeMs;
  const before = compiled();
  await save('src/api/page/style.css', (css) => `${css}.watched{color:red}`, 'The page is built');
  expect([await get(`${place.api}/drift/style.css`), starts()]).toEqual([
    expect.stringContaining('.watched'),
    1,
  ]);
  expect(compiled()).toBe(before);
});

test('a change to the simulator is said to need a new start', async () => {
  const answer = 'src/local/simulator/pdl.ts will not run until you stop and start again';
  await save('src/local/simulator/pdl.ts', (code) => `${code}// Watched`, answer);
  // Changes are handled in turn, so a restart would have begun by the time that the next one is built.
  await save('src/api/page/style.css', (css) => `${css}.again{color:red}`, 'The page is built');
  expect([(await fetch(`${place.api}/internal/health/isReady`)).ok, starts()]).toEqual([true, 1]);
});

test('a change to the service runs, on the same data', async () => {
  await save('src/ingest/abonnent/source.ts', (code) => code.replace('Received. Due', 'Watched. Due'));
  await deliverDeath('15412650015');
  await until(() => run.output.includes('Watched. Due'));
  expect(await registered()).toBe(2);
});

test('a new setting reaches the printed commands', async () => {
  await save('src/config/abonnent.ts', (code) => code.replace('TOPIC_LEESAH:', 'TOPIC_NEW: v.topic, $&'));
  expect(readFileSync(join(place.env.DEV_DATA_DIR, 'settings.env'), 'utf8')).toContain("TOPIC_NEW='new'");
});

test('a change to a workflow is bundled', async () => {
  await save('src/workflows/index.ts', (code) => `${code}export async function WatchedWorkflow() {}`);
  expect(readFileSync(join(checkout, 'dist/workflow-bundle.js'), 'utf8')).toContain('WatchedWorkflow');
  expect(await get(`${place.api}/internal/metrics`)).toContain('temporal_num_pollers');
});

test('code that does not compile, or cannot start, is told of until it is mended', async () => {
  await save('src/service.ts', (code) => `${code}throw new Error('broken'`, 'That does not compile');
  expect((await fetch(`${place.api}/internal/health/isReady`)).ok).toBe(true);
  await save('src/service.ts', (code) => `${code});`, 'until this is mended: Error: broken');
  await save('src/service.ts', (code) => code.replace("throw new Error('broken');", ''));
  await deliverDeath('27489010297');
});
