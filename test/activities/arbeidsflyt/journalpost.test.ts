import { oslo } from '../../support/hendelse';
import {
  AKTOER,
  behSaker,
  journalfoering,
  journalpostEvent,
  openJfr,
  SPORING,
} from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';

const current = usePasses();
let p: Passes, id: string, n: number;
beforeEach(() => void ({ p, id, n } = current));

const HEADER = '--- 02.03.2026 09:00 Test Testesen (Z990001, 4833) ---\r\n';
const OTHER = '9910859050064';
const existing = (fields = {}) =>
  p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4833', aktoerId: AKTOER, ...fields });
const row = async () =>
  (await p.sql('SELECT status, tema, enhet FROM journalpost WHERE journalpost_id = $1', [id]))[0];
const deadLetters = () => p.sql('SELECT aarsak, retry FROM dead_letter_kafka');
const asked = (service: string, path = '') => callsTo(p.sim, service, path).length;
/** A post that is tracked, with its JFR as `fields` say. */
async function tracked(event = {}, fields = {}) {
  await p.send(id, event);
  const jfr = p.sim.oppgaver.put({ ...openJfr(p.sim, id)[0], ...fields });
  p.writes();
  return jfr;
}

describe('a new JFR', () => {
  test('is made in one call, with all that Oppgave needs, and its echo changes nothing', async () => {
    await p.send(id);
    expect(
      asked('bidrag-organisasjon', 'geografisktilknytning') +
        asked('bidrag-person') +
        asked('bidrag-tilgangskontroll'),
    ).toBe(0);
    expect(p.writes()).toEqual([
      {
        uuid: expect.any(String),
        oppgavetype: 'JFR',
        tema: 'BID',
        prioritet: 'HOY',
        journalpostId: id,
        aktoerId: AKTOER,
        tildeltEnhetsnr: '4833',
        opprettetAvEnhetsnr: '9999',
        aktivDato: '2026-03-02',
        fristFerdigstillelse: '2026-03-03',
        beskrivelse: expect.stringContaining('journalføres'),
      },
    ]);
    expect(await row()).toEqual({ status: 'MOTTATT', tema: 'BID', enhet: '4833' });
    expect(await p.sql('SELECT oppgave_id FROM oppgave WHERE journalpost_id = $1', [id])).toEqual([
      { oppgave_id: openJfr(p.sim, id)[0].id },
    ]);
  });

  test("for a Joark post has the bare number, and dates in the calendar's year", async () => {
    p.time.now = oslo('2024-12-30 00:30');
    await p.send(`JOARK-${n}`, { enhet: '4806' });
    expect(p.writes()).toMatchObject([
      {
        journalpostId: `${n}`,
        tildeltEnhetsnr: '4806',
        aktivDato: '2024-12-30',
        fristFerdigstillelse: '2024-12-31',
      },
    ]);
  });

  test.each([
    ['no enhet', { enhet: undefined }, '4812'],
    ['a blank enhet', { enhet: ' ' }, '4812'],
    ['an enhet that is not journalførende', { enhet: '4343' }, '4812'],
    ['an enhet that is nedlagt', { enhet: '4817' }, '4812'],
    ['2101, which is 4865 now', { enhet: '2101' }, '4865'],
    ['tema FAR', { tema: 'FAR', enhet: '4806' }, '4860'],
    [
      'a behandlingstema that arbeidsfordeling refuses',
      { enhet: undefined, behandlingstema: 'ukjent' },
      '4812',
    ],
    ['no enhet and no person', { enhet: undefined, aktorId: undefined }, '4833'],
  ])(
    'with %s goes to the right enhet, and stays there when the event comes again',
    async (_, fields, enhet) => {
      Object.assign(p.sim.state.bidrag, {
        arbeidsfordeling: { [AKTOER]: '4812' },
        nedlagteEnheter: ['4817'],
      });
      await p.send(id, fields);
      await p.send(id, fields);
      expect(p.writes()).toMatchObject([{ tema: 'BID', tildeltEnhetsnr: enhet }]);
    },
  );

  test("goes to the event's enhet when only its details cannot be had", async () => {
    p.sim.faults.set('bidrag-organisasjon', { status: 500, only: 'enhet/info' });
    await p.send(id, { enhet: '4817' });
    expect(p.writes()).toMatchObject([{ tildeltEnhetsnr: '4817' }]);
  });

  test('gets its gjelder from a fødselsnummer with junk in it', async () => {
    await p.send(id, { aktorId: '', fnr: '158126 50189!', enhet: undefined });
    expect(asked('bidrag-organisasjon', AKTOER)).toBe(1);
    expect(p.writes()).toMatchObject([{ aktoerId: AKTOER, tildeltEnhetsnr: '4806' }]);
  });

  test('needs no look-up when the event has both idents', async () => {
    await p.send(id, { fnr: '10859050064' });
    expect(asked('bidrag-person')).toBe(0);
  });

  test.each([204, 400, 404])('is made without gjelder when bidrag-person answers %i', async (status) => {
    p.sim.faults.set('bidrag-person', { status });
    await p.send(id, { aktorId: null, fnr: '15812650189', enhet: null });
    expect(asked('bidrag-organisasjon', 'geografisktilknytning')).toBe(0);
    expect(p.writes()).toMatchObject([{ aktoerId: null, tildeltEnhetsnr: '4833' }]);
  });

  test.each([
    ['bidrag-person', 500],
    ['bidrag-person', 401],
    ['bidrag-person', 403],
    ['bidrag-person', 429],
    ['bidrag-organisasjon', 500],
    ['bidrag-dokument', 500],
    ['oppgave', 200],
  ])('waits when %s answers %i', async (service, status) => {
    p.sim.faults.set(service, { status });
    await p.send(id, { aktorId: null, fnr: '15812650189', enhet: null });
    expect(p.writes()).toEqual([]);
    expect(await deadLetters()).toEqual([
      { aarsak: expect.stringContaining(service.toUpperCase()), retry: true },
    ]);
  });

  test('is made though bidrag-dokument does not know the post, and not when it says journalført', async () => {
    const events = [journalpostEvent(p.sim, id), journalpostEvent(p.sim, `JOARK-5${n}`)];
    delete p.sim.state.bidrag.journalposter[id];
    p.sim.state.bidrag.journalposter[`JOARK-5${n}`].status = 'J';
    await p.receive(...events.map((event) => p.record('journalpost', event)));
    await p.settle();
    expect(p.writes()).toMatchObject([{ journalpostId: id }]);
  });
});

describe('an open JFR', () => {
  test.each([
    ['BID-n', 'BID-n', 'BID'],
    ['BID-n', 'n', 'BID'],
    ['BID-n', 'BID-n:n', 'BID'],
    ['BID-n', 'BID-n', 'FAR'],
    ['JOARK-n', 'n', 'BID'],
    ['n', 'BID-n', 'BID'],
  ])(
    'is recognised when the event says %s and the oppgave %s, under tema %s',
    async (inEvent, inOppgave, tema) => {
      existing({ journalpostId: inOppgave.replaceAll('n', `${n}`), tema });
      await p.send(inEvent.replace('n', `${n}`));
      expect(p.writes()).toEqual([]);
    },
  );

  test('is found beyond the first page', async () => {
    for (let i = 0; i < 120; i++) existing({ oppgavetype: 'BEH_SAK' });
    existing();
    await p.send(id);
    expect(p.writes()).toEqual([]);
  });

  test('that was filed under BID-n by its range alone is found by JOARK-n', async () => {
    await p.sim.oppgaver.create({ journalpostId: `${n}`, tildeltEnhetsnr: '4833', aktoerId: AKTOER });
    await p.settle();
    await p.send(`JOARK-${n}`);
    expect(p.writes()).toEqual([]);
    expect(
      await p.sql("SELECT journalpost_id FROM oppgave WHERE journalpost_id LIKE '%-' || $1", [n]),
    ).toEqual([{ journalpost_id: `JOARK-${n}` }]);
  });

  test('is closed though a look-up for another oppgave fails', async () => {
    await tracked();
    existing({ oppgavetype: 'RETUR' });
    p.sim.faults.set('bidrag-person', { status: 503 });
    await p.send(id, { status: 'JOURNALFØRT', aktorId: null, fnr: '10859050064' });
    expect(openJfr(p.sim, id)).toEqual([]);
    expect(await deadLetters()).toMatchObject([{ retry: true }]);
  });

  test('of JOARK-n is not taken for that of BID-n', async () => {
    await p.send(`JOARK-${n}`);
    await p.send(id);
    await p.send(id, { status: 'JOURNALFØRT' });
    expect([openJfr(p.sim, `JOARK-${n}`).length, openJfr(p.sim, id).length]).toEqual([1, 0]);
  });

  test.each([{ tema: 'BID' }, { tema: 'FAR' }, { enhet: '1001' }])(
    'of an unknown post is left alone by an event with only %j',
    async (fields) => {
      existing({ tildeltEnhetsnr: '1001' });
      await p.receive(p.record('journalpost', { journalpostId: id, ...fields }));
      await p.settle();
      expect(p.writes()).toEqual([]);
    },
  );

  test('stays, and the post stays tracked, when an event has no status or an unknown code', async () => {
    await tracked();
    await p.send(id, { status: undefined });
    await p.send(id, { status: undefined, journalstatus: 'ZZ' });
    expect(p.writes()).toEqual([]);
    expect(await row()).toBeDefined();
  });

  test.each([{ status: 'JOURNALFØRT' }, { tema: 'BAR' }, { status: undefined, fagomrade: 'BAR' }])(
    'is closed by %j in one patch, which touches nothing else and asks nobody else',
    async (fields) => {
      const jfr = await tracked({ tema: 'FAR' }, { tilordnetRessurs: 'Z990002' });
      existing({ oppgavetype: 'BEH_SAK', status: 'FERDIGSTILT' });
      await p.send(id, {
        aktorId: null,
        fnr: '10859050064',
        enhet: '4806',
        sporing: { enhetsnummer: '1234' },
        ...fields,
      });
      expect(p.sim.faults.calls.filter(({ service }) => service.startsWith('bidrag'))).toEqual([]);
      expect(p.writes()).toEqual([
        { id: jfr.id, versjon: 1, status: 'FERDIGSTILT', endretAvEnhetsnr: '1234' },
      ]);
      expect([await row(), await p.sql('SELECT FROM oppgave WHERE journalpost_id = $1', [id])]).toEqual([
        undefined,
        [],
      ]);
    },
  );

  test('is closed though the post was never tracked, and other types stay open', async () => {
    const jfr = existing();
    existing({ oppgavetype: 'BEH_SAK' });
    await p.send(id, { status: 'JOURNALFØRT', sporing: null });
    expect(p.writes()).toEqual([{ id: jfr.id, versjon: 1, status: 'FERDIGSTILT', endretAvEnhetsnr: '4833' }]);
  });

  test('and its twin, which others made, are reported and not closed', async () => {
    const ids = [existing().id, existing().id];
    await p.send(id);
    expect(p.writes()).toEqual([]);
    expect(
      await p.sql("SELECT tekst FROM journalpost_tidslinje WHERE journalpost_id = $1 AND hva = 'DOBBEL'", [
        id,
      ]),
    ).toEqual([{ tekst: `More than one JFR is open: oppgave ${ids.join(' and oppgave ')}` }]);
  });
});

describe('keeping in step', () => {
  test('a new enhet and gjelder reach every open oppgave that differs, in one patch each', async () => {
    const jfr = await tracked({}, { tilordnetRessurs: 'Z990002', beskrivelse: 'Gammel tekst' });
    existing({ oppgavetype: 'BEH_SAK', tildeltEnhetsnr: '4806', aktoerId: OTHER });
    const retur = existing({
      oppgavetype: 'RETUR',
      tildeltEnhetsnr: '4806',
      aktoerId: undefined,
      orgnr: '999999999',
    });
    await p.send(id, { enhet: '4806', aktorId: OTHER });
    expect(p.writes()).toEqual([
      {
        id: jfr.id,
        versjon: 1,
        tildeltEnhetsnr: '4806',
        tilordnetRessurs: '',
        aktoerId: OTHER,
        endretAvEnhetsnr: '4833',
        beskrivelse: `${HEADER}· Oppgave overført fra enhet 4833 til 4806\r\n\r\n· Saksbehandler endret fra Z990002 til ikke valgt\r\n\r\nGammel tekst`,
      },
      { id: retur.id, versjon: 1, personident: OTHER, endretAvEnhetsnr: '4833' },
    ]);
  });

  test("a caseworker's transfer stands until an event names the post's enhet", async () => {
    const jfr = await tracked();
    await p.sim.oppgaver.change(jfr.id, { tildeltEnhetsnr: '4812' });
    await p.send(id, { enhet: undefined });
    await p.order(id, 'kontroller');
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4812' }]);
    await p.send(id);
    expect(openJfr(p.sim, id)).toMatchObject([{ tildeltEnhetsnr: '4833' }]);
  });

  test('the first enhet seen counts as a change', async () => {
    existing({ tildeltEnhetsnr: '4812' });
    await p.send(id);
    expect(p.writes()).toMatchObject([{ tildeltEnhetsnr: '4833' }]);
  });

  test('enhet and tema that change together give one patch, and FAR goes to 4860 if the enhet is of no use', async () => {
    await tracked({ enhet: '4444' });
    await p.send(id, { tema: 'FAR', enhet: '1234' });
    expect(p.writes()).toMatchObject([
      { tildeltEnhetsnr: '4860', beskrivelse: expect.stringMatching(/Farskap fra Bidrag[^]*til 4860/) },
    ]);
    expect(await row()).toEqual({ status: 'MOTTATT', tema: 'FAR', enhet: '1234' });
  });

  test.each([
    ['FAR', 'BID', [], 'Fagområde endret til Bidrag fra Farskap\r\n\r\n'],
    ['BID', 'FAR', ['Z990001'], 'Fagområde endret til Farskap fra Bidrag\r\n\r\n'],
    [
      'BID',
      'FAR',
      ['Z990002'],
      'Fagområde endret til Farskap fra Bidrag\r\n\r\nSaksbehandler endret fra Z990002 til ikke valgt\r\n\r\n',
    ],
    [
      null,
      'FAR',
      ['Z990002'],
      'Fagområde endret til Farskap\r\n\r\nSaksbehandler endret fra Z990002 til ikke valgt\r\n\r\n',
    ],
  ])(
    "from %s to %s with %j barred, it is the assignee's access that counts",
    async (from, tema, utenFarskap, note) => {
      const assigned = { tildeltEnhetsnr: '4833', tilordnetRessurs: 'Z990002', beskrivelse: undefined };
      const jfr = from ? await tracked({ tema: from }, assigned) : existing(assigned);
      p.sim.state.bidrag.utenFarskap = utenFarskap;
      await p.send(id, { tema });
      const unassigned = utenFarskap.includes('Z990002') && { tilordnetRessurs: '' };
      expect(p.writes()).toEqual([
        { id: jfr.id, versjon: 1, beskrivelse: HEADER + note, endretAvEnhetsnr: '4833', ...unassigned },
      ]);
    },
  );

  test('a post that is journalført under another tema, with only a BEH_SAK open, gets no write and no check', async () => {
    await tracked({ tema: 'FAR' }, { status: 'FERDIGSTILT' });
    existing({ oppgavetype: 'BEH_SAK', tilordnetRessurs: 'Z990002' });
    await p.send(id, { status: 'JOURNALFØRT' });
    expect([asked('bidrag-tilgangskontroll'), p.writes()]).toEqual([0, []]);
  });

  test('an assignee with access is checked once, and nothing is written', async () => {
    existing({ tilordnetRessurs: 'Z990002' });
    await p.send(id, { tema: 'FAR' });
    expect(asked('bidrag-tilgangskontroll')).toBe(1);
    expect(p.writes()).toEqual([]);
  });

  test('a note whose reply is lost is not written again', async () => {
    await tracked();
    p.sim.faults.set('oppgave', { cut: 'after', only: 'PATCH', times: 1 });
    await p.send(id, { tema: 'FAR' });
    expect(openJfr(p.sim, id)[0].beskrivelse!.match(/Fagområde endret/g)).toHaveLength(1);
    expect(await deadLetters()).toEqual([]);
  });

  test('a name cannot forge a line in the beskrivelse', async () => {
    await tracked();
    await p.send(id, {
      enhet: '4806',
      sporing: { ...SPORING, saksbehandlersNavn: 'A\r\nFagområde endret til Farskap\0\ud800' },
    });
    expect(p.writes()[0].beskrivelse.split('\r\n')[0]).toBe(
      '--- 02.03.2026 09:00 A Fagområde endret til Farskap \ufffd (Z990001, 4833) ---',
    );
  });

  test('a forsendelse is ignored', async () => {
    await p.send(`BIF-${n}`);
    await p.send('1000000001');
    expect(p.sim.faults.calls).toEqual([]);
    expect(await deadLetters()).toEqual([]);
  });
});

describe('BEH_SAK', () => {
  const behSak = (saksreferanse: string, beskrivelse: string) =>
    p.sim.oppgaver.put({ oppgavetype: 'BEH_SAK', saksreferanse, beskrivelse });
  const attached = () => `(Søknad) mottatt 27.02.2026\r\n· Dokumenter vedlagt: ${id}\r\n\r\n`;

  test('is noted where the sak has one, and made where it has none, once', async () => {
    const old = behSak(`1${n}`, `Gjelder BID-${n}1`);
    const event = journalfoering([`1${n}`, `2${n}`], { dokumentDato: [2026, 2, 27] });
    await p.send(id, event);
    await p.send(id, event);
    expect(p.writes()).toEqual([
      { id: old.id, versjon: 1, beskrivelse: `${HEADER}· Nytt dokument ${attached()}Gjelder BID-${n}1` },
      expect.objectContaining({
        oppgavetype: 'BEH_SAK',
        saksreferanse: `2${n}`,
        journalpostId: null,
        aktoerId: AKTOER,
        tildeltEnhetsnr: '4833',
        opprettetAvEnhetsnr: '4833',
        tilordnetRessurs: 'Z990001',
        beskrivelse: `${HEADER}Behandle dokument ${attached()}`,
      }),
    ]);
  });

  test.each([{ hendelseType: 'ENDRING' }, { tema: 'BAR' }])('is not made for %j', async (fields) => {
    await p.send(id, journalfoering([`${n}`], fields));
    expect(p.writes()).toEqual([]);
  });

  test('is left unassigned when the ident is too long for Oppgave', async () => {
    await p.send(id, journalfoering([`${n}`], { sporing: { ...SPORING, brukerident: 'srvbisys' } }));
    expect(p.writes()).toEqual([expect.not.objectContaining({ tilordnetRessurs: expect.anything() })]);
    expect(await deadLetters()).toEqual([]);
  });

  test('is made unassigned when Oppgave refuses the assignee, and the timeline says so', async () => {
    p.sim.state.bidrag.utenEnhetstilgang = ['Z990001'];
    await p.send(id, journalfoering([`${n}`]));
    expect(behSaker(p.sim, `${n}`).map(({ tilordnetRessurs }) => tilordnetRessurs)).toEqual([undefined]);
    expect([await p.timeline(id, 'BEH_SAK'), await deadLetters()]).toEqual([
      [expect.stringContaining('unassigned')],
      [],
    ]);
  });

  test.each(['', ' '])('is made when the tittel is %j', async (tittel) => {
    await p.send(id, journalfoering([`${n}`], { tittel }));
    expect(p.writes()).toMatchObject([
      { beskrivelse: expect.stringContaining('Behandle dokument mottatt 27.02.2026') },
    ]);
  });

  test.each(['', ' \r\n'])('whose text is %j gets its note', async (text) => {
    const old = behSak(`${n}`, text);
    await p.send(id, journalfoering([`${n}`]));
    expect(p.writes()).toEqual([
      { id: old.id, versjon: 1, beskrivelse: `${HEADER}· Nytt dokument ${attached()}` },
    ]);
  });

  test('is made again when the journalføring is told again after the first was closed', async () => {
    await p.send(id, journalfoering([`${n}`]));
    await p.sim.oppgaver.change(behSaker(p.sim, `${n}`)[0].id, { status: 'FERDIGSTILT' });
    await p.send(id, journalfoering([`${n}`]));
    expect(behSaker(p.sim, `${n}`)).toHaveLength(2);
  });

  test('without a title is parked by name, and the JFR is closed all the same', async () => {
    await tracked();
    await p.send(id, journalfoering([`${n}`], { tittel: undefined }));
    expect(openJfr(p.sim, id)).toEqual([]);
    expect(await deadLetters()).toEqual([{ aarsak: 'INVALID_FIELD: a BEH_SAK needs tittel', retry: false }]);
  });

  test('is one oppgave when many posts are journalført on the sak at once', async () => {
    const ids = [1, 2, 3, 4].map((i) => `JOARK-${i}${n}`);
    await p.receive(
      ...ids.map((post) => p.record('journalpost', journalpostEvent(p.sim, post, journalfoering([`${n}`])))),
    );
    expect(await Promise.all(ids.map(p.attempt))).toEqual(ids.map(() => undefined));
    const made = p.sim.oppgaver.all().filter(({ saksreferanse }) => saksreferanse === `${n}`);
    expect(made.map(({ beskrivelse }) => beskrivelse!.match(/JOARK-\d+/g)!.sort())).toEqual([ids]);
  });

  test('that lies as a dead letter outlives a newer message, and is made by its replay', async () => {
    p.sim.faults.set('oppgave', { status: 503, times: 1 });
    await p.send(id, journalfoering([`${n}`]));
    await p.send(id, { status: 'JOURNALFØRT' });
    expect(p.writes()).toEqual([]);
    const [letter] = await p.sql('SELECT id FROM dead_letter_kafka');
    await p.source.replay(letter.id);
    await p.settle();
    expect(p.writes()).toMatchObject([{ oppgavetype: 'BEH_SAK' }]);
    expect(await deadLetters()).toEqual([]);
  });
});
