import { devPlace } from '../support/dev';
import { daysAgo } from '../support/personhendelser';

let place: Awaited<ReturnType<typeof devPlace>>;
beforeEach(async () => void (place = await devPlace()));
afterEach(() => place.remove());

test('a story that must wait for opening hours is not given its ending', async () => {
  const closed = [daysAgo(1), daysAgo(0), daysAgo(-1)].map((day) => day.slice(5)).join(',');
  const run = await place.start([], { FLOWS: 'abonnent', AAPNINGSTID: '06:30-23:30', STENGTE_DAGER: closed });
  expect(run.output.match(/This story has not ended yet/g)).toHaveLength(2);
  expect(run.output).not.toContain('now knows of the birth');
});

test('a paused flow tells no story', async () => {
  const run = await place.start([], { START_PAUSED: 'true' });
  expect(run.output).toContain('abonnent is paused, so its stories are left out');
  expect(run.output).not.toMatch(/^\d\. /m);
});
