import fc from 'fast-check';
import { parseJournalpostHendelse } from '../../../src/ingest/arbeidsflyt/journalpost-hendelse';
import { parseJsonBytes } from '../../../src/ingest/json';
import {
  parseFlatOppgaveHendelse,
  parseNestedOppgaveHendelse,
} from '../../../src/ingest/arbeidsflyt/oppgave-hendelse';
import { MAX_MESSAGE_BYTES, decodeKafkaBatch, assignReadersToTopics } from '../../../src/ingest/source';
import { NonRetryableFailure } from '../../../src/runtime/failure';
import { seeded } from '../../support/property';

const clean = {
  journalpostId: 'BID-30000001',
  fnr: '15812650189',
  tema: 'BID',
  status: 'MOTTATT',
  enhet: '4806',
};
const read = (text: string) => parseJournalpostHendelse(parseJsonBytes(Buffer.from(text)));
const fakta = (fields: object) => read(JSON.stringify({ ...clean, ...fields })).melding.fakta;

test.each([
  ['a BOM and line ends', `\uFEFF${JSON.stringify(clean, null, 2).replaceAll('\n', '\r\n')}\r\n`],
  [
    'unknown fields, however deep',
    JSON.stringify(clean).replace('{', `{"nytt":${'['.repeat(100_000)}${']'.repeat(100_000)},`),
  ],
  [
    'blanks and nulls',
    JSON.stringify({
      ...clean,
      aktorId: '',
      fagomrade: ' ',
      journalstatus: '',
      sporing: null,
      sakstilknytninger: null,
    }),
  ],
  [
    'letter case, spaces and a number',
    JSON.stringify({
      ...clean,
      journalpostId: ' bid-30000001',
      tema: 'bid ',
      status: 'mottatt',
      enhet: 4806,
    }),
  ],
  [
    'the old names',
    JSON.stringify({ ...clean, tema: undefined, status: undefined, fagomrade: 'BID', journalstatus: 'M' }),
  ],
  ['MOTTAKSREGISTRERT', JSON.stringify({ ...clean, status: 'MOTTAKSREGISTRERT' })],
])('%s give the same as a clean message', (_, text) => {
  expect(read(text)).toEqual(read(JSON.stringify(clean)));
});

test('fagomrade wins over tema, and status over journalstatus', () => {
  expect(fakta({ fagomrade: 'FAR', journalstatus: 'J' })).toMatchObject({ tema: 'FAR', status: 'MOTTATT' });
});

test('an unknown code is no status, and an unknown name is refused', () => {
  expect(fakta({ status: null, journalstatus: 'ZZ' }).status).toBeUndefined();
  expect(() => fakta({ status: 'NOE_NYTT' })).toThrow('INVALID_FIELD: status is not a known one');
});

test.each([
  ['c-1', 'c-1'],
  ['sak-15812650189', undefined],
  ['Test Testesen', undefined],
])('the correlation id %j is logged as %j', (correlationId, logged) => {
  expect(
    read(JSON.stringify({ journalpostId: 'BID-1', sporing: { correlationId } })).melding.sporing
      ?.correlationId,
  ).toBe(logged);
});

const SENT = new Date('2026-03-02T12:00:00Z');

test.each([
  [[2026, 3, 2, 9, 15], '2026-03-02T08:15:00Z'],
  [[2026, 7, 2, 9, 15, 7, 120_000_000], '2026-07-02T07:15:07.120Z'],
  ['2026-03-02T09:15:07', '2026-03-02T08:15:07Z'],
  ['2026-03-02T09:15:07Z', '2026-03-02T09:15:07Z'],
  [[2026, 13, 2, 9, 15], SENT.toISOString()],
  [null, SENT.toISOString()],
])('a nested event with the time %j is from %s', (tidspunkt, time) => {
  const event = {
    hendelse: { hendelsestype: 'OPPGAVE_OPPRETTET', tidspunkt },
    oppgave: {
      oppgaveId: 7,
      versjon: 1,
      tilordning: { enhetsnr: '4806', navIdent: null },
      kategorisering: { tema: 'BID', oppgavetype: 'JFR' },
      bruker: { ident: '15812650189', identType: 'FOLKEREGISTERIDENT' },
    },
  };
  const sett = {
    versjon: 1,
    at: Date.parse(time),
    by: 'unknown',
    enhet: '4806',
    assignee: 'none',
    fnr: '15812650189',
    type: 'JFR',
  };
  expect(parseNestedOppgaveHendelse(event, SENT)).toEqual({
    id: null,
    bidrag: true,
    version: { id: 7, versjon: 1 },
    melding: { kind: 'oppgave', oppgaveId: 7, opprettet: true, varJfr: true, sett },
  });
  const bare = { oppgaveId: 7, kategorisering: null, tilordning: null, bruker: null };
  expect(parseNestedOppgaveHendelse({ ...event, oppgave: bare }, SENT)).toMatchObject({ bidrag: false });
});

test.each([{ aktoerId: '9915812650189' }, { ident: { identType: 'AKTOERID', verdi: '9915812650189' } }])(
  'a flat event with %j shows its person, enhet and time',
  (person) => {
    const event = {
      id: 7,
      versjon: 2,
      tildeltEnhetsnr: '4806',
      endretTidspunkt: '2026-03-02T09:15:07+01:00',
      ...person,
    };
    expect(parseFlatOppgaveHendelse(event, false, SENT)!.melding.sett).toMatchObject({
      at: Date.parse('2026-03-02T08:15:07Z'),
      enhet: '4806',
      person: '9915812650189',
    });
  },
);

test.each([
  ['Z990001', 'person'],
  [' z990001 ', 'person'],
  ['bidrag-arbeidsflyt', 'application'],
  [null, 'unknown'],
  [{}, 'unknown'],
])('an event that names %j was made by: %s', (name, by) => {
  const nested = { hendelse: {}, utfortAv: { navIdent: name }, oppgave: { oppgaveId: 7, versjon: 2 } };
  const events = [
    parseNestedOppgaveHendelse(nested, SENT),
    parseFlatOppgaveHendelse({ id: 7, versjon: 2, endretAv: name }, false, SENT),
  ];
  expect(events.map((event) => event!.melding.sett!.by)).toEqual([by, by]);
});

test('a message over the limit is parked unread', async () => {
  const record = {
    topic: 't',
    partition: 0,
    offset: 0,
    timestamp: new Date(0),
    value: Buffer.alloc(MAX_MESSAGE_BYTES + 1),
  };
  const reader = jest.fn();
  const { rejections } = await decodeKafkaBatch(
    assignReadersToTopics({ TOPIC_T: 't' }, { TOPIC_T: reader }),
    [record],
  );
  expect([rejections, reader.mock.calls]).toEqual([
    [{ record, aarsak: 'TOO_LARGE: over 1048576 bytes', retry: false }],
    [],
  ]);
});

test('any input is read into something that PostgreSQL can store, or is refused for good', () => {
  const anything = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.string({ unit: fc.constantFrom('\0', '\ud800', '1', 'B', ' ') }),
  );
  const names = [
    'id',
    'journalpostId',
    'fnr',
    'aktorId',
    'tema',
    'status',
    'enhet',
    'behandlingstema',
    'tittel',
    'dokumentDato',
    'sakstilknytninger',
    'sporing',
    'oppgave',
    'hendelse',
    'versjon',
    'opprettetTidspunkt',
    'tildeltEnhetsnr',
    'ident',
  ];
  const good = {
    ...clean,
    id: 7,
    versjon: 1,
    status: 'JOURNALFØRT',
    hendelseType: 'JOURNALFORING',
    sakstilknytninger: ['1'],
    hendelse: {},
    oppgave: { oppgaveId: 7 },
  };
  const damaged = fc
    .dictionary(fc.constantFrom(...names), anything, { maxKeys: 2 })
    .map((fields) => JSON.stringify({ ...good, ...fields }));
  const readers = [
    parseJournalpostHendelse,
    (json: unknown) => parseNestedOppgaveHendelse(json, SENT),
    (json: unknown) => parseFlatOppgaveHendelse(json, true, SENT),
  ];
  const outcomes = new Set<string>();
  fc.assert(
    fc.property(
      fc.oneof(damaged, fc.json(), fc.uint8Array()),
      fc.constantFrom(...readers),
      (input, reader) => {
        try {
          expect(JSON.stringify(reader(parseJsonBytes(Buffer.from(input as string))))).not.toMatch(
            /\\u(0000|d[89a-f])/,
          );
          outcomes.add('read');
        } catch (error) {
          if (!(error instanceof NonRetryableFailure)) throw error;
          outcomes.add(error.code);
        }
      },
    ),
    seeded(8000),
  );
  expect([...outcomes].sort()).toEqual(['INVALID_FIELD', 'JSON_UNREADABLE', 'read']);
});
