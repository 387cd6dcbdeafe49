import { createServer } from 'node:http';
import { osloTimestamp } from '../../src/domain/dates';
import { freePort } from '../../src/local/ports';
import { daysAgo } from '../support/personhendelser';
import { until } from '../support/until';
import { onTheDriftPage, PHONE } from './drift-page';

// What on-call does on the page, as docs/runbook.md tells it, against `npm start`.

const here = onTheDriftPage();
const { act, allAre, choose, click, die, fill, happen, inFpSak, look, search, shows, simulator, somebody } =
  here;

test('the morning check is one screen, which says who paused and why', async () => {
  expect(here.link).toMatch(/\/drift$/);
  await shows('All is well');
  const [{ sent }] = await here.db.sql<{ sent: Date }>(
    "SELECT max(status_siden) AS sent FROM inngaaende_hendelse WHERE utfall = 'SENDT'",
  );
  await shows(osloTimestamp(sent).slice(0, 19).replace('T', ' '));
  await look('status');
  await here.page.getByText('Figures by day').first().click();
  await click('Sent: 1', 'link');
  await shows('Birth, new');

  await click('Status', 'link');
  await act('Pause arbeidsflyt', '<img src=x onerror=alert(1)> Oppgave oppgraderes');
  await shows('A flow is paused');
  await shows('Paused by Z990001 since');
  await shows('<img src=x onerror=alert(1)> Oppgave oppgraderes');
  await look('paused');
  await act('Continue arbeidsflyt', 'Ferdig');
  await shows('All is well');
});

test('why a father was not told, telling him, and who then looked at him', async () => {
  const [fnrMor, fnrFar, fnrBarn] = [somebody(), somebody(), somebody()];
  const id = await happen({ type: 'fødselshendelse', fnrMor, fnrBarn, foedselsdato: daysAgo(9) });
  await allAre([id], "utfall = 'SENDT'");
  await simulator('PUT', `/simulator/personer/${fnrBarn}/foreldre`, { MOR: fnrMor, FAR: fnrFar });

  await search(` ${fnrMor.slice(0, 6)} ${fnrMor.slice(6)}`);
  await shows('Birth, new');
  await look('person');
  await click('Birth, new', 'link');
  await click('Show content');
  await shows('PDL showed only one parent');
  await shows(/Due [\d-]+ [\d:]+$/);
  await look('father-before');
  await click('Send again');
  await fill('Begrunnelse', 'Farskapet er registrert');
  await click('Confirm');
  await shows('Choose how to send again');
  await click('BARE_NYE', 'radio');
  await here.page.getByRole('alert').waitFor({ state: 'detached' });
  await look('father-dialog');
  await click('Confirm');
  await shows('The event was queued to be sent again');
  await shows(`FP-Sak registered FØDSEL_${id}_2`);
  expect((await inFpSak(id))[1]).toMatchObject({
    id: `FØDSEL_${id}_2`,
    aktørIdForeldre: [{ aktørId: `99${fnrFar}` }],
  });
  await click('Look again');
  await shows('Delivery 2');
  await look('father-after');

  await click('Who has looked', 'link');
  await fill("The person's ident", fnrFar);
  await click('Find');
  await shows('Farskapet er registrert');
  const event = `event ${id.slice(0, 8)}`;
  // Open content is looked at again each time that the page finds the event changed.
  const did = await here.page.locator('td[data-heading=Did]').allInnerTexts();
  expect(did.filter((text, i) => text !== did[i - 1])).toEqual([
    `Looked at the content of ${event}`,
    `Asked to send again: ${event}`,
    `Looked at the content of ${event}`,
    `Looked at ${event}`,
  ]);
  await look('audit');
});

test('wrong deaths are discarded from a messy list, and the undo spares one that was discarded before', async () => {
  await act('Pause abonnent', 'Feil dødsfall fra registeret');
  const [listed, others] = [60, 3].map((length) => Array.from({ length }, somebody));
  const [earlier, ...ids] = await Promise.all([...listed, ...others].map(die));
  await allAre([earlier, ...ids], "venter_paa = 'PAUSE'");
  await here.drift(`/hendelser/${earlier}/forkast`, { begrunnelse: 'Med rette' });
  const discarded = async () =>
    (await here.db.sql("SELECT hendelse_id FROM inngaaende_hendelse WHERE utfall = 'FORKASTET'")).length;

  await click('Many events', 'link');
  await choose('Action', 'Discard');
  await choose('Type', 'Death');
  async function dryRun(list: string, expected: string) {
    await fill('List of idents', list);
    await click('Dry run');
    await shows(expected);
  }
  await dryRun('\n \n', 'The list is empty');
  await dryRun(`1,54E+10\n${listed[1]}`, 'Line 1 has “1,54E+10”, which a spreadsheet has rounded');
  await look('list-refused');
  await fill('Begrunnelse', '  ');
  await dryRun(listed[1], 'Write a begrunnelse');
  await fill('Begrunnelse', 'Liste fra Skatteetaten');
  const stranger = somebody();
  const rows = [...listed, stranger].map(
    (fnr, i) => `${i + 1};"Testesen, Test";="${fnr}";30.12.2026;${152_000_000 + i}`,
  );
  const heading = [
    '\uFEFFsep=;',
    'Feilmeldte dødsfall 30.12.2026;;;;',
    ';;;;',
    'Nr;Navn;Fødselsnummer;Dato;Sak',
  ];
  await dryRun([...heading, ...rows, ';;;;', ''].join('\r\n'), 'Confirm: Discard 59 events');
  await shows('1 × Already discarded');
  await shows(`Line 65: ${stranger}`);
  await shows('1–50 of 59');
  await click('Next');
  await shows('51–59 of 59');
  await look('list');
  expect(await discarded()).toBe(1);
  await click('Confirm: Discard 59 events');
  await shows('Discarded now: 59 of 59');
  expect(await discarded()).toBe(60);

  await here.page.reload();
  await shows('Discarded by drift');
  await look('discarded');
  await click('Undo this discard', 'link');
  await fill('Begrunnelse', 'Listen var feil');
  await click('Dry run');
  await shows('59 × Death, new');
  await look('undo');
  await click('Confirm: Reopen 59 events');
  await shows('Not done yet: 59 of 59 still queued');
  await shows('Held by the pause');
  await look('undo-held');
  await here.drift('/flyter/abonnent/fortsett', {});
  await shows('Finished. FP-Sak registered 59 of 59');
  await allAre(ids, "utfall = 'SENDT'");
  await allAre([earlier], "utfall = 'FORKASTET'");
}, 180_000);

test('days that FP-Sak has lost are sent again, up to and with the minute that is given', async () => {
  const finished = ['T12:00', 'T06:00:59', 'T06:01:00'].map((time, i) => daysAgo(i ? 1 : 2) + time);
  const ids = await Promise.all(finished.map(() => die(somebody())));
  await allAre(ids, "utfall = 'SENDT'");
  const backdate =
    "UPDATE inngaaende_hendelse SET status_siden = $2::timestamp AT TIME ZONE 'Europe/Oslo' WHERE hendelse_id = $1";
  for (const [i, id] of ids.entries()) await here.db.sql(backdate, [id, finished[i]]);
  await simulator('DELETE', '/simulator/fpsak');

  await click('Many events', 'link');
  await choose('Action', 'Send again');
  await click('SAMME_ID', 'radio');
  await click('All that meet the conditions', 'radio');
  await fill('Begrunnelse', 'FP-Sak er gjenopprettet');
  await click('Dry run');
  await shows('Give at least one condition');
  expect(await here.page.getByLabel('Finished from').last().isVisible()).toBe(false);
  await here.page.getByText('Choose dates').click();
  await fill('Finished from', daysAgo(3));
  await fill('Finished to', daysAgo(4));
  await click('Dry run');
  await shows('“Finished to” is before “Finished from”');
  await fill('Finished to', daysAgo(1));
  await here.page.getByLabel('at (optional)').last().fill('06:00');
  await look('dates');
  await here.page.getByText('Choose dates (some are chosen)').click();
  await click('Dry run');
  await click('Confirm: Send again 2 events');
  await shows('Finished. FP-Sak registered 2 of 2');
  expect((await inFpSak('')).map(({ id }) => id).sort()).toEqual(
    [ids[0], ids[1]].map((id) => `DØD_${id}`).sort(),
  );
});

test('the cause of a 400 is found from the first screen, by keyboard alone and on a phone', async () => {
  const { page } = here;
  await page.setViewportSize(PHONE);
  const ids: string[] = [];
  for (const status of [400, 503]) {
    await simulator('PUT', '/simulator/faults/fpsak', { status, only: 'motta', times: 1 });
    ids.push(await die(somebody()));
    await allAre(ids, 'siste_feil IS NOT NULL');
  }
  const focused = () =>
    page.evaluate<string>(
      "document.activeElement === document.body ? 'NOTHING' : document.activeElement.textContent",
    );
  async function tabTo(text: string) {
    await until(async () => (await page.keyboard.press('Tab'), (await focused()).startsWith(text)));
    await page.keyboard.press('Enter');
  }

  await shows('Something needs a look');
  await shows('1 failing with FPSAK_HTTP_503');
  await shows('gives the refusal in');
  await look('failing');
  await tabTo('1 failing with FPSAK_HTTP_400');
  await shows('and failing with');
  expect(await here.text()).not.toContain('FPSAK_HTTP_503');
  await look('failing-list');
  await tabTo('Death, new');
  await shows('Next try');
  await tabTo('Show content');
  await shows(/Cannot handle .*DØD_/);
  expect(await focused()).toContain('The last refusal');
  await look('failing-event');

  await tabTo('Run now');
  await page.keyboard.press('Escape');
  await until(async () => (await focused()) === 'Run now');
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor();
  await page.keyboard.type('Rettet i FP-Sak');
  await tabTo('Confirm');
  await shows('Sent to FP-Sak');
  expect(await focused()).toContain('The event was queued to run now');

  // The view takes away the button that has the focus.
  await search(ids[1]);
  await page.getByRole('button', { name: 'Discard' }).focus();
  await here.drift(`/hendelser/${ids[1]}/kjoer-naa`, {});
  await shows('Sent to FP-Sak');
  expect(await focused()).toMatch(/^Sent to FP-Sak/);
}, 150_000);

test('an oppgave leads to its journalpost, and a post that is not known can be stopped', async () => {
  const { id, journalpostId } = (await simulator('GET', '/simulator/oppgaver')).find(
    ({ oppgavetype }) => oppgavetype === 'JFR',
  );
  await search(String(id));
  await shows(`JOARK-${journalpostId}`);
  await shows('Mottatt, with its open JFR');
  await look('journalpost');

  // One that the service has only heard of.
  const oppgave = {
    id: 4711,
    versjon: 1,
    journalpostId: 'BID-30000076',
    tema: 'BID',
    oppgavetype: 'VUR',
    status: 'OPPRETTET',
    tildeltEnhetsnr: '4806',
  };
  await here.produce('oppgave.opprettet', JSON.stringify(oppgave));
  await until(
    async () =>
      (await here.db.sql("SELECT FROM innboks WHERE mottaker = 'BID-30000076' AND status = 'FERDIG'")).length,
  );
  await search('4711');
  await shows('BID-30000076');

  await search('BID-30000077');
  await shows('The service has not seen this journalpost');
  await look('journalpost-unseen');
  await act('Stop', 'Skal ikke ha oppgave');
  await shows('The service has not seen such a post');
  await shows('Stopped: it gets no new JFR');
  await click('Synchronise');
  await shows('Lifts any stop');
  await click('Cancel');
  await click('Differences', 'link');
  await shows('What a shadow would still write');
});

test('a sak leads to its behandling, which can be stopped, and whose oppgave can be brought back', async () => {
  const { id } = (await simulator('GET', '/simulator/oppgaver')).find(({ metadata }) => metadata);
  await search('sak 2600001');
  await shows('1 open oppgave');
  await shows('Søknad 50000001');
  await act('Stop', 'Skal ikke ha oppgave');
  await shows('Stopped: its søknader get no new oppgave');
  await simulator('PATCH', `/simulator/oppgaver/${id}`, { status: 'FERDIGSTILT' });
  await act('Bring back', 'Lukket ved en feil');
  await shows(`to replace oppgave ${id}`);
  await act('Synchronise', 'Ferdig');
  await shows('1 open oppgave');
  await look('behandling');

  await search('søknad 50000001');
  await shows('behandling-7001');
  await search('behandling-1');
  await shows('The service does not know this behandling');
});

test('a failing post leads to its dead letter, whose replays are followed to their end', async () => {
  await simulator('PUT', '/simulator/faults/oppgave', { status: 400, only: 'POST' });
  const message = { journalpostId: 'BID-30000078', fnr: somebody(), tema: 'BID', status: 'MOTTATT' };
  await here.produce('bidrag.journalpost', JSON.stringify(message));
  await shows('1 dead letter: OPPGAVE_HTTP_400');
  expect(await here.page.locator('.note.bad').count()).toBe(1);
  await search('BID-30000078');
  await shows('Its dead letters');
  await look('journalpost-failing');
  await click(/^OPPGAVE_HTTP_400/, 'link');
  await act('Replay', 'Prøver');
  await shows('1 replay failed');
  expect(await here.page.locator('.note.good').count()).toBe(0);
  await click('Show payload');
  await shows('The refusal');
  await look('dead-letter');
  await click('BID-30000078', 'link');
  await shows('1 replay failed: OPPGAVE_HTTP_400');

  await click('Dead letters', 'link');
  for (const ending of ['Failed again: 1 of 1', 'No longer parked: 1 of 1']) {
    await click('Replay', 'radio');
    await fill('Begrunnelse', ending);
    await click('Dry run');
    await click('Confirm: Replay 1 dead letter');
    await shows(ending);
    await simulator('DELETE', '/simulator/faults/oppgave');
  }
  await search('BID-30000078');
  await shows('The replay of 1 dead letter went through');
});

test('dead letters are deleted as the dry run showed them, and not one that came after', async () => {
  await click('Dead letters', 'link');
  await here.produce('bidrag.journalpost', 'ikke en melding');
  await shows('Parked.');
  await click('Delete', 'radio');
  await fill('Begrunnelse', 'Ikke meldinger');
  await click('Dry run');
  await shows('Confirm: Delete 1 dead letter');
  await here.produce('bidrag.journalpost', '<script>alert(1)</script>');
  await until(async () => (await here.db.sql('SELECT FROM dead_letter_kafka')).length === 2);
  await look('dead-letters');
  await click('Confirm: Delete 1 dead letter');
  await shows('1 dead letter was deleted');

  await click('Dead letters', 'link');
  await here.page.locator('main table a').click();
  await click('Show payload');
  await shows('<script>alert(1)</script>');
  await act('Delete', 'Ikke en melding');
  await shows('It is not parked');
  expect(await here.db.sql('SELECT FROM dead_letter_kafka')).toEqual([]);
});

test('a form on another origin cannot make the logged-in browser change anything', async () => {
  const { page, link, db } = here;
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
  expect([response.status(), await db.sql('SELECT FROM flyt_state WHERE paused')]).toEqual([403, []]);
});
