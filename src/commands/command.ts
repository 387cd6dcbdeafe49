// This folder has the commands that an operator runs beside the service, such as `check` and `restored`. This file has
// what they share. Results go to standard output, and all else to standard error.

import { type ServiceConfig, ConfigError, readConfig } from '../config';
import { safeErrorMessage } from '../runtime/failure';
import { setLogDestination } from '../telemetry/log';

/** Waits until the text has left, since the process ends right afterwards. */
export const printToStdout = (text: string): Promise<unknown> =>
  new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));

/** Runs a command with `serve`'s settings. */
export const runCommandWithConfig = (
  command: (config: ServiceConfig) => Promise<number>,
  onFailure: number,
): Promise<number> => runForExitCode(() => command(readConfig(process.env)), onFailure);

/** If the command throws, this prints the cause and gives the exit code for a failure. */
export async function runForExitCode(command: () => Promise<number>, onFailure: number): Promise<number> {
  setLogDestination(process.stderr);
  try {
    return await command();
  } catch (error) {
    console.error(error instanceof ConfigError ? error.message : safeErrorMessage(error));
    return onFailure;
  }
}
