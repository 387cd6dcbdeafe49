import { AKTOER, journalpostEvent, openJfr } from '../../support/journalposter';
import { type Passes, usePasses } from '../../support/passes';
import { callsTo } from '../../support/personhendelser';

const current = usePasses();
let p: Passes, id: string, n: number;
beforeEach(() => void ({ p, id, n } = current));

const HEADER = '--- 02.03.2026 09:00 Automatisk jobb ---\r\n';
const CLOSED = { status: 'FERDIGSTILT' };
const inDokument = (status = 'MOTTATT', fagomrade = 'BID') =>
  (p.sim.state.bidrag.journalposter[id] = { status, fagomrade });
const oppgaveRows = () =>
  p.sql('SELECT oppgave_id, oppgavetype, status FROM oppgave WHERE journalpost_id = $1', [id]);
const isTracked = async () =>
  (await p.sql('SELECT FROM journalpost WHERE journalpost_id = $1', [id])).length === 1;

/** Somebody else makes an oppgave, and the service hears of it. */
async function created(fields = {}) {
  const oppgave = await p.sim.oppgaver.create({
    journalpostId: id,
    tildeltEnhetsnr: '4812',
    aktoerId: AKTOER,
    ...fields,
  });
  await p.settle();
  return oppgave;
}
async function changed(oppgave: { id: number }, fields: object) {
  await p.sim.oppgaver.change(oppgave.id, fields);
  await p.settle();
}
async function tracked(fields = {}) {
  await p.send(id, fields);
  p.writes();
  return openJfr(p.sim, id)[0];
}

describe.each(['nested', 'flat'] as const)('on the %s topic', (shape) => {
  beforeEach(() => void (p.echoAs = p[shape]));

  test('the echo of our own creation costs nothing, and changes nothing if it is not recognised', async () => {
    await p.receive(p.record('journalpost', journalpostEvent(p.sim, id)));
    await p.work();
    await p.receive(...p.echoes);
    expect([p.echoes.length, p.woken.size, p.writes().length]).toEqual([1, 0, 1]);

    await p.sql('DELETE FROM own_write');
    await p.settle();
    expect([callsTo(p.sim, 'oppgave').length > 0, p.writes()]).toEqual([true, []]);
  });

  describe('a JFR that is lost', () => {
    test.each([
      ['closed', CLOSED],
      ['feilregistrert', { status: 'FEILREGISTRERT' }],
      ['retyped', { oppgavetype: 'BEH_SAK' }],
      ['moved to another tema', { tema: 'BAR' }],
      ['given to another journalpost', { journalpostId: '599999999' }],
    ])(
      "by being %s is made again, where it lay and for its person if it is still the post's",
      async (_, fields) => {
        const jfr = await tracked();
        await changed(jfr, {
          ...fields,
          tildeltEnhetsnr: '4812',
          aktoerId: '9910859050064',
          tilordnetRessurs: 'Z990002',
        });
        expect(p.writes()).toMatchObject([
          {
            oppgavetype: 'JFR',
            journalpostId: id,
            aktoerId: 'journalpostId' in fields ? AKTOER : '9910859050064',
            tildeltEnhetsnr: 'journalpostId' in fields ? '4833' : '4812',
          },
        ]);
        expect(await oppgaveRows()).toEqual([
          { oppgave_id: openJfr(p.sim, id)[0].id, oppgavetype: 'JFR', status: 'OPPRETTET' },
        ]);
      },
    );

    test('without a frist gets the next virkedag, and an open BEH_SAK does not stand in for it', async () => {
      p.sim.oppgaver.put({
        journalpostId: id,
        oppgavetype: 'BEH_SAK',
        tildeltEnhetsnr: '4833',
        aktoerId: AKTOER,
      });
      await changed(await tracked(), { ...CLOSED, fristFerdigstillelse: null });
      expect(p.writes()).toMatchObject([{ oppgavetype: 'JFR', fristFerdigstillelse: '2026-03-03' }]);
    });

    test('keeps its frist, and the re-creations are counted', async () => {
      await changed(await tracked(), { ...CLOSED, fristFerdigstillelse: '2026-01-05' });
      await changed(openJfr(p.sim, id)[0], CLOSED);
      expect(openJfr(p.sim, id)).toMatchObject([{ fristFerdigstillelse: '2026-01-05' }]);
      expect(
        await p.sql(
          "SELECT tilstand->'gjenopprettinger' AS n FROM journalpost_tilstand WHERE journalpost_id = $1",
          [id],
        ),
      ).toEqual([{ n: 2 }]);
    });

    test.each([
      [{}, '4812', 0],
      [{ tema: 'FAR' }, '4812', 0],
      [{ tildeltEnhetsnr: undefined }, '4816', 1],
    ])(
      'of a post that we never saw, with %j, is made again on %s and the post adopted',
      async (fields, enhet, lookUps) => {
        inDokument();
        p.sim.state.bidrag.arbeidsfordeling[AKTOER] = '4816';
        await changed(
          p.sim.oppgaver.put({ journalpostId: id, tildeltEnhetsnr: '4812', aktoerId: AKTOER, ...fields }),
          CLOSED,
        );
        expect(callsTo(p.sim, 'bidrag-organisasjon', 'geografisk')).toHaveLength(lookUps);
        expect(p.writes()).toMatchObject([
          {
            tema: 'BID',
            journalpostId: id,
            aktoerId: AKTOER,
            tildeltEnhetsnr: enhet,
            fristFerdigstillelse: '2026-03-03',
          },
        ]);
        expect(await isTracked()).toBe(true);
      },
    );

    test('by being retyped before we had stored it is made again', async () => {
      inDokument();
      const jfr = await p.sim.oppgaver.create({ journalpostId: id, tildeltEnhetsnr: '4812' });
      await changed(jfr, { oppgavetype: 'BEH_SAK' });
      expect(openJfr(p.sim, id)).toHaveLength(1);
    });

    test.each([
      ['journalført', () => inDokument('J')],
      ['moved to another tema', () => inDokument('M', 'BAR')],
      ['unknown', () => delete p.sim.state.bidrag.journalposter[id]],
    ])('is not made again when bidrag-dokument says that the post is %s', async (_, change) => {
      const jfr = await tracked();
      change();
      await changed(jfr, CLOSED);
      expect([p.writes(), await oppgaveRows(), await p.sql('SELECT FROM dead_letter_kafka')]).toEqual([
        [],
        [],
        [],
      ]);
    });

    test.each([CLOSED, { oppgavetype: 'RETUR' }, { oppgavetype: 'VUR' }, { tema: 'GEN' }])(
      'to fagpost, which sets %j, does not come back until an event says mottatt',
      async (fields) => {
        await changed(await tracked(), { ...fields, tildeltEnhetsnr: '2950' });
        await p.order(id, 'kontroller');
        expect([p.writes(), await isTracked()]).toEqual([[], false]);
        await p.send(id);
        expect([openJfr(p.sim, id), await isTracked()]).toMatchObject([[{ tildeltEnhetsnr: '4833' }], true]);
      },
    );

    test('to fagpost, of a post that no event has told of, is not brought back by the nightly check', async () => {
      inDokument();
      await changed(await created(), { ...CLOSED, tildeltEnhetsnr: '2950' });
      await p.order(id, 'kontroller');
      expect([p.writes(), await isTracked()]).toEqual([[], false]);
    });

    test("stays closed when the post's row was deleted by hand, until an event says mottatt", async () => {
      const jfr = await tracked();
      await p.sql('DELETE FROM journalpost WHERE journalpost_id = $1', [id]);
      await changed(jfr, CLOSED);
      await p.send(id, { status: undefined });
      await p.order(id, 'kontroller');
      expect([p.writes(), await isTracked()]).toEqual([[], false]);
      await p.send(id);
      expect(openJfr(p.sim, id)).toHaveLength(1);
    });

    test('of a Joark post whose number lies in the BID range is made again for that post', async () => {
      await p.send(`JOARK-${n}`);
      await changed(openJfr(p.sim, `JOARK-${n}`)[0], CLOSED);
      expect([openJfr(p.sim, `JOARK-${n}`).length, openJfr(p.sim, id).length]).toEqual([1, 0]);
    });
  });

  test("a JFR that comes back has the post's gjelder if an event named that after the caseworker's correction", async () => {
    await p.sim.oppgaver.change((await tracked()).id, { aktoerId: '9910859050064' });
    const event = p.record('journalpost', journalpostEvent(p.sim, id));
    await p.sim.oppgaver.change(openJfr(p.sim, id)[0].id, CLOSED);
    await p.receive(event);
    await p.settle();
    expect(openJfr(p.sim, id)).toMatchObject([{ aktoerId: AKTOER }]);
  });

  describe('a JFR that appears after the event that finished its post', () => {
    beforeEach(() => p.send(id, { tema: 'BAR' }));
    const broughtBack = async () => changed(await created({ tema: 'BAR' }), { tema: 'BID' });

    test.each([
      ['made', created],
      ['brought back', broughtBack],
    ])('by being %s is kept, and the post adopted, if bidrag-dokument says mottatt', async (_, appear) => {
      inDokument();
      await appear();
      expect([p.writes(), openJfr(p.sim, id).length, await isTracked()]).toEqual([[], 1, true]);
    });

    test('is closed if bidrag-dokument agrees with the event', async () => {
      await broughtBack();
      expect([p.writes(), await isTracked()]).toMatchObject([[CLOSED], false]);
    });

    test('is left open until bidrag-dokument answers', async () => {
      p.sim.faults.set('bidrag-dokument', { status: 503 });
      await broughtBack();
      expect(p.writes()).toEqual([]);
      p.sim.faults.clear();
      await p.replayAll();
      expect(p.writes()).toMatchObject([CLOSED]);
    });
  });

  describe('an oppgave that others made', () => {
    test('as a JFR is stored, under the post that it names now', async () => {
      const jfr = await created({ journalpostId: `5${n}` });
      await changed(jfr, { journalpostId: `${id}:${n}` });
      expect([p.writes(), await oppgaveRows()]).toEqual([
        [],
        [{ oppgave_id: jfr.id, oppgavetype: 'JFR', status: 'OPPRETTET' }],
      ]);
    });

    test('as a BEH_SAK for a mottatt post that we never saw brings no JFR, and no look-up', async () => {
      inDokument();
      await changed(await created({ oppgavetype: 'BEH_SAK', tildeltEnhetsnr: '9999' }), { prioritet: 'LAV' });
      expect(p.sim.faults.calls.filter(({ service }) => service.startsWith('bidrag'))).toEqual([]);
      expect(p.writes()).toEqual([]);
    });

    test.each([
      ['JFR', undefined, ''],
      ['VUR', 'Z990002', '· Saksbehandler endret fra Z990002 til ikke valgt\r\n'],
    ])(
      'as a %s on an enhet that does no journalføring is moved',
      async (oppgavetype, tilordnetRessurs, line) => {
        const oppgave = await created({
          oppgavetype,
          tilordnetRessurs,
          tildeltEnhetsnr: '9999',
          beskrivelse: 'Gammel tekst',
        });
        const beskrivelse = `${HEADER}· Oppgave overført fra enhet 9999 til 4806\r\n${line}\r\n\r\nGammel tekst`;
        expect(p.writes()).toEqual([
          {
            id: oppgave.id,
            versjon: 1,
            tildeltEnhetsnr: '4806',
            beskrivelse,
            ...(line && { tilordnetRessurs: '' }),
          },
        ]);
      },
    );

    test.each(['4806', '2950', '2830', '4254', '4860', '4865'])(
      'as a JFR on %s stays there',
      async (tildeltEnhetsnr) => {
        await created({ tildeltEnhetsnr });
        expect(p.writes()).toEqual([]);
      },
    );

    test.each([
      ['J', 'BID'],
      ['M', 'BAR'],
    ])('as a VUR stays one when the post has status %s and tema %s', async (status, tema) => {
      inDokument(status, tema);
      await created({ oppgavetype: 'VUR' });
      expect(callsTo(p.sim, 'bidrag-dokument')).toHaveLength(1);
      expect(p.writes()).toEqual([]);
    });

    test('as a VUR for a mottatt post becomes its JFR, in one patch', async () => {
      inDokument();
      await created({ oppgavetype: 'VUR', tildeltEnhetsnr: '9999', tilordnetRessurs: 'Z990002' });
      const lines = [
        'Oppgavetype endret fra Vurder dokument til Journalføring',
        'Oppgave overført fra enhet 9999 til 4806',
        'Saksbehandler endret fra Z990002 til ikke valgt',
      ];
      expect(p.writes()).toMatchObject([
        {
          oppgavetype: 'JFR',
          tildeltEnhetsnr: '4806',
          tilordnetRessurs: '',
          beskrivelse: `${HEADER}${lines.map((line) => `· ${line}\r\n`).join('')}\r\n\r\n`,
        },
      ]);
      expect(await oppgaveRows()).toHaveLength(1);
    });

    test('as a VUR beside a JFR is closed', async () => {
      await tracked();
      const vur = await created({ oppgavetype: 'VUR' });
      expect(p.writes()).toEqual([{ id: vur.id, versjon: 1, ...CLOSED }]);
    });

    test('as a VUR that is already closed is not looked into', async () => {
      await created({ oppgavetype: 'VUR', tildeltEnhetsnr: '9999', ...CLOSED });
      expect(callsTo(p.sim, 'bidrag-dokument')).toEqual([]);
      expect(p.writes()).toEqual([]);
    });

    test('as a VUR without a journalpost becomes a henvendelse', async () => {
      await created({
        oppgavetype: 'VUR',
        journalpostId: undefined,
        tildeltEnhetsnr: '9999',
        tilordnetRessurs: 'Z990002',
      });
      expect(p.writes()).toMatchObject([
        { oppgavetype: 'VURD_HENV', tildeltEnhetsnr: '4806', tilordnetRessurs: '' },
      ]);
    });

    test.each([
      ['FAR', [{ tildeltEnhetsnr: '4860' }]],
      ['BID', []],
    ])('as a RETUR of a %s post', async (tema, writes) => {
      inDokument('E', tema);
      await created({ oppgavetype: 'RETUR', tildeltEnhetsnr: '9999' });
      expect(p.writes()).toMatchObject(writes);
    });

    test('under another tema costs neither a row nor a call', async () => {
      const before = await p.sql('SELECT count(*) FROM innboks');
      await created({ tema: 'DAG' });
      expect([p.sim.faults.calls, await p.sql('SELECT count(*) FROM innboks')]).toEqual([[], before]);
    });

    test('and that Oppgave does not have is parked at once', async () => {
      await p.receive(
        p[shape]({ id: n, versjon: 2, tema: 'BID', oppgavetype: 'JFR', journalpostId: id, ...CLOSED }),
      );
      await p.settle();
      expect(await p.sql('SELECT aarsak, retry FROM dead_letter_kafka')).toEqual([
        { aarsak: `OPPGAVE_HTTP_404: it has no oppgave ${n}`, retry: false },
      ]);
    });
  });
});

describe('the nightly check', () => {
  const night = async () => {
    for (let after: string | null = ''; after !== null;) after = await p.activities.bestillKontroll(after);
    for (const other of p.woken) if (other !== id) p.woken.delete(other);
    await p.settle();
  };

  test('makes good a missed close, and then a missed journalføring', async () => {
    p.sim.oppgaver.put({ ...(await tracked()), ...CLOSED });
    await night();
    expect(openJfr(p.sim, id)).toHaveLength(1);
    p.writes();
    await night();
    expect(p.writes()).toEqual([]);

    inDokument('J');
    await night();
    expect([openJfr(p.sim, id), await isTracked()]).toEqual([[], false]);
  });

  test('closes a JFR that we know only from Oppgave, when its post is journalført', async () => {
    await created();
    inDokument('J');
    await night();
    expect([openJfr(p.sim, id), await oppgaveRows()]).toEqual([[], []]);
  });

  test("leaves a caseworker's own correction of gjelder", async () => {
    await changed(await tracked(), { aktoerId: '9910859050064' });
    await night();
    expect(p.writes()).toEqual([]);
  });

  test('remarks once on a post that bidrag-dokument has lost', async () => {
    const jfr = await tracked();
    delete p.sim.state.bidrag.journalposter[id];
    await changed(jfr, CLOSED);
    await night();
    await night();
    expect(
      await p.sql("SELECT FROM journalpost_tidslinje WHERE journalpost_id = $1 AND hva = 'MERKNAD'", [id]),
    ).toHaveLength(1);
  });
});
