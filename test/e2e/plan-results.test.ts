import { callsTo, change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { startWorld, type World } from '../support/world';

// What drift is told of a plan afterwards, what an undo takes back, and what may be sent again.

let world: World;
beforeAll(async () => {
  world = await startWorld({ env: { FORSINKELSE: 'PT1H', RETRY_INITIAL_DELAY: 'PT10M' } });
});
afterEach(() => world.sim.faults.clear());
afterAll(() => world.stop());

const get = async (path: string) => (await world.drift(path)).body;
const post = async (path: string, body = {}) =>
  (await world.drift(path, { begrunnelse: 'Avtalt', ...body })).body;
const onMany = (action: string, filter: object, som?: string) =>
  post(`/hendelser/${action}`, { filter, som, dryRun: false });
const listed = async (query: string) =>
  (await get(`/hendelser?${query}`)).items.map(({ hendelseId }) => hendelseId);
const sentAs = (id: string) =>
  callsTo(world.sim, 'fpsak', id).map(({ body }) => body!['hendelse'].id.replace(`DØD_${id}`, ''));

async function held(made = death(world.sim)) {
  await world.sim.leesah.publish(made.event);
  await rowWhere(world, made.id);
  return made;
}
async function followedBy({ event }: ReturnType<typeof death>, endringstype: 'KORRIGERT' | 'ANNULLERT') {
  const [id] = await world.sim.leesah.publish(change(event, endringstype));
  await rowWhere(world, id);
  return id;
}
async function sent() {
  const made = await held();
  await post(`/hendelser/${made.id}/kjoer-naa`);
  expect(await utfallOf(world, made.id)).toBe('SENDT');
  return made;
}

test('an undo takes back what its plan discarded, and not a later discard of the same event or chain', async () => {
  const [again, untouched] = await Promise.all([held(), held()]);
  const corrections = [await followedBy(again, 'KORRIGERT'), await followedBy(untouched, 'KORRIGERT')];
  const { plan } = await onMany('forkast', { ider: [again.id, untouched.id] });
  await post(`/hendelser/${again.id}/gjenoppta`);
  await post(`/hendelser/${again.id}/forkast`);

  expect(await get(`/planer/${plan}`)).toMatchObject({
    handling: 'forkast',
    total: 4,
    sisteUtfall: { FORKASTET: 4 },
    kanAngres: 2,
  });
  const undo = await onMany('gjenoppta', { plan });
  expect([undo.items.sort(), undo.hoppetOver.grunner]).toEqual([
    [untouched.id, corrections[1]].sort(),
    { ENDRET_ETTER_PLANEN: 2 },
  ]);
  expect((await get(`/planer/${plan}`)).kanAngres).toBe(0);
  // An action that is no undo still takes all that the plan changed.
  expect((await post('/hendelser/kjoer-naa', { filter: { plan } })).total).toBe(2);

  await post(`/hendelser/${untouched.id}/forkast`);
  await post(`/hendelser/${untouched.id}/gjenoppta`);
  expect((await onMany('forkast', { plan: undo.plan })).total).toBe(0);
});

test('a plan counts how its events ended, and a filter lists each group', async () => {
  const [forgotten, remembered, withoutSak] = await Promise.all([sent(), sent(), sent()]);
  Reflect.deleteProperty(world.sim.state.fpsak, `DØD_${forgotten.id}`);
  withoutSak.person.harSak = false;
  const ider = [forgotten.id, remembered.id, withoutSak.id];
  const { plan } = await onMany('send-igjen', { ider }, 'SAMME_ID');
  for (const id of ider) expect(await utfallOf(world, id)).toBe('SENDT');

  expect(await get(`/planer/${plan}`)).toEqual({
    handling: 'send-igjen',
    total: 3,
    uferdige: 0,
    pauset: 0,
    feiler: 0,
    sisteUtfall: { SENDT: 2, INGEN_SAK: 1 },
    haddeId: 1,
    kanAngres: 0,
  });
  const groups = [
    'sisteUtfall=SENDT&haddeId=false',
    'sisteUtfall=SENDT&haddeId=true',
    'sisteUtfall=INGEN_SAK',
  ];
  expect(await Promise.all(groups.map((group) => listed(`plan=${plan}&${group}`)))).toEqual(
    ider.map((id) => [id]),
  );

  await post(`/hendelser/${remembered.id}/send-igjen`, { som: 'NY_ID' });
  await utfallOf(world, remembered.id);
  expect(await listed(`plan=${plan}&haddeId=true`)).toEqual([]);
});

test('a resend that is stopped counts as discarded, and SAMME_ID then uses the id that FP-Sak answered for', async () => {
  const { id } = await sent();
  world.sim.faults.set('fpsak', { status: 503, only: 'motta', times: 1 });
  const resend = await onMany('send-igjen', { ider: [id] }, 'NY_ID');
  await rowWhere(world, id, 'siste_feil IS NOT NULL');
  expect(await get(`/planer/${resend.plan}`)).toMatchObject({ uferdige: 1, feiler: 1 });
  const { plan } = await onMany('forkast', { plan: resend.plan });
  for (const one of [plan, resend.plan])
    expect(await get(`/planer/${one}`)).toMatchObject({ sisteUtfall: { FORKASTET: 1 }, kanAngres: 0 });

  for (const som of ['SAMME_ID', 'NY_ID']) {
    await post(`/hendelser/${id}/send-igjen`, { som });
    await utfallOf(world, id);
  }
  expect(sentAs(id)).toEqual(['', '_2', '', '_3']);
});

test.each(['NY_ID', 'BARE_NYE'])(
  'a list cannot ask for %s twice in a day, but the action on one event can',
  async (som) => {
    const { id, person } = await sent();
    for (const first of [som, 'SAMME_ID']) {
      expect((await onMany('send-igjen', { ider: [id] }, first)).total).toBe(1);
      await utfallOf(world, id);
    }
    const dryRun = (filter: object) => post('/hendelser/send-igjen', { filter, som });
    const guarded = { total: 0, hoppetOver: { grunner: { NYLIG_SENDT_IGJEN: 1 } } };
    expect([
      await dryRun({ ider: [id] }),
      await dryRun({ identer: [person.fnr] }),
      await dryRun({ hendelseId: id }),
    ]).toMatchObject([guarded, guarded, { total: 1 }]);
    expect(await post(`/hendelser/${id}/send-igjen`, { som })).toMatchObject({ hendelseId: id });
    await utfallOf(world, id);

    await world.sql(
      "UPDATE hendelse_tidslinje SET tidspunkt = tidspunkt - interval '25 hours' WHERE hendelse_id = $1",
      [id],
    );
    expect((await dryRun({ ider: [id] })).total).toBe(1);
  },
);

test('an id that leaves no room for a new one is offered only SAMME_ID, and a list says why', async () => {
  const made = death(world.sim);
  const id = made.id.padEnd(85, 'x');
  await held({ ...made, id, event: { ...made.event, hendelseId: id } });
  expect((await get(`/hendelser/${id}`)).kanSendesSom).toEqual([]);
  await post(`/hendelser/${id}/kjoer-naa`);
  expect(await utfallOf(world, id)).toBe('SENDT');
  const usual = await sent();

  expect((await get(`/hendelser/${id}`)).kanSendesSom).toEqual(['SAMME_ID']);
  expect((await get(`/hendelser/${usual.id}`)).kanSendesSom).toEqual(['SAMME_ID', 'NY_ID', 'BARE_NYE']);
  expect(
    await post('/hendelser/send-igjen', { filter: { ider: [id, usual.id] }, som: 'NY_ID' }),
  ).toMatchObject({
    items: [usual.id],
    hoppetOver: { total: 1, grunner: { FOR_LANG_ID: 1 } },
  });
});

test('an event offers just the actions that it would not refuse', async () => {
  const [waiting, plain, annulled, discarded] = await Promise.all([held(), sent(), sent(), held()]);
  const annulment = await followedBy(annulled, 'ANNULLERT');
  const correction = await followedBy(discarded, 'KORRIGERT');
  await post(`/hendelser/${discarded.id}/forkast`);

  const offers = [waiting.id, plain.id, annulled.id, discarded.id, correction].map(async (id) => {
    const { handlinger, hindring: waitBeforeNextStep } = await get(`/hendelser/${id}`);
    for (const action of ['kjoer-naa', 'forkast', 'gjenoppta', 'send-igjen'].filter(
      (one) => !handlinger.includes(one),
    ))
      expect([action, (await post(`/hendelser/${id}/${action}`)).status]).toEqual([action, 409]);
    return [handlinger, waitBeforeNextStep];
  });
  expect(await Promise.all(offers)).toEqual([
    [['kjoer-naa', 'forkast'], null],
    [['send-igjen'], null],
    [[], expect.stringContaining(annulment)],
    [['gjenoppta'], null],
    [[], expect.stringContaining(discarded.id)],
  ]);
});
