import Papa from 'papaparse';
import { request } from 'undici';
import { death, rowWhere } from '../support/personhendelser';
import { until } from '../support/until';
import { startWorld, type World } from '../support/world';

// The list of events: what is due when, and the list as a file.

let world: World;
beforeAll(async () => {
  world = await startWorld({
    env: { FORSINKELSE: 'PT1H', AAPNINGSTID: '06:30-23:30', SWEEP_INTERVAL: 'PT1H' },
  });
});
afterEach(() => world.sql('DELETE FROM inngaaende_hendelse'));
afterAll(() => world.stop());

const get = async (path: string) => (await world.drift(path)).body;
const listed = async (query: string) =>
  (await get(`/hendelser?${query}`)).items.map(({ hendelseId }) => hendelseId);
const download = async (query = '', Accept = 'text/csv') =>
  request(`${world.url()}/api/drift/hendelser?${query}`, {
    headers: { Authorization: `Bearer ${await world.sim.entra.driftToken()}`, Accept },
  });

/** Rows without workflows, all received in the same microsecond. With no `utfall` they are unfinished. */
const insert = (ids: string[], utfall: string | null, due = '2126-03-04 06:45+01') =>
  world.sql(
    `INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, opprettet, kafka_offset, mottatt, bare_lenke,
       status, status_siden, utfall, neste_kjoering, payload, person_hasher)
     SELECT id, 'DOED', 'OPPRETTET', at, 0, at, false, CASE WHEN $2::text IS NULL THEN 'MOTTATT' ELSE 'HAANDTERT' END,
       at, $2, $3, '{}', '{}'
     FROM unnest($1::text[]) id, (SELECT timestamptz '2026-06-30 22:30:00.123456Z' AS at) receipt`,
    [ids, utfall, due],
  );
const manyIds = (length: number) => Array.from({ length }, (_, i) => `e-${String(i).padStart(80, '0')}`);

test('nesteFra and nesteTil find the unfinished events that are due then, also for an action', async () => {
  await insert(['monday'], null, '2126-03-04 23:59+01');
  await insert(['tuesday'], null, '2126-03-05 00:00+01');
  await insert(['finished'], 'SENDT', '2126-03-04 06:45+01');
  const filter = { nesteFra: '2126-03-04', nesteTil: '2126-03-04' };
  expect([
    await listed(`${new URLSearchParams(filter)}`),
    await listed('nesteFra=2126-03-05'),
    (await world.drift('/hendelser/kjoer-naa', { filter })).body.items,
    (await get('/hendelser?nesteFra=2126-03-05&nesteTil=2126-03-04')).detail,
  ]).toEqual([['monday'], ['tuesday'], ['monday'], 'nesteTil: is before nesteFra']);
});

test('the next opening counts what is due in its spread', async () => {
  const { fra, til } = (await get('/aapningstid/neste')).neste;
  await insert(['first'], null, fra);
  await insert(['last'], null, til);
  await insert(['later'], null);
  expect((await get('/aapningstid/neste')).neste).toEqual({ fra, til, antall: 2 });
});

test('a short id finds every event that has it', async () => {
  await insert(['1f2e6745-a', '1f2e6745-b', '1f2e6746-a'], 'SENDT');
  expect(await listed('kortId=1F2E6745')).toEqual(['1f2e6745-b', '1f2e6745-a']);
});

describe('as CSV', () => {
  test('it has every match once, under a header, with Oslo times', async () => {
    const ids = manyIds(1200);
    await insert(ids, 'INGEN_SAK');
    await insert(['other'], 'SENDT');
    const { headers, body } = await download('utfall=INGEN_SAK');
    const text = Buffer.from(await body.arrayBuffer()).toString();
    expect([headers['content-type'], text.slice(0, 17)]).toEqual([
      'text/csv; charset=utf-8',
      '\uFEFFhendelseId;type;',
    ]);
    const { data } = Papa.parse<Record<string, string>>(text, { header: true, skipEmptyLines: true });
    expect(data.map(({ hendelseId }) => hendelseId)).toEqual(ids.toReversed());
    expect(Object.keys(data[0])).toEqual(Object.keys((await get('/hendelser')).items[0]));
    expect(data[0]).toMatchObject({ mottatt: '2026-07-01 00:30:00', nesteKjoering: '', muligSendt: 'false' });
  });

  test('it names nobody, and no cell is a formula', async () => {
    const { id, event, person } = death(world.sim);
    await world.sim.leesah.publish(event);
    await rowWhere(world, id);
    await insert(['-1-1'], null);
    await world.sql("UPDATE inngaaende_hendelse SET siste_feil = $1 WHERE hendelse_id = '-1-1'", [
      '=1+1;\n"ø"',
    ]);
    const text = await (await download()).body.text();
    expect([text.includes(id), text.includes(person.fnr)]).toEqual([true, false]);
    expect(Papa.parse(text, { header: true }).data).toContainEqual(
      expect.objectContaining({ hendelseId: "'-1-1", sisteFeil: '\'=1+1;\n"ø"' }),
    );
  });

  test.each(['text/csv; charset=UTF-8', 'text/csv;header=present', 'text/csv, */*;q=0.1'])(
    'Accept: %s gives it too',
    async (accept) => expect(await (await download('', accept)).body.text()).toMatch(/^hendelseId;/),
  );

  test('no match gives the header alone, and a bad filter is a problem document', async () => {
    expect(await (await download()).body.text()).toMatch(/^hendelseId;[^\n]*\r\n$/);
    expect(await (await download('fra=i+går')).body.json()).toMatchObject({ status: 400 });
  });

  test('a third download is refused, one that is left frees its place, and one that fails is cut', async () => {
    // More than the sockets can buffer, so that a download which is not read stays open.
    await insert(manyIds(60_000), 'SENDT');
    const [left, failing] = [await download(), await download()];
    expect(await (await download()).body.json()).toMatchObject({ status: 429 });

    left.body.on('error', () => undefined).destroy();
    await until(async () => (await (await download('type=FOEDSEL')).body.text()).startsWith('hendelseId'));
    await world.sql(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'FETCH%'",
    );
    await expect(failing.body.text()).rejects.toMatchObject({ code: 'UND_ERR_SOCKET' });
  });
});
