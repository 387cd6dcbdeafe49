import { arbeidsflytActivities } from '../../../src/activities/arbeidsflyt';
import { MESSAGES_PER_PASS } from '../../../src/activities/arbeidsflyt/engine';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import {
  stopBehandlingIntervention,
  synchroniseBehandlingIntervention,
} from '../../../src/store/arbeidsflyt/interventions';
import { purgeBehandlinger } from '../../../src/store/arbeidsflyt/behandling/owners';
import { listBehandlinger } from '../../../src/store/arbeidsflyt/behandling/queries';
import { listRecipientShadowDifferences } from '../../../src/store/arbeidsflyt/differences';
import { enqueueInboxMessages } from '../../../src/store/arbeidsflyt/inbox';
import { leaseSak, releaseSakLeases } from '../../../src/store/arbeidsflyt/sak-lease';
import { currentWorkContext } from '../../../src/telemetry/work';
import {
  BARN,
  behandlingEvent,
  behandlingMessage,
  ENDED,
  FORDELING,
  linje,
  openFor,
  soknadsoppgaver,
} from '../../support/behandlinger';
import { MINUTE } from '../../support/hendelse';
import { behSaker, journalfoering, journalpostEvent } from '../../support/journalposter';
import { callsTo } from '../../support/personhendelser';
import { type Passes, usePasses } from '../../support/passes';

const current = usePasses();
const DAY = 24 * 60 * MINUTE;
const CLOSED = { status: 'FERDIGSTILT' };

/** Søknad `a` is the main one of behandling `a`, whose recipient is `id`. */
let p: Passes, a: number, b: number, id: string;
beforeEach(async () => {
  p = current.p;
  [a, b] = [current.n * 2, current.n * 2 + 1];
  id = `behandling-${a}`;
  await p.flow.startAnew();
});
afterEach(() => p.sql('DELETE FROM innboks'));

const event = (fields = {}, n = a) => p.record('behandling', behandlingEvent(p.sim, n, fields));
/** A message that the services are not made to agree with. */
const claim = (fields = {}) => p.record('behandling', behandlingMessage(a, fields));
const deliver = (...records: ReturnType<typeof event>[]) => p.receive(...records).then(p.settle);
const send = (fields = {}, n = a) => deliver(event(fields, n));
const both = () => ({ barn: [linje(a), linje(b)] });
const open = (n = a) => openFor(p.sim, n);
const where = (...ns: number[]) =>
  ns.flatMap(open).map((o) => `${o.tildeltEnhetsnr} ${o.tilordnetRessurs ?? '-'}`);
const byHand = (fields: object, n = a) => p.sim.oppgaver.change(open(n)[0].id, fields);
const caseworker = (fields: object, n = a) => byHand(fields, n).then(p.settle);
const inBbm = (status: 'VEDTAK_FATTET' | 'TRUKKET' | 'UNDER_BEHANDLING', n = a) =>
  (p.sim.state.soknader.soknader[n].linjer[BARN] = status);
const fordeling = (fields: object = FORDELING) => (p.sim.state.soknader.behandlinger[a] = fields);
const parked = async () => (await p.sql('SELECT aarsak FROM dead_letter_kafka')).map(({ aarsak }) => aarsak);
const onSak = (fields = {}) => ({
  oppgavetype: 'BEH_SAK',
  saksreferanse: String(a),
  tildeltEnhetsnr: '4806',
  ...fields,
});
const fromBisys = (fields = {}) => onSak({ metadata: { SOKNAD_ID: String(a) }, ...fields });
const statusOf = ({ id }: { id: number }) => p.sim.oppgaver.get(id)!.status;
const pause = () => p.flow.pause();
async function resume() {
  await p.flow.continue();
  for (const { mottaker } of await p.sql("SELECT mottaker FROM innboks WHERE status <> 'FERDIG'"))
    p.woken.add(mottaker);
  await p.settle();
}
async function drift(intervention: typeof stopBehandlingIntervention) {
  const applied = await p.drift(intervention, id);
  p.woken.add(id);
  await p.settle();
  return applied;
}

describe('a new søknadsoppgave', () => {
  test('has all that its line calls for, and neither its echo nor a later message writes more', async () => {
    await send();
    expect(p.writes()).toEqual([
      {
        tema: 'BID',
        oppgavetype: 'BEH_SAK',
        behandlingstype: 'ae0118',
        prioritet: 'LAV',
        aktivDato: '2026-03-02',
        fristFerdigstillelse: '2026-06-07',
        saksreferanse: String(a),
        personident: p.sim.state.soknader.saker[a].BM,
        tildeltEnhetsnr: '4806',
        opprettetAvEnhetsnr: '4806',
        tilordnetRessurs: 'Z990001',
        beskrivelse: expect.stringMatching(
          /^--- 02\.03\.2026 .{5} Kari Test \(Z990001, 4806\) ---\r\nEndring - Bidrag,innkreving$/,
        ),
        metadata: { SOKNAD_ID: String(a), BEHANDLING_ID: String(a), NORM_DATO: '07.06.2026' },
        uuid: expect.any(String),
      },
    ]);
    expect(await p.sql('SELECT FROM innboks')).toHaveLength(1);
    await send({ barn: [linje(a, { behandlingstype: 'KLAGE', behandlerEnhet: '4817' })] });
    expect([p.writes(), await p.timeline(id, 'SOKNADSOPPGAVE')]).toEqual([
      [],
      [expect.stringContaining(`for søknad ${a} in sak ${a}`)],
    ]);
  });

  const frist = (fristFerdigstillelse: string) => ({ fristFerdigstillelse });
  const label = (text: string) => ({ beskrivelse: expect.stringMatching(`\n${text}$`) });
  test.each([
    [{ behandlingstype: 'PARAGRAF_35_C', stønadstype: 'FORSKUDD' }, frist('2026-08-26')],
    [{ stønadstype: 'FORSKUDD' }, frist('2026-03-22')],
    [{ stønadstype: 'FORSKUDD', behandlingstype: 'REVURDERING' }, frist('2026-03-29')],
    [{ stønadstype: 'BIDRAG18AAR', behandlingstype: 'SØKNAD' }, frist('2026-05-23')],
    [{ stønadstype: null, mottattDato: '2026-01-01' }, frist('2026-04-01')],
    [
      { behandlingstema: 'MOTREGNING', stønadstype: 'MOTREGNING' },
      { tema: 'BII', oppgavetype: 'IN' },
    ],
    [{ behandlingstema: 'AVSKRIVNING' }, { tema: 'BID', oppgavetype: 'GEN' }],
    [{ behandlerEnhet: '2101' }, { tildeltEnhetsnr: '4865', behandlingstype: 'ae0106' }],
    [{ medInnkreving: false, behandlingstype: 'OPPHØR' }, label('Opphør - Bidrag')],
    [
      { behandlingstema: 'SÆRBIDRAG', særbidragskategori: 'OPTIKK' },
      label('Endring - Særtilskudd,innkreving, Optikk'),
    ],
    [{ status: 'MIDLERTIDLIG_VEDTAK' }, { prioritet: 'LAV' }],
  ])('for a line with %j has %j', async (fields, expected) => {
    await send({ barn: [linje(a, fields)] });
    expect(open()).toMatchObject([expected]);
  });

  test.each([
    [
      { BM: '10859050064', BP: '15812650189' },
      { behandlingstema: 'ERSTATNING', søktAv: 'BIDRAGSPLIKTIG' },
      '15812650189',
    ],
    [{ BM: '10859050064', BP: '15812650189' }, { søktAv: 'BIDRAGSPLIKTIG' }, '10859050064'],
    [{ BM: '10859050064' }, { behandlingstema: 'SAKSOMKOSTNINGER', søktAv: 'BIDRAGSPLIKTIG' }, undefined],
    [{ BP: '15812650189' }, {}, BARN],
  ])('in a sak with %j, for %j, is about %s', async (roller, fields, person) => {
    p.sim.state.soknader.saker[a] = roller;
    await send({ barn: [linje(a, fields)] });
    expect(p.writes().map(({ personident }) => personident)).toEqual([person]);
  });

  test.each([
    [{ brukerident: 'Z990002' }, '4806 Z990002', 'Saksbehandler 02 (Z990002'],
    [{ brukerident: 'Z990002', enhetsnummer: '4812' }, '4806 -', '(Z990002, 4812)'],
    [{ brukerident: 'bisys', enhetsnummer: '4806' }, '4806 -', '(bisys, 4806)'],
    [{ brukerident: 'bidrag-automatisk-jobb' }, '4806 -', 'bidrag-automatisk-jobb'],
    [{}, '4806 -', 'ukjent saksbehandler'],
  ])('when %j acted, lies on %s', async (sporingsdata, lies, header) => {
    await send({ sporingsdata });
    expect([where(a), open()[0].beskrivelse]).toEqual([[lies], expect.stringContaining(header)]);
  });

  test.each([
    [[], [], '4817 -'],
    [['4817'], [], '4806 Z990001'],
    [['4817'], ['Z990001'], '4806 -'],
  ])(
    "goes by bidrag-bbm's enhet. With %j nedlagt and %j without access it lies on %s",
    async (nedlagteEnheter, utenEnhetstilgang, lies) => {
      Object.assign(p.sim.state.bidrag, { nedlagteEnheter, utenEnhetstilgang });
      p.sim.state.soknader.soknader[a] = { enhet: '4817', linjer: {} };
      await send();
      expect(where(a)).toEqual([lies]);
    },
  );

  test('is one for each søknad and sak, made from the first open line', async () => {
    const withdrawn = linje(a, { status: 'TRUKKET', behandlingstype: 'KLAGE', ident: '15812650189' });
    await send({
      barn: [withdrawn, linje(a), linje(a, { saksnummer: String(b) }), linje(b, { saksnummer: String(a) })],
    });
    expect([a, b].map((n) => open(n).map((o) => [Number(o.saksreferanse), o.fristFerdigstillelse]))).toEqual([
      [
        [a, '2026-06-07'],
        [b, '2026-06-07'],
      ],
      [[a, '2026-06-07']],
    ]);
  });

  test('for a line without søknadsid is made once, and a closed such line closes no other', async () => {
    const barn = [
      linje(a),
      linje(a, { søknadsid: null, status: 'TRUKKET', ident: '15812650189' }),
      linje(b, { søknadsid: null }),
    ];
    await send({ barn });
    await send({ barn });
    expect(p.writes().map(({ metadata }) => Object.keys(metadata))).toEqual([
      ['SOKNAD_ID', 'BEHANDLING_ID', 'NORM_DATO'],
      ['BEHANDLING_ID', 'NORM_DATO'],
    ]);
  });

  test.each([
    [true, '2026-06-07'],
    [false, '2026-06-10'],
  ])(
    'waits for a line that needs it. If bidrag-bbm knows the søknad: %s, its frist is %s',
    async (known, frist) => {
      const waiting = event({ status: 'ÅPEN', barn: [linje(a, { status: 'FAR_UKJENT' })] });
      if (!known) delete p.sim.state.soknader.soknader[a];
      await deliver(waiting);
      expect(open()).toEqual([]);
      await deliver(claim());
      expect(open()).toMatchObject([{ fristFerdigstillelse: frist }]);
    },
  );

  test('is one each for two søknader in one sak whose lines have no søknadsid, also after a restore', async () => {
    const bare = { behandlingsid: a, barn: [linje(a, { søknadsid: null })] };
    const restore = await p.backup();
    for (const n of [a, b, b]) await send(bare, n);
    await restore();
    await p.fortsett().then(p.settle);
    await send({ ...bare, ...ENDED }, b);
    expect(behSaker(p.sim, String(a))).toMatchObject([{ status: 'OPPRETTET' }, CLOSED]);
  });

  test.each([{}, { tema: 'FAR' }])('is not made beside one that Bisys has made, with %j', async (fields) => {
    p.sim.oppgaver.put(fromBisys(fields));
    await send();
    expect([p.writes(), await p.timeline(id, 'FUNNET')]).toEqual([[], [expect.stringContaining('is open')]]);
  });

  test('is not made for several søknader without a behandling, and the timeline says so', async () => {
    await send({ ...both(), behandlingsid: null });
    expect([p.writes(), await p.timeline(`soknad-${a}`, 'MELDING')]).toEqual([
      [],
      [expect.stringContaining('several søknader')],
    ]);
  });

  test('is made while bidrag-bbm and bidrag-organisasjon are down, but waits for bidrag-sak', async () => {
    for (const service of ['bidrag-bbm', 'bidrag-organisasjon', 'bidrag-sak'])
      p.sim.faults.set(service, { status: 500 });
    await send();
    expect([open(), await parked()]).toEqual([[], [expect.stringContaining('SAK_HTTP_500')]]);
    p.sim.faults.clear('bidrag-sak');
    await p.replayAll();
    expect([where(a), await parked()]).toEqual([['4806 Z990001'], []]);
  });

  test('is one though the reply is lost and a caseworker closes it before the retry, which brings that one back', async () => {
    p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
    await p.receive(event());
    expect(await p.attempt(id)).toBe('OPPGAVE_UNREACHABLE');
    await byHand({ ...CLOSED, beskrivelse: 'Ringt' });
    await p.attempt(id);
    await p.settle();
    expect(soknadsoppgaver(p.sim, a)).toMatchObject([
      CLOSED,
      { status: 'OPPRETTET', beskrivelse: expect.stringContaining('Ringt') },
    ]);
  });

  test('that a caseworker makes by hand after a failed create is not taken for ours, and follows no older transfer', async () => {
    await send();
    p.sim.faults.set('oppgave', { status: 503, only: 'POST' });
    await send(both());
    await byHand({ tildeltEnhetsnr: '4817' });
    const metadata = { SOKNAD_ID: String(b), BEHANDLING_ID: String(a) };
    await p.sim.oppgaver.create(onSak({ saksreferanse: String(b), metadata, tilordnetRessurs: 'Z990002' }));
    p.writes();
    await p.settle();
    expect([p.writes(), where(b), await parked()]).toEqual([[], ['4806 Z990002'], []]);
  });

  test('in each of many saker is kept through a failure, and what was looked up for it is not asked again', async () => {
    const soknader = Array.from({ length: 25 }, (_, i) => a * 100 + i);
    await p.receive(event({ behandlingsid: a, barn: soknader.map((n) => linje(n)) }, soknader[0]));
    const { echo } = p.sim.oppgaver;
    p.sim.oppgaver.echo = async () => {
      if (where(...soknader).length === 20) p.sim.faults.set('oppgave', { status: 503, times: 1 });
    };
    p.time.tick();
    expect([await p.attempt(id), where(...soknader).length]).toEqual(['OPPGAVE_HTTP_503', 20]);
    p.sim.oppgaver.echo = echo;
    p.writes();
    await p.attempt(id);
    const calls = ['bidrag-bbm', 'bidrag-sak', 'oppgave'].map((service) => callsTo(p.sim, service).length);
    // Oppgave gets three searches and five creates.
    expect([where(...soknader).length, calls]).toEqual([25, [5, 5, 8]]);
  });

  test('that Oppgave refuses holds up no other, and a later message makes it', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'POST', times: 1 });
    await send({ ...both(), sporingsdata: {} });
    expect([where(a, b).length, await parked()]).toEqual([1, [expect.stringContaining('OPPGAVE_HTTP_400')]]);
    await send(both());
    expect([where(a, b).length, await parked()]).toEqual([2, []]);
  });

  test('waits for a sak that a journalpost is being told to, and many go on over several passes', async () => {
    const hurried = () =>
      currentWorkContext.run({ callId: id, deadline: Date.now() + 10_000 }, () =>
        p.activities.avstemBehandling(id),
      );
    await p.receive(event(both()));
    await leaseSak(p.db.sql, String(b), current.id);
    expect([await hurried(), where(a, b).length]).toEqual(['UFERDIG', 0]);
    await releaseSakLeases(p.db.sql, [String(b)], current.id);
    expect([await hurried(), where(a, b).length]).toEqual(['UFERDIG', 1]);
    expect([await hurried(), where(a, b).length]).toEqual(['FERDIG', 2]);
  });
});

describe('a søknadsoppgave is closed, and stays so,', () => {
  test.each([
    ['the message is AVSLUTTET, whatever bidrag-bbm says', () => deliver(claim({ type: 'AVSLUTTET' }))],
    ['an ending message has no lines', () => send({ ...ENDED, barn: [] })],
    ['no line needs it', () => send({ barn: [linje(a, { status: 'TRUKKET' })] })],
    ['a message finds it ended in bidrag-bbm', () => (inBbm('VEDTAK_FATTET'), deliver(claim()))],
    ['the nightly check does', () => (inBbm('VEDTAK_FATTET'), p.order(id, 'kontroller'))],
  ])('when %s', async (_, end) => {
    await send({ barn: [linje(a, { status: 'SENDT_UTLANDET' })] });
    await end();
    await p.order(id, 'kontroller');
    expect([soknadsoppgaver(p.sim, a), await p.timeline(id, 'LUKKET')]).toMatchObject([
      [CLOSED],
      [expect.stringContaining(`søknad ${a}`)],
    ]);
  });

  test('also when the only message has no lines, and so names no sak', async () => {
    const oppgave = p.sim.oppgaver.put(fromBisys());
    await send({ ...ENDED, barn: [] });
    expect(statusOf(oppgave)).toBe('FERDIGSTILT');
  });

  test.each(['before', 'after'] as const)(
    'by the nightly check, when the connection was cut %s the close',
    async (cut) => {
      await send();
      p.sim.faults.set('oppgave', { cut, only: 'PATCH', times: 1 });
      await p.receive(claim({ type: 'AVSLUTTET' }));
      await p.work();
      expect((await listBehandlinger(p.db.sql, { keys: [id], ferdig: false }, { limit: 1 })).total).toBe(1);
      await p.order(id, 'kontroller');
      expect([soknadsoppgaver(p.sim, a), await parked()]).toMatchObject([[CLOSED], []]);
    },
  );

  test("while the behandling's other søknad goes on", async () => {
    await send(both());
    await send({ barn: [linje(a, { status: 'VEDTAK_FATTET' }), linje(b)] });
    await caseworker(CLOSED, b);
    expect([open(a).length, open(b).length]).toEqual([0, 1]);
  });

  test('when an older message comes after the newer', async () => {
    await send({ endretTidspunkt: '2020-03-02T09:15:05', barn: [linje(a, { status: 'TRUKKET' })] });
    await send();
    expect([p.writes(), await p.timeline(id, 'MELDING')]).toEqual([
      [],
      [expect.any(String), expect.stringContaining('is older')],
    ]);
  });

  test('when bidrag-bbm has once said that it ended, until drift synchronises it', async () => {
    await send();
    await send(ENDED);
    await send();
    expect([open(), await p.timeline(id, 'MERKNAD')]).toEqual([
      [],
      [expect.stringMatching(/bidrag-bbm has said that it has ended.*synkroniser/)],
    ]);
    await drift(synchroniseBehandlingIntervention);
    expect(open()).toHaveLength(1);
  });

  test("but a søknad's first message is never too old", async () => {
    await send({ endretTidspunkt: '1900-01-01T00:00:00' });
    expect(open()).toHaveLength(1);
  });

  test('but a new message reopens an AVSLUTTET that bidrag-bbm contradicts, also after a time far ahead', async () => {
    await send();
    await deliver(claim({ type: 'AVSLUTTET', endretTidspunkt: '2099-01-01T00:00:00' }));
    await send({ endretTidspunkt: addMilliseconds(p.time.now, MINUTE).toISOString() });
    expect(soknadsoppgaver(p.sim, a)).toMatchObject([CLOSED, { status: 'OPPRETTET' }]);
  });

  test.each([
    ['UNDER_BEHANDLING', 1],
    ['TRUKKET', 0],
  ] as const)(
    'unless it was made after the message: with its line %s in bidrag-bbm, %i is open',
    async (status, count) => {
      const end = event({ type: 'AVSLUTTET' });
      await p.sim.oppgaver.create(fromBisys());
      inBbm(status);
      await deliver(end);
      expect(open()).toHaveLength(count);
    },
  );

  test('and a check that bidrag-bbm does not answer is tried again', async () => {
    await send();
    inBbm('VEDTAK_FATTET');
    p.sim.faults.set('bidrag-bbm', { status: 503, times: 1 });
    await p.order(id, 'kontroller');
    expect([open().length, await parked()]).toEqual([1, [expect.stringContaining('BBM_HTTP_503')]]);
    await p.replayAll();
    expect(open()).toEqual([]);
  });
});

describe.each(['nested', 'flat'] as const)('one that is closed too early, with %s events,', (shape) => {
  beforeEach(() => void (p.echoAs = p[shape]));

  test.each([
    ['Z990001', 'a caseworker'],
    ['bidrag-arbeidsflyt', 'an application'],
    ['hendelsesflyt', 'an application'],
  ])('by %s comes back where it lay, with its notes', async (by, closer) => {
    await send();
    const kept = {
      tildeltEnhetsnr: '4817',
      tilordnetRessurs: 'Z990002',
      fristFerdigstillelse: '2026-09-01',
    };
    const { id: old, aktoerId, metadata } = await byHand({ ...kept, beskrivelse: 'Mine notater' });
    await p.sim.oppgaver.change(old, CLOSED, by);
    await p.settle();
    const beskrivelse = expect.stringMatching(/Endring - Bidrag,innkreving.*Mine notater$/s);
    expect([open(), await p.timeline(id, 'GJENOPPRETTET')]).toMatchObject([
      [{ ...kept, aktoerId, metadata, beskrivelse }],
      [expect.stringContaining(`to replace oppgave ${old}, which ${closer} closed`)],
    ]);
  });

  test('is copied though no message has told of it, unless another is open', async () => {
    event();
    const twins = [1, 2].map(() =>
      p.sim.oppgaver.put(fromBisys({ behandlesAvApplikasjon: 'BISYS', fristFerdigstillelse: '2026-06-07' })),
    );
    await caseworker(CLOSED);
    expect(open()).toEqual([twins[1]]);
    await caseworker({ status: 'FEILREGISTRERT' });
    expect(p.writes()).toMatchObject([
      { prioritet: 'LAV', behandlesAvApplikasjon: 'BISYS', metadata: { NORM_DATO: '07.06.2026' } },
    ]);
  });
});

describe('one that is closed does not come back', () => {
  test.each([
    ['its søknad has ended', () => inBbm('VEDTAK_FATTET')],
    ['its line is withdrawn', () => inBbm('TRUKKET')],
    ['bidrag-bbm does not know it', () => delete p.sim.state.soknader.soknader[a]],
    ['it names a journalpost', () => byHand({ journalpostId: '592000001' })],
    ['it is under BII', () => byHand({ tema: 'BII' })],
    ['drift has stopped it', () => drift(stopBehandlingIntervention)],
  ])('when %s', async (_, before) => {
    await send();
    await before();
    await caseworker(CLOSED);
    await p.order(id, 'kontroller');
    expect([open(), await parked()]).toEqual([[], []]);
  });

  test('until bidrag-bbm answers', async () => {
    await send();
    p.sim.faults.set('bidrag-bbm', { status: 500, times: 1 });
    await caseworker(CLOSED);
    expect(open()).toEqual([]);
    await p.replayAll();
    expect(open()).toHaveLength(1);
  });

  test('until the nightly check, when its event is missed', async () => {
    await send();
    await byHand(CLOSED);
    p.echoes.length = 0;
    for (let last: string | null = `behandling-${a - 1}`; last;)
      last = await p.activities.bestillKontroll(last);
    await p.attempt(id);
    expect(open()).toHaveLength(1);
  });

  test('when it has only a BEHANDLING_ID that no message has told of', async () => {
    const oppgave = p.sim.oppgaver.put(onSak({ metadata: { BEHANDLING_ID: String(a) } }));
    await p.sim.oppgaver.change(oppgave.id, CLOSED).then(p.settle);
    expect([p.writes(), await parked()]).toEqual([[], []]);
  });

  test.each([{ tema: 'BII', ...CLOSED }, { tema: 'GEN' }])(
    'after %j, for a message from before that, but for a newer one',
    async (change) => {
      await send();
      const old = event();
      await byHand(change);
      p.writes();
      await deliver(old);
      expect(p.writes()).toEqual([]);
      await send();
      expect(p.writes()).toMatchObject([{ oppgavetype: 'BEH_SAK' }]);
    },
  );

  test('for a message during a stop, but at synkroniser. A stop of what has ended does not apply', async () => {
    await send();
    await drift(stopBehandlingIntervention);
    await caseworker({ ...CLOSED, beskrivelse: 'Ringt' });
    await send();
    expect(open()).toEqual([]);
    await drift(synchroniseBehandlingIntervention);
    expect(open()).toMatchObject([{ beskrivelse: expect.stringContaining('Ringt') }]);
    await send(ENDED);
    expect(await drift(stopBehandlingIntervention)).toBe(false);
  });
});

describe('gjenopprett', () => {
  async function gjenopprett(oppgaveId: number) {
    const mottaker = `oppgave-${oppgaveId}`;
    await enqueueInboxMessages(
      p.db.sql,
      [{ mottaker, melding: { kind: 'gjenopprett', oppgaveId } }],
      p.time.now,
    );
    p.woken.add(mottaker);
    await p.settle();
  }

  test('makes one copy for a søknad that has ended, which is left for a person to close', async () => {
    await send();
    await send(ENDED);
    const [{ id: old }] = soknadsoppgaver(p.sim, a);
    await gjenopprett(old);
    await gjenopprett(old);
    await p.order(id, 'kontroller');
    await caseworker(CLOSED);
    await gjenopprett(old);
    expect([soknadsoppgaver(p.sim, a), await parked()]).toMatchObject([
      [CLOSED, { ...CLOSED, endretAv: 'Z990001' }],
      [],
    ]);
  });

  test('leaves the copy open also when the answer to its create is lost', async () => {
    await send();
    await send(ENDED);
    p.sim.faults.set('oppgave', { cut: 'after', only: 'POST', times: 1 });
    await gjenopprett(soknadsoppgaver(p.sim, a)[0].id);
    await p.replayAll();
    await p.order(id, 'kontroller');
    expect(soknadsoppgaver(p.sim, a)).toMatchObject([CLOSED, { status: 'OPPRETTET' }]);
  });

  test('leaves the copy open also when the line had no søknadsid', async () => {
    const barn = [linje(a, { søknadsid: null })];
    await send({ barn });
    await send({ barn, ...ENDED });
    await gjenopprett(behSaker(p.sim, String(a))[0].id);
    await p.order(id, 'kontroller');
    expect(behSaker(p.sim, String(a))).toMatchObject([CLOSED, { status: 'OPPRETTET' }]);
  });

  test.each([undefined, { BEHANDLING_ID: '9' }])(
    'makes one copy of one with the metadata %j, also through a dead letter',
    async (metadata) => {
      const { id: old } = p.sim.oppgaver.put(
        onSak({ ...CLOSED, metadata, beskrivelse: 'Behandle dokument' }),
      );
      p.sim.faults.set('oppgave', { status: 503, only: 'POST', times: 1 });
      await gjenopprett(old);
      await p.replayAll();
      expect(behSaker(p.sim, String(a))).toHaveLength(2);
      await gjenopprett(old);
      expect(behSaker(p.sim, String(a))).toMatchObject([
        CLOSED,
        { beskrivelse: expect.stringContaining('Behandle dokument') },
      ]);
    },
  );
});

describe('a "Behandle dokument"', () => {
  const journalfoer = (post = current.id) =>
    p.send(post, journalfoering([String(a)])).then(() => behSaker(p.sim, String(a))[0]);

  test.each([{}, ENDED])('is closed by a message with %j, and nothing else on the sak is', async (fields) => {
    const dokument = await journalfoer();
    const others = [{ oppgavetype: 'GEN' }, { tema: 'FAR' }, { metadata: { SOKNAD_ID: '1' } }].map((other) =>
      p.sim.oppgaver.put(onSak(other)),
    );
    await send(fields);
    expect([dokument, ...others].map(statusOf)).toEqual([
      'FERDIGSTILT',
      'OPPRETTET',
      'OPPRETTET',
      'OPPRETTET',
    ]);
  });

  test.each([
    ['was made', false, () => journalfoer(), 'OPPRETTET'],
    ['was given a document', true, () => journalfoer(`JOARK-${a}0`), 'OPPRETTET'],
    [
      'was only assigned',
      true,
      () => p.sim.oppgaver.change(behSaker(p.sim, String(a))[0].id, { tilordnetRessurs: 'Z990002' }),
      'FERDIGSTILT',
    ],
  ])('that %s after the record', async (_, exists, meanwhile, status) => {
    if (exists) for (const post of [`JOARK-${a}1`, `JOARK-${a}2`]) await journalfoer(post);
    p.time.now = addMilliseconds(p.time.now, MINUTE);
    const old = event();
    await meanwhile();
    await deliver(old);
    expect(behSaker(p.sim, String(a))[0].status).toBe(status);
  });

  test.each([
    ['one journalføring and then a søknad', ['post', 'søknad'], 'FERDIGSTILT'],
    ['two and then a søknad', ['post', 'post', 'søknad'], 'FERDIGSTILT'],
    ['a søknad between two', ['post', 'søknad', 'post'], 'OPPRETTET'],
    ['a søknad and then a journalføring', ['søknad', 'post'], 'OPPRETTET'],
  ])('is as old as its records, when a backlog has %s', async (_, kinds, status) => {
    const records = kinds.map((kind, i) =>
      kind === 'post'
        ? p.record('journalpost', journalpostEvent(p.sim, `JOARK-${a}${i}`, journalfoering([String(a)])))
        : event(),
    );
    p.time.now = addMilliseconds(p.time.now, DAY);
    for (const topic of ['journalpost', 'behandling'])
      await deliver(...records.filter((record) => record.topic === topic));
    expect(behSaker(p.sim, String(a))[0]).toMatchObject({
      status,
      beskrivelse: expect.stringContaining('Behandle dokument'),
    });
  });

  test.each([
    ['older', 0],
    ['newer', 1],
  ])(
    "whose journalføring is %s than a søknad's end, and is handled after it, leaves %i open",
    async (age, left) => {
      await send();
      const filing = () =>
        p.record('journalpost', journalpostEvent(p.sim, current.id, journalfoering([String(a)])));
      const older = age === 'older' && filing();
      await send(ENDED);
      await deliver(older || filing());
      const stillOpen = behSaker(p.sim, String(a)).filter(({ status }) => status !== 'FERDIGSTILT');
      const remarks = await p.timeline(current.id, 'MERKNAD');
      expect([stillOpen.length, remarks.length, await parked()]).toEqual([left, 1 - left, []]);
    },
  );

  test('is not closed by the nightly check, by an oppgave that comes back, or by a message after the end', async () => {
    await send();
    const dokument = p.sim.oppgaver.put(onSak());
    await p.order(id, 'kontroller');
    await caseworker(CLOSED);
    inBbm('VEDTAK_FATTET');
    await p.order(id, 'kontroller');
    await send(ENDED);
    expect([statusOf(dokument), soknadsoppgaver(p.sim, a).length]).toEqual(['OPPRETTET', 2]);
  });
});

describe("a behandling's oppgaver follow each other", () => {
  beforeEach(() => send(both()));

  test('at the first change and back again, out of their mapper, with a note, and then come to rest', async () => {
    await byHand({ mappeId: 100 }, b);
    await caseworker({ tildeltEnhetsnr: '4817' });
    expect([where(a, b), open(b)[0].mappeId, open(b)[0].beskrivelse]).toEqual([
      ['4817 Z990001', '4817 -'],
      undefined,
      expect.stringMatching(/^--- .* Automatisk jobb ---\r\n· Oppgave overført fra enhet 4806 til 4817/),
    ]);
    await caseworker({ tildeltEnhetsnr: '4833', tilordnetRessurs: 'Z990002' }, b);
    await caseworker({ tilordnetRessurs: 'Z990001' });
    await p.order(id, 'kontroller');
    expect(where(a, b)).toEqual(['4833 Z990001', '4833 Z990002']);
  });

  test('when one is moved and closed in one change', async () => {
    await caseworker({ tildeltEnhetsnr: '4817', ...CLOSED });
    expect(where(a, b)).toEqual(['4817 Z990001', '4817 -']);
  });

  test('also in a sak that no message names, and one that is there already is unassigned', async () => {
    const metadata = { SOKNAD_ID: '7', BEHANDLING_ID: String(a) };
    const other = p.sim.oppgaver.put(
      onSak({ saksreferanse: '7', metadata, tildeltEnhetsnr: '4817', tilordnetRessurs: 'Z990002' }),
    );
    await caseworker({ tildeltEnhetsnr: '4817' });
    expect(p.sim.oppgaver.get(other.id)).toMatchObject({ versjon: 2, tildeltEnhetsnr: '4817' });
    expect(p.sim.oppgaver.get(other.id)!.tilordnetRessurs).toBeUndefined();
  });

  test('after the last transfer, when two have waited', async () => {
    await byHand({ tildeltEnhetsnr: '4817' });
    await caseworker({ tildeltEnhetsnr: '4833' }, b);
    expect(where(a, b)).toEqual(['4833 -', '4833 Z990001']);
  });

  test('after the last transfer, though a later comment and lagging events make another look newer', async () => {
    await byHand({ tildeltEnhetsnr: '4833' }, b);
    await byHand({ tildeltEnhetsnr: '4817' });
    await byHand({ beskrivelse: 'Ringt' }, b);
    const lagging = p.echoes.splice(0);
    await p.order(id, 'kontroller');
    expect(where(a)).toEqual(['4817 Z990001']);
    await deliver(...lagging);
    expect(where(a, b)).toEqual(['4817 Z990001', '4817 -']);
  });

  test('at the nightly check, when the events of a transfer and a comment are missed', async () => {
    await byHand({ tildeltEnhetsnr: '4817' });
    await byHand({ beskrivelse: 'Ringt' });
    p.echoes.length = 0;
    await p.order(id, 'kontroller');
    expect(where(b)).toEqual(['4817 -']);
  });

  test('also when the event of our own note on the transferred one never comes', async () => {
    await caseworker({ tildeltEnhetsnr: '4817' });
    await caseworker({ tilordnetRessurs: 'Z990002' }, b);
    await p.send(current.id, journalfoering([String(a)]));
    await caseworker({ tildeltEnhetsnr: '4833' });
    expect(where(b)).toEqual(['4833 -']);
  });

  describe.each(['nested', 'flat', 'lagging'] as const)('at the take-over, with %s events,', (events) => {
    beforeEach(async () => {
      if (events === 'flat') p.echoAs = p.flat;
      await p.flow.start({ shadow: true });
    });
    async function takeOver() {
      if (events === 'lagging') await p.receive(event(both()));
      else await p.receive(...p.echoes.splice(0));
      await p.fortsett();
      await p.settle();
    }

    test.each([
      ['Z990001', '4817 -'],
      ['bidrag-arbeidsflyt', '4806 Z990001'],
    ])('when %s has moved and assigned one in a single change, the other ends on %s', async (by, ends) => {
      await p.sim.oppgaver.change(open()[0].id, { tildeltEnhetsnr: '4817', tilordnetRessurs: 'Z990002' }, by);
      await takeOver();
      expect(where(a, b)).toEqual(['4817 Z990002', ends]);
    });

    test.each([
      ['taken', { tilordnetRessurs: 'Z990002' }, '4806 Z990002'],
      ['let go of', { tilordnetRessurs: '' }, '4817 -'],
      ['commented on', { beskrivelse: 'Ringt' }, '4817 -'],
    ])('one that somebody has %s days after the transfer ends as it should', async (_, change, ends) => {
      await byHand({ tildeltEnhetsnr: '4817' });
      p.time.now = addMilliseconds(p.time.now, 3 * DAY);
      await byHand(change, b);
      await takeOver();
      expect(where(b)).toEqual([ends]);
    });
  });

  test('once the events show that an assignment, which looked newer than the transfer, was older', async () => {
    await byHand({ tilordnetRessurs: 'Z990002' }, b);
    await byHand({ tildeltEnhetsnr: '4817' });
    await byHand({ beskrivelse: 'Ringt' }, b);
    const lagging = p.echoes.splice(0);
    await p.order(id, 'kontroller');
    expect(where(b)).toEqual(['4806 Z990002']);
    await deliver(...lagging);
    expect(where(b)).toEqual(['4817 -']);
  });

  test('except one without BEHANDLING_ID, which neither leads nor follows', async () => {
    p.sim.oppgaver.put({ ...open(b)[0], metadata: { SOKNAD_ID: String(b) } });
    await caseworker({ tildeltEnhetsnr: '4817' });
    expect(where(b)).toEqual(['4806 Z990001']);
    await caseworker({ tildeltEnhetsnr: '4833' }, b);
    expect(where(a)).toEqual(['4817 Z990001']);
  });

  test('except while drift has stopped the behandling, whose oppgaver are still closed at the end', async () => {
    await drift(stopBehandlingIntervention);
    await caseworker({ tildeltEnhetsnr: '4817' });
    fordeling();
    await send(both());
    await p.order(id, 'kontroller');
    expect(where(a, b)).toEqual(['4817 Z990001', '4806 Z990001']);
    await send({ ...both(), ...ENDED });
    expect(where(a, b)).toEqual([]);
  });

  test('when synkroniser ends a stop', async () => {
    await drift(stopBehandlingIntervention);
    await caseworker({ tildeltEnhetsnr: '4817' });
    await drift(synchroniseBehandlingIntervention);
    expect(where(b)).toEqual(['4817 -']);
  });

  test('but not when synkroniser ends a stop during which somebody has taken the other', async () => {
    await drift(stopBehandlingIntervention);
    await caseworker({ tildeltEnhetsnr: '4817' });
    await caseworker({ tilordnetRessurs: 'Z990002' }, b);
    await drift(synchroniseBehandlingIntervention);
    expect(where(b)).toEqual(['4806 Z990002']);
  });

  test('unless Oppgave refuses, and the move is given up with its dead letter', async () => {
    p.sim.faults.set('oppgave', { status: 400, only: 'PATCH' });
    await caseworker({ tildeltEnhetsnr: '4817' });
    await p.order(id, 'kontroller');
    expect(await parked()).toHaveLength(1);
    await p.sql('DELETE FROM dead_letter_kafka');
    p.writes();
    for (let night = 0; night < 2; night++) await p.order(id, 'kontroller');
    expect([p.writes(), await parked()]).toEqual([[], []]);
  });
});

describe('a forholdsmessig fordeling', () => {
  test('hands the oppgaver over once, and not one that joins later', async () => {
    await send();
    await caseworker({ mappeId: 100 });
    fordeling();
    await send();
    expect(p.writes().at(-1)).toMatchObject({
      tildeltEnhetsnr: '4812',
      mappeId: null,
      endretAvEnhetsnr: '4812',
      beskrivelse: expect.stringMatching(
        /^--- .* Saksbehandler 03 \(Z990003, 4812\) ---.*fra Z990001 til Z990003/s,
      ),
    });
    await caseworker({ tilordnetRessurs: 'Z990002' });
    await send(both());
    await caseworker(CLOSED);
    expect(where(a, b)).toEqual(['4812 Z990002', '4806 Z990001']);
  });

  test.each([
    [{ opprettetAvEnhet: '4812' }, '4812 -'],
    [{ opprettetAvSaksbehandler: 'Z990003' }, '4806 Z990003'],
    [{ ...FORDELING, opprettetAvSaksbehandler: 'Z990001' }, '4806 Z990001'],
    [{ ...FORDELING, opprettetAvEnhet: '4847' }, '4806 Z990003'],
  ])('by %j leaves a new oppgave on %s', async (fields, lies) => {
    p.sim.state.bidrag.nedlagteEnheter = ['4847'];
    fordeling(fields);
    await send();
    expect(where(a)).toEqual([lies]);
  });

  test('is found by the nightly check, which leaves one that was assigned after the last message', async () => {
    await send(both());
    await caseworker({ tilordnetRessurs: 'Z990002' });
    fordeling();
    await p.order(id, 'kontroller');
    expect([where(a, b), await p.timeline(id, 'MERKNAD')]).toEqual([
      ['4806 Z990002', '4812 Z990003'],
      [expect.stringContaining('not handed over')],
    ]);
  });

  test('waits for bidrag-behandling, while the oppgave does not', async () => {
    fordeling();
    p.sim.faults.set('bidrag-behandling', { status: 500, times: 1 });
    await send();
    expect(where(a)).toEqual(['4806 Z990001']);
    await p.replayAll();
    expect(where(a)).toEqual(['4812 Z990003']);
  });

  test.each([
    [{ tilordnetRessurs: 'Z990002' }, ['4806 Z990002', '4812 Z990003']],
    [{ tildeltEnhetsnr: '4817' }, ['4817 Z990001', '4817 -']],
    [{ beskrivelse: 'Ringt' }, ['4812 Z990003', '4812 Z990003']],
  ])('whose message is from before %j ends as %j', async (change, ends) => {
    await send(both());
    fordeling();
    const old = event(both());
    await caseworker(change);
    await deliver(old);
    expect(where(a, b)).toEqual(ends);
  });

  test('goes by the newest message of a pause, since nobody has acted on the others', async () => {
    await send();
    await pause();
    await send();
    await caseworker({ tilordnetRessurs: 'Z990002' });
    fordeling();
    await send();
    await resume();
    expect(where(a)).toEqual(['4812 Z990003']);
  });

  test('hands over an oppgave whose message is behind more than one pass takes', async () => {
    await pause();
    fordeling();
    await deliver(...Array.from({ length: MESSAGES_PER_PASS + 1 }, () => event()));
    await resume();
    expect(where(a)).toEqual(['4812 Z990003']);
  });

  test.each([
    [FORDELING, '4812 -'],
    [{ opprettetAvSaksbehandler: 'Z990003' }, '4806 -'],
  ])('by %j, whom Oppgave refuses as the assignee, leaves the oppgave on %s', async (fields, lies) => {
    await send();
    p.sim.state.bidrag.utenEnhetstilgang = ['Z990003'];
    fordeling(fields);
    await send();
    expect([where(a), open()[0].beskrivelse, await parked(), await p.timeline(id, 'ENDRET')]).toEqual([
      [lies],
      expect.stringMatching(/fra Z990001 til ikke valgt/),
      [],
      [expect.stringContaining('refused it with its assignee')],
    ]);
  });

  test.each([
    ['adds a søknad', () => both()],
    ['has a line of its type', () => ({ barn: [linje(a, { behandlingstype: 'FORHOLDSMESSIG_FORDELING' })] })],
  ])(
    'is dated after a restore at the message that %s, and not at an ordinary one before it',
    async (_, fields) => {
      const restore = await p.backup();
      await send();
      await caseworker({ tilordnetRessurs: 'Z990002' });
      await pause();
      fordeling();
      await send(fields());
      await restore();
      await p.fortsett().then(p.settle);
      expect(where(a)).toEqual(['4812 Z990003']);
    },
  );

  test('is not dated after a restore at a søknad that joined when the hand-over was over', async () => {
    const restore = await p.backup();
    fordeling();
    await send();
    await caseworker({ tilordnetRessurs: 'Z990002' });
    await send(both());
    await restore();
    await p.fortsett().then(p.settle);
    expect(where(a)).toEqual(['4812 Z990002']);
  });

  test.each([
    ['Z990002', '4806 -'],
    ['bisys', '4812 Z990003'],
  ])('leaves an oppgave that %s made after the message on %s', async (opprettetAv, lies) => {
    fordeling();
    const record = event();
    await p.sim.oppgaver.create(fromBisys({ opprettetAv }));
    await deliver(record);
    expect(where(a)).toEqual([lies]);
  });

  test('is not handed over again after a restore', async () => {
    const restore = await p.backup();
    fordeling();
    await send(both());
    await caseworker({ tilordnetRessurs: 'Z990002' });
    await send(both());
    await restore();
    p.writes();
    await p.fortsett().then(p.settle);
    expect([p.writes(), where(a, b)]).toEqual([[], ['4812 Z990002', '4812 Z990003']]);
  });
});

describe('a message from before the first start', () => {
  async function old(fields = {}, days = 100, meanwhile = (): unknown => undefined) {
    const record = event(fields);
    meanwhile();
    p.time.now = addMilliseconds(p.time.now, days * DAY);
    await p.flow.startAnew(new Date(0), { withSoknader: false });
    await p.flow.start();
    await p.receive(record);
  }

  test.each([
    ['open', () => undefined, 1],
    ['ended', () => inBbm('VEDTAK_FATTET'), 0],
    ['withdrawn', () => inBbm('TRUKKET'), 0],
    ['unknown', () => delete p.sim.state.soknader.soknader[a], 0],
    ['not to be had', () => p.sim.faults.set('bidrag-bbm', { status: 500 }), 0],
  ])('creates only on the word of bidrag-bbm, where the søknad is %s', async (_, meanwhile, count) => {
    await old({}, 100, meanwhile).then(p.settle);
    expect(open()).toHaveLength(count);
  });

  test('hands nothing over, and a fordeling then counts as handed over', async () => {
    await old({}, 1, fordeling).then(p.settle);
    await send();
    await p.order(id, 'kontroller');
    expect(where(a)).toEqual(['4806 Z990001']);
  });

  test('does not keep a later fordeling from being handed over', async () => {
    await old().then(p.settle);
    fordeling();
    await send();
    expect(where(a)).toEqual(['4812 Z990003']);
  });

  test('makes nothing again that was closed under BII', async () => {
    await old({}, 1, () => p.sim.oppgaver.put(fromBisys({ tema: 'BII', ...CLOSED }))).then(p.settle);
    expect(p.writes()).toEqual([]);
  });

  test.each([
    ENDED,
    { type: 'OPPRETTET', status: 'AVBRUTT' },
    { barn: [linje(1, { status: 'TRUKKET', søknadsid: null })] },
  ])(
    'that tells of an end over 30 days before, as %j, costs nothing, and an older one does not reopen it',
    async (fields) => {
      await old(fields, 31);
      expect([p.woken.size, p.sim.faults.calls, await p.sql('SELECT FROM innboks')]).toEqual([0, [], []]);
      await send({ endretTidspunkt: '2020-03-02T09:15:03' });
      expect(open()).toEqual([]);
    },
  );

  test("that tells of one søknad's end does not silence its sibling's, whose fordeling counts as handed over", async () => {
    const sibling = event({ behandlingsid: a }, b);
    const barn = [linje(a, { status: 'FEILREGISTRERT' }), linje(b)];
    await old({ status: 'AVBRUTT', endretTidspunkt: '2020-03-03T09:00:00', barn }, 31, fordeling);
    inBbm('UNDER_BEHANDLING', b);
    await deliver(sibling);
    await send({ behandlingsid: a, endretTidspunkt: '2020-04-03T09:00:00' }, b);
    expect(where(b)).toEqual(['4806 Z990001']);
  });

  test('that tells of an end 29 days before closes what was left open', async () => {
    p.sim.oppgaver.put(fromBisys());
    await old(ENDED, 29).then(p.settle);
    expect(open()).toEqual([]);
  });
});

describe('who owns a søknad', () => {
  const owners = async () =>
    (
      await p.sql('SELECT DISTINCT mottaker FROM behandling_noekkel WHERE noekkel = ANY($1)', [
        [id, `soknad-${a}`, `soknad-${b}`],
      ])
    ).map(({ mottaker }) => mottaker);
  const alone = { behandlingsid: null };

  test('does not change when a behandlingsid arrives', async () => {
    await send(alone);
    await send();
    await send(ENDED);
    expect([await owners(), soknadsoppgaver(p.sim, a)]).toMatchObject([[`soknad-${a}`], [CLOSED]]);
  });

  test('is one when a behandling joins two, and a message about one alone applies', async () => {
    await send(alone);
    await send(alone, b);
    await caseworker({ tildeltEnhetsnr: '4833' }, b);
    await send(both());
    expect([await owners(), where(a, b)]).toEqual([[`soknad-${a}`], ['4806 Z990001', '4833 Z990001']]);
    expect(await p.timeline(`soknad-${a}`, 'SOKNADSOPPGAVE')).toHaveLength(2);
    await send({ ...alone, ...ENDED }, b);
    expect([open(a).length, open(b).length]).toEqual([1, 0]);
  });

  test('is one when they are joined in one batch, or in a pause, whose sleeper is woken', async () => {
    await pause();
    await send(alone, b);
    await p.receive(event(alone), event(both()));
    expect(p.woken).toContain(`soknad-${b}`);
    await resume();
    expect([await owners(), where(a, b).length]).toEqual([[`soknad-${a}`], 2]);
  });

  test('gets a message that was on its way to the former owner', async () => {
    await send(alone);
    await send(alone, b);
    await send(both());
    inBbm('VEDTAK_FATTET', b);
    await p.order(`soknad-${b}`, 'kontroller');
    expect(open(b)).toEqual([]);
  });

  test('makes one oppgave though it is joined while Oppgave is making that', async () => {
    await send(alone);
    await p.receive(event(alone, b));
    const { echo } = p.sim.oppgaver;
    p.sim.oppgaver.echo = async (oppgave) => {
      p.sim.oppgaver.echo = echo;
      await p.receive(event(both()));
      await echo(oppgave);
    };
    await p.settle();
    expect([where(a, b).length, await parked()]).toEqual([2, []]);
  });

  test('is found anew for a dead letter whose payload is corrected to another søknad', async () => {
    p.sim.faults.set('bidrag-sak', { status: 500, times: 1 });
    await send();
    await p.sql('UPDATE dead_letter_kafka SET payload = $1', [event({}, b).value]);
    await p.order(id, 'kontroller');
    expect(open(b)).toEqual([]);
    await p.replayAll();
    expect([open(b).length, await parked()]).toEqual([1, []]);
  });
});

test('a shadow lists what the old application missed, agrees with the rest, and fortsett mends it', async () => {
  await p.flow.start({ shadow: true });
  await p.sim.oppgaver.create(fromBisys());
  await p.receive(event(), event({}, b), ...p.echoes.splice(0));
  await p.work();
  p.time.now = addMilliseconds(p.time.now, 2 * MINUTE);
  for (const mottaker of [id, `behandling-${b}`]) await p.attempt(mottaker);
  expect([p.writes(), (await listRecipientShadowDifferences(p.db.sql, { limit: 9 })).items]).toMatchObject([
    [],
    [{ mottaker: `behandling-${b}`, skrivinger: [{ hva: 'SOKNADSOPPGAVE' }] }],
  ]);
  await p.fortsett();
  expect([open(a).length, open(b).length]).toEqual([1, 1]);
});

test('without the topic, a søknadsoppgave is left alone and what waits for a behandling goes on waiting', async () => {
  const off = arbeidsflytActivities({ ...p.dependencies, soknader: undefined });
  await p.receive(event());
  const { id: oppgaveId } = p.sim.oppgaver.put(fromBisys());
  await p.sim.oppgaver.change(oppgaveId, CLOSED);
  await p.receive(...p.echoes.splice(0));
  await off.finnJournalpost(`oppgave-${oppgaveId}`);
  await off.avstemBehandling(id);
  expect([
    p.writes(),
    await off.bestillKontroll('a'),
    await p.sql("SELECT mottaker FROM innboks WHERE status <> 'FERDIG'"),
  ]).toEqual([[], null, [{ mottaker: id }]]);
});

test('the child is forgotten at the end, the rest 30 days later, and the same message again reopens nothing', async () => {
  const stored = async () =>
    JSON.stringify(await p.sql('SELECT * FROM behandling WHERE mottaker = $1', [id]));
  await send();
  await send({}, b);
  expect(await stored()).toContain(BARN);
  await deliver(claim({ type: 'AVSLUTTET' }));
  expect(await stored()).not.toMatch(/\d{11}"/);
  await purgeBehandlinger(p.db, addMilliseconds(p.time.now, 29 * DAY), 1000);
  expect(await stored()).not.toBe('[]');
  await purgeBehandlinger(p.db, addMilliseconds(p.time.now, 31 * DAY), 1000);
  expect([
    await stored(),
    await p.timeline(id, 'MELDING'),
    (await p.timeline(`behandling-${b}`, 'MELDING')).length,
  ]).toEqual(['[]', [], 1]);
  await send();
  expect(open()).toEqual([]);
});

describe('a message that cannot be read', () => {
  test.each([
    [{ søknadsid: null }, 'søknadsid is missing'],
    [{ søknadsid: Number(BARN) }, 'søknadsid is not a number of up to 10 digits'],
    [{ status: BARN }, 'status is not a known one'],
    [{ endretTidspunkt: 'i går' }, 'endretTidspunkt is not a time'],
    [{ mottattDato: undefined }, 'mottattDato is missing'],
    [{ sporingsdata: null }, 'sporingsdata is missing'],
    [{ barn: [linje(1, { behandlingstema: 'NYTT' })] }, 'barn.0.behandlingstema is not a known one'],
    [{ barn: [linje(1, { saksnummer: BARN })] }, 'barn.0.saksnummer is not a number of up to 10 digits'],
    [{ barn: [linje(1, { behandlerEnhet: '48' })] }, 'barn.0.behandlerEnhet is not an enhet'],
    [{ barn: Array(201).fill(linje(1)) }, 'barn has more than 200 items'],
  ])('is parked with its cause, and holds up no other (%#)', async (fields, cause) => {
    await deliver(claim(fields), event({}, b));
    expect([await parked(), open(b).length]).toEqual([[`INVALID_FIELD: ${cause}`], 1]);
  });

  test('is not one with other case, decomposed letters, ids as text, fractions or unknown fields', async () => {
    const barn = [linje(a, { behandlingstype: ' ma\u030anedlig_pa\u030alop ', saksnummer: a, ny: 1 })];
    await send({ søknadsid: String(a), endretTidspunkt: '2026-03-02T09:15:04.123', vedtakstype: 'NY', barn });
    expect(open()).toMatchObject([{ beskrivelse: expect.stringContaining('Månedlig påløp') }]);
  });
});
