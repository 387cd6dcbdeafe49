import { readdirSync, readFileSync } from 'node:fs';
import { dependencies } from '../../package.json';
import { packages } from '../../package-lock.json';

test.each([
  ['Temporal, whose worker refuses a bundle from another version', /^@temporalio\//],
  ['avsc and kafkajs, whose private parts are overridden', /^(avsc|kafkajs)$/],
])('an installation gets the very versions that were tested of %s', (_, names) => {
  const versions = Object.entries(dependencies).filter(([name]) => names.test(name));
  expect(versions.length).toBeGreaterThan(1);
  expect(versions.filter(([, version]) => !/^\d+\.\d+\.\d+$/.test(version))).toEqual([]);
});

test('every @temporalio package has one version, as the SDK requires', () => {
  const temporal = Object.entries(packages).filter(([path]) => /@temporalio\/[^/]+$/.test(path));
  expect(new Set(temporal.map(([, { version }]) => version))).toEqual(
    new Set([dependencies['@temporalio/worker']]),
  );
});

const workflows = readdirSync('.github/workflows')
  .map((file) => readFileSync(`.github/workflows/${file}`, 'utf8'))
  .join('');

test('every GitHub action is pinned to a commit', () => {
  const actions = workflows.match(/(?<=uses: )[^.]\S+/g)!;
  expect(actions.filter((action) => !/@[\da-f]{40}$/.test(action))).toEqual([]);
});

test("the workflows use the image's version of Node, which is the one that the docs name", () => {
  const [version] = /(?<=^FROM node:)\d+/m.exec(readFileSync('Dockerfile', 'utf8'))!;
  expect(new Set(workflows.match(/(?<=node-version: )\S+/g))).toEqual(new Set([version]));
  expect(readFileSync('docs/deploy.md', 'utf8')).toContain(`The image has Node ${version}`);
});
