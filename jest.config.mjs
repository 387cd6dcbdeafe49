const esmOnly = [
  'jose/',
  'p-map/',
  'node-pg-migrate/',
  '@temporalio/worker/lib/workflow/bundle-workflow-code\\.js',
];

// Jest sets a project up only if one of its tests is to run. A test that is in neither list gets the servers.
const NEED_NOTHING = [
  'test/(api|clients|config|domain|runtime)/',
  'test/fp-mottak/(.*-rules|read-export)',
  'test/ingest/.*/(personhendelse|messages)',
  'test/kafka/(bookmarks|fetch|progress)',
  'test/ops/alerts',
  'test/shipping/(deploy|docs|flow-files|nais|pins)',
];
const NEED_THE_BUILD = ['test/local/', 'test/e2e/dev', 'test/ops/(browser|page)', 'test/workflows/replay'];

const anyOf = (paths) => `<rootDir>/(${paths.join('|')})`;
const noneOf = (paths) => `<rootDir>/(?!${paths.join('|')})`;

const project = (displayName, ignored, options) => ({
  displayName,
  roots: ['test'],
  // *.slow.ts needs more than `npm test` may, and each has a script of its own.
  testMatch: ['**/*.test.ts'],
  testPathIgnorePatterns: [ignored],
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2023' } }] },
  transformIgnorePatterns: [`/node_modules/(?!${esmOnly.join('|')})`, '<rootDir>/dist/'],
  setupFiles: ['./test/support/quiet.ts'],
  ...options,
});

export default {
  projects: [
    project('plain', noneOf(NEED_NOTHING)),
    project('built', noneOf(NEED_THE_BUILD), { globalSetup: './test/support/build.ts' }),
    project('servers', anyOf([...NEED_NOTHING, ...NEED_THE_BUILD]), {
      globalSetup: './test/support/global-setup.ts',
      globalTeardown: './test/support/global-teardown.ts',
    }),
  ],
  testSequencer: './test/support/sequencer.cjs',
  testTimeout: 90_000,
  // Most tests wait on servers, so more files than cores can run side by side.
  maxWorkers: 3,
};
