import { purgeAndReplayActivities } from '../../../src/activities/upkeep';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { purgeFinishedInboxMessages } from '../../../src/store/arbeidsflyt/inbox-upkeep';
import { stopJournalpostIntervention } from '../../../src/store/arbeidsflyt/interventions';
import { purgeJournalposter } from '../../../src/store/arbeidsflyt/journalpost/stored';
import { DAY, MONDAY } from '../../support/hendelse';
import {
  AKTOER,
  behSaker,
  journalfoering,
  journalpostEvent,
  openJfr,
  oppgaverOf,
} from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';
import { until } from '../../support/until';

const current = usePasses();
let p: Passes, id: string;
beforeEach(() => void ({ p, id } = current));

const JOURNALFOERT = { status: 'JOURNALFØRT' };
const letters = () =>
  p.sql('SELECT message_key, aarsak, retry, retry_count FROM dead_letter_kafka ORDER BY id');
const event = (fields = {}) => p.record('journalpost', journalpostEvent(p.sim, id, fields));
async function failing(fields = {}, fault = {}) {
  p.sim.faults.set('oppgave', { status: 500, ...fault });
  await p.send(id, fields);
  p.sim.faults.clear();
}

describe('dead letters', () => {
  test('a failure is stored with its cause under the id in the value, and a replay deals with it', async () => {
    await failing({}, { only: 'POST' });
    expect(await letters()).toEqual([
      { message_key: id, aarsak: 'OPPGAVE_HTTP_500', retry: true, retry_count: 0 },
    ]);
    await p.replayAll();
    expect([await letters(), openJfr(p.sim, id).length]).toEqual([[], 1]);
  });

  test('an oppgave event that cannot be resolved is stored under the oppgave, and cleared by a newer one', async () => {
    p.sim.faults.set('oppgave', { status: 500, times: 1 });
    const vur = await p.sim.oppgaver.create({ oppgavetype: 'VUR', tildeltEnhetsnr: '4806' });
    await p.settle();
    expect(await letters()).toMatchObject([{ message_key: `oppgave-${vur.id}`, retry: true }]);
    await p.sim.oppgaver.change(vur.id, { prioritet: 'LAV' });
    await p.settle();
    expect([await letters(), p.sim.oppgaver.get(vur.id)!.oppgavetype]).toEqual([[], 'VURD_HENV']);
  });

  test('a replay is one attempt, and retry ends above the maximum, until the night revives an outage', async () => {
    await failing();
    p.sim.faults.set('oppgave', { status: 503 });
    await p.sql('UPDATE dead_letter_kafka SET retry_count = 19');
    const [letter] = await p.sql('SELECT id FROM dead_letter_kafka');
    for (const expected of [
      { retry: true, retry_count: 20 },
      { retry: false, retry_count: 21 },
    ]) {
      await p.source.replay(letter.id);
      expect(await p.activities.avstemJournalpost(id)).toBe('PARKERT');
      expect(await letters()).toMatchObject([{ aarsak: 'OPPGAVE_HTTP_503', ...expected }]);
    }
    await p.activities.gjenopplivAvbrudd();
    expect(await letters()).toMatchObject([{ retry: true, retry_count: 0 }]);
  });

  test('a newer success clears the older ones, whatever their retry flag', async () => {
    await failing();
    await failing({ enhet: '4806' });
    await p.sql('UPDATE dead_letter_kafka SET retry = false');
    await p.send(id, { enhet: undefined });
    expect([await letters(), openJfr(p.sim, id)]).toMatchObject([[], [{ tildeltEnhetsnr: '4806' }]]);
  });

  test('an old mottatt that is replayed after journalført makes no JFR', async () => {
    await failing();
    await failing(JOURNALFOERT);
    delete p.sim.state.bidrag.journalposter[id];
    await p.source.replay((await p.sql('SELECT min(id) AS id FROM dead_letter_kafka'))[0].id);
    await p.settle();
    expect([await letters(), oppgaverOf(p.sim, id)]).toEqual([[], []]);
  });

  test('a 400 on a creation is parked at once, and the night does not revive it', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'POST' });
    await p.receive(event());
    expect(await p.activities.avstemJournalpost(id)).toBe('PARKERT');
    await p.replayAll();
    await p.activities.gjenopplivAvbrudd();
    expect(await letters()).toEqual([
      { message_key: id, aarsak: 'OPPGAVE_HTTP_400: it refused a new JFR', retry: false, retry_count: 1 },
    ]);
  });

  test('a 400 on one patch holds up no other write, and the change stays pending', async () => {
    const stubborn = p.sim.oppgaver.put({
      journalpostId: id,
      oppgavetype: 'RETUR',
      tildeltEnhetsnr: '4812',
      aktoerId: AKTOER,
    });
    p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4812', aktoerId: AKTOER });
    await failing({}, { status: 400, only: `PATCH /${stubborn.id}` });
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4833' }]);
    expect((await letters())[0]).toMatchObject({
      aarsak: `OPPGAVE_HTTP_400: it refused a change to oppgave ${stubborn.id}`,
      retry: false,
    });
    await p.replayAll();
    expect([await letters(), p.sim.oppgaver.get(stubborn.id)!.tildeltEnhetsnr]).toEqual([[], '4833']);
  });

  test('a patch that is refused for good undoes no transfer, parks nothing more, and holds up no BEH_SAK', async () => {
    const stubborn = p.sim.oppgaver.put({
      journalpostId: id,
      oppgavetype: 'RETUR',
      tildeltEnhetsnr: '4812',
      aktoerId: AKTOER,
    });
    p.sim.faults.set('oppgave', { status: 400, only: `PATCH /${stubborn.id}` });
    await p.send(id);
    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, { tildeltEnhetsnr: '2950' });
    await p.settle();
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '2950' }]);
    await p.send(id, journalfoering([id]));
    expect([openJfr(p.sim, id), behSaker(p.sim, id).length, (await letters()).length]).toEqual([[], 1, 1]);

    await p.sql('DELETE FROM dead_letter_kafka');
    p.writes();
    await p.send(id, { ...JOURNALFOERT, enhet: undefined });
    expect([p.writes(), await letters()]).toEqual([[], []]);
  });

  test('a sak that is refused does not keep the others from being told', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'POST', times: 2 });
    await p.send(id, journalfoering([`a${id}`, `b${id}`]));
    expect([
      behSaker(p.sim, `a${id}`).length,
      behSaker(p.sim, `b${id}`).length,
      (await letters()).length,
    ]).toEqual([0, 1, 1]);
  });

  test('a BEH_SAK whose reply is lost is not made again', async () => {
    p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
    await p.send(id, journalfoering([id]));
    await p.replayAll();
    expect([behSaker(p.sim, id).length, await letters()]).toEqual([1, []]);
  });

  test('a synkroniser that fails is a dead letter too, and its replay does the work', async () => {
    journalpostEvent(p.sim, id);
    p.sim.faults.set('bidrag-dokument', { status: 503, times: 1 });
    await p.order(id, 'synkroniser');
    expect(await letters()).toMatchObject([{ message_key: id, retry: true }]);
    await p.replayAll();
    expect([openJfr(p.sim, id).length, await letters()]).toEqual([1, []]);
  });

  test('the schedule replays those with retry, oldest first, and leaves the others', async () => {
    const posts = [1, 2, 3].map((i) => `JOARK-${i}${current.n}`);
    p.sim.faults.set('oppgave', { status: 500, times: 3 });
    for (const post of posts) await p.send(post);
    await p.sql('UPDATE dead_letter_kafka SET retry = false WHERE message_key = $1', [posts[1]]);
    const flow = { name: 'arbeidsflyt', replay: p.source.replay, purge: async () => 0 } as const;
    await purgeAndReplayActivities(p.db.sql, flow, () => MONDAY).replayBatch(0);
    expect([...p.woken]).toEqual([posts[0], posts[2]]);
    await p.settle();
    expect(await letters()).toMatchObject([{ message_key: posts[1], retry_count: 0 }]);
  });

  test('a replay that meets a live message wakes the workflow once, and so cannot restart its retries for ever', async () => {
    await failing();
    await p.receive(event(JOURNALFOERT));
    const [letter] = await p.sql('SELECT id FROM dead_letter_kafka');
    await p.source.replay(letter.id);
    p.sim.faults.set('oppgave', { status: 503, times: 1 });
    expect(await p.attempt(id)).toBe('OPPGAVE_HTTP_503');
    await p.source.replay(letter.id);
    expect(p.woken.size).toBe(0);
    expect([await p.attempt(id), await letters(), oppgaverOf(p.sim, id)]).toEqual([undefined, [], []]);
  });

  test('what cannot be read is parked at once, and an empty line is not', async () => {
    const values = [
      '{"journalpostId":',
      '[]',
      '{}',
      '{"journalpostId":"BID-"}',
      `{"journalpostId":"${id}","tema":{}}`,
      '',
      ' \r\n',
    ];
    await p.receive(
      ...values.map((value) => p.record('journalpost', value)),
      p.record('endret', { tema: 'BID' }),
      p.record('hendelse', { id: 1 }),
    );
    expect((await letters()).map(({ aarsak, retry }) => [aarsak, retry])).toEqual(
      [
        'JSON_UNREADABLE: the value is not JSON',
        'INVALID_FIELD: the message is not a JSON object',
        'INVALID_FIELD: journalpostId is missing',
        'INVALID_FIELD: journalpostId is not BID-n, JOARK-n, BIF-n or a number',
        'INVALID_FIELD: tema must be text',
        'INVALID_FIELD: id is missing',
        'INVALID_FIELD: hendelse is missing',
      ].map((aarsak) => [aarsak, false]),
    );
  });
});

describe('races', () => {
  /** Runs `meanwhile` while the pass's write is on its way to Oppgave. */
  async function duringWrite(method: string, meanwhile: () => unknown) {
    p.sim.faults.set('oppgave', { delayMs: 700, only: method, times: 1 });
    const attempt = p.attempt(id);
    await until(() => callsTo(p.sim, 'oppgave').some((call) => call.method === method));
    await meanwhile();
    return attempt;
  }

  test.each([
    ['changes', { tilordnetRessurs: 'Z990002' }],
    ['closes', { status: 'FERDIGSTILT' }],
  ])('when a caseworker %s the JFR first, the pass reads again and decides again', async (_, change) => {
    await p.send(id);
    p.writes();
    await p.receive(event({ enhet: '4806' }));
    expect(
      await duringWrite('PATCH', () => p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, change)),
    ).toBeUndefined();
    expect(openJfr(p.sim, id).map((jfr) => [jfr.tildeltEnhetsnr, jfr.tilordnetRessurs])).toEqual([
      ['4806', undefined],
    ]);
    expect(await letters()).toEqual([]);
  });

  test('a second pass that overtakes a creation on its way makes no second JFR', async () => {
    await p.receive(event());
    await duringWrite('POST', () => p.attempt(id));
    expect(new Set(p.writes().map(({ uuid }) => uuid)).size).toBe(1);
    expect(oppgaverOf(p.sim, id)).toHaveLength(1);
  });

  test('a creation whose reply is lost, and whose JFR is closed before the retry, is followed by a new one', async () => {
    await p.receive(event());
    p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
    expect(await p.attempt(id)).toBe('OPPGAVE_UNREACHABLE');
    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, { status: 'FERDIGSTILT' });
    expect(await p.attempt(id)).toBeUndefined();
    const [first, second, third] = p.writes().map(({ uuid }) => uuid);
    expect([second === first, third === first, openJfr(p.sim, id).length]).toEqual([true, false, 1]);
  });

  test('a creation that lands after the post is journalført is closed by its own event', async () => {
    await failing({}, { only: 'POST' });
    const [late] = p.writes();
    await p.send(id, JOURNALFOERT);
    expect(p.writes()).toEqual([]);
    await p.sim.oppgaver.create(late);
    await p.settle();
    expect(oppgaverOf(p.sim, id)).toMatchObject([{ status: 'FERDIGSTILT' }]);
  });

  test('the late echo of our own close on 2950 does not stop a post that is mottatt again', async () => {
    await p.send(id);
    p.sim.oppgaver.put({ ...openJfr(p.sim, id)[0], tildeltEnhetsnr: '2950' });
    await p.receive(event(JOURNALFOERT));
    await p.work();
    await p.receive(event());
    await p.settle();
    expect(openJfr(p.sim, id)).toHaveLength(1);
  });

  test('nor does a close of ours on 2950 whose reply was lost', async () => {
    await p.send(id);
    p.sim.oppgaver.put({ ...openJfr(p.sim, id)[0], tildeltEnhetsnr: '2950' });
    await p.receive(event(JOURNALFOERT));
    p.sim.faults.set('oppgave', { cut: 'after', only: 'PATCH', times: 1 });
    await p.attempt(id);
    await p.send(id);
    expect(openJfr(p.sim, id)).toHaveLength(1);
  });

  test('a JFR that is found after its reply was lost retires the uuid', async () => {
    await failing({}, { status: undefined, cut: 'after', only: 'POST' });
    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, { status: 'FERDIGSTILT' });
    await p.settle();
    expect(p.writes().map(({ uuid }) => uuid)).toEqual([expect.any(String), expect.any(String)]);
  });

  test('stopp in the middle of a pass keeps it from creating', async () => {
    await p.receive(event());
    expect(await duringWrite('GET', () => p.drift(stopJournalpostIntervention, id))).toBeUndefined();
    await p.settle();
    expect(p.writes()).toEqual([]);
  });

  test('a topic that begins again at offset 0 is newer, and a redelivery of the old is not', async () => {
    const old = event({ enhet: '4806' });
    await p.receive(old);
    await p.receive({ ...event({ enhet: '4812' }), offset: 0 }, old);
    await p.settle();
    await p.receive(old);
    expect([p.woken.size, openJfr(p.sim, id)]).toMatchObject([0, [{ tildeltEnhetsnr: '4812' }]]);
  });
});

test('handled payloads are erased, and a post is forgotten 30 days after it is finished', async () => {
  const open = `JOARK-5${current.n}`;
  await p.send(id);
  await p.send(id, JOURNALFOERT);
  await p.send(open);
  expect(
    await p.sql('SELECT FROM innboks WHERE mottaker = $1 AND (payload IS NOT NULL OR melding IS NOT NULL)', [
      id,
    ]),
  ).toEqual([]);

  async function knownAfter(days: number) {
    await purgeFinishedInboxMessages(p.db.sql, addMilliseconds(MONDAY, days * DAY), 1000);
    await purgeJournalposter(p.db.sql, addMilliseconds(MONDAY, days * DAY), 1000);
    const rows = await p.sql(
      'SELECT journalpost_id FROM journalpost_tilstand WHERE journalpost_id = ANY($1) ORDER BY 1',
      [[id, open]],
    );
    return [
      ...rows.map((row) => row.journalpost_id),
      (await p.sql('SELECT FROM innboks WHERE mottaker = $1', [id])).length,
    ];
  }
  expect(await knownAfter(29)).toEqual([id, open, 2]);
  expect(await knownAfter(31)).toEqual([open, 0]);
});
