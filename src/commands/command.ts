// This folder has the commands that an operator runs beside the service, such as `check` and `restored`. This file has
// what they share. Results go to standard output, and all else to standard error.

import { type Config, ConfigError, readConfig } from '../config';
import { causeOf } from '../runtime/failure';
import { logTo } from '../telemetry/log';

/** Waits until the text has left, since the process ends right afterwards. */
export const print = (text: string): Promise<unknown> =>
  new Promise((resolve) => process.stdout.write(`${text}\n`, resolve));

/** Runs a command with `serve`'s settings. */
export const runCommand = (
  command: (config: Config) => Promise<number>,
  onFailure: number,
): Promise<number> => exitCodeOf(() => command(readConfig(process.env)), onFailure);

/** If the command throws, this prints the cause and gives the exit code for a failure. */
export async function exitCodeOf(command: () => Promise<number>, onFailure: number): Promise<number> {
  logTo(process.stderr);
  try {
    return await command();
  } catch (error) {
    console.error(error instanceof ConfigError ? error.message : causeOf(error));
    return onFailure;
  }
}
