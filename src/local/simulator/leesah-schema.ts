import {
  AVRO_DATE_TYPE,
  LEESAH_DETAIL_AVRO_FIELDS,
  LEESAH_COMMON_AVRO_FIELDS,
  optionalAvroField,
  leesahAvroRecordType,
  PARENT_CHILD_AVRO_FIELDS,
  requiredAvroField,
} from '../../ingest/abonnent/vtp-schema';

// Leesah's Personhendelse with all 27 fields. Avro defines a named type once and refers to it by name after that.

const texts = (...names: string[]): object[] => names.map((name) => optionalAvroField(name));
const dates = (...names: string[]): object[] => names.map((name) => optionalAvroField(name, AVRO_DATE_TYPE));
const named = (name: string): string => `no.nav.person.pdl.leesah.${name}`;
const adresse = (name: string, fields: object[]): object =>
  leesahAvroRecordType(`common.adresse.${name}`, fields);
const sameAdresse = (field: string, name: string): object =>
  optionalAvroField(field, named(`common.adresse.${name}`));

const navn = [requiredAvroField('fornavn'), optionalAvroField('mellomnavn'), requiredAvroField('etternavn')];
const linjer = texts('adresselinje1', 'adresselinje2', 'adresselinje3');
const gyldighet = dates('gyldigFraOgMed', 'gyldigTilOgMed');

const relatertBiPerson = {
  type: 'record',
  name: 'no.nav.person.identhendelse.v1.common.RelatertBiPerson',
  fields: [
    requiredAvroField('navn', { type: 'record', name: 'Personnavn', fields: navn }),
    ...dates('foedselsdato'),
    optionalAvroField('statsborgerskap'),
    optionalAvroField('kjoenn', { type: 'enum', name: 'KjoennType', symbols: ['MANN', 'KVINNE', 'UKJENT'] }),
  ],
};

const kontaktadresse = leesahAvroRecordType('kontaktadresse.Kontaktadresse', [
  ...gyldighet,
  requiredAvroField('type'),
  optionalAvroField('coAdressenavn'),
  optionalAvroField(
    'postboksadresse',
    adresse('Postboksadresse', [
      optionalAvroField('postbokseier'),
      requiredAvroField('postboks'),
      optionalAvroField('postnummer'),
    ]),
  ),
  optionalAvroField(
    'vegadresse',
    adresse('Vegadresse', [
      ...texts('matrikkelId', 'husnummer', 'husbokstav', 'bruksenhetsnummer', 'adressenavn'),
      ...texts('kommunenummer', 'bydelsnummer', 'tilleggsnavn', 'postnummer'),
      optionalAvroField(
        'koordinater',
        adresse(
          'Koordinater',
          ['x', 'y', 'z'].map((axis) => optionalAvroField(axis, 'float')),
        ),
      ),
    ]),
  ),
  optionalAvroField(
    'postadresseIFrittFormat',
    adresse('PostadresseIFrittFormat', [...linjer, optionalAvroField('postnummer')]),
  ),
  optionalAvroField(
    'utenlandskAdresse',
    adresse('UtenlandskAdresse', [
      ...texts('adressenavnNummer', 'bygningEtasjeLeilighet', 'postboksNummerNavn'),
      ...texts('postkode', 'bySted', 'regionDistriktOmraade'),
      requiredAvroField('landkode'),
    ]),
  ),
  optionalAvroField(
    'utenlandskAdresseIFrittFormat',
    adresse('UtenlandskAdresseIFrittFormat', [
      ...linjer,
      ...texts('postkode', 'byEllerStedsnavn'),
      requiredAvroField('landkode'),
    ]),
  ),
]);

const bostedsadresse = leesahAvroRecordType('bostedsadresse.Bostedsadresse', [
  ...dates('angittFlyttedato'),
  ...gyldighet,
  optionalAvroField('coAdressenavn'),
  sameAdresse('vegadresse', 'Vegadresse'),
  optionalAvroField(
    'matrikkeladresse',
    adresse('Matrikkeladresse', [
      ...texts('matrikkelId', 'bruksenhetsnummer', 'tilleggsnavn', 'postnummer', 'kommunenummer'),
      sameAdresse('koordinater', 'Koordinater'),
    ]),
  ),
  sameAdresse('utenlandskAdresse', 'UtenlandskAdresse'),
  optionalAvroField('ukjentBosted', adresse('UkjentBosted', texts('bostedskommune'))),
]);

const oppholdsadresse = leesahAvroRecordType('oppholdsadresse.Oppholdsadresse', [
  ...gyldighet,
  ...texts('oppholdAnnetSted', 'coAdressenavn'),
  sameAdresse('vegadresse', 'Vegadresse'),
  sameAdresse('matrikkeladresse', 'Matrikkeladresse'),
  sameAdresse('utenlandskAdresse', 'UtenlandskAdresse'),
]);

/** A field whose record is named after it, as most are. */
function detail(field: string, fields: object[], namespace = field.toLowerCase()): object {
  return optionalAvroField(
    field,
    leesahAvroRecordType(`${namespace}.${field.charAt(0).toUpperCase()}${field.slice(1)}`, fields),
  );
}

const GRADERINGER = ['STRENGT_FORTROLIG_UTLAND', 'STRENGT_FORTROLIG', 'FORTROLIG', 'UGRADERT'];

export const LEESAH_AVRO_SCHEMA = JSON.stringify(
  leesahAvroRecordType('Personhendelse', [
    ...LEESAH_COMMON_AVRO_FIELDS,
    detail('adressebeskyttelse', [
      requiredAvroField('gradering', { type: 'enum', name: 'Gradering', symbols: GRADERINGER }),
    ]),
    LEESAH_DETAIL_AVRO_FIELDS.doedfoedtBarn,
    LEESAH_DETAIL_AVRO_FIELDS.doedsfall,
    detail('falskIdentitet', [requiredAvroField('erFalsk', 'boolean')]),
    LEESAH_DETAIL_AVRO_FIELDS.foedsel,
    LEESAH_DETAIL_AVRO_FIELDS.foedselsdato,
    detail('forelderBarnRelasjon', [
      ...PARENT_CHILD_AVRO_FIELDS,
      optionalAvroField('relatertPersonUtenFolkeregisteridentifikator', relatertBiPerson),
    ]),
    LEESAH_DETAIL_AVRO_FIELDS.familierelasjon,
    detail('sivilstand', [
      requiredAvroField('type'),
      ...dates('gyldigFraOgMed'),
      optionalAvroField('relatertVedSivilstand'),
      ...dates('bekreftelsesdato'),
    ]),
    detail(
      'vergemaalEllerFremtidsfullmakt',
      [
        ...texts('type', 'embete'),
        requiredAvroField(
          'vergeEllerFullmektig',
          leesahAvroRecordType('verge.VergeEllerFullmektig', [
            optionalAvroField('navn', leesahAvroRecordType('common.Personnavn', navn)),
            ...texts('motpartsPersonident', 'omfang'),
            optionalAvroField('omfangetErInnenPersonligOmraade', 'boolean'),
          ]),
        ),
      ],
      'verge',
    ),
    detail(
      'utflyttingFraNorge',
      [...texts('tilflyttingsland', 'tilflyttingsstedIUtlandet'), ...dates('utflyttingsdato')],
      'utflytting',
    ),
    detail('InnflyttingTilNorge', texts('fraflyttingsland', 'fraflyttingsstedIUtlandet'), 'innflytting'),
    detail('Folkeregisteridentifikator', [
      requiredAvroField('identifikasjonsnummer'),
      requiredAvroField('type'),
      requiredAvroField('status'),
    ]),
    detail('navn', [
      ...navn,
      optionalAvroField('forkortetNavn'),
      optionalAvroField(
        'originaltNavn',
        leesahAvroRecordType('navn.OriginaltNavn', texts('fornavn', 'mellomnavn', 'etternavn')),
      ),
      ...dates('gyldigFraOgMed'),
    ]),
    detail('sikkerhetstiltak', [
      optionalAvroField(
        'kontaktperson',
        leesahAvroRecordType('sikkerhetstiltak.Kontaktperson', texts('personident', 'norgEnhet')),
      ),
      requiredAvroField('type'),
      requiredAvroField('beskrivelse'),
      requiredAvroField('gyldigFom', AVRO_DATE_TYPE),
      requiredAvroField('gyldigTom', AVRO_DATE_TYPE),
    ]),
    detail('statsborgerskap', [
      requiredAvroField('land'),
      ...dates('gyldigFom', 'gyldigTom', 'bekreftelsesdato'),
    ]),
    detail('telefonnummer', [...texts('landskode', 'nummer'), optionalAvroField('prioritet', 'int')]),
    optionalAvroField('kontaktadresse', kontaktadresse),
    optionalAvroField('bostedsadresse', bostedsadresse),
    optionalAvroField('oppholdsadresse', oppholdsadresse),
  ]),
);
