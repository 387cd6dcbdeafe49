import { resolve } from 'node:path';
import { z } from 'zod';
import {
  type ServiceConfig,
  ConfigError,
  type EnvironmentVariables,
  readConfig,
  withoutBlankSettings,
} from '../config';
import * as v from '../config/values';
import { type EnvFile, buildEnvFile } from './env-file';
import { devDataFolderPath } from './folders';
import { freePort, isPortFree, LOOPBACK_ADDRESS } from './ports';
import { LOCAL_ENV_DEFAULTS, simulatorEnv, vtpEnv } from './settings';
import type { ArbeidsflytTopicNames } from './simulator/oppgave-topics';

const devSettings = z.object({
  PORT: v.port.default(8065),
  DEV_SIMULATOR_PORT: v.port.default(8060),
  DEV_UI_PORT: v.port.default(8233),
  DEV_KAFKA_PORT: v.port.default(9092),
  DEV_DATA_DIR: v.text.optional(),
  VTP_URL: v.url.default('http://localhost:8060'),
});

/** What `dev` is to start, and where. A part without ports is one that a setting has replaced. */
export interface LocalStackConfig {
  env: EnvironmentVariables;
  config: ServiceConfig;
  envFileFor: (config: ServiceConfig) => EnvFile;
  dataFolder: string;
  /** Where VTP or the simulator answers. */
  navUrl: string;
  postgres?: { port: number };
  temporal?: { port: number; uiPort: number };
  kafka?: { port: number };
  simulator?: { port: number };
  /** VTP has none, and the simulator has its own. */
  tilgangsmaskin?: { port: number };
}

async function refuseTakenPorts(ports: Record<string, number | undefined>): Promise<void> {
  const problems: string[] = [];
  const ours = new Set<number>();
  for (const [setting, port] of Object.entries(ports)) {
    if (port === undefined) continue;
    if (ours.has(port) || !(await isPortFree(port))) {
      problems.push(
        `Port ${port} is taken. Choose another with ${setting}, as in ${setting}=${await freePort()} npm start`,
      );
    }
    ours.add(port);
  }
  if (problems.length > 0) throw new Error(problems.join('\n'));
}

/** Checks the settings and the ports before anything is installed or started. */
export async function configureLocalStack(
  rawEnv: EnvironmentVariables,
  { vtp = false, watch = false },
): Promise<LocalStackConfig> {
  const given = withoutBlankSettings(rawEnv);
  const { data: dev, error } = devSettings.safeParse(given);
  if (!dev) throw new ConfigError(error.issues.map(({ path, message }) => `${String(path[0])} ${message}`));

  const postgres = given.DB_URL ? undefined : { port: await freePort() };
  const temporal = given.TEMPORAL_ADDRESS
    ? undefined
    : { port: await freePort(7233), uiPort: dev.DEV_UI_PORT };
  const kafka = vtp || given.KAFKA_BROKERS ? undefined : { port: dev.DEV_KAFKA_PORT };
  const simulator = vtp ? undefined : { port: dev.DEV_SIMULATOR_PORT };
  const tilgangsmaskin = vtp && !given.TILGANGSMASKIN_URL ? { port: await freePort() } : undefined;
  const navUrl = simulator ? `http://${LOOPBACK_ADDRESS}:${simulator.port}` : dev.VTP_URL;

  const defaults = {
    ...LOCAL_ENV_DEFAULTS,
    // The built-in broker lets a restarted consumer in a second short of this after the old one left.
    ...(watch && kafka && { KAFKA_SESSION_TIMEOUT: 'PT3S' }),
    PORT: String(dev.PORT),
    DB_URL: postgres && `postgresql://postgres@${LOOPBACK_ADDRESS}:${postgres.port}/postgres`,
    TEMPORAL_ADDRESS: temporal && `${LOOPBACK_ADDRESS}:${temporal.port}`,
    TEMPORAL_UI_URL: temporal && `http://localhost:${temporal.uiPort}`,
    KAFKA_BROKERS: kafka && `${LOOPBACK_ADDRESS}:${kafka.port}`,
    TILGANGSMASKIN_URL: tilgangsmaskin && `http://${LOOPBACK_ADDRESS}:${tilgangsmaskin.port}`,
    // Søknader in the simulated bidrag-bbm must not decide over a real Oppgave.
    TOPIC_BEHANDLING: given.OPPGAVE_URL ? undefined : 'bidrag.behandling',
    ...(vtp ? vtpEnv(navUrl) : simulatorEnv(navUrl)),
  };
  const env = { ...defaults, ...given };
  const config = readConfig(env);
  await refuseTakenPorts({
    PORT: dev.PORT,
    DEV_SIMULATOR_PORT: simulator?.port,
    DEV_UI_PORT: temporal?.uiPort,
    DEV_KAFKA_PORT: kafka?.port,
  });
  const folder = resolve(dev.DEV_DATA_DIR ?? devDataFolderPath(vtp ? 'vtp' : 'dev'));
  return {
    env,
    config,
    envFileFor: (newest) => buildEnvFile(newest, defaults, given),
    dataFolder: folder,
    navUrl,
    postgres,
    temporal,
    kafka,
    simulator,
    tilgangsmaskin,
  };
}

/** The arbeidsflyt topics, unless the settings point at a real environment, whose topics must get nothing from us. */
export function arbeidsflytTopicsIfSimulated({
  config: { arbeidsflyt },
  navUrl,
}: LocalStackConfig): ArbeidsflytTopicNames | undefined {
  if (!arbeidsflyt?.OPPGAVE_URL.startsWith(navUrl)) return undefined;
  return {
    journalpost: arbeidsflyt.TOPIC_JOURNALPOST,
    behandling: arbeidsflyt.TOPIC_BEHANDLING,
    hendelse: arbeidsflyt.TOPIC_OPPGAVE_HENDELSE,
    opprettet: arbeidsflyt.TOPIC_OPPGAVE_OPPRETTET,
    endret: arbeidsflyt.TOPIC_OPPGAVE_ENDRET,
  };
}
