import { type Schema, Type } from 'avsc';
import fc from 'fast-check';
import { decodeLeesahRecord } from '../../../src/ingest/abonnent/leesah';
import { toPersonhendelse } from '../../../src/ingest/abonnent/personhendelse';
import { VTP_AVRO_SCHEMA } from '../../../src/ingest/abonnent/vtp-schema';
import { AvroReader } from '../../../src/ingest/avro';
import { prefixAvroSchemaId } from '../../../src/local/simulator/leesah';
import { LEESAH_AVRO_SCHEMA } from '../../../src/local/simulator/leesah-schema';
import { NonRetryableFailure } from '../../../src/runtime/failure';
import { seeded } from '../../support/property';

function readPersonhendelse(avro: AvroReader, value: Buffer) {
  const incoming = decodeLeesahRecord(avro, value);
  return incoming && toPersonhendelse(incoming);
}

const record = {
  hendelseId: '00000000-0000-4000-8000-000000000001',
  personidenter: ['15812650189'],
  master: 'FREG',
  opprettet: 1_768_474_800_123,
  opplysningstype: 'DOEDSFALL_V1',
  endringstype: 'OPPRETTET',
  doedsfall: { doedsdato: 20_468 },
};
const expected = {
  hendelseId: record.hendelseId,
  type: 'DOED',
  endringstype: 'OPPRETTET',
  tidligereHendelseId: null,
  opprettet: new Date('2026-01-15T11:00:00.123Z'),
  personidenter: ['15812650189'],
  dato: '2026-01-15',
};

const encode = (schema: string, fields: object) =>
  prefixAvroSchemaId(2, Type.forSchema(JSON.parse(schema) as Schema).toBuffer({ ...record, ...fields }));
const read = (fields: object, schema = LEESAH_AVRO_SCHEMA) =>
  readPersonhendelse(AvroReader.from(schema, 'opplysningstype'), encode(schema, fields));
function changed(edit: (field: (name: string) => { type: unknown[] & { symbols: string[] } }) => void) {
  const schema = JSON.parse(LEESAH_AVRO_SCHEMA);
  edit((name) => schema.fields.find((field) => field.name === name));
  return JSON.stringify(schema);
}

test("Leesah's schema and VTP's give the same event", () => {
  expect([read({}), read({}, VTP_AVRO_SCHEMA)]).toEqual([expected, expected]);
});

test('a date before 1970 is exact', () => {
  expect(read({ doedsfall: { doedsdato: -1 } })?.dato).toBe('1969-12-31');
});

test('an annulment has no detail record, and is known by its opplysningstype', () => {
  expect(read({ endringstype: 'ANNULLERT', doedsfall: null })).toEqual({
    ...expected,
    endringstype: 'ANNULLERT',
    dato: null,
  });
});

test('spaces, letter case and a blank pointer change nothing', () => {
  const typed = {
    opplysningstype: ' doedsfall_v1 ',
    hendelseId: ` ${record.hendelseId}\n`,
    tidligereHendelseId: ' ',
  };
  expect(read(typed)).toEqual(expected);
});

test('a union that gains a record branch gives the same event', () => {
  const schema = changed((field) =>
    field('doedsfall').type.push({ type: 'record', name: 'Annet', fields: [] }),
  );
  const doedsfall = { 'no.nav.person.pdl.leesah.doedsfall.Doedsfall': record.doedsfall };
  expect(read({ doedsfall }, schema)).toEqual(expected);
});

test('a new endringstype harms only the records that use it', () => {
  const schema = changed((field) => field('endringstype').type.symbols.unshift('NY'));
  expect(read({}, schema)).toEqual(expected);
  expect(read({ endringstype: 'NY', opplysningstype: 'NAVN_V1' }, schema)).toBeNull();
  expect(() => read({ endringstype: 'NY' }, schema)).toThrow(
    'INVALID_FIELD: endringstype is not a known endringstype',
  );
});

test.each([
  [{ hendelseId: '' }, 'hendelseId must be'],
  [{ hendelseId: 'x'.repeat(89) }, 'hendelseId must be'],
  [{ opprettet: 9e15 }, 'opprettet is out of range'],
  [{ personidenter: Array(501).fill('15812650189') }, 'personidenter has more than 500 items'],
])('%#: a value that cannot be used is refused by name', (fields, cause) => {
  expect(() => read(fields)).toThrow(`INVALID_FIELD: ${cause}`);
});

test('a schema that nests without end is refused when a record does', () => {
  const schema = JSON.stringify({
    type: 'record',
    name: 'Node',
    fields: [
      { name: 'next', type: ['null', 'Node'] },
      { name: 'opplysningstype', type: 'string' },
    ],
  });
  const deep = prefixAvroSchemaId(2, Buffer.alloc(500_000, 2));
  expect(() => readPersonhendelse(AvroReader.from(schema, 'opplysningstype'), deep)).toThrow(
    'AVRO_UNREADABLE',
  );
});

test('any bytes are read, ignored or refused for good', () => {
  const reader = AvroReader.from(LEESAH_AVRO_SCHEMA, 'opplysningstype');
  const good = encode(LEESAH_AVRO_SCHEMA, {});
  const hugeLength = fc.constantFrom(
    [0xfe, 0xff, 0xff, 0xff, 0xff, 0x7f],
    [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x01],
  );
  const damage = fc.oneof(
    fc.uint8Array({ maxLength: 12 }),
    hugeLength.map((bytes) => Uint8Array.from(bytes)),
  );
  const outcomes = new Set<string>();
  fc.assert(
    fc.property(fc.integer({ min: 5, max: good.length }), fc.nat(3), damage, (at, removed, inserted) => {
      try {
        const event = readPersonhendelse(
          reader,
          Buffer.concat([good.subarray(0, at), inserted, good.subarray(at + removed)]),
        );
        expect(JSON.stringify(event)).not.toContain('\\u0000');
        outcomes.add(event ? 'read' : 'ignored');
      } catch (error) {
        if (!(error instanceof NonRetryableFailure)) throw error;
        outcomes.add(error.code);
      }
    }),
    seeded(20_000),
  );
  expect([...outcomes].sort()).toEqual([
    'AVRO_TOO_MANY_ITEMS',
    'AVRO_UNREADABLE',
    'INVALID_FIELD',
    'ignored',
    'read',
  ]);
});

test('a default that only Avro 1.12 allows plays no part in reading', () => {
  const definition = JSON.parse(LEESAH_AVRO_SCHEMA);
  const withField = (field: object) =>
    JSON.stringify({ ...definition, fields: [field, ...definition.fields] });
  const ny = { name: 'ny', type: ['null', 'boolean'] };
  const reader = AvroReader.from(withField({ ...ny, default: false }), 'opplysningstype');
  const value = encode(withField(ny), { ny: true });
  expect(readPersonhendelse(reader, value)).toEqual(expected);
});

test.each([
  ['"string"', 'it is not an Avro record'],
  ['{"type":"record","name":"A","fields":[{"name":"a","type":"Ukjent"}]}', 'undefined type name: Ukjent'],
  ['{"type":', 'JSON'],
])('the schema %s is refused with its reason', (schema, reason) => {
  expect(() => AvroReader.from(schema, 'opplysningstype')).toThrow(reason);
});
