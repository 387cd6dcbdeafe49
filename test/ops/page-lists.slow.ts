import { readFile } from 'node:fs/promises';
import { until } from '../support/until';
import { DESKTOP, onTheDriftPage, PHONE } from './drift-page';

// What the page says of searches, lists and plans.

const here = onTheDriftPage();
const { allAre, choose, click, die, fill, happen, look, search, shows, simulator, somebody } = here;

test('a search says what it could not find, and offers nothing for a bare number', async () => {
  await search('999999');
  await shows('no sak or søknad with this number');
  await shows('no journalpost with this number');
  expect(await here.page.locator('main a, main button').allInnerTexts()).toEqual(['Search again']);
  await look('number-unknown');
  await search('abcdef01');
  await shows("No event's id begins with this");
  await click('Differences', 'link');
  await shows('No shadow runs here');
  await look('no-shadow');
});

test('the search field has room for its hint, and keeps the focus after a typo', async () => {
  const { page } = here;
  const field = page.getByRole('searchbox');
  await field.fill((await field.getAttribute('placeholder'))!);
  for (const size of [PHONE, { width: 1100, height: 700 }, DESKTOP]) {
    await page.setViewportSize(size);
    expect([size, await field.evaluate((input) => input.scrollWidth - input.clientWidth)]).toEqual([size, 0]);
  }

  const fnr = somebody();
  await search(fnr.slice(0, -1));
  await shows('neither an ident nor an id');
  await page.keyboard.type(fnr.slice(-1));
  await page.keyboard.press('Enter');
  await shows(`Person ${fnr}`);
});

test('a new id is not offered for an event whose id is too long for one', async () => {
  const id = await die(somebody());
  await allAre([id], "utfall = 'SENDT'");
  await here.page.route(`**/hendelser/${id}{,/tidslinje}`, async (route) =>
    route.fulfill({ json: { ...(await (await route.fetch()).json()), kanSendesSom: ['SAMME_ID'] } }),
  );
  await search(id);
  await click('Send again');
  expect(await here.page.locator('dialog .choice label').allInnerTexts()).toEqual([
    expect.stringContaining('SAMME_ID'),
  ]);
  await here.page.unroute(`**/hendelser/${id}{,/tidslinje}`);
});

// With SCREENSHOTS, this makes docs/drift.png.
test('Status says what each flow does, and charts its last 14 days', async () => {
  const { page } = here;
  const isStatus = ({ pathname }: URL) => /\/(oversikt|statistikk|neste)$/.test(pathname);
  const days = (utfall: (size: number) => object) =>
    [0, 509, 460, 501, 502, 538, 0, 0, 531, 482, 518, 469, 470, 0].map((size, i) => ({
      dato: `2026-03-${String(i + 1).padStart(2, '0')}`,
      utfall: utfall(size),
    }));
  const share = (size: number, part: number) => Math.round(size * part);
  const madeUp = {
    oversikt: ({ abonnent, arbeidsflyt }) => ({
      abonnent: {
        ...abonnent,
        uferdige: 412,
        sistInn: '2026-03-14T09:17:15Z',
        sistUt: '2026-03-13T22:15:52Z',
      },
      arbeidsflyt: { ...arbeidsflyt, sistInn: '2026-03-14T09:12:40Z', sistUt: '2026-03-14T09:12:41Z' },
    }),
    statistikk: () => ({
      abonnent: days((n) => ({ SENDT: share(n, 0.4), INGEN_SAK: share(n, 0.58), ERSTATTET: share(n, 0.02) })),
      arbeidsflyt: days((n) => ({
        OPPRETTET: share(n, 0.5) + 9,
        ENDRET: share(n, 0.1),
        LUKKET: share(n, 0.45),
      })),
    }),
    neste: () => ({ neste: { fra: '2026-03-16T05:30:00Z', til: '2026-03-16T05:59:00Z', antall: 398 } }),
  };
  await page.route(isStatus, async (route) => {
    const answer = madeUp[new URL(route.request().url()).pathname.split('/').at(-1)!];
    await route.fulfill({ json: answer(await (await route.fetch()).json()) });
  });
  await page.reload();
  await shows('398 events are due');
  await shows('No sak');
  expect(await page.locator('.flows h2 + p').allInnerTexts()).toEqual([
    expect.stringContaining('Tells FP-Sak'),
    expect.stringContaining('(oppgave) open'),
  ]);
  expect(await page.locator('.chart > div').count()).toBe(28);
  await look('status-in-use');
  // The picture ends above the line with today's date, which does not fit the made-up days.
  const { y, height } = (await page.locator('.flows').boundingBox())!;
  const clip = { x: 0, y: 0, width: DESKTOP.width, height: y + height };
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/drift.png`, clip });
  await page.unroute(isStatus);
});

test('the short id that a list shows finds its event', async () => {
  const id = await die(somebody());
  await allAre([id], "utfall = 'SENDT'");
  await here.page.goto(`${here.link}#/hendelser?hendelseId=${id}`);
  await search(await here.page.locator('td[data-heading=Id]').innerText());
  await shows(id);
  await shows('Timeline');
});

test("a list's bad lines are shown together", async () => {
  await click('Many events', 'link');
  await choose('Action', 'Discard');
  await fill('List of idents', `fnr (${somebody()})\n1,54E+10\nukjent\n${somebody()} (${somebody()})`);
  await click('Dry run');
  await shows('3 lines of the list must be mended');
  await shows(/^Line 4 .* any of them could be meant/);
  await look('bad-lines');
});

test('a list of unfinished events says when each is due, and can be had as a file', async () => {
  await simulator('PUT', '/simulator/faults/pdl', { status: 503 });
  const id = await die(somebody());
  await allAre([id], 'siste_feil IS NOT NULL');
  await simulator('DELETE', '/simulator/faults/pdl');
  await here.db.sql(
    "UPDATE inngaaende_hendelse SET neste_kjoering = '2126-03-04 06:45+01' WHERE hendelse_id = $1",
    [id],
  );
  await here.page.goto(`${here.link}#/hendelser?nesteFra=2126-03-04`);
  await shows('2126-03-04 06:45:00');
  expect(await here.page.locator('main th').allInnerTexts()).toEqual([
    'Event',
    'State',
    'Received',
    'Due',
    'Id',
  ]);
  await look('due');

  const [download] = await Promise.all([here.page.waitForEvent('download'), click('Download as CSV')]);
  const lines = (await readFile(await download.path(), 'utf8')).split('\r\n');
  expect([download.suggestedFilename(), lines.map((line) => line.split(';')[0])]).toEqual([
    'hendelser.csv',
    ['\uFEFFhendelseId', id, ''],
  ]);
  await here.drift(`/hendelser/${id}/kjoer-naa`, {});
  await allAre([id], "utfall = 'SENDT'");
});

test('the list of events can be narrowed to a period', async () => {
  await click(/^Events/, 'link');
  await shows('Birth, new');
  await here.page.getByText('Choose a period').click();
  await fill('Received from', '2020-02-01');
  await fill('Received to', '2020-01-31');
  await click('Show');
  await shows('“Received to” is before “Received from”');
  await look('period');
  await fill('Received from', '2020-01-01');
  await click('Show');
  await shows('Received from 2020-01-01 · Received to 2020-01-31');
  await shows('None.');
});

test('Status says how many are due at the next opening, and links to them', async () => {
  // `npm start` is always open.
  const neste = { fra: '2126-03-04T05:30:00.000Z', til: '2126-03-04T05:59:00.000Z', antall: 12 };
  await here.page.route('**/aapningstid/neste', (route) => route.fulfill({ json: { neste } }));
  await here.page.reload();
  await shows('2126-03-04 06:30:00');
  await look('next-opening');
  await click('12 events are due at the next opening', 'link');
  await shows('Due from 2126-03-04 06:30:00 · Due to 2126-03-04 06:59:00');
  await shows('None.');
  await here.page.unroute('**/aapningstid/neste');
});

test('after a lost reply FP-Sak has not confirmed it, and content that is open follows the event', async () => {
  await simulator('PUT', '/simulator/faults/fpsak', { cut: 'after', only: 'motta', times: 1 });
  const id = await die(somebody());
  await allAre([id], 'siste_feil IS NOT NULL');
  await search(id);
  await click('Show content');
  const told = here.page.locator('td[data-heading="FP-Sak was told"]');
  expect(await told.innerText()).toBe('Not confirmed');
  await look('not-confirmed');

  await here.page.getByRole('searchbox').focus();
  await here.drift(`/hendelser/${id}/kjoer-naa`, {});
  await told.getByText('Yes').waitFor();
  expect(await here.page.evaluate('document.activeElement.type')).toBe('search');
});

test("a plan's page counts how its events ended, and links to each group", async () => {
  const people = [somebody(), somebody(), somebody()];
  const ids = await Promise.all(people.map(die));
  await allAre(ids, "utfall = 'SENDT'");
  await simulator('PUT', `/simulator/personer/${people[0]}`, { harSak: false });
  await click('Many events', 'link');
  await choose('Action', 'Send again');
  await click('SAMME_ID', 'radio');
  await fill('List of idents', ids.join('\n'));
  await fill('Begrunnelse', 'Prøve');
  await click('Dry run');
  await click('Confirm: Send again 3 events');
  await shows('Finished. FP-Sak registered 0 of 3');
  await here.page.locator('td').getByText('nobody had a sak').waitFor();
  expect(await here.text()).toMatch(
    /2 events · FP-Sak already had the id.*\s+1 event · Not sent: nobody had a sak/,
  );
  await until(async () => (await here.page.locator('main td .plain').count()) === 3);
  expect(await here.page.locator('main .good').count()).toBe(0);
  await look('plan-groups');
  await click(/^1 event/, 'link');
  await shows('The last attempt: Not sent');
  await shows(ids[0].slice(0, 8));
  expect(await here.page.locator('main tbody tr').count()).toBe(1);
});

test('an event that has been replaced offers no action, and says why', async () => {
  const fnr = somebody();
  const id = await die(fnr);
  await allAre([id], "utfall = 'SENDT'");
  await search(id);
  await here.page.getByRole('button', { name: 'Send again' }).waitFor();
  const annulment = await happen({
    type: 'dødshendelse',
    endringstype: 'ANNULLERT',
    fnr,
    tidligereHendelseId: id,
  });
  await shows(`The event has been replaced by ${annulment}`);
  expect(await here.page.locator('main button').allInnerTexts()).toEqual(['Show content']);
  await look('replaced');
});

test('a journalpost that is no longer mottatt offers no Stop', async () => {
  const message = { journalpostId: 'BID-30000079', fnr: somebody(), tema: 'BID', status: 'JOURNALFØRT' };
  await here.produce('bidrag.journalpost', JSON.stringify(message));
  await search('BID-30000079');
  await shows('Needs no JFR');
  await shows(/^JOURNALF/);
  expect(await here.page.locator('main button').allInnerTexts()).toEqual(['Synchronise']);
});
