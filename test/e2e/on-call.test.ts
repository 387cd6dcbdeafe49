import { randomBytes } from 'node:crypto';
import { purgeHendelser } from '../../src/store/abonnent/retention';
import { journalpostEvent } from '../support/journalposter';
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

let world: World;
beforeAll(async () => {
  world = await startWorld({
    env: { FLOWS: 'abonnent,arbeidsflyt', RETRY_INITIAL_DELAY: 'PT10M', KAFKA_MAX_RETRY: '0' },
  });
});
afterEach(() => world.sim.faults.clear());
afterAll(() => world.stop());

const begrunnelse = 'Avtalt med FP-Sak';
const get = async (path: string) => (await world.drift(path)).body;
const post = async (path: string, body: object) => (await world.drift(path, body)).body;
const deliveries = (id: string) => callsTo(world.sim, 'fpsak', id).map(({ body }) => body!['hendelse']);
async function sent<Made extends { event: Parameters<typeof change>[0]; id: string }>(made: Made) {
  await world.sim.leesah.publish(made.event);
  expect(await utfallOf(world, made.id)).toBe('SENDT');
  return made;
}
async function again(id: string, som?: string) {
  expect((await world.drift(`/hendelser/${id}/send-igjen`, { begrunnelse, som })).status).toBe(200);
  return utfallOf(world, id);
}

describe('send-igjen', () => {
  test('goes under the same id or a new one, and the timeline keeps each delivery', async () => {
    const { id } = await sent(death(world.sim));
    expect((await world.drift(`/hendelser/${id}/send-igjen`, {})).status).toBe(400);
    for (const som of [undefined, 'ny_id', 'NY_ID']) expect(await again(id, som)).toBe('SENDT');
    expect(deliveries(id).map((hendelse) => hendelse.id)).toEqual(
      ['', '', '_2', '_3'].map((end) => `DØD_${id}${end}`),
    );
    const { tidslinje } = await get(`/hendelser/${id}`);
    expect(tidslinje.filter(({ utfall }) => utfall === 'SENDT')).toHaveLength(4);
    expect(tidslinje).toContainEqual(
      expect.objectContaining({ hva: 'SEND_IGJEN', utfoertAv: 'Z990001', begrunnelse }),
    );
  });

  test('a late father in a body that FP-Sak ignored has not been told', async () => {
    const made = birth(world.sim);
    const { id, person, far } = made;
    const father = person.forelderBarnRelasjon.pop()!;
    await sent(made);
    person.forelderBarnRelasjon.push(father);
    await again(id, 'SAMME_ID');
    const told = async () =>
      (await get(`/hendelser/${id}/innhold`)).aktoerer.filter(({ meldt }) => meldt).map(({ rolle }) => rolle);
    expect(await told()).toEqual(['MOR']);
    await again(id, 'BARE_NYE');
    expect(deliveries(id).at(-1)).toMatchObject({
      id: `FØDSEL_${id}_2`,
      aktørIdForeldre: [{ aktørId: far.aktoerId }],
    });
    expect(await told()).toEqual(['MOR', 'FAR']);
  });

  test('a second round by the same filter gives nothing a new id again', async () => {
    const { id } = await sent(death(world.sim));
    const filter = { fra: (await get(`/hendelser/${id}`)).mottatt };
    const round = () => post('/hendelser/send-igjen', { filter, som: 'NY_ID', begrunnelse, dryRun: false });
    expect([(await round()).items, await utfallOf(world, id)]).toEqual([[id], 'SENDT']);
    expect(await round()).toMatchObject({ total: 0, hoppetOver: { grunner: { NYLIG_SENDT_IGJEN: 1 } } });
  });

  test('what was sent is kept its ten weeks, also if the sak has gone since', async () => {
    const { id, person } = await sent(death(world.sim));
    person.harSak = false;
    expect(await again(id)).toBe('SENDT');
    expect((await get(`/hendelser/${id}`)).tidslinje.at(-1)).toMatchObject({ utfall: 'INGEN_SAK' });
    await world.sql(
      "UPDATE inngaaende_hendelse SET status_siden = now() - interval '8 days' WHERE hendelse_id = $1",
      [id],
    );
    await purgeHendelser(world.db.sql, new Date(), 100);
    expect((await get(`/hendelser/${id}/innhold`)).sendt).toHaveLength(1);
  });

  test('BARE_NYE tells only a late father, also through a lost reply, and an annulment reaches both', async () => {
    const made = birth(world.sim);
    const { id, event, person, mor, far } = made;
    const father = person.forelderBarnRelasjon.pop()!;
    await sent(made);
    expect([await again(id, 'BARE_NYE'), deliveries(id).length]).toEqual(['SENDT', 1]);
    expect((await rowWhere(world, id)).status_siden).toEqual((await leveringerOf(world, id))[0].begynt);

    person.forelderBarnRelasjon.push(father);
    far.harSak = false;
    world.sim.faults.set('fpsak', { cut: 'after', only: 'motta', times: 1 });
    await post(`/hendelser/${id}/send-igjen`, { begrunnelse, som: 'BARE_NYE' });
    await rowWhere(world, id, 'siste_feil IS NOT NULL');
    await post(`/hendelser/${id}/kjoer-naa`, {});
    expect(await utfallOf(world, id)).toBe('SENDT');
    const second = { id: `FØDSEL_${id}_2`, aktørIdForeldre: [{ aktørId: far.aktoerId }] };
    expect(deliveries(id).slice(1)).toMatchObject([second, second]);
    expect(await get(`/hendelser/${id}/innhold`)).toMatchObject({
      personidenter: event.personidenter,
      dato: daysAgo(40),
      aktoerer: [
        { aktoerId: person.aktoerId, rolle: 'BARN', harSak: false, meldt: false },
        { aktoerId: mor.aktoerId, rolle: 'MOR', harSak: true, meldt: true },
        { aktoerId: far.aktoerId, rolle: 'FAR', harSak: false, meldt: true },
      ],
      sendt: deliveries(id)
        .slice(0, 2)
        .map((hendelse) => ({ hendelse })),
    });

    person.forelderBarnRelasjon = [];
    const [x] = await world.sim.leesah.publish(change(event, 'ANNULLERT'));
    await utfallOf(world, x);
    expect(
      deliveries(x)[0]
        .aktørIdForeldre.map(({ aktørId }) => aktørId)
        .sort(),
    ).toEqual([mor.aktoerId, far.aktoerId].sort());
    const refused = await world.drift(`/hendelser/${id}/send-igjen`, { begrunnelse });
    expect([refused.status, refused.body.detail]).toEqual([409, expect.stringContaining(x)]);
    expect(await post('/hendelser/send-igjen', { filter: { ider: [id, x] }, begrunnelse })).toMatchObject({
      items: [x],
      hoppetOver: { total: 1, grunner: { ERSTATTET: 1 } },
    });
    expect([await utfallOf(world, id), deliveries(id).length]).toEqual(['SENDT', 3]);
  });
});

test('a list says what it picked, what it skipped and why, and what it did not find', async () => {
  const [byId, byIdent, unsent] = [
    await sent(death(world.sim)),
    await sent(death(world.sim)),
    death(world.sim),
  ];
  unsent.person.harSak = false;
  await utfallOf(world, (await world.sim.leesah.publish(unsent.event))[0]);
  const strangers = Array.from({ length: 4998 }, (_, i) => `0141${String(i).padStart(7, '0')}`);
  const filter = {
    ider: [` DØD_${byId.id.toUpperCase()} `, '', 'ukjent'],
    identer: [byIdent.person.fnr, unsent.person.aktoerId, ...strangers],
  };
  expect(await post('/hendelser/send-igjen', { filter, begrunnelse })).toEqual({
    dryRun: true,
    plan: expect.any(String),
    utloeper: expect.any(String),
    foelgerMed: [],
    gaarVidere: [],
    kanGjenopptas: [],
    avvist: [],
    total: 2,
    items: [byId.id, byIdent.id],
    gjenstaar: 0,
    fordeling: { 'DOED OPPRETTET': 2 },
    hoppetOver: { total: 1, grunner: { INGEN_SAK: 1 } },
    ikkeFunnet: ['ukjent', ...strangers],
  });
  for (const identer of [[], [...filter.identer, unsent.person.fnr], ['1541265001']]) {
    const { status, body } = await world.drift('/hendelser/forkast', {
      filter: { type: 'DOED', identer },
      begrunnelse,
    });
    expect([status, body.detail]).toEqual([400, expect.stringMatching(/^filter.identer/)]);
  }
  expect((await world.drift(`/hendelser?identer=${byId.person.fnr}`)).status).toBe(400);
});

test('a filter with more hits than the limit picks the oldest, and an unknown type breaks nothing', async () => {
  await world.sql(`INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, opprettet, kafka_offset, mottatt,
      bare_lenke, status, status_siden, utfall, neste_kjoering, payload, person_hasher)
    SELECT 'many-' || n, 'NYTT_SLAG', 'OPPRETTET', at, n, at, false, 'HAANDTERT', at, 'NYTT_UTFALL', at, '{}', '{}'
    FROM generate_series(1, 5003) n, LATERAL (SELECT timestamptz '2020-01-06 12:00Z' + n * interval '1 s' AS at) times`);
  const filter = { ferdigFra: '2020-01-06', ferdigTil: '2020-01-06' };
  const { total, gjenstaar, items } = await post('/hendelser/gjenoppta', { filter });
  expect([total, gjenstaar, items[0], items.at(-1)]).toEqual([5000, 3, 'many-1', 'many-5000']);
  expect(await get(`/hendelser?${new URLSearchParams(filter)}&uferdig=false`)).toMatchObject({ total: 5003 });
  for (const path of ['/hendelser/many-1', '/hendelser/many-1/innhold', '/oversikt', '/statistikk'])
    expect([path, (await world.drift(path)).status]).toEqual([path, 200]);
  await world.sql("DELETE FROM inngaaende_hendelse WHERE type = 'NYTT_SLAG'");
});

test('a failing event shows its attempts, whom it holds up and the refusal, which goes with the payload', async () => {
  const { event, id, person } = death(world.sim);
  world.sim.faults.set('fpsak', { status: 400, only: 'motta' });
  await world.sim.leesah.publish(event);
  await rowWhere(world, id, 'forsoek = 1');
  await post(`/hendelser/${id}/kjoer-naa`, {});
  const { neste_kjoering } = await rowWhere(world, id, 'forsoek = 2');
  const [other] = await world.sim.leesah.publish({ ...event, hendelseId: undefined });
  await rowWhere(world, other, 'venter_paa IS NOT NULL');

  const [failing] = (await get('/hendelser?feiler=true&uferdig=true')).items;
  expect(failing).toMatchObject({ hendelseId: id, forsoek: 2, holderIgjen: [other] });
  expect(Date.parse(failing.nesteForsoek) - neste_kjoering).toBeGreaterThanOrEqual(600_000);
  expect((await get('/hendelser?venterPaa=annen_hendelse')).items).toMatchObject([
    { hendelseId: other, venterPaaHendelse: id },
  ]);
  expect((await get('/oversikt')).abonnent.problemer).toMatchObject([
    { slag: 'CallsFailing', aarsak: 'FPSAK_HTTP_400', antall: 1 },
  ]);
  expect((await get(`/hendelser/${id}/innhold`)).avslag.tekst).toContain(person.aktoerId);

  await post('/hendelser/forkast', { filter: { uferdig: true }, begrunnelse, dryRun: false });
  await world.sql(
    "UPDATE inngaaende_hendelse SET status_siden = now() - interval '11 weeks' WHERE hendelse_id = $1",
    [id],
  );
  await purgeHendelser(world.db.sql, new Date(), 100);
  expect(await get(`/hendelser/${id}/innhold`)).toMatchObject({
    slettet: true,
    avslag: null,
    personidenter: [],
  });
  expect(await rowWhere(world, id)).toMatchObject({
    avslag: null,
    med_sak: null,
    foreldre: null,
  });
});

test('an ident of 3,000 characters is ignored, also in a row that already has it', async () => {
  // Random, since PostgreSQL would compress a repeated character until it fits.
  const long = randomBytes(1500).toString('hex');
  const made = [death(world.sim), death(world.sim)];
  const ider = made.map(({ id }) => id);
  for (const { event, person } of made) {
    person.doedsfall = [];
    await world.sim.leesah.publish({ ...event, personidenter: [long, ...event.personidenter] });
    await rowWhere(world, event.hendelseId, "venter_paa = 'PDL'");
  }
  expect((await get(`/hendelser/${ider[0]}/innhold`)).personidenter).toEqual(made[0].event.personidenter);
  await world.sql(
    `UPDATE inngaaende_hendelse SET payload = jsonb_insert(payload, '{personidenter,0}', to_jsonb($2::text))
     WHERE hendelse_id = $1`,
    [ider[1], long],
  );
  expect((await world.drift(`/hendelser/${ider[1]}`)).status).toBe(200);
  expect(await post('/hendelser/forkast', { filter: { ider }, begrunnelse, dryRun: false })).toMatchObject({
    total: 2,
  });
});

test('a search finds events under earlier idents, and says so when PDL cannot be asked', async () => {
  const { id, person } = await sent(death(world.sim));
  const now = world.sim.folk.put({ tidligereIdenter: [person.fnr] });
  expect(await post('/hendelser/soek', { ident: now.fnr })).toMatchObject({
    items: [{ hendelseId: id }],
    advarsel: null,
  });
  world.sim.faults.set('pdl', { status: 503 });
  expect(await post('/hendelser/soek', { ident: person.fnr })).toMatchObject({
    total: 1,
    advarsel: expect.stringContaining('PDL_HTTP_503'),
  });
});

test('the audit log is searched by person, user and time, and a look at a birth is found under a parent', async () => {
  const { id, mor, person } = await sent(birth(world.sim));
  const headers = { Authorization: `Bearer ${await world.sim.entra.driftToken('Z990002')}` };
  await world.drift(`/hendelser/${id}/innhold`, undefined, { headers });
  const look = { utfoertAv: 'Z990002', handling: 'access', objekt: id };
  expect((await post('/audit/soek', { ident: mor.fnr })).items).toMatchObject([look]);
  expect((await post('/audit/soek', { utfoertAv: 'z990002', fra: daysAgo(1) })).items).toMatchObject([look]);
  expect((await post('/audit/soek', { utfoertAv: 'Z990002', til: daysAgo(2) })).total).toBe(0);

  await world.sql('DELETE FROM inngaaende_hendelse WHERE hendelse_id = $1', [id]);
  const found = await post('/audit/soek', { ident: mor.aktoerId });
  expect(found.items).toMatchObject([{ handling: 'search', request: 'POST /api/drift/audit/soek' }, look]);
  expect(JSON.stringify(found)).not.toContain(person.fnr);
  expect((await world.drift('/audit/soek', {})).status).toBe(400);
});

test("dead letters show Oppgave's words, count as failing everywhere, go in bulk, and go after a year", async () => {
  const { sim, settings } = world;
  const fnr = sim.folk.put().fnr;
  sim.faults.set('oppgave', { status: 503, only: 'POST' });
  const values = [JSON.stringify(journalpostEvent(sim, 'BID-30000001', { aktorId: `99${fnr}` })), '{', '['];
  await sim.producer.send(
    settings.TOPIC_JOURNALPOST!,
    values.map((value) => ({ value })),
  );
  await until(async () => (await get('/dead-letters')).total === 3);
  const [outage] = (await get(`/dead-letters?aarsak=oppgave_http&fra=${daysAgo(1)}`)).items;
  expect((await get(`/dead-letters/${outage.id}`)).avslag).toContain(fnr);
  expect([
    (await get('/oversikt')).arbeidsflyt.feiler,
    (await get('/journalposter?feiler=true')).total,
  ]).toEqual([1, 1]);
  expect((await post('/journalposter/soek', { ident: fnr })).items).toMatchObject([
    { journalpostId: 'BID-30000001' },
  ]);
  expect(world.logs() + (await world.temporalContent())).not.toContain(fnr);

  const remove = (more: object) =>
    world.drift('/dead-letters', { filter: { retry: false }, begrunnelse, ...more }, { method: 'DELETE' });
  expect([(await remove({})).body.total, (await get('/dead-letters')).total]).toEqual([2, 3]);
  expect([(await remove({ dryRun: false })).body.total, (await get('/dead-letters')).total]).toEqual([2, 1]);
  await world.sql("UPDATE dead_letter_kafka SET opprettet_timestamp = now() - interval '367 days'");
  await world.temporal.schedule.getHandle('arbeidsflyt-retention').trigger();
  await until(async () => (await get('/dead-letters')).total === 0);
});

test.each<[Record<string, string>, number]>([
  [{ 'Sec-Fetch-Site': 'cross-site' }, 403],
  [{ 'Sec-Fetch-Site': 'same-site' }, 403],
  [{ Origin: 'https://elsewhere.example' }, 403],
  [{ Origin: 'null' }, 403],
  [{ 'Sec-Fetch-Site': 'same-origin', Origin: 'https://a-proxy.example' }, 200],
  [{}, 200],
])('a change with %j gets %i', async (marks, status) => {
  const headers = { Authorization: `Bearer ${await world.sim.entra.driftToken()}`, ...marks };
  expect((await world.drift('/flyter/abonnent/fortsett', {}, { headers })).status).toBe(status);
});

test('serve gives the page no login', async () => {
  const { status, headers } = await fetch(`${world.url()}/drift`);
  expect([status, headers.get('set-cookie')]).toEqual([200, null]);
  expect(headers.get('content-security-policy')).toContain("default-src 'none'");
});
