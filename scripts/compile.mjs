// The three things that make up dist/. None of them checks types: `npm run build` has tsc do that first.
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Marked } from 'marked';

export const ROOT = join(fileURLToPath(import.meta.url), '../..');
export const PAGE = 'src/api/page/';
export const RUNBOOK = 'docs/runbook.md';
/** Holds a hash of the files that dist/ was made from. */
export const STAMP = join(ROOT, 'dist/.built-from');

export const filesIn = (folder) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((file) => /\.(tsx?|mjs|json|html|css|svg)$/.test(file))
    .map((file) => `${folder}/${file}`);

export async function compileService() {
  const isModule = (file) => file.endsWith('.ts') && !file.endsWith('.d.ts') && !file.startsWith(PAGE);
  await build({
    absWorkingDir: ROOT,
    entryPoints: filesIn('src').filter(isModule),
    outdir: 'dist',
    platform: 'node',
    format: 'cjs',
    target: 'node20',
  });
  chmodSync(join(ROOT, 'dist/cli.js'), 0o755);
}

/** The service reads these files at each request. */
export async function bundlePage() {
  await build({
    absWorkingDir: ROOT,
    entryPoints: ['main.tsx', 'style.css', 'index.html', 'icon.svg'].map((file) => PAGE + file),
    outdir: 'dist/api/page',
    loader: { '.html': 'copy', '.svg': 'copy' },
    bundle: true,
    format: 'esm',
    target: 'es2023',
    logOverride: { 'css-syntax-error': 'error' },
    minify: true,
    sourcemap: true,
  });
  writeFileSync(join(ROOT, 'dist/api/page/runbook.html'), renderRunbook());
}

/** The page's red notes link to its sections. The other docs are not served, so a link to one only names the file. */
function renderRunbook() {
  const renderer = {
    heading({ depth, text, tokens }) {
      const id = text
        .toLowerCase()
        .replace(/[^\p{L}\d -]/gu, '')
        .replaceAll(' ', '-');
      return `<h${depth} id="${id}">${this.parser.parseInline(tokens)}</h${depth}>`;
    },
    link({ href, tokens }) {
      const isServed = /^(#|https:)/.test(href);
      return !isServed && `${this.parser.parseInline(tokens)} (<code>${posix.join('docs', href)}</code>)`;
    },
  };
  return `<!doctype html><html lang="en"><meta charset="utf-8" />
<meta name="viewport" content="width=device-width, initial-scale=1" /><title>hendelsesflyt runbook</title>
<link rel="icon" href="/drift/icon.svg" /><link rel="stylesheet" href="/drift/style.css" />
<main>${new Marked({ renderer }).parse(readFileSync(join(ROOT, RUNBOOK), 'utf8'))}</main></html>`;
}

export async function bundleWorkflows() {
  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(ROOT, 'src/workflows/index.ts'),
    logger: new DefaultLogger('WARN'),
    webpackConfigHook: (config) => ({
      ...config,
      // By default the source map, and so every stack trace in Temporal, names the folder it was built in.
      output: { ...config.output, devtoolModuleFilenameTemplate: '[resource-path]' },
    }),
  });
  writeFileSync(join(ROOT, 'dist/workflow-bundle.js'), code);
}
