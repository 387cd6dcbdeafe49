// Talks to NAIS, through its command line, about the application of the flow that FLOW and TEAM name.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { URL } from 'node:url';

const { FLOW, TEAM, RUNNER_TEMP, ROLLOUT_SECONDS = '300' } = process.env;
const POLL_MS = 10_000;

const nais = (environment, args, stdout = 'inherit') =>
  execFileSync('nais', [...args, '--team', TEAM, '--environment', environment], {
    encoding: 'utf8',
    stdio: ['ignore', stdout, 'inherit'],
  });

/** Each set of replicas that runs or is meant to run, with its image and how many are ready. */
export function replicaGroups(environment) {
  try {
    const status = nais(environment, ['app', 'status', `hendelsesflyt-${FLOW}`, '--output', 'json'], 'pipe');
    const groups = JSON.parse(status).instanceGroups ?? [];
    return groups.filter((group) => group.desiredInstances + group.readyInstances > 0);
  } catch (error) {
    // Before the first deploy there is no application to ask about. Knowing of no replicas never skips a deploy.
    console.log(`::warning::NAIS did not tell what ${FLOW} runs in ${environment}: ${error.message}`);
    return [];
  }
}

/** The image that all the replicas run, if all of them are ready. */
export function readyImage(groups) {
  const image = groups[0]?.image;
  const isReady = (group) => group.image === image && group.readyInstances >= group.desiredInstances;
  return groups.every(isReady) ? image : undefined;
}

/** The address in a variable, without the query or fragment that a browser adds, since each alert appends its own. */
function addressIn(variable) {
  const url = URL.parse(process.env[variable]);
  if (!/^https?:$/.test(url?.protocol))
    throw new Error(`${variable} must be a whole address that begins with https://. See docs/deploy.md`);
  return url.origin + url.pathname;
}

/** Copies a file of alerts with its addresses filled in, and gives the path of the copy. */
function withAddresses(name) {
  const copy = join(mkdtempSync(join(RUNNER_TEMP ?? tmpdir(), 'alerts-')), name);
  const text = readFileSync(`.nais/${name}`, 'utf8');
  writeFileSync(
    copy,
    text.replace(/\$\{(\w+_URL)\}/g, (_, variable) => addressIn(variable)),
  );
  return copy;
}

export function applyAlerts(environment) {
  nais(environment, ['apply', withAddresses('alerts.yaml'), '--mixin', withAddresses(`alerts.${FLOW}.yaml`)]);
}

/** Returns once every replica runs the image and is ready, and throws if that does not happen. */
export async function rollOut(environment, image) {
  // A later run takes a ready image to mean that all was done, so the application comes last.
  applyAlerts(environment);
  nais(environment, ['apply', `.nais/${FLOW}.yaml`, '--set', `spec.image=${image}`, '--wait']);

  // `--wait` also succeeds when it has seen no rollout begin within about 20 seconds.
  const deadline = Date.now() + ROLLOUT_SECONDS * 1000;
  for (;;) {
    const groups = replicaGroups(environment);
    if (readyImage(groups) === image) return;
    if (Date.now() >= deadline) {
      const found = groups.map(
        (group) => `${group.readyInstances} of ${group.desiredInstances} ready on ${group.image}`,
      );
      throw new Error(
        `${FLOW} does not run ${image} in ${environment}. It has ${found.join(', and ') || 'no replicas'}`,
      );
    }
    await setTimeout(POLL_MS);
  }
}
