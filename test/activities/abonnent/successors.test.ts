import { hendelseIdsOf } from '../../../src/domain/abonnent/hendelse';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { findObstaclesToReopening } from '../../../src/store/abonnent/bulk';
import { previewDiscardEffects } from '../../../src/store/abonnent/discards';
import { discardEvents, reopenEvents, requestResend } from '../../../src/store/abonnent/drift-transitions';
import { findHendelser, loadEventTimeline } from '../../../src/store/abonnent/queries';
import { recordFailedAttempt } from '../../../src/store/abonnent/step-transitions';
import { purgeHendelser } from '../../../src/store/abonnent/retention';
import { DAY, HOUR, MINUTE } from '../../support/hendelse';
import { birth, callsTo, change, death, rowWhere, stillbirth } from '../../support/personhendelser';
import { startSteps, type Steps } from '../../support/steps';
import { until } from '../../support/until';

// O is a new event, K a correction and X an annulment.

const [DATE, OTHER, THIRD] = ['2026-01-15', '2026-01-20', '2026-01-25'];
const drift = { utfoertAv: 'Z990001' };

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
beforeEach(async () => {
  await steps.reset();
  for (const id of Object.keys(steps.sim.state.fpsak)) delete steps.sim.state.fpsak[id];
});
afterAll(() => steps.stop());

const pass = (ms: number) => (steps.time.now = addMilliseconds(steps.time.now, ms));
async function due(...events) {
  const ids: string[] = [];
  for (const event of events) ids.push(await steps.receive(event));
  pass(HOUR);
  return ids;
}
const discard = async (...ids: string[]) =>
  hendelseIdsOf(await steps.db.transaction((sql) => discardEvents(sql, ids, steps.time.now, drift)));
const reopen = async (...ids: string[]) =>
  hendelseIdsOf(await steps.db.transaction((sql) => reopenEvents(sql, ids, steps.time.now, drift)));
const inFpSak = () => Object.keys(steps.sim.state.fpsak).map((id) => id.replace(/^[^_]+_/, ''));
const outcomes = (...ids: string[]) => Promise.all(ids.map(async (id) => (await rowWhere(steps, id)).utfall));
const anew = (event, dato: string) => ({ ...change(event, 'OPPRETTET', dato), tidligereHendelseId: null });

async function failToSend(id: string) {
  steps.sim.faults.set('fpsak', { status: 503, only: 'motta', times: 1 });
  await expect(steps.run(id)).rejects.toMatchObject({ code: 'FPSAK_HTTP_503' });
}

/** Runs the events in this order, and then only those that are woken, as their workflows would while no timer fires. */
async function run(...ids: string[]) {
  steps.woken.splice(0, Infinity, ...ids);
  while (steps.woken.length > 0) await steps.run(steps.woken.shift()!);
}

/** Runs the events until all wait. A week later, it runs those that do not count on being woken. */
async function runForAWeek(...ids: string[]) {
  await run(...ids);
  pass(7 * DAY);
  await steps.sql("UPDATE inngaaende_hendelse SET neste_kjoering = $1 WHERE venter_paa = 'ETTERFOELGER'", [
    addMilliseconds(steps.time.now, DAY),
  ]);
  await run(...ids);
}

describe.each([
  ['oldest', (...ids: string[]) => ids],
  ['newest', (...ids: string[]) => ids.reverse()],
])('when the %s event falls due first', (_, inOrder) => {
  test.each([
    ['K', 'KORRIGERT', OTHER],
    ['X', 'ANNULLERT', undefined],
  ])('a true death goes out once drift has discarded its false %s', async (_, endringstype, dato) => {
    const { event } = death(steps.sim, DATE);
    const [o, successor] = await due(event, change(event, endringstype, dato));
    await run(...inOrder(o, successor));
    expect(inFpSak()).toEqual([]);
    expect(await discard(successor)).toEqual([successor]);
    // The X has ended by now, and has taken the death with it.
    const reopened = await reopen(o);
    expect(reopened).toEqual(endringstype === 'ANNULLERT' ? [o] : []);
    await run(successor, ...reopened);
    expect(inFpSak()).toEqual([o]);
  });

  test('a true death that has met a 503 goes out once PDL has failed to bear out its X', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await failToSend((await due(event))[0]);
    const [x] = await due(change(event, 'ANNULLERT'));
    await runForAWeek(...inOrder(o, x));
    expect([inFpSak(), await outcomes(o, x)]).toEqual([[o], ['SENDT', 'IKKE_I_PDL']]);
  });

  test('a false death that was sent is annulled, though a linked O follows that PDL never shows', async () => {
    const { event, id: o, person } = death(steps.sim, DATE);
    await run(...(await due(event)));
    person.doedsfall = [];
    const annulment = change(event, 'ANNULLERT');
    await runForAWeek(...inOrder(...(await due(annulment, change(annulment, 'OPPRETTET', OTHER)))));
    expect(inFpSak()).toEqual([o, annulment.hendelseId]);
  });

  test.each([
    ['a third date', THIRD],
    ['the date that FP-Sak has', DATE],
  ])('a true K goes out, though a second K follows with %s, which PDL never shows', async (_, dato) => {
    const { event, id: o, person } = death(steps.sim, DATE);
    await run(...(await due(event)));
    person.doedsfall = [{ doedsdato: OTHER }];
    const first = change(event, 'KORRIGERT', OTHER);
    const [k1, k2] = await due(first, change(first, 'KORRIGERT', dato));
    await runForAWeek(...inOrder(k1, k2));
    expect([inFpSak(), await outcomes(k2)]).toEqual([[o, k1], ['IKKE_I_PDL']]);
  });

  test('a true K back to the date that FP-Sak has replaces the K between, and is not sent', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await run(...(await due(event)));
    const first = change(event, 'KORRIGERT', OTHER);
    const [k1, k2] = await due(first, change(first, 'KORRIGERT', DATE));
    await run(...inOrder(k1, k2));
    expect([inFpSak(), await outcomes(k1, k2)]).toEqual([[o], ['ERSTATTET', 'UENDRET']]);
  });

  test('a false K does not make a false X look true', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await run(...(await due(event)));
    const correction = change(event, 'KORRIGERT', OTHER);
    const [k, x] = await due(correction, change(correction, 'ANNULLERT'));
    await runForAWeek(...inOrder(k, x));
    expect([inFpSak(), await outcomes(k, x)]).toEqual([[o], ['IKKE_I_PDL', 'IKKE_I_PDL']]);
  });

  test('a death that was annulled and created anew with the same date is not sent twice', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await failToSend((await due(event))[0]);
    const [x, second] = await due(change(event, 'ANNULLERT'), anew(event, DATE));
    await runForAWeek(...inOrder(o, x, second));
    expect([inFpSak(), await outcomes(o)]).toEqual([[second], ['UENDRET']]);
  });
});

describe('an event that waits for its successor', () => {
  test('says so once, and no longer shows as failing', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await failToSend((await due(event))[0]);
    await recordFailedAttempt(steps.db.sql, o, steps.time.now, { cause: 'FPSAK_HTTP_503', retryInMs: 2000 });
    const x = await steps.receive(change(event, 'ANNULLERT'));
    for (let day = 0; day < 3; day++, pass(DAY)) expect(await steps.run(o)).toBe('ETTERFOELGER');
    expect(await findHendelser(steps.db.sql, [o, x])).toMatchObject([
      { status: 'MOTTATT', venterPaa: 'ETTERFOELGER', venterPaaHendelse: x, sisteFeil: null },
      { holderIgjen: [o] },
    ]);
    const waits = (await loadEventTimeline(steps.db.sql, o)).filter(({ hva }) => hva === 'VENTER');
    expect(waits).toMatchObject([{ tekst: `Waits to see whether ${x} replaces it` }]);
  });

  test("gives its turn to the person's next event", async () => {
    const { event, id: o } = death(steps.sim, DATE);
    const [, next] = await due(event, anew(event, DATE));
    await failToSend(o);
    expect(await steps.run(next)).toBe('ANNEN_HENDELSE');
    await steps.receive(change(event, 'KORRIGERT', OTHER));
    await run(o);
    expect(inFpSak()).toEqual([next]);
  });

  test('is verified anew when it goes on, also after its window', async () => {
    const { event, id: o, person } = death(steps.sim, DATE);
    await steps.run((await due(event))[0], ['vurder', 'sorter']);
    const k = await steps.receive(change(event, 'KORRIGERT', OTHER));
    await run(o);
    person.doedsfall = [];
    pass(8 * DAY);
    await discard(k);
    await run(k, o);
    expect([inFpSak(), await outcomes(o)]).toEqual([[], ['IKKE_I_PDL']]);
  });

  test('is woken though its successor ends just as the wait begins', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    const [, k] = await due(event, change(event, 'KORRIGERT', OTHER));
    let waiting;
    await steps.db.transaction(async (sql) => {
      await sql('SELECT FROM inngaaende_hendelse WHERE hendelse_id = $1 FOR NO KEY UPDATE', [o]);
      waiting = steps.run(o);
      const blocked =
        "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
      await until(async () => (await steps.sql(blocked)).length === 1);
      await discard(k);
      await steps.run(k);
    });
    expect([await waiting, steps.woken]).toEqual(['ETTERFOELGER', [o]]);
    expect(await steps.run(o)).toBe('SENDT');
  });

  test('waits for the next one when its successor falls away', async () => {
    const { event, id: o, person } = death(steps.sim, DATE);
    const first = change(event, 'KORRIGERT', OTHER);
    const [, k1, k2] = await due(event, first, change(first, 'KORRIGERT', THIRD));
    await run(o, k1);
    await run(...(await discard(k1)));
    expect(await rowWhere(steps, o)).toMatchObject({ venter_paa_hendelse: k2 });
    person.doedsfall = [{ doedsdato: THIRD }];
    await run(k2);
    expect([inFpSak(), await outcomes(o)]).toEqual([[k2], ['ERSTATTET']]);
  });
});

test('an event that waits for PDL ends as soon as its annulment has', async () => {
  const { event, id: o, person } = death(steps.sim, DATE);
  person.doedsfall = [];
  expect(await steps.run((await due(event))[0])).toBe('PDL');
  const [x] = await due(change(event, 'ANNULLERT'));
  expect(await steps.run(x)).toBe('ANNULLERT_FOER_SENDING');
  expect([await outcomes(o), steps.woken]).toEqual([['ERSTATTET'], [o]]);
});

describe('an event that has outlived its successor', () => {
  /** The first event waits for a false K while a second one is sent. Then drift discards the K. */
  async function outlive({ event }, meanwhile: (second) => unknown = () => undefined) {
    const second = anew(event, DATE);
    const [o, k] = await due(event, change(event, 'KORRIGERT', OTHER), second);
    await run(o, k, second.hendelseId);
    await meanwhile(second);
    await run(...(await discard(k)));
    return (await outcomes(o))[0];
  }

  test.each([
    ['death', death],
    ['birth', birth],
    ['stillbirth', stillbirth],
  ])('is UENDRET if FP-Sak has the same %s from another event', async (_, make) => {
    expect(await outlive(make(steps.sim, DATE))).toBe('UENDRET');
  });

  test.each([
    ['its twin', DATE, 'SENDT'],
    ['one ten days later', THIRD, 'SENDT'],
    ['one a year before', '2025-01-15', 'UENDRET'],
  ])('when PDL shows the stillbirth that FP-Sak has, and %s', async (_, dato, utfall) => {
    const made = stillbirth(steps.sim, DATE);
    made.person.doedfoedtBarn.push({ dato });
    expect(await outlive(made)).toBe(utfall);
  });

  test('is sent if the other event is about to be annulled', async () => {
    const annul = (second) => steps.receive(change(second, 'ANNULLERT'));
    expect(await outlive(stillbirth(steps.sim, DATE), annul)).toBe('SENDT');
  });
});

describe('discarding an O', () => {
  /** A false death that PDL shows with its corrected date. */
  async function corrected() {
    const { event, person } = death(steps.sim, DATE);
    person.doedsfall = [{ doedsdato: OTHER }];
    const correction = change(event, 'KORRIGERT', OTHER);
    const [o, k] = await due(event, correction);
    return { o, k, event, correction, person };
  }

  test('takes its K along, as foreseen, and reopening it brings the K back', async () => {
    const { o, k } = await corrected();
    expect(await previewDiscardEffects(steps.db.sql, [o])).toMatchObject({
      takenAlong: [{ hendelseId: k }],
      goOn: [],
    });
    expect(await discard(o)).toEqual([o, k]);
    await run(o, k);
    expect([inFpSak(), await outcomes(o, k)]).toEqual([[], ['FORKASTET', 'FORKASTET']]);
    expect(await reopen(o)).toEqual([o, k]);
    await run(o, k);
    expect(inFpSak()).toEqual([k]);
  });

  test('by cancelling its workflow does the same, and wakes the K', async () => {
    const { o, k } = await corrected();
    expect(await steps.activities.forkast(o)).toBe('FORKASTET');
    expect([await outcomes(k), steps.woken]).toEqual([['FORKASTET'], [k]]);
  });

  test('takes a K that comes later, each time that it is discarded', async () => {
    const { o, k, correction, person } = await corrected();
    await discard(o);
    const [later] = await due(change(correction, 'KORRIGERT', OTHER));
    expect([await steps.run(later), callsTo(steps.sim, 'pdl', person.fnr)]).toEqual(['FORKASTET', []]);
    expect((await reopen(o)).sort()).toEqual([o, k, later].sort());
    expect((await discard(o)).sort()).toEqual([o, k, later].sort());
  });

  test('and its K by name is undone by reopening the O', async () => {
    const { o, k } = await corrected();
    await discard(o, k);
    expect(await reopen(o)).toEqual([o, k]);
  });

  test('and reopening it leaves a K alone that drift had discarded before', async () => {
    const { o, k } = await corrected();
    expect([await discard(k), await discard(o), await reopen(o)]).toEqual([[k], [o], [o]]);
  });

  test('leaves its X, and the K of an O that follows that X', async () => {
    const { o, k, correction } = await corrected();
    const annulment = change(correction, 'ANNULLERT');
    const second = change(annulment, 'OPPRETTET', DATE);
    const [x, o2, k2] = await due(annulment, second, change(second, 'KORRIGERT', OTHER));
    expect(await discard(o)).toEqual([o, k]);
    await run(x, o2, k2);
    expect(inFpSak()).toEqual([k2]);
  });

  test('that is being sent again discards nothing else', async () => {
    const { event, id: o, person } = death(steps.sim, DATE);
    await run(...(await due(event)));
    await requestResend(steps.db.sql, [o], steps.time.now, drift, 'NY_ID');
    person.doedsfall = [{ doedsdato: OTHER }];
    const [k] = await due(change(event, 'KORRIGERT', OTHER));
    expect((await previewDiscardEffects(steps.db.sql, [o])).takenAlong).toEqual([]);
    expect([await discard(o), await steps.run(k)]).toEqual([[o], 'SENDT']);
  });

  test('keeps its K from being reopened alone, unless the O is replaced', async () => {
    const { o, k, event } = await corrected();
    await discard(o);
    const obstacles = () =>
      findObstaclesToReopening(steps.db.sql, { onlyIds: [k], overdueBefore: steps.time.now });
    expect(await obstacles()).toEqual(new Map([[k, { reason: 'OPPRINNELIG_FORKASTET', cause: o }]]));
    await run(...(await due(change(event, 'ANNULLERT'))));
    expect(await obstacles()).toEqual(new Map());
  });

  test('whose content is since erased still takes a new K, which drift can reopen by itself', async () => {
    const { o, correction } = await corrected();
    await discard(o);
    await purgeHendelser(steps.db.sql, pass(77 * DAY), 10);
    const [later] = await due(change(correction, 'KORRIGERT', OTHER));
    expect([await steps.run(later), await reopen(later), await steps.run(later)]).toEqual([
      'FORKASTET',
      [later],
      'SENDT',
    ]);
  });
});

describe('discarding a successor', () => {
  test('is foreseen to let the nearest event before it go on, and no other', async () => {
    const { event } = death(steps.sim, DATE);
    const correction = change(event, 'KORRIGERT', OTHER);
    const [, k, x] = await due(event, correction, change(correction, 'ANNULLERT'));
    const none = { takenAlong: [], goOn: [], reopenable: [] };
    expect(await previewDiscardEffects(steps.db.sql, [x])).toMatchObject({
      ...none,
      goOn: [{ hendelseId: k }],
    });
    expect(await previewDiscardEffects(steps.db.sql, [k])).toEqual(none);
  });

  test('is not foreseen to let a K go on whose O is discarded', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    await discard(await steps.receive(event));
    const correction = change(event, 'KORRIGERT', OTHER);
    const [, x] = await due(correction, change(correction, 'ANNULLERT'));
    expect([await outcomes(o), (await previewDiscardEffects(steps.db.sql, [x])).goOn]).toEqual([
      ['FORKASTET'],
      [],
    ]);
  });

  test('that has ended, and reopening the O, gives what discarding it in time would have', async () => {
    const { event, id: o, person } = death(steps.sim, DATE);
    person.doedsfall = [{ doedsdato: OTHER }];
    const correction = change(event, 'KORRIGERT', OTHER);
    const [, k, x] = await due(event, correction, change(correction, 'ANNULLERT'));
    await run(o, k, x);
    expect(await previewDiscardEffects(steps.db.sql, [x])).toMatchObject({
      goOn: [],
      reopenable: [{ hendelseId: o }],
    });
    expect([await discard(x), await reopen(o)]).toEqual([[x], [o, k]]);
    await run(x, o, k);
    expect(inFpSak()).toEqual([k]);
  });

  test('that has ended leaves the reopened O the rest of its hold', async () => {
    const { event, id: o } = death(steps.sim, DATE);
    const x = await steps.receive(change(event, 'ANNULLERT'));
    pass(50 * MINUTE);
    await steps.receive(event);
    pass(10 * MINUTE);
    await run(x);
    expect([await discard(x), await reopen(o), await steps.run(o)]).toEqual([[x], [o], 'FORSINKELSE']);
  });

  test('that FP-Sak has got changes nothing', async () => {
    const { event, person } = death(steps.sim, DATE);
    await run(...(await due(event)));
    person.doedsfall = [];
    const [x] = await due(change(event, 'ANNULLERT'));
    await run(x);
    expect(await discard(x)).toEqual([]);
  });
});
