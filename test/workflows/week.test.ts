import { firstMomentInOpeningHours } from '../../src/domain/abonnent/aapningstid';
import { DAY, KALENDER, MONDAY } from '../support/hendelse';
import { weekOfRetries } from './week';

test('a week of PDL retries stays within åpningstid and a small history, and then ends as IKKE_I_PDL', async () => {
  const { utfall, askedPdl, historyLength } = await weekOfRetries();
  expect(utfall).toBe('IKKE_I_PDL');
  expect(askedPdl).toHaveLength(26);
  expect(askedPdl.map((at) => firstMomentInOpeningHours(at, KALENDER))).toEqual(askedPdl);
  expect(askedPdl.filter((at) => at.getTime() > MONDAY.getTime() + 7 * DAY)).toHaveLength(1);
  expect(historyLength).toBeLessThan(320);
});
