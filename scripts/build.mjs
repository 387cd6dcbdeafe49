// Makes dist/, unless it was made from these very files.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { bundlePage, bundleWorkflows, compileService, filesIn, ROOT, RUNBOOK, STAMP } from './compile.mjs';

const hash = createHash('sha256');
for (const file of [
  ...filesIn('src'),
  ...filesIn('scripts'),
  RUNBOOK,
  'tsconfig.json',
  'package-lock.json',
].sort()) {
  hash.update(file).update(readFileSync(join(ROOT, file)));
}
const fingerprint = hash.digest('hex');

// Two starts at once would delete each other's files.
const release = await lock(join(ROOT, 'dist'), { realpath: false, retries: { retries: 300, factor: 1 } });
if (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== fingerprint) {
  console.error('Building …');
  rmSync(join(ROOT, 'dist'), { recursive: true, force: true });
  await Promise.all([compileService(), bundlePage(), bundleWorkflows()]);
  writeFileSync(STAMP, fingerprint);
}
await release();
