import { readFileSync } from 'node:fs';
import { hendelseIdsOf } from '../../../src/domain/abonnent/hendelse';
import { reopenEvents } from '../../../src/store/abonnent/drift-transitions';
import { createDatabase } from '../../support/database';
import { MONDAY } from '../../support/hendelse';
import { sharedStack } from '../../support/stack';

const [, QUERY] = /```sql\n\s*(-- Events that 0\.3\.0 lost[^`]*)```/.exec(
  readFileSync('CHANGELOG.md', 'utf8'),
)!;

/** Chains as 0.3.0 left them: each event's kind (new, corrected, annulled or a link) and utfall. A star marks a lost one. */
const CHAINS = {
  'discarded-correction': '*O:ERSTATTET K:FORKASTET',
  'discarded-annulment': '*O:ERSTATTET X:FORKASTET',
  'annulment-not-in-pdl': '*O:ERSTATTET X:IKKE_I_PDL',
  'linked-not-in-pdl': 'O:SENDT *X:ERSTATTET O:IKKE_I_PDL',
  'second-correction': 'O:SENDT *K:ERSTATTET K:IKKE_I_PDL',
  'two-lost': '*O:ERSTATTET L:IKKE_RELEVANT *K:ERSTATTET X:FORKASTET',
  'dropped-correction': '*O:ERSTATTET K:IKKE_SENDT',
  'dropped-annulment': 'O:ERSTATTET X:IKKE_SENDT',
  'annulled-in-hold': 'O:ERSTATTET K:ERSTATTET X:ANNULLERT_FOER_SENDING',
  'past-a-discard': 'O:ERSTATTET K:FORKASTET K:SENDT',
  'without-sak': 'O:ERSTATTET K:INGEN_SAK',
  undecided: 'O:ERSTATTET K:',
};
const ENDRINGSTYPE = { O: 'OPPRETTET', K: 'KORRIGERT', X: 'ANNULLERT', L: 'OPPHOERT' };

const rows = Object.entries(CHAINS).flatMap(([name, chain]) =>
  chain.split(' ').map((event, i) => {
    const [, lost, kind, utfall] = /(\*?)(\w):(\w*)/.exec(event)!;
    return {
      id: `${name}-${i}`,
      earlier: i > 0 ? `${name}-${i - 1}` : null,
      lost,
      kind,
      utfall: utfall || null,
    };
  }),
);

test("the changelog's query finds the events that 0.3.0 lost to a successor, until drift reopens them", async () => {
  const { db } = await createDatabase(sharedStack().postgres);
  try {
    await db.sql(readFileSync('test/fixtures/0.3.0/database.sql', 'utf8'));
    await db.sql('DELETE FROM inngaaende_hendelse');
    for (const { id, earlier, kind, utfall } of rows) {
      await db.sql(
        `INSERT INTO inngaaende_hendelse (hendelse_id, tidligere_hendelse_id, endringstype, bare_lenke, status, utfall,
           type, opprettet, mottatt, status_siden, neste_kjoering, kafka_offset, payload, person_hasher)
         VALUES ($1, $2, $3, $4, $5, $6, 'DOED', $7, $7, $7, $7, 0, '{"personidenter": ["15412650015"]}', '{}')`,
        [id, earlier, ENDRINGSTYPE[kind], kind === 'L', utfall ? 'HAANDTERT' : 'MOTTATT', utfall, MONDAY],
      );
    }
    await db.migrate();
    const found = async () =>
      (await db.sql<{ hendelse_id: string }>(QUERY)).map((row) => row.hendelse_id).sort();
    const lost = rows.flatMap(({ id, lost }) => (lost ? [id] : [])).sort();
    expect(await found()).toEqual(lost);

    const reopened = await db.transaction((sql) => reopenEvents(sql, lost, MONDAY, { utfoertAv: 'Z990001' }));
    expect([hendelseIdsOf(reopened).sort(), await found()]).toEqual([lost, []]);
  } finally {
    await db.close();
  }
});
