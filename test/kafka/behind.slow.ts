import { freePort } from '../../src/local/ports';
import { startLocalTemporal } from '../../src/local/temporal';
import { frozen } from '../support/frozen';
import { until } from '../support/until';
import { useApacheKafka } from './support/scene';

const kafka = useApacheKafka();

const PROMISED_MS = 30_000;

let temporal: Awaited<ReturnType<typeof startLocalTemporal>>;
beforeAll(async () => void (temporal = await startLocalTemporal({ port: await freePort() })));
afterAll(() => temporal.stop());

/** Two replicas with the default session time-out. Only one of them holds the partition. */
async function twoReplicas() {
  const scene = await kafka.scene({ temporal: temporal.address, env: { KAFKA_SESSION_TIMEOUT: undefined } });
  const { world, groupId } = scene;
  const replicas = await Promise.all([world.startReplica(), world.startReplica()]);
  const headers = { Authorization: `Bearer ${await world.sim.entra.driftToken()}` };
  const problems = (asked = replicas) =>
    Promise.all(
      asked.map(
        async ({ url }) =>
          (await (await fetch(`${url}/api/drift/oversikt`, { headers })).json()).abonnent.problemer,
      ),
    );
  const allIsWell = () => until(async () => expect(await problems()).toEqual([[], []]) ?? true);
  await until(async () => {
    const [{ state, members }] = (await kafka.admin((admin) => admin.describeGroups([groupId]))).groups;
    return state === 'Stable' && members.length === 2;
  });
  await allIsWell();

  const shows = (code: string, asked = replicas) =>
    until(async () => {
      const problem = expect.objectContaining({
        slag: 'IntakeBehind',
        aarsak: expect.stringMatching(`^${code}`),
      });
      expect(await problems(asked)).toEqual(asked.map(() => expect.arrayContaining([problem])));
      return true;
    }, PROMISED_MS);
  return { ...scene, replicas, shows, allIsWell };
}

test('every replica tells of a registry that is down or hangs, and of a Temporal that is frozen', async () => {
  const { world, deaths, send, shows, allIsWell } = await twoReplicas();
  world.sim.faults.set('registry', { delayMs: 60_000 });
  await send(deaths(2));
  await shows('REGISTRY_TIMEOUT');
  world.sim.faults.set('registry', { status: 503 });
  await shows('REGISTRY_HTTP_503');
  world.sim.faults.clear();
  await allIsWell();

  await frozen(temporal.pid, async () => {
    await send(deaths(1));
    await shows('TEMPORAL_FAILED');
  });
  await allIsWell();
}, 180_000);

test('every replica tells of a Kafka that is frozen, and one tells of the other being frozen', async () => {
  const { deaths, send, caughtUp, replicas, shows, allIsWell } = await twoReplicas();
  await kafka.broker.frozen(() => shows('KAFKA_TIMEOUT'));
  await allIsWell();
  await send(deaths(1));
  await caughtUp();

  const holds = ({ output }) =>
    output.split('Joined the consumer group').at(-2).split('\n').at(-1).includes('[0]');
  const [holder, other] = [replicas.find(holds)!, replicas.find((replica) => !holds(replica))!];
  await frozen(holder.pid, async () => {
    await send(deaths(1));
    await shows('KAFKA_NOT_READ', [other]);
  });
  await allIsWell();
}, 180_000);
