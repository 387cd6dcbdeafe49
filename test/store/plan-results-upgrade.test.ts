import { readFileSync } from 'node:fs';
import { findEventsChangedAfterPlanRan } from '../../src/store/abonnent/bulk';
import { findHendelser } from '../../src/store/abonnent/queries';
import { createDatabase } from '../support/database';
import { sharedStack } from '../support/stack';

test("0.3.0's plans know a later change, and its timelines tell which ids FP-Sak ignored", async () => {
  const { db } = await createDatabase(sharedStack().postgres);
  try {
    await db.sql(readFileSync('test/fixtures/0.3.0/database.sql', 'utf8'));
    await db.sql(`SET search_path = public;
      INSERT INTO inngaaende_hendelse (hendelse_id, type, endringstype, opprettet, kafka_offset, mottatt, bare_lenke,
        status, status_siden, utfall, neste_kjoering, person_hasher)
      SELECT id, 'DOED', 'OPPRETTET', now(), n, now(), false, 'HAANDTERT', now(), utfall, now(), '{}'
      FROM (VALUES (1, 'once', 'FORKASTET'), (2, 'twice', 'FORKASTET'), (3, 'ignored', 'SENDT'), (4, 'taken', 'SENDT')) v (n, id, utfall);
      INSERT INTO hendelse_tidslinje (hendelse_id, hva, utfall, tekst, tidspunkt) SELECT *, now() FROM (VALUES
        ('once', 'GJENOPPTATT', NULL, ''), ('once', 'HAANDTERT', 'FORKASTET', ''),
        ('twice', 'HAANDTERT', 'FORKASTET', ''), ('twice', 'GJENOPPTATT', NULL, ''), ('twice', 'HAANDTERT', 'FORKASTET', ''),
        ('ignored', 'HAANDTERT', 'SENDT', 'FP-Sak registered DØD_ignored'), ('ignored', 'HAANDTERT', 'SENDT', 'FP-Sak already had DØD_ignored'),
        ('taken', 'HAANDTERT', 'SENDT', 'FP-Sak already had DØD_taken'), ('taken', 'HAANDTERT', 'SENDT', 'FP-Sak registered DØD_taken_2')) v`);
    const route = 'POST /hendelser/forkast';
    const [{ id }] = await db.sql<{ id: string }>(
      `INSERT INTO plan (handling, utloeper, valgt, versjoner, endret, tall)
       VALUES ($1, now(), '{skipped,once,twice}', '{7,1,0}', '{twice,once}', '{}') RETURNING id`,
      [route],
    );
    await db.migrate();
    expect(await findEventsChangedAfterPlanRan(db.sql, id, [route])).toEqual(['twice']);
    expect(await findHendelser(db.sql, ['ignored', 'taken'])).toMatchObject([
      { haddeId: true },
      { haddeId: false },
    ]);
  } finally {
    await db.close();
  }
});
