import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { discardEvents, reopenEvents, requestRunNow } from '../../../src/store/abonnent/drift-transitions';
import { recordFailedAttempt } from '../../../src/store/abonnent/step-transitions';
import { DAY, HOUR, MINUTE, MONDAY, oslo } from '../../support/hendelse';
import {
  birth,
  callsTo,
  change,
  death,
  emigration,
  leveringerOf,
  rowWhere,
  stillbirth,
} from '../../support/personhendelser';
import { startSteps, type Steps } from '../../support/steps';
import { until } from '../../support/until';

const [DATE, OTHER] = ['2026-01-15', '2026-01-20'];
const drift = { utfoertAv: 'Z990001', begrunnelse: 'Test' };

let steps: Steps;
beforeAll(async () => void (steps = await startSteps()));
beforeEach(() => void (steps.time.now = MONDAY));
afterEach(() => steps.sim.faults.clear());
afterAll(() => steps.stop());

const pass = (ms: number) => (steps.time.now = addMilliseconds(steps.time.now, ms));
const delivered = (id: string) =>
  callsTo(steps.sim, 'fpsak', id).map(({ body }) => (body as { hendelse: object }).hendelse);
async function due(...events) {
  const ids: string[] = [];
  for (const event of events) ids.push(await steps.receive(event));
  pass(HOUR);
  return ids;
}

/** Runs the event into a `motta` that FP-Sak answers with 503. */
async function failToSend(id: string) {
  steps.sim.faults.set('fpsak', { status: 503, only: 'motta', times: 1 });
  await expect(steps.run(id)).rejects.toMatchObject({ code: 'FPSAK_HTTP_503' });
}

describe('time', () => {
  test('a step that is run early calls nobody, and says how long is left', async () => {
    const { event, id, person } = death(steps.sim, DATE);
    await steps.receive(event);
    pass(HOUR - 1);
    expect(await steps.activities.vurder(id)).toEqual({
      vent: { aarsak: 'FORSINKELSE', til: '2026-03-02T10:00:00.000+01:00', leftMs: 1 },
    });
    expect(callsTo(steps.sim, 'pdl', person.fnr)).toEqual([]);
  });

  test.each([0, 1, 2])(
    'a worker that wakes after closing, with %i steps done, waits for the morning',
    async (done) => {
      const all = ['vurder', 'sorter', 'send'] as const;
      const [id] = await due(death(steps.sim, DATE).event);
      await steps.run(id, all.slice(0, done));
      steps.time.now = oslo('2026-03-06 23:30');
      const calls = steps.sim.faults.calls.length;
      expect(await steps.run(id)).toBe('AAPNINGSTID');
      expect(steps.sim.faults.calls).toHaveLength(calls);

      steps.time.now = (await rowWhere(steps, id)).neste_kjoering;
      expect(steps.time.now >= oslo('2026-03-09 06:30') && steps.time.now < oslo('2026-03-09 06:59')).toBe(
        true,
      );
      expect(await steps.run(id)).toBe('SENDT');
    },
  );

  test('kjoerNaa lifts the hold, and åpningstid for five minutes only', async () => {
    steps.time.now = oslo('2026-03-07 12:00');
    const id = await steps.receive(death(steps.sim, DATE).event);
    await steps.activities.registrerKjoerNaa(id, steps.time.now.getTime());
    expect(await steps.run(id, ['vurder', 'sorter'])).toBeNull();
    pass(5 * MINUTE);
    expect(await steps.run(id)).toBe('AAPNINGSTID');
  });

  test.each(['drift', 'the UI'])(
    'kjoerNaa from %s that is acted on hours later does not lift åpningstid',
    async (from) => {
      const asked = (steps.time.now = oslo('2026-03-02 23:00'));
      const id = await steps.receive(death(steps.sim, DATE).event);
      if (from === 'drift') await requestRunNow(steps.db.sql, [id], asked, drift);
      const late = pass(4 * HOUR);
      await steps.activities.registrerKjoerNaa(id, (from === 'drift' ? late : asked).getTime());
      expect(await steps.run(id)).toBe('AAPNINGSTID');
    },
  );

  test('an event that is discarded and reopened in its hold serves the rest, unless it is forced', async () => {
    const id = await steps.receive(death(steps.sim, DATE).event);
    await discardEvents(steps.db.sql, [id], pass(MINUTE), drift);
    await reopenEvents(steps.db.sql, [id], pass(MINUTE), drift);
    expect(await steps.activities.vurder(id)).toMatchObject({
      vent: { aarsak: 'FORSINKELSE', leftMs: 58 * MINUTE },
    });
    await requestRunNow(steps.db.sql, [id], steps.time.now, drift);
    expect(await steps.run(id)).toBe('SENDT');
  });

  test('one that is discarded and reopened while it waits for PDL is due at once', async () => {
    const { event, id, person } = death(steps.sim, DATE);
    const shown = person.doedsfall.splice(0);
    expect(await steps.run((await due(event))[0])).toBe('PDL');
    person.doedsfall = shown;
    await discardEvents(steps.db.sql, [id], pass(MINUTE), drift);
    await reopenEvents(steps.db.sql, [id], pass(MINUTE), drift);
    expect(await steps.run(id)).toBe('SENDT');
  });

  test('an event that fails again after a wait no longer shows as waiting', async () => {
    const [id] = await due(death(steps.sim, DATE).event);
    await recordFailedAttempt(steps.db.sql, id, steps.time.now, {
      cause: 'PDL_HTTP_503',
      answer: 'Nede',
      retryInMs: 2000,
    });
    steps.time.now = oslo('2026-03-02 23:45');
    expect(await steps.run(id)).toBe('AAPNINGSTID');
    await recordFailedAttempt(steps.db.sql, id, oslo('2026-03-03 07:00'), {
      cause: 'PDL_HTTP_503',
      answer: 'Nede',
      retryInMs: 2000,
    });
    expect(await rowWhere(steps, id)).toMatchObject({ venter_paa: null, siste_feil: 'PDL_HTTP_503' });
  });

  test('a successor serves its own full hold', async () => {
    const { event } = birth(steps.sim, DATE);
    await steps.receive(event);
    pass(59 * MINUTE);
    const correction = await steps.receive(change(event, 'KORRIGERT', DATE));
    pass(3 * MINUTE);
    expect([await steps.run(event.hendelseId), await steps.run(correction)]).toEqual([
      'ETTERFOELGER',
      'FORSINKELSE',
    ]);
  });
});

describe('chains', () => {
  test('a wrong death that is annulled during the hold never reaches PDL or FP-Sak', async () => {
    const { event, person } = death(steps.sim, DATE);
    const [o, x] = await due(event, change(event, 'ANNULLERT'));
    expect([await steps.run(x), await steps.run(o)]).toEqual(['ANNULLERT_FOER_SENDING', 'ERSTATTET']);
    expect([...callsTo(steps.sim, 'pdl', person.fnr), ...callsTo(steps.sim, 'fpsak', person.fnr)]).toEqual(
      [],
    );
  });

  test('… also when the annulment is stamped a second before the death, and arrives first', async () => {
    const { event, person } = death(steps.sim, DATE);
    const [x, o] = await due({ ...change(event, 'ANNULLERT'), opprettet: +MONDAY - 1000 }, event);
    expect([await steps.run(x), await steps.run(o)]).toEqual(['ANNULLERT_FOER_SENDING', 'ERSTATTET']);
    expect(callsTo(steps.sim, 'fpsak', person.fnr)).toEqual([]);
  });

  test('a correction that changes nothing is dropped without asking PDL', async () => {
    const { event, person } = birth(steps.sim, DATE);
    await steps.run((await due(event))[0]);
    const [k] = await due(change(event, 'KORRIGERT', DATE));
    expect(await steps.run(k)).toBe('UENDRET');
    expect(callsTo(steps.sim, 'pdl', person.fnr)).toHaveLength(1);
  });

  test('a correction to long ago cancels the waiting birth, and is itself too old', async () => {
    const { event } = birth(steps.sim, DATE);
    const [o, k] = await due(event, change(event, 'KORRIGERT', '2016-01-15'));
    expect([await steps.run(k), await steps.run(o)]).toEqual(['IKKE_RELEVANT', 'ERSTATTET']);
  });

  test('an annulled birth goes to the parents who were told, though PDL has forgotten them', async () => {
    const { event, person, mor, far } = birth(steps.sim, DATE);
    await steps.run((await due(event))[0]);
    person.forelderBarnRelasjon = [];
    const [x] = await due(change(event, 'ANNULLERT'));
    expect(await steps.run(x)).toBe('SENDT');
    expect(delivered(x)).toMatchObject([
      { aktørIdForeldre: [{ aktørId: mor.aktoerId }, { aktørId: far.aktoerId }] },
    ]);
  });

  test('a successor that arrives during sorting stops the event from being sent', async () => {
    const { event, id } = death(steps.sim, DATE);
    await steps.run((await due(event))[0], ['vurder']);
    steps.sim.faults.set('fpsak', { delayMs: 1000, times: 1 });
    const sorting = steps.run(id);
    await until(() => callsTo(steps.sim, 'fpsak', event.personidenter[1]).length > 0);
    await steps.receive(change(event, 'ANNULLERT'));
    expect(await sorting).toBe('ETTERFOELGER');
    expect(await leveringerOf(steps, id)).toEqual([]);
  });

  test('a death that is sorted, and annulled before its call, is never sent, and nor is the annulment', async () => {
    const { event, id } = death(steps.sim, DATE);
    await steps.run((await due(event))[0], ['vurder', 'sorter']);
    const [x] = await due(change(event, 'ANNULLERT'));
    expect([await steps.run(x), await steps.run(id)]).toEqual(['ANNULLERT_FOER_SENDING', 'ERSTATTET']);
    expect([...delivered(id), ...delivered(x)]).toEqual([]);
  });

  test('a death whose call failed is replaced by its annulment, which waits for that and then goes', async () => {
    const { event, id, person } = death(steps.sim, DATE);
    await failToSend((await due(event))[0]);
    person.doedsfall = [];
    const [x] = await due(change(event, 'ANNULLERT'));
    expect([await steps.run(x), await steps.run(id)]).toEqual(['ANNEN_HENDELSE', 'ETTERFOELGER']);
    expect([await steps.run(x), await steps.run(id)]).toEqual(['SENDT', 'ERSTATTET']);
    expect(steps.sim.state.fpsak).not.toHaveProperty(`DØD_${id}`);
  });

  test('the annulment of a discarded death is not sent', async () => {
    const { event, id, person } = death(steps.sim, DATE);
    await discardEvents(steps.db.sql, [await steps.receive(event)], steps.time.now, drift);
    person.doedsfall = [];
    const [x] = await due(change(event, 'ANNULLERT'));
    expect([await steps.run(id), await steps.run(x)]).toEqual(['FORKASTET', 'ANNULLERT_FOER_SENDING']);
  });

  describe('after a stillbirth is sent', () => {
    async function secondEvent(dato: string) {
      const { event, person } = stillbirth(steps.sim, DATE);
      expect(await steps.run((await due(event))[0])).toBe('SENDT');
      return { person, second: { ...change(event, 'OPPRETTET', dato), tidligereHendelseId: null } };
    }

    test('a duplicate and its annulment are both dropped', async () => {
      const { second } = await secondEvent(DATE);
      const [o, x] = await due(second, change(second, 'ANNULLERT'));
      expect([await steps.run(x), await steps.run(o)]).toEqual(['ANNULLERT_FOER_SENDING', 'ERSTATTET']);
    });

    test('the twin is sent, though corrected to the same date', async () => {
      const { second, person } = await secondEvent(OTHER);
      person.doedfoedtBarn.push({ dato: DATE });
      const [o, k] = await due(second, change(second, 'KORRIGERT', DATE));
      expect([await steps.run(k), await steps.run(o)]).toEqual(['SENDT', 'ERSTATTET']);
    });

    test.each([
      ['PDL shows the twin', [{ dato: DATE }], 'SENDT'],
      ['PDL shows only the first', [], 'IKKE_I_PDL'],
    ])('a second one whose correction PDL never shows, when %s', async (_, twin, utfall) => {
      const { second, person } = await secondEvent(DATE);
      person.doedfoedtBarn.push(...twin);
      const [, k] = await due(second, change(second, 'KORRIGERT', OTHER));
      pass(7 * DAY);
      expect(await steps.run(k)).toBe(utfall);
    });
  });

  describe.each([
    ['death', death, 'dødsdato'],
    ['birth', birth, 'fødselsdato'],
    ['stillbirth', stillbirth, 'dødfødselsdato'],
  ])('a correction of a %s that PDL never shows', (_, make, key) => {
    test("goes with PDL's date when the window ends", async () => {
      const { event } = make(steps.sim, DATE);
      const [o, k] = await due(event, change(event, 'KORRIGERT', OTHER));
      expect([await steps.run(o), await steps.run(k)]).toEqual(['ETTERFOELGER', 'PDL']);
      pass(7 * DAY);
      expect([await steps.run(k), await steps.run(o)]).toEqual(['SENDT', 'ERSTATTET']);
      expect(delivered(k)).toMatchObject([{ endringstype: 'KORRIGERT', [key]: DATE }]);
    });

    test('ends as IKKE_I_PDL if FP-Sak has the fact already', async () => {
      const { event } = make(steps.sim, DATE);
      await steps.run((await due(event))[0]);
      const [k] = await due(change(event, 'KORRIGERT', OTHER));
      pass(7 * DAY);
      expect(await steps.run(k)).toBe('IKKE_I_PDL');
    });
  });

  describe("a stillbirth's O whose date PDL never shows", () => {
    test.each([
      ['goes with a date 30 days earlier', ['2025-12-16'], '2025-12-16'],
      ['goes with a date 30 days later', ['2026-02-14'], '2026-02-14'],
      ['goes with the nearest', ['2026-01-02', '2026-01-17', '2026-02-01'], '2026-01-17'],
      ['is not about one 31 days away', ['2025-12-15', '2026-02-15'], undefined],
    ])('%s', async (_, shown, dato) => {
      const { event, id, person } = stillbirth(steps.sim, DATE);
      person.doedfoedtBarn = shown.map((dato) => ({ dato }));
      expect(await steps.run((await due(event))[0])).toBe('PDL');
      pass(7 * DAY);
      expect(await steps.run(id)).toBe(dato ? 'SENDT' : 'IKKE_I_PDL');
      expect(delivered(id)).toMatchObject(dato ? [{ endringstype: 'OPPRETTET', dødfødselsdato: dato }] : []);
    });

    test.each([
      ['is not about one that FP-Sak has confirmed', [], 'IKKE_I_PDL'],
      ['can be about its twin', [{ dato: DATE }], 'SENDT'],
    ])('%s', async (_, twin, utfall) => {
      const { event, person } = stillbirth(steps.sim, DATE);
      await steps.run((await due(event))[0]);
      person.doedfoedtBarn.push(...twin);
      const [second] = await due({ ...change(event, 'OPPRETTET', OTHER), tidligereHendelseId: null });
      pass(7 * DAY);
      expect(await steps.run(second)).toBe(utfall);
    });
  });

  test('a death that was sent, and annulled without a link, does not hide a later one whose correction PDL never shows', async () => {
    const { event, person } = death(steps.sim, DATE);
    await steps.run((await due(event))[0]);
    person.doedsfall = [{ doedsdato: OTHER }];
    const second = { ...change(event, 'OPPRETTET', OTHER), tidligereHendelseId: null };
    const [, k] = await due(second, change(second, 'KORRIGERT', '2026-01-21'));
    pass(7 * DAY);
    expect(await steps.run(k)).toBe('SENDT');
  });

  test('an emigration that names a death as its predecessor does not replace it', async () => {
    const { event, id } = death(steps.sim, DATE);
    const moved = {
      ...emigration(steps.sim, DATE).event,
      personidenter: event.personidenter,
      tidligereHendelseId: id,
    };
    const ids = await due(event, moved);
    expect([await steps.run(ids[0]), await steps.run(ids[1])]).toEqual(['SENDT', 'SENDT']);
  });

  test('of many events for one person that are verified at once, one gets the turn', async () => {
    const { event } = death(steps.sim, DATE);
    const ids = await due(...Array.from({ length: 8 }, () => ({ ...event, hendelseId: undefined })));
    const results = await Promise.all(ids.map((id) => steps.run(id, ['vurder'])));
    expect(results.filter((result) => result === null)).toHaveLength(1);
    expect(results.filter((result) => result === 'ANNEN_HENDELSE')).toHaveLength(7);
  });

  test('twins are both delivered', async () => {
    const first = birth(steps.sim, DATE);
    const second = birth(steps.sim, DATE);
    second.person.forelderBarnRelasjon = first.person.forelderBarnRelasjon;
    const ids = await due(first.event, second.event);
    expect(await Promise.all(ids.map((id) => steps.run(id)))).toEqual(['SENDT', 'SENDT']);
  });
});

describe('idents and dates', () => {
  test('a parent without an ident, and the child of the child, are skipped', async () => {
    const { event, id, person, mor } = birth(steps.sim, DATE);
    person.forelderBarnRelasjon[1].relatertPersonsIdent = null;
    person.forelderBarnRelasjon.push({
      relatertPersonsIdent: steps.sim.folk.put().fnr,
      relatertPersonsRolle: 'BARN',
    });
    await steps.run((await due(event))[0]);
    expect(delivered(id)).toMatchObject([{ aktørIdForeldre: [{ aktørId: mor.aktoerId }] }]);
  });

  test('a father whose ident PDL takes for malformed is not found, and the birth goes to the mother', async () => {
    const { event, id, person, mor } = birth(steps.sim, DATE);
    person.forelderBarnRelasjon[1].relatertPersonsIdent = '1541265001';
    expect(await steps.run((await due(event))[0])).toBe('SENDT');
    expect(delivered(id)).toMatchObject([{ aktørIdForeldre: [{ aktørId: mor.aktoerId }] }]);
  });

  test('a child without an aktørId is sorted on its parents', async () => {
    const { event, person, mor } = birth(steps.sim, DATE);
    const [id] = await due({ ...event, personidenter: [person.fnr] });
    expect(await steps.run(id)).toBe('SENDT');
    expect(callsTo(steps.sim, 'fpsak', mor.aktoerId!)[0].body).toHaveLength(2);
  });

  test('a match on the child alone delivers the birth for its parents', async () => {
    const { event, id, person, mor, far } = birth(steps.sim, DATE);
    [person.harSak, mor.harSak, far.harSak] = [true, false, false];
    await steps.run((await due(event))[0]);
    expect(delivered(id)).toMatchObject([
      { aktørIdForeldre: [{ aktørId: mor.aktoerId }, { aktørId: far.aktoerId }] },
    ]);
  });

  test('only real aktørIds are sent, and one that the event lacks is looked up', async () => {
    const { event, person } = death(steps.sim, DATE);
    const [id] = await due({ ...event, personidenter: ['x123456789012', ` ${person.fnr} `] });
    await steps.run(id);
    expect(delivered(id)).toMatchObject([{ aktørId: [{ aktørId: person.aktoerId }] }]);
  });

  test('a person that PDL does not know yet is waited for', async () => {
    const [id] = await due({ ...birth(steps.sim, DATE).event, personidenter: ['15813250060'] });
    expect(await steps.run(id)).toBe('PDL');
  });

  test('an emigration without a date gets one from the register', async () => {
    const { event, id, person } = emigration(steps.sim, null);
    person.bostedsadresse = [{ gyldigFraOgMed: null, gyldigTilOgMed: `${DATE}T00:00` }];
    await steps.run((await due(event))[0]);
    expect(delivered(id)).toMatchObject([{ utflyttingsdato: DATE }]);
  });
});

describe('rows that have moved on', () => {
  test('a finished event makes no call', async () => {
    const [id] = await due(death(steps.sim, DATE).event);
    await steps.run(id);
    const calls = steps.sim.faults.calls.length;
    for (const step of ['vurder', 'sorter', 'send'] as const)
      expect(await steps.run(id, [step])).toBe('SENDT');
    expect(steps.sim.faults.calls).toHaveLength(calls);
  });

  test('an event that is not stored fails for good', async () => {
    await expect(steps.activities.sorter('unknown')).rejects.toMatchObject({
      code: 'HENDELSE_NOT_STORED',
      final: true,
    });
  });

  test.each([
    ['verification', [], 'pdl', 'FORKASTET'],
    ['sorting', ['vurder'], 'fpsak', 'FORKASTET'],
    ['a send that FP-Sak then confirms', ['vurder', 'sorter'], 'fpsak', 'SENDT'],
  ] as const)('discarding during %s', async (_, done, service, utfall) => {
    const [id] = await due(death(steps.sim, DATE).event);
    await steps.run(id, [...done]);
    const calls = callsTo(steps.sim, service).length;
    steps.sim.faults.set(service, { delayMs: 1000, times: 1 });
    const running = steps.run(id);
    await until(() => callsTo(steps.sim, service).length > calls);
    await discardEvents(steps.db.sql, [id], steps.time.now, drift);
    expect(await running).toBe(utfall);
    expect(delivered(id)).toHaveLength(utfall === 'SENDT' ? 1 : 0);
  });

  describe.each([
    ['sorter', ['vurder']],
    ['send', ['vurder', 'sorter']],
  ] as const)('while %s waits for its token', (step, done) => {
    test.each([
      ['a pause', 'PAUSE', () => steps.flow.pause()],
      ['a discard', 'FORKASTET', (id: string) => discardEvents(steps.db.sql, [id], steps.time.now, drift)],
      ['closing time', 'AAPNINGSTID', () => (steps.time.now = oslo('2026-03-02 23:30'))],
    ])('%s stops the call', async (_, expected, interfere) => {
      const [id] = await due(death(steps.sim, DATE).event);
      await steps.run(id, [...done]);
      const [tokens, calls] = ['entra', 'fpsak'].map((service) => callsTo(steps.sim, service).length);
      steps.sim.faults.set('entra', { delayMs: 700, times: 1 });
      const running = steps.withoutTokens()[step](id);
      await until(() => callsTo(steps.sim, 'entra').length > tokens);
      await interfere(id);
      expect(JSON.stringify(await running)).toContain(expected);
      await steps.flow.continue();
      expect(callsTo(steps.sim, 'fpsak')).toHaveLength(calls);
      expect(await leveringerOf(steps, id)).toEqual([]);
    });
  });

  test('reopening does not clear that an event is possibly sent', async () => {
    const [id] = await due(death(steps.sim, DATE).event);
    await failToSend(id);
    await discardEvents(steps.db.sql, [id], steps.time.now, drift);
    await reopenEvents(steps.db.sql, [id], steps.time.now, drift);
    expect(await rowWhere(steps, id)).toMatchObject({ status: 'MOTTATT', utfall: null });
    expect(await leveringerOf(steps, id)).toMatchObject([{ avsender: 'OSS', svar: null }]);
  });
});

test('after a new cut-over, the annulment of something from before it is delivered', async () => {
  const { event, person } = death(steps.sim, DATE);
  person.doedsfall = [];
  const [, x] = await due(event, change(event, 'ANNULLERT'));
  await steps.flow.start({ group: 'new' });
  expect(await steps.run(x)).toBe('SENDT');
});

test('an import after a restore does not make what this service may have sent count as never sent', async () => {
  pass(DAY);
  const { event, id, person } = death(steps.sim, DATE);
  person.doedsfall = [];
  await steps.receive(event);
  pass(MINUTE);
  await steps.flow.restore();
  await steps.flow.continue();
  await steps.sql('UPDATE inngaaende_hendelse SET importert = $2 WHERE hendelse_id = $1', [id, pass(MINUTE)]);
  expect(await steps.run((await due(change(event, 'ANNULLERT')))[0])).toBe('SENDT');
});
