import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { searchHendelser } from '../../../src/store/abonnent/queries';
import { purgeHendelser } from '../../../src/store/abonnent/retention';
import { DAY, HOUR, MONDAY } from '../../support/hendelse';
import { birth, change, death, rowWhere } from '../../support/personhendelser';
import { startSteps, type Steps } from '../../support/steps';

const DATE = '2026-01-15';
const FINISHED = addMilliseconds(MONDAY, HOUR);

let steps: Steps;
beforeEach(async () => void (steps = await startSteps()));
afterEach(() => steps.stop());

const purgeAfter = (days: number, limit = 100) =>
  purgeHendelser(steps.db.sql, addMilliseconds(FINISHED, days * DAY), limit);
const everything = async (id: string) => JSON.stringify(await rowWhere(steps, id));

test('personal data goes early, the row after a year, and unfinished events are never touched', async () => {
  const [sent, noSak, gone, waiting] = [
    birth(steps.sim, DATE),
    birth(steps.sim, DATE),
    death(steps.sim, DATE),
    death(steps.sim, DATE),
  ];
  noSak.mor.harSak = noSak.far.harSak = false;
  for (const { event } of [sent, noSak, gone, waiting]) await steps.receive(event);
  const annulment = await steps.receive(change(gone.event, 'ANNULLERT'));
  steps.time.now = FINISHED;
  for (const id of [sent.id, noSak.id, gone.id, annulment]) await steps.run(id);

  expect(await purgeAfter(6.9)).toBe(0);
  expect(await purgeAfter(7.1)).toBe(1);
  expect(await everything(noSak.id)).not.toMatch(
    new RegExp([DATE, noSak.person.fnr, noSak.mor.fnr].join('|')),
  );
  expect(await searchHendelser(steps.db.sql, steps.hash([noSak.mor.fnr]))).toEqual([noSak.id]);

  expect(await purgeAfter(69.9)).toBe(0);
  expect([await purgeAfter(70.1, 2), await purgeAfter(70.1, 2), await purgeAfter(70.1, 2)]).toEqual([
    2, 1, 0,
  ]);
  expect(await rowWhere(steps, gone.id)).toMatchObject({ payload: null, dato: null, aktoer_ider: [] });
  expect(await rowWhere(steps, sent.id)).toMatchObject({
    payload: null,
    dato: DATE,
    aktoer_ider: [sent.mor.aktoerId, sent.far.aktoerId],
  });

  expect(await purgeAfter(364)).toBe(0);
  expect(await purgeAfter(366)).toBe(4);
  expect(await steps.sql('SELECT DISTINCT hendelse_id FROM hendelse_tidslinje')).toHaveLength(1);
  expect(await everything(waiting.id)).toContain(waiting.person.fnr);
});

test('the chain rules still know a sent event whose payload is gone', async () => {
  const { event, id, person } = birth(steps.sim, DATE);
  await steps.receive(event);
  steps.time.now = FINISHED;
  await steps.run(id);
  await purgeAfter(71);

  steps.time.now = addMilliseconds(MONDAY, 77 * DAY);
  const correction = change(event, 'KORRIGERT', DATE);
  await steps.receive(correction);
  steps.time.now = addMilliseconds(steps.time.now, HOUR);
  expect(await steps.run(correction.hendelseId)).toBe('UENDRET');

  person.forelderBarnRelasjon = [];
  const annulment = await steps.receive(change(correction, 'ANNULLERT'));
  steps.time.now = addMilliseconds(steps.time.now, HOUR);
  expect(await steps.run(annulment)).toBe('SENDT');
});
