import { until } from '../support/until';
import { idsOf, useApacheKafka } from './support/scene';

// A follower is elected as soon as it is back, and not within five minutes.
const kafka = useApacheKafka({ more: { 'unclean.leader.election.interval.ms': 500 } }, 3);

const PROMISED_MS = 90_000;
const GROUP_OFFSETS = '__consumer_offsets';

// Broker 2 coordinates every group until it fails.
beforeAll(() =>
  kafka.admin(async (admin) => {
    const topics = [{ topic: GROUP_OFFSETS, replicaAssignment: [{ partition: 0, replicas: [2, 1, 3] }] }];
    await until(() => admin.createTopics({ topics, waitForLeaders: false }));
  }),
);

const partitionsOf = (topic: string) =>
  kafka.admin(async (admin) => (await admin.fetchTopicMetadata({ topics: [topic] })).topics[0].partitions);
const ledBy = (id: number, ...topics: string[]) =>
  until(async () =>
    (await Promise.all(topics.map(partitionsOf))).flat().every(({ leader }) => leader === id),
  );

test('intake goes on when a broker freezes, and the page names that broker meanwhile', async () => {
  const [first, failing, third] = kafka.brokers.map(({ addresses }) => addresses.PLAINTEXT);
  // The worst case: it is the first in the list, the leader and the group's coordinator.
  const { world, topic, deaths, send, caughtUp, stored } = await kafka.scene({
    replicas: [2, 3, 1],
    env: { KAFKA_BROKERS: [failing, first, third].join(), KAFKA_SESSION_TIMEOUT: undefined },
  });
  await world.startReplica();
  const before = await send(deaths(1));
  await caughtUp();
  await ledBy(2, topic, GROUP_OFFSETS);

  await kafka.brokers[1].frozen(async () => {
    const later = deaths(2);
    const causes = new Set<string>();
    const goesOn = until(async () => {
      const { problemer } = (await world.drift('/oversikt')).body.abonnent;
      for (const { aarsak } of problemer) causes.add(aarsak);
      return (await stored()).length === 3;
    }, PROMISED_MS);
    await Promise.all([goesOn, ledBy(3, topic).then(() => send(later))]);

    expect(await stored()).toEqual(idsOf(before, later));
    expect([...causes]).toContainEqual(expect.stringMatching(`^KAFKA_TIMEOUT: .*${failing}`));
    expect([...causes].join()).not.toMatch(/TOPIC_|CERTIFICATE|KAFKA_NOT_READ/);
    await until(async () => (await world.drift('/oversikt')).body.abonnent.problemer.length === 0);
  });
}, 240_000);

test('records that take the offsets of those that an unclean election cut are read', async () => {
  const options = {
    partitions: 3,
    replicas: [3, 2],
    topicConfig: { 'unclean.leader.election.enable': 'true' },
  };
  const scenes = [await kafka.scene(options), await kafka.scene(options)];
  const [running, stopped] = scenes;
  const topics = scenes.map(({ topic }) => topic);
  const sent = new Map(scenes.map((scene) => [scene, [] as { hendelseId: string }[]]));
  async function sendToEach(counts: number[], timestamp?: number) {
    for (const [scene, records] of sent) {
      for (const [partition, count] of counts.entries()) {
        records.push(...(await scene.send(scene.deaths(count), { partition, timestamp })));
      }
    }
  }
  const allAreRead = () =>
    until(async () => {
      for (const [scene, records] of sent) expect(await scene.stored()).toEqual(idsOf(records));
      return true;
    }, PROMISED_MS);
  const inSync = (count: number) =>
    until(async () =>
      (await Promise.all(topics.map(partitionsOf))).flat().every(({ isr }) => isr.length === count),
    );

  await inSync(2);
  await sendToEach([5, 5, 5], Date.now() - 3 * 3_600_000);
  await kafka.brokers[1].outage(async () => {
    await inSync(1);
    await sendToEach([3, 3, 3]);
    const [, replica] = await Promise.all(scenes.map(({ world }) => world.startReplica()));
    await allAreRead();
    await Promise.all(scenes.map(({ caughtUp }) => caughtUp()));
    await replica.stop();
    await kafka.brokers[2].stop();
  });
  await ledBy(2, ...topics);
  // One partition is now shorter than it was, one is as long, and one is longer.
  await sendToEach([1, 3, 5]);
  await stopped.world.startReplica();

  await allAreRead();
  await Promise.all(scenes.map(({ caughtUp }) => caughtUp()));
  for (const { world } of scenes) {
    expect((await world.drift('/oversikt')).body.abonnent).toMatchObject({ pauset: false, tapt: 0 });
  }
  // The old records were not read again, as they would be from a new topic.
  expect(await stopped.world.metric('kafka_records_total')).toBe(1 + 3 + 5);
  expect(await running.world.metric('intake_total{type="DOED",result="duplicate"')).toBeLessThan(5);
}, 300_000);
