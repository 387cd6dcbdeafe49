import { type ServiceConfig, ConfigError } from '../config';
import type { AbonnentSettings } from '../config/abonnent';
import { createSharedServices } from '../flows/core';
import type { SharedServices } from '../flows/flow';
import { NonRetryableFailure } from '../runtime/failure';
import type { Sql } from '../store/database';
import { readFpMottakExport } from './read-export';
import { type StagedFpMottakExport, stageFpMottakExport } from './store/export';

// What the commands `compare`, `import` and `hand-back` share.

const PROGRESS_EVERY = 20_000;

/** Returns a function that takes a running count, and prints a line for every 20,000 rows. */
export function rowProgressPrinter(verb: string): (count: number) => void {
  let told = 0;
  return (count) => {
    if (count - told < PROGRESS_EVERY) return;
    console.error(`${verb} ${count} rows …`);
    told = count;
  };
}

export function requireAbonnentSettings({ abonnent }: ServiceConfig): AbonnentSettings {
  if (!abonnent)
    throw new ConfigError(['FLOWS must include abonnent, since this command is about fp-mottak']);
  return abonnent;
}

/** Reads and checks the whole export on standard input, and then does a command's work in the same transaction. */
export async function withFpMottakExport<T>(
  config: ServiceConfig,
  work: (
    sql: Sql,
    staged: StagedFpMottakExport,
    context: SharedServices & { abonnent: AbonnentSettings },
  ) => Promise<T>,
): Promise<T> {
  const abonnent = requireAbonnentSettings(config);
  if (process.stdin.isTTY)
    throw new NonRetryableFailure('BAD_INPUT', "pipe fp-mottak's export to standard input");
  const core = createSharedServices(config);
  await core.db.migrate();
  return core.db.longTransaction(async (sql) => {
    const staged = await stageFpMottakExport(
      sql,
      readFpMottakExport(process.stdin),
      rowProgressPrinter('Read'),
    );
    return work(sql, staged, { ...core, abonnent });
  });
}
