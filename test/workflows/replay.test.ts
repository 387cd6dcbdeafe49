import { readdirSync, readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { installTemporalRuntime } from '../../src/temporal/runtime';
import { WORKFLOW_BUNDLE_PATH } from '../../src/temporal/workers';

const files = readdirSync('test/fixtures', { recursive: true, encoding: 'utf8' }).filter((file) =>
  file.endsWith('.json'),
);
const production = readFileSync(WORKFLOW_BUNDLE_PATH, 'utf8');

beforeAll(async () => {
  await installTemporalRuntime();
});

/** Gives the histories that the code cannot replay, with the name of the error. */
async function broken(code: string) {
  const histories = files.map((file) => ({
    workflowId: file,
    history: JSON.parse(readFileSync(`test/fixtures/${file}`, 'utf8')),
  }));
  const failures: string[] = [];
  for await (const { workflowId, error } of Worker.runReplayHistories(
    { workflowBundle: { code } },
    histories,
  )) {
    if (error) failures.push(`${workflowId}: ${error.name}`);
  }
  return failures;
}

function withStep(step: string) {
  const changed = production.replace('this.steg = steg;', `this.steg = steg; ${step}`);
  expect(changed).not.toBe(production);
  return changed;
}

test('the production bundle replays every history of every release', async () => {
  expect(await broken(production)).toEqual([]);
});

test('a new step breaks sleeping workflows, unless it is behind a patch', async () => {
  const step = 'await this.activities({}).registrerKjoerNaa(this.input.hendelseId, 0);';
  expect(await broken(withStep(step))).toContainEqual(
    expect.stringMatching(/hendelse-waiting-for-pdl.json: DeterminismViolationError/),
  );
  // The bundler gives the import a name of its own.
  const [, patched] = /(\S+)\('vekk-ends-backoff'\)/.exec(production)!;
  expect(await broken(withStep(`if (${patched}('new-step')) ${step}`))).toEqual([]);
});
