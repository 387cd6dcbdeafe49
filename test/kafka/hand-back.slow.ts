import { rm } from 'node:fs/promises';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { scratchFolder } from '../support/stack';
import { until } from '../support/until';
import { jvm, QUIET, run } from './support/java';
import { useApacheKafka } from './support/scene';

const kafka = useApacheKafka();
const folder = scratchFolder();
afterAll(() => rm(folder, { recursive: true }));

/** Runs a script in a shell that has Kafka's own offset tool. */
function inShell(script: string) {
  const tool = jvm(128, QUIET, 'org.apache.kafka.tools.consumer.group.ConsumerGroupCommand').map(
    (word) => `'${word}'`,
  );
  return run('bash', ['-c', `kafka-consumer-groups.sh() { java ${tool.join(' ')} "$@"; }\n${script}`], {
    cwd: folder,
  });
}

test('the printed command puts bidrag-arbeidsflyt at the first record that has not been handled', async () => {
  const { world } = await kafka.scene({ env: { FLOWS: 'arbeidsflyt', KAFKA_MAX_RETRY: '0' } });
  const { sim, settings } = world;
  const topic = settings.TOPIC_JOURNALPOST!;
  const tell = (id: string) =>
    sim.producer.send(topic, [{ value: JSON.stringify(journalpostEvent(sim, id)) }]);
  const handBack = (...args: string[]) => world.command(['hand-back-arbeidsflyt', ...args]);
  const refusal = async (...args: string[]) => {
    const { code, stdout, output } = await handBack(...args);
    expect([code, stdout]).toEqual([1, '']);
    return output;
  };
  const overview = async () => (await world.drift('/oversikt')).body.arbeidsflyt;
  const handled = (id: string) =>
    until(async () => openJfr(sim, id).length === 1 && (await overview()).uferdige === 0);
  const oldOffset = () =>
    kafka.admin(
      async (admin) =>
        (await admin.fetchOffsets({ groupId: 'bidrag-arbeidsflyt', topics: [topic] }))[0].partitions[0]
          .offset,
    );

  await world.startReplica();
  await tell('BID-1');
  await handled('BID-1');
  await sim.producer.send(topic, [{ value: 'unreadable' }]);
  await tell('BID-2');
  await handled('BID-2');
  expect(await refusal()).toContain('NOT_PAUSED');
  await world.drift('/flyter/arbeidsflyt/pause', {});
  await tell('BID-3');
  await until(
    async () =>
      (await world.sql('SELECT FROM kafka_posisjon WHERE topic_name = $1 AND neste_offset = 4', [topic]))
        .length,
  );

  expect(await refusal()).toContain(`${topic}/0: offset 1 waits for dead letter 1, and 1 from there on`);
  expect(await refusal('--group', 'a b')).toContain('BAD_GROUP');
  await inShell((await handBack('--repeat')).stdout);
  expect(await oldOffset()).toBe('1');

  await world.sql('DELETE FROM dead_letter_kafka');
  await inShell((await handBack()).stdout);
  expect(await oldOffset()).toBe('3');

  // The tool itself exits with 0 when it refuses a group that has a member, as our own has.
  const busy = await handBack('--group', `${settings.KAFKA_GROUP_ID}-arbeidsflyt`);
  await expect(inShell(busy.stdout)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('inactive'),
  });
}, 150_000);
