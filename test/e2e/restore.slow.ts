import { backUp } from '../support/database';
import { journalpostEvent, oppgaverOf } from '../support/journalposter';
import { change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeAll(
  async () =>
    void (world = await startWorld({ env: { FLOWS: 'abonnent,arbeidsflyt', FORSINKELSE: 'PT1H' } })),
);
afterAll(() => world.stop());

const force = async (id: string) => {
  await rowWhere(world, id);
  await world.drift(`/hendelser/${id}/kjoer-naa`, {});
  return utfallOf(world, id);
};
const committed = () =>
  until(async () => {
    const lags = Object.values<{ lag: { lag: number }[] }>((await world.drift('/oversikt')).body).map(
      ({ lag }) => lag,
    );
    return lags.every((flow) => flow.length > 0 && flow.every(({ lag }) => lag === 0));
  });

test('a restart and a rebalance are not taken for a restore', async () => {
  await rowWhere(world, (await world.sim.leesah.publish(death(world.sim).event))[0]);
  await world.replicas[0].stop();
  await world.startReplica();
  await rowWhere(world, (await world.sim.leesah.publish(death(world.sim).event))[0]);
  await committed();
  expect(await world.metric('rewound_timestamp_seconds')).toBe(0);
});

test.each(['stopped', 'running'])(
  'after a restore with the service %s, both flows read again what was lost',
  async (state) => {
    const { sim } = world;
    const restore = await backUp(world.settings.DB_URL!);
    const wrong = death(sim);
    await sim.leesah.publish(wrong.event);
    expect(await force(wrong.id)).toBe('SENDT');
    const ten = await sim.leesah.publish(...Array.from({ length: 10 }, () => death(sim).event));
    const post = `JOARK-70000000${state.length}${state === 'stopped' ? 1 : 2}`;
    await sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [
      { value: JSON.stringify(journalpostEvent(sim, post)) },
    ]);
    const tracked = () =>
      until(
        async () => (await world.sql('SELECT FROM oppgave WHERE journalpost_id = $1', [post])).length > 0,
      );
    await tracked();
    for (const id of ten) await rowWhere(world, id);
    await committed();

    if (state === 'stopped') await world.replicas.at(-1)!.stop();
    const restored = new Date();
    await restore();
    if (state === 'stopped') await world.startReplica();
    for (const id of [wrong.id, ...ten]) await rowWhere(world, id);
    await until(async () => (await world.sql('SELECT FROM flyt_state WHERE paused')).length === 2);
    for (const flyt of ['abonnent', 'arbeidsflyt'])
      await until(async () => (await world.drift(`/flyter/${flyt}/fortsett`, {})).status === 200);
    await tracked();
    expect(oppgaverOf(sim, post)).toHaveLength(1);

    wrong.person.doedsfall = [];
    expect(await force((await sim.leesah.publish(change(wrong.event, 'ANNULLERT')))[0])).toBe('SENDT');
    const { abonnent, arbeidsflyt } = (await world.drift('/oversikt')).body;
    expect([abonnent, arbeidsflyt].map(({ spoltTilbake }) => new Date(spoltTilbake) > restored)).toEqual([
      true,
      true,
    ]);
  },
);
