// Works out which files a flow runs, so that a change to any other file does not restart that flow.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

/** A path belongs to the flow whose name is in it. fp-mottak is the application that abonnent replaces. */
const NAMED_AFTER = { abonnent: /abonnent|fp-mottak/, arbeidsflyt: /arbeidsflyt/ };

const COMMAND_LINE = 'src/cli.ts';
const WORKFLOWS = 'src/workflows/index.ts';
const DRIFT_PAGE = 'src/api/page';
const LOCAL_STACK = 'src/local/';

/** The modules that a flow's imports lead to. An import of types alone leads nowhere, since types are not run. */
async function modulesOf(flow) {
  const { metafile } = await build({
    entryPoints: [COMMAND_LINE, WORKFLOWS],
    bundle: true,
    packages: 'external',
    platform: 'node',
    outdir: 'unused',
    write: false,
    metafile: true,
  });
  const isOwn = (path) => NAMED_AFTER[flow].test(path);
  const isForeign = (path) => !isOwn(path) && Object.values(NAMED_AFTER).some((name) => name.test(path));

  const modules = new Set([COMMAND_LINE, WORKFLOWS]);
  for (const module of modules) {
    const imports = metafile.inputs[module].imports
      .filter(({ external }) => !external)
      .map(({ path }) => path);
    // A shared module that imports both flows uses each only where that flow is turned on. Any other module that
    // borrows from the other flow really runs what it borrows.
    const choosesFlow = module === COMMAND_LINE || (!isOwn(module) && imports.some(isOwn));
    for (const path of imports) {
      if (!path.startsWith(LOCAL_STACK) && !(choosesFlow && isForeign(path))) modules.add(path);
    }
  }
  return [...modules];
}

/** The files and folders that a flow's release is made from, as Git pathspecs. */
export async function filesOf(flow) {
  const sentToDocker = readFileSync('.dockerignore', 'utf8').match(/(?<=^!).+/gm);
  return [
    ...(await modulesOf(flow)),
    DRIFT_PAGE,
    // The image has a copy of the runbook, but a change to that is not worth a restart. It goes out with the next release.
    ...sentToDocker.filter((path) => !/^(src|docs)\b/.test(path)),
    'Dockerfile',
    `.nais/${flow}.*`,
    `.nais/alerts.${flow}.yaml`,
    '.nais/alerts.yaml',
    // It holds the addresses that the alerts link to.
    '.github/workflows/deploy.yml',
  ];
}
