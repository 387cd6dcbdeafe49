import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { dateInOslo, addToDate } from '../../src/domain/dates';
import { freePort } from '../../src/local/ports';
import { birth, callsTo, change, death, emigration, rowWhere, utfallOf } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

const TRUSTED_APP = 'trusted-client-id';
const today = dateInOslo(new Date());

let world: World;
let auditPort: number;
beforeAll(async () => {
  auditPort = await freePort();
  world = await startWorld({
    env: {
      // Held for an hour, and closed besides, so that nothing moves unless drift says so.
      FORSINKELSE: 'PT1H',
      AAPNINGSTID: '06:30-23:30',
      STENGTE_DAGER: [today, addToDate(today, { days: 1 })].join(),
      RETRY_INITIAL_DELAY: 'PT10M',
      TEMPORAL_UI_URL: 'http://temporal.test',
      AUDIT_VENDOR: 'Foreldrepenger',
      AUDIT_ADDRESS: `127.0.0.1:${auditPort}`,
      AZURE_APP_PRE_AUTHORIZED_APPS: JSON.stringify([{ name: 'local:team:app', clientId: TRUSTED_APP }]),
    },
  });
});
afterAll(() => world.stop());

async function held<Made extends { event: Parameters<typeof change>[0]; id: string }>(made: Made) {
  await world.sim.leesah.publish(made.event);
  await until(() => world.temporal.workflow.getHandle(`hendelse-${made.id}`).describe());
  return made;
}
const ids = (list: { body: { items: { hendelseId: string }[] } }) =>
  list.body.items.map(({ hendelseId }) => hendelseId);

describe('tokens', () => {
  const statusWith = async (token: string) =>
    (await world.drift('/oversikt', undefined, { headers: { Authorization: `Bearer ${token}` } })).status;
  const app = { idtyp: 'app', roles: ['access_as_application'], azp: TRUSTED_APP };
  const groups = () => [world.settings.DRIFT_GROUP_ID];

  test.each([
    ['a member of the drift group', () => ({ groups: groups() }), 200],
    ['a pre-authorized application', () => app, 200],
    ['another application', () => ({ ...app, azp: 'other', azp_name: 'local:team:app' }), 403],
    ['an application without the role', () => ({ ...app, roles: [] }), 403],
    ['an application in the drift group', () => ({ ...app, azp: 'other', groups: groups() }), 403],
    ['a user who comes through a pre-authorized application', () => ({ ...app, idtyp: 'user' }), 403],
    ['a user in other groups', () => ({ groups: ['other'] }), 403],
    ['a user with too many groups to list', () => ({ _claim_names: { groups: 'src1' } }), 403],
    ['another audience', () => ({ groups: groups(), aud: 'other' }), 401],
    ['another issuer', () => ({ groups: groups(), iss: 'other' }), 401],
    ['an expired token', () => ({ groups: groups(), exp: 1 }), 401],
    ['a token that never expires', () => ({ groups: groups(), exp: undefined }), 401],
  ])('%s', async (_, claims, status) => {
    expect(await statusWith(await world.sim.entra.sign(claims()))).toBe(status);
  });

  test('no token, an unsigned one and an altered one get 401, also on a route that does not exist', async () => {
    const [header, payload, signature] = (await world.sim.entra.driftToken()).split('.');
    const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${payload}.`;
    for (const token of ['', 'rubbish', unsigned, `${header}.e30.${signature}`])
      expect(await statusWith(token)).toBe(401);
    const response = await fetch(`${world.url()}/api/nothing`);
    expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
  });
});

describe('one event', () => {
  test('says where it is and why, by any spelling of its id', async () => {
    const { id, event } = await held(birth(world.sim));
    const correction = change(event, 'KORRIGERT');
    await held({ event: correction, id: correction.hendelseId });
    const { body } = await until(async () => {
      const answer = await world.drift(`/hendelser/${id}`);
      return answer.body.workflow && answer;
    });
    expect(body).toMatchObject({
      hendelseId: id,
      type: 'FOEDSEL',
      endringstype: 'OPPRETTET',
      status: 'MOTTATT',
      utfall: null,
      sisteFeil: null,
      tidslinje: [{ hva: 'MOTTATT' }],
      kjede: [{ hendelseId: id }, { hendelseId: correction.hendelseId }],
      temporalUrl: `http://temporal.test/namespaces/${world.settings.TEMPORAL_NAMESPACE}/workflows/hendelse-${id}`,
      workflow: { steg: 'vurder', venterPaa: 'AAPNINGSTID' },
    });
    const opening = (await world.drift(`/aapningstid?mottatt=${body.mottatt}`)).body.nesteKjoering;
    const spread = Date.parse(body.nesteKjoering) - Date.parse(opening);
    expect(spread >= 0 && spread < 1_740_000).toBe(true);
    expect(Date.parse(body.workflow.venterTil)).toBe(Date.parse(body.nesteKjoering));

    for (const typed of [`hendelse-${id}`, `FØDSEL_${id}`, `fødsel_${id}`, ` ${id.toUpperCase()} `]) {
      expect((await world.drift(`/hendelser/${encodeURIComponent(typed)}`)).body.hendelseId).toBe(id);
    }
    const found = await until(() =>
      world.temporal.workflow
        .count('HendelseType = "FOEDSEL" AND Endringstype = "KORRIGERT"')
        .then(({ count }) => count),
    );
    expect(found).toBe(1);
  });

  test('that is held goes now when forced, though it is closed, and the timeline says who and why', async () => {
    const { id } = await held(death(world.sim));
    expect((await world.drift(`/hendelser/${id}/kjoer-naa`, { begrunnelse: ' Haster ' })).status).toBe(202);
    expect(await utfallOf(world, id)).toBe('SENDT');
    const { tidslinje, nesteKjoering } = (await world.drift(`/hendelser/${id}`)).body;
    expect([nesteKjoering, tidslinje[1]]).toMatchObject([
      null,
      { hva: 'KJOER_NAA', utfoertAv: 'Z990001', begrunnelse: 'Haster' },
    ]);
    expect((await world.drift(`/hendelser/${id}/kjoer-naa`, {})).status).toBe(409);
    expect((await world.drift('/hendelser/unknown/kjoer-naa', {})).status).toBe(404);
  });

  test('is forced by a bare signal too, which also ends a backoff and goes ahead of any backlog', async () => {
    const { id } = await held(death(world.sim));
    const handle = world.temporal.workflow.getHandle(`hendelse-${id}`);
    world.sim.faults.set('fpsak', { status: 503, only: 'motta', times: 1 });
    await handle.signal('kjoerNaa');
    await rowWhere(world, id, "siste_feil = 'FPSAK_HTTP_503'");
    expect(ids(await world.drift('/hendelser?feiler=true'))).toEqual([id]);
    await handle.signal('kjoerNaa');
    expect(await handle.result()).toBe('SENDT');

    const { tidslinje } = (await world.drift(`/hendelser/${id}`)).body;
    expect(tidslinje.map(({ hva }) => hva)).toEqual([
      'MOTTATT',
      'KJOER_NAA',
      'SENDT_TIL_SORTERING',
      'GROVSORTERT',
      'FEILET',
      'KJOER_NAA',
      'HAANDTERT',
    ]);
    const scheduled = (await handle.fetchHistory()).events!.flatMap(
      (event) => event.activityTaskScheduledEventAttributes ?? [],
    );
    expect(new Set(scheduled.map(({ priority }) => priority?.priorityKey))).toEqual(new Set([1]));
  });

  test('that is forced while its send is under way is sent once, and the signal is on record', async () => {
    const { id } = await held(death(world.sim));
    const handle = world.temporal.workflow.getHandle(`hendelse-${id}`);
    world.sim.faults.set('fpsak', { delayMs: 1000, only: 'motta', times: 1 });
    await handle.signal('kjoerNaa');
    await until(() => callsTo(world.sim, 'fpsak', id).length > 0);
    await handle.signal('kjoerNaa');
    expect([await handle.result(), callsTo(world.sim, 'fpsak', id).length]).toEqual(['SENDT', 1]);
    expect(
      await world.sql("SELECT FROM hendelse_tidslinje WHERE hendelse_id = $1 AND hva = 'KJOER_NAA'", [id]),
    ).toHaveLength(2);
  });

  test('whose workflow is gone gets a new one when forced, with no body at all', async () => {
    const { id } = await held(death(world.sim));
    await world.temporal.workflow.getHandle(`hendelse-${id}`).terminate();
    expect((await world.drift(`/hendelser/${id}`)).body.workflow).toBeNull();
    expect((await world.drift(`/hendelser/${id}/kjoer-naa`, undefined, { method: 'POST' })).status).toBe(202);
    expect(await utfallOf(world, id)).toBe('SENDT');
  });

  test('is discarded with a reason, and can be reopened to serve the rest of its hold', async () => {
    const { id } = await held(death(world.sim));
    expect((await world.drift(`/hendelser/${id}/gjenoppta`, {})).status).toBe(409);
    expect((await world.drift(`/hendelser/${id}/forkast`, { begrunnelse: 'Feil' })).body).toMatchObject({
      utfall: 'FORKASTET',
    });
    expect(await world.temporal.workflow.getHandle(`hendelse-${id}`).result()).toBe('FORKASTET');
    expect((await world.drift(`/hendelser/${id}/forkast`, { begrunnelse: 'Feil' })).status).toBe(409);

    expect((await world.drift(`/hendelser/${id}/gjenoppta`, {})).status).toBe(200);
    await rowWhere(world, id, "status = 'MOTTATT' AND venter_paa = 'FORSINKELSE' AND neste_kjoering > now()");
    await world.drift(`/hendelser/${id}/kjoer-naa`, {});
    expect(await utfallOf(world, id)).toBe('SENDT');
    expect((await world.drift(`/hendelser/${id}/gjenoppta`, {})).status).toBe(409);
  });

  test('that is forced during a pause is verified, and waits for fortsett', async () => {
    const { id } = await held(death(world.sim));
    await world.drift('/flyter/abonnent/pause', {});
    await world.drift(`/hendelser/${id}/kjoer-naa`, {});
    await rowWhere(world, id, "status = 'SENDT_TIL_SORTERING' AND venter_paa = 'PAUSE'");
    expect([(await world.drift('/oversikt')).body.abonnent.pauset, await world.metric('paused')]).toEqual([
      true,
      1,
    ]);
    await world.drift('/flyter/Abonnent/fortsett', {});
    expect(await utfallOf(world, id)).toBe('SENDT');
  });

  test('that is only a link in a chain has no workflow, and replaces nothing', async () => {
    const { id, event } = await held(emigration(world.sim));
    const [link] = await world.sim.leesah.publish(change(event, 'KORRIGERT', today));
    await rowWhere(world, link);
    expect((await world.drift(`/hendelser/${link}`)).body).toMatchObject({
      utfall: 'IKKE_RELEVANT',
      workflow: null,
    });
    await world.drift(`/hendelser/${id}/kjoer-naa`, {});
    expect(await utfallOf(world, id)).toBe('SENDT');
  });
});

test('a caseworker asks why a birth never arrived', async () => {
  const { id, mor, far, person } = await held(birth(world.sim));
  mor.harSak = far.harSak = false;
  await world.drift(`/hendelser/${id}/kjoer-naa`, {});
  await utfallOf(world, id);

  for (const ident of [mor.fnr.replace(/^\d{6}/, '$& '), far.aktoerId, person.fnr]) {
    expect((await world.drift('/hendelser/soek', { ident })).body).toMatchObject({
      total: 1,
      items: [{ hendelseId: id, utfall: 'INGEN_SAK' }],
    });
  }
  const details = (await world.drift(`/hendelser/${id}`)).body;
  expect(details.tidslinje.at(-1).tekst).toBe('FP-Sak has a sak for 0 of 3 aktører');
  expect(JSON.stringify(details)).not.toMatch(new RegExp([mor.fnr, person.fnr].join('|')));

  mor.harSak = true;
  await world.drift(`/hendelser/${id}/gjenoppta`, { begrunnelse: 'Saken finnes nå' });
  await world.drift(`/hendelser/${id}/kjoer-naa`, {});
  expect(await utfallOf(world, id)).toBe('SENDT');
});

test('500 wrong deaths are stopped before they are sent, and nothing else is', async () => {
  const innocent = await held(death(world.sim));
  const fra = new Date(Date.now() + 1).toISOString();
  const wrong = await world.sim.leesah.publish(...Array.from({ length: 500 }, () => death(world.sim).event));
  const otherType = await held(birth(world.sim));
  const annulment = change(innocent.event, 'ANNULLERT');
  await held({ event: annulment, id: annulment.hendelseId });
  const filter = { type: 'død', endringstype: 'opprettet', fra };
  await until(
    async () => (await world.drift(`/hendelser?${new URLSearchParams(filter)}`)).body.total === 500,
  );

  const listed: string[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await world.drift(`/hendelser?${new URLSearchParams({ ...filter, limit: '125', cursor })}`);
    expect([page.body.total, page.body.items.length]).toEqual([500, 125]);
    listed.push(...ids(page));
    cursor = page.body.cursor;
  }
  expect(listed.sort()).toEqual(wrong.sort());

  await world.drift(`/hendelser/${wrong[0]}/forkast`, { begrunnelse: 'Først' });
  const request = { filter, begrunnelse: 'Feil i registeret' };
  expect((await world.drift('/hendelser/forkast', request)).body).toMatchObject({ dryRun: true, total: 499 });
  const { body } = await world.drift('/hendelser/forkast', { ...request, dryRun: false });
  expect([body.total, body.items.sort()]).toEqual([499, wrong.slice(1)]);
  expect((await world.drift('/hendelser/forkast', { ...request, dryRun: false })).body.total).toBe(0);

  expect((await world.drift('/oversikt')).body.abonnent.utfall.FORKASTET).toBe(500);
  const fields = async (path: string) => Object.keys((await world.drift(path)).body.abonnent);
  expect(await fields('/oversikt?totaler=false')).toEqual(
    (await fields('/oversikt')).filter((field) => !['status', 'utfall'].includes(field)),
  );
  for (const { id } of [innocent, otherType, { id: annulment.hendelseId }])
    expect((await rowWhere(world, id)).status).toBe('MOTTATT');
  expect(
    await world.sql("SELECT FROM audit WHERE begrunnelse = 'Feil i registeret' AND ident IS NOT NULL"),
  ).toHaveLength(499);
});

test('filters take ordinary typing, and a plain date is a whole day in Oslo', async () => {
  const { mottatt } = await rowWhere(world, (await held(birth(world.sim))).id);
  const day = dateInOslo(mottatt);
  const total = async (query: string) => (await world.drift(`/hendelser?${query}`)).body.total;
  const [{ count }] = await world.sql(
    "SELECT count(*) FROM inngaaende_hendelse WHERE type = 'FOEDSEL' AND status = 'MOTTATT' AND (mottatt AT TIME ZONE 'Europe/Oslo')::date = $1",
    [day],
  );
  expect(
    await total(`type=fødsel&status=mottatt&utfall=&feiler=FALSE&forfalt=false&fra=${day}&til=${day}`),
  ).toBe(count);
  expect(await total(`fra=${addToDate(day, { days: 1 })}`)).toBe(0);
  expect(await total('status=håndtert')).toBe(await total('status=HAANDTERT'));
  expect((await world.drift('/aapningstid?mottatt=2020-01-10T23:20:00+01:00')).body).toEqual({
    nesteKjoering: '2020-01-13T05:30:00.000Z',
  });
});

describe('bad input gets a problem document that names the field and repeats no ident', () => {
  const FNR = '15812650189';
  test.each<[string, unknown, number, string]>([
    [`/hendelser?status=${FNR}`, undefined, 400, 'status'],
    [`/hendelser?fra=${FNR}`, undefined, 400, 'fra'],
    ['/hendelser?til=2026-02-30', undefined, 400, 'til'],
    ['/hendelser?fra=2026-03-02&til=2026-03-01', undefined, 400, 'til'],
    [`/hendelser?cursor=${FNR}`, undefined, 400, 'cursor'],
    ['/hendelser?limit=1001', undefined, 400, 'limit'],
    ['/hendelser?type=DOED&type=FOEDSEL', undefined, 400, 'type'],
    ['/hendelser?stauts=MOTTATT', undefined, 400, 'stauts'],
    [`/hendelser?${FNR}=1`, undefined, 400, 'query'],
    [`/hendelser/${FNR}%00`, undefined, 400, 'id'],
    [`/hendelser/${FNR}%E0%A4%A`, undefined, 400, 'id'],
    [`/hendelser/${FNR}`, undefined, 404, 'id'],
    [`/${FNR}`, undefined, 404, 'route'],
    ['/aapningstid', undefined, 400, 'mottatt: is required'],
    ['/hendelser/soek', { ident: `${FNR}1` }, 400, 'ident'],
    ['/hendelser/soek', { fnr: FNR }, 400, 'ident: is required'],
    ['/hendelser/soek', { ident: +FNR }, 400, 'ident'],
    ['/hendelser/soek', `{"ident":${FNR}`, 400, 'body'],
    ['/hendelser/soek', { ident: FNR, begrunnelse: 'x'.repeat(1_100_000) }, 413, 'body'],
    ['/hendelser/a/forkast', {}, 400, 'begrunnelse: is required'],
    ['/hendelser/a/forkast', { begrunnelse: ' ' }, 400, 'begrunnelse'],
    ['/hendelser/a/forkast', { begrunnelse: '\u200b\u00a0\n' }, 400, 'begrunnelse: is required'],
    ['/hendelser/kjoer-naa', {}, 400, 'filter: is required'],
    [
      '/hendelser/kjoer-naa',
      { filter: { type: 'DOED', identer: ['', ' ', null] } },
      400,
      'identer: must not be empty',
    ],
    ['/hendelser/kjoer-naa', { filter: { type: 'DOED', identer: null } }, 400, 'identer'],
    ['/hendelser/kjoer-naa', { filter: { identer: ['', FNR, `${FNR}1`] } }, 400, 'filter.identer.2'],
    ['/hendelser/kjoer-naa', { filter: { type: 'DOED', plan: '' } }, 400, 'filter.plan'],
    ['/hendelser/kjoer-naa', { plan: FNR }, 400, 'plan'],
    ['/flyter/abonnent/fortsett', { siden: '' }, 400, 'siden'],
    ['/hendelser/a/forkast', { begrunnelse: `${FNR}\0` }, 400, 'begrunnelse'],
    ['/hendelser/kjoer-naa', { filter: {} }, 400, 'filter'],
    ['/hendelser/kjoer-naa', { filter: { type: '' }, dryRun: false }, 400, 'filter'],
    ['/hendelser/kjoer-naa', { filter: { typ: 'DOED', status: 'MOTTATT' } }, 400, 'typ'],
    ['/hendelser/kjoer-naa', { filter: { type: 'DOED' }, dryRun: 'nei' }, 400, 'dryRun'],
    ['/flyter/annen/pause', {}, 400, 'flow'],
    ['/flyter/arbeidsflyt/pause', {}, 404, 'flow'],
    ['/dead-letters/99999999999999999999', undefined, 400, 'id'],
  ])('%s %j', async (path, body, status, field) => {
    const answer = await world.drift(path, body, typeof body === 'string' ? { body } : {});
    expect(answer.headers.get('content-type')).toMatch(/^application\/problem\+json/);
    expect(answer.body).toMatchObject({ status, detail: expect.stringContaining(field) });
    expect(JSON.stringify(answer.body) + world.logs()).not.toContain(FNR);
  });
});

test('an ø that curl leaves unencoded in a query is refused with the remedy', async () => {
  const socket = connect(Number(new URL(world.url()).port), '127.0.0.1');
  socket.write('GET /api/drift/hendelser?type=FØDSEL HTTP/1.1\r\nHost: drift\r\n\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 400 [^]*problem\+json[^]*as ae, oe and aa/);
});

test('a dead letter can be listed, read, tried again and deleted', async () => {
  const { value } = world.sim.leesah.encode(death(world.sim).event);
  await world.sim.producer.send(world.sim.leesah.topic, [{ value: value.subarray(0, -3) }]);
  const [letter] = await until(async () => {
    const { items } = (await world.drift('/dead-letters?flyt=abonnent&retry=false')).body;
    return items.length > 0 && items;
  });
  expect(letter).toMatchObject({
    topic: world.sim.leesah.topic,
    retry: false,
    retryCount: 0,
    aarsak: 'AVRO_UNREADABLE: it ends too early',
  });
  expect(letter).not.toHaveProperty('payload');
  const path = `/dead-letters/${letter.id}`;
  expect((await world.drift(path)).body.payload).toBe(value.subarray(0, -3).toString('base64'));

  expect((await world.drift('/dead-letters/proev-igjen', { filter: { retry: false } })).body).toEqual({
    dryRun: true,
    total: 1,
    plan: expect.any(String),
    utloeper: expect.any(String),
    items: [letter.id],
    gjenstaar: 0,
    hoppetOver: { total: 0, grunner: {} },
  });
  expect((await world.drift(`${path}/proev-igjen`, {})).status).toBe(202);
  expect((await world.drift(path)).body).toMatchObject({ retry: false, retryCount: 1 });

  expect((await world.drift(path, {}, { method: 'DELETE' })).status).toBe(400);
  expect((await world.drift(path, { begrunnelse: 'Avkortet' }, { method: 'DELETE' })).status).toBe(200);
  expect([(await world.drift(path)).status, await world.metric('dead_letters')]).toEqual([404, 0]);
});

test("every look and change is audited, and an employee's looks reach a collector that has been down until now", async () => {
  const { id, person } = await held(birth(world.sim));
  const app = { idtyp: 'app', roles: ['access_as_application'], azp: TRUSTED_APP };
  const headers = { Authorization: `Bearer ${await world.sim.entra.sign(app)}` };
  await world.drift(`/hendelser/${id}/innhold`, undefined, { headers });
  await world.drift('/hendelser/kjoer-naa', { filter: { identer: [person.fnr] } });
  await world.drift(`/hendelser/${id}/forkast`, { begrunnelse: 'Feil' });
  await world.drift(`/hendelser/${id}/innhold`);
  await world.drift('/hendelser/soek', { ident: person.fnr });

  let received = '';
  const collector = createServer((socket) => socket.on('data', (chunk) => (received += chunk))).listen(
    auditPort,
    '127.0.0.1',
  );
  await until(() => received.includes(`duid=${person.fnr} request=POST /api/drift/hendelser/soek`)).finally(
    () => once(collector.close(), 'close'),
  );
  const lines = received.trimEnd().split('\n');
  expect(lines.filter((line) => line.includes(person.fnr))).toEqual([
    expect.stringMatching(
      new RegExp(
        `^\\S+ hendelsesflyt: CEF:0\\|Foreldrepenger\\|hendelsesflyt\\|.*audit:access.*suid=Z990001 .* cs3=${id} cs3Label=id$`,
      ),
    ),
    expect.stringContaining('|audit:search|'),
  ]);
  expect(lines.filter((line) => !line.includes(' duid=') || line.includes('audit:update'))).toEqual([]);

  const audited = JSON.stringify(await world.sql('SELECT DISTINCT request FROM audit'));
  for (const request of [
    'GET /api/drift/hendelser/{id}',
    '/pause',
    '/fortsett',
    '/gjenoppta',
    '/kjoer-naa',
    'GET /api/drift/dead-letters/{id}',
    'DELETE',
  ]) {
    expect(audited).toContain(request);
  }
});

test('retention runs from a Schedule, once a night, also across daylight saving', async () => {
  const schedule = world.temporal.schedule.getHandle('abonnent-retention');
  const { startTime } = await world.temporal.workflowService.listScheduleMatchingTimes({
    namespace: world.temporal.options.namespace,
    scheduleId: schedule.scheduleId,
    startTime: { seconds: Date.UTC(2040, 0) / 1000 } as never,
    endTime: { seconds: Date.UTC(2040, 11, 31) / 1000 } as never,
  });
  expect(startTime).toHaveLength(365);

  await world.sql(
    "UPDATE inngaaende_hendelse SET mottatt = now() - interval '2 years', status_siden = now() - interval '2 years'",
  );
  await schedule.trigger();
  await until(async () => (await world.drift('/hendelser?status=HAANDTERT')).body.total === 0);
  expect((await world.drift('/hendelser')).body.total).toBeGreaterThan(0);
});

test('a rotated signing key is picked up, and keys that cannot be fetched give 503', async () => {
  await world.sim.entra.rotateKey();
  const headers = { Authorization: `Bearer ${await world.sim.entra.driftToken()}` };
  const status = async () => (await world.drift('/oversikt', undefined, { headers })).status;
  world.sim.faults.set('entra', { status: 500 });
  expect(await status()).toBe(503);
  world.sim.faults.clear();
  await until(async () => (await status()) === 200);
});
