import { type Config, ConfigError } from '../config';
import type { AbonnentSettings } from '../config/abonnent';
import { createCore } from '../flows/core';
import type { Core } from '../flows/flow';
import { FinalFailure } from '../runtime/failure';
import type { Sql } from '../store/database';
import { readExport } from './read-export';
import { type Staged, stageExport } from './store/export';

// What the commands `compare`, `import` and `hand-back` share.

const PROGRESS_EVERY = 20_000;

/** Returns a function that takes a running count, and prints a line for every 20,000 rows. */
export function progress(verb: string): (count: number) => void {
  let told = 0;
  return (count) => {
    if (count - told < PROGRESS_EVERY) return;
    console.error(`${verb} ${count} rows …`);
    told = count;
  };
}

export function abonnentSettings({ abonnent }: Config): AbonnentSettings {
  if (!abonnent)
    throw new ConfigError(['FLOWS must include abonnent, since this command is about fp-mottak']);
  return abonnent;
}

/** Reads and checks the whole export on standard input, and then does a command's work in the same transaction. */
export async function withExport<T>(
  config: Config,
  work: (sql: Sql, staged: Staged, context: Core & { abonnent: AbonnentSettings }) => Promise<T>,
): Promise<T> {
  const abonnent = abonnentSettings(config);
  if (process.stdin.isTTY) throw new FinalFailure('BAD_INPUT', "pipe fp-mottak's export to standard input");
  const core = createCore(config);
  await core.db.migrate();
  return core.db.longTransaction(async (sql) => {
    const staged = await stageExport(sql, readExport(process.stdin), progress('Read'));
    return work(sql, staged, { ...core, abonnent });
  });
}
