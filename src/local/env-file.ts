import { resolve } from 'node:path';
import type { ServiceConfig, EnvironmentVariables } from '../config';

const MAY_BE_SECRET = /^DB_URL$|SECRET|PASSWORD|_KEY(_DATA)?$/;
const NAMES_A_FILE = /_PATH$|^DB_SSL(ROOTCERT|CERT|KEY)$/;

export interface EnvFile {
  text: string;
  /** Settings that were given, and that are not to be left on a disk. */
  withheld: string[];
}

/** The settings in force, for Node's `--env-file`, so that the other commands can be run from anywhere. */
export function buildEnvFile(
  config: ServiceConfig,
  defaults: EnvironmentVariables,
  given: EnvironmentVariables,
): EnvFile {
  const read = Object.keys({ ...config.core, ...config.abonnent, ...config.arbeidsflyt });
  const withheld = read.filter((name) => given[name] && MAY_BE_SECRET.test(name));
  const lines = read.flatMap((name) => {
    const value = given[name] ?? defaults[name];
    if (value === undefined || withheld.includes(name)) return [];
    return `${name}='${NAMES_A_FILE.test(name) ? resolve(value) : value}'\n`;
  });
  return { text: lines.join(''), withheld };
}
