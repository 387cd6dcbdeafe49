import fc from 'fast-check';
import {
  firstMomentInOpeningHours,
  dueTimeInOpeningHours,
  nextOpeningReleasePeriod,
} from '../../../src/domain/abonnent/aapningstid';
import {
  addMilliseconds,
  initialHold,
  waitBeforeNextStep,
  pdlRetryDeadline,
  waitForEventWithTurn,
  waitForPdl,
} from '../../../src/domain/abonnent/waiting';
import { DAY, hendelse, HOUR, KALENDER, MINUTE, MONDAY, oslo, TIDSREGLER } from '../../support/hendelse';
import { seeded } from '../../support/property';

describe('when an event is first due, with an hour of hold', () => {
  test.each([
    ['within åpningstid', '2020-01-06 09:30', '2020-01-06 10:30'],
    ['at night: the same morning', '2020-01-06 01:30', '2020-01-06 06:30'],
    ['late in the evening', '2020-01-08 23:45', '2020-01-09 06:30'],
    ['on a Saturday', '2020-01-11 02:49', '2020-01-13 06:30'],
    ['on a Sunday', '2020-01-12 01:01', '2020-01-13 06:30'],
    ['just before opening: the whole hold', '2026-03-02 06:00', '2026-03-02 07:00'],
    ['a hold that ends just before closing', '2026-03-02 22:29:59', '2026-03-02 23:29:59'],
    ['a hold that ends at closing', '2026-03-02 22:30', '2026-03-03 06:30'],
    ['a hold that ends on Saturday', '2026-03-06 23:20', '2026-03-09 06:30'],
    ["Valentine's Day is open", '2025-02-14 09:00', '2025-02-14 10:00'],
    ['Easter', '2026-04-01 23:00', '2026-04-07 06:30'],
    ['Ascension Day', '2026-05-14 09:00', '2026-05-15 06:30'],
    ['Whit Monday', '2026-05-25 09:00', '2026-05-26 06:30'],
    ['17 May', '2024-05-17 09:00', '2024-05-21 06:30'],
    ['Christmas Eve is open', '2026-12-24 15:00', '2026-12-24 16:00'],
    ["New Year's Eve is closed", '2020-12-31 06:34', '2021-01-04 06:30'],
    ['already New Year in Oslo, not in UTC', '2026-01-01 00:30', '2026-01-02 06:30'],
    ['into summer time', '2026-03-28 12:00', '2026-03-30 06:30'],
    ['out of summer time', '2026-10-24 12:00', '2026-10-26 06:30'],
  ])('%s', (_, mottatt, due) => {
    expect(firstMomentInOpeningHours(addMilliseconds(oslo(mottatt), HOUR), KALENDER)).toEqual(oslo(due));
  });

  test('a day of hold passes through the same calendar', () => {
    expect(firstMomentInOpeningHours(addMilliseconds(oslo('2026-04-01 12:00'), DAY), KALENDER)).toEqual(
      oslo('2026-04-07 06:30'),
    );
  });

  test('a single date can be closed', () => {
    expect(firstMomentInOpeningHours(MONDAY, { ...KALENDER, closedDays: ['2026-03-02', '03-03'] })).toEqual(
      oslo('2026-03-04 06:30'),
    );
  });

  test('with no hold and no closing time it is due at once, even on a closed day', () => {
    const timing = {
      ...TIDSREGLER,
      holdMs: 0,
      calendar: { ...KALENDER, aapningstid: 'alltid' as const },
    };
    expect(initialHold('A', oslo('2026-12-31 03:00'), timing).til).toEqual(oslo('2026-12-31 03:00'));
  });
});

describe('asking PDL again', () => {
  const daily = { ...TIDSREGLER, pdlRetryIntervalMs: DAY };
  test.each([
    ['2020-01-06 06:34', '2020-01-07'],
    ['2020-01-10 06:46', '2020-01-13'],
    ['2020-01-11 06:30', '2020-01-13'],
    ['2020-12-31 06:34', '2021-01-04'],
    ['2023-04-28 06:43', '2023-05-02'],
  ])('a day after %s is the morning of %s', (last, day) => {
    const { til } = waitForPdl(hendelse({ opprettet: oslo(last) }), oslo(last), daily);
    expect(til! >= oslo(`${day} 06:30`) && til! < oslo(`${day} 06:59`)).toBe(true);
  });

  test.each([
    ['opprettet', { mottatt: addMilliseconds(MONDAY, DAY) }],
    ['receipt, when opprettet is later', { opprettet: addMilliseconds(MONDAY, 365 * DAY) }],
  ])('the window counts from %s', (_, facts) => {
    expect(pdlRetryDeadline(hendelse(facts), TIDSREGLER)).toEqual(addMilliseconds(MONDAY, 7 * DAY));
  });
});

describe('what stops a step', () => {
  const saturday = oslo('2026-03-07 12:00');
  const stops = (facts, now: Date, pauset = false) =>
    waitBeforeNextStep(
      { hendelse: hendelse(facts), pauset, linked: [], sammePerson: [], unknownUntil: MONDAY },
      now,
      KALENDER,
    )?.aarsak;

  test('kjoerNaa lifts åpningstid until it runs out, and never a pause', () => {
    const forced = { status: 'GROVSORTERT', forcedUntil: addMilliseconds(saturday, 5 * MINUTE) };
    expect(stops(forced, saturday)).toBeUndefined();
    expect(stops(forced, forced.forcedUntil)).toBe('AAPNINGSTID');
    expect(stops(forced, saturday, true)).toBe('PAUSE');
  });

  test('a pause lets verification go on', () => {
    expect(stops({}, MONDAY, true)).toBeUndefined();
    expect(stops({ status: 'SENDT_TIL_SORTERING' }, MONDAY, true)).toBe('PAUSE');
  });

  test('waiting for a send that has been stuck for days is never in the past, nor outside åpningstid', () => {
    const stuck = hendelse({ status: 'GROVSORTERT' });
    const first = { hendelse: hendelse(), queue: { othersWait: false, aheadLooksAt: null } };
    expect(waitForEventWithTurn(first, stuck, oslo('2026-03-04 13:06'), TIDSREGLER).til).toEqual(
      oslo('2026-03-04 13:11'),
    );
    expect(
      waitForEventWithTurn(first, stuck, oslo('2026-03-06 23:28'), TIDSREGLER).til! >=
        oslo('2026-03-09 06:30'),
    ).toBe(true);
  });
});

describe('for any instant', () => {
  const instants = fc.integer({ min: Date.UTC(2020, 0), max: Date.UTC(2036, 0) }).map((ms) => new Date(ms));

  // A second opinion, which shares nothing with the calendar under test.
  const format = new Intl.DateTimeFormat('sv-SE', {
    timeZone: 'Europe/Oslo',
    dateStyle: 'short',
    timeStyle: 'short',
  });
  const EASTER =
    '2020-04-12 2021-04-04 2022-04-17 2023-04-09 2024-03-31 2025-04-20 2026-04-05 2027-03-28 2028-04-16 2029-04-01 2030-04-21 2031-04-13 2032-03-28 2033-04-17 2034-04-09 2035-03-25';
  const movable = EASTER.split(' ').flatMap((sunday) =>
    [-3, -2, 1, 39, 50].map((days) => Date.parse(sunday) + days * DAY),
  );
  function isOpen(instant: Date) {
    const [day, time] = format.format(instant).split(' ');
    const fixed = ['01-01', '05-01', '05-17', '12-25', '12-26', '12-31'].includes(day.slice(5));
    const weekend = new Date(day).getUTCDay() % 6 === 0;
    return !fixed && !weekend && !movable.includes(Date.parse(day)) && time >= '06:30' && time < '23:30';
  }

  test('the first open moment is open, and nothing before it is', () => {
    fc.assert(
      fc.property(instants, (instant) => {
        const open = firstMomentInOpeningHours(instant, KALENDER);
        expect(isOpen(open)).toBe(true);
        if (isOpen(instant)) return void expect(open).toEqual(instant);
        expect(open > instant).toBe(true);
        for (let ms = open.getTime() - 1; ms >= instant.getTime(); ms -= 5 * HOUR)
          expect(isOpen(new Date(ms))).toBe(false);
      }),
      seeded(600),
    );
  });

  test('the spread is under 29 minutes, the same for an id on any morning, and within a short opening', () => {
    const short = { ...KALENDER, aapningstid: { fra: '08:00', til: '08:01' } };
    const spreads = new Set<number>();
    fc.assert(
      fc.property(instants, fc.uuid(), (instant, id) => {
        const spreadAt = (at: Date) =>
          dueTimeInOpeningHours(at, id, KALENDER).getTime() -
          firstMomentInOpeningHours(at, KALENDER).getTime();
        const morning = spreadAt(oslo('2026-03-02 03:00'));
        expect(morning >= 0 && morning <= 1739_000).toBe(true);
        expect(spreadAt(instant)).toBe(isOpen(instant) ? 0 : morning);
        const due = dueTimeInOpeningHours(instant, id, short);
        expect(firstMomentInOpeningHours(due, short)).toEqual(due);
        spreads.add(Math.floor(morning / MINUTE));
      }),
      seeded(300),
    );
    expect(spreads.size).toBe(29);
  });
});

test.each([
  ['2026-03-02 05:00', '2026-03-02'],
  ['2026-03-02 06:30', '2026-03-03'],
  ['2026-03-06 12:00', '2026-03-09'],
  ['2026-03-07 12:00', '2026-03-09'],
  ['2026-04-01 12:00', '2026-04-07'],
])('the next opening after %s is on %s, and holds all that waits for it', (now, day) => {
  const opening = nextOpeningReleasePeriod(oslo(now), KALENDER)!;
  expect(opening).toEqual({ fra: oslo(`${day} 06:30`), til: oslo(`${day} 06:59`) });
  const due = Array.from({ length: 500 }, (_, i) =>
    dueTimeInOpeningHours(oslo(`${day} 03:00`), `e-${i}`, KALENDER),
  );
  expect(due.filter((time) => time < opening.fra || time > opening.til)).toEqual([]);
});
