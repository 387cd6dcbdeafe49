import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { buildSync, transformSync } from 'esbuild';

const lines = (text: string) => text.split('\n').filter(Boolean);

function filesOf(flow: string) {
  const script = `import('./.github/scripts/flow-files.mjs').then(async ({ filesOf }) => console.log((await filesOf('${flow}')).join('\\n')))`;
  return filesIn(lines(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8' })));
}
const filesIn = (paths: string[]) =>
  lines(
    execFileSync('git', ['ls-files', '--cached', '--others', '--exclude-standard', '--', ...paths], {
      encoding: 'utf8',
    }),
  );
const files = { abonnent: filesOf('abonnent'), arbeidsflyt: filesOf('arbeidsflyt') };

test('every file that the image copies belongs to a flow, unless it is only types, the local stack or the runbook', () => {
  const copied = readFileSync('Dockerfile', 'utf8')
    .match(/(?<=^COPY )[^-].*(?= \S+$)/gm)!
    .flatMap((sources) => sources.split(' '));
  const isOnlyTypes = (file: string) =>
    file.endsWith('.ts') &&
    /^(export \{\};\n)?$/.test(
      transformSync(readFileSync(file, 'utf8'), { loader: 'ts', minify: true }).code,
    );
  const simulator = buildSync({
    entryPoints: ['src/local/simulator/index.ts'],
    bundle: true,
    packages: 'external',
    platform: 'node',
    write: false,
    metafile: true,
  });
  const listed = new Set([...Object.values(files).flat(), ...Object.keys(simulator.metafile.inputs)]);
  const left = filesIn([...copied, ':!src/local', ':!docs/runbook.md']).filter((file) => !listed.has(file));
  expect(copied).toEqual(expect.arrayContaining(['src', 'migrations']));
  expect(left.filter((file) => !isOnlyTypes(file))).toEqual([]);
});

test.each([
  ['abonnent', /arbeidsflyt/],
  ['arbeidsflyt', /abonnent/],
])("%s runs none of the other flow's files, and no test, doc or simulator", (flow, other) => {
  // Both flows run every migration.
  const others = files[flow].filter((file) => !file.startsWith('migrations/'));
  expect(others.filter((file) => other.test(file) || /^(test|docs|src\/local)\//.test(file))).toEqual([]);
});
