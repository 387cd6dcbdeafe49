import { cpus, totalmem } from 'node:os';
import '../test/support/quiet';
import { importFromFpMottak } from '../test/fp-mottak/bench';
import { startStack } from '../test/support/stack';
import { cleanUp, type Line } from './measure';
import { crowd } from './rows/crowd';
import { drift } from './rows/drift';
import { flood } from './rows/flood';
import { footprint } from './rows/footprint';
import { journalpost } from './rows/journalpost';
import { kept, traced } from './rows/kept';
import { morning } from './rows/morning';
import { memory, sleep } from './rows/sleepers';
import { history, soknader } from './rows/soknader';

const ROWS: Record<string, () => Promise<Line[]>> = {
  flood,
  kept,
  traced,
  crowd,
  sleep,
  morning,
  memory,
  journalpost,
  soknader,
  history,
  drift,
  import: importFromFpMottak,
  footprint,
};

function table(lines: Line[]) {
  const cells = [
    ['Work', 'hendelsesflyt', 'Beside', 'Result', 'Target'],
    ...lines.map(({ work, ours, beside = '', result = '', target, met }) => [
      work,
      ours,
      beside,
      result,
      target ? `${target}: ${met ? 'met' : 'missed'}` : '',
    ]),
  ];
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  cells.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return cells
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

async function main(wanted: string[]) {
  const unknown = wanted.filter((name) => !Object.hasOwn(ROWS, name));
  if (unknown.length > 0)
    throw new Error(`No row is called ${unknown.join(', ')}. There are: ${Object.keys(ROWS).join(', ')}`);
  const names = wanted.length > 0 ? wanted : Object.keys(ROWS);
  const lines: Line[] = [];
  for (const [i, name] of names.entries()) {
    console.error(`[${i + 1}/${names.length}] ${name}`);
    // A fresh stack for each row, so that none inherits another's rows and histories.
    const stack = await startStack();
    process.env.TEST_STACK = JSON.stringify(stack.addresses);
    try {
      lines.push(...(await ROWS[name]()));
    } finally {
      for (const step of cleanUp.splice(0).reverse()) await step();
      await stack.stop();
    }
  }
  console.log(`\n${table(lines)}\n`);
  console.log(
    `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}, ${Math.round(process.uptime() / 60)} min`,
  );
}

main(process.argv.slice(2).map((name) => name.toLowerCase())).catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
