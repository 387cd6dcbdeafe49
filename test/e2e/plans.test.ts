import { randomUUID } from 'node:crypto';
import { flowIn } from '../support/flow-state';
import { purgePlans } from '../../src/store/plans';
import { callsTo, change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
beforeAll(async () => {
  world = await startWorld({ env: { FORSINKELSE: 'PT1H' } });
});
afterAll(() => world.stop());

const begrunnelse = 'Feil i registeret';
const get = async (path: string) => (await world.drift(path)).body;
const post = async (path: string, body: object, method = 'POST') =>
  (await world.drift(path, { begrunnelse, ...body }, { method })).body;
const listed = async (query: string) =>
  (await get(`/hendelser?${query}`)).items.map(({ hendelseId }) => hendelseId).sort();

async function held(count: number) {
  const made = Array.from({ length: count }, () => death(world.sim)).sort((a, b) => (a.id < b.id ? -1 : 1));
  const ider = await world.sim.leesah.publish(...made.map(({ event }) => event));
  for (const id of ider) await rowWhere(world, id);
  return { made, ider };
}
async function deliver(ider: string[]) {
  await post('/hendelser/kjoer-naa', { filter: { ider }, dryRun: false });
  for (const id of ider) expect(await utfallOf(world, id)).toBe('SENDT');
}

test('a plan to send again sends once, however often and however fast it is confirmed', async () => {
  const { ider } = await held(3);
  await deliver(ider);
  const dryRun = () => post('/hendelser/send-igjen', { filter: { ider }, som: 'NY_ID' });
  const [{ plan }, colleagues] = [await dryRun(), await dryRun()];
  const confirm = () => post('/hendelser/send-igjen', { plan });

  const [first, ...tabs] = await Promise.all([confirm(), confirm(), confirm()]);
  expect(first).toMatchObject({ dryRun: false, plan, total: 3, fordeling: { 'DOED OPPRETTET': 3 } });
  for (const id of ider) await utfallOf(world, id);
  await world.sql("UPDATE plan SET utloeper = now() - interval '1 day' WHERE id = $1", [plan]);
  expect([...tabs, await confirm()]).toEqual([first, first, first]);
  expect(await post('/hendelser/send-igjen', { plan: colleagues.plan })).toMatchObject({
    total: 0,
    hoppetOver: { total: 3, grunner: { ENDRET_IMENS: 3 } },
  });
  for (const id of ider) {
    const sentAs = callsTo(world.sim, 'fpsak', id).map(({ body }) => body!['hendelse'].id);
    expect([await utfallOf(world, id), sentAs]).toEqual(['SENDT', [`DØD_${id}`, `DØD_${id}_2`]]);
  }
});

test('two plans that are carried out at the same moment share the events between them', async () => {
  const { ider } = await held(20);
  const plans = [ider, ider.toReversed()].map((ider) => post('/hendelser/forkast', { filter: { ider } }));
  const answers = await Promise.all(
    (await Promise.all(plans)).map(({ plan }) => post('/hendelser/forkast', { plan })),
  );
  expect(answers.flatMap(({ items }) => items).sort()).toEqual(ider);
});

test('a plan takes nothing that has come since, and skips what has been changed or has moved on', async () => {
  const fra = new Date().toISOString();
  const [reopened, delivered, untouched] = (await held(3)).ider;
  const { plan, utloeper } = await post('/hendelser/forkast', { filter: { fra } });
  expect(Date.parse(utloeper)).toBeGreaterThan(Date.now());
  expect([await listed(`planlagt=${plan}`), await listed(`plan=${plan}`)]).toEqual([
    [reopened, delivered, untouched],
    [],
  ]);

  const [late] = (await held(1)).ider;
  await post(`/hendelser/${reopened}/forkast`, {});
  await post(`/hendelser/${reopened}/gjenoppta`, {});
  await deliver([delivered]);
  expect(await post('/hendelser/forkast', { plan, begrunnelse: 'Bekreftet' })).toMatchObject({
    items: [untouched],
    fordeling: { 'DOED OPPRETTET': 1 },
    hoppetOver: { grunner: { ENDRET_IMENS: 2 } },
  });
  expect(await listed(`fra=${fra}&uferdig=true`)).toEqual([reopened, late].sort());
  expect((await get(`/hendelser/${untouched}`)).tidslinje.at(-1).begrunnelse).toBe('Bekreftet');
});

test('an event that is annulled after the dry run is not sent again', async () => {
  const { made, ider } = await held(1);
  await deliver(ider);
  const { plan, total } = await post('/hendelser/send-igjen', { filter: { ider }, som: 'NY_ID' });
  const [annulment] = await world.sim.leesah.publish(change(made[0].event, 'ANNULLERT'));
  await rowWhere(world, annulment);
  expect([total, (await post('/hendelser/send-igjen', { plan })).total]).toEqual([1, 0]);
});

test('undoing a discard reopens what it discarded and nothing else, and no plan holds an ident', async () => {
  const { made, ider } = await held(3);
  const [rightly, ...wrongly] = ider;
  await post(`/hendelser/${rightly}/forkast`, {});
  const identer = [...made.map(({ person }) => person.fnr), '01410000001'];
  const { plan, ikkeFunnet } = await post('/hendelser/forkast', {
    filter: { identer, ider: ['01410000002'] },
  });
  expect(ikkeFunnet).toEqual(['01410000002', '01410000001']);
  await post('/hendelser/forkast', { plan });
  expect(await listed(`plan=${plan.toUpperCase()}&utfall=FORKASTET`)).toEqual(wrongly);

  const undo = await post('/hendelser/gjenoppta', { filter: { plan } });
  await post('/hendelser/gjenoppta', { plan: undo.plan });
  expect(await listed(`plan=${undo.plan}&uferdig=true`)).toEqual(wrongly);
  expect(await listed(`hendelseId=${rightly}&utfall=FORKASTET`)).toEqual([rightly]);
  const stored = JSON.stringify(await world.sql('SELECT * FROM plan'));
  expect([...identer, ...ikkeFunnet].filter((ident) => stored.includes(ident))).toEqual([]);
});

test('a plan is refused by another action, without a reason, as a dry run and once it has expired', async () => {
  const { ider } = await held(1);
  const { plan } = await post('/hendelser/forkast', { filter: { ider } });
  const resend = await post('/hendelser/send-igjen', { filter: { ider } });
  const other = { status: 409, kode: 'PLAN_OF_OTHER_ACTION' };
  const unknown = { status: 404, kode: 'PLAN_UNKNOWN' };
  const bad = (felt: string) => ({ status: 400, felter: [{ felt }] });
  expect([
    await post('/hendelser/kjoer-naa', { plan }),
    await post('/hendelser/send-igjen', { plan: resend.plan, som: 'NY_ID' }),
    await post('/dead-letters', { plan }, 'DELETE'),
    await get(`/dead-letters?plan=${plan}`),
    await post('/hendelser/forkast', { plan: randomUUID() }),
    await post('/hendelser/gjenoppta', { filter: { plan: randomUUID() } }),
    await post('/hendelser/forkast', { plan, begrunnelse: ' ' }),
    await post('/hendelser/forkast', { plan, dryRun: true }),
    await post('/hendelser/forkast', { plan, filter: { ider } }),
  ]).toMatchObject([
    other,
    other,
    other,
    other,
    unknown,
    unknown,
    bad('begrunnelse'),
    bad('plan'),
    bad('plan'),
  ]);

  await post('/hendelser/send-igjen', { plan: resend.plan });
  const ours = [plan, resend.plan];
  await world.sql("UPDATE plan SET utloeper = now() - interval '1 s' WHERE id = ANY($1)", [ours]);
  expect(await post('/hendelser/forkast', { plan })).toMatchObject({ status: 409, kode: 'PLAN_EXPIRED' });
  expect((await rowWhere(world, ider[0])).status).toBe('MOTTATT');

  const keptAfter = async (days: number) => {
    await purgePlans(world.db.sql, new Date(Date.now() + days * 86_400_000), 1000);
    return world.sql('SELECT id FROM plan WHERE id = ANY($1)', [ours]);
  };
  expect([await keptAfter(0), await keptAfter(367)]).toEqual([[{ id: resend.plan }], []]);
});

test('a plan deletes the dead letters that it showed, but not one that a colleague has tried again', async () => {
  const park = async (count: number, total: number) => {
    const records = Array.from({ length: count }, () => ({ value: 'not Avro' }));
    await world.sim.producer.send(world.sim.leesah.topic, records);
    await until(async () => (await get('/dead-letters')).total === total);
  };
  await park(4, 4);
  const filter = { flyt: 'abonnent' };
  const { plan, items } = await post('/dead-letters', { filter }, 'DELETE');
  await park(1, 5);
  expect((await get(`/dead-letters?planlagt=${plan}`)).items.map(({ id }) => id)).toEqual(items);

  const retry = await post('/dead-letters/proev-igjen', { filter: { id: items[0] } });
  await post('/dead-letters/proev-igjen', { plan: retry.plan });
  expect((await get(`/dead-letters?plan=${retry.plan}`)).items).toMatchObject([
    { id: items[0], retryCount: 1, underveis: false },
  ]);

  const first = await post('/dead-letters', { plan }, 'DELETE');
  expect(first).toMatchObject({
    total: 3,
    items: items.slice(1),
    hoppetOver: { grunner: { ENDRET_IMENS: 1 } },
  });
  expect(await post('/dead-letters', { plan }, 'DELETE')).toEqual(first);
  expect((await get('/dead-letters')).total).toBe(2);
});

test('a "to" time without seconds includes its minute', async () => {
  const [id] = (await held(1)).ider;
  await world.sql(
    "UPDATE inngaaende_hendelse SET mottatt = '2020-01-06 09:15:42+01' WHERE hendelse_id = $1",
    [id],
  );
  const upTo = (time: string) => listed(`til=2020-01-06T${time}`);
  expect(await Promise.all(['09:15', '08:15Z', '09:14', '09:15:00'].map(upTo))).toEqual([[id], [id], [], []]);
});

describe('fortsett with siden', () => {
  const pauseNow = async () => (await get('/oversikt')).abonnent.pause;
  const pause = (begrunnelse: string) => post('/flyter/abonnent/pause', { begrunnelse }).then(pauseNow);
  const fortsett = (siden: string | null) => post('/flyter/abonnent/fortsett', { siden });
  const changed = { status: 409, kode: 'PAUSE_CHANGED' };

  test('lifts only the pause that was shown', async () => {
    const [old, newer] = [await pause('Deploy av FP-Sak'), await pause('Feil i registeret')];
    expect(newer.begrunnelse).toBe('Feil i registeret');
    expect([await fortsett(old.siden), await fortsett(null)]).toMatchObject([changed, changed]);
    expect((await get('/oversikt')).abonnent).toMatchObject({ pause: newer, pauser: [old, newer] });
    expect([await fortsett(newer.siden), await fortsett(newer.siden)]).toMatchObject([
      { pauset: false },
      changed,
    ]);
  });

  test.each(["timestamptz '2020-01-06 12:00:00.123999Z'", 'NULL'])('lifts a pause from %s', async (siden) => {
    await world.sql(`INSERT INTO flyt_pause VALUES ('abonnent', 1, 'DRIFT', ${siden})`);
    expect(await fortsett((await pauseNow()).siden)).toMatchObject({ pauset: false });
  });

  test('still waits for intake after a restore, also under a newer pause', async () => {
    await flowIn(world.db, 'abonnent').restore();
    await world.sql('UPDATE kafka_posisjon SET leses_igjen_til = neste_offset + 5');
    const { siden } = await pause('Ser på det');
    expect(await fortsett(siden)).toMatchObject({ status: 409, kode: 'NOT_CAUGHT_UP' });
    expect((await get('/oversikt')).abonnent.problemer).toContainEqual(
      expect.objectContaining({ slag: 'DatabaseWentBack' }),
    );
  });
});
