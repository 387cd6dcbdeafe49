import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { exportLine } from './export';
import { spawnCli } from '../support/replica';
import { startWorld } from '../support/world';
import { cleanUp, type Line, number, residentMb } from '../../bench/measure';

const ROWS = 200_000;

/** The benchmark's row `import`. */
export async function importFromFpMottak(): Promise<Line[]> {
  const world = await startWorld({ replicas: 0 });
  cleanUp.push(() => world.stop());
  const lines = Array.from({ length: ROWS }, (_, i) => {
    // Month 41 marks a synthetic number.
    const fnr = `0141${String(i).padStart(7, '0')}`;
    const event = {
      hendelseId: randomUUID(),
      opplysningstype: 'FOEDSELSDATO_V1',
      endringstype: 'OPPRETTET',
      personidenter: [fnr, `99${fnr}`],
      foedselsdato: { foedselsdato: 20_468 },
    };
    const facts = { aktørIdForeldre: [`98${fnr}`, `97${fnr}`] };
    return `${exportLine(event, i % 20 ? 'SENDT' : 'MOTTATT', { facts })}\n`;
  });

  async function timed(work: string, args: string[]): Promise<Line> {
    const start = performance.now();
    const run = spawnCli(args, world.settings);
    let mb = 0;
    const watch = setInterval(() => run.isRunning() && (mb = Math.max(mb, residentMb(run.pid) || 0)), 100);
    await pipeline(Readable.from(lines), run.stdin);
    const code = await run.exited.finally(() => clearInterval(watch));
    const seconds = (performance.now() - start) / 1000;
    if (code !== 0) throw new Error(run.output);
    const goal = { target: '< 120 s, < 400 MB', met: seconds < 120 && mb < 400 };
    return { work, ours: `${number(seconds)} s, ${number(mb)} MB`, ...goal };
  }
  const first = await timed('Import of 200,000 rows', ['import', '--apply']);
  const [{ count }] = await world.sql('SELECT count(*) FROM inngaaende_hendelse');
  if (count !== ROWS) throw new Error(`${count} rows were imported`);
  await world.sql(
    "UPDATE inngaaende_hendelse SET importert_som = NULL, status = 'HAANDTERT', utfall = 'VILLE_SENDT'",
  );
  return [first, await timed("The same, over a shadow's rows", ['import', '--apply'])];
}
