import type { Admin } from 'kafkajs';
import { kafkaClient } from '../../../src/kafka/client';
import { uniqueName } from '../../support/database';
import { death } from '../../support/personhendelser';
import { sharedStack } from '../../support/stack';
import { until } from '../../support/until';
import { startWorld, type World } from '../../support/world';
import { startCluster } from './broker';
import { DOWNLOAD_TIMEOUT_MS } from './java';
import { type SendOptions, startWriter, type Written } from './writer';

interface SceneOptions {
  env?: Record<string, string | undefined>;
  /** The address of a Temporal of the test's own. */
  temporal?: string;
  partitions?: number;
  /** The ids of the brokers that hold each partition, with its leader first. */
  replicas?: number[];
  topicConfig?: Record<string, string>;
}

export const idsOf = (...records: { hendelseId: string }[][]) =>
  records
    .flat()
    .map(({ hendelseId }) => hendelseId)
    .sort();

/** Gives the test file brokers of its own, and each test a world on them. The test's own clients begin at the first. */
export function useApacheKafka(options?: Parameters<typeof startCluster>[1], size = 1) {
  let brokers: Awaited<ReturnType<typeof startCluster>> = [];
  let broker: (typeof brokers)[number];
  let writer: ReturnType<typeof startWriter>;
  const worlds: World[] = [];

  beforeAll(async () => {
    brokers = await startCluster(size, options);
    [broker] = brokers;
    writer = startWriter(broker.addresses.PLAINTEXT);
  }, DOWNLOAD_TIMEOUT_MS);
  afterEach(() => Promise.all(worlds.splice(0).map((world) => world.stop())));
  afterAll(() => Promise.all([writer?.stop(), ...brokers.map(({ stop }) => stop())]));

  /** On a new connection each time, since the broker may have been restarted. */
  async function admin<T>(use: (client: Admin) => Promise<T>) {
    const client = kafkaClient({ brokers: [broker.addresses.PLAINTEXT] }).admin();
    await client.connect();
    return use(client).finally(() => client.disconnect());
  }

  /** A new topic and a world that reads it, with no replica yet. Events are held, since intake is what is tested. */
  async function scene({
    env,
    temporal = sharedStack().temporal,
    partitions = 1,
    replicas = [1],
    topicConfig = {},
  }: SceneOptions = {}) {
    const topic = `${uniqueName()}.leesah`;
    const configEntries = Object.entries(topicConfig).map(([name, value]) => ({ name, value }));
    const create = (name: string, numPartitions = partitions) =>
      admin(async (client) => {
        const replicaAssignment = Array.from({ length: numPartitions }, (_, partition) => ({
          partition,
          replicas,
        }));
        const topics = [{ topic: name, replicaAssignment, configEntries }];
        await until(() => client.createTopics({ topics, waitForLeaders: false }));
        await until(() => client.fetchTopicOffsets(name));
      });
    await create(topic);
    const world = await startWorld({
      stack: { ...sharedStack(), temporal, kafka: broker.addresses.PLAINTEXT },
      env: { TOPIC_LEESAH: topic, FORSINKELSE: 'PT1H', KAFKA_SESSION_TIMEOUT: 'PT6S', ...env },
      replicas: 0,
    });
    worlds.push(world);
    const { sim, settings } = world;
    if (env?.FLOWS?.includes('arbeidsflyt')) {
      const names = ['JOURNALPOST', 'OPPGAVE_HENDELSE', 'OPPGAVE_OPPRETTET', 'OPPGAVE_ENDRET'];
      for (const name of names) await create(settings[`TOPIC_${name}`]!);
    }
    const groupId = `${world.settings.KAFKA_GROUP_ID}-abonnent`;

    const byPartition = (found: { partition: number; offset: string }[]) =>
      found.sort((a, b) => a.partition - b.partition).map(({ offset }) => Number(offset));
    const committed = () =>
      admin(async (client) =>
        byPartition((await client.fetchOffsets({ groupId, topics: [topic] }))[0].partitions),
      );
    const ends = () => admin(async (client) => byPartition(await client.fetchTopicOffsets(topic)));
    const deaths = (count: number) =>
      Array.from({ length: count }, () => sim.leesah.encode(death(sim).event));
    const other = () => sim.leesah.encode({ opplysningstype: 'NAVN_V1', personidenter: [] });

    return {
      world,
      topic,
      groupId,
      committed,
      ends,
      /** Drops the first partition's records before this offset, as retention does. */
      drop: (offset: number) =>
        admin(async (client) => {
          // kafkajs does not look the topic up by itself.
          await client.fetchTopicOffsets(topic);
          await client.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset: String(offset) }] });
        }),
      async makeTopicAnew(numPartitions?: number) {
        await admin((client) => client.deleteTopics({ topics: [topic] }));
        await create(topic, numPartitions);
      },
      deaths,
      /** A long run of records as Leesah has them: one in a hundred is kept. */
      traffic(count: number) {
        const kept = deaths(count / 100);
        return { kept, all: kept.flatMap((record) => [...Array.from({ length: 99 }, other), record]) };
      },
      async send<T extends Written>(records: T[], sendOptions?: SendOptions) {
        await writer.send(topic, records, sendOptions);
        return records;
      },
      /** Waits until the group has committed all that there is. */
      caughtUp: () => until(async () => expect(await committed()).toEqual(await ends()) ?? true, 40_000),
      stored: async () =>
        idsOf(await world.sql('SELECT hendelse_id AS "hendelseId" FROM inngaaende_hendelse')),
      isAlive: () => fetch(`${world.url()}/internal/health/isAlive`),
      joins: () => world.logs().split('Joined the consumer group').length - 1,
    };
  }

  return {
    scene,
    admin,
    get broker() {
      return broker;
    },
    get brokers() {
      return brokers;
    },
    get writer() {
      return writer;
    },
  };
}
