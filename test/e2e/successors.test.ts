import { change, daysAgo, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

// Drift and the chains, through the API. No timer fires during these tests, so each event moves only if it is woken.

let world: World;
beforeAll(async () => {
  world = await startWorld({ env: { FORSINKELSE: 'PT1H', SWEEP_INTERVAL: 'PT1H' } });
});
afterAll(() => world.stop());

const post = (path: string, body = {}) => world.drift(`/hendelser/${path}`, { begrunnelse: 'Feil', ...body });
const onMany = async (action: string, body: object) => (await post(action, body)).body;
const get = async (path: string) => (await world.drift(`/hendelser${path}`)).body;
const refusalOf = async (path: string) => post(path).then(({ status, body }) => [status, body.detail]);

async function held(...events) {
  const ids = await world.sim.leesah.publish(...events);
  for (const id of ids) await rowWhere(world, id);
  return ids;
}
const workflowResult = (id: string) => world.temporal.workflow.getHandle(`hendelse-${id}`).result();

test('a death that waits for a false correction goes out when drift discards that', async () => {
  const { event } = death(world.sim);
  const [o, k] = await held(event, change(event, 'KORRIGERT', daysAgo(3)));
  await post(`${o}/kjoer-naa`);
  await until(async () => (await get(`/${o}`)).workflow.venterPaa === 'ETTERFOELGER');
  expect(await get(`?venterPaa=ETTERFOELGER`)).toMatchObject({
    items: [{ hendelseId: o, venterPaaHendelse: k }],
  });
  const effects = { foelgerMed: [], gaarVidere: [o], kanGjenopptas: [] };
  expect(await get(`/${k}`)).toMatchObject({ holderIgjen: [o], vedForkasting: effects });
  expect(await onMany('forkast', { filter: { ider: [k] } })).toMatchObject({ items: [k], ...effects });

  await post(`${k}/forkast`);
  expect(await workflowResult(o)).toBe('SENDT');
});

test('drift overrules an annulment that has ended, and only then may it reopen the death', async () => {
  const { event, person } = death(world.sim);
  const [o, x] = await held(event, change(event, 'ANNULLERT'));
  await post(`${x}/kjoer-naa`);
  expect([await workflowResult(x), await workflowResult(o)]).toEqual(['ANNULLERT_FOER_SENDING', 'ERSTATTET']);
  expect(await refusalOf(`${o}/gjenoppta`)).toEqual([409, expect.stringContaining(x)]);
  expect(await onMany('gjenoppta', { filter: { ider: [o] } })).toMatchObject({
    hoppetOver: { grunner: { ERSTATTET: 1 } },
  });

  const identer = [person.fnr];
  expect(await onMany('forkast', { filter: { identer } })).toMatchObject({ total: 0 });
  expect(await onMany('forkast', { filter: { identer, endringstype: 'ANNULLERT' } })).toMatchObject({
    items: [x],
    kanGjenopptas: [o],
  });
  expect((await post(`${x}/forkast`)).body).toMatchObject({ utfall: 'FORKASTET' });
  expect((await post(`${o}/gjenoppta`)).body).toMatchObject({ utfall: null, venterPaa: 'FORSINKELSE' });
  await post(`${o}/kjoer-naa`);
  expect(await utfallOf(world, o)).toBe('SENDT');
});

test("the runbook's steps for false deaths stop a corrected one, and undoing them lets it through", async () => {
  const { event, person } = death(world.sim);
  person.doedsfall = [{ doedsdato: daysAgo(3) }];
  const first = change(event, 'KORRIGERT', daysAgo(4));
  const [o, k1] = await held(event, first);
  const filter = { identer: [person.fnr], type: 'DOED', endringstype: 'OPPRETTET' };
  const { plan, ...dryRun } = await onMany('forkast', { filter });
  expect(dryRun).toMatchObject({
    total: 2,
    items: [o, k1],
    foelgerMed: [k1],
    fordeling: { 'DOED OPPRETTET': 1, 'DOED KORRIGERT': 1 },
  });
  expect((await get(`?planlagt=${plan}`)).total).toBe(2);

  // One more comes before the confirmation, and one after it.
  const second = change(first, 'KORRIGERT', daysAgo(5));
  const [k2] = await held(second);
  expect(await onMany('forkast', { plan })).toMatchObject({
    total: 3,
    foelgerMed: [k1, k2],
    hoppetOver: { total: 0 },
  });
  const [k3] = await held(change(second, 'KORRIGERT', daysAgo(3)));
  await post(`${k3}/kjoer-naa`);
  for (const id of [o, k1, k2, k3]) expect(await workflowResult(id)).toBe('FORKASTET');
  expect(await refusalOf(`${k3}/gjenoppta`)).toEqual([409, expect.stringContaining(o)]);

  const undone = await onMany('gjenoppta', { filter: { plan }, dryRun: false });
  expect(undone).toMatchObject({ total: 4, foelgerMed: [k3], hoppetOver: { total: 0 } });
  expect([await utfallOf(world, k3), await utfallOf(world, o)]).toEqual(['SENDT', 'ERSTATTET']);
});
