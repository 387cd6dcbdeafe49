import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const inner = ['domain', 'runtime', 'telemetry'];
const adapters = ['kafka', 'temporal', 'store', 'clients'];

/** The folders of src/ that each folder may import from. */
const mayImport = {
  domain: [],
  telemetry: [],
  runtime: ['telemetry'],
  config: ['domain', 'kafka'],
  workflows: [],
  clients: inner,
  kafka: inner,
  store: [...inner, 'kafka'],
  temporal: [...inner, 'workflows'],
  ingest: [...inner, ...adapters],
  activities: [...inner, ...adapters],
  api: [...inner, ...adapters],
  flows: [...inner, ...adapters, 'config', 'ingest', 'activities', 'api'],
  commands: [...inner, ...adapters, 'config', 'ingest', 'flows'],
  // No folder may import from this one, so that it can be deleted after the cut-over.
  'fp-mottak': [...inner, 'store', 'config', 'flows', 'commands'],
};
const folders = [...Object.keys(mayImport), 'local', 'service', 'cli'];

const kafkajs = {
  regex: '^kafkajs(/|$)',
  message: 'Only src/kafka/ and the simulator know the Kafka library.',
};
const onlyDomain = { regex: '^\\.\\./(?!\\.\\./domain/)', message: 'The rules import only from src/domain.' };
const restrict = (...patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] });

function importRules(folder) {
  const forbidden = folders.filter((other) => other !== folder && !mayImport[folder].includes(other));
  const direction = {
    regex: `^(\\.\\./)+(${forbidden.join('|')})(/|$)`,
    message: `src/${folder} may import from: ${mayImport[folder].join(', ') || 'no other folder'}.`,
    allowTypeImports: folder === 'workflows',
  };
  const packages = {
    domain: { regex: '^(?!\\.|luxon$|date-holidays$|node:crypto$)', message: 'The rules do no I/O.' },
    workflows: { regex: '^(?!\\.|@temporalio/workflow$)', message: 'Workflow code runs in a sandbox.' },
  }[folder];
  return [direction, packages ?? kafkajs];
}

function flowRules(folder, flow, other) {
  return {
    files: [`src/${folder}/${flow}/**`, `src/${folder}/${flow}.ts`],
    rules: restrict(...importRules(folder), {
      regex: `/${other}(/|$)`,
      message: 'The flows never import each other.',
    }),
  };
}

/** The rules for journalposter and for behandlinger lie side by side, and both build on `common`. */
function arbeidsflytRules(folder) {
  const regex = '/abonnent(/|$)|^\\.\\./(?!\\.\\./|common/)';
  const message = 'Of the rules, it may import only its own folder, `common` and what both flows use.';
  return {
    files: [`src/domain/arbeidsflyt/${folder}/**`],
    rules: restrict(...importRules('domain'), { regex, message }),
  };
}

function pageRules(files, outside) {
  const message = 'The page runs in a browser, and takes only types from the service.';
  return {
    files: [`src/api/page/${files}.{ts,tsx}`],
    rules: restrict({ regex: outside, message, allowTypeImports: true }),
  };
}

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  { files: ['**/*.{mjs,cjs}'], languageOptions: { globals: { console: 'readonly', process: 'readonly' } } },
  { files: ['test/**/*.ts', 'bench/**/*.ts'], extends: [ts.configs.recommended] },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  {
    files: ['src/*.ts'],
    rules: restrict(kafkajs, { regex: '^\\./local/', message: '`serve` never loads src/local.' }),
  },
  Object.keys(mayImport).flatMap((folder) => [
    { files: [`src/${folder}/**/*.ts`], rules: restrict(...importRules(folder)) },
    flowRules(folder, 'abonnent', 'arbeidsflyt'),
    flowRules(folder, 'arbeidsflyt', 'abonnent'),
  ]),
  ['common', 'journalpost', 'behandling'].map(arbeidsflytRules),
  pageRules('*', '^\\.\\./'),
  pageRules('*/*', '^\\.\\./\\.\\./'),
  { files: ['src/kafka/**'], rules: restrict(importRules('kafka')[0]) },
  { files: ['src/fp-mottak/stand-in/**'], rules: restrict(kafkajs) },
  { files: ['src/fp-mottak/rules/**'], rules: restrict(...importRules('domain').slice(1), onlyDomain) },
  {
    files: ['src/domain/**', 'src/fp-mottak/rules/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector:
            "NewExpression[callee.name='Date'][arguments.length=0], CallExpression[callee.property.name='now']",
          message: 'The rules take the time as an argument.',
        },
      ],
    },
  },
);
