import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { FLOW_NAMES } from '../../src/domain/flow-names';
import type { InjectedFault } from '../../src/local/simulator/faults';
import { prefixAvroSchemaId } from '../../src/local/simulator/leesah';
import { LEESAH_AVRO_SCHEMA } from '../../src/local/simulator/leesah-schema';
import { behandlingEvent, ENDED, openFor, soknadsoppgaver } from '../support/behandlinger';
import { backUp } from '../support/database';
import { DAY } from '../support/hendelse';
import { journalpostEvent, openJfr, oppgaverOf } from '../support/journalposter';
import { birth, callsTo, change, death, emigration, stillbirth } from '../support/personhendelser';
import { type Stack, startStack } from '../support/stack';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

interface Scene {
  world: World;
  stack: Stack;
  /** Lets the fault last a moment, of seeded length. */
  last(): Promise<void>;
  /** Puts the database back to how it was before this round's events. Gives `recordsStored` as it was until then. */
  restore(): Promise<number>;
}

const running = (world: World) => world.replicas.filter((replica) => replica.isRunning());

const recordsStored = async (world: World): Promise<number> =>
  (await world.sql('SELECT sum(neste_offset)::int AS sum FROM kafka_posisjon'))[0].sum;

const INFRASTRUCTURE: Record<string, (scene: Scene) => Promise<unknown>> = {
  async 'kill -9'({ world }) {
    await running(world)[0].stop('SIGKILL');
    await world.startReplica();
  },
  async 'SIGTERM during a slow call'({ world }) {
    world.sim.faults.set('fpsak', { delayMs: 1500 });
    const [replica] = running(world);
    expect([await replica.stop(), replica.output.trimEnd().split('\n').at(-1)]).toEqual([
      0,
      expect.stringContaining('"Stopped"'),
    ]);
    await world.startReplica();
  },
  'PostgreSQL restarted': ({ stack, last }) => stack.outage('postgres', last),
  async 'PostgreSQL connections cut'({ world, last }) {
    const cut =
      'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
    await until(() => world.sql(cut));
    await last();
    await until(() => world.sql(cut));
  },
  async 'PostgreSQL restored from a backup'({ world, restore }) {
    const before = new Date();
    const reached = await restore();
    // Each flow of each replica notices by itself.
    const paused = () => world.sql('SELECT FROM flyt_state WHERE paused AND restored > $1', [before]);
    await until(async () => (await paused()).length === 2);
    const writes = () =>
      ['fpsak', 'oppgave']
        .flatMap((service) => callsTo(world.sim, service))
        .filter(({ method }) => method !== 'GET').length;
    const written = writes();
    await until(async () => (await recordsStored(world)) >= reached);
    expect([writes(), (await paused()).length]).toEqual([written, 2]);
    for (const flyt of FLOW_NAMES)
      await until(async () => (await world.drift(`/flyter/${flyt}/fortsett`, {})).status === 200);
  },
  'Temporal restarted': ({ stack, last }) => stack.outage('temporal', last),
  'Temporal restarted empty': ({ stack, last }) => stack.outage('temporal', last, { empty: true }),
  async 'a rebalance in mid-batch'({ world }) {
    const extra = await world.startReplica();
    await extra.stop();
  },
};

const SERVICES = ['registry', 'entra', 'pdl', 'fpsak', 'oppgave', 'bidrag-dokument'];
const MISBEHAVIOUR: Record<string, InjectedFault> = {
  down: { cut: 'before' },
  503: { status: 503 },
  slow: { delayMs: 2500 },
  401: { status: 401 },
  429: { status: 429 },
  rubbish: { status: 200 },
  'lost reply': { cut: 'after' },
};

const shuffled = <T>(items: T[], seed: number) =>
  fc.sample(fc.shuffledSubarray(items, { minLength: items.length }), { seed, numRuns: 1 })[0];

/** What has been put on the topics, and so must come out. */
class Traffic {
  readonly hendelser: string[] = [];
  private falseAnnulments = 0;
  /** For each post, whether it is mottatt and how many JFRs it should have had in all. */
  readonly poster = new Map<string, { mottatt: boolean; jfr: number }>();
  /** For each søknad, whether it is open and how many oppgaver it should have had in all. */
  readonly soknader = new Map<number, { open: boolean; oppgaver: number }>();
  count = 0;
  private readonly changed = new Set<string>();

  constructor(private readonly world: World) {}

  /** Each call uses a new schema id, so that the registry is needed. Some records are sent twice. */
  async send(events: number) {
    const { sim, settings } = this.world;
    const schemaId = 100 + this.count;
    sim.leesah.schemas.set(schemaId, LEESAH_AVRO_SCHEMA);
    const records = Array.from({ length: Math.ceil(events * 0.7) }, (_, i) => {
      const { key, value, hendelseId } = sim.leesah.encode(
        [birth, death, stillbirth, emigration][i % 4](sim).event,
      );
      this.hendelser.push(hendelseId);
      return { key, value: prefixAvroSchemaId(schemaId, value.subarray(5)) };
    });
    await sim.producer.send(sim.leesah.topic, [...records, records[0]]);
    await this.sendFalselyAnnulled(Math.ceil(events * 0.05));

    const settled = [...this.poster].filter(
      ([id, post]) => post.mottatt && !this.changed.has(id) && openJfr(sim, id).length > 0,
    );
    for (let i = records.length; i < events; i++) {
      const [id, post] = (i % 2 === 0 && settled.pop()) || [`JOARK-${600_000_000 + this.poster.size}`];
      if (post) this.changed.add(id);
      if (post && i % 4 === 0) {
        await sim.oppgaver.change(openJfr(sim, id)[0].id, { status: 'FERDIGSTILT' });
        post.jfr++;
        continue;
      }
      this.poster.set(id, { mottatt: !post, jfr: 1 });
      const value = JSON.stringify(journalpostEvent(sim, id, { status: post ? 'JOURNALFØRT' : 'MOTTATT' }));
      await sim.producer.send(settings.TOPIC_JOURNALPOST!, [{ key: id, value }]);
    }
    await this.sendSoknader(Math.ceil(events * 0.2));
    this.count += events;
  }

  /**
   * True deaths, each of which must outlive an annulment that PDL does not bear out. Both are stamped so long ago that
   * the death counts as possibly sent, and that PDL is asked about the annulment only once.
   */
  private async sendFalselyAnnulled(count: number) {
    const { sim } = this.world;
    const opprettet = Date.now() - 8 * DAY;
    const deaths = Array.from({ length: count }, () => death(sim));
    const events = deaths.flatMap(({ event }) => [event, change(event, 'ANNULLERT')]);
    await sim.leesah.publish(...events.map((event) => ({ ...event, opprettet })));
    this.hendelser.push(...deaths.map(({ id }) => id));
    this.falseAnnulments += count;
  }

  /** New ones, besides the other events. Of those from the round before, some end and some lose their oppgave. */
  private async sendSoknader(count: number) {
    const { sim, settings } = this.world;
    const send = (id: number, fields = {}) =>
      sim.producer.send(settings.TOPIC_BEHANDLING!, [
        { key: String(id), value: JSON.stringify(behandlingEvent(sim, id, fields)) },
      ]);
    for (const [id, soknad] of [...this.soknader].slice(-count)) {
      soknad.open = id % 3 !== 0;
      if (!soknad.open) await send(id, ENDED);
      if (id % 3 !== 1) continue;
      await sim.oppgaver.change(openFor(sim, id)[0].id, { status: 'FERDIGSTILT' });
      soknad.oppgaver++;
    }
    for (let i = 0; i < count; i++) {
      const id = 50_000_000 + this.soknader.size;
      this.soknader.set(id, { open: true, oppgaver: 1 });
      await send(id, { behandlingsid: null });
      await send(id);
    }
  }

  /** None lost, none doubled, and no process hung. */
  async expectAllThrough() {
    const { sim, sql } = this.world;
    const expected = [...this.poster].map(
      ([id, { mottatt, jfr }]) => `${id}: ${Number(mottatt)} open of ${jfr}`,
    );
    await until(async () => {
      expect(await sql('SELECT utfall, count(*) FROM inngaaende_hendelse GROUP BY 1 ORDER BY 1')).toEqual([
        { utfall: 'IKKE_I_PDL', count: this.falseAnnulments },
        { utfall: 'SENDT', count: this.hendelser.length },
      ]);
      expect(
        [...this.poster.keys()].map(
          (id) => `${id}: ${openJfr(sim, id).length} open of ${oppgaverOf(sim, id).length}`,
        ),
      ).toEqual(expected);
      expect(
        [...this.soknader.keys()].map((id) => [
          id,
          { open: openFor(sim, id).length, oppgaver: soknadsoppgaver(sim, id).length },
        ]),
      ).toEqual([...this.soknader].map(([id, { open, oppgaver }]) => [id, { open: Number(open), oppgaver }]));
      expect(await sql("SELECT mottaker FROM innboks WHERE status <> 'FERDIG'")).toEqual([]);
      return true;
    }, 120_000);
    expect(
      Object.keys(sim.state.fpsak)
        .map((id) => id.split('_')[1])
        .sort(),
    ).toEqual([...this.hendelser].sort());
    expect(await sql("SELECT count(*) FROM hendelse_tidslinje WHERE hva = 'HAANDTERT'")).toEqual([
      { count: this.hendelser.length + this.falseAnnulments },
    ]);
    expect(await sql('SELECT aarsak FROM dead_letter_kafka')).toEqual([]);
    const health = (url: string) =>
      Promise.all(
        ['isAlive', 'isReady'].map(async (check) => (await fetch(`${url}/internal/health/${check}`)).status),
      );
    expect(await Promise.all(running(this.world).map(({ url }) => health(url)))).toEqual([
      [200, 200],
      [200, 200],
    ]);
  }
}

/**
 * Two replicas with both flows, on a stack of their own. Each round sends events into one fault of the
 * infrastructure and two of NAV's services, and then checks that everything so far has come through once.
 * A fault of a service is counted only if a request met it.
 */
export async function soak(
  { seed, rounds, events }: { seed: number; rounds: number; events: number },
  report = (line: string): unknown => line,
) {
  const stack = await startStack();
  const env = {
    FLOWS: 'abonnent,arbeidsflyt',
    TEMPORAL_NAMESPACE: 'default',
    SWEEP_INTERVAL: 'PT3S',
    SCHEDULER_INTERVAL: 'PT5S',
  };
  const world = await startWorld({ stack: stack.addresses, replicas: 2, soknader: true, env });
  const infrastructure = shuffled(Object.keys(INFRASTRUCTURE), seed);
  const manners = shuffled(Object.keys(MISBEHAVIOUR), seed);
  const services = shuffled(SERVICES, seed);
  const moments = fc.sample(fc.integer({ min: 100, max: 1200 }), {
    seed,
    numRuns: rounds * 4,
    unbiased: true,
  });
  const last = () => setTimeout(moments.pop());
  const traffic = new Traffic(world);
  let faults = 0;
  let restores = 0;
  let round = 0;
  try {
    await until(() =>
      world.replicas.every(({ output }) => output.split('Joined the consumer group').length > 2),
    );
    for (; round < rounds; round++) {
      const broken = infrastructure[round % infrastructure.length];
      // Six services and seven manners, so 21 rounds give every pair.
      const misbehaving = [2 * round, 2 * round + 1].map((i) => [
        services[i % services.length],
        manners[i % manners.length],
      ]);
      const began = new Date();
      const isRestore = broken.includes('restored');
      const putBack = isRestore ? await backUp(world.settings.DB_URL!) : undefined;
      async function restore() {
        await traffic.expectAllThrough();
        const reached = await recordsStored(world);
        await putBack!();
        return reached;
      }
      const met = { ...world.sim.faults.met };
      const hasMet = ([service]: string[]) => (world.sim.faults.met[service] ?? 0) > (met[service] ?? 0);
      for (const [service, manner] of misbehaving) {
        // Entra ID is needed only once a token has been refused.
        if (service === 'entra') world.sim.faults.set('bidrag-sak', { status: 401, times: 2 });
        world.sim.faults.set(service, MISBEHAVIOUR[manner]);
      }
      await traffic.send(Math.ceil(events / rounds));
      // A fault that stands behind the other, as FP-Sak does behind PDL, is reached only when that one ends.
      let waiting = misbehaving;
      while (waiting.length > 0) {
        const reached = await until(() => waiting.find(hasMet), 10_000).catch(() => undefined);
        if (!reached) break;
        await last();
        world.sim.faults.clear(reached[0]);
        waiting = waiting.filter((pair) => pair !== reached);
      }
      const felt = misbehaving.filter(hasMet);
      world.sim.faults.clear();
      await last();
      await INFRASTRUCTURE[broken]({ world, stack, last, restore });
      world.sim.faults.clear();
      await traffic.expectAllThrough();
      faults += 1 + felt.length;
      if (isRestore) restores++;
      else expect(await world.sql('SELECT FROM flyt_state WHERE restored > $1', [began])).toEqual([]);
      report(
        `Round ${round + 1} of ${rounds}: ${[broken, ...felt.map((pair) => pair.join(' '))].join(', ')}`,
      );
    }
    expect(Object.keys(world.sim.state.personer).filter((fnr) => world.logs().includes(fnr))).toEqual([]);
    return {
      seed,
      faults,
      restores,
      events: traffic.count,
      registeredInFpSak: traffic.hendelser.length,
      repeatedSends: callsTo(world.sim, 'fpsak', '@type').length - traffic.hendelser.length,
      journalposter: traffic.poster.size,
      soknader: traffic.soknader.size,
      oppgaver: world.sim.oppgaver.all().length,
      failedAttempts: world.logs().split('An attempt failed').length - 1,
    };
  } catch (error) {
    const tail = world.replicas.slice(-2).map(({ output }) => output.slice(-3000));
    throw new Error(
      `Seed ${seed}, round ${round + 1} (${infrastructure[round % infrastructure.length]}):\n${tail.join('\n')}`,
      { cause: error },
    );
  } finally {
    await world.stop();
    await stack.stop();
  }
}
