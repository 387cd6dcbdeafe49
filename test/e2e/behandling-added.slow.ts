import { behandlingEvent, FORDELING, linje, openFor } from '../support/behandlinger';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const soknader = [50_000_001, 50_000_002];
const HANDED_OVER = { tildeltEnhetsnr: '4812', tilordnetRessurs: 'Z990003' };

let world: World;
beforeAll(async () => {
  world = await startWorld({ soknader: true, replicas: 0, env: { FLOWS: 'arbeidsflyt' } });
});
afterAll(() => world.stop());

const waiting = () => world.sql("SELECT mottaker, melding FROM innboks WHERE status <> 'FERDIG'");

test("the old application's hand-over stands, if it is made in the pause that adds the topic, though a second pause follows", async () => {
  const { sim } = world;
  const without = await world.startReplica({ TOPIC_BEHANDLING: undefined });
  await world.drift('/flyter/arbeidsflyt/pause', {});
  await without.stop('SIGTERM');
  await world.startReplica();
  await world.drift('/flyter/arbeidsflyt/pause', {});

  const event = behandlingEvent(sim, soknader[0], {
    behandlingsid: 7001,
    barn: soknader.map((n) => linje(n)),
  });
  sim.state.soknader.behandlinger[7001] = FORDELING;
  await sim.producer.send(world.settings.TOPIC_BEHANDLING!, [{ partition: 0, value: JSON.stringify(event) }]);
  for (const n of soknader) {
    const { id } = await sim.oppgaver.create({
      oppgavetype: 'BEH_SAK',
      saksreferanse: String(n),
      tildeltEnhetsnr: '4806',
      metadata: { SOKNAD_ID: String(n), BEHANDLING_ID: '7001' },
    });
    await sim.oppgaver.change(id, HANDED_OVER, 'bidrag-arbeidsflyt');
    await until(async () =>
      (await waiting()).some(
        ({ mottaker, melding }) =>
          mottaker === 'behandling-7001' && melding.oppgaveId === id && melding.sett.versjon === 2,
      ),
    );
  }

  await world.drift('/flyter/arbeidsflyt/fortsett', {});
  await until(async () => (await waiting()).length === 0);
  expect(soknader.flatMap((n) => openFor(sim, n))).toMatchObject([HANDED_OVER, HANDED_OVER]);
});
