import { execFile, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { INSTALLED_PROGRAMS_FOLDER } from '../../../src/local/folders';
import { until } from '../../support/until';

export const run = promisify(execFile);

export const DOWNLOAD_TIMEOUT_MS = 600_000;
const POM = join(__dirname, 'pom.xml');
const JARS = join(
  INSTALLED_PROGRAMS_FOLDER,
  `kafka-${createHash('sha256').update(readFileSync(POM)).digest('hex').slice(0, 8)}`,
);
const LOCK = `${JARS}.lock`;

export const QUIET = '-Dorg.slf4j.simpleLogger.defaultLogLevel=error';

/** Arguments for a small JVM that starts quickly. */
export const jvm = (heapMb: number, ...args: string[]) => [
  `-Xmx${heapMb}m`,
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-cp',
  join(JARS, '*'),
  ...args,
];

function requireJdk() {
  const { stdout } = spawnSync('java', ['--list-modules'], { encoding: 'utf8' });
  if (Number(/^jdk\.compiler@(\d+)/m.exec(stdout ?? '')?.[1]) >= 17) return;
  throw new Error(
    'npm run test:kafka needs `java` from a JDK, 17 or newer: brew install openjdk, or apt install default-jdk-headless',
  );
}

/** Test files start side by side, and Maven's own folder does not bear that. */
function takeLock() {
  try {
    writeFileSync(LOCK, String(process.pid), { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  try {
    // Signal 0 only asks whether the holder is still there.
    process.kill(Number(readFileSync(LOCK, 'utf8')) || process.pid, 0);
  } catch {
    rmSync(LOCK, { force: true });
  }
  return false;
}

async function download() {
  const partial = `${JARS}.partial`;
  rmSync(partial, { recursive: true, force: true });
  const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies';
  await run('mvn', ['-B', '-q', '-f', POM, goal, `-DoutputDirectory=${partial}`], {
    timeout: DOWNLOAD_TIMEOUT_MS,
  }).catch(({ code, stdout, stderr }) => {
    throw new Error(
      code === 'ENOENT'
        ? 'npm run test:kafka needs `mvn` to fetch Apache Kafka once: brew install maven, or apt install maven'
        : `Maven could not fetch Apache Kafka:\n${stdout}${stderr}`,
    );
  });
  renameSync(partial, JARS);
}

/** Fetches the jars that pom.xml names into the tool folder, unless they are there. */
export async function ensureJars() {
  requireJdk();
  if (existsSync(JARS)) return;
  mkdirSync(INSTALLED_PROGRAMS_FOLDER, { recursive: true });
  await until(takeLock, DOWNLOAD_TIMEOUT_MS);
  try {
    if (!existsSync(JARS)) await download();
  } finally {
    rmSync(LOCK, { force: true });
  }
}
