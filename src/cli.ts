#!/usr/bin/env node
import { setMaxListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import { program } from 'commander';
import type { ArbeidsflytHandBackOptions } from './commands/hand-back-arbeidsflyt';
import { ConfigError, readConfig } from './config';
import { addFpMottakCommands } from './fp-mottak';
import { errorLogFields } from './runtime/failure';
import { log } from './telemetry/log';

// Left alone, V8 lets the heaps of the two threads grow to several times what they hold, past 400 MB.
// A lower percentage would slow a flood down.
setFlagsFromString('--heap-growing-percent=70');

/** Kubernetes kills after 30 seconds. Whatever is cut off here, another replica takes up. */
const STOP_DEADLINE_MS = 27_000;

function stopSignal(): AbortSignal {
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop.abort());
  stop.signal.addEventListener('abort', () => {
    setTimeout(() => {
      log.warn('Stopped before all parts had ended');
      process.exit(0);
    }, STOP_DEADLINE_MS).unref();
  });
  return stop.signal;
}

/** Node would print the error's message, which may quote a person. */
function crash(error: unknown): never {
  if (error instanceof ConfigError) log.fatal({ problems: error.problems }, 'Bad settings');
  else log.fatal(errorLogFields(error), 'Cannot go on');
  process.exit(1);
}

program.name('hendelsesflyt').description('Person events to FP-Sak, and journalføringsoppgaver for Bidrag');

program
  .command('serve')
  .description('run the service until SIGTERM, with settings from the environment')
  .action(async () => {
    process.on('uncaughtException', crash);
    const stop = stopSignal();
    const config = readConfig(process.env);
    const { runService } = await import('./service.js');
    await runService(config, stop);
  });

program
  .command('dev')
  .description('run the service on a local stack, with simulated NAV services')
  .option('--reset', 'begin with no data')
  .option('--watch', 'run each saved change to the source, and keep the servers and the data')
  .option('--vtp', 'take Kafka, PDL and tokens from a running VTP, and deliver to a running FP-Sak')
  .action(async (options: { reset?: boolean; vtp?: boolean; watch?: boolean }) => {
    const stop = stopSignal();
    const { runDev } = await import('./local/dev.js');
    await runDev(options, stop);
  });

addFpMottakCommands(program);

program
  .command('hand-back-arbeidsflyt')
  .description(
    'print the command that makes bidrag-arbeidsflyt begin at the first record that is not handled here',
  )
  .option('--group <name>', "bidrag-arbeidsflyt's consumer group", 'bidrag-arbeidsflyt')
  .option('--repeat', 'print it although bidrag-arbeidsflyt will handle some records again')
  .action(async (options: ArbeidsflytHandBackOptions) => {
    const { runCommandWithConfig } = await import('./commands/command.js');
    const { runHandBackArbeidsflyt } = await import('./commands/hand-back-arbeidsflyt.js');
    process.exitCode = await runCommandWithConfig((config) => runHandBackArbeidsflyt(config, options), 1);
  });

program
  .command('check')
  .description('try each thing that the settings name, with harmless reads')
  .action(async () => {
    const { runCommandWithConfig } = await import('./commands/command.js');
    const { runSetupCheckCommand } = await import('./commands/check.js');
    process.exitCode = await runCommandWithConfig(runSetupCheckCommand, 1);
  });

program
  .command('restored')
  .description('pause the flows of a database that was restored from a backup; needs only DB_URL')
  .action(async () => {
    const { runForExitCode } = await import('./commands/command.js');
    const { runDatabaseRestoredCommand } = await import('./commands/restored.js');
    process.exitCode = await runForExitCode(() => runDatabaseRestoredCommand(process.env), 1);
  });

// Without an explicit exit, a connection attempt to a server that is down could keep the process alive.
program.parseAsync().then(() => process.exit(), crash);
