import { readFileSync } from 'node:fs';
import { exportLine, withoutZone } from './export';
import {
  birth,
  callsTo,
  change,
  daysAgo,
  death,
  leveringerOf,
  rowWhere,
  utfallOf,
} from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const HOUR = 3_600_000;
const timeline = (world: World) => world.sql('SELECT * FROM hendelse_tidslinje ORDER BY id');
const registered = ({ sim }: World) => Object.keys(sim.state.fpsak).map((id) => id.split('_')[1]);

describe('from shadow to live', () => {
  let world: World;
  let input: string;
  const events: Record<string, ReturnType<typeof change>> = {};
  const idOf = (name: string) => events[name].hendelseId;
  const outcomes = async (...names: string[]) =>
    Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await utfallOf(world, idOf(name))])),
    );

  beforeAll(async () => {
    world = await startWorld({ env: { SHADOW: 'true', START_PAUSED: 'true', PDL_RETRY_WINDOW: 'PT0S' } });
  });
  afterAll(() => world.stop());

  async function publish(name: string, event: ReturnType<typeof change>) {
    events[name] = { ...event, opprettet: Date.now() };
    await world.sim.leesah.publish(events[name]);
    return utfallOf(world, event.hendelseId);
  }

  test('a shadow decides as usual, says that it is one, and delivers nothing', async () => {
    const { sim } = world;
    const lines: string[] = [];
    const add = (name: string, state: string, more = {}) =>
      lines.push(exportLine(events[name], state, { at: events[name].opprettet, ...more }));
    for (const name of ['agreed', 'dropped', 'deleted', 'waiting', 'underWay', 'otherDate'])
      expect(await publish(name, death(sim).event)).toBe('VILLE_SENDT');
    add('agreed', 'SENDT');
    add('dropped', 'HÅNDTERT');
    add('waiting', 'MOTTATT');
    add('underWay', 'GROVSORTERT');
    add('otherDate', 'SENDT', { facts: { dødsdato: daysAgo(3) } });
    expect(await publish('unchanged', change(events.agreed, 'KORRIGERT', daysAgo(40)))).toBe('UENDRET');
    add('unchanged', 'HÅNDTERT');

    const [born, unshown, noSak] = [birth(sim), death(sim), death(sim)];
    unshown.person.doedsfall = [];
    noSak.person.harSak = false;
    await publish('oneParent', born.event);
    add('oneParent', 'SENDT', { facts: { aktørIdForeldre: [born.mor.aktoerId] } });
    await publish('noSak', noSak.event);
    add('noSak', 'UTEN_SAK');
    events.missed = death(sim).event;
    add('missed', 'SENDT', { at: Date.now() });
    await publish('unshown', unshown.event);
    add('unshown', 'SENDT');
    await publish('late', death(sim).event);
    events.early = death(sim).event;
    add('early', 'SENDT', { at: Date.now() - 24 * HOUR });
    input = lines.join('\n');

    expect(callsTo(sim, 'fpsak').filter(({ url }) => !url.endsWith('grovsorter'))).toEqual([]);
    expect((await world.drift('/oversikt')).body.abonnent).toMatchObject({ shadow: true, pauset: false });
    expect(await world.metric('shadow')).toBe(1);
    const workflow = world.temporal.workflow.getHandle(`hendelse-${idOf('agreed')}`);
    expect([await workflow.result(), await (await workflow.describe()).staticSummary()]).toEqual([
      'VILLE_SENDT',
      'Started by a SHADOW: DOED OPPRETTET',
    ]);
  });

  test('compare lists each difference in the period that both have seen, and no person', async () => {
    const [json, text] = await Promise.all([
      world.command(['compare', '--json'], input),
      world.command(['compare'], input),
    ]);
    const { avvik, typer, utenforPerioden } = JSON.parse(json.stdout);
    const nameOf = (id: string) => Object.keys(events).find((name) => idOf(name) === id);
    expect(
      Object.fromEntries(
        avvik.map(({ hendelseId, forskjell, kjent }) => [nameOf(hendelseId), [forskjell, kjent]]),
      ),
    ).toEqual({
      dropped: ['SENDING', null],
      deleted: ['SENDING', null],
      missed: ['SENDING', null],
      otherDate: ['DATO', null],
      oneParent: ['AKTOERER', null],
      unshown: ['SENDING', 'DEATH_NOT_IN_PDL'],
    });
    expect([typer.DOED, utenforPerioden]).toEqual([
      { ENIGE: 3, UAVGJORT: 2, SENDING: 4, AKTOERER: 0, DATO: 1 },
      2,
    ]);
    expect([json.code, text.code]).toEqual([1, 1]);
    expect(text.stdout).toMatch(
      new RegExp(`${idOf('unshown')} .*known.*\\n.*IKKE_I_PDL. PDL shows no death`),
    );
    const secrets = [...Object.keys(world.sim.state.personer), daysAgo(40), daysAgo(3)];
    expect(secrets.filter((secret) => (json.output + text.output).includes(secret))).toEqual([]);

    expect((await world.command(['compare'], input.split('\n')[0])).code).toBe(0);
    expect(await world.command(['compare'], input.slice(0, -9))).toMatchObject({ code: 2, stdout: '' });
  });

  test('started live it is paused, and stays so until an import has been applied', async () => {
    await world.replicas[0].stop();
    await world.startReplica({ SHADOW: 'false', START_PAUSED: 'false' });
    const before = await timeline(world);
    expect((await world.command(['import'], input)).stdout).toMatch(/ 6 {2}sent by fp-mottak[^]*dry run/);
    expect((await world.command(['import', '--apply'], `${input}\n{"hendelse_id":`)).code).toBe(2);
    const cutShort = JSON.stringify({ ...JSON.parse(input.split('\n')[0]), antall: 2 });
    for (const args of [['import', '--apply'], ['compare']])
      expect(await world.command(args, cutShort)).toMatchObject({
        code: 2,
        output: expect.stringContaining('antall'),
      });
    expect(await timeline(world)).toEqual(before);
    expect((await world.drift('/flyter/abonnent/fortsett', {})).status).toBe(409);
    expect((await world.drift('/oversikt')).body.abonnent).toMatchObject({ shadow: false, pauset: true });
  });

  test("an import replaces the shadow's guesses, and twice is as once", async () => {
    expect((await world.command(['import', '--apply'], input)).code).toBe(0);
    const imported = (await timeline(world)).filter(({ hva }) => hva === 'IMPORTERT');
    expect(imported).toHaveLength(Object.keys(events).length);
    await world.command(['import', '--apply'], input);
    expect((await timeline(world)).filter(({ hva }) => hva === 'IMPORTERT')).toEqual(imported);
    expect(await world.sql("SELECT FROM audit WHERE request = 'import --apply'")).toHaveLength(2);
    expect(await world.sql("SELECT FROM hendelse_levering WHERE avsender <> 'FP_MOTTAK'")).toEqual([]);
    expect(await leveringerOf(world, idOf('underWay'))).toMatchObject([
      { avsender: 'FP_MOTTAK', svar: null },
    ]);

    expect((await world.drift('/flyter/abonnent/fortsett', {})).status).toBe(200);
    expect(await outcomes(...Object.keys(events))).toMatchObject({
      ...Object.fromEntries(
        ['agreed', 'unshown', 'missed', 'early', 'waiting', 'underWay', 'late'].map((name) => [
          name,
          'SENDT',
        ]),
      ),
      dropped: 'IKKE_SENDT',
      deleted: 'IKKE_SENDT',
      noSak: 'INGEN_SAK',
      unchanged: 'UENDRET',
    });
    expect(registered(world).sort()).toEqual(['waiting', 'underWay', 'late'].map(idOf).sort());
  });

  test('annulments follow what fp-mottak did, and what it dropped can be reopened', async () => {
    for (const [name, utfall] of [
      ['unshown', 'SENDT'],
      ['dropped', 'ANNULLERT_FOER_SENDING'],
    ]) {
      expect(await publish(`x-${name}`, change(events[name], 'ANNULLERT'))).toBe(utfall);
    }
    await world.drift(`/hendelser/${idOf('deleted')}/gjenoppta`, {});
    await rowWhere(world, idOf('deleted'), "utfall = 'SENDT'");
  });

  test('a running flow refuses an import, a paused one keeps its own deliveries, and SHADOW is now refused', async () => {
    expect(await world.command(['import', '--apply'], input)).toMatchObject({
      code: 2,
      output: expect.stringContaining('must be paused'),
    });
    await world.drift('/flyter/abonnent/pause', {});
    await world.command(['import', '--apply'], exportLine(events.waiting, 'HÅNDTERT'));
    expect(await utfallOf(world, idOf('waiting'))).toBe('SENDT');
    const replica = await world.spawnReplica();
    expect([await replica.exited, replica.output]).toEqual([
      1,
      expect.stringContaining('SHADOW=true is refused'),
    ]);
  });
});

test('an import into an empty database needs no replica, and a replay from Kafka sends nothing false', async () => {
  const world = await startWorld({ replicas: 0 });
  const { sim } = world;
  try {
    const at = Date.now() - HOUR;
    const [wrong, held, due, unseen] = [death(sim), death(sim), death(sim), death(sim)].map(({ event }) => ({
      ...event,
      opprettet: at,
    }));
    const [itsAnnulment, unseenAnnulment] = [wrong, unseen].map((event) => ({
      ...change(event, 'ANNULLERT'),
      opprettet: at + 1,
    }));
    const tomorrow = at + 25 * HOUR;
    const lines = [
      exportLine(wrong, 'HÅNDTERT', { at }),
      exportLine(itsAnnulment, 'HÅNDTERT', { at }),
      exportLine(held, 'MOTTATT', { at, haandteres_etter: withoutZone(tomorrow) }),
      exportLine(due, 'SENDT_TIL_SORTERING', { at }),
    ];
    const sample = readFileSync('docs/sample-export.jsonl', 'utf8');
    expect((await world.command(['import', '--apply'], sample)).stdout).toMatch(
      /8 rows[^]* 1 {2}falsk identitet/,
    );
    expect(await rowWhere(world, '00000000-0000-4000-8000-000000000001')).toMatchObject({
      utfall: 'SENDT',
      opprettet: new Date('2026-03-02T08:01:00.120Z'),
      status_siden: new Date('2026-03-03T08:01:03Z'),
    });
    expect((await world.command(['import', '--apply'], lines.join('\n'))).code).toBe(0);

    await sim.leesah.publish(wrong, itsAnnulment, held, due, unseen, unseenAnnulment);
    await world.startReplica();
    expect((await world.drift('/hendelser/soek', { ident: '9910419010079' })).body.total).toBe(1);
    expect(await utfallOf(world, unseenAnnulment.hendelseId)).toBe('ANNULLERT_FOER_SENDING');
    await world.drift('/flyter/abonnent/fortsett', {});
    expect(await utfallOf(world, due.hendelseId)).toBe('SENDT');
    const { venterTil } = await until(
      async () => (await world.drift(`/hendelser/${held.hendelseId}`)).body.workflow,
    );
    // The hour that comes twice each autumn cannot be told apart without a zone.
    expect(withoutZone(new Date(venterTil))).toBe(withoutZone(tomorrow));
    expect(registered(world)).toEqual([due.hendelseId]);
  } finally {
    await world.stop();
  }
});
