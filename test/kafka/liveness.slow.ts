import { readFileSync, writeFileSync } from 'node:fs';
import { callsTo } from '../support/personhendelser';
import { until } from '../support/until';
import { idsOf, useApacheKafka } from './support/scene';

const kafka = useApacheKafka({ more: { 'group.min.session.timeout.ms': 1000 } });

// The shortest session, so that a stall shows after ten seconds.
const env = { KAFKA_SESSION_TIMEOUT: 'PT1S' };
const LONGER_THAN_A_STALL_MS = 13_000;

/** Every status that the probe gives while a stall would have had time to show. */
async function statusesOf(probe: () => Promise<Response>) {
  const statuses = new Set<number>();
  const end = Date.now() + LONGER_THAN_A_STALL_MS;
  await until(async () => statuses.add((await probe()).status) && Date.now() > end);
  return [...statuses];
}

test('a registry that hangs for longer than the session costs no membership', async () => {
  const { world, groupId, deaths, send, caughtUp, stored, joins } = await kafka.scene({
    env: { KAFKA_SESSION_TIMEOUT: 'PT3S' },
  });
  const members = () =>
    kafka.admin(async (admin) => (await admin.describeGroups([groupId])).groups[0].members);
  await world.startReplica();
  await until(joins);
  const before = await members();
  expect(before).toHaveLength(1);

  world.sim.faults.set('registry', { delayMs: 7000, times: 1 });
  const records = await send(deaths(2));
  await caughtUp();
  expect(await stored()).toEqual(idsOf(records));
  expect(await members()).toEqual(before);
  expect(joins()).toBe(1);
});

test('it stays alive through an outage of the registry and then of the broker, and loses nothing', async () => {
  const { world, deaths, send, caughtUp, stored, isAlive } = await kafka.scene({ env });
  world.sim.faults.set('registry', { status: 503 });
  const waiting = await send(deaths(2));
  await world.startReplica();
  await until(
    async () => callsTo(world.sim, 'registry').length > 0 && (await world.metric('kafka_lag')) === 2,
  );
  expect(await statusesOf(isAlive)).toEqual([200]);

  await kafka.broker.outage(async () => {
    expect(await statusesOf(isAlive)).toEqual([200]);
    expect(await world.metric('kafka_consumer_up')).toBe(0);
    world.sim.faults.clear();
  });
  expect((await isAlive()).status).toBe(200);
  const later = await send(deaths(2));
  await caughtUp();
  expect(await stored()).toEqual(idsOf(waiting, later));
}, 150_000);

// The broker sends a segment's bytes unchecked, so damage to the file reaches the consumer.
test.each([
  // A batch that seems to go on past the end of the file is never served, and nobody reports an error.
  ['a partition is held but not read', (batch: Buffer) => batch.writeInt32BE(batch.length, 8), false],
  ['the consumer keeps crashing', (batch: Buffer) => batch.fill(0xff, 61), true],
])('isAlive fails while %s, and recovers with it', async (_, damage, crashes) => {
  const { world, topic, deaths, send, caughtUp, stored, isAlive } = await kafka.scene({ env });
  const records = await send(deaths(2), { codec: 'gzip' });
  const file = kafka.broker.firstSegment(topic);
  const [intact, damaged] = [readFileSync(file), readFileSync(file)];
  damage(damaged);
  writeFileSync(file, damaged, { flag: 'r+' });

  await world.startReplica();
  await until(async () => (await isAlive()).status === 503);
  expect(await (await isAlive()).text()).toContain(`${topic}/0 has records waiting`);
  expect(world.logs().includes('Crash')).toBe(crashes);

  writeFileSync(file, intact, { flag: 'r+' });
  await caughtUp();
  await until(async () => (await isAlive()).ok);
  expect(await stored()).toEqual(idsOf(records));
});
