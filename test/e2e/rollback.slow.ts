import { death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld } from '../support/world';

test('after a rollback past a new type, its events can be looked at, and go on when the type is back', async () => {
  const world = await startWorld({ env: { FORSINKELSE: 'P7D' } });
  try {
    const [sent, held] = await world.sim.leesah.publish(death(world.sim).event, death(world.sim).event);
    const runNow = (id: string) => world.drift(`/hendelser/${id}/kjoer-naa`, {});
    for (const id of [sent, held]) await rowWhere(world, id);
    await runNow(sent);
    await utfallOf(world, sent);

    await world.sql("UPDATE inngaaende_hendelse SET type = 'NEWER'");
    await runNow(held);
    const problem = await until(async () =>
      (await world.drift('/oversikt')).body.abonnent.problemer.find(({ slag }) => slag === 'CallsFailing'),
    );
    expect(JSON.stringify(problem)).toMatch(/UNKNOWN_TYPE.*NEWER.*rolled back/);
    for (const path of ['', `/${sent}`, `/${held}`, `/${sent}/innhold`, `/${held}/innhold`])
      expect([path, (await world.drift(`/hendelser${path}`)).status]).toEqual([path, 200]);
    expect((await world.drift(`/hendelser/${sent}/innhold`)).body.sendt).toHaveLength(1);

    await world.sql("UPDATE inngaaende_hendelse SET type = 'DOED'");
    await runNow(held);
    expect(await utfallOf(world, held)).toBe('SENDT');

    // A record that the older release passed over has no row. A new consumer group reads it, and repeats nothing.
    const [passedOver] = await world.sim.leesah.publish(death(world.sim).event);
    await rowWhere(world, passedOver);
    await world.replicas[0].stop();
    await world.sql('DELETE FROM inngaaende_hendelse WHERE hendelse_id = $1', [passedOver]);
    await world.startReplica({
      KAFKA_GROUP_ID: `${world.settings.KAFKA_GROUP_ID}-2`,
      KAFKA_START: 'earliest',
    });
    await rowWhere(world, passedOver);
    await runNow(passedOver);
    expect(await utfallOf(world, passedOver)).toBe('SENDT');
    expect(world.sim.faults.calls.filter(({ url }) => url.endsWith('motta'))).toHaveLength(3);
  } finally {
    await world.stop();
  }
});
