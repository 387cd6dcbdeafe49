import { writeFileSync } from 'node:fs';
import type { Config } from '../config';
import { kafkaConnection } from '../config/core';
import { type DevHooks, runService } from '../service';
import { rest } from '../runtime/supervise';
import { claimData, type Data } from './data';
import { demonstrate } from './demonstration';
import { forward, startKafka } from './kafka';
import { logToFile } from './log-file';
import { simulatedLogin } from './login';
import { makePlan, type LocalStack, simulatedTopics } from './plan';
import { startPostgres } from './postgres';
import type { Running } from './process';
import { ensurePrograms } from './programs';
import { PROTECTED_FNR } from './samples';
import { type Simulator, startSimulator } from './simulator';
import { startTilgangsmaskin } from './simulator/tilgangsmaskin';
import { startTemporal } from './temporal';
import { prepareVtp } from './vtp';
import { requireCheckout, runWatched } from './watch';

/** Starts the embedded parts side by side. Each joins `running` as it comes up, also when another fails. */
async function startParts(plan: LocalStack, data: Data, running: Running[]): Promise<Simulator | undefined> {
  const { postgres, temporal, kafka, config } = plan;
  const programs = [postgres && 'initdb', temporal && 'temporal', kafka && 'kcat'] as const;
  await ensurePrograms(programs.filter((program) => program !== undefined));
  console.log('Starting the local stack …');

  async function keep<Part extends Running>(starting: Promise<Part>): Promise<Part> {
    const part = await starting;
    running.push(part);
    return part;
  }
  const starts = [
    postgres && keep(startPostgres(data.path('postgres'), postgres.port)),
    temporal && keep(startTemporal({ ...temporal, file: data.path('temporal.db') })),
    kafka && keep(startKafka()).then((broker) => keep(forward(kafka.port, broker.port))),
  ].filter((start) => start !== undefined);
  await Promise.allSettled(starts);
  await Promise.all(starts);

  if (!plan.simulator) return undefined;
  const options = {
    kafka: kafkaConnection(config.core),
    leesahTopic: config.abonnent?.TOPIC_LEESAH ?? 'pdl.leesah-v1',
    topics: simulatedTopics(plan),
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
    await rest(50, stop);
  }
}

/** `hendelsesflyt dev`: the real service on an embedded stack, until `stop`. */
export async function runDev(
  { reset = false, vtp = false, watch = false },
  stop: AbortSignal,
): Promise<void> {
  const running: Running[] = [];
  let data: Data | undefined;
  try {
    if (watch) requireCheckout();
    const plan = await makePlan(process.env, { vtp, watch });
    data = claimData(plan.dataFolder, reset);
    const logFile = data.path('service.log');
    logToFile(logFile);
    const fromVtp = vtp ? await prepareVtp(plan.navUrl) : undefined;
    const envFile = data.path('settings.env');
    const writeEnvFile = (config: Config): void => writeFileSync(envFile, plan.envFileFor(config).text);
    writeEnvFile(plan.config);
    const simulator = await startParts(plan, data, running);
    const protectedFnr = fromVtp?.protectedFnr ?? PROTECTED_FNR;
    simulator?.folk.put({ fnr: protectedFnr, beskyttet: true });
    if (plan.tilgangsmaskin) running.push(await startTilgangsmaskin(plan.tilgangsmaskin.port, protectedFnr));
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
        await demonstrate(
          plan,
          simulator,
          { tokenFile, fnr: fromVtp?.fnr, protectedFnr, logFile, envFile },
          stop,
        );
      }
      const onReady: DevHooks['onReady'] = (down, ended) => void whenRunning(down, ended).catch(reject);
      // A simulated token is made anew each time, so that a page that is left open goes on working.
      const inFront = token
        ? simulatedLogin(async () => (await simulator?.entra.driftToken()) ?? token)
        : undefined;
      const hooks = { onReady, inFront };
      (watch
        ? runWatched(plan.env, stop, { ...hooks, onConfig: writeEnvFile })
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
