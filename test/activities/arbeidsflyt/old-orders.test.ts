import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { listRecipientShadowDifferences } from '../../../src/store/arbeidsflyt/differences';
import { MINUTE } from '../../support/hendelse';
import {
  AKTOER,
  behSaker,
  journalfoering,
  journalpostEvent,
  openJfr,
  oppgaverOf,
} from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';

const current = usePasses();
let p: Passes, id: string;
beforeEach(async () => {
  ({ p, id } = current);
  await p.flow.startAnew();
});

const [CORRECTED, THIRD] = ['9910859050064', '9915412650015'];
const CLOSED = { status: 'FERDIGSTILT' };
const event = (fields = {}) => p.record('journalpost', journalpostEvent(p.sim, id, fields));
const byHand = (fields: object) => p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, fields);
const madeByOthers = (fields = {}) =>
  p.sim.oppgaver.create({ journalpostId: id, tildeltEnhetsnr: '4833', aktoerId: AKTOER, ...fields });
const jfr = () => openJfr(p.sim, id).map(({ tildeltEnhetsnr, aktoerId }) => [tildeltEnhetsnr, aktoerId]);
const deliverEchoes = () => p.receive(...p.echoes.splice(0));

/** The ways in which an event gets old. Each sends it, lets `meanwhile` happen, and only then has it acted on. */
const DELAYS: Record<string, (fields: object, meanwhile: () => Promise<unknown>) => Promise<void>> = {
  async 'a backlog'(fields, meanwhile) {
    const record = event(fields);
    await meanwhile();
    await p.receive(record);
    await p.work();
  },
  async 'a pause'(fields, meanwhile) {
    await p.flow.pause();
    await p.receive(event(fields));
    await p.work();
    await meanwhile();
    await p.work();
    await p.fortsett();
  },
  async 'a dead letter'(fields, meanwhile) {
    p.sim.faults.set('oppgave', { status: 503, times: 1 });
    await p.receive(event(fields));
    await p.work();
    await meanwhile();
    await p.source.replay((await p.sql('SELECT id FROM dead_letter_kafka'))[0].id);
    await p.work();
  },
  async 'a shadow'(fields, meanwhile) {
    await p.flow.start({ shadow: true });
    await p.receive(event(fields));
    p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
    await p.work();
    await meanwhile();
    await p.work();
    await p.fortsett();
  },
};

describe.each(Object.keys(DELAYS))('an order that has waited in %s', (delay) => {
  const late = DELAYS[delay];

  describe.each(['nested', 'flat', 'lagging'] as const)("when Oppgave's events are %s", (events) => {
    const done =
      (...changes: object[]) =>
      async () => {
        for (const change of changes) await byHand(change);
        if (events !== 'lagging') await deliverEchoes();
      };
    beforeEach(async () => {
      if (events === 'flat') p.echoAs = p.flat;
      await p.send(id);
    });

    test.each([
      ['a move', { tildeltEnhetsnr: '2103' }, ['2103', THIRD]],
      ['a corrected person', { aktoerId: CORRECTED }, ['4806', CORRECTED]],
      ['a comment and an assignment', { beskrivelse: 'Ringt', tilordnetRessurs: 'Z990002' }, ['4806', THIRD]],
    ])('leaves what it must after %s', async (_, change, expected) => {
      await late({ enhet: '4806', aktorId: THIRD }, done(change));
      await p.settle();
      expect(jfr()).toEqual([expected]);
    });

    test("that the post is mottatt is outdated by fagpost's close", async () => {
      await late({}, done({ ...CLOSED, tildeltEnhetsnr: '2950' }));
      await p.settle();
      await p.order(id, 'kontroller');
      expect(oppgaverOf(p.sim, id)).toMatchObject([CLOSED]);
    });

    test('does not change the JFR that replaces one which was moved, corrected and closed since', async () => {
      await late(
        { enhet: '4806', aktorId: THIRD },
        done({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED }, CLOSED),
      );
      await p.settle();
      expect(jfr()).toEqual([['2103', CORRECTED]]);
    });
  });

  test('is outdated by a move there and back, which only the events show', async () => {
    await p.send(id);
    await late({ enhet: '4806', aktorId: THIRD }, async () => {
      await byHand({ tildeltEnhetsnr: '4806', aktoerId: THIRD });
      await byHand({ tildeltEnhetsnr: '4833', aktoerId: AKTOER });
      await deliverEchoes();
    });
    expect(jfr()).toEqual([['4833', AKTOER]]);
  });

  test('is not outdated by a change from before it, though there is a comment after', async () => {
    await p.send(id);
    await byHand({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED });
    await deliverEchoes();
    await late({}, () => byHand({ beskrivelse: 'Ringt' }));
    expect(jfr()).toEqual([['4833', AKTOER]]);
  });

  test('is outdated for an oppgave that was made afterwards, and the timeline says so', async () => {
    await late({ tema: 'FAR', enhet: '4806' }, () =>
      madeByOthers({ tildeltEnhetsnr: '4860', aktoerId: CORRECTED }),
    );
    expect([jfr(), (await p.timeline(id, 'MERKNAD')).join()]).toEqual([
      [['4860', CORRECTED]],
      expect.stringMatching(/does not follow the journalpost.*keeps its person/),
    ]);
  });
});

describe('an oppgave that is first seen after the order', () => {
  test.each([
    ["on the post's previous enhet has not been moved", '4833', '4806'],
    ['on another may have been', '2103', '2103'],
  ])('%s', async (_, tildeltEnhetsnr, ends) => {
    const first = event();
    await madeByOthers({ tildeltEnhetsnr });
    const transfer = event({ enhet: '4806' });
    await byHand({ beskrivelse: 'Ringt' });
    await p.receive(first, transfer);
    await p.work();
    expect(jfr()).toEqual([[ends, AKTOER]]);
  });

  test('without a person gets one', async () => {
    await madeByOthers({ aktoerId: undefined });
    await DELAYS['a backlog']({}, () => byHand({ beskrivelse: 'Ringt' }));
    expect(jfr()).toEqual([['4833', AKTOER]]);
  });
});

describe('a write of ours outdates no newer order', () => {
  test.each([
    ['a creation', false, undefined],
    ['a patch', true, undefined],
    ['a patch whose reply is lost', true, 'PATCH'],
  ])('when it is %s', async (_, hasJfr, lost) => {
    if (hasJfr) await p.send(id);
    const [older, newer] = [
      event({ enhet: '4806', aktorId: CORRECTED }),
      event({ enhet: '4812', aktorId: THIRD }),
    ];
    if (lost) p.sim.faults.set('oppgave', { cut: 'after', only: lost, times: 1 });
    await p.receive(older);
    await p.attempt(id);
    expect(jfr()).toEqual([['4806', CORRECTED]]);
    await p.receive(newer);
    await p.settle();
    expect(jfr()).toEqual([['4812', THIRD]]);
  });

  test('and does not hide what a caseworker did to the JFR that it replaces', async () => {
    await p.send(id);
    const old = event({ enhet: '4806', aktorId: THIRD });
    await byHand({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED });
    await byHand(CLOSED);
    await p.settle();
    await p.receive(old);
    await p.settle();
    expect(jfr()).toEqual([['2103', CORRECTED]]);
  });
});

describe('a JFR is ours only when Oppgave has said so', () => {
  const creations = () => p.writes().filter(({ uuid }) => uuid);

  test.each([400, 503])(
    'one that is made by hand after a create that met %i is left as it is',
    async (status) => {
      p.sim.faults.set('oppgave', { status, only: 'POST' });
      await p.send(id);
      await p.send(id, { enhet: '4806' });
      p.sim.faults.clear();
      p.writes();
      await madeByOthers({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED, tilordnetRessurs: 'Z990002' });
      await p.settle();
      await p.replayAll();
      expect([p.writes(), jfr(), await p.sql('SELECT FROM dead_letter_kafka')]).toEqual([
        [],
        [['2103', CORRECTED]],
        [],
      ]);
    },
  );

  async function withLostAnswer() {
    const [older, newer] = [event({ tema: 'FAR' }), event({ tema: 'FAR', aktorId: THIRD })];
    p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
    await p.receive(older);
    await p.attempt(id);
    await p.receive(newer);
  }

  test("one that is found after our answer was lost counts as somebody else's, and no create is sent beside it", async () => {
    await withLostAnswer();
    await p.settle();
    expect([creations().length, jfr()]).toEqual([1, [['4860', AKTOER]]]);
    await p.send(id, { tema: 'FAR', aktorId: THIRD });
    expect(jfr()).toEqual([['4860', THIRD]]);
  });

  test('the 409 for our uuid is proof, so the JFR takes the orders that it was not made for, and no others', async () => {
    await withLostAnswer();
    const laggingSearch = jest.spyOn(p.dependencies.oppgaver, 'search').mockResolvedValueOnce([]);
    await p.attempt(id);
    laggingSearch.mockRestore();
    expect([creations().length, jfr()]).toEqual([2, [['4860', THIRD]]]);
  });
});

test('an assignment after a transfer of the post does not keep its JFR from following', async () => {
  await p.send(id);
  await DELAYS['a backlog']({ enhet: '4806' }, () =>
    byHand({ tilordnetRessurs: 'Z990002' }).then(deliverEchoes),
  );
  expect(openJfr(p.sim, id).map((o) => [o.tildeltEnhetsnr, o.tilordnetRessurs])).toEqual([
    ['4806', undefined],
  ]);
});

test("a JFR made by hand elsewhere ends fagpost's stop, also when it is lost before we see it", async () => {
  await p.send(id);
  await byHand({ ...CLOSED, tildeltEnhetsnr: '2950' }).then(p.settle);
  await madeByOthers({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED });
  await byHand(CLOSED).then(p.settle);
  expect(jfr()).toEqual([['2103', CORRECTED]]);
});

test("an event from before fagpost's close does not end the stop, however late it comes", async () => {
  await p.send(id);
  const old = event({ enhet: '4806' });
  await byHand({ ...CLOSED, tildeltEnhetsnr: '2950' });
  await p.settle();
  await p.receive(old);
  await p.settle();
  expect(jfr()).toEqual([]);
});

test('an event from after fagpost has retyped the JFR counts, though the oppgave is commented on since', async () => {
  await p.send(id);
  const retyped = await byHand({ oppgavetype: 'RETUR', tildeltEnhetsnr: '2950' });
  const record = event();
  await p.sim.oppgaver.change(retyped.id, { beskrivelse: 'Ringt' });
  await p.receive(record);
  await p.settle();
  expect(jfr()).toEqual([['4833', AKTOER]]);
});

test.each([
  ['fagpost', 0],
  ['this service', 1],
])(
  'a late word that a finished post is mottatt again, when %s has since closed its JFR on 2950, gives %i',
  async (by, count) => {
    await p.send(id);
    await byHand({ tildeltEnhetsnr: '2950' });
    const [finished, back] = [event({ status: 'JOURNALFØRT' }), event()];
    if (by === 'fagpost') await byHand(CLOSED);
    for (const record of [finished, back]) await p.receive(record).then(p.settle);
    expect(jfr()).toHaveLength(count);
    await p.send(id);
    expect(jfr()).toHaveLength(1);
  },
);

describe('after a restore', () => {
  let restore: () => Promise<void>;
  beforeEach(async () => void (restore = await p.backup()));
  async function writesAfterRestore() {
    p.writes();
    await restore();
    await p.fortsett();
    await p.settle();
    return p.writes();
  }

  describe.each(['have come', 'lag'])("when Oppgave's events %s", (events) => {
    async function handled(...records: object[]) {
      for (const fields of records) {
        await p.receive(event(fields));
        await p.work();
      }
    }
    const told = async () => events === 'have come' && p.settle();

    test('a JFR stays where a caseworker sent it, with the person whom they set', async () => {
      await handled({}, { enhet: '4806' });
      await byHand({ tildeltEnhetsnr: '2103', aktoerId: CORRECTED });
      await told();
      expect(await writesAfterRestore()).toEqual([]);
    });

    test('a JFR that fagpost has closed is not made again', async () => {
      await handled({}, { enhet: '2950' });
      await byHand(CLOSED);
      await told();
      expect(await writesAfterRestore()).toEqual([]);
    });

    test.each([CLOSED, { oppgavetype: 'VURD_HENV' }, { oppgavetype: 'VUR', ...CLOSED }, { tema: 'FAR' }])(
      'a BEH_SAK that has got %j is not made again',
      async (change) => {
        await handled(journalfoering([id]));
        await p.sim.oppgaver.change(behSaker(p.sim, id)[0].id, change);
        await told();
        expect(await writesAfterRestore()).toEqual([]);
      },
    );
  });

  test.each([{ oppgavetype: 'RETUR' }, { tema: 'GEN' }])(
    'a JFR that fagpost gave %j is not made again',
    async (change) => {
      await p.send(id);
      await byHand({ ...change, tildeltEnhetsnr: '2950' });
      await p.settle();
      expect(await writesAfterRestore()).toEqual([]);
    },
  );

  test.each([
    ['our own', 1],
    ["fagpost's", 0],
  ])(
    '%s close on 2950, after the post was journalført and came back, leaves it %i JFR',
    async (whose, count) => {
      await p.send(id);
      await p.send(id, { enhet: '2950' });
      const [finished, back] = [event({ status: 'JOURNALFØRT' }), event()];
      if (whose === "fagpost's") await byHand(CLOSED);
      await p.receive(finished);
      await p.work();
      await restore();
      await p.receive(back);
      await p.fortsett();
      await p.settle();
      expect(jfr()).toHaveLength(count);
    },
  );

  test("the post's own JFR is no sign that its sak has been told", async () => {
    await madeByOthers({ saksreferanse: id, ...CLOSED });
    await p.receive(event(journalfoering([id])));
    expect(await writesAfterRestore()).toMatchObject([{ oppgavetype: 'BEH_SAK' }]);
  });

  test.each([
    [
      "a FAR post's RETUR is not moved",
      () => ({ oppgavetype: 'RETUR', journalpostId: id }),
      { tildeltEnhetsnr: '4806' },
    ],
    ['a VUR without a post is not retyped', () => ({ oppgavetype: 'VUR' }), { oppgavetype: 'VUR' }],
  ])('%s again, when a caseworker has changed it back', async (_, fields, back) => {
    journalpostEvent(p.sim, id, { status: 'EKSPEDERT', tema: 'FAR' });
    const oppgave = await p.sim.oppgaver.create({ tildeltEnhetsnr: '4806', ...fields() });
    await p.settle();
    expect(p.writes()).toHaveLength(1);
    await p.sim.oppgaver.change(oppgave.id, back);
    await p.settle();
    expect(await writesAfterRestore()).toEqual([]);
  });
});

test('a shadow sees no difference in a JFR that the old application made again after a change of tema', async () => {
  await p.flow.start({ shadow: true });
  await p.receive(event(), event({ tema: 'FAR' }));
  await madeByOthers();
  p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
  await p.work();
  const { items } = await listRecipientShadowDifferences(p.db.sql, { mottaker: id, limit: 1 });
  await p.fortsett();
  expect([items, p.writes()]).toEqual([[], []]);
});
