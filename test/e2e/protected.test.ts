import { gzipSync } from 'node:zlib';
import { freePort } from '../../src/local/ports';
import { NAVIDENT_WITH_FULL_ACCESS } from '../../src/local/simulator/tilgangsmaskin';
import { journalpostEvent } from '../support/journalposter';
import { birth, change, death, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

let world: World;
let secret: ReturnType<typeof death>;
beforeAll(async () => {
  world = await startWorld({
    env: {
      FLOWS: 'abonnent,arbeidsflyt',
      FORSINKELSE: 'PT1H',
      // Nothing listens, so the lines stay waiting.
      AUDIT_ADDRESS: `127.0.0.1:${await freePort()}`,
      AZURE_APP_PRE_AUTHORIZED_APPS: JSON.stringify([{ clientId: 'trusted' }]),
    },
  });
  secret = await held(death(world.sim));
  secret.person.beskyttet = true;
});
afterEach(() => world.sim.faults.clear());
afterAll(() => world.stop());

const begrunnelse = 'Feil i registeret';
const refused = { status: 403, kode: 'PERSON_REFUSED', detail: expect.stringContaining('cleared colleague') };
const ask = async (path: string, body?: object) => (await world.drift(path, body)).body;
const as = async (token: Promise<string>, path: string, body?: object) =>
  world.drift(path, body, { headers: { Authorization: `Bearer ${await token}` } });
const employee = (navIdent: string) => world.sim.entra.driftToken(navIdent);
const application = () =>
  world.sim.entra.sign({ idtyp: 'app', roles: ['access_as_application'], azp: 'trusted' });
const actionsOf = async (utfoertAv: string) => (await ask('/audit/soek', { utfoertAv })).items;

async function held<Made extends Pick<typeof secret, 'event' | 'id'>>(made: Made) {
  await world.sim.leesah.publish(made.event);
  await rowWhere(world, made.id);
  return made;
}
async function parked(value: Buffer | string) {
  const before = (await ask('/dead-letters')).total;
  await world.sim.producer.send(world.sim.leesah.topic, [{ value }]);
  return `/dead-letters/${(await until(async () => (await ask('/dead-letters')).items[before])).id}`;
}

test('every route that takes an ident refuses a protected person, by any of their idents, and audits that', async () => {
  const { paths } = JSON.parse(await (await fetch(`${world.url()}/openapi.json`)).text());
  const byPerson = Object.keys(paths)
    .filter((path) => JSON.stringify(paths[path].post?.requestBody ?? '').includes('"ident":'))
    .map((path) => path.replace('/api/drift', ''));
  expect(byPerson).toEqual(
    expect.arrayContaining(['/soek', '/hendelser/soek', '/journalposter/soek', '/audit/soek']),
  );

  const { fnr, aktoerId } = secret.person;
  for (const path of byPerson) {
    for (const ident of [fnr, aktoerId])
      expect((await as(employee('Z990010'), path, { ident })).body).toMatchObject(refused);
    for (const token of [employee(NAVIDENT_WITH_FULL_ACCESS), application()])
      expect([path, (await as(token, path, { ident: fnr })).status]).toEqual([path, 200]);
  }
  expect((await actionsOf('Z990010')).map(({ avvist }) => avvist)).toEqual(
    byPerson.flatMap(() => [true, true]),
  );
  expect(await world.sql('SELECT DISTINCT utfoert_av FROM audit WHERE venter_paa_cef')).toEqual([
    { utfoert_av: NAVIDENT_WITH_FULL_ACCESS },
  ]);
  expect(world.logs()).not.toContain(fnr);
});

test('views and actions by id that show no person stay open, also while the check is down', async () => {
  const { id, person } = secret;
  const value = JSON.stringify(journalpostEvent(world.sim, 'BID-30000001', { aktorId: person.aktoerId }));
  await world.sim.producer.send(world.settings.TOPIC_JOURNALPOST!, [{ value }]);
  await until(async () => (await ask('/journalposter')).total === 1);
  expect(await ask(`/hendelser/${id}/innhold`)).toMatchObject(refused);

  world.sim.faults.set('tilgangsmaskin', { status: 500 });
  for (const [path, body] of [
    [`/hendelser/${id}`],
    [`/hendelser/${id}/tidslinje`],
    [`/hendelser/${id}/forkast`, { begrunnelse }],
    ['/hendelser/gjenoppta', { filter: { ider: [id] }, dryRun: false }],
    ['/journalposter/BID-30000001'],
    ['/journalposter/BID-30000001/tidslinje'],
    ['/audit/soek', { utfoertAv: 'Z990001' }],
  ] as const) {
    const answer = await world.drift(path, body);
    expect([path, answer.status, JSON.stringify(answer.body).includes(person.fnr)]).toEqual([
      path,
      200,
      false,
    ]);
  }
  const down = { status: 503, kode: 'CHECK_DOWN', detail: expect.not.stringContaining(person.fnr) };
  expect([
    await ask('/soek', { ident: person.fnr }),
    await ask(`/hendelser/${id}/innhold`),
    await ask('/hendelser/forkast', { filter: { identer: [person.fnr] }, begrunnelse, dryRun: false }),
  ]).toMatchObject([down, down, down]);
});

test.each(['mor', 'far', 'person'] as const)(
  "a birth's content is refused when its %s is protected",
  async (who) => {
    const made = await held(birth(world.sim));
    await ask(`/hendelser/${made.id}/kjoer-naa`, {});
    expect(await utfallOf(world, made.id)).toBe('SENDT');
    const path = `/hendelser/${made.id}/innhold`;
    expect((await ask(path)).aktoerer).toHaveLength(3);
    made[who].beskyttet = true;
    expect(await ask(path)).toMatchObject(refused);
    expect((await as(employee(NAVIDENT_WITH_FULL_ACCESS), path)).body.aktoerer).toHaveLength(3);
  },
);

test('a birth that is not verified yet is refused for its protected mother, and not shown while PDL is down', async () => {
  const { id, mor } = await held(birth(world.sim));
  const path = `/hendelser/${id}/innhold`;
  expect((await ask(path)).personidenter).not.toEqual([]);
  Object.assign(mor, { beskyttet: true, enkelttilgang: ['Z990001'] });
  expect(await ask(path)).toMatchObject(refused);

  world.sim.faults.set('pdl', { status: 503 });
  expect(await ask(path)).toMatchObject({
    status: 503,
    kode: 'CHECK_DOWN',
    detail: expect.stringMatching(/^PDL/),
  });
  expect((await as(application(), path)).status).toBe(200);
});

test("a birth's annulment is refused for a protected mother whom PDL no longer shows", async () => {
  const { id, event, mor, person } = await held(birth(world.sim));
  await ask(`/hendelser/${id}/kjoer-naa`, {});
  await utfallOf(world, id);
  const [annulment] = await world.sim.leesah.publish(change(event, 'ANNULLERT'));
  await rowWhere(world, annulment);
  [mor.beskyttet, person.forelderBarnRelasjon] = [true, []];
  expect(await ask(`/hendelser/${annulment}/innhold`)).toMatchObject(refused);
});

test('a person whom the check fails on is left out of a list, and is a 503 alone', async () => {
  const [broken, open] = [await held(death(world.sim)), await held(death(world.sim))];
  broken.person.accessCheckFails = true;
  const dryRun = (...made: (typeof open)[]) =>
    ask('/hendelser/forkast', { filter: { identer: made.map(({ person }) => person.fnr) }, begrunnelse });
  const down = { status: 503, kode: 'CHECK_DOWN' };
  expect([
    await dryRun(broken, open),
    await dryRun(broken),
    await ask(await parked(`${broken.person.fnr},${open.person.fnr}`)),
  ]).toMatchObject([{ items: [open.id], avvist: [0], ikkeFunnet: [] }, down, down]);
});

test('a search says that PDL knows no such person', async () => {
  expect(await ask('/hendelser/soek', { ident: '01410000001' })).toMatchObject({
    total: 0,
    advarsel: expect.stringContaining('PDL knows no such person'),
  });
});

test('a search says that bidrag-person knows no such person', async () => {
  const [unknown, known] = ['01410000002', world.sim.folk.put().fnr];
  world.sim.state.bidrag.ukjentePersoner.push(unknown);
  expect([
    await ask('/journalposter/soek', { ident: unknown }),
    await ask('/journalposter/soek', { ident: known }),
  ]).toMatchObject([
    { total: 0, advarsel: expect.stringContaining('bidrag-person knows no such person') },
    { total: 0, advarsel: null },
  ]);
});

test('content is refused when a refusal in it quotes a protected person', async () => {
  const { id } = await held(death(world.sim));
  const avslag = { tidspunkt: '', aarsak: 'PDL_ERROR', tekst: `Ikke tilgang til ${secret.person.fnr}` };
  await world.sql('UPDATE inngaaende_hendelse SET avslag = $2 WHERE hendelse_id = $1', [id, avslag]);
  expect(await ask(`/hendelser/${id}/innhold`)).toMatchObject(refused);
});

test('a list leaves out those who are refused and gives their places, and is then no list of everybody', async () => {
  const open = await held(death(world.sim));
  const strangers = Array.from({ length: 1500 }, (_, i) => `0141${String(i).padStart(7, '0')}`);
  const { fnr, aktoerId } = secret.person;
  const discard = (identer: unknown[]) =>
    ask('/hendelser/forkast', { filter: { type: 'DOED', identer }, begrunnelse, dryRun: false });

  expect(await discard([fnr])).toMatchObject({
    total: 0,
    avvist: [0],
    ikkeFunnet: [],
    hoppetOver: { total: 0 },
  });
  const answer = await discard(['', fnr, open.person.fnr, ...strangers, aktoerId]);
  expect(answer).toMatchObject({ items: [open.id], avvist: [1, 1503], ikkeFunnet: strangers });
  expect((await rowWhere(world, secret.id)).status).toBe('MOTTATT');
});

test("a dead letter's payload is shown unless it names a protected person, or is packed", async () => {
  const others = Array.from({ length: 20 }, () => world.sim.folk.put().fnr).join();
  const [nobody, open] = [await parked('no ident'), await parked(others)];
  const [last, packed] = [await parked(`${others},${secret.person.fnr}`), await parked(gzipSync(others))];
  expect(await Promise.all([nobody, open, last, packed].map((path) => ask(path)))).toMatchObject([
    { payload: 'no ident' },
    { payload: others },
    refused,
    { status: 403, kode: 'PAYLOAD_UNCHECKABLE' },
  ]);
  expect((await as(application(), packed)).status).toBe(200);
  const deleted = await world.drift(last, { begrunnelse }, { method: 'DELETE' });
  expect([deleted.status, deleted.body.payload]).toEqual([200, undefined]);
});

test("a parent's number finds a birth that is still held, and not the child's other events", async () => {
  const { id, mor, far, person } = await held(birth(world.sim));
  const { event, id: deathId } = death(world.sim);
  await held({ event: { ...event, personidenter: [person.fnr] }, id: deathId });
  for (const ident of [mor.fnr, far.aktoerId]) {
    expect(await ask('/soek', { ident })).toMatchObject({
      hendelser: { items: [{ hendelseId: id, venterPaa: 'FORSINKELSE' }] },
      journalposter: { total: 0 },
      advarsel: null,
    });
  }
  world.sim.faults.set('pdl', { status: 503, times: 1 });
  expect((await ask('/hendelser/soek', { ident: mor.fnr })).advarsel).toContain('PDL_HTTP_503');
});

test('one action is one item in the audit trail, and following an event adds none', async () => {
  const made = [await held(death(world.sim)), await held(death(world.sim)), await held(death(world.sim))];
  const [followed, ...others] = made;
  const identer = others.map(({ person }) => person.fnr);
  const token = employee('Z990011');
  await as(token, '/soek', { ident: identer[0] });
  await as(token, '/hendelser/forkast', { filter: { identer }, begrunnelse, dryRun: false });
  await as(token, await parked(identer.join()));
  for (let i = 0; i < 3; i++) await as(token, `/hendelser/${followed.id}/tidslinje`);

  const actions = await actionsOf('Z990011');
  expect(actions).toMatchObject([
    { handling: 'access', objekt: followed.id, antall: 1 },
    { handling: 'access', objekt: expect.stringMatching(/^dead-letter-/), antall: 1 },
    { handling: 'update', objekt: null, antall: 2, begrunnelse, avvist: false },
    { handling: 'search', objekt: null, antall: 0 },
  ]);
  expect((await ask('/audit/soek', { ident: identer[1], utfoertAv: 'Z990011' })).items).toMatchObject([
    { handling: 'access' },
    { handling: 'update', objekt: others[1].id },
  ]);
  const first = await ask('/audit/soek', { utfoertAv: 'Z990011', limit: 3 });
  const rest = await ask('/audit/soek', { utfoertAv: 'Z990011', cursor: first.cursor });
  expect([first.total, [...first.items, ...rest.items]]).toEqual([4, actions]);
});

test('without the settings the flows run, and an employee is told which setting is missing', async () => {
  await world.replicas[0].stop();
  await world.startReplica({ TILGANGSMASKIN_URL: '', TILGANGSMASKIN_SCOPE: '' });
  const { id, person } = await held(death(world.sim));
  const missing = {
    status: 403,
    kode: 'CHECK_NOT_SET_UP',
    detail: expect.stringContaining('TILGANGSMASKIN_URL'),
  };
  expect([await ask('/soek', { ident: person.fnr }), await ask(`/hendelser/${id}/innhold`)]).toMatchObject([
    missing,
    missing,
  ]);
  expect((await as(application(), `/hendelser/${id}/innhold`)).status).toBe(200);
  await ask(`/hendelser/${id}/kjoer-naa`, {});
  expect(await utfallOf(world, id)).toBe('SENDT');
});
