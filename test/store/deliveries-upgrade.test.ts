import { readFileSync } from 'node:fs';
import { fpSakDeliveryBodyFor } from '../../src/domain/abonnent/fpsak-body';
import { aktoerIderConfirmedByFpSak } from '../../src/domain/abonnent/deliveries';
import { hasEverDeliveredToFpSak } from '../../src/store/abonnent/figures';
import { loadEventSituation } from '../../src/store/abonnent/situation';
import type { Database } from '../../src/store/database';
import { createDatabase } from '../support/database';
import { sharedStack } from '../support/stack';

const [MOR, FAR] = ['9910859050064', '9915412650015'];
const RESTORED = '2026-03-03T00:00Z';
const [SORTED, NO_REPLY] = ['FP-Sak has a sak for 1 of 2 aktører', 'FPSAK_UNREACHABLE'];
const body = (id: string, ...foreldre: string[]) => ({
  '@type': 'FØDSEL',
  id: `FØDSEL_${id}`,
  endringstype: 'OPPRETTET',
  aktørIdForeldre: foreldre.map((aktørId) => ({ aktørId })),
  fødselsdato: '2026-01-15',
});
const sent = { utfall: 'SENDT', mulig_sendt: true, egen_sending: true, meldt_til: [MOR], aktoer_ider: [MOR] };
const imported = { mulig_sendt: true, meldt_til: [MOR], aktoer_ider: [MOR], importert: '2026-03-02T12:00Z' };

interface Case {
  /** As 0.2.0 left the row. */
  row: object;
  said?: string[];
  saidAt?: string;
  /** Each delivery's number, sender and answer. */
  becomes: string[];
  told: string[];
  utfall?: string;
  hadNoSak?: boolean;
}

const CASES: Record<string, Case> = {
  'late-father_2': {
    row: {
      ...sent,
      sendes_igjen: 'BARE_NYE',
      levering: 2,
      meldt_til: [MOR, FAR],
      registrert_for: [MOR, FAR],
      leveranser: [body('late-father_2', MOR), body('late-father_2_2', FAR)],
    },
    said: [
      'FP-Sak registered FØDSEL_late-father_2, for 1',
      'FP-Sak registered FØDSEL_late-father_2_2, for 1',
    ],
    becomes: ['1 OSS REGISTRERT', '2 OSS REGISTRERT'],
    told: [MOR, FAR],
  },
  ignored: {
    row: {
      ...sent,
      sendes_igjen: 'SAMME_ID',
      registrert_for: [MOR],
      leveranser: [body('ignored', MOR), body('ignored', MOR, FAR)],
    },
    said: ['FP-Sak registered FØDSEL_ignored, for 1', 'FP-Sak already had FØDSEL_ignored'],
    becomes: ['1 OSS REGISTRERT', '1 OSS HADDE_ID'],
    told: [MOR],
  },
  'lost-reply': {
    row: { ...sent, registrert_for: [MOR], leveranser: [body('lost-reply', MOR)] },
    said: [SORTED, NO_REPLY, 'FP-Sak already had FØDSEL_lost-reply'],
    becomes: ['1 OSS HADDE_ID'],
    told: [MOR],
  },
  // Such as fp-mottak, or this service before a restore that was not the last.
  'another-came-first': {
    row: { ...sent, registrert_for: [MOR, FAR], leveranser: [body('another-came-first', MOR, FAR)] },
    said: [NO_REPLY, SORTED, 'FP-Sak already had FØDSEL_another-came-first'],
    becomes: ['1 OSS HADDE_ID'],
    told: [],
  },
  'maybe-theirs-then-ours': {
    row: {
      ...imported,
      ...sent,
      importert_som: 'MULIG_SENDT',
      meldt_til: [MOR, FAR],
      registrert_for: [MOR, FAR],
      leveranser: [body('maybe-theirs-then-ours', MOR, FAR)],
    },
    said: [SORTED, 'FP-Sak already had FØDSEL_maybe-theirs-then-ours'],
    becomes: ['1 FP_MOTTAK null', '1 OSS HADDE_ID'],
    told: [],
  },
  restored: {
    row: { ...sent, registrert_for: [MOR, FAR], leveranser: [body('restored', MOR, FAR)] },
    said: [SORTED, NO_REPLY, 'FP-Sak already had FØDSEL_restored'],
    saidAt: '2026-03-03T01:00Z',
    becomes: ['1 OSS HADDE_ID'],
    told: [],
  },
  'sak-gone': {
    row: {
      ...sent,
      utfall: 'INGEN_SAK',
      sendes_igjen: 'BARE_NYE',
      levering: 2,
      registrert_for: [MOR],
      leveranser: [body('sak-gone', MOR)],
    },
    said: ['FP-Sak registered FØDSEL_sak-gone, for 1'],
    becomes: ['1 OSS REGISTRERT'],
    told: [MOR],
    utfall: 'SENDT',
  },
  unanswered: {
    row: { ...sent, utfall: 'FORKASTET', leveranser: [body('unanswered', MOR)] },
    becomes: ['1 OSS null'],
    told: [],
  },
  'first-release': {
    row: {
      ...sent,
      utfall: null,
      sendes_igjen: 'NY_ID',
      levering: 2,
      registrert_for: [MOR],
      leveranser: [body('first-release_2', MOR)],
    },
    becomes: ['1 OSS REGISTRERT', '2 OSS null'],
    told: [MOR],
  },
  erased: { row: { ...sent, payload: null }, becomes: ['1 OSS REGISTRERT'], told: [MOR] },
  guessed: {
    row: { ...sent, egen_sending: false, utfall: 'VILLE_SENDT' },
    becomes: ['1 SKYGGE null'],
    told: [],
  },
  theirs: {
    row: { ...imported, utfall: 'SENDT', importert_som: 'SENDT' },
    becomes: ['1 FP_MOTTAK REGISTRERT'],
    told: [MOR],
  },
  'maybe-theirs': {
    row: { ...imported, importert_som: 'MULIG_SENDT' },
    becomes: ['1 FP_MOTTAK null'],
    told: [],
  },
  'no-sak': {
    row: { utfall: 'IKKE_SENDT', importert_som: 'USENDT' },
    said: ['Imported from fp-mottak: it ended it without sending, as a rule because there was no sak'],
    becomes: [],
    told: [],
    hadNoSak: true,
  },
  'no-row': {
    row: { utfall: 'IKKE_SENDT', importert_som: 'MANGLER 123' },
    becomes: [],
    told: [],
    hadNoSak: true,
  },
  dropped: {
    row: { utfall: 'IKKE_SENDT', importert_som: 'USENDT' },
    said: ['Imported from fp-mottak: it ended it without sending'],
    becomes: [],
    told: [],
  },
};

async function open(release: string) {
  const { db } = await createDatabase(sharedStack().postgres);
  await db.sql(readFileSync(`test/fixtures/${release}/database.sql`, 'utf8'));
  return db;
}

describe('what 0.2.0 knew of FP-Sak', () => {
  let db: Database;
  beforeAll(async () => {
    db = await open('0.2.0');
    await db.sql('UPDATE flyt SET spolt_tilbake = $1', [RESTORED]);
    for (const [id, { row, said = [], saidAt = '2026-03-02T10:00Z' }] of Object.entries(CASES)) {
      const status = row['utfall'] ? 'HAANDTERT' : 'MOTTATT';
      const unsent = {
        utfall: null,
        mulig_sendt: false,
        egen_sending: false,
        meldt_til: [],
        registrert_for: null,
        leveranser: null,
      };
      await db.sql(
        `INSERT INTO inngaaende_hendelse SELECT (jsonb_populate_record(h, $1)).* FROM inngaaende_hendelse h
         WHERE type = 'FOEDSEL' AND kafka_offset = 0 ORDER BY length(hendelse_id) DESC LIMIT 1`,
        [JSON.stringify({ ...unsent, hendelse_id: id, status, ...row })],
      );
      for (const tekst of said) {
        const [hva, utfall] =
          { [SORTED]: ['GROVSORTERT'], [NO_REPLY]: ['FEILET'] }[tekst] ??
          (tekst.startsWith('FP-Sak') ? ['HAANDTERT', 'SENDT'] : ['IMPORTERT', row['utfall']]);
        const insert =
          'INSERT INTO hendelse_tidslinje (hendelse_id, tidspunkt, hva, utfall, tekst) VALUES ($1, $2, $3, $4, $5)';
        await db.sql(insert, [id, saidAt, hva, utfall, tekst]);
      }
    }
    await db.migrate();
  });
  afterAll(() => db.close());

  test.each(Object.entries(CASES))(
    '%s',
    async (id, { row, becomes, told, utfall = row['utfall'] ?? null, hadNoSak = false }) => {
      const { hendelse } = (await loadEventSituation(db.sql, id))!;
      expect(hendelse).toMatchObject({ utfall, hadNoSak });
      expect(
        hendelse.deliveries.map(({ nummer, avsender, svar }) => `${nummer} ${avsender} ${svar}`),
      ).toEqual(becomes);
      expect([...new Set(aktoerIderConfirmedByFpSak(hendelse))].sort()).toEqual(told);
      const bodies = hendelse.deliveries.map((levering) => fpSakDeliveryBodyFor(hendelse, levering));
      expect(bodies).toEqual(expect.arrayContaining(row['leveranser'] ?? []));
    },
  );
});

test.each(['0.1.0', '0.2.0'])(
  'each event that %s may have sent has a delivery, and no other has',
  async (release) => {
    const db = await open(release);
    try {
      const before = await db.sql<{ id: string }>(
        'SELECT hendelse_id AS id FROM inngaaende_hendelse WHERE mulig_sendt ORDER BY 1',
      );
      await db.migrate();
      expect(await db.sql('SELECT hendelse_id AS id FROM hendelse_levering ORDER BY 1')).toEqual(before);
      expect(await hasEverDeliveredToFpSak(db.sql)).toBe(true);
    } finally {
      await db.close();
    }
  },
);
