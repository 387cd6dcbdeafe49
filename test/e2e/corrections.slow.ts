import { addMilliseconds } from '../../src/domain/abonnent/waiting';
import { Database } from '../../src/store/database';
import { createDatabase } from '../support/database';
import { HOUR } from '../support/hendelse';
import { change, death } from '../support/personhendelser';
import { sharedStack } from '../support/stack';
import { startSteps } from '../support/steps';
import { until } from '../support/until';

const DATE = '2026-01-15';

/** The rows that PostgreSQL reads for each correction, when they all fall due at once and the steps run until all have ended. */
async function rowsPerCorrection(count: number, linkedTo: 'first' | 'last', harSak: boolean) {
  const database = createDatabase(sharedStack().postgres);
  const steps = await startSteps(database);
  try {
    const { event, person } = death(steps.sim, DATE);
    person.harSak = harSak;
    const events = [event];
    while (events.length <= count)
      events.push(change(events.at(linkedTo === 'first' ? 0 : -1)!, 'KORRIGERT', DATE));
    for (const one of events) await steps.receive(one);
    await steps.sql('ANALYZE');
    steps.time.now = addMilliseconds(steps.time.now, HOUR);

    // Each takes its first step before any takes its second, as in a backlog. So all but one must wait.
    const withTurn: string[] = [];
    for (const { hendelseId } of events)
      if (!(await steps.run(hendelseId, ['vurder']))) withTurn.push(hendelseId);
    for (steps.woken.push(...withTurn); steps.woken.length > 0;) await steps.run(steps.woken.shift()!);
    expect(await steps.sql('SELECT FROM inngaaende_hendelse WHERE utfall IS NULL')).toEqual([]);
  } finally {
    await steps.stop();
  }

  // A connection reports what it has read when it ends.
  const db = new Database(await database);
  const others =
    'SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()';
  await until(async () => (await db.sql(others)).length === 0);
  const [{ rows }] = await db.sql<{ rows: number }>(
    'SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0))::bigint AS rows FROM pg_stat_user_tables',
  );
  await db.close();
  return Math.round(rows / count);
}

test.each([
  ['each of the one before', 'last', true],
  ['all of the first event', 'first', true],
  ['all of the first event, for a person without a sak', 'first', false],
] as const)(
  '1,000 corrections, %s, read no more rows each than 250 do',
  async (name, linkedTo, harSak) => {
    const [few, many] = [
      await rowsPerCorrection(250, linkedTo, harSak),
      await rowsPerCorrection(1000, linkedTo, harSak),
    ];
    process.stderr.write(`Rows for a correction, ${name}: ${few} among 250, and ${many} among 1,000\n`);
    expect(many).toBeLessThanOrEqual(few * 1.1);
  },
  300_000,
);
