import { createServer } from 'node:http';
import type { Browser, Page } from 'playwright-core';
import { osloTid } from '../../src/domain/dato';
import { freePort } from '../../src/local/ports';
import { Folk } from '../../src/local/simulator/folk';
import { Database } from '../../src/store/database';
import { devPlace } from '../support/dev';
import { kcat } from '../support/kcat';
import { daysAgo } from '../support/personhendelser';
import { until } from '../support/until';
import { openChromium } from './chromium';

// What on-call does on the page, as docs/runbook.md tells it, against `npm start`.

let place: Awaited<ReturnType<typeof devPlace>>;
let browser: Browser;
let page: Page;
let db: Database;
let link: string;
let elsewhere: string[];
const [addresses, complaints] = [[] as string[], [] as string[]];

beforeAll(async () => {
  place = await devPlace();
  const run = await place.start([], {
    RETRY_INITIAL_DELAY: 'PT10M',
    PDL_MAX_PER_SECOND: '200',
    FPSAK_MAX_PER_SECOND: '200',
  });
  [link] = /http:\S+/.exec(run.output)!;
  db = new Database({ url: /postgresql:\S+/.exec(run.output)![0] });
  ({ browser, page, elsewhere } = await openChromium('Pacific/Honolulu'));
  page.on('request', (request) => addresses.push(request.url()));
  page.on('framenavigated', (frame) => addresses.push(frame.url()));
  page.on('pageerror', ({ message }) => complaints.push(message));
  page.on('console', (line) => /Content.Security|Trusted/.test(line.text()) && complaints.push(line.text()));
});
beforeEach(async () => {
  await page.goto('about:blank');
  await page.goto(link);
});
afterAll(async () => {
  await Promise.all([browser?.close(), db?.close()]);
  await place.remove();
});

const folk = new Folk({});
// The samples have taken the first numbers.
const people = Array.from({ length: 500 }, () => folk.put().fnr).slice(50);
const used: string[] = [];
const somebody = () => (used.push(people.pop()!), used.at(-1)!);

async function simulator(method: string, path: string, body?: object) {
  const response = await fetch(place.simulator + path, { method, body: JSON.stringify(body) });
  return JSON.parse((await response.text()) || '{}');
}
const happen = async (event: object): Promise<string> =>
  (await simulator('POST', '/rest/api/pdl/leesah', { endringstype: 'OPPRETTET', ...event })).hendelseId;
const die = (fnr: string) => happen({ type: 'dødshendelse', fnr, doedsdato: daysAgo(1) });
const inFpSak = async (id: string) =>
  (await simulator('GET', '/simulator/fpsak')).filter((told) => told.id.includes(id));

const shows = (text: string | RegExp) => page.locator('main').getByText(text).first().waitFor();
const click = (name: string | RegExp, role: 'button' | 'link' = 'button') =>
  page.getByRole(role, { name }).first().click();
const screenshot = (name: string) =>
  process.env.SCREENSHOTS &&
  page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
async function search(text: string) {
  await page.getByRole('searchbox').fill(text);
  await page.keyboard.press('Enter');
}
async function act(name: string, begrunnelse: string) {
  await click(name);
  await page.getByRole('dialog').getByLabel('Begrunnelse').fill(begrunnelse);
  await click('Confirm');
  await shows(`Done: ${name}`);
}

test('the morning check is one screen, which says who paused and why', async () => {
  expect(link).toMatch(/\/drift$/);
  await shows('All is well');
  const [{ sent }] = await db.sql<{ sent: Date }>(
    "SELECT max(status_siden) AS sent FROM inngaaende_hendelse WHERE utfall = 'SENDT'",
  );
  await shows(osloTid(sent).slice(0, 19).replace('T', ' '));
  await page.getByText('Figures by day').first().click();
  await click('1 SENDT', 'link');
  await shows('Birth, new');

  await click('Status', 'link');
  await act('Pause arbeidsflyt', '<img src=x onerror=alert(1)> Oppgave oppgraderes');
  await shows('A flow is paused');
  await shows('Paused by Z990001 since');
  await shows('<img src=x onerror=alert(1)> Oppgave oppgraderes');
  await screenshot('paused');
  await act('Continue arbeidsflyt', 'Ferdig');
  await shows('All is well');
});

test('why a father was not told, telling him, and who then looked at him', async () => {
  const [fnrMor, fnrFar, fnrBarn] = [somebody(), somebody(), somebody()];
  const id = await happen({ type: 'fødselshendelse', fnrMor, fnrBarn, foedselsdato: daysAgo(9) });
  await until(async () => (await inFpSak(id)).length === 1);
  await simulator('PUT', `/simulator/personer/${fnrBarn}/foreldre`, { MOR: fnrMor, FAR: fnrFar });

  await search(` ${fnrMor.slice(0, 6)} ${fnrMor.slice(6)}`);
  await click('Birth, new', 'link');
  await click('Show content');
  await shows('PDL showed only one parent');
  await shows(/Due [\d-]+ [\d:]+$/);
  await screenshot('father-before');
  await click('Send again');
  await page.getByLabel('How').selectOption('BARE_NYE');
  await page.getByLabel('Begrunnelse').fill('Farskapet er registrert');
  await screenshot('father-dialog');
  await click('Confirm');
  await until(async () => (await inFpSak(id)).length === 2);
  expect((await inFpSak(id))[1]).toMatchObject({
    id: `FØDSEL_${id}_2`,
    aktørIdForeldre: [{ aktørId: `99${fnrFar}` }],
  });
  await until(
    async () =>
      (await db.sql("SELECT FROM inngaaende_hendelse WHERE hendelse_id = $1 AND utfall = 'SENDT'", [id]))
        .length > 0,
  );
  await search(`FØDSEL_${id}_2`);
  await shows(`FP-Sak registered FØDSEL_${id}_2`);
  await click('Show content');
  await shows('Delivery 2');
  await screenshot('father-after');

  await click('Who has looked', 'link');
  await page.getByLabel('Ident').fill(fnrFar);
  await click('Find');
  await shows('GET /hendelser/{id}/innhold');
  await shows('Farskapet er registrert');
  await screenshot('audit');
});

test('300 wrong deaths among 20 true are discarded from a pasted list', async () => {
  await act('Pause abonnent', 'Feil dødsfall fra registeret');
  const [wrong, right] = [300, 20].map((length) => Array.from({ length }, somebody));
  const ids = await Promise.all([...wrong, ...right].map(die));
  await until(
    async () =>
      (await db.sql('SELECT FROM inngaaende_hendelse WHERE hendelse_id = ANY($1)', [ids])).length === 320,
  );

  await click('Many events', 'link');
  await page.getByLabel('Type').selectOption('DOED');
  await page.getByLabel('Change').selectOption('OPPRETTET');
  await page.getByLabel('Begrunnelse').fill('Liste fra Skatteetaten');
  await page.getByLabel('List of idents').fill(`fnr\n${wrong[0].slice(1)}`);
  await click('Dry run');
  await shows('Line 2 has ten digits');
  const pasted = [
    '\uFEFFFødselsnummer',
    ...wrong.slice(0, 100),
    '',
    wrong.slice(100, 200).join(', '),
    `"${wrong.slice(200).join('";"')}"`,
    somebody(),
  ];
  await page.getByLabel('List of idents').fill(pasted.join('\r\n'));
  await click('Dry run');
  await shows('Dry run: 300 would be changed');
  await shows('1 of the list');
  await screenshot('list');
  expect(await db.sql("SELECT FROM inngaaende_hendelse WHERE utfall = 'FORKASTET'")).toEqual([]);
  await click('Confirm: Discard 300');
  await shows('Done: 300 changed');

  await click('Status', 'link');
  await act('Continue abonnent', 'Listen er forkastet');
  await until(
    async () =>
      (await db.sql('SELECT FROM inngaaende_hendelse WHERE hendelse_id = ANY($1) AND utfall IS NULL', [ids]))
        .length === 0,
  );
  const told = (await inFpSak('DØD_')).map(({ id }) => id.slice(4)).filter((id) => ids.includes(id));
  expect(told.sort()).toEqual(ids.slice(300).sort());
}, 180_000);

test('two days that FP-Sak has lost are sent again', async () => {
  const ids = await Promise.all([1, 2, 3, 4].map(() => die(somebody())));
  for (const [i, id] of ids.entries()) {
    const backdate =
      "UPDATE inngaaende_hendelse SET status_siden = $2 WHERE hendelse_id = $1 AND utfall = 'SENDT' RETURNING 1";
    await until(async () => (await db.sql(backdate, [id, `${daysAgo(i + 1)}T12:00Z`])).length > 0);
  }
  await simulator('DELETE', '/simulator/fpsak');

  await click('Many events', 'link');
  await page.getByLabel('Action').selectOption('send-igjen');
  await page.getByLabel('Finished from').fill(daysAgo(3));
  await page.getByLabel('Finished to').fill(daysAgo(1));
  await page.getByLabel('at (optional)').last().fill('06:00');
  await page.getByLabel('Begrunnelse').fill('FP-Sak er gjenopprettet');
  await click('Dry run');
  await click('Confirm: Send again 2');
  await shows('Done: 2 changed');
  await screenshot('again');
  await until(async () => (await inFpSak('')).length === 2);
  expect((await inFpSak('')).map(({ id }) => id).sort()).toEqual(
    [ids[1], ids[2]].map((id) => `DØD_${id}`).sort(),
  );
});

test('the cause of a 400 is found from the first screen, by keyboard alone and on a phone', async () => {
  await page.setViewportSize({ width: 375, height: 720 });
  await simulator('PUT', '/simulator/faults/fpsak', { status: 400, only: 'motta', times: 1 });
  const id = await die(somebody());
  await until(
    async () => (await db.sql('SELECT FROM inngaaende_hendelse WHERE siste_feil IS NOT NULL')).length > 0,
  );
  async function tabTo(text: string) {
    await until(
      async () => (
        await page.keyboard.press('Tab'),
        (await page.locator(':focus').textContent({ timeout: 100 }))!.includes(text)
      ),
    );
    await page.keyboard.press('Enter');
  }
  const fitsTheScreen = async () =>
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);

  await page.reload();
  await shows('Something needs a look');
  await shows('its content has the refusal');
  await fitsTheScreen();
  await screenshot('phone-home');
  await tabTo('FPSAK_HTTP_400');
  await shows('and failing with');
  await tabTo('Death, new');
  await shows('Next try');
  await tabTo('Show content');
  await shows(/Cannot handle .*DØD_/);
  await fitsTheScreen();
  await screenshot('phone-400');

  await tabTo('Run now');
  await page.keyboard.type('Rettet i FP-Sak');
  await tabTo('Confirm');
  await until(async () => (await inFpSak(id)).length === 1);
  await page.setViewportSize({ width: 1400, height: 860 });
}, 150_000);

test('an oppgave leads to its journalpost, and a dead letter can be read and deleted', async () => {
  const [{ id, journalpostId }] = await simulator('GET', '/simulator/oppgaver');
  await search(String(id));
  await shows(`JOARK-${journalpostId}`);
  await shows('Mottatt, with its open JFR');
  await screenshot('journalpost');

  await kcat(`127.0.0.1:${place.env.DEV_KAFKA_PORT}`, 'bidrag.journalpost', '<script>alert(1)</script>');
  await until(async () => (await db.sql('SELECT FROM dead_letter_kafka')).length > 0);
  await click('Dead letters', 'link');
  await page.locator('main table a').click();
  await shows('<script>alert(1)</script>');
  await screenshot('dead-letter');
  await act('Delete', 'Ikke en melding');
  await shows('None.');
  await click('Differences', 'link');
  await shows('What a shadow would still write');
});

test('a form on another origin cannot make the logged-in browser change anything', async () => {
  await shows('All is well');
  const pause = link.replace('/drift', '/api/drift/flyter/abonnent/pause');
  const other = createServer((_, response) =>
    response
      .setHeader('Content-Type', 'text/html')
      .end(`<form method="post" action="${pause}"><button>Go</button></form>`),
  ).listen(await freePort(), '127.0.0.1');
  await until(() => other.listening);
  await page.goto(`http://localhost:${other.address()!['port']}`);
  const [response] = await Promise.all([page.waitForResponse(pause), click('Go')]).finally(() =>
    other.close().closeAllConnections(),
  );
  expect([response.status(), await db.sql('SELECT FROM flyt WHERE pauset')]).toEqual([403, []]);
});

test('no ident, not even a mistyped one, was in an address, and nothing was loaded from outside', async () => {
  const mistyped = `fnr ${somebody()}`;
  await search(mistyped);
  await shows('A fødselsnummer has 11 digits');
  expect(addresses.filter((address) => address.includes('/hendelser/soek'))).not.toEqual([]);
  expect(used.filter((fnr) => addresses.some((address) => address.includes(fnr)))).toEqual([]);
  expect([elsewhere, complaints]).toEqual([[], []]);
});
