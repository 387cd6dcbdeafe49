import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { discardEvents } from '../../../src/store/abonnent/drift-transitions';
import { findHendelser } from '../../../src/store/abonnent/queries';
import { loadEventSituation } from '../../../src/store/abonnent/situation';
import { lockRelatedEvents } from '../../../src/store/abonnent/turn';
import { HOUR, MONDAY } from '../../support/hendelse';
import { change, death, rowWhere } from '../../support/personhendelser';
import { startSteps, type Steps } from '../../support/steps';
import { until } from '../../support/until';

const DATE = '2026-01-15';

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
beforeEach(() => steps.reset());
afterAll(() => steps.stop());

async function due(events) {
  const ids: string[] = [];
  for (const event of events) ids.push(await steps.receive(event));
  steps.time.now = addMilliseconds(steps.time.now, HOUR);
  return ids;
}

/** Events of one person, where the first has the turn and the others wait. */
async function queue(count: number) {
  const { event, person } = death(steps.sim, DATE);
  const ids = await due(Array.from({ length: count }, () => ({ ...event, hendelseId: undefined })));
  for (const id of ids) await steps.run(id, ['vurder']);
  return { ids, person };
}

test('each event wakes the next, so that all go in order while the clock stands still', async () => {
  const { ids } = await queue(30);
  expect(await steps.run(ids[0])).toBe('SENDT');
  for (let i = 0; i < steps.woken.length; i++) expect(await steps.run(steps.woken[i])).toBe('SENDT');
  expect(steps.woken).toEqual(ids.slice(1));
});

test('the further back an event stands, the later it looks by itself', async () => {
  const { ids } = await queue(4);
  const rows = await Promise.all(ids.slice(1).map((id) => rowWhere(steps, id)));
  expect(rows.map(({ neste_kjoering }) => neste_kjoering - +steps.time.now)).toEqual([1000, 3000, 5000]);
});

test('the turn is passed on by one that is discarded, and by one that waits for PDL', async () => {
  const { ids, person } = await queue(3);
  await discardEvents(steps.db.sql, [ids[0]], steps.time.now, { utfoertAv: 'Z990001' });
  person.doedsfall = [];
  expect([await steps.run(ids[0]), await steps.run(ids[1])]).toEqual(['FORKASTET', 'PDL']);
  expect(steps.woken).toEqual(ids.slice(1));
});

test('those that sleep show as held up by the one that has the turn now', async () => {
  const { ids } = await queue(3);
  await steps.run(ids[0]);
  await steps.run(ids[1], ['vurder']);
  expect(await findHendelser(steps.db.sql, ids)).toMatchObject([
    { holderIgjen: [] },
    { holderIgjen: [ids[2]], venterPaaHendelse: null },
    { holderIgjen: [], venterPaaHendelse: ids[1] },
  ]);
});

test("a step loads none of the person's events that merely wait or are done", async () => {
  const { ids } = await queue(20);
  await steps.run(ids[0]);
  await steps.run(ids[1], ['vurder']);
  expect(await loadEventSituation(steps.db.sql, ids[10])).toMatchObject({
    linked: [],
    underveis: [{ hendelseId: ids[1] }],
    queue: { othersWait: true, aheadLooksAt: (await rowWhere(steps, ids[9])).neste_kjoering },
  });
});

describe('in a chain of 30', () => {
  function chain(last: string) {
    const events = [death(steps.sim, DATE).event];
    while (events.length < 29) events.push(change(events.at(-1)!, 'KORRIGERT', DATE));
    return [...events, change(events.at(-1)!, last, DATE)];
  }
  async function outcomes(events) {
    const ids = await due(events);
    for (const id of ids) await steps.run(id);
    return Promise.all(ids.map(async (id) => (await rowWhere(steps, id)).utfall));
  }
  const replaced = Array(29).fill('ERSTATTET');

  test('only the last correction is sent', async () => {
    expect(await outcomes(chain('KORRIGERT'))).toEqual([...replaced, 'SENDT']);
  });

  test('the annulment sees that the far end was never sent', async () => {
    expect(await outcomes(chain('ANNULLERT'))).toEqual([...replaced, 'ANNULLERT_FOER_SENDING']);
  });

  test('that is a cycle, the newest is sent', async () => {
    const events = chain('KORRIGERT');
    events[0].tidligereHendelseId = events[29].hendelseId;
    expect(await outcomes(events)).toEqual([...replaced, 'SENDT']);
  });
});

describe('among 30 corrections of one sent event', () => {
  async function forks() {
    const { event, person } = death(steps.sim, DATE);
    await steps.run((await due([event]))[0]);
    const idle = await due(Array.from({ length: 30 }, () => change(event, 'KORRIGERT', DATE)));
    return { event, person, idle, other: change(event, 'KORRIGERT', '2026-01-20') };
  }

  test('one that goes back to the first date is sent, since another fork has sent another', async () => {
    const { person, idle, other } = await forks();
    expect(await steps.run(idle[0])).toBe('UENDRET');
    person.doedsfall = [{ doedsdato: '2026-01-20' }];
    const [, later] = await due([other, change(other, 'KORRIGERT', '2026-01-20')]);
    expect(await steps.run(later)).toBe('SENDT');
    person.doedsfall = [{ doedsdato: DATE }];
    expect([await steps.run(idle[1]), await steps.run(idle[2])]).toEqual(['SENDT', 'UENDRET']);
  });

  test('… or may have, before a restore', async () => {
    const { event, other } = await forks();
    await due([other]);
    await steps.sql('UPDATE hendelse_levering SET begynt = $1', [MONDAY]);
    await (
      await steps.backUp()
    )();
    expect(await steps.run((await due([change(event, 'KORRIGERT', DATE)]))[0])).toBe('SENDT');
  });
});

test.each([
  [
    'in its chain, under other idents',
    (event) => ({ ...change(event, 'ANNULLERT'), personidenter: ['15813250060'] }),
  ],
  ['of the same person, outside its chain', (event) => ({ ...event, hendelseId: undefined })],
])('an event %s waits while the first one decides', async (_, relative) => {
  const { event } = death(steps.sim, DATE);
  const [first, second] = await due([event, relative(event)]);
  let deciding;
  await steps.db.transaction(async (sql) => {
    await lockRelatedEvents(sql, first);
    deciding = steps.run(second, ['vurder']);
    const waiting =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'";
    await until(async () => (await steps.sql(waiting)).length === 1);
    expect((await rowWhere(steps, second)).status).toBe('MOTTATT');
  });
  await deciding;
  expect((await rowWhere(steps, second)).status).not.toBe('MOTTATT');
});
