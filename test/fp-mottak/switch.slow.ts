import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { birth, callsTo, change, death, stillbirth } from '../support/personhendelser';
import { seeded } from '../support/property';
import { until } from '../support/until';
import { startWorld } from '../support/world';
import { fpMottakOf } from './old';

const HOLD_MS = 2000;
const { seed } = seeded(1);
const draws = fc.sample(fc.nat(999), { seed, numRuns: 5000, unbiased: true });
const draw = (below: number) => draws.pop()! % below;

test(`taking over from fp-mottak in the middle of a stream loses nothing and doubles nothing (seed ${seed})`, async () => {
  const env = {
    FORSINKELSE: `PT${HOLD_MS / 1000}S`,
    PDL_RETRY_INTERVAL: 'PT1S',
    PDL_RETRY_WINDOW: 'PT0S',
    SHADOW: 'true',
  };
  const world = await startWorld({ env });
  const { sim } = world;
  const old = await fpMottakOf(world);
  await old.consumer(true, HOLD_MS);

  const standing: ReturnType<typeof death>[] = [];
  const annulled: { id: string; annulment: string }[] = [];
  const withoutSak: string[] = [];

  async function personhendelse() {
    const [index, kind] = [draw(standing.length * 4 + 1), draw(8)];
    if (standing[index]?.event.opplysningstype === 'DOEDSFALL_V1') {
      const [{ event, id, person }] = standing.splice(index, 1);
      person.doedsfall = [];
      annulled.push({ id, annulment: (await sim.leesah.publish(change(event, 'ANNULLERT')))[0] });
      return;
    }
    const made = (kind === 0 ? birth : kind === 1 ? stillbirth : death)(sim);
    if (kind === 2) made.person.harSak = false;
    if (kind === 2) withoutSak.push(made.id);
    else standing.push(made);
    await sim.leesah.publish(made.event);
  }

  let streaming = true;
  let ticks = 0;
  const stream = (async () => {
    for (; streaming; ticks++) await Promise.all([personhendelse(), setTimeout(300)]);
  })();
  const afterSome = () => {
    const target = ticks + 1 + draw(10);
    return until(() => ticks >= target);
  };

  try {
    await until(
      async () =>
        (await world.sql("SELECT FROM inngaaende_hendelse WHERE utfall = 'VILLE_SENDT'")).length > 2,
    );
    await afterSome();
    expect(callsTo(sim, 'fpsak', 'motta')).toEqual([]);
    await world.startReplica({ SHADOW: 'false' });
    await world.replicas[0].stop();
    await afterSome();
    await old.suspend();
    await old.consumer(false, HOLD_MS);
    await until(async () => (await old.suspend()) === 'UPDATE 0\n');
    const byOld = Object.keys(sim.state.fpsak).length;
    await afterSome();
    expect((await world.command(['import', '--apply'], await old.export())).code).toBe(0);
    expect((await world.drift('/flyter/abonnent/fortsett', {})).status).toBe(200);
    await afterSome();
    streaming = false;
    await stream;

    const events = standing.length + 2 * annulled.length + withoutSak.length;
    await until(async () => (await world.drift('/oversikt')).body.abonnent.status.HAANDTERT === events);
    const has = (id: string) => Object.keys(sim.state.fpsak).some((registered) => registered.endsWith(id));
    expect([byOld, Object.keys(sim.state.fpsak).length - byOld, annulled.length]).not.toContain(0);
    expect([...standing.filter(({ id }) => !has(id)), ...withoutSak.filter(has)]).toEqual([]);
    expect(annulled.filter(({ id, annulment }) => has(id) !== has(annulment))).toEqual([]);
  } finally {
    streaming = false;
    await stream;
    await world.stop();
  }
}, 180_000);
