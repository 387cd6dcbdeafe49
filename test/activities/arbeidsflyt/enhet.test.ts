import {
  stopJournalpostIntervention,
  synchroniseJournalpostIntervention,
} from '../../../src/store/arbeidsflyt/interventions';
import {
  AKTOER,
  behSaker,
  journalfoering,
  journalpostEvent,
  openJfr,
  oppgaverOf,
  SPORING,
} from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';

const current = usePasses();
let p: Passes, id: string;
beforeEach(() => void ({ p, id } = current));
afterEach(async () => expect(await p.sql('SELECT aarsak FROM dead_letter_kafka')).toEqual([]));

const CLOSED = { status: 'FERDIGSTILT' };
const OTHER = '9910859050064';
const enheter = () => openJfr(p.sim, id).map(({ tildeltEnhetsnr }) => tildeltEnhetsnr);
const event = (fields = {}) => p.record('journalpost', journalpostEvent(p.sim, id, fields));
const byHand = (fields: object) => p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, fields);
async function settledByHand(fields: object) {
  await byHand(fields);
  await p.settle();
}

describe("when the post's enhet changes", () => {
  test.each([
    ['BID', '4806', '2950', '2950'],
    ['BID', '4806', '4254', '4254'],
    ['FAR', '4860', '2103', '2103'],
    ['FAR', '4860', '2950', '2950'],
    ['BID', '4806', '1234', '4812'],
    ['BID', '4806', '4817', '4812'],
    ['BID', '4806', '2830', '4812'],
    ['FAR', '2103', '1234', '4860'],
  ])('a %s post going from %s to %s has its JFR on %s', async (tema, from, to, enhet) => {
    Object.assign(p.sim.state.bidrag, {
      arbeidsfordeling: { [AKTOER]: '4812' },
      nedlagteEnheter: ['4817', '2830'],
    });
    await p.send(id, { tema, enhet: from });
    await p.send(id, { tema, enhet: to });
    await p.send(id, { tema, enhet: to });
    await p.order(id, 'kontroller');
    expect([enheter(), oppgaverOf(p.sim, id).length]).toEqual([[enhet], 1]);
  });

  test.each([
    ['BID', '2950'],
    ['FAR', '2103'],
  ])('before a %s post has its JFR, that is made on %s too', async (tema, enhet) => {
    await p.receive(event({ tema, enhet: '4806' }), event({ tema, enhet }));
    await p.settle();
    expect(enheter()).toEqual([enhet]);
  });

  test('the move takes the JFR out of its mappe, and from an assignee who may not see FAR', async () => {
    p.sim.state.bidrag.utenFarskap = ['Z990002'];
    await p.send(id);
    await settledByHand({ mappeId: 100, tilordnetRessurs: 'Z990002' });
    p.writes();
    await p.send(id, { tema: 'FAR', enhet: '4860' });
    expect(p.writes()).toMatchObject([{ tildeltEnhetsnr: '4860', mappeId: null, tilordnetRessurs: '' }]);
    expect(openJfr(p.sim, id)).toEqual([expect.not.objectContaining({ mappeId: 100 })]);
  });
});

describe('an event that names the same enhet as before', () => {
  test.each([
    ['BID', '4806', '4817', '4806'],
    ['BID', '2950', '4806', '2950'],
    ['FAR', '4806', '2103', '4806'],
    ['FAR', '4806', '4860', '4860'],
    ['FAR', '2950', '4860', '2950'],
  ])('for a %s post on %s takes a JFR from %s to %s', async (tema, enhet, lay, ends) => {
    await p.send(id, { tema, enhet });
    await settledByHand({ tildeltEnhetsnr: lay });
    await p.send(id, { tema, enhet });
    expect(enheter()).toEqual([ends]);
  });

  test('sends a first JFR to fagpost also when it comes before that is made', async () => {
    await p.receive(event({ enhet: '2950' }), event({ enhet: '2950' }));
    await p.settle();
    expect(enheter()).toEqual(['2950']);
  });

  test('does not move a JFR that is being closed', async () => {
    await p.send(id);
    await settledByHand({ tildeltEnhetsnr: '4817' });
    await p.send(id, { status: 'JOURNALFØRT' });
    expect(oppgaverOf(p.sim, id)).toMatchObject([{ ...CLOSED, tildeltEnhetsnr: '4817' }]);
  });
});

test("a FAR post's JFR leaves 4860 when the post gets its first enhet", async () => {
  await p.send(id, { tema: 'FAR', enhet: undefined });
  await p.send(id, { tema: 'FAR', enhet: '2103' });
  expect(enheter()).toEqual(['2103']);
});

test.each([
  ['RETUR', '0301', '0301'],
  ['BEH_SAK', '0301', '0301'],
  ['VUR', '0301', '4806'],
  ['RETUR', '4817', '4812'],
])(
  'a %s on 4812 whose post goes to %s ends on %s, when 4817 is nedlagt',
  async (oppgavetype, enhet, ends) => {
    p.sim.state.bidrag.nedlagteEnheter = ['4817'];
    p.sim.oppgaver.put({ oppgavetype, journalpostId: id, tildeltEnhetsnr: '4812', aktoerId: AKTOER });
    await p.send(id, { status: 'JOURNALFØRT', enhet });
    expect(oppgaverOf(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: ends }]);
  },
);

test('the first JFR of a FAR post stays on 4860 though the reply is lost', async () => {
  p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
  await p.send(id, { tema: 'FAR', enhet: '4806' });
  expect(enheter()).toEqual(['4860']);
});

test("a FAR post's JFR on an enhet that does no journalføring goes to the person's enhet", async () => {
  p.sim.state.bidrag.arbeidsfordeling[AKTOER] = '2103';
  await p.send(id, { tema: 'FAR' });
  await settledByHand({ tildeltEnhetsnr: '9999' });
  expect(enheter()).toEqual(['2103']);
});

describe('a JFR that is moved by hand and closed too early', () => {
  test.each([
    ['BID', '2103', '2103'],
    ['FAR', '2103', '2103'],
    ['BID', '9999', '4833'],
    ['BID', '4817', '4833'],
  ])('of a %s post, on %s, comes back on %s', async (tema, lay, enhet) => {
    p.sim.state.bidrag.nedlagteEnheter = ['4817'];
    await p.send(id, { tema });
    await settledByHand({ ...CLOSED, tildeltEnhetsnr: lay });
    expect(enheter()).toEqual([enhet]);
  });

  test.each(['2103', '2950'])(
    "on %s comes back on the post's enhet if the post has moved since",
    async (lay) => {
      await p.send(id);
      await byHand({ ...CLOSED, tildeltEnhetsnr: lay });
      await p.send(id, { enhet: '4812' });
      expect(enheter()).toEqual(['4812']);
    },
  );

  test.each([
    [{ enhet: undefined }, '2103'],
    [{}, '4833'],
    [{ enhet: '4812' }, '4812'],
  ])(
    'is remembered through an outage, and after an event with %j comes back on %s',
    async (fields, enhet) => {
      await p.send(id);
      p.sim.faults.set('bidrag-dokument', { status: 503, times: 1 });
      await settledByHand({ ...CLOSED, tildeltEnhetsnr: '2103', fristFerdigstillelse: '2026-01-05' });
      await p.send(id, fields);
      expect(openJfr(p.sim, id)).toMatchObject([
        { tildeltEnhetsnr: enhet, fristFerdigstillelse: '2026-01-05' },
      ]);
    },
  );
});

describe('after fagpost has closed the JFR', () => {
  beforeEach(async () => {
    await p.send(id, { enhet: '4806' });
    await p.send(id, { enhet: '2950' });
    await settledByHand(CLOSED);
  });

  test('the post gets a new one when it is transferred back, and not before', async () => {
    await p.send(id, { enhet: '2950', status: undefined });
    await p.order(id, 'kontroller');
    expect(enheter()).toEqual([]);
    await p.send(id, { enhet: '4806', status: undefined });
    expect(enheter()).toEqual(['4806']);
  });

  test('the nightly check makes good a missed transfer back', async () => {
    journalpostEvent(p.sim, id, { enhet: '4812' });
    await p.order(id, 'kontroller');
    expect(enheter()).toEqual(['4812']);
  });

  test('a second order to reskanne gives it a JFR on fagpost', async () => {
    await p.send(id, { enhet: '2950' });
    expect(enheter()).toEqual(['2950']);
  });

  test("drift's stopp outlasts the transfer", async () => {
    await p.drift(stopJournalpostIntervention, id);
    await p.send(id, { enhet: '4806' });
    expect(enheter()).toEqual([]);
  });
});

describe('a check against bidrag-dokument', () => {
  test.each([
    ['a fødselsnummer', '15812650189', AKTOER, '4812'],
    ['an aktørId', AKTOER, AKTOER, '4812'],
    ['an orgnr', '999999999', undefined, '4833'],
  ])('reads a gjelder that is %s, for a post that we never saw', async (_, ident, aktoerId, enhet) => {
    p.sim.state.bidrag.arbeidsfordeling[AKTOER] = '4812';
    p.sim.state.bidrag.journalposter[id] = { status: 'M', fagomrade: 'BID', gjelderAktor: { ident } };
    await p.order(id, 'synkroniser');
    expect(openJfr(p.sim, id).map((jfr) => [jfr.aktoerId, jfr.tildeltEnhetsnr])).toEqual([[aktoerId, enhet]]);
  });

  test('makes good a missed change of enhet and gjelder, once', async () => {
    await p.send(id);
    journalpostEvent(p.sim, id, { enhet: '2950', aktorId: undefined, fnr: OTHER.slice(2) });
    await p.order(id, 'kontroller');
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '2950', aktoerId: OTHER }]);
    await settledByHand({ tildeltEnhetsnr: '4812' });
    await p.order(id, 'kontroller');
    expect(enheter()).toEqual(['4812']);
  });

  test('does not take another ident of the same person for a change', async () => {
    await p.send(id);
    await settledByHand({ aktoerId: OTHER });
    p.sim.state.bidrag.journalposter[id].gjelderAktor = { ident: AKTOER.slice(2) };
    await p.order(id, 'kontroller');
    expect(openJfr(p.sim, id)).toMatchObject([{ aktoerId: OTHER }]);
  });

  test('leaves the person on the JFR of a post that no event has told of', async () => {
    journalpostEvent(p.sim, id);
    p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4833', aktoerId: OTHER });
    await p.order(id, 'kontroller');
    expect(p.writes()).toEqual([]);
  });

  test('leaves the JFR of a post that no event has told of where it lies, and synkroniser says why', async () => {
    journalpostEvent(p.sim, id, { enhet: '4806' });
    const jfr = p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '2103', aktoerId: AKTOER });
    await p.drift(synchroniseJournalpostIntervention, id);
    await p.attempt(id);
    expect([enheter(), await p.timeline(id, 'MERKNAD')]).toEqual([
      ['2103'],
      [
        `Oppgave ${jfr.id} (JFR) stays at enhet 2103. The journalpost's enhet (4806) has not changed, and a check moves a JFR only when it has`,
      ],
    ]);
  });
});

test('a JFR with an orgnr gets a person through personident alone', async () => {
  const jfr = p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4833', orgnr: '999999999' });
  await p.send(id);
  expect(p.writes()).toEqual([{ id: jfr.id, versjon: 1, personident: AKTOER, endretAvEnhetsnr: '4833' }]);
  expect(openJfr(p.sim, id).map(({ aktoerId, orgnr }) => [aktoerId, orgnr])).toEqual([[AKTOER, undefined]]);
});

test.each([
  [{ enhetsnummer: '4817' }, '4817', '4806', 'Z990001'],
  [{ enhetsnummer: '4817' }, '4812', '4812', 'Z990001'],
  [{ brukerident: 'bisys' }, '4812', '4833', undefined],
  [{ brukerident: 'z990002' }, '4812', '4833', 'Z990002'],
])(
  'a journalføring by %j of a post on %s gets a BEH_SAK on %s, assigned to %s',
  async (by, enhet, live, assignee) => {
    p.sim.state.bidrag.nedlagteEnheter = ['4817'];
    await p.send(id, { ...journalfoering([id]), enhet, sporing: { ...SPORING, ...by } });
    expect(behSaker(p.sim, id).map((made) => [made.tildeltEnhetsnr, made.tilordnetRessurs])).toEqual([
      [live, assignee],
    ]);
  },
);

describe('the timeline', () => {
  test.each([
    [{}, '4833, since the journalpost belongs there'],
    [{ tema: 'FAR' }, '4860, since the tema is FAR (paternity)'],
    [
      { enhet: '1234' },
      "4806, since enhet 1234 does not file journalposter, and the person's cases are handled there",
    ],
    [{ enhet: undefined, aktorId: undefined }, '4833, since there is no person to go by'],
  ])('says why an event with %j gave a JFR on %s', async (fields, why) => {
    await p.send(id, fields);
    expect(await p.timeline(id, 'OPPRETTET')).toEqual([
      `Made oppgave ${openJfr(p.sim, id)[0].id} (JFR) to have the journalpost filed. It is at enhet ${why}`,
    ]);
  });

  test.each([
    [{ status: 'FERDIGSTILT' }, 'Z990001', 'a caseworker closed'],
    [{ status: 'FERDIGSTILT' }, 'bisys', 'an application closed'],
    [{ oppgavetype: 'GEN' }, 'Z990001', 'a caseworker gave another type or tema'],
  ])('says who took a JFR away with %j, and names nobody: %s', async (change, by, words) => {
    await p.send(id);
    const lost = await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, change, by);
    await p.settle();
    expect(await p.timeline(id, 'GJENOPPRETTET')).toEqual([
      expect.stringContaining(
        `to replace oppgave ${lost.id}, which ${words} although the journalpost is not filed yet`,
      ),
    ]);
  });

  test('says why a JFR was moved, and why it came back where it did', async () => {
    await p.send(id);
    await p.send(id, { enhet: '2103' });
    await settledByHand(CLOSED);
    expect([await p.timeline(id, 'ENDRET'), await p.timeline(id, 'GJENOPPRETTET')]).toEqual([
      [expect.stringContaining('moved to enhet 2103, since the journalpost belongs there')],
      [expect.stringContaining('since the old oppgave was there')],
    ]);
  });

  test.each([
    ['bidrag-person', 404, 'no such person'],
    ['bidrag-tilgangskontroll', 403, 'no access'],
  ])('says when %s answered %i', async (service, status, meaning) => {
    p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4833', tilordnetRessurs: 'Z990002' });
    p.sim.faults.set(service, { status });
    await p.send(id, { aktorId: undefined, fnr: '15812650189' });
    expect(await p.timeline(id, 'MERKNAD')).toEqual([
      `${service} answered ${status}, which was taken to mean ${meaning}`,
    ]);
  });
});
