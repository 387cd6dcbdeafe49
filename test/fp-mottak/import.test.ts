import { Readable } from 'node:stream';
import { etter } from '../../src/domain/abonnent/venting';
import { compare } from '../../src/fp-mottak/compare';
import { readExport } from '../../src/fp-mottak/read-export';
import { stageExport } from '../../src/fp-mottak/store/export';
import { exportLine } from '../support/export';
import { HOUR, MINUTE, MONDAY } from '../support/hendelse';
import { change, death, rowWhere } from '../support/personhendelser';
import { startSteps, type Steps } from '../support/steps';

const DATE = '2026-01-15';

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
beforeEach(() => steps.reset());
afterAll(() => steps.stop());

const pass = (ms: number) => (steps.time.now = etter(steps.time.now, ms));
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

describe("an event that is missing from the export's period had no sak, so its annulment is sent", () => {
  test('when it fell due in the pause', async () => {
    const made = death(steps.sim, DATE);
    await steps.run(await due(made.event), ['vurder']);
    await steps.importLines(...neighbours());
    expect((await rowWhere(steps, made.id)).utfall).toBe('IKKE_SENDT');
    expect(await annulment(made)).toBe('SENDT');
  });

  test('when it is still held, and it goes on', async () => {
    const made = death(steps.sim, DATE);
    await steps.receive(made.event);
    await steps.importLines(...neighbours());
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
    await steps.importLines(...lines);
    expect(await steps.run(dropped)).toBe('SENDT');
    expect(Object.fromEntries(await steps.importLines(...lines))).toEqual({ UENDRET: 2 });
  });
});

test('an event that fell due in the pause, and is newer than the export, is sent or annulled as usual', async () => {
  const lines = neighbours();
  pass(HOUR);
  const [standing, annulled] = [death(steps.sim, DATE), death(steps.sim, DATE)];
  for (const { event } of [standing, annulled]) await steps.run(await due(event), ['vurder']);
  await steps.importLines(...lines);
  expect([await steps.run(standing.id), await annulment(annulled)]).toEqual([
    'SENDT',
    'ANNULLERT_FOER_SENDING',
  ]);
});

describe('compare marks as intended', () => {
  /** The mark of each of these events, all of which fp-mottak has sent. */
  async function marks(...events: ReturnType<typeof change>[]) {
    const input = Readable.from([events.map((event) => line(event, 'SENDT')).join('\n')]);
    const { avvik } = await steps.db.transaction(async (sql) =>
      compare(sql, await stageExport(sql, readExport(input), () => undefined)),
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
