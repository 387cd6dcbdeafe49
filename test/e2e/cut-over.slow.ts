import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { behandlingEvent, ENDED, FORDELING, openFor, soknadsoppgaver } from '../support/behandlinger';
import { behSaker, journalfoering, journalpostEvent, openJfr, oppgaverOf } from '../support/journalposter';
import { seeded } from '../support/property';
import { until } from '../support/until';
import { startWorld } from '../support/world';

const { seed } = seeded(1);
const draws = fc.sample(fc.nat(999), { seed, numRuns: 5000, unbiased: true });
const draw = (below: number) => draws.pop()! % below;

test(`taking over from bidrag-arbeidsflyt in the middle of a stream loses nothing and doubles nothing (seed ${seed})`, async () => {
  const env = { FLOWS: 'arbeidsflyt', SHADOW_DELAY: 'PT1S' };
  const world = await startWorld({ env: { ...env, SHADOW: 'true' }, soknader: true, replicas: 0 });
  const { sim } = world;
  sim.state.bidragArbeidsflyt.running = true;

  const received: string[] = [];
  const journalfoerte: string[] = [];
  let posts = 0;

  async function journalpost() {
    const done = draw(3) === 0 ? received.splice(draw(received.length + 1), 1)[0] : undefined;
    const id = done ?? `BID-${30_000_000 + posts++}`;
    (done ? journalfoerte : received).push(id);
    const value = Buffer.from(
      JSON.stringify(journalpostEvent(sim, id, done && journalfoering([id.slice(-7)]))),
    );
    await sim.old.onJournalpost(value);
    await sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [{ key: id, value }]);
    const [behSak] = behSaker(sim, id.slice(-7));
    if (behSak && draw(2) === 0) await sim.oppgaver.change(behSak.id, { status: 'FERDIGSTILT' });
  }

  const soknader = { open: [] as number[], ended: [] as number[], fordelt: [] as number[], next: 50_000_000 };
  async function tell(id: number, fields = {}, daysAgo = 0) {
    const value = Buffer.from(JSON.stringify(behandlingEvent(sim, id, fields)));
    const timestamp = String(Date.now() - daysAgo * 86_400_000);
    await sim.old.onBehandling(value);
    await sim.producer.send(world.settings.TOPIC_BEHANDLING!, [{ key: String(id), value, timestamp }]);
  }
  async function soknad(daysAgo = 0) {
    const done = draw(3) === 0 ? soknader.open.splice(draw(soknader.open.length + 1), 1)[0] : undefined;
    const id = done ?? soknader.next++;
    soknader[done ? 'ended' : 'open'].push(id);
    await tell(id, done && ENDED, daysAgo);
  }

  // The topic has years of history, with fordelinger that were handed over and have been reassigned since.
  sim.oppgaver.clock = () => new Date(Date.now() - 1000 * 86_400_000);
  for (let daysAgo = 900; daysAgo > 0; daysAgo -= 20) await soknad(daysAgo);
  for (const id of (soknader.fordelt = soknader.open.splice(0, 3))) {
    sim.state.soknader.behandlinger[id] = FORDELING;
    await tell(id, {}, 10);
    await sim.oppgaver.change(openFor(sim, id)[0].id, { tilordnetRessurs: 'Z990002' });
  }
  sim.oppgaver.clock = () => new Date();
  const dokument = sim.oppgaver.put({ oppgavetype: 'BEH_SAK', saksreferanse: String(soknader.open.shift()) });
  await world.startReplica();

  const totalLag = async () =>
    (await world.drift('/oversikt')).body.arbeidsflyt.lag.reduce((sum, { lag }) => sum + lag, 0);
  await until(
    async () => (await world.sql('SELECT FROM behandling')).length >= soknader.next - 50_000_000,
    120_000,
  );
  let streaming = true;
  let ticks = 0;
  const stream = (async () => {
    for (; streaming; ticks++) {
      await Promise.all([journalpost(), soknad(), setTimeout(300)]);
      // The built-in broker gives one record of a partition at each fetch, so a busy machine could fall minutes behind.
      await until(async () => (await totalLag()) < 20);
    }
  })();
  const afterSome = (most: number) => {
    const target = ticks + 1 + draw(most);
    return until(() => ticks >= target);
  };

  try {
    await until(async () => (await world.sql('SELECT FROM journalpost')).length > 2);
    await afterSome(10);
    expect(
      sim.faults.calls.filter(({ service, method }) => service === 'oppgave' && method !== 'GET'),
    ).toEqual([]);
    await world.startReplica({ SHADOW: 'false' });
    await world.replicas[0].stop();
    await afterSome(10);
    sim.state.bidragArbeidsflyt.running = false;
    await afterSome(10);
    expect((await world.drift('/flyter/arbeidsflyt/fortsett', {})).status).toBe(200);
    for (const id of soknader.fordelt) await tell(id);
    await afterSome(10);
    streaming = false;
    await stream;

    await until(async () => {
      const { arbeidsflyt } = (await world.drift('/oversikt')).body;
      expect([arbeidsflyt.uferdige, arbeidsflyt.avvik]).toEqual([0, 0]);
      return arbeidsflyt.lag.length > 0 && arbeidsflyt.lag.every(({ lag }) => lag === 0);
    });
    expect(journalfoerte).not.toEqual([]);
    expect(
      received.filter((id) => oppgaverOf(sim, id).length !== 1 || openJfr(sim, id).length !== 1),
    ).toEqual([]);
    expect(
      journalfoerte.filter((id) => oppgaverOf(sim, id).length > 1 || openJfr(sim, id).length > 0),
    ).toEqual([]);
    expect(journalfoerte.filter((id) => behSaker(sim, id.slice(-7)).length !== 1)).toEqual([]);
    expect([soknader.open, soknader.ended].map(({ length }) => length)).not.toContain(0);
    expect(
      soknader.open.filter((id) => soknadsoppgaver(sim, id).length !== 1 || openFor(sim, id).length !== 1),
    ).toEqual([]);
    expect(
      soknader.ended.filter((id) => soknadsoppgaver(sim, id).length > 1 || openFor(sim, id).length > 0),
    ).toEqual([]);
    expect(soknader.fordelt.map((id) => openFor(sim, id)[0].tilordnetRessurs)).toEqual(
      Array(3).fill('Z990002'),
    );
    expect(sim.oppgaver.get(dokument.id)).toEqual(dokument);
  } finally {
    streaming = false;
    await stream;
    await world.stop();
  }
}, 300_000);
