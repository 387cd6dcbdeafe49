import { aktoerIderConfirmedByFpSak } from '../../../src/domain/abonnent/deliveries';
import { addMilliseconds } from '../../../src/domain/abonnent/waiting';
import { findObstaclesToResending } from '../../../src/store/abonnent/bulk';
import { discardEvents, requestResend } from '../../../src/store/abonnent/drift-transitions';
import { loadEventTimeline } from '../../../src/store/abonnent/queries';
import { loadEventSituation } from '../../../src/store/abonnent/situation';
import { metrics } from '../../../src/telemetry/metrics';
import { DAY, HOUR, MINUTE, MONDAY } from '../../support/hendelse';
import { birth, callsTo, change, death, leveringerOf, rowWhere } from '../../support/personhendelser';
import { startSteps, type Steps } from '../../support/steps';

const DATE = '2026-01-15';
const drift = { utfoertAv: 'Z990001' };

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
const again = (id: string, som) => requestResend(steps.db.sql, [id], steps.time.now, drift, som);
const told = async (id: string) => [
  ...new Set(aktoerIderConfirmedByFpSak((await loadEventSituation(steps.db.sql, id))!.hendelse)),
];
const lastBody = (id: string) => callsTo(steps.sim, 'fpsak', id).at(-1)!.body!['hendelse'];
async function loseReply(id: string) {
  steps.sim.faults.set('fpsak', { cut: 'after', only: 'motta', times: 1 });
  await expect(steps.run(id)).rejects.toMatchObject({ code: 'FPSAK_UNREACHABLE' });
}

/** A birth whose father PDL does not show until `registerFather`. */
function withLateFather() {
  const made = birth(steps.sim, DATE);
  const father = made.person.forelderBarnRelasjon.pop()!;
  return { ...made, registerFather: () => made.person.forelderBarnRelasjon.push(father) };
}

test('a body is a row from before its call, and a retry adds none', async () => {
  const { event, id, person } = death(steps.sim, DATE);
  await loseReply(await due(event));
  const row = { nummer: 1, aktoer_ider: [person.aktoerId], dato: DATE, avsender: 'OSS' };
  expect(await leveringerOf(steps, id)).toMatchObject([{ ...row, svar: null }]);
  expect(await steps.run(id)).toBe('SENDT');
  expect(await leveringerOf(steps, id)).toMatchObject([{ ...row, svar: 'HADDE_ID' }]);
});

test('the time from receipt to FP-Sak is measured once, and not for sending again', async () => {
  metrics.receivedToSent.reset();
  const id = await due(death(steps.sim, DATE).event);
  await loseReply(id);
  pass(MINUTE);
  await steps.run(id);
  await again(id, 'NY_ID');
  pass(HOUR);
  expect(await steps.run(id)).toBe('SENDT');
  const { values } = await metrics.receivedToSent.get();
  expect(values.slice(-2)).toMatchObject([
    { metricName: 'hendelsesflyt_received_to_sent_seconds_sum', value: 3660 },
    { metricName: 'hendelsesflyt_received_to_sent_seconds_count', value: 1 },
  ]);
});

test('a call that gets no token leaves no row', async () => {
  const id = await due(death(steps.sim, DATE).event);
  await steps.run(id, ['vurder', 'sorter']);
  steps.sim.faults.set('entra', { status: 503 });
  await expect(steps.withoutTokens().send(id)).rejects.toMatchObject({ code: 'ENTRA_HTTP_503' });
  expect(await leveringerOf(steps, id)).toEqual([]);
  await discardEvents(steps.db.sql, [id], steps.time.now, drift);
  expect(await steps.withoutTokens().send(id)).toEqual({ utfall: 'FORKASTET' });
});

describe('a sent birth stays SENDT, and its annulment goes, when sending it again ends as', () => {
  type Made = ReturnType<typeof withLateFather>;
  test.each<[string, (made: Made) => unknown]>([
    ['INGEN_SAK', ({ person, mor, far }) => (person.harSak = mor.harSak = far.harSak = false)],
    ['IKKE_I_PDL', ({ person }) => [(person.forelderBarnRelasjon = []), pass(7 * DAY)]],
    ['UENDRET', ({ person }) => person.forelderBarnRelasjon.pop()],
    [
      'ERSTATTET',
      async ({ event, person, mor, far }) => {
        person.harSak = mor.harSak = far.harSak = false;
        person.foedselsdato = [{ foedselsdato: '2026-01-16' }];
        await steps.run(await due(change(event, 'KORRIGERT', '2026-01-16')));
      },
    ],
    ['FORKASTET', ({ id }) => discardEvents(steps.db.sql, [id], steps.time.now, drift)],
  ])('%s', async (utfall, meanwhile) => {
    const made = withLateFather();
    const { id, event, mor } = made;
    await steps.run(await due(event));
    made.registerFather();
    await again(id, 'BARE_NYE');
    await meanwhile(made);
    expect(await steps.run(id)).toBe('SENDT');
    expect((await loadEventTimeline(steps.db.sql, id)).at(-1)).toMatchObject({
      utfall,
      tekst: expect.stringContaining('It stays SENDT'),
    });
    const deliveries = await leveringerOf(steps, id);
    expect(deliveries).toMatchObject([{ nummer: 1, svar: 'REGISTRERT' }]);
    expect(await rowWhere(steps, id)).toMatchObject({ utfall: 'SENDT', status_siden: deliveries[0].begynt });

    mor.harSak = true;
    expect(await steps.run(await due(change(event, 'KORRIGERT', DATE)))).toBe('UENDRET');
    expect(await steps.run(await due(change(event, 'ANNULLERT')))).toBe('SENDT');
  });
});

test('a replaced event is refused with its successor, whether or not it was sent first', async () => {
  const [sent, unsent] = [death(steps.sim, DATE), death(steps.sim, DATE)];
  await steps.run(await due(sent.event));
  await due(unsent.event);
  sent.person.doedsfall = [];
  const successors = [
    await due(change(sent.event, 'ANNULLERT')),
    await due(change(unsent.event, 'KORRIGERT', DATE)),
  ];
  const obstacles = () => findObstaclesToResending(steps.db.sql, { overdueBefore: MONDAY });
  expect(await obstacles()).toEqual(
    new Map([[sent.id, { reason: 'UFERDIG_ETTERFOELGER', cause: successors[0] }]]),
  );

  for (const id of successors) await steps.run(id);
  expect(await obstacles()).toEqual(
    new Map([sent, unsent].map(({ id }, i) => [id, { reason: 'ERSTATTET', cause: successors[i] }])),
  );
});

test('an attempt that sent nothing uses up no id', async () => {
  const { event, id, person } = death(steps.sim, DATE);
  await steps.run(await due(event));
  for (const harSak of [false, true]) {
    person.harSak = harSak;
    await again(id, 'NY_ID');
    await steps.run(id);
  }
  expect(lastBody(id).id).toBe(`DØD_${id}_2`);
});

describe('"FP-Sak already had the id"', () => {
  test('confirms nobody after a restore, so BARE_NYE reaches a father who was registered meanwhile', async () => {
    const { event, id, far, registerFather } = withLateFather();
    await due(event);
    const restore = await steps.backUp();
    await steps.run(id);
    registerFather();
    await restore();
    expect([await steps.run(id), await told(id)]).toEqual(['SENDT', []]);

    await again(id, 'BARE_NYE');
    await steps.run(id);
    expect(steps.sim.state.fpsak[`FØDSEL_${id}_2`]['aktørIdForeldre']).toContainEqual({
      aktørId: far.aktoerId,
    });
    expect(await told(id)).toContain(far.aktoerId);
  });

  test('… also when the first reply after the restore is lost', async () => {
    const { event, id, registerFather } = withLateFather();
    await due(event);
    const restore = await steps.backUp();
    await steps.run(id);
    registerFather();
    await restore();
    await loseReply(id);
    expect([await steps.run(id), await told(id)]).toEqual(['SENDT', []]);
  });

  test('confirms nobody when another application came first', async () => {
    const { event, id } = birth(steps.sim, DATE);
    steps.sim.state.fpsak[`FØDSEL_${id}`] = {};
    expect([await steps.run(await due(event)), await told(id)]).toEqual(['SENDT', []]);
    await again(id, 'SAMME_ID');
    expect([await steps.run(id), await told(id)]).toEqual(['SENDT', []]);
  });

  test('confirms the person of a death, whom any body has named', async () => {
    const { event, id, person } = death(steps.sim, DATE);
    steps.sim.state.fpsak[`DØD_${id}`] = {};
    expect([await steps.run(await due(event)), await told(id)]).toEqual(['SENDT', [person.aktoerId]]);
  });

  test('confirms our own body after a lost reply, and a later restore does not undo that', async () => {
    const { event, id, mor, far } = birth(steps.sim, DATE);
    await loseReply(await due(event));
    await steps.run(id);
    await (
      await steps.backUp()
    )();
    expect((await told(id)).sort()).toEqual([mor.aktoerId, far.aktoerId].sort());
  });
});
