import { randomInt } from 'node:crypto';
import { isFree } from '../../src/local/ports';

// A port is free until its server has started, so no two askers may get the same. Each of jest's workers
// takes turns through a range of its own, below those that `dev` picks from.
const SIZE = 500;
const FIRST = 10_000 + SIZE * Number(process.env.JEST_WORKER_ID ?? 0);
let turn = randomInt(SIZE);

export async function freePort(): Promise<number> {
  const port = FIRST + (turn++ % SIZE);
  return (await isFree(port)) ? port : freePort();
}
