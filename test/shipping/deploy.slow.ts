// Runs the deploy workflow's commands in a small repository, with the real scripts and a stand-in for NAIS.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parse } from 'yaml';

const workflow = parse(readFileSync('.github/workflows/deploy.yml', 'utf8'));
const lines = (text: string) => text.split('\n').filter(Boolean);

const TEAMS = { abonnent: 'teamforeldrepenger', arbeidsflyt: 'bidrag' };
const [DEV, PROD] = ['teamforeldrepenger dev-gcp', 'teamforeldrepenger prod-gcp'];
const ABONNENT = { FLOW: 'abonnent', TEAM: TEAMS.abonnent };
let folder: string;
const path = (file: string) => join(folder, 'repository', file);
const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd: path('.'),
    encoding: 'utf8',
    stdio: 'pipe',
  }).trim();
const nais = () => JSON.parse(readFileSync(join(folder, 'nais.json'), 'utf8'));
const setNais = (change: object) =>
  writeFileSync(join(folder, 'nais.json'), JSON.stringify({ ...nais(), ...change }));

function commit(additions: Record<string, string>) {
  for (const [file, text] of Object.entries(additions)) {
    mkdirSync(dirname(path(file)), { recursive: true });
    appendFileSync(path(file), `${text}\n`);
  }
  git('add', '.');
  git('commit', '--no-gpg-sign', '-m', 'A change');
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'hendelsesflyt-'));
  for (const file of ['.github', '.dockerignore', '.nais']) cpSync(file, path(file), { recursive: true });
  for (const flow of Object.keys(TEAMS))
    for (const environment of ['dev', 'prod'])
      writeFileSync(path(`.nais/${flow}.${environment}-gcp.yaml`), '');
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  symlinkSync(resolve('test/shipping/nais-stand-in.cjs'), join(folder, 'nais'));
  writeFileSync(join(folder, 'nais.json'), JSON.stringify({ groups: {}, rollout: 'works' }));
  git('init');
  commit({
    'src/cli.ts': "import './flows/index';",
    'src/flows/index.ts': "import './abonnent'; import './arbeidsflyt';",
    'src/flows/abonnent.ts': '',
    'src/flows/arbeidsflyt.ts': '',
    'src/workflows/index.ts': '',
  });
});
afterEach(() => rmSync(folder, { recursive: true }));

/** Runs a command of the workflow as GitHub does. */
function runStep(command: string, env: object) {
  const GITHUB_OUTPUT = join(folder, 'output');
  writeFileSync(GITHUB_OUTPUT, '');
  const { status, stdout } = spawnSync('bash', ['-e', '-c', command], {
    cwd: path('.'),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    env: {
      PATH: `${folder}:${process.env.PATH}`,
      NAIS_STATE: join(folder, 'nais.json'),
      RUNBOOK_URL: 'https://git.example/runbook.md',
      DASHBOARD_URL: workflow.env.DASHBOARD_URL,
      ROLLOUT_SECONDS: '0',
      RUNNER_TEMP: folder,
      GITHUB_OUTPUT,
      ...env,
    },
  });
  if (status !== 0) throw new Error(stdout);
  return Object.fromEntries(lines(readFileSync(GITHUB_OUTPUT, 'utf8')).map((line) => line.split('=')));
}

/** Follows the workflow's two jobs, and gives the places that were deployed to. */
function release({ flow = 'abonnent', approved = true } = {}) {
  setNais({ applied: [] });
  const commands = (job: string) =>
    workflow.jobs[job].steps.flatMap(({ run }) => (run?.startsWith('node ') ? [run] : []));
  const [planDev, rollOutDev, planProd, rollOutProd] = [...commands('dev'), ...commands('prod')];
  const run = (command: string, IMAGE?: string) => runStep(command, { FLOW: flow, TEAM: TEAMS[flow], IMAGE });

  const plan = run(planDev);
  const image = plan.build
    ? `registry.example/app:2026.03.02-09.00-${git('rev-parse', '--short=7', 'HEAD')}`
    : plan.image;
  if (plan.build) run(rollOutDev, image);
  const forProd = image && run(planProd, image).image;
  if (forProd && approved) run(rollOutProd, forProd);
  return nais().applied;
}

test('a change to one flow deploys that flow alone, and a doc deploys neither', () => {
  expect(release()).toEqual([DEV, PROD]);
  expect(release({ flow: 'arbeidsflyt' })).toHaveLength(2);
  commit({ 'src/flows/arbeidsflyt.ts': '// Changed', '.nais/arbeidsflyt.yaml': '# Changed' });
  expect(release()).toEqual([]);
  expect(release({ flow: 'arbeidsflyt' })).toEqual(['bidrag dev-gcp', 'bidrag prod-gcp']);
  commit({ 'docs/page.md': 'New' });
  expect(release({ flow: 'arbeidsflyt' })).toEqual([]);
});

test('what a flow borrows from the other flow counts as its own', () => {
  commit({ 'src/flows/abonnent.ts': "import '../arbeidsflyt/helper';", 'src/arbeidsflyt/helper.ts': '' });
  release();
  commit({ 'src/arbeidsflyt/helper.ts': '// Changed' });
  expect(release()).toEqual([DEV, PROD]);
});

test('a change that was skipped, or never approved, goes out with a later commit that changes nothing', () => {
  release();
  commit({ 'migrations/0099_skipped.sql': '' });
  commit({ 'docs/page.md': 'New' });
  expect(release({ approved: false })).toEqual([DEV]);
  commit({ 'docs/page.md': 'More' });
  expect(release()).toEqual([PROD]);
  expect(nais().groups[PROD]).toEqual(nais().groups[DEV]);
});

test.each(['never begins', 'crashes', 'leaves old replicas'])(
  'a rollout that %s stops the pipeline, and the next run tries again',
  (rollout) => {
    release();
    commit({ 'src/flows/abonnent.ts': '// Changed' });
    setNais({ rollout });
    expect(() => release()).toThrow(/::error::abonnent does not run \S+ in dev-gcp. It has \d of 2 ready/);
    expect(nais().applied).toEqual([DEV]);
    setNais({ rollout: 'works' });
    commit({ 'docs/page.md': 'New' });
    expect(release()).toEqual([DEV, PROD]);
  },
);

test('a commit that passes CI after a later one deploys nothing', () => {
  commit({ 'src/flows/abonnent.ts': '// Changed' });
  release();
  git('checkout', 'HEAD~1');
  expect(release()).toEqual([]);
});

test("an old commit's job for production, when it is run again, does not replace a later release", () => {
  release();
  const [{ image }] = nais().groups[PROD];
  commit({ 'migrations/0099_later.sql': '' });
  release();
  git('checkout', 'HEAD~1');
  const { run } = workflow.jobs.prod.steps.at(-1);
  expect(() => runStep(run, { ...ABONNENT, IMAGE: image })).toThrow('prod-gcp runs a later commit');
  expect(nais().groups[PROD]).toEqual(nais().groups[DEV]);
});

test.each([
  ['dev', []],
  ['prod', [DEV]],
])('it stops before %s while that manifest has a FILL_IN', (environment, deployed) => {
  commit({ [`.nais/abonnent.${environment}-gcp.yaml`]: 'value: FILL_IN' });
  expect(release()).toEqual(deployed);
});

test('the alerts are applied with whole addresses', () => {
  release();
  const count = (pattern: RegExp) => nais().alerts.match(pattern).length;
  expect(count(/runbook_url: https:\/\/git.example\/runbook.md#\w+/g)).toBe(count(/- alert:/g));
  expect(count(/dashboard_url: https:\/\/\S+\/d\/hendelsesflyt\?var-app=/g)).toBe(count(/- alert:/g));
});

describe('alerts that are applied by hand', () => {
  const [command] = /node \.github\/scripts\/deploy\.mjs alerts.*/.exec(
    readFileSync('docs/deploy.md', 'utf8'),
  )!;

  test('take an address as a browser shows it', () => {
    runStep(command, { ...ABONNENT, DASHBOARD_URL: ' https://grafana.example/d/ours?orgId=1#top' });
    expect(nais().alerts).toContain('dashboard_url: https://grafana.example/d/ours?var-app=');
    expect(nais().alerts).not.toContain('${');
  });

  test.each([undefined, '', 'docs/runbook.md', 'git.example:8443/runbook.md'])(
    'are refused when the address of the runbook is %p',
    (RUNBOOK_URL) => {
      expect(() => runStep(command, { ...ABONNENT, RUNBOOK_URL })).toThrow(
        'RUNBOOK_URL must be a whole address',
      );
      expect(nais().alerts).toBeUndefined();
    },
  );
});

test("production waits for the team's GitHub environment, and refuses one that asks nobody", () => {
  const { environment, steps } = workflow.jobs.prod;
  expect(environment).toBe('${{ inputs.flow }}-prod');
  function withRules(rules: string) {
    writeFileSync(join(folder, 'gh'), `#!/bin/sh\nprintf '${rules}'`, { mode: 0o755 });
    return runStep(steps[0].run, { FLOW: 'abonnent' });
  }
  expect(() => withRules('branch_policy\\nrequired_reviewers\\n')).not.toThrow();
  expect(() => withRules('branch_policy\\n')).toThrow('abonnent-prod has no required reviewers');
});
