import { writeFileSync } from 'node:fs';
import type { ServiceConfig } from '../config';
import { kafkaConnectionFromSettings } from '../config/core';
import { type DevModeHooks, runService } from '../service';
import { sleepUnlessStopped } from '../runtime/supervise';
import { claimDevDataFolder, type DevDataFolder } from './data';
import { runStartupDemo } from './demonstration';
import { forwardTcpPort, startLocalKafka } from './kafka';
import { logToFile } from './log-file';
import { simulatedLogin } from './login';
import { configureLocalStack, type LocalStackConfig, arbeidsflytTopicsIfSimulated } from './plan';
import { startLocalPostgres } from './postgres';
import type { RunningServer } from './process';
import { ensurePrograms } from './programs';
import { PROTECTED_SAMPLE_FNR } from './samples';
import { type Simulator, startSimulator } from './simulator';
import { startSimulatedTilgangsmaskin } from './simulator/tilgangsmaskin';
import { startLocalTemporal } from './temporal';
import { prepareVtpTokenAndPeople } from './vtp';
import { requireSourceCheckout, runServiceInWatchMode } from './watch';

/** Starts the embedded parts side by side. Each joins `running` as it comes up, also when another fails. */
async function startParts(
  plan: LocalStackConfig,
  data: DevDataFolder,
  running: RunningServer[],
): Promise<Simulator | undefined> {
  const { postgres, temporal, kafka, config } = plan;
  const programs = [postgres && 'initdb', temporal && 'temporal', kafka && 'kcat'] as const;
  await ensurePrograms(programs.filter((program) => program !== undefined));
  console.log('Starting the local stack …');

  async function keep<Part extends RunningServer>(starting: Promise<Part>): Promise<Part> {
    const part = await starting;
    running.push(part);
    return part;
  }
  const starts = [
    postgres && keep(startLocalPostgres(data.path('postgres'), postgres.port)),
    temporal && keep(startLocalTemporal({ ...temporal, file: data.path('temporal.db') })),
    kafka && keep(startLocalKafka()).then((broker) => keep(forwardTcpPort(kafka.port, broker.port))),
  ].filter((start) => start !== undefined);
  await Promise.allSettled(starts);
  await Promise.all(starts);

  if (!plan.simulator) return undefined;
  const options = {
    kafka: kafkaConnectionFromSettings(config.core),
    leesahTopic: config.abonnent?.TOPIC_LEESAH ?? 'pdl.leesah-v1',
    topics: arbeidsflytTopicsIfSimulated(plan),
    learnFromTopics: true,
    databaseUrl: config.core.DB_URL,
  };
  return keep(startSimulator({ ...plan.simulator, ...options, file: data.path('simulator.json') }));
}

/** Waits until every consumer has joined and every worker runs, and says why when one has failed to. */
async function untilRunning(down: () => string[], stop: AbortSignal): Promise<void> {
  const said = new Set<string>();
  while (down().length > 0 && !stop.aborted) {
    for (const problem of down().filter((text) => /_FAILED/.test(text) && !said.has(text))) {
      console.log(`Not ready. ${problem}`);
      said.add(problem);
    }
    await sleepUnlessStopped(50, stop);
  }
}

/** `hendelsesflyt dev`: the real service on an embedded stack, until `stop`. */
export async function runDev(
  { reset = false, vtp = false, watch = false },
  stop: AbortSignal,
): Promise<void> {
  const running: RunningServer[] = [];
  let data: DevDataFolder | undefined;
  try {
    if (watch) requireSourceCheckout();
    const plan = await configureLocalStack(process.env, { vtp, watch });
    data = claimDevDataFolder(plan.dataFolder, reset);
    const logFile = data.path('service.log');
    logToFile(logFile);
    const fromVtp = vtp ? await prepareVtpTokenAndPeople(plan.navUrl) : undefined;
    const envFile = data.path('settings.env');
    const writeEnvFile = (config: ServiceConfig): void =>
      writeFileSync(envFile, plan.envFileFor(config).text);
    writeEnvFile(plan.config);
    const simulator = await startParts(plan, data, running);
    const protectedFnr = fromVtp?.protectedFnr ?? PROTECTED_SAMPLE_FNR;
    simulator?.folk.put({ fnr: protectedFnr, beskyttet: true });
    if (plan.tilgangsmaskin)
      running.push(await startSimulatedTilgangsmaskin(plan.tilgangsmaskin.port, protectedFnr));
    const ownTokens = plan.config.core.AZURE_OPENID_CONFIG_JWKS_URI.startsWith(plan.navUrl);
    const token = ownTokens ? (fromVtp?.token ?? (await simulator?.entra.driftToken())) : undefined;
    const tokenFile = token && data.path('token');
    if (tokenFile) writeFileSync(tokenFile, token, { mode: 0o600 });

    await new Promise<void>((resolve, reject) => {
      let demonstrated = false;
      async function whenRunning(down: () => string[], ended: AbortSignal): Promise<void> {
        await untilRunning(down, ended);
        if (ended.aborted) return;
        if (demonstrated) {
          console.log('The change is running.');
          return;
        }
        demonstrated = true;
        await runStartupDemo(
          plan,
          simulator,
          { tokenFile, fnr: fromVtp?.fnr, protectedFnr, logFile, envFile },
          stop,
        );
      }
      const onReady: DevModeHooks['onReady'] = (down, ended) => void whenRunning(down, ended).catch(reject);
      // A simulated token is made anew each time, so that a page that is left open goes on working.
      const inFront = token
        ? simulatedLogin(async () => (await simulator?.entra.driftToken()) ?? token)
        : undefined;
      const hooks = { onReady, inFront };
      (watch
        ? runServiceInWatchMode(plan.env, stop, { ...hooks, onConfig: writeEnvFile })
        : runService(plan.config, stop, hooks)
      ).then(resolve, reject);
    });
  } catch (error) {
    console.error((error as Error).message);
    process.exitCode = 1;
  } finally {
    for (const part of running.reverse()) await part.stop();
    data?.release();
  }
}
