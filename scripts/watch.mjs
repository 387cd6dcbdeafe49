// The build's half of `dev --watch`. The other is src/local/watch.ts.
import { rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { watch } from 'chokidar';
import { bundlePage, bundleWorkflows, compileService, PAGE, ROOT, STAMP } from './compile.mjs';

/** An editor saves in several steps, and git changes many files. */
const SETTLE_MS = 60;

/** Builds what each saved change needs. Unless only the page changed, it then passes the other files to `onBuilt`. */
export function watchSource(onBuilt) {
  // A file stays here until a build with it has succeeded.
  const changed = new Set();

  async function rebuild() {
    await setTimeout(SETTLE_MS);
    const files = [...changed];
    if (files.length === 0) return;
    changed.clear();
    rmSync(STAMP, { force: true });
    const outsideThePage = files.filter((file) => !file.startsWith(PAGE));
    const touches = (folder) => files.some((file) => file.startsWith(folder));
    try {
      await Promise.all([
        outsideThePage.length > 0 && compileService(),
        touches(PAGE) && bundlePage(),
        touches('src/workflows/') && bundleWorkflows(),
      ]);
    } catch {
      for (const file of files) changed.add(file);
      return console.log('That does not compile. The service runs on as it was.');
    }
    if (touches(PAGE)) console.log('The page is built. Reload it.');
    if (outsideThePage.length > 0) await onBuilt(outsideThePage);
  }

  let turn = Promise.resolve();
  const watcher = watch(['src', 'migrations'], { cwd: ROOT, ignoreInitial: true }).on('all', (_, file) => {
    changed.add(file);
    turn = turn.then(rebuild);
  });
  return () => watcher.close();
}
