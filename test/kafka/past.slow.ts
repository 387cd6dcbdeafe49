import { readFileSync, writeFileSync } from 'node:fs';
import { until } from '../support/until';
import type { World } from '../support/world';
import { idsOf, useApacheKafka } from './support/scene';

const kafka = useApacheKafka();

const lost = async (world: World) =>
  (await world.drift('/oversikt')).body.abonnent.problemer.filter(({ slag }) => slag === 'RecordsLost');

describe("when Kafka has forgotten the group's offsets", () => {
  type Scene = Awaited<ReturnType<typeof kafka.scene>>;

  async function readAndForget({ world, groupId, caughtUp }: Scene) {
    const replica = await world.startReplica();
    await caughtUp();
    await replica.stop();
    await kafka.admin((admin) => until(() => admin.deleteGroups([groupId])));
  }
  async function expectRead({ world, caughtUp }: Scene, records: number) {
    await world.startReplica();
    await caughtUp();
    expect(await world.metric('kafka_records_total')).toBe(records);
    expect((await world.drift('/oversikt')).body.abonnent).toMatchObject({ pauset: false, tapt: 0 });
  }

  test.each<[string, (scene: Scene) => Promise<unknown>]>([
    ['a record', async () => undefined],
    ['a record that has been dropped since', ({ drop }) => drop(3)],
    [
      'a record that 0.2.0 read',
      ({ world }) => world.sql('UPDATE kafka_posisjon SET forrige_avtrykk = NULL'),
    ],
  ])('it goes on from its position, after %s', async (_, meanwhile) => {
    const scene = await kafka.scene();
    await scene.send(scene.deaths(3), { codec: 'zstd' });
    await readAndForget(scene);
    await meanwhile(scene);
    await scene.send(scene.deaths(2));
    await expectRead(scene, 2);
  });

  test.each(['commit', 'abort'] as const)("it goes on after a transaction's %s marker", async (end) => {
    const scene = await kafka.scene();
    await scene.send(scene.deaths(2), { transaction: 'one' });
    await kafka.writer[end]('one');
    await until(async () => (await scene.ends())[0] === 3);
    await readAndForget(scene);
    await scene.send(scene.deaths(1));
    await expectRead(scene, 1);
  });

  test('compaction is neither a new topic nor a loss', async () => {
    const scene = await kafka.scene({
      topicConfig: { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': '0', 'segment.ms': '600000' },
    });
    const keyed = (...keys: string[]) => keys.map((key) => ({ ...scene.deaths(1)[0], key }));
    const timestamp = Date.now() - 3_600_000;
    const [, last] = await scene.send(keyed('a', 'b'), { timestamp });
    await readAndForget(scene);
    await scene.send(keyed('b', 'c', 'c'), { timestamp });
    // This is an hour newer and begins a new segment, which lets the cleaner at the first.
    await scene.send(keyed('d'));
    await until(() => !readFileSync(kafka.broker.firstSegment(scene.topic)).includes(last.hendelseId));
    await expectRead(scene, 3);
  });

  test.each([
    ['shorter', 2, {}],
    ['just as long', 3, {}],
    ['longer', 5, {}],
    ['longer, and nothing had been read from the old one', 5, { KAFKA_START: 'latest' }],
  ])('a topic that is made anew, and is %s, is read from its beginning', async (_, count, env) => {
    const scene = await kafka.scene({ env });
    await scene.send(scene.deaths(3));
    await readAndForget(scene);
    await scene.makeTopicAnew();
    await scene.send(scene.deaths(count));
    await expectRead(scene, count);
  });
});

test.each([
  ['shorter', 1],
  ['longer', 3],
])(
  'a topic that is made anew under a running consumer, and is %s, is read whole however old its records are',
  async (_, half) => {
    // With this time-out the consumer meets the new topic before the next comparison of positions does.
    const { world, deaths, send, caughtUp, stored, makeTopicAnew } = await kafka.scene({
      env: { KAFKA_SESSION_TIMEOUT: 'PT30S' },
    });
    const before = await send(deaths(4));
    await world.startReplica();
    await caughtUp();

    await makeTopicAnew();
    const old = await send(deaths(half), { timestamp: Date.now() - 3_600_000 });
    const recent = await send(deaths(half));
    await caughtUp();
    expect(await stored()).toEqual(idsOf(before, old, recent));
  },
);

// A new leader need not cost the consumer its assignment. The broker serves whatever its file holds.
test('records that are replaced under a running consumer are read before those that follow them', async () => {
  const [scene, other] = [
    await kafka.scene({ env: { KAFKA_SESSION_TIMEOUT: 'PT30S' } }),
    await kafka.scene(),
  ];
  const { world, deaths, send, caughtUp } = scene;
  const cut = await send(deaths(2));
  const replacing = await other.send(deaths(2));
  await world.startReplica();
  await caughtUp();

  const [file, otherFile] = [scene, other].map(({ topic }) => kafka.broker.firstSegment(topic));
  expect(readFileSync(otherFile).length).toBe(readFileSync(file).length);
  writeFileSync(file, readFileSync(otherFile), { flag: 'r+' });
  const following = await send(deaths(1));
  await caughtUp();
  expect(await scene.stored()).toEqual(idsOf(cut, replacing, following));
  expect(await world.metric('kafka_records_total')).toBe(2 + 3);
});

test('records that are dropped unread are counted once, and shown until drift acknowledges them', async () => {
  const { world, topic, drop, deaths, send, caughtUp, stored } = await kafka.scene();
  await send(deaths(2));
  await drop(2);
  await (await world.startReplica()).stop();
  // That was before the group's start.
  expect(await world.sql('SELECT tapt FROM kafka_posisjon')).toEqual([{ tapt: 0 }]);

  const whileDown = await send(deaths(4));
  await drop(5);
  await Promise.all([world.startReplica(), world.startReplica()]);
  await caughtUp();
  expect(await lost(world)).toMatchObject([{ antall: 3, aarsak: expect.stringContaining(topic) }]);

  await world.sql('ALTER TABLE inngaaende_hendelse ADD CONSTRAINT held CHECK (false) NOT VALID');
  await send(deaths(2));
  await until(() => world.logs().includes('the offset is held'));
  await drop(8);
  await until(async () => (await lost(world))[0].antall === 5);
  await world.sql('ALTER TABLE inngaaende_hendelse DROP CONSTRAINT held');
  const later = await send(deaths(1));
  await caughtUp();
  expect(await stored()).toEqual(idsOf(whileDown.slice(3), later));
  expect(await world.metric('records_lost')).toBe(5);

  const acknowledge = (body: object) => world.drift('/flyter/abonnent/kvitter-tap', body);
  const begrunnelse = 'Sendt på nytt';
  expect((await acknowledge({})).status).toBe(400);
  expect((await acknowledge({ begrunnelse, antall: 3 })).status).toBe(409);
  expect(await lost(world)).toMatchObject([{ antall: 5 }]);
  expect((await acknowledge({ begrunnelse })).body).toEqual({ flyt: 'abonnent', antall: 5 });
  expect([await lost(world), await world.metric('records_lost')]).toEqual([[], 0]);
  expect(await world.sql("SELECT begrunnelse FROM audit WHERE request LIKE '%kvitter-tap'")).toEqual([
    { begrunnelse },
  ]);
  expect((await world.drift('/oversikt')).body.abonnent.pauset).toBe(false);
});

test('nothing waits for a partition that a new topic lacks', async () => {
  const { world, send, deaths, caughtUp, makeTopicAnew } = await kafka.scene({ partitions: 2 });
  const replica = await world.startReplica();
  await send(deaths(1), { partition: 1 });
  await caughtUp();
  await replica.stop();
  await world.sql(
    "UPDATE kafka_posisjon SET holdt_av = 'REGISTRY_HTTP_503', leses_igjen_til = 9 WHERE kafka_partition = 1",
  );
  await makeTopicAnew(1);
  await world.startReplica();
  const oversikt = async () => (await world.drift('/oversikt')).body.abonnent;
  await until(async () => (await oversikt()).problemer.length === 0);
  expect((await oversikt()).lesesIgjen).toBe(0);
});
