import { enqueueInboxMessages } from '../../../src/store/arbeidsflyt/inbox';
import { lastArbeidsflytTrafficTimes } from '../../../src/store/arbeidsflyt/figures';
import { metrics } from '../../../src/telemetry/metrics';
import { currentWorkContext } from '../../../src/telemetry/work';
import { MINUTE, MONDAY } from '../../support/hendelse';
import { AKTOER, behSaker, journalfoering, journalpostEvent, openJfr } from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';
import { until } from '../../support/until';

const current = usePasses();
let p: Passes, id: string;
beforeEach(() => void ({ p, id } = current));

const OTHER = '9910859050064';
const letters = () => p.sql('SELECT message_key, aarsak, retry FROM dead_letter_kafka ORDER BY id');
const receive = (fields = {}) => p.receive(p.record('journalpost', journalpostEvent(p.sim, id, fields)));
const correct = (from: string, to: string) =>
  p.sql(
    "UPDATE dead_letter_kafka SET payload = convert_to(replace(convert_from(payload, 'UTF8'), $1, $2), 'UTF8')",
    [from, to],
  );

describe('a look-up that fails holds up only what depends on it', () => {
  async function assignedToOneWhoHasLeft() {
    await p.send(id);
    p.sim.oppgaver.put({ ...openJfr(p.sim, id)[0], tilordnetRessurs: 'Z990002' });
    p.sim.state.bidrag.sluttet = ['Z990002'];
  }

  test('a move needs no access check, since it takes the assignee off', async () => {
    await assignedToOneWhoHasLeft();
    await p.send(id, { tema: 'FAR', enhet: '4860' });
    expect([openJfr(p.sim, id), await letters()]).toMatchObject([[{ tildeltEnhetsnr: '4860' }], []]);
  });

  test('the note and the gjelder do not wait for the access check, which is made when it can be', async () => {
    await assignedToOneWhoHasLeft();
    await p.send(id, { tema: 'FAR', aktorId: OTHER });
    expect(openJfr(p.sim, id)).toMatchObject([
      { aktoerId: OTHER, tilordnetRessurs: 'Z990002', beskrivelse: expect.stringContaining('Farskap') },
    ]);
    expect((await letters())[0]).toMatchObject({ aarsak: 'BIDRAG-TILGANGSKONTROLL_HTTP_500', retry: true });

    Object.assign(p.sim.state.bidrag, { sluttet: [], utenFarskap: ['Z990002'] });
    await p.replayAll();
    const [{ tilordnetRessurs, beskrivelse }] = openJfr(p.sim, id);
    expect([tilordnetRessurs, beskrivelse!.match(/Fagområde/g)!.length, await letters()]).toEqual([
      undefined,
      1,
      [],
    ]);
  });

  test("a move is made without bidrag-person, and is not made again over a caseworker's transfer", async () => {
    await p.send(id);
    p.sim.faults.set('bidrag-person', { status: 503 });
    await p.send(id, { enhet: '4806', aktorId: undefined, fnr: OTHER.slice(2) });
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4806', aktoerId: AKTOER }]);

    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, { tildeltEnhetsnr: '2103' });
    p.sim.faults.clear();
    await p.replayAll();
    expect([openJfr(p.sim, id), await letters()]).toMatchObject([
      [{ tildeltEnhetsnr: '2103', aktoerId: OTHER }],
      [],
    ]);
  });

  test.each(['parked', 'being retried'])(
    'a nightly check that is %s holds up neither a move nor a close',
    async (state) => {
      await p.send(id);
      p.sim.faults.set('bidrag-dokument', { status: 500 });
      if (state === 'parked') await p.order(id, 'kontroller');
      else
        await enqueueInboxMessages(p.db.sql, [{ mottaker: id, melding: { kind: 'kontroller' } }], p.time.now);

      await receive({ enhet: '4806' });
      expect(await p.attempt(id)).toBe(state === 'parked' ? undefined : 'BIDRAG-DOKUMENT_HTTP_500');
      expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4806' }]);
      await p.send(id, { status: 'JOURNALFØRT' });
      expect([openJfr(p.sim, id), await letters()]).toEqual([[], []]);
    },
  );

  test('a synkroniser that fails does not keep the JFR open', async () => {
    await p.send(id);
    p.sim.faults.set('bidrag-dokument', { status: 500 });
    await p.order(id, 'synkroniser');
    await p.send(id, { status: 'JOURNALFØRT' });
    expect([openJfr(p.sim, id), (await letters()).length]).toEqual([[], 1]);
  });
});

describe('a journalføring on many saker', () => {
  const saker = (count: number) => Array.from({ length: count }, (_, i) => `${id}-${i}`);
  const searches = () => callsTo(p.sim, 'oppgave', 'saksreferanse=').length;
  /** A pass with time for its calls, but too little left to begin on a second sak. */
  const shortPass = () =>
    currentWorkContext.run({ callId: id, deadline: Date.now() + 15_000 }, () =>
      p.activities.avstemJournalpost(id),
    );

  test('goes on where it ran out of time, and that is no failure', async () => {
    await receive(journalfoering(saker(70)));
    const results = [];
    do results.push(await shortPass());
    while (results.at(-1) === 'UFERDIG' && results.length < 100);
    expect([results.length, results.at(-1), searches()]).toEqual([71, 'FERDIG', 70]);
    expect(saker(70).map((sak) => behSaker(p.sim, sak).length)).toEqual(Array(70).fill(1));
  });

  test('comes to an end though every sak is refused, and its replay tries them again', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'POST' });
    await receive(journalfoering(saker(2)));
    expect([await shortPass(), await shortPass(), await shortPass()]).toEqual([
      'UFERDIG',
      'UFERDIG',
      'PARKERT',
    ]);
    p.sim.faults.clear();
    await p.replayAll();
    expect([saker(2).map((sak) => behSaker(p.sim, sak).length), await letters()]).toEqual([[1, 1], []]);
  });

  test('keeps its progress through an outage and a replay', async () => {
    await receive(journalfoering(saker(3)));
    await shortPass();
    p.sim.faults.set('oppgave', { status: 503, only: 'POST', times: 1 });
    await p.work();
    await p.replayAll();
    // The replay looks at the closed oppgaver too, of the two saker that are left.
    expect([searches(), await letters()]).toEqual([6, []]);
  });

  test('holds no connection while Oppgave is slow, so more saker than the pool has can wait at once', async () => {
    const posts = Array.from({ length: 12 }, (_, i) => `JOARK-${i + 1}${current.n}`);
    await p.receive(
      ...posts.map((post) => p.record('journalpost', journalpostEvent(p.sim, post, journalfoering([post])))),
    );
    const { echo } = p.sim.oppgaver;
    const held: (() => void)[] = [];
    p.sim.oppgaver.echo = () => new Promise((answer) => held.push(answer));
    const attempts = Promise.all(posts.map(p.attempt));
    await until(() => held.length === posts.length);
    const busy = await p.sql(
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'",
    );
    p.sim.oppgaver.echo = echo;
    for (const answer of held) answer();
    expect([busy, await attempts]).toEqual([[], posts.map(() => undefined)]);
  });

  test('waits for a sak that another post has, until the lease of a replica that died runs out', async () => {
    await p.sql("INSERT INTO sak_lease VALUES ($1, 'JOARK-1', now() + interval '1 hour')", [id]);
    await receive(journalfoering([id]));
    expect([await shortPass(), behSaker(p.sim, id)]).toEqual(['UFERDIG', []]);
    await p.sql("UPDATE sak_lease SET expires = now() - interval '1 second'");
    await p.work();
    expect([behSaker(p.sim, id).length, await p.sql('SELECT FROM sak_lease')]).toEqual([1, []]);
  });
});

test('a refused move is not forgotten when the pass dies as it parks the message', async () => {
  await p.send(id);
  p.sim.faults.set('oppgave', { status: 400, only: 'PATCH' });
  await receive({ enhet: '4806' });
  await p.sql('ALTER TABLE dead_letter_kafka ADD CONSTRAINT refuses_all CHECK (false)');
  const cause = await p.attempt(id);
  await p.sql('ALTER TABLE dead_letter_kafka DROP CONSTRAINT refuses_all');
  expect([cause, await p.attempt(id), (await letters()).length]).toEqual(['DATABASE_23514', undefined, 1]);

  p.sim.faults.clear();
  await p.replayAll();
  expect([openJfr(p.sim, id), await letters()]).toMatchObject([[{ tildeltEnhetsnr: '4806' }], []]);
});

describe('what dead_letter_kafka shows is what is replayed', () => {
  async function parked(fields = {}) {
    p.sim.faults.set('oppgave', { status: 503, times: 1 });
    await p.send(id, fields);
  }

  test('since it has the only copy', async () => {
    await parked();
    const copies = await p.sql(
      'SELECT FROM innboks WHERE mottaker = $1 AND (payload IS NOT NULL OR melding IS NOT NULL)',
      [id],
    );
    expect([copies, (await letters()).length]).toEqual([[], 1]);
  });

  test('with a tittel that was missing', async () => {
    await p.send(id, { ...journalfoering([id]), tittel: null });
    await correct('"tittel":null', '"tittel":"Rettet"');
    await p.replayAll();
    expect([behSaker(p.sim, id), await letters()]).toMatchObject([
      [{ beskrivelse: expect.stringContaining('Rettet') }],
      [],
    ]);
  });

  test('with another enhet, also when it is corrected while the replay is in line', async () => {
    await parked({ enhet: '4806' });
    await p.source.replay((await p.sql('SELECT id FROM dead_letter_kafka'))[0].id);
    await correct('4806', '4812');
    await p.settle();
    expect([openJfr(p.sim, id), await letters()]).toMatchObject([[{ tildeltEnhetsnr: '4812' }], []]);
  });

  test('with another journalpost, which a message for the first one does not disturb', async () => {
    const other = `JOARK-5${current.n}`;
    await parked();
    await correct(id, other);
    await p.send(id, { status: 'JOURNALFØRT' });
    await p.replayAll();
    expect([openJfr(p.sim, other).length, await letters()]).toEqual([1, []]);
  });

  test('with a payload that can no longer be read', async () => {
    await parked();
    await p.source.replay((await p.sql('SELECT id FROM dead_letter_kafka'))[0].id);
    await correct('{', '');
    await p.settle();
    await p.replayAll();
    expect(await letters()).toEqual([
      { message_key: id, aarsak: 'JSON_UNREADABLE: the value is not JSON', retry: false },
    ]);
  });

  test('and it does not undo what the nightly check has learnt since', async () => {
    await p.send(id);
    p.sim.faults.set('oppgave', { status: 400, only: 'PATCH' });
    await p.send(id, { enhet: '4806' });
    journalpostEvent(p.sim, id, { enhet: '4812' });
    await p.order(id, 'kontroller');
    p.sim.faults.clear();
    await p.replayAll();
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4812' }]);
  });
});

describe("a person's ident where a journalpost's id should be", () => {
  test.each(['15812650189', AKTOER])('is parked when an event has %s', async (ident) => {
    await p.receive(p.record('journalpost', { journalpostId: ident, status: 'MOTTATT' }));
    expect([p.woken.size, await letters()]).toEqual([
      0,
      [
        {
          message_key: null,
          aarsak: "INVALID_FIELD: journalpostId looks like a person's ident",
          retry: false,
        },
      ],
    ]);
  });

  test.each(['nested', 'flat'] as const)(
    'names no post when an oppgave on the %s topic has it',
    async (shape) => {
      p.echoAs = p[shape];
      await p.sim.oppgaver.create({ journalpostId: '15812650189', tildeltEnhetsnr: '4806' });
      await p.settle();
      expect(await p.sql("SELECT FROM innboks WHERE mottaker LIKE '%15812650189'")).toEqual([]);
    },
  );

  test('is not what a prefixed id of 11 digits is, whose JFR holds it bare', async () => {
    const long = `JOARK-500${current.n}`;
    await p.send(long);
    await p.sim.oppgaver.change(openJfr(p.sim, long)[0].id, { status: 'FERDIGSTILT' });
    await p.send(long);
    expect(openJfr(p.sim, long)).toHaveLength(1);
  });
});

test('answers from the Bidrag services are counted as found or refused', async () => {
  metrics.bidragAnswers.reset();
  p.sim.faults.set('bidrag-dokument', { status: 404 });
  await p.send(id);
  const { values } = await metrics.bidragAnswers.get();
  expect(values.map(({ labels, value }) => `${labels.service} ${labels.result} ${value}`).sort()).toEqual([
    'BIDRAG_DOKUMENT found 0',
    'BIDRAG_DOKUMENT refused 1',
    'BIDRAG_ORGANISASJON found 2',
    'BIDRAG_ORGANISASJON refused 0',
  ]);
});

test('a message from Kafka is the last in from when it is stored, and an order from drift never is', async () => {
  p.time.now = new Date(MONDAY.getTime() + 1000 * MINUTE);
  await receive();
  const stored = p.time.now;
  expect((await lastArbeidsflytTrafficTimes(p.sql)).sistInn).toEqual(stored);

  p.time.now = new Date(stored.getTime() + MINUTE);
  await p.order(id, 'synkroniser');
  expect((await lastArbeidsflytTrafficTimes(p.sql)).sistInn).toEqual(stored);
});
