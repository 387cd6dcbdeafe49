const NAMESPACE = 'no.nav.person.pdl.leesah';

export const AVRO_DATE_TYPE = { type: 'int', logicalType: 'date' };

export const optionalAvroField = (name: string, type: unknown = 'string'): object => ({
  name,
  type: ['null', type],
  default: null,
});

export const requiredAvroField = (name: string, type: unknown = 'string'): object => ({ name, type });

export const leesahAvroRecordType = (name: string, fields: object[]): object => ({
  type: 'record',
  name: `${NAMESPACE}.${name}`,
  fields,
});

/** The seven fields that every version of Personhendelse begins with. */
export const LEESAH_COMMON_AVRO_FIELDS = [
  requiredAvroField('hendelseId'),
  requiredAvroField('personidenter', { type: 'array', items: 'string' }),
  requiredAvroField('master'),
  requiredAvroField('opprettet', { type: 'long', logicalType: 'timestamp-millis' }),
  requiredAvroField('opplysningstype'),
  requiredAvroField('endringstype', {
    type: 'enum',
    name: 'Endringstype',
    symbols: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT'],
  }),
  optionalAvroField('tidligereHendelseId'),
];

export const LEESAH_DETAIL_AVRO_FIELDS = {
  doedfoedtBarn: optionalAvroField(
    'doedfoedtBarn',
    leesahAvroRecordType('doedfoedtbarn.DoedfoedtBarn', [optionalAvroField('dato', AVRO_DATE_TYPE)]),
  ),
  doedsfall: optionalAvroField(
    'doedsfall',
    leesahAvroRecordType('doedsfall.Doedsfall', [optionalAvroField('doedsdato', AVRO_DATE_TYPE)]),
  ),
  foedsel: optionalAvroField(
    'foedsel',
    leesahAvroRecordType('foedsel.Foedsel', [
      optionalAvroField('foedselsaar', 'int'),
      optionalAvroField('foedselsdato', AVRO_DATE_TYPE),
      optionalAvroField('foedeland'),
      optionalAvroField('foedested'),
      optionalAvroField('foedekommune'),
    ]),
  ),
  foedselsdato: optionalAvroField(
    'foedselsdato',
    leesahAvroRecordType('foedselsdato.Foedselsdato', [
      optionalAvroField('foedselsaar', 'int'),
      optionalAvroField('foedselsdato', AVRO_DATE_TYPE),
    ]),
  ),
  familierelasjon: optionalAvroField(
    'familierelasjon',
    leesahAvroRecordType('familierelasjon.Familierelasjon', [
      requiredAvroField('relatertPersonsIdent'),
      requiredAvroField('relatertPersonsRolle'),
      optionalAvroField('minRolleForPerson'),
    ]),
  ),
};

export const PARENT_CHILD_AVRO_FIELDS = [
  optionalAvroField('relatertPersonsIdent'),
  requiredAvroField('relatertPersonsRolle'),
  optionalAvroField('minRolleForPerson'),
];

/** VTP has no schema registry. It writes every record with this schema, under an id that means nothing. */
export const VTP_AVRO_SCHEMA = JSON.stringify(
  leesahAvroRecordType('Personhendelse', [
    ...LEESAH_COMMON_AVRO_FIELDS,
    ...Object.values(LEESAH_DETAIL_AVRO_FIELDS),
    optionalAvroField(
      'forelderBarnRelasjon',
      leesahAvroRecordType('forelderbarnrelasjon.ForelderBarnRelasjon', PARENT_CHILD_AVRO_FIELDS),
    ),
  ]),
);
