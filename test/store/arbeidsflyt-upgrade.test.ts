import { readFileSync } from 'node:fs';
import { historiesIncludingReplacedJfrs } from '../../src/domain/arbeidsflyt/journalpost/state';
import { recordOppgaveEventInPost } from '../../src/domain/arbeidsflyt/journalpost/transitions';
import { changesInOppgaveHistory } from '../../src/domain/arbeidsflyt/common/history';
import { loadBehandling } from '../../src/store/arbeidsflyt/behandling/stored';
import { findUnroutedOppgaveEvents } from '../../src/store/arbeidsflyt/inbox';
import { loadJournalpost } from '../../src/store/arbeidsflyt/journalpost/stored';
import { createDatabase } from '../support/database';
import { AKTOER, openJfr } from '../support/journalposter';
import { type Passes, startPasses } from '../support/passes';
import { sharedStack } from '../support/stack';

/** Runs `check` on the database of a release, as `changes` leave it, once it is migrated. */
async function afterUpgrade(changes: string, check: (p: Passes) => Promise<void>, release = '0.1.0') {
  const database = await createDatabase(sharedStack().postgres);
  await database.db.sql(readFileSync(`test/fixtures/${release}/database.sql`, 'utf8'));
  await database.db.sql(`UPDATE flyt SET pauset = false; ${changes}`);
  const p = await startPasses(Promise.resolve(database));
  // The fixture has used the first ids and offsets.
  p.sim.state.oppgave.sisteId += 100;
  for (let i = 0; i < 100; i++) p.record('journalpost', '');
  await check(p).finally(p.stop);
}

/** The fixtures' events are from the first milliseconds of 1970. */
const at = (ms: number) => new Date(ms).toISOString();

const PARKED = 'JOARK-500000001';
const letters = (p: Passes) =>
  p.sql('SELECT id, retry, retry_count FROM dead_letter_kafka WHERE message_key IS NOT NULL');
const copies = (p: Passes) =>
  p.sql('SELECT FROM innboks WHERE mottaker = $1 AND payload IS NOT NULL', [PARKED]);

test('a message parked in both tables is left in one, is revived at night, and keeps the uuid of its JFR', () =>
  afterUpgrade('UPDATE dead_letter_kafka SET retry = false, retry_count = 21', async (p) => {
    await p.activities.gjenopplivAvbrudd();
    expect([await letters(p), await copies(p)]).toEqual([[{ id: 1, retry: true, retry_count: 0 }], []]);
    await p.replayAll();
    expect([openJfr(p.sim, PARKED), await letters(p)]).toMatchObject([
      [{ uuid: '317f1b0e-fbe3-445c-9f28-82bdf72716f0' }],
      [],
    ]);
  }));

test('a replay that was under way is finished', () =>
  afterUpgrade("UPDATE innboks SET status = 'TATT', omspill = true WHERE status = 'PARKERT'", async (p) => {
    expect(await p.activities.avstemJournalpost(PARKED)).toBe('FERDIG');
    expect([openJfr(p.sim, PARKED).length, await letters(p)]).toEqual([1, []]);
  }));

test('a message whose dead letter was deleted is erased, and not handled', () =>
  afterUpgrade('DELETE FROM dead_letter_kafka', async (p) => {
    await p.attempt(PARKED);
    expect([await copies(p), p.writes()]).toEqual([[], []]);
  }));

test('a move that Oppgave refused is made by its replay, for that oppgave alone', () =>
  afterUpgrade(
    `UPDATE journalpost_tilstand SET tilstand = (tilstand - 'opprettelse')
       || '{"gjenstaar": {}, "avvist": {"oppgaver": [1], "gjenstaar": {"flytt": true}}}' WHERE journalpost_id = '${PARKED}'`,
    async (p) => {
      const common = {
        journalpostId: '500000001',
        tildeltEnhetsnr: '4812',
        aktoerId: AKTOER,
        opprettetTidspunkt: at(0),
      };
      p.sim.oppgaver.put({ ...common, id: 1, oppgavetype: 'RETUR' });
      p.sim.oppgaver.put({ ...common, id: 2 });
      await p.replayAll();
      expect(p.writes()).toMatchObject([{ id: 1, tildeltEnhetsnr: '4833' }]);
    },
  ));

test.each([
  ['fagpost', '', 1],
  [
    'drift',
    "INSERT INTO journalpost_tidslinje (journalpost_id, tidspunkt, hva, tekst) VALUES ('BID-30000003', now(), 'STOPP', '')",
    0,
  ],
])('a post that %s stopped last is told from the other kind when it is transferred', (_, changes, jfr) =>
  afterUpgrade(changes, async (p) => {
    await p.send('BID-30000003', { enhet: '4806' });
    expect(openJfr(p.sim, 'BID-30000003')).toHaveLength(jfr);
  }),
);

test.each([
  ['untouched', {}, '4806'],
  ['commented on since', { versjon: 2, endretTidspunkt: at(50) }, '4806'],
  ['moved before the event', { versjon: 2, endretTidspunkt: at(12), tildeltEnhetsnr: '2103' }, '4806'],
  ['moved since', { versjon: 2, endretTidspunkt: at(50), tildeltEnhetsnr: '2103' }, '2103'],
])(
  'a move that 0.2.0 left undone has the time of its event: a JFR that is %s ends right',
  (_, fields, enhet) =>
    afterUpgrade(
      '',
      async (p) => {
        const jfr = { id: 700004, journalpostId: 'BID-30000004', tildeltEnhetsnr: '4833', aktoerId: AKTOER };
        p.sim.oppgaver.put({ ...jfr, opprettetTidspunkt: at(11), ...fields });
        await p.replayAll();
        expect(openJfr(p.sim, 'BID-30000004')).toMatchObject([{ id: 700004, tildeltEnhetsnr: enhet }]);
      },
      '0.2.0',
    ),
);

test("fagpost's stop from 0.2.0 stands against the word that was pending, and ends at the next", () =>
  afterUpgrade(
    `UPDATE journalpost_tilstand SET tilstand = tilstand || '{"gjenstaar": {"mottatt": true}}'
     WHERE journalpost_id = 'BID-30000003'`,
    async (p) => {
      await p.order('BID-30000003', 'kontroller');
      expect(p.writes()).toEqual([]);
      await p.send('BID-30000003');
      expect(openJfr(p.sim, 'BID-30000003')).toHaveLength(1);
    },
    '0.2.0',
  ));

const stateOf = async (p: Passes, id: string) =>
  (await loadJournalpost(p.db.sql, id, () => p.time.now)).state;
const withState = (id: string, fields: object) =>
  `UPDATE journalpost_tilstand SET tilstand = tilstand || '${JSON.stringify(fields)}' WHERE journalpost_id = '${id}';`;

test.each(['0.1.0', '0.2.0', '0.3.0'])(
  'every post of %s keeps its facts, and gets a named state',
  async (release) => {
    const dump = readFileSync(`test/fixtures/${release}/database.sql`, 'utf8');
    const before = [...dump.matchAll(/journalpost_tilstand VALUES \('[^']+', '(\{.*\})'/g)].map(([, json]) =>
      JSON.parse(json),
    );
    const expected: Record<string, string> = {
      'BID-30000002': 'finished',
      'BID-30000003': 'stoppedByFagpost',
      'BID-30000006': 'stoppedByDrift',
      'BID-30000007': 'finished',
    };
    expect(before.length).toBeGreaterThan(3);
    await afterUpgrade(
      '',
      async (p) => {
        for (const { id, status, tema, enhet, gjelder, stempler, gjenopprettinger, opprettelse } of before) {
          const post = await stateOf(p, id);
          const state = { is: expected[id] ?? 'tracked' };
          expect(post).toMatchObject({ id, state, status, tema, enhet, gjelder, stempler, gjenopprettinger });
          expect(post.intendedJfr?.uuid).toBe(opprettelse);
          expect(JSON.stringify(post)).not.toMatch(/\.5\b|"(flytt|mottatt|gjelder)":true|""|"stoppet"/);
        }
      },
      release,
    );
  },
);

test('the flags of 0.2.0 become orders with the time of their event, or of the upgrade if a check gave them', () => {
  const stamp = (tid: number, offset = tid) => ({ partisjon: 't/0', offset, tid, nummer: 1 });
  const old = {
    stempler: { status: stamp(1), tema: stamp(2), enhet: stamp(3, 3.5), gjelder: stamp(4) },
    gjenstaar: { mottatt: true },
    gjenstaarFor: { 7: { flytt: true, forrigeTema: 'FAR', avvist: true } },
    tapt: { id: 6, lukket: true, enhet: '4806' },
    lukkes: [5],
  };
  const began = Date.now();
  return afterUpgrade(
    withState('BID-30000001', old),
    async (p) => {
      const post = await stateOf(p, 'BID-30000001');
      const { flytt } = post.gjenstaarFor[7]!;
      expect(flytt).toBeGreaterThanOrEqual(began);
      expect(post).toMatchObject({
        state: { is: 'returned' },
        stempler: { enhet: { offset: 3, corrected: true } },
        gjenstaar: { mottatt: 1, gjelder: 4 },
        gjenstaarFor: { 7: { nyEnhet: flytt, nyttTema: 2, forrigeTema: 'FAR', avvist: true } },
        tapt: { id: 6, tid: 0, enhet: '4806' },
      });
    },
    '0.2.0',
  );
});

test('a history of 0.3.0 gives the same changes, and only a JFR that was proved to be ours stays so', () => {
  const jfr = { type: 'JFR', enhet: '4833', person: AKTOER, saksbehandler: '' };
  const historikk = {
    // It replaces one of ours, which replaced one that somebody else made.
    1: [
      { versjon: -7, tid: 10, laget: true },
      { ...jfr, versjon: -5, tid: 20, laget: false },
      { ...jfr, versjon: -4, tid: 0.5, laget: true },
      { ...jfr, versjon: -3, tid: 30, laget: false },
      { ...jfr, versjon: -1, tid: 40, laget: false, enhet: '2103' },
      { ...jfr, versjon: 0, tid: 0.5, laget: true, enhet: '2103' },
      { ...jfr, versjon: 1, tid: 50, enhet: '2103', bedtOm: { enhet: '4806' } },
      { ...jfr, versjon: 4, tid: 60, tidligst: 50, enhet: '4806', saksbehandler: 'Z990002' },
    ],
    2: [
      { ...jfr, versjon: 0, tid: 65.5, laget: true },
      { ...jfr, versjon: 1, tid: 70, enhet: '2103' },
    ],
  };
  const event = {
    kind: 'oppgave',
    oppgaveId: 2,
    sett: { ...jfr, versjon: 2, tid: 80, saksbehandler: 'Z990002' },
  };
  const waiting = `INSERT INTO innboks (mottaker, melding, mottatt) VALUES ('oppgave-2', '${JSON.stringify(event)}', now())`;
  return afterUpgrade(
    withState('BID-30000001', { historikk }) + waiting,
    async (p) => {
      const post = (await findUnroutedOppgaveEvents(p.db.sql, [2])).reduce(
        recordOppgaveEventInPost,
        await stateOf(p, 'BID-30000001'),
      );
      const changes = (id: number) =>
        historiesIncludingReplacedJfrs(post, id)
          .flatMap(changesInOppgaveHistory)
          .filter(({ field }) => field !== 'person' && field !== 'type')
          .map(
            ({ field, value = '', by, earliest, latest }) =>
              `${field} ${value} by ${by} ${earliest}-${latest}`,
          );
      expect([changes(1), changes(2)]).toEqual([
        [
          ...['created  by unknown 10-10', 'enhet 4833 by unknown 0-20'],
          ...['created  by us 30-30', 'enhet 2103 by unknown 40-40'],
          ...['created  by us 50-50', 'enhet 4806 by us 50-60', 'assignee Z990002 by unknown 50-60'],
        ],
        ['created  by unknown 70-70', 'enhet 4833 by unknown 80-80', 'assignee Z990002 by unknown 80-80'],
      ]);
    },
    '0.3.0',
  );
});

test('every behandling of 0.3.0 keeps its søknader, parts, moves and oppgaver', () => {
  const dump = readFileSync('test/fixtures/0.3.0/database.sql', 'utf8');
  const reshaped = ['historikk', 'egen', 'fra', 'underveis'];
  const before = [...dump.matchAll(/public\.behandling VALUES \('([^']+)', '(\{".*\})', \d+,/g)];
  expect(before.length).toBeGreaterThan(2);
  return afterUpgrade(
    '',
    async (p) => {
      for (const [, id, json] of before) {
        const { state } = (await loadBehandling(p.db.sql, id, () => p.time.now))!;
        expect(state).toMatchObject(
          JSON.parse(json, (key, value) => (reshaped.includes(key) ? undefined : value)),
        );
        for (const { historikk } of Object.values(state.oppgaver)) expect(historikk[0].versjon).toBe(1);
      }
    },
    '0.3.0',
  );
});

test("a behandling of 0.3.0 goes on: its oppgaver follow each other, and drift's copy under way stays open", () =>
  afterUpgrade(
    `UPDATE behandling SET tilstand = jsonb_set(tilstand, '{deler, 2600013/2600013, underveis}', '{"historikk": [], "beholdes": true}')
     WHERE mottaker = 'behandling-2600013'`,
    async (p) => {
      p.time.now = new Date('2026-03-03T08:00:00Z');
      const put = (id: number, soknad: number, behandling: number) =>
        p.sim.oppgaver.put({
          ...{ id, oppgavetype: 'BEH_SAK', tildeltEnhetsnr: '4806', tilordnetRessurs: 'Z990001' },
          saksreferanse: String(soknad),
          opprettetTidspunkt: '2026-03-02T08:00:00.020Z',
          metadata: { SOKNAD_ID: String(soknad), BEHANDLING_ID: String(behandling) },
        });
      put(700004, 2600011, 2600011);
      put(700005, 2600012, 2600011);
      put(700099, 2600013, 2600013);
      await p.sim.oppgaver.change(700004, { tildeltEnhetsnr: '4817' });
      await p.order('behandling-2600013', 'kontroller');
      const { deler } = (await loadBehandling(p.db.sql, 'behandling-2600011', () => p.time.now))!.state;
      expect([p.writes(), deler['2600012/2600012'].madeFor]).toMatchObject([
        [{ id: 700005, tildeltEnhetsnr: '4817' }],
        Date.parse('2026-03-02T08:00:00.015Z'),
      ]);
    },
    '0.3.0',
  ));
