import { readFileSync } from 'node:fs';
import { createDatabase } from '../support/database';
import { sharedStack } from '../support/stack';

test("0.3.0's timelines tell which waits were for PDL, and its list of types is deleted", async () => {
  const { db } = await createDatabase(sharedStack().postgres);
  try {
    await db.sql(readFileSync('test/fixtures/0.3.0/database.sql', 'utf8'));
    await db.sql(`SET search_path = public;
      INSERT INTO oppsett VALUES ('TYPE_DOED', 'DOED') ON CONFLICT DO NOTHING;
      INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, tekst, utfoert_av)
      SELECT (SELECT min(hendelse_id) FROM inngaaende_hendelse), now(), *, 'this test' FROM (VALUES
        ('VENTER', 'PDL shows no death. Next try 2026-03-02T13:00'), ('VENTER', 'The flow is paused'),
        ('SENDT_TIL_SORTERING', 'PDL never showed its date')) line`);
    await db.migrate();
    expect(
      await db.sql("SELECT venter_paa FROM hendelse_tidslinje WHERE utfoert_av = 'this test' ORDER BY id"),
    ).toEqual([{ venter_paa: 'PDL' }, { venter_paa: null }, { venter_paa: null }]);
    const names = (await db.sql<{ navn: string }>('SELECT navn FROM oppsett')).map(({ navn }) => navn);
    expect(names.filter((name) => name !== 'IDENT_HASH_KEY')).toEqual(['DATABASE_ID']);
  } finally {
    await db.close();
  }
});
