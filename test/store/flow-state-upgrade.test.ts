import { readFileSync } from 'node:fs';
import { createDatabase } from '../support/database';
import { flowIn } from '../support/flow-state';
import { sharedStack } from '../support/stack';

const EPOCH = new Date(0);
const at = (time: string) => new Date(`2026-03-02T${time}Z`);

/** Gives the flows in the database of a release, as the SQL leaves it, once it is migrated. */
async function upgraded(release: string, changes = '') {
  const { db } = await createDatabase(sharedStack().postgres);
  opened.push(db);
  await db.sql(readFileSync(`test/fixtures/${release}/database.sql`, 'utf8'));
  await db.sql(changes);
  await db.migrate();
  return { abonnent: flowIn(db, 'abonnent'), arbeidsflyt: flowIn(db, 'arbeidsflyt') };
}
const opened: { close(): Promise<void> }[] = [];
afterAll(() => Promise.all(opened.map((db) => db.close())));

test('0.1.0 keeps its pauses, with or without a trace of who set them, and each consumer group', async () => {
  const { abonnent, arbeidsflyt } = await upgraded(
    '0.1.0',
    `INSERT INTO kafka_gruppe VALUES ('a-abonnent', '2026-03-02 07:00Z'), ('b-abonnent', '2026-03-02 08:00Z')`,
  );
  expect(await abonnent.state()).toEqual({
    flyt: 'abonnent',
    mode: 'LIVE',
    pauses: [{ cause: 'DRIFT', since: null, pausedBy: null, reason: null }],
    watermarks: {
      unknownUntil: EPOCH,
      firstStart: at('07:00'),
      'firstStartInGroup:a-abonnent': at('07:00'),
      'firstStartInGroup:b-abonnent': at('08:00'),
    },
  });
  expect((await arbeidsflyt.state()).watermarks).toEqual({
    unknownUntil: at('08:00'),
    firstWrite: expect.any(Date),
  });
  expect((await abonnent.apply({ kind: 'continue', newestSeen: null, recordsToReread: 0 })).pauses).toEqual(
    [],
  );
});

test('0.2.0 keeps a shadow, and a flow that awaits its take-over', async () => {
  const { abonnent, arbeidsflyt } = await upgraded(
    '0.2.0',
    `UPDATE flyt SET etter_skygge = true WHERE navn = 'abonnent';
     UPDATE flyt SET skygge = true, pauset = false, har_skrevet = false WHERE navn = 'arbeidsflyt'`,
  );
  expect(await abonnent.state()).toMatchObject({
    mode: 'AWAITING_TAKE_OVER',
    pauses: [{ cause: 'SHADOW', pausedBy: 'SHADOW', since: new Date('2026-12-31T22:28:02.900Z') }],
  });
  await expect(abonnent.continue()).rejects.toThrow('import --apply');
  expect(await arbeidsflyt.state()).toEqual({
    flyt: 'arbeidsflyt',
    mode: 'SHADOW',
    pauses: [],
    watermarks: { unknownUntil: EPOCH, firstStart: EPOCH, 'firstStartInGroup:passes-arbeidsflyt': EPOCH },
  });
});

test("0.3.0 gets back a restore's pause that a later pause replaced, and goes on adding søknader", async () => {
  const { abonnent, arbeidsflyt } = await upgraded(
    '0.3.0',
    `UPDATE flyt SET pause_av = 'Z990001', pause_siden = '2026-03-02 10:00Z', pause_begrunnelse = 'Not before 14:00';
     UPDATE flyt SET etter_tilbakespoling = true, spolt_tilbake = '2026-03-02 09:00Z' WHERE navn = 'abonnent';
     UPDATE oppsett SET verdi = '2026-03-02T11:00:00.000Z' WHERE navn = 'FOERSTE_START_MED_BEHANDLING'`,
  );
  expect(await abonnent.state()).toMatchObject({
    pauses: [
      { cause: 'RESTORE', since: at('09:00') },
      { cause: 'DRIFT', since: at('10:00'), pausedBy: 'Z990001', reason: 'Not before 14:00' },
    ],
    watermarks: { restored: at('09:00') },
  });
  await arbeidsflyt.start({ group: 'passes-arbeidsflyt' });
  await arbeidsflyt.pause();
  expect((await arbeidsflyt.apply({ kind: 'continue', recordsToReread: 0 }, at('12:00'))).watermarks).toEqual(
    {
      unknownUntil: at('12:00'),
      firstStart: EPOCH,
      'firstStartInGroup:passes-arbeidsflyt': EPOCH,
      firstStartWithSoknader: at('11:00'),
      firstWrite: expect.any(Date),
    },
  );
});
