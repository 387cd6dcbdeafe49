import type { AvroSchemaLookup } from '../../clients/schema-registry';
import { HENDELSETYPER } from '../../domain/abonnent/hendelse';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import { NonRetryableFailure } from '../../runtime/failure';
import { AvroReader, type AvroRecord, avroSchemaIdOf, unwrapAvroUnion } from '../avro';
import { RecordNotYetReadable, type KafkaRecordReader } from '../source';
import type { UnvalidatedPersonhendelse } from './personhendelse';

const DAY_MS = 86_400_000;
const MAX_REASON_LENGTH = 200;

const TYPE_BY_OPPLYSNINGSTYPE = new Map(
  HENDELSETYPER.map((type) => [EVENT_TYPE_RULES[type].leesah.opplysningstype, type]),
);

/** The person event in a Leesah record, or null when it is of a type that FP-Sak has no use for. */
export function decodeLeesahRecord(avro: AvroReader, value: Buffer): UnvalidatedPersonhendelse | null {
  const opplysningstype = unwrapAvroUnion(avro.readHead(value).opplysningstype);
  if (typeof opplysningstype !== 'string')
    throw new NonRetryableFailure('INVALID_FIELD', 'opplysningstype is missing');
  const type = TYPE_BY_OPPLYSNINGSTYPE.get(opplysningstype.trim().toUpperCase());
  if (!type) return null;

  const record = avro.readWhole(value);
  const { leesah } = EVENT_TYPE_RULES[type];
  const days = unwrapAvroUnion(
    (unwrapAvroUnion(record[leesah.record]) as AvroRecord | null | undefined)?.[leesah.dato],
  );
  return {
    type,
    hendelseId: unwrapAvroUnion(record.hendelseId),
    endringstype: unwrapAvroUnion(record.endringstype),
    tidligereHendelseId: unwrapAvroUnion(record.tidligereHendelseId),
    opprettet: unwrapAvroUnion(record.opprettet),
    personidenter: unwrapAvroUnion(record.personidenter),
    dato: typeof days === 'number' ? days * DAY_MS : days,
  };
}

/** Gives the reason instead, if the registry has no usable schema by that id. */
async function fetchReader(
  schemas: AvroSchemaLookup,
  id: number,
): Promise<AvroReader | RecordNotYetReadable> {
  const found = await schemas(id).catch((error: unknown) => {
    if (error instanceof NonRetryableFailure) return new RecordNotYetReadable(error.code, error.detail);
    throw error;
  });
  if (found instanceof RecordNotYetReadable) return found;
  try {
    return AvroReader.from(found.schema, 'opplysningstype', found.references);
  } catch (error) {
    // As JSON text, since PostgreSQL refuses some characters that a schema may hold.
    const reason = JSON.stringify((error as Error).message.slice(0, MAX_REASON_LENGTH));
    return new RecordNotYetReadable('SCHEMA_UNUSABLE', `schema ${id}: ${reason}`);
  }
}

/** PDL's topic of person events. */
export function leesahReader(schemas: AvroSchemaLookup): KafkaRecordReader<UnvalidatedPersonhendelse> {
  const bySchema = new Map<number | undefined, AvroReader | RecordNotYetReadable>();
  const read: KafkaRecordReader<UnvalidatedPersonhendelse> = ({ value }) => {
    const avro = bySchema.get(avroSchemaIdOf(value));
    if (!avro) throw new NonRetryableFailure('AVRO_UNREADABLE', "it lacks Confluent's five-byte header");
    if (avro instanceof RecordNotYetReadable) throw avro;
    return decodeLeesahRecord(avro, value);
  };
  // A schema never changes under its id, but a missing one may be registered later and is asked for again.
  read.prepare = async (records) => {
    for (const id of new Set(records.map(({ value }) => avroSchemaIdOf(value)))) {
      if (id === undefined || bySchema.get(id) instanceof AvroReader) continue;
      bySchema.set(id, await fetchReader(schemas, id));
    }
  };
  return read;
}
