import { freePort, LOOPBACK_ADDRESS } from '../../src/local/ports';
import { backUp } from '../support/database';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { callsTo, change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import type { World } from '../support/world';
import { useApacheKafka } from './support/scene';

const kafka = useApacheKafka();

const overview = async (world: World, flyt = 'abonnent') => (await world.drift('/oversikt')).body[flyt];
const fortsett = async (world: World, flyt = 'abonnent') =>
  (await world.drift(`/flyter/${flyt}/fortsett`, {})).status;
const continued = (world: World, flyt?: string) => until(async () => (await fortsett(world, flyt)) === 200);
const noticed = (world: World, flyt?: string) =>
  until(async () => {
    const state = await overview(world, flyt);
    return state.problemer.some(({ slag }) => slag === 'DatabaseWentBack') && state;
  });
const stopAll = (world: World) => Promise.all(world.replicas.map((replica) => replica.stop()));
const backUpOf = (world: World) => backUp(world.settings.DB_URL!);
/** Has the event's workflow try its next step at once, and waits until it has stopped for the pause. */
async function expectHeld(world: World, id: string) {
  await until(async () => (await world.drift(`/hendelser/${id}/kjoer-naa`, {})).status === 202);
  expect(await rowWhere(world, id, "venter_paa = 'PAUSE' OR utfall IS NOT NULL")).toMatchObject({
    status: 'MOTTATT',
  });
}

/** Backups that refuse the rows which `condition` matches, so that intake is held there until `release`. */
async function backUpsThatHold(world: World, table: string, condition: string, count = 1) {
  const release = () => world.sql(`ALTER TABLE ${table} DROP CONSTRAINT held`);
  await world.sql(`ALTER TABLE ${table} ADD CONSTRAINT held CHECK (NOT (${condition})) NOT VALID`);
  const restores = await Promise.all(Array.from({ length: count }, () => backUpOf(world)));
  await release();
  return { restores, release };
}

test.each(['stopped', 'running'])(
  'with two replicas %s, a restore lets out neither a discarded death nor an annulled one',
  async (state) => {
    // With one partition, one of the replicas holds none.
    const { world, send, caughtUp } = await kafka.scene({ env: { SWEEP_INTERVAL: 'PT1S' } });
    const { sim } = world;
    const startBoth = () => Promise.all([world.startReplica(), world.startReplica()]);
    await startBoth();
    const [discarded, annulled, valid] = [death(sim), death(sim), death(sim)];
    await send([discarded, annulled, valid].map(({ event }) => sim.leesah.encode(event)));
    await caughtUp();
    const annulment = change(annulled.event, 'ANNULLERT');
    const { restores, release } = await backUpsThatHold(
      world,
      'inngaaende_hendelse',
      `hendelse_id = '${annulment.hendelseId}'`,
    );
    await world.drift(`/hendelser/${discarded.id}/forkast`, { begrunnelse: 'Feil' });
    await send([sim.leesah.encode(annulment)]);
    await caughtUp();

    if (state === 'stopped') await stopAll(world);
    // By now the holds have been served.
    await restores[0]("UPDATE inngaaende_hendelse SET neste_kjoering = now() - interval '1 minute'");
    if (state === 'stopped') await startBoth();
    for (const { id } of [discarded, annulled, valid]) await expectHeld(world, id);
    expect(await noticed(world)).toMatchObject({
      pause: { utfoertAv: 'RESTORE', begrunnelse: expect.stringContaining('behind Kafka') },
      lesesIgjen: 1,
    });
    expect(await fortsett(world)).toBe(409);

    await release();
    await until(async () => (await overview(world)).lesesIgjen === 0);
    await noticed(world);
    expect(callsTo(sim, 'fpsak')).toEqual([]);
    await world.drift(`/hendelser/${discarded.id}/forkast`, { begrunnelse: 'Feil' });
    expect(await fortsett(world)).toBe(200);
    // PDL still shows the annulled death, so nothing but its annulment holds it back.
    await rowWhere(world, annulled.id, "venter_paa = 'ETTERFOELGER'");
    expect(await utfallOf(world, valid.id)).toBe('SENDT');
    expect(Object.keys(sim.state.fpsak)).toEqual([`DØD_${valid.id}`]);

    // The restored database cannot tell that the death was never sent, so the annulment is verified and goes out.
    annulled.person.doedsfall = [];
    expect((await world.drift(`/hendelser/${annulment.hendelseId}/kjoer-naa`, {})).status).toBe(202);
    expect(await utfallOf(world, annulled.id)).toBe('ERSTATTET');
    expect(Object.keys(sim.state.fpsak)).toEqual([`DØD_${valid.id}`, `DØD_${annulment.hendelseId}`]);
    await until(
      async () => expect(await overview(world)).toMatchObject({ pause: null, problemer: [] }) ?? true,
    );
  },
);

test('an activity notices a restore before it acts, without waiting for the next look at Kafka', async () => {
  const { world, deaths, send, caughtUp } = await kafka.scene({ env: { KAFKA_SESSION_TIMEOUT: 'PT30S' } });
  await world.startReplica();
  const [{ hendelseId }] = await send(deaths(1));
  await caughtUp();
  const restore = await backUpOf(world);
  await send(deaths(1));
  await caughtUp();

  await kafka.broker.frozen(async () => {
    await restore();
    await world.temporal.workflow.getHandle(`hendelse-${hendelseId}`).signal('kjoerNaa');
    await rowWhere(world, hendelseId, "siste_feil LIKE 'KAFKA_%'");
    expect(await fortsett(world)).toBe(503);
  });
  await expectHeld(world, hendelseId);
  expect(callsTo(world.sim, 'fpsak')).toEqual([]);
}, 120_000);

test('no other pause, second restore or restart lets it go on before intake is back', async () => {
  const { world, deaths, send, committed, caughtUp } = await kafka.scene();
  await world.startReplica();
  await world.drift('/flyter/abonnent/pause', { begrunnelse: 'Feil fra registeret' });
  const [[first], [second]] = [deaths(1), deaths(1)];
  const held = `hendelse_id = '${second.hendelseId}'`;
  const { restores, release } = await backUpsThatHold(world, 'inngaaende_hendelse', held, 2);
  await world.drift('/flyter/abonnent/fortsett', {});
  await send([first]);
  // It ends in a marker.
  await send([second], { transaction: 'last' });
  await kafka.writer.commit('last');
  await until(async () => (await committed())[0] === 3);

  for (const restore of restores) {
    await stopAll(world);
    await restore();
    await world.startReplica();
    expect((await noticed(world)).pauser).toMatchObject([
      { begrunnelse: 'Feil fra registeret' },
      { utfoertAv: 'RESTORE' },
    ]);
    await until(async () => (await overview(world)).problemer.some(({ slag }) => slag === 'IntakeBehind'));
    expect((await world.drift('/flyter/abonnent/pause', {})).status).toBe(200);
    expect([await fortsett(world), await committed()]).toEqual([409, [3]]);
  }
  for (const SHADOW of ['true', 'false']) {
    await stopAll(world);
    await world.startReplica({ SHADOW });
    expect([(await noticed(world)).pauset, await fortsett(world)]).toEqual([true, 409]);
  }
  await stopAll(world);
  await world.startReplica({ SHADOW: 'true' });

  await release();
  await continued(world);
  await caughtUp();
  // Any other pause ends at once, also with records unread.
  await world.drift('/flyter/abonnent/pause', {});
  await world.sql('ALTER TABLE inngaaende_hendelse ADD CHECK (false) NOT VALID');
  await send(deaths(1));
  await until(async () => (await overview(world)).problemer.some(({ slag }) => slag === 'IntakeBehind'));
  expect(await fortsett(world)).toBe(200);
}, 150_000);

test('what the topic has dropped since the backup is a loss, and does not hold the pause for ever', async () => {
  const { world, drop, deaths, send, caughtUp } = await kafka.scene();
  await world.startReplica();
  const restore = await backUpOf(world);
  await send(deaths(3));
  await caughtUp();
  await stopAll(world);
  await drop(3);
  await restore();
  await world.startReplica();
  expect(await noticed(world)).toMatchObject({ pauset: true, tapt: 3, lesesIgjen: 0 });
  expect(await fortsett(world)).toBe(200);
});

test('a backup from before the topic was made anew has the whole new topic read again', async () => {
  const { world, deaths, send, caughtUp, stored, makeTopicAnew } = await kafka.scene();
  await world.startReplica();
  await send(deaths(2));
  await caughtUp();
  const restore = await backUpOf(world);
  await makeTopicAnew();
  await send(deaths(4));
  await until(async () => (await stored()).length === 6);
  await caughtUp();
  await stopAll(world);
  await restore();
  await world.startReplica();
  await noticed(world);
  await continued(world);
  expect(await stored()).toHaveLength(6);
});

test('a start without Kafka delivers nothing', async () => {
  const { world, deaths, send, caughtUp } = await kafka.scene();
  await world.startReplica();
  const [{ hendelseId }] = await send(deaths(1));
  await caughtUp();
  await stopAll(world);

  await world.startReplica({ KAFKA_BROKERS: `${LOOPBACK_ADDRESS}:${await freePort()}` });
  expect((await world.drift(`/hendelser/${hendelseId}/kjoer-naa`, {})).status).toBe(202);
  const { problemer } = await until(async () => {
    const state = await overview(world);
    return state.problemer.some(({ slag }) => slag === 'IntakeBehind') && state;
  });
  expect(problemer).toContainEqual(
    expect.objectContaining({ slag: 'WorkerDown', aarsak: expect.stringContaining('waiting for Kafka') }),
  );
  expect([await world.metric('worker_up'), callsTo(world.sim, 'fpsak')]).toEqual([0, []]);
  await world.startReplica();
  expect(await utfallOf(world, hendelseId)).toBe('SENDT');
});

test("arbeidsflyt writes nothing from half a post's history, and a backup of its shadow takes over anew", async () => {
  const { world } = await kafka.scene({ env: { FLOWS: 'arbeidsflyt', SHADOW_DELAY: 'PT0S' } });
  const { sim } = world;
  const tell = (id: string, status = 'MOTTATT') =>
    sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [
      { value: JSON.stringify(journalpostEvent(sim, id, { status })) },
    ]);
  const writes = () => callsTo(sim, 'oppgave').filter(({ method }) => method !== 'GET').length;
  await world.startReplica({ SHADOW: 'true' });
  const held = "melding #>> '{fakta,status}' IS NOT DISTINCT FROM 'JOURNALFØRT'";
  const { restores, release } = await backUpsThatHold(world, 'innboks', held);
  await stopAll(world);
  await world.startReplica();
  await continued(world, 'arbeidsflyt');
  await tell('BID-1');
  await until(() => openJfr(sim, 'BID-1').length === 1);
  await tell('BID-1', 'JOURNALFØRT');
  await until(() => openJfr(sim, 'BID-1').length === 0);
  const written = writes();

  await restores[0]();
  expect(await noticed(world, 'arbeidsflyt')).toMatchObject({ shadow: false, etterSkygge: true });
  expect(await fortsett(world, 'arbeidsflyt')).toBe(409);
  await release();
  await continued(world, 'arbeidsflyt');
  await tell('BID-2');
  await until(() => openJfr(sim, 'BID-2').length === 1);
  await until(async () => (await overview(world, 'arbeidsflyt')).uferdige === 0);
  expect(writes()).toBe(written + 1);
});
