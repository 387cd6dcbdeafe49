import { randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, LOOPBACK_ADDRESS } from '../../../src/local/ports';
import { startServerProcess } from '../../../src/local/process';
import { frozen } from '../../support/frozen';
import { type Certificates, makeCertificates } from './certificates';
import { ensureJars, jvm, run } from './java';

/** TLS has a certificate that names its address, and MISNAMED one that does not. Both demand the client's. */
const tlsSettings = ({ path }: Certificates) => ({
  'ssl.client.auth': 'required',
  'ssl.keystore.type': 'PEM',
  'ssl.truststore.type': 'PEM',
  'ssl.truststore.location': path('ca.crt'),
  'listener.name.tls.ssl.keystore.location': path('broker.pem'),
  'listener.name.misnamed.ssl.keystore.location': path('misnamed.pem'),
});

/** What makes tests quick and strict. A test of `dev` does without, since a lowered limit hides faults. */
const TUNED = {
  'auto.create.topics.enable': false,
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.num.partitions': 1,
  'group.initial.rebalance.delay.ms': 0,
  'log.cleaner.backoff.ms': 200,
};

const newCluster = async () => ({
  id: randomBytes(16).toString('base64url'),
  controller: `${LOOPBACK_ADDRESS}:${await freePort()}`,
});

interface BrokerOptions {
  tls?: boolean;
  tuning?: object;
  more?: object;
}

/** Brokers with ids from 1, in that order. The first is also the only controller, so a test must leave it running. */
export async function startCluster(size: number, options?: BrokerOptions) {
  const cluster = await newCluster();
  await ensureJars();
  return Promise.all(Array.from({ length: size }, (_, i) => startNode(cluster, i + 1, options)));
}

/** Apache Kafka as one KRaft node. */
export const startBroker = async (options?: BrokerOptions) => (await startCluster(1, options))[0];

async function startNode(
  cluster: Awaited<ReturnType<typeof newCluster>>,
  id: number,
  { tls = false, tuning = TUNED, more = {} }: BrokerOptions = {},
) {
  const folder = mkdtempSync(join(tmpdir(), 'hendelsesflyt-kafka-'));
  const certificates = tls ? await makeCertificates(folder) : undefined;
  const addresses: Record<string, string> = id === 1 ? { CONTROLLER: cluster.controller } : {};
  for (const name of ['PLAINTEXT', ...(tls ? ['TLS', 'MISNAMED'] : [])]) {
    addresses[name] = `${LOOPBACK_ADDRESS}:${await freePort()}`;
  }
  const settings = {
    'process.roles': id === 1 ? 'broker,controller' : 'broker',
    'node.id': id,
    'controller.quorum.voters': `1@${cluster.controller}`,
    'controller.listener.names': 'CONTROLLER',
    listeners: Object.entries(addresses).map(([name, address]) => `${name}://${address}`),
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,TLS:SSL,MISNAMED:SSL',
    'log.dirs': join(folder, 'data'),
    // With the default of 3, a single node never gets a group coordinator.
    'offsets.topic.replication.factor': 1,
    'transaction.state.log.replication.factor': 1,
    'transaction.state.log.min.isr': 1,
    // The default does not fit the small heap.
    'log.cleaner.dedupe.buffer.size': 4_000_000,
    ...tuning,
    ...more,
    ...(certificates && tlsSettings(certificates)),
  };
  const file = join(folder, 'server.properties');
  const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
  writeFileSync(file, lines.join(''));

  await run('java', jvm(128, 'kafka.tools.StorageTool', 'format', `--cluster-id=${cluster.id}`, '-c', file));
  const start = () =>
    startServerProcess({
      name: 'Apache Kafka',
      command: ['java', ...jvm(400, 'kafka.Kafka', file)],
      stopSignal: 'KILL',
      isReady: (output) => output.includes('Kafka Server started'),
    });
  let server = await start();

  return {
    addresses,
    certificates: certificates!,
    /** The file that holds a partition's oldest records. */
    firstSegment: (topic: string, partition = 0) =>
      join(folder, 'data', `${topic}-${partition}`, `${'0'.repeat(20)}.log`),
    /** Kills the broker, runs `meanwhile`, and starts it again on the same data. */
    async outage(meanwhile: () => Promise<unknown>) {
      await server.stop();
      try {
        await meanwhile();
      } finally {
        server = await start();
      }
    },
    frozen: (meanwhile: () => Promise<unknown>) => frozen(server.pid!, meanwhile),
    async stop() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
