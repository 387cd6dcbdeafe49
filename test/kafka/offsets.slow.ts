import { freePort, LOOPBACK_ADDRESS } from '../../src/local/ports';
import { callsTo, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { idsOf, useApacheKafka } from './support/scene';

const kafka = useApacheKafka();
const hoursAgo = (hours: number) => Date.now() - hours * 3_600_000;

test('it joins, delivers and commits, and after a restart reads only what is new', async () => {
  const { world, deaths, send, committed, caughtUp } = await kafka.scene({
    partitions: 2,
    env: { FORSINKELSE: 'PT0S' },
  });
  const replica = await world.startReplica();
  const early = [...(await send(deaths(2))), ...(await send(deaths(1), { partition: 1 }))];
  for (const id of idsOf(early)) expect(await utfallOf(world, id)).toBe('SENDT');
  expect(await replica.stop()).toBe(0);
  expect(await committed()).toEqual([2, 1]);

  const [late] = await send(deaths(1));
  await world.startReplica();
  expect(await utfallOf(world, late.hendelseId)).toBe('SENDT');
  await caughtUp();
  expect(await world.metric('kafka_records_total')).toBe(1);
});

test('two replicas share the partitions, and one takes over when the other is killed', async () => {
  const { world, groupId, deaths, send, caughtUp, stored } = await kafka.scene({ partitions: 2 });
  const [first] = await Promise.all([world.startReplica(), world.startReplica()]);
  await until(async () => {
    const [{ state, members }] = (await kafka.admin((admin) => admin.describeGroups([groupId]))).groups;
    return state === 'Stable' && members.length === 2;
  });
  const onePerPartition = async () => [
    ...(await send(deaths(1))),
    ...(await send(deaths(1), { partition: 1 })),
  ];
  const shared = await onePerPartition();
  await caughtUp();
  expect(await world.metric('kafka_records_total')).toBe(1);

  await first.stop('SIGKILL');
  const inherited = await onePerPartition();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(shared, inherited));
  expect(await world.metric('kafka_records_total')).toBe(3);
});

test('a stop in the middle of a batch commits what was stored, and the rest is read after it', async () => {
  const { world, traffic, send, committed, caughtUp, stored } = await kafka.scene();
  const { all, kept } = traffic(1000);
  await send(all);
  // The first records wait for their schema, so the signal finds the batch begun.
  world.sim.faults.set('registry', { delayMs: 3000, times: 1 });
  const replica = await world.spawnReplica();
  await until(() => callsTo(world.sim, 'registry').length > 0);
  expect(await replica.stop()).toBe(0);

  const [offset] = await committed();
  expect(offset).toBeGreaterThan(0);
  expect(offset).toBeLessThan(1000);
  expect(await stored()).toEqual(idsOf(kept.slice(0, offset / 100)));
  await world.startReplica();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(kept));
});

test('KAFKA_START as an instant begins each partition there, and yields to a committed offset', async () => {
  const { world, deaths, send, caughtUp, stored } = await kafka.scene({ partitions: 3 });
  const instant = hoursAgo(2);
  await send(deaths(2), { timestamp: instant - 1 });
  const wanted = await send(deaths(2), { timestamp: instant });
  await send(deaths(2), { timestamp: instant - 1, partition: 1 });
  const replica = await world.startReplica({ KAFKA_START: new Date(instant).toISOString() });
  await caughtUp();
  expect(await stored()).toEqual(idsOf(wanted));
  await replica.stop();

  const meanwhile = await send(deaths(1), { timestamp: hoursAgo(1), partition: 2 });
  await world.startReplica({ KAFKA_START: new Date().toISOString() });
  await caughtUp();
  expect(await stored()).toEqual(idsOf(wanted, meanwhile));
});

describe('KAFKA_START=latest', () => {
  const env = { KAFKA_START: 'latest' };

  test('skips what was there, but not what comes while the service is down', async () => {
    const { world, deaths, send, caughtUp, stored } = await kafka.scene({ env, partitions: 2 });
    await send(deaths(2));
    const replica = await world.startReplica();
    await caughtUp();
    await replica.stop('SIGKILL');

    // With a producer's clock that is behind, only a committed start can tell that these are new.
    const timestamp = hoursAgo(1);
    const meanwhile = [
      await send(deaths(1), { timestamp }),
      await send(deaths(1), { timestamp, partition: 1 }),
    ];
    await world.startReplica();
    await caughtUp();
    expect(await stored()).toEqual(idsOf(...meanwhile));
  });

  test.each(['running', 'stopped'])(
    'a topic that is made anew with the service %s is read from its beginning',
    async (state) => {
      const { world, deaths, send, caughtUp, stored, makeTopicAnew } = await kafka.scene({ env });
      await send(deaths(10));
      const replica = await world.startReplica();
      const before = await send(deaths(2));
      await caughtUp();
      if (state === 'stopped') await replica.stop();

      await makeTopicAnew();
      const after = await send(deaths(15));
      if (state === 'stopped') await world.startReplica();
      await until(async () => expect(await stored()).toEqual(idsOf(before, after)) ?? true, 40_000);
      expect(await world.metric('rewound_timestamp_seconds')).toBe(0);
    },
  );

  test('counts from the first start, also when that never reached the broker', async () => {
    const { world, deaths, send, caughtUp, stored } = await kafka.scene({ env });
    await send(deaths(2));
    const replica = await world.spawnReplica({ KAFKA_BROKERS: `${LOOPBACK_ADDRESS}:${await freePort()}` });
    await until(async () => (await world.sql('SELECT FROM flyt')).length > 0);
    expect(await replica.stop()).toBe(0);

    const meanwhile = await send(deaths(2));
    await world.startReplica();
    await caughtUp();
    expect(await stored()).toEqual(idsOf(meanwhile));
  });
});

test('an offset below or above the range resets to the oldest record, even with KAFKA_START=latest', async () => {
  const { world, topic, groupId, deaths, send, caughtUp, stored } = await kafka.scene({
    env: { KAFKA_START: 'latest' },
    partitions: 2,
  });
  const trimmed = await send(deaths(5));
  const short = await send(deaths(2), { partition: 1 });
  await kafka.admin(async (admin) => {
    const partitions = [
      { partition: 0, offset: '1' },
      { partition: 1, offset: '50' },
    ];
    await admin.setOffsets({ groupId, topic, partitions });
    await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: '3' }] });
  });

  await world.startReplica();
  await caughtUp();
  expect(await stored()).toEqual(idsOf(trimmed.slice(3), short));
});
