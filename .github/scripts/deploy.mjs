// The steps of .github/workflows/deploy.yml. Each compares with what NAIS really runs, and not with the previous
// commit, so a deploy that was skipped, failed or never approved is made up for by the next run.
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { applyAlerts, readyImage, replicaGroups, rollOut } from './nais.mjs';

const { FLOW, GITHUB_OUTPUT } = process.env;

const setOutput = (name, value) => appendFileSync(GITHUB_OUTPUT, `${name}=${value}\n`);
const notice = (text) => console.log(`::notice::${text}`);

/** Git says no by failing, which it also does for a commit that it does not know. */
const gitAgrees = (...args) => spawnSync('git', args).status === 0;

/** nais/docker-build-push ends an image's tag with the commit that the image was built from. */
const commitOf = (image) => /-([\da-f]{7,40})$/.exec(image)?.[1] ?? 'unknown';

const isNewerThanCheckout = (commit) =>
  gitAgrees('merge-base', '--is-ancestor', 'HEAD', commit) &&
  !gitAgrees('merge-base', '--is-ancestor', commit, 'HEAD');

/** Old code must not start on a database that a later commit has migrated. */
const runsLaterCommit = (groups) => groups.some(({ image }) => isNewerThanCheckout(commitOf(image)));

function isFilledIn(environment) {
  const filled = !readFileSync(`.nais/${FLOW}.${environment}.yaml`, 'utf8').includes('FILL_IN');
  if (!filled)
    notice(`${FLOW} is not deployed to ${environment}, whose values are not filled in. See docs/deploy.md`);
  return filled;
}

const steps = {
  /** Sets `build` if dev needs a new image, or `image` if dev already runs the right one. */
  async 'plan-dev'() {
    if (!isFilledIn('dev-gcp')) return;
    const groups = replicaGroups('dev-gcp');
    // Two commits can pass CI in the wrong order.
    if (runsLaterCommit(groups))
      return notice(`${FLOW} is not deployed, since dev already has a later commit`);

    // This module needs esbuild, which the job for production does not install.
    const { filesOf } = await import('./flow-files.mjs');
    const image = readyImage(groups);
    if (!image || !gitAgrees('diff', '--quiet', commitOf(image), 'HEAD', '--', ...(await filesOf(FLOW))))
      return setOutput('build', true);
    notice(`Nothing that ${FLOW} runs has changed since ${image}`);
    setOutput('image', image);
  },

  /** Sets `image` unless production already runs dev's image. */
  'plan-prod'(image) {
    if (isFilledIn('prod-gcp') && readyImage(replicaGroups('prod-gcp')) !== image) setOutput('image', image);
  },

  async 'roll-out'(environment, image) {
    const groups = replicaGroups(environment);
    // GitHub lets anyone with write access run an old commit's job again, without the steps that planned it.
    if (runsLaterCommit(groups))
      throw new Error(`${environment} runs a later commit of ${FLOW}. To take a change back, revert it`);
    // An earlier run may have deployed the same image while this run waited for its approval.
    if (readyImage(groups) !== image) await rollOut(environment, image);
    notice(`${FLOW} runs ${image} in ${environment}`);
  },

  /** For a team that deploys by hand. The pipeline applies the alerts as part of each roll-out. */
  alerts: applyAlerts,
};

const [step, ...args] = process.argv.slice(2);
try {
  await steps[step](...args);
} catch (error) {
  console.log(`::error::${error.message}`);
  process.exitCode = 1;
}
