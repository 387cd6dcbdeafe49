import type { Route } from 'playwright-core';
import { until } from '../support/until';
import { onTheDriftPage } from './drift-page';

// The page when replies are lost, services are down, colleagues act meanwhile, and the user goes back.

const here = onTheDriftPage();
const { act, allAre, choose, click, die, fill, inFpSak, look, search, shows, simulator, somebody } = here;

const isApi = ({ pathname }: URL) => pathname.startsWith('/api/');
afterEach(() => here.page.unroute(isApi));

/** The service gets the next confirmation of a plan, and the browser gets no reply. */
function cutNextConfirmation() {
  let isCut = false;
  return here.page.route(isApi, async (route) => {
    if (isCut || !route.request().postDataJSON()?.plan) return route.continue();
    isCut = true;
    await route.fetch();
    await route.abort('connectionreset');
  });
}

/** Changes what the overview says of abonnent, for states that take a restore or another deployment to reach. */
const pretend = (state: object) =>
  here.page.route(isApi, async (route) => {
    if (!route.request().url().includes('/oversikt')) return route.continue();
    const { abonnent } = await (await route.fetch()).json();
    await route.fulfill({ json: { abonnent: { ...abonnent, ...state } } });
  });

async function sentDeaths(length: number) {
  const people = Array.from({ length }, somebody);
  const ids = await Promise.all(people.map(die));
  await allAre(ids, "utfall = 'SENDT'");
  return { people, ids };
}

const deliveries = (ids: string[]) => Promise.all(ids.map(async (id) => (await inFpSak(id)).length));
const auditRows = async () => (await here.db.sql('SELECT FROM audit')).length;

test('seven events are sent again once, though the reply is cut and the confirmation repeated', async () => {
  const { ids } = await sentDeaths(7);
  await click('Many events', 'link');
  await choose('Action', 'Send again');
  expect(await here.page.getByRole('radio', { name: /_ID|_NYE/, checked: true }).count()).toBe(0);
  await click('NY_ID', 'radio');
  await shows('can make it reassess a sak for no reason');
  await fill('List of idents', ids.join('\n'));
  await fill('Begrunnelse', 'FP-Sak mistet dem');
  await click('Dry run');
  await cutNextConfirmation();
  await click('Confirm: Send again 7 events');
  await shows('The change may have been made');
  expect(await here.page.getByRole('button', { name: 'Dry run' }).isDisabled()).toBe(true);
  await look('cut');

  // By now they are SENDT again, and so could be sent once more.
  await allAre(ids, "utfall = 'SENDT' AND levering = 2");
  await click('Status', 'link');
  await here.page.goBack();
  await click('Confirm again: Send again 7 events');
  await shows('7 events were queued to be sent again');
  await shows('Finished. FP-Sak registered 7 of 7');
  await look('cut-repeated');
  await allAre(ids, "utfall = 'SENDT' AND levering = 2");
  expect(await deliveries(ids)).toEqual([2, 2, 2, 2, 2, 2, 2]);
});

test('so is one event, from its own view', async () => {
  const { ids } = await sentDeaths(1);
  await search(`DØD_${ids[0]}`);
  await click('Send again');
  await click('NY_ID', 'radio');
  await fill('Begrunnelse', 'FP-Sak mistet den');
  await cutNextConfirmation();
  await click('Confirm');
  await shows('The change may have been made');
  await look('cut-one');
  await allAre(ids, "utfall = 'SENDT' AND levering = 2");
  await click('Confirm again');
  await shows('The event was queued to be sent again');
  await allAre(ids, "utfall = 'SENDT' AND levering = 2");
  expect(await deliveries(ids)).toEqual([2]);
});

test('a dialog does not send an event again that another tab has sent again since it was opened', async () => {
  const { ids } = await sentDeaths(1);
  await search(ids[0]);
  await click('Send again');
  await click('NY_ID', 'radio');
  await fill('Begrunnelse', 'FP-Sak mistet den');
  await here.drift(`/hendelser/${ids[0]}/send-igjen`, { som: 'NY_ID', begrunnelse: 'Fra den andre fanen' });
  await allAre(ids, "utfall = 'SENDT' AND levering = 2");
  await click('Confirm');
  await shows(/has been sent again since|The event was queued/);
  expect(await here.text()).toContain('Nothing was changed');
  await allAre(ids, "utfall = 'SENDT'");
  expect(await deliveries(ids)).toEqual([2]);
});

test('a dialog keeps showing the choice that it is carrying out', async () => {
  const { ids } = await sentDeaths(1);
  await search(ids[0]);
  await click('Send again');
  await click('NY_ID', 'radio');
  await fill('Begrunnelse', 'FP-Sak mistet den');
  let slow: Route | undefined;
  await here.page.route(isApi, (route) =>
    route.request().postDataJSON()?.plan ? (slow = route) : route.continue(),
  );
  await click('Confirm');
  await until(() => slow);
  await click('SAMME_ID', 'radio');
  await slow!.abort('connectionreset');
  await shows('The change may have been made');
  expect(await here.page.getByRole('radio', { name: 'NY_ID' }).isChecked()).toBe(true);
});

test('an event that ends unsent is not green, also when it was sent before', async () => {
  const { ids, people } = await sentDeaths(1);
  await simulator('PUT', `/simulator/personer/${people[0]}`, { harSak: false });
  await search(ids[0]);
  await click('Send again');
  await click('NY_ID', 'radio');
  await fill('Begrunnelse', 'FP-Sak mistet den');
  await click('Confirm');
  await shows('The last attempt to send it again');
  expect(await here.page.locator('main .good').count()).toBe(0);
});

test('an event that is open shows the annulment that comes meanwhile', async () => {
  const { ids, people } = await sentDeaths(1);
  await search(ids[0]);
  await shows('Timeline');
  await here.happen({
    type: 'dødshendelse',
    endringstype: 'ANNULLERT',
    fnr: people[0],
    tidligereHendelseId: ids[0],
  });
  await shows('Death, annulled');
});

test('a page that is left open follows the registry down and up again', async () => {
  await shows('All is well');
  await simulator('PUT', '/simulator/faults/registry', { status: 503 });
  await simulator('POST', '/simulator/leesah/schema');
  const id = await die(somebody());
  await shows('Something needs a look');
  await shows(/Intake is behind: .*REGISTRY/);
  expect(await here.page.title()).toContain('Something needs a look');
  await look('registry-down');
  await simulator('DELETE', '/simulator/faults/registry');
  await shows('All is well');
  await allAre([id], "utfall = 'SENDT'");
  await look('registry-back');
}, 120_000);

test('the status says so when it is old, or a figure is not known', async () => {
  await shows('All is well');
  await here.page.route(isApi, (route) => route.abort());
  await shows('The status is not known');
  await shows('may be out of date');
  expect(await here.text()).not.toContain('Nothing is stuck');
  await look('old');
  await click('Dead letters', 'link');
  await shows('The service does not answer');
  await here.page.unroute(isApi);
  await click('Try again');
  await shows('None.');

  await pretend({ lag: [], shadow: true });
  await click('Status', 'link');
  await shows('Not everything is known');
  expect(await here.text()).toMatch(/Unread on Kafka\s+Not known/);
  expect(await here.text()).not.toContain('Last out');
});

test('a red note says when the call last failed, leads to the runbook, and Run now ends it', async () => {
  await simulator('PUT', '/simulator/faults/fpsak', { status: 503, only: 'motta', times: 1 });
  const id = await die(somebody());
  await shows(/It last failed at \d{4}-/);
  await look('red-note');
  await click('Runbook: CallsFailing', 'link');
  expect(await here.page.locator(':target').innerText()).toBe('CallsFailing');
  await look('runbook');
  await here.page.goBack();
  await act('Run now', 'FP-Sak er oppe igjen');
  await allAre([id], "utfall = 'SENDT'");
  await shows('All is well');
});

test('a dialog that was opened for one pause does not lift a newer one', async () => {
  await act('Pause abonnent', 'Den første');
  await click('Continue abonnent');
  await fill('Begrunnelse', 'Ferdig');
  await here.drift('/flyter/abonnent/pause', { begrunnelse: 'Den andre' });
  await shows('Den andre');
  await shows('Den første');
  await click('Confirm');
  await shows('Nothing was changed');
  await look('newer-pause');
  expect(await here.db.sql('SELECT FROM flyt_state WHERE paused')).toHaveLength(1);
  await click('Cancel');
  await act('Continue abonnent', 'Begge er ferdige');
  await shows('You lifted all 2 pauses');
  await shows('All is well');
});

test.each([
  [{ lesesIgjen: 5 }, 'when intake has caught up'],
  [{ etterSkygge: true }, 'hendelsesflyt import --apply'],
])('Continue is not offered while it would be refused: %j', async (state, why) => {
  await act('Pause abonnent', 'Prøve');
  await pretend(state);
  await shows(why);
  expect(await here.page.getByRole('button', { name: 'Continue' }).count()).toBe(0);
});

test('Back finds each view as it was left, and logs no look', async () => {
  const { page } = here;
  const { people, ids } = await sentDeaths(2);
  for (const fnr of people) {
    await search(fnr);
    await shows(`Person ${fnr}`);
  }
  await click('Death, new', 'link');
  await click('Send again');
  expect(await page.getByRole('searchbox', { includeHidden: true }).inputValue()).toBe('');
  const looks = await auditRows();
  await page.goBack();
  await shows(`Person ${people[1]}`);
  expect(await page.locator('dialog').count()).toBe(0);
  await page.goBack();
  await shows(`Person ${people[0]}`);
  await shows(ids[0].slice(0, 8));
  expect([await page.getByRole('searchbox').inputValue(), await auditRows()]).toEqual([people[0], looks]);

  await click('Many events', 'link');
  await choose('Action', 'Send again');
  await click('SAMME_ID', 'radio');
  await fill('List of idents', people.join('\n'));
  await fill('Begrunnelse', 'Prøve');
  await click('Dry run');
  await click('Death, new', 'link');
  await shows('Timeline');
  await page.goBack();
  await shows('Confirm: Send again 2 events');
  expect(await page.getByLabel('List of idents').inputValue()).toBe(people.join('\n'));
  expect(JSON.stringify(await page.evaluate('[history.state, localStorage, sessionStorage]'))).not.toContain(
    people[0],
  );
});

test('a slow dry run offers no confirmation under a form that has changed', async () => {
  const { ids } = await sentDeaths(2);
  const held: Route[] = [];
  await here.page.route(isApi, (route) =>
    route.request().method() === 'POST' ? held.push(route) : route.continue(),
  );
  await click('Many events', 'link');
  await choose('Action', 'Send again');
  await click('SAMME_ID', 'radio');
  await fill('Begrunnelse', 'Prøve');
  for (const list of [ids.join('\n'), ids[0]]) {
    await fill('List of idents', list);
    await click('Dry run');
  }
  await until(() => held.length === 2);
  await held[1].continue();
  await shows('Confirm: Send again 1 event');
  await held[0].continue();
  await (await held[0].request().response())!.finished();
  await here.page.waitForResponse(/oversikt/);
  expect(await here.page.getByRole('button', { name: 'Confirm' }).allInnerTexts()).toEqual([
    'Confirm: Send again 1 event',
  ]);
  await fill('Begrunnelse', 'Noe annet');
  await here.page.getByRole('button', { name: 'Confirm' }).waitFor({ state: 'detached' });
});

test('a mistyped ident goes into no address', async () => {
  await shows('All is well');
  const fnr = somebody();
  const before = here.addresses.length;
  for (const between of [',', '/', 'O', ' x ']) {
    await search(fnr.slice(0, 6) + between + fnr.slice(6));
    await shows('A fødselsnummer has 11 digits');
  }
  expect(
    here.addresses
      .slice(before)
      .filter((address) => !/\/oversikt|\/statistikk|\/aapningstid|icon\.svg|#\/soek$/.test(address)),
  ).toEqual([]);
});

test('a protected person is shown nowhere, and their event can still be handled by its id', async () => {
  const [fnr, other] = [somebody(), somebody()];
  await simulator('PUT', `/simulator/personer/${fnr}`, { beskyttet: true });
  const ids = await Promise.all([fnr, other].map(die));
  await allAre(ids, "utfall = 'SENDT'");
  async function isRefused() {
    await shows('You do not have access to this person');
    await shows('cleared colleague');
    expect(
      await here.page
        .locator('main table')
        .filter({ hasText: /Death|Searched/ })
        .count(),
    ).toBe(0);
    expect(await here.text()).not.toContain(fnr);
  }

  await search(fnr);
  await isRefused();
  await look('protected');
  await search(ids[0]);
  await click('Show content');
  await isRefused();
  expect(await here.page.getByRole('button', { name: 'Send again' }).count()).toBe(1);
  await look('protected-event');

  await click('Many events', 'link');
  await choose('Action', 'Send again');
  await click('SAMME_ID', 'radio');
  await fill('List of idents', `fnr\n\n${other}\n${other}\n${fnr}`);
  await fill('Begrunnelse', 'Prøve');
  await click('Dry run');
  await shows('1 person is left out');
  await shows('A cleared colleague can help with line 5.');
  await shows(ids[1].slice(0, 8));
  expect(await here.text()).not.toContain(ids[0].slice(0, 8));
  await look('protected-list');

  await click('Who has looked', 'link');
  await fill("The person's ident", fnr);
  await click('Find');
  await isRefused();
  await fill("The person's ident", '');
  await fill("The user's NAVident", 'z990001');
  await click('Find');
  await shows('Was refused, and saw nothing');
  await look('protected-audit');

  await simulator('PUT', '/simulator/faults/tilgangsmaskin', { status: 503 });
  await search(other);
  await shows('Your access cannot be checked now');
  await simulator('DELETE', '/simulator/faults/tilgangsmaskin');
  await click('Try again');
  await shows('Death, new');
});
