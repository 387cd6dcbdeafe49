import { MESSAGES_PER_PASS } from '../../../src/activities/arbeidsflyt/engine';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { countShadowAgreementsAndAvvik } from '../../../src/store/arbeidsflyt/differences';
import { enqueueInboxMessages } from '../../../src/store/arbeidsflyt/inbox';
import { countInboxBacklog, findOverdueRecipients } from '../../../src/store/arbeidsflyt/inbox-upkeep';
import { currentWorkContext } from '../../../src/telemetry/work';
import { MINUTE } from '../../support/hendelse';
import { AKTOER, journalpostEvent, openJfr } from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';

const current = usePasses();
let p: Passes, id: string;
beforeEach(() => void ({ p, id } = current));
afterEach(() => p.sql('DELETE FROM innboks'));

const event = (fields = {}) => p.record('journalpost', journalpostEvent(p.sim, id, fields));
const many = <T>(count: number, make: (i: number) => T) => Array.from({ length: count }, (_, i) => make(i));
const waiting = () => p.sql("SELECT mottaker, status, melding FROM innboks WHERE status <> 'FERDIG'");
const retur = (fields = {}) =>
  p.sim.oppgaver.put({
    oppgavetype: 'RETUR',
    journalpostId: id,
    tildeltEnhetsnr: '4833',
    aktoerId: AKTOER,
    ...fields,
  });

describe('what this release does not know is left waiting', () => {
  test.each([
    ['a recipient', () => 'vedtak-7', { kind: 'kontroller' }],
    ['a message', () => id, { kind: 'vedtak' }],
  ])('when it is %s, and shows as overdue', async (_, mottaker, melding) => {
    await enqueueInboxMessages(p.db.sql, [{ mottaker: mottaker(), melding: melding as never }], p.time.now);
    expect(await p.activities.avstemJournalpost(mottaker())).toBe('FERDIG');
    await p.activities.parker(mottaker(), 'ACTIVITY_TIMEOUT');
    await p.send(id);

    const later = addMilliseconds(p.time.now, MINUTE);
    expect([await waiting(), openJfr(p.sim, id).length]).toEqual([
      [{ mottaker: mottaker(), status: 'NY', melding }],
      1,
    ]);
    expect([
      await findOverdueRecipients(p.db.sql, later, '', 10),
      await countInboxBacklog(p.db.sql, later),
    ]).toEqual([[], { uferdige: 1, forfalt: 1 }]);
  });
});

describe('with more messages than a pass takes', () => {
  test('500 are dealt with a few at a time, and what a pass has done stays done', async () => {
    await p.receive(event(), ...many(499, () => p.flat(retur({ status: 'FERDIGSTILT' }))));
    const callsPerPass = [];
    for (let result = 'UFERDIG'; result === 'UFERDIG';) {
      result = (await p.activities.avstemJournalpost(id)) as string;
      callsPerPass.push(callsTo(p.sim, 'oppgave').length);
      p.writes();
    }
    expect(Math.max(...callsPerPass)).toBeLessThan(MESSAGES_PER_PASS + 5);
    expect(callsPerPass.length).toBeLessThanOrEqual((2 * 500) / MESSAGES_PER_PASS);
    expect([await waiting(), openJfr(p.sim, id).length]).toEqual([[], 1]);
  });

  test('nothing is written until all are merged', async () => {
    await p.send(id);
    p.writes();
    await p.receive(...many(60, () => event({ enhet: '4806' })), event({ enhet: '4812' }));
    await p.settle();
    expect([p.writes(), (await p.timeline(id, 'MELDING')).length]).toMatchObject([
      [{ tildeltEnhetsnr: '4812' }],
      62,
    ]);
  });

  test('an outage parks them all, and their replays end it', async () => {
    p.sim.faults.set('oppgave', { status: 503 });
    await p.receive(...many(60, () => event()));
    while ((await waiting()).length > 0) {
      p.woken.add(id);
      await p.work();
    }
    expect(await p.sql('SELECT FROM dead_letter_kafka')).toHaveLength(60);
    p.sim.faults.clear();
    await p.replayAll();
    expect([await p.sql('SELECT FROM dead_letter_kafka'), openJfr(p.sim, id).length]).toEqual([[], 1]);
  });

  test('a shadow waits for the newest and comes to rest with its difference, which fortsett mends', async () => {
    await p.flow.start({ shadow: true });
    await p.receive(...many(60, () => event()));
    p.time.now = addMilliseconds(p.time.now, MINUTE);
    await p.receive(event());
    await p.work();
    expect(await p.activities.avstemJournalpost(id)).toEqual({ waitMs: 2 * MINUTE });

    p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
    p.woken.add(id);
    await p.work();
    expect([
      (await countShadowAgreementsAndAvvik(p.db.sql)).avvik,
      (await countInboxBacklog(p.db.sql, p.time.now)).uferdige,
    ]).toEqual([1, 0]);
    await p.fortsett();
    expect([p.writes().length, await waiting()]).toEqual([1, []]);
  });
});

test('a pass that runs out of time between two patches is followed by one that makes the other', async () => {
  many(2, retur);
  await p.receive(event({ status: 'JOURNALFØRT', enhet: '4806' }));
  const shortPass = () =>
    currentWorkContext.run({ callId: id, deadline: Date.now() + 15_000 }, () =>
      p.activities.avstemJournalpost(id),
    );
  expect([await shortPass(), p.writes().length, await shortPass(), p.writes().length]).toEqual([
    'UFERDIG',
    1,
    'FERDIG',
    1,
  ]);
});

test('a pause that begins between two writes holds the second until fortsett', async () => {
  retur({ tildeltEnhetsnr: '4812' });
  const { echo } = p.sim.oppgaver;
  p.sim.oppgaver.echo = async () => void (await p.flow.pause());
  await p.receive(event());
  const result = await p.activities.avstemJournalpost(id);
  p.sim.oppgaver.echo = echo;
  expect([result, p.writes()]).toMatchObject(['PAUSE', [{ oppgavetype: 'JFR' }]]);
  await p.fortsett();
  expect([p.writes(), await waiting()]).toMatchObject([[{ tildeltEnhetsnr: '4833' }], []]);
});
