import { freePort } from '../../src/local/ports';
import { devPlace } from '../support/dev';
import { sharedStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld } from '../support/world';
import { startBroker } from './support/broker';
import { DOWNLOAD_TIMEOUT_MS } from './support/java';

let broker: Awaited<ReturnType<typeof startBroker>>;
let place: Awaited<ReturnType<typeof devPlace>>;
beforeAll(async () => {
  [broker, place] = await Promise.all([startBroker({ tuning: {} }), devPlace()]);
}, DOWNLOAD_TIMEOUT_MS);
afterAll(() => place.remove().then(() => broker.stop()));

test("dev delivers both samples through Apache Kafka with the broker's defaults", async () => {
  const run = await place.start([], { KAFKA_BROKERS: broker.addresses.PLAINTEXT });
  expect(run.output).toMatch(/FP-Sak registered FØDSEL_[^]*Ready\./);
  expect(run.output).toMatch(/The letter is in a queue again[^]*Ready\./);
  expect(await run.stop('SIGINT')).toBe(0);
}, 150_000);

test('a session time-out that the broker refuses is named, and dev does not say that it is ready', async () => {
  const run = place.spawn([], { KAFKA_BROKERS: broker.addresses.PLAINTEXT, KAFKA_SESSION_TIMEOUT: 'PT4S' });
  await until(() => /Not ready\..*KAFKA_SESSION_TIMEOUT/.test(run.output));
  await run.stop('SIGINT');
  expect(run.output).not.toContain('Ready.');
});

test('so is a broker that is not there', async () => {
  const run = place.spawn([], { KAFKA_BROKERS: `127.0.0.1:${await freePort()}` });
  expect([await run.exited, run.output]).toEqual([1, expect.stringContaining('Check KAFKA_BROKERS')]);
});

test('check names a topic that does not exist, and does not have it created', async () => {
  const world = await startWorld({
    replicas: 0,
    stack: { ...sharedStack(), kafka: broker.addresses.PLAINTEXT },
  });
  for (let run = 0; run < 2; run++) {
    expect((await world.command(['check'], '', { TOPIC_LEESAH: 'misspelt' })).stdout).toMatch(
      /^FAILED +topic misspelt.*TOPIC_LEESAH/m,
    );
  }
  expect(
    (await world.command(['check'], '', { TOPIC_LEESAH: 'pdl.leesah-v1' }).finally(world.stop)).code,
  ).toBe(0);
});
