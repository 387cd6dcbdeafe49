import { behandlingEvent, linje, openFor } from '../support/behandlinger';
import { journalpostEvent, openJfr } from '../support/journalposter';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const SERVICES = [
  'oppgave',
  ...['bbm', 'sak', 'behandling', 'dokument', 'person', 'organisasjon'].map((name) => `bidrag-${name}`),
];

/** Sends one message while every answer takes this long. With no retries, a pass that fails leaves a dead letter. */
async function getsThrough(
  delayMs: number,
  topic: string,
  message: (world: World) => object,
  isDone: (world: World) => boolean,
) {
  const world = await startWorld({ env: { FLOWS: 'arbeidsflyt', KAFKA_MAX_RETRY: '0' }, soknader: true });
  try {
    for (const service of SERVICES) world.sim.faults.set(service, { delayMs });
    await world.sim.producer.send(world.settings[topic]!, [{ value: JSON.stringify(message(world)) }]);
    const letters = () => world.sql('SELECT aarsak FROM dead_letter_kafka');
    await until(async () => isDone(world) || (await letters()).length > 0, 180_000);
    expect([isDone(world), await letters()]).toEqual([true, []]);
  } finally {
    await world.stop();
  }
}

const SOKNADER = Array.from({ length: 20 }, (_, i) => 2_600_001 + i);

test.concurrent(
  'a behandling with 20 saker gets all its oppgaver when each answer takes 2 seconds',
  () =>
    getsThrough(
      2000,
      'TOPIC_BEHANDLING',
      ({ sim }) => behandlingEvent(sim, SOKNADER[0], { barn: SOKNADER.map((n) => linje(n)) }),
      ({ sim }) => SOKNADER.every((n) => openFor(sim, n).length === 1),
    ),
  240_000,
);

test.concurrent(
  'a post gets its JFR when each answer takes 14 seconds',
  () =>
    getsThrough(
      14_000,
      'TOPIC_JOURNALPOST',
      ({ sim }) => journalpostEvent(sim, 'BID-30000001', { aktorId: null, fnr: '15812650189' }),
      ({ sim }) => openJfr(sim, 'BID-30000001').length === 1,
    ),
  240_000,
);
