import { isWorkingDay, workingDaysBetweenUpToFive } from '../../src/domain/dates';
import { oslo } from '../support/hendelse';

test.each([
  ['yesterday', '2026-03-02 07:00', '2026-03-03 23:00', 0],
  ['a whole Tuesday ago', '2026-03-02 23:00', '2026-03-04 00:01', 1],
  ['before a weekend', '2026-03-06 07:00', '2026-03-09 23:00', 0],
  ['before Easter', '2026-04-01 07:00', '2026-04-07 23:00', 0],
  ['years ago', '2020-03-02 07:00', '2026-03-02 07:00', 5],
])('quiet working days, when the last traffic was %s', (_, since, now, days) => {
  expect(workingDaysBetweenUpToFive(oslo(since), oslo(now), isWorkingDay)).toBe(days);
});
