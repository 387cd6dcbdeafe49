import { aktoerIderConfirmedByFpSak } from '../../src/domain/abonnent/deliveries';
import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import { compareWithFpMottak } from '../../src/fp-mottak/compare';
import { discardEvents } from '../../src/store/abonnent/drift-transitions';
import { loadEventSituation } from '../../src/store/abonnent/situation';
import { releaseMissedSuccessorWaits } from '../../src/store/abonnent/successors';
import { HOUR, MINUTE, MONDAY } from '../support/hendelse';
import { birth, change, death, leveringerOf, rowWhere } from '../support/personhendelser';
import { startSteps, type Steps } from '../support/steps';
import { exportLine, importLines, stage } from './export';

const [DATE, OTHER] = ['2026-01-15', '2026-01-16'];

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
beforeEach(() => steps.reset());
afterAll(() => steps.stop());

const pass = (ms: number) => (steps.time.now = addMilliseconds(steps.time.now, ms));
async function due(event) {
  const id = await steps.receive(event);
  pass(HOUR);
  return id;
}
const line = (event, state: string) => exportLine(event, state, { at: +MONDAY });
/** Rows from just before and after Monday 09:00, so that the export's period covers that instant. */
const neighbours = () =>
  [-MINUTE, MINUTE].map((ms) => exportLine(death(steps.sim, DATE).event, 'SENDT', { at: +MONDAY + ms }));

async function annulment({ event, person }: ReturnType<typeof death>) {
  person.doedsfall = [];
  return steps.run(await due(change(event, 'ANNULLERT')));
}

describe('an import', () => {
  test('lets "already had it" confirm only those in the body that fp-mottak may have sent', async () => {
    const { event, id, mor } = birth(steps.sim, DATE);
    steps.sim.state.fpsak[`FØDSEL_${id}`] = {};
    await importLines(
      steps,
      exportLine(event, 'GROVSORTERT', { at: +MONDAY, facts: { aktørIdForeldre: [mor.aktoerId] } }),
    );
    expect(await steps.run(id)).toBe('SENDT');
    expect(aktoerIderConfirmedByFpSak((await loadEventSituation(steps.db.sql, id))!.hendelse)).toEqual([
      mor.aktoerId,
    ]);
  });

  test('that ends a successor lets the sweep release the event that waited for it', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    const correction = change(event, 'KORRIGERT', OTHER);
    await due(event);
    await due(correction);
    await steps.run(o);
    const sweep = async () =>
      (await releaseMissedSuccessorWaits(steps.db.sql, steps.time.now, 10)).map(
        ({ hendelseId }) => hendelseId,
      );
    expect(await sweep()).toEqual([]);
    await importLines(steps, exportLine(correction, 'HÅNDTERT', { at: +MONDAY }));
    expect([await sweep(), await sweep(), await steps.run(o)]).toEqual([[o], [], 'SENDT']);
  });

  test('lets a correction be replaced by a later one that goes back to the sent date', async () => {
    const { event } = death(steps.sim, DATE);
    const first = change(event, 'KORRIGERT', OTHER);
    await importLines(
      steps,
      exportLine(event, 'SENDT', { at: +MONDAY }),
      exportLine(first, 'MOTTATT', { at: +MONDAY }),
    );
    const k2 = await due(change(first, 'KORRIGERT', DATE));
    await steps.run(first.hendelseId);
    expect([await steps.run(k2), await steps.run(first.hendelseId)]).toEqual(['UENDRET', 'ERSTATTET']);
  });

  test("replaces an earlier import's unconfirmed row, and keeps a confirmed one", async () => {
    const [unsure, sure] = [death(steps.sim, DATE), death(steps.sim, DATE)];
    await importLines(steps, line(unsure.event, 'GROVSORTERT'), line(sure.event, 'SENDT'));
    expect(await leveringerOf(steps, unsure.id)).toMatchObject([{ avsender: 'FP_MOTTAK', svar: null }]);
    await importLines(steps, line(unsure.event, 'HÅNDTERT'), line(sure.event, 'HÅNDTERT'));
    expect([await annulment(unsure), await annulment(sure)]).toEqual(['ANNULLERT_FOER_SENDING', 'SENDT']);
  });

  test('keeps an unconfirmed row of our own', async () => {
    const made = death(steps.sim, DATE);
    steps.sim.faults.set('fpsak', { cut: 'after', only: 'motta', times: 1 });
    await expect(steps.run(await due(made.event))).rejects.toMatchObject({ code: 'FPSAK_UNREACHABLE' });
    await discardEvents(steps.db.sql, [made.id], steps.time.now, { utfoertAv: 'Z990001' });
    await importLines(steps, line(made.event, 'HÅNDTERT'));
    expect(await annulment(made)).toBe('SENDT');
  });

  test.each([
    ['has no payload', 'UTEN_SAK', 'SENDT'],
    ['has been deleted', undefined, 'SENDT'],
    ['has its payload', 'HÅNDTERT', 'ANNULLERT_FOER_SENDING'],
  ])("over a shadow's guess: the annulment of an unsent row that %s", async (_, state, utfall) => {
    const made = death(steps.sim, DATE);
    expect(await steps.runAsShadow(await due(made.event))).toBe('VILLE_SENDT');
    await steps.flow.start();
    await importLines(steps, ...neighbours(), ...(state ? [line(made.event, state)] : []));
    await steps.flow.continue();
    expect([(await rowWhere(steps, made.id)).utfall, await leveringerOf(steps, made.id)]).toEqual([
      'IKKE_SENDT',
      [],
    ]);
    expect(await annulment(made)).toBe(utfall);
  });

  test('into an empty database: the annulment of an unsent row without payload is sent', async () => {
    const made = death(steps.sim, DATE);
    await importLines(steps, line(made.event, 'UTEN_SAK'));
    expect(await annulment(made)).toBe('SENDT');
  });
});

describe("an event that is missing from the export's period had no sak, so its annulment is sent", () => {
  test('when it fell due in the pause', async () => {
    const made = death(steps.sim, DATE);
    await steps.run(await due(made.event), ['vurder']);
    await importLines(steps, ...neighbours());
    expect((await rowWhere(steps, made.id)).utfall).toBe('IKKE_SENDT');
    expect(await annulment(made)).toBe('SENDT');
  });

  test('when it is still held, and it goes on', async () => {
    const made = death(steps.sim, DATE);
    await steps.receive(made.event);
    await importLines(steps, ...neighbours());
    expect((await rowWhere(steps, made.id)).utfall).toBe(null);
    expect(await annulment(made)).toBe('SENDT');
  });

  test('when both were dropped in the pause', async () => {
    const made = death(steps.sim, DATE);
    await due(made.event);
    made.person.doedsfall = [];
    const dropped = await due(change(made.event, 'ANNULLERT'));
    expect([await steps.run(dropped), await steps.run(made.id)]).toEqual([
      'ANNULLERT_FOER_SENDING',
      'ERSTATTET',
    ]);
    const lines = neighbours();
    await importLines(steps, ...lines);
    expect(await steps.run(dropped)).toBe('SENDT');
    expect(Object.fromEntries(await importLines(steps, ...lines))).toEqual({ UENDRET: 2 });
  });
});

test('an event that fell due in the pause, and is newer than the export, is sent or annulled as usual', async () => {
  const lines = neighbours();
  pass(HOUR);
  const [standing, annulled] = [death(steps.sim, DATE), death(steps.sim, DATE)];
  for (const { event } of [standing, annulled]) await steps.run(await due(event), ['vurder']);
  await importLines(steps, ...lines);
  expect([await steps.run(standing.id), await annulment(annulled)]).toEqual([
    'SENDT',
    'ANNULLERT_FOER_SENDING',
  ]);
});

describe('compare marks as intended', () => {
  /** The mark of each of these events, all of which fp-mottak has sent. */
  async function marks(...events: ReturnType<typeof change>[]) {
    const lines = events.map((event) => line(event, 'SENDT'));
    const { avvik } = await steps.db.transaction(async (sql) =>
      compareWithFpMottak(sql, await stage(sql, lines)),
    );
    return events.map(({ hendelseId }) => avvik.find((found) => found.hendelseId === hendelseId)?.kjent);
  }

  test.each([
    ['a death that PDL never showed, and its annulment', true, 'DEATH_NOT_IN_PDL'],
    ['no death that was annulled before we had asked PDL', false, null],
  ])('%s', async (_, asked, mark) => {
    const made = death(steps.sim, DATE);
    made.person.doedsfall = [];
    await due(made.event);
    if (asked) expect(await steps.run(made.id)).toBe('PDL');
    const annulled = change(made.event, 'ANNULLERT');
    await steps.run(await due(annulled));
    pass(4 * HOUR);
    expect(await steps.run(made.id)).toBe('ERSTATTET');
    await steps.sql("UPDATE hendelse_tidslinje SET tekst = 'The wording is free to change'");
    expect(await marks(made.event, annulled)).toEqual([mark, mark]);
  });

  test('a correction that a later one replaced', async () => {
    const made = death(steps.sim, DATE);
    await steps.run(await due(made.event));
    const first = change(made.event, 'KORRIGERT', '2026-01-16');
    const second = change(first, 'KORRIGERT', '2026-01-17');
    made.person.doedsfall = [{ doedsdato: '2026-01-17' }];
    await due(first);
    expect([await steps.run(await due(second)), await steps.run(first.hendelseId)]).toEqual([
      'SENDT',
      'ERSTATTET',
    ]);
    expect(await marks(made.event, first, second)).toEqual([undefined, 'CORRECTION_REPLACED', undefined]);
  });
});
