import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import {
  countShadowAgreementsAndAvvik,
  listRecipientShadowDifferences,
} from '../../../src/store/arbeidsflyt/differences';
import { countInboxBacklog } from '../../../src/store/arbeidsflyt/inbox-upkeep';
import { DAY, MINUTE, MONDAY } from '../../support/hendelse';
import { behSaker, journalfoering, journalpostEvent, openJfr } from '../../support/journalposter';
import { type Passes, startPasses } from '../../support/passes';

let p: Passes;
beforeEach(async () => {
  p = await startPasses();
  await p.flow.start({ shadow: true });
  p.sim.state.bidragArbeidsflyt.running = true;
});
afterEach(() => p.stop());

const ID = 'BID-30000001';
const hasWritten = async () => 'firstWrite' in (await p.flow.state()).watermarks;
const differences = async () =>
  Object.fromEntries(
    (await listRecipientShadowDifferences(p.db.sql, { limit: 10 })).items.map(
      ({ mottaker, skrivinger: writes }) => [mottaker, writes.map(({ tekst }) => tekst)],
    ),
  );

/** An event that the old application may act on. The shadow then looks, two minutes later. */
async function event(id: string, fields = {}, { oldActs = true } = {}) {
  const record = p.record('journalpost', journalpostEvent(p.sim, id, fields));
  if (oldActs) await p.sim.old.onJournalpost(record.value);
  await p.receive(record);
}

async function look() {
  await p.receive(...p.echoes.splice(0));
  p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
  await p.work();
}

async function fortsett() {
  await p.fortsett();
  await p.settle();
}

test('a shadow gives the old application its time after the newest message, and calls nobody meanwhile', async () => {
  await event(ID);
  p.time.now = addMilliseconds(p.time.now, MINUTE);
  expect(await p.activities.avstemJournalpost(ID)).toEqual({ waitMs: MINUTE });
  await event(ID, { enhet: '4806' });
  expect(await p.activities.avstemJournalpost(ID)).toEqual({ waitMs: 2 * MINUTE });
  expect(p.sim.faults.calls).toEqual([]);

  await look();
  expect(await countShadowAgreementsAndAvvik(p.db.sql)).toEqual({ enige: 1, avvik: 0, avvikUtenPost: 0 });
});

test('what it would still write is a difference and no backlog, and fortsett mends it', async () => {
  await event(ID, {}, { oldActs: false });
  await event('BID-30000002');
  await event('BID-30000002', { enhet: '4806' }, { oldActs: false });
  await event('BID-30000003', journalfoering(['2600001']), { oldActs: false });
  const vur = await p.sim.oppgaver.create({ oppgavetype: 'VUR', tildeltEnhetsnr: '4806' });
  await look();
  expect(await differences()).toEqual({
    [ID]: [
      'Would make an oppgave (JFR) to have the journalpost filed. It would be at enhet 4833, since the journalpost belongs there',
    ],
    'BID-30000002': [expect.stringMatching(/^Oppgave \d+ would be moved to enhet 4806/)],
    'BID-30000003': [expect.stringMatching(/^Would make an oppgave \(BEH_SAK\).* at enhet 4833/)],
    [`oppgave-${vur.id}`]: [`Oppgave ${vur.id} would be given the type VURD_HENV`],
  });
  expect(await countShadowAgreementsAndAvvik(p.db.sql)).toEqual({ enige: 0, avvik: 3, avvikUtenPost: 1 });
  expect(await countInboxBacklog(p.db.sql, p.time.now)).toEqual({ uferdige: 0, forfalt: 0 });
  expect([p.writes(), await hasWritten()]).toEqual([[], false]);

  await fortsett();
  expect([p.writes().length, await differences(), await hasWritten()]).toEqual([4, {}, true]);
  expect(
    [ID, 'BID-30000002'].map((id) => openJfr(p.sim, id).map(({ tildeltEnhetsnr }) => tildeltEnhetsnr)),
  ).toEqual([['4833'], ['4806']]);
});

test('a difference closes when the old application turns out to be only late', async () => {
  await event(ID, {}, { oldActs: false });
  await look();
  await p.sim.oppgaver.create({ journalpostId: ID, tildeltEnhetsnr: '4833', aktoerId: '9915812650189' });
  await look();
  expect(await countShadowAgreementsAndAvvik(p.db.sql)).toMatchObject({ enige: 1, avvik: 0 });
});

test.each(['before the shadow looks', 'before fortsett'])(
  'a BEH_SAK that is made and closed %s is not made again',
  async (when) => {
    await event(ID, journalfoering(['2600001']));
    await p.sim.oppgaver.change(behSaker(p.sim, '2600001')[0].id, { status: 'FERDIGSTILT' });
    if (when === 'before the shadow looks') await look();
    expect(await differences()).toEqual({});
    await fortsett();
    expect(p.writes()).toEqual([]);
  },
);

test("it goes on comparing in the pause before fortsett, so a caseworker's later move is not undone", async () => {
  await p.flow.start();
  await event(ID, { enhet: '4806' });
  await look();
  await p.sim.oppgaver.change(openJfr(p.sim, ID)[0].id, { tildeltEnhetsnr: '4812' });
  await fortsett();
  expect(p.writes()).toEqual([]);
});

test.each([
  [29, 1],
  [31, 0],
])('a journalføring from %i days before the first start gets %i BEH_SAK', async (days, count) => {
  await fortsett();
  await p.flow.startAnew(MONDAY);
  const record = p.record('journalpost', journalpostEvent(p.sim, ID, journalfoering(['2600001'])));
  await p.receive({ ...record, timestamp: addMilliseconds(MONDAY, -days * DAY) });
  await p.settle();
  expect(behSaker(p.sim, '2600001')).toHaveLength(count);
});

test.each(['while it compares', 'after fortsett'])(
  "a FAR post's first JFR on 4860 is in order %s",
  async (when) => {
    await event(ID, { tema: 'FAR', enhet: '4806' });
    if (when === 'while it compares') await look();
    expect(await differences()).toEqual({});
    await fortsett();
    expect([p.writes(), openJfr(p.sim, ID)[0].tildeltEnhetsnr]).toEqual([[], '4860']);
  },
);

test("a difference in gjelder does not bring back a move that was done, and undo a caseworker's transfer", async () => {
  const { id } = await p.sim.oppgaver.create({ journalpostId: ID, tildeltEnhetsnr: '4806' });
  await event(ID, { enhet: '4806' }, { oldActs: false });
  await look();
  await p.sim.oppgaver.change(id, { tildeltEnhetsnr: '2103' });
  await fortsett();
  expect(p.sim.oppgaver.get(id)).toMatchObject({ tildeltEnhetsnr: '2103', aktoerId: '9915812650189' });
});

test('a RETUR that was put right is left alone, though another difference of its post stays open', async () => {
  await event(ID, journalfoering(['2600001'], { tema: 'FAR', enhet: null }), { oldActs: false });
  const { id } = await p.sim.oppgaver.create({
    oppgavetype: 'RETUR',
    journalpostId: ID,
    tildeltEnhetsnr: '4860',
    aktoerId: '9915812650189',
  });
  await look();
  await p.sim.oppgaver.change(id, { tildeltEnhetsnr: '2103' });
  await fortsett();
  expect([p.sim.oppgaver.get(id)!.tildeltEnhetsnr, behSaker(p.sim, '2600001').length]).toEqual(['2103', 1]);
});

test("fagpost's stop ends when the old application has given the post a JFR elsewhere", async () => {
  await event(ID);
  await look();
  await p.sim.oppgaver.change(openJfr(p.sim, ID)[0].id, { tildeltEnhetsnr: '2950', status: 'FERDIGSTILT' });
  await look();
  await event(ID);
  await look();
  await fortsett();
  await p.sim.oppgaver.change(openJfr(p.sim, ID)[0].id, { status: 'FERDIGSTILT' });
  await p.settle();
  expect(openJfr(p.sim, ID)).toHaveLength(1);
});

test('the nightly check closes the difference of a BEH_SAK that came late', async () => {
  await event(ID, journalfoering(['2600001']), { oldActs: false });
  await look();
  await p.sim.oppgaver.create({ oppgavetype: 'BEH_SAK', saksreferanse: '2600001', beskrivelse: ID });
  await p.activities.bestillKontroll('');
  await look();
  expect(await differences()).toEqual({});
});

test('a post that comes back under another tema needs no note on its new JFR', async () => {
  await event(ID, { status: 'JOURNALFØRT' });
  await look();
  await event(ID, { tema: 'FAR' });
  await look();
  expect(await differences()).toEqual({});
});

describe('once it is live', () => {
  beforeEach(fortsett);

  test('an event from long before the first start moves nothing', async () => {
    await p.flow.startAnew(MONDAY);
    p.sim.oppgaver.put({ journalpostId: ID, tildeltEnhetsnr: '2103' });
    const record = p.record('journalpost', journalpostEvent(p.sim, ID, { enhet: '4806' }));
    await p.receive({ ...record, timestamp: addMilliseconds(MONDAY, -90 * DAY) });
    await p.settle();
    expect(p.writes()).toEqual([]);
  });

  test('a BEH_SAK waits until it is known whether its enhet is nedlagt', async () => {
    p.sim.state.bidrag.nedlagteEnheter = ['4833'];
    p.sim.faults.set('bidrag-organisasjon', { status: 503, only: 'enhet/info' });
    await p.send(ID, journalfoering(['2600001'], { enhet: '4806' }));
    expect(await p.sql('SELECT retry FROM dead_letter_kafka')).toEqual([{ retry: true }]);
    p.sim.faults.clear();
    await p.replayAll();
    expect(behSaker(p.sim, '2600001')).toMatchObject([{ tildeltEnhetsnr: '4806' }]);
  });

  test("a refused JFR does not hold up the post's other oppgaver, and its dead letter has Oppgave's words", async () => {
    const { id } = p.sim.oppgaver.put({ oppgavetype: 'RETUR', journalpostId: ID, tildeltEnhetsnr: '4806' });
    p.sim.faults.set('oppgave', { status: 400, only: 'POST' });
    await p.send(ID, { enhet: '2103' });
    expect(p.sim.oppgaver.get(id)!.tildeltEnhetsnr).toBe('2103');
    expect((await p.sql('SELECT avslag FROM dead_letter_kafka'))[0].avslag).toMatch(/^Cannot handle .*JFR/);
  });

  test('so has that of a refused BEH_SAK', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'POST' });
    await p.send(ID, journalfoering(['2600001']));
    expect((await p.sql('SELECT avslag FROM dead_letter_kafka'))[0].avslag).toMatch(
      /^Cannot handle .*BEH_SAK/,
    );
  });
});
