import type { Command } from 'commander';
import type { ServiceConfig } from '../config';

// The cut-over from fp-mottak, the application that abonnent replaces. `compare` sets a shadow's decisions beside
// fp-mottak's, `import` takes over its events, and `hand-back` returns them. The service needs nothing in this
// folder, so delete it when fp-mottak's Leesah part is gone for good. docs/cut-over.md says how.

/** `compare` exits with 1 when it finds differences, so a command that could not do its work exits with 2. */
const COULD_NOT = 2;

async function run(command: (config: ServiceConfig) => Promise<number>): Promise<void> {
  const { runCommandWithConfig } = await import('../commands/command.js');
  process.exitCode = await runCommandWithConfig(command, COULD_NOT);
}

/** Each command loads its code only when it runs, so that `serve` never does. */
export function addFpMottakCommands(program: Command): void {
  const add = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .exitOverride(({ exitCode }) => process.exit(exitCode && COULD_NOT));

  add(
    'compare',
    "compare this service's verdicts with fp-mottak's export, given as JSON Lines on standard input",
  )
    .option('--json', 'print the result as JSON')
    .action(async ({ json = false }: { json?: boolean }) => {
      const { runFpMottakComparison } = await import('./compare.js');
      await run((config) => runFpMottakComparison(config, json));
    });

  add('import', "take over the events in fp-mottak's export, given as JSON Lines on standard input")
    .option('--apply', 'do it; without this, only count')
    .action(async ({ apply = false }: { apply?: boolean }) => {
      const { runFpMottakImport } = await import('./import.js');
      await run((config) => runFpMottakImport(config, apply));
    });

  add(
    'hand-back',
    'print SQL that lets fp-mottak take over again; it holds personal data, so pipe it to psql',
  )
    .option('--dry-run', 'only count, and list what must be finished here first')
    .action(async ({ dryRun = false }: { dryRun?: boolean }) => {
      const { runHandBackToFpMottak } = await import('./hand-back.js');
      await run((config) => runHandBackToFpMottak(config, dryRun));
    });
}
