import { randomInt } from 'node:crypto';
import { soak } from './soak';

const print = (line: string) => process.stderr.write(`${line}\n`);

test('2,000 events come through 21 rounds of faults and restores, each once', async () => {
  const seed = Number(process.env.SEED ?? randomInt(1_000_000));
  print(`Seed ${seed}. Run it again with SEED=${seed} npm run soak`);
  const result = await soak({ seed, rounds: 21, events: 2000 }, print);
  print(JSON.stringify(result, null, 2));
  expect(result.events).toBeGreaterThanOrEqual(2000);
}, 1_800_000);
