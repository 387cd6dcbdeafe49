import type { SchemaSource } from '../../clients/schema-registry';
import { HENDELSETYPER } from '../../domain/abonnent/hendelse';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import { FinalFailure } from '../../runtime/failure';
import { AvroReader, type AvroRecord, schemaIdOf, unwrap } from '../avro';
import { NotYetReadable, type Reader } from '../source';
import type { IncomingEvent } from './personhendelse';

const DAY_MS = 86_400_000;
const MAX_REASON_LENGTH = 200;

const TYPE_BY_OPPLYSNINGSTYPE = new Map(
  HENDELSETYPER.map((type) => [EVENT_TYPE_RULES[type].leesah.opplysningstype, type]),
);

/** The person event in a Leesah record, or null when it is of a type that FP-Sak has no use for. */
export function readLeesah(avro: AvroReader, value: Buffer): IncomingEvent | null {
  const opplysningstype = unwrap(avro.readHead(value).opplysningstype);
  if (typeof opplysningstype !== 'string')
    throw new FinalFailure('INVALID_FIELD', 'opplysningstype is missing');
  const type = TYPE_BY_OPPLYSNINGSTYPE.get(opplysningstype.trim().toUpperCase());
  if (!type) return null;

  const record = avro.readWhole(value);
  const { leesah } = EVENT_TYPE_RULES[type];
  const days = unwrap((unwrap(record[leesah.record]) as AvroRecord | null | undefined)?.[leesah.dato]);
  return {
    type,
    hendelseId: unwrap(record.hendelseId),
    endringstype: unwrap(record.endringstype),
    tidligereHendelseId: unwrap(record.tidligereHendelseId),
    opprettet: unwrap(record.opprettet),
    personidenter: unwrap(record.personidenter),
    dato: typeof days === 'number' ? days * DAY_MS : days,
  };
}

/** Gives the reason instead, if the registry has no usable schema by that id. */
async function fetchReader(schemas: SchemaSource, id: number): Promise<AvroReader | NotYetReadable> {
  const found = await schemas(id).catch((error: unknown) => {
    if (error instanceof FinalFailure) return new NotYetReadable(error.code, error.detail);
    throw error;
  });
  if (found instanceof NotYetReadable) return found;
  try {
    return AvroReader.from(found.schema, 'opplysningstype', found.references);
  } catch (error) {
    // As JSON text, since PostgreSQL refuses some characters that a schema may hold.
    const reason = JSON.stringify((error as Error).message.slice(0, MAX_REASON_LENGTH));
    return new NotYetReadable('SCHEMA_UNUSABLE', `schema ${id}: ${reason}`);
  }
}

/** PDL's topic of person events. */
export function leesahReader(schemas: SchemaSource): Reader<IncomingEvent> {
  const bySchema = new Map<number | undefined, AvroReader | NotYetReadable>();
  const read: Reader<IncomingEvent> = ({ value }) => {
    const avro = bySchema.get(schemaIdOf(value));
    if (!avro) throw new FinalFailure('AVRO_UNREADABLE', "it lacks Confluent's five-byte header");
    if (avro instanceof NotYetReadable) throw avro;
    return readLeesah(avro, value);
  };
  // A schema never changes under its id, but a missing one may be registered later and is asked for again.
  read.prepare = async (records) => {
    for (const id of new Set(records.map(({ value }) => schemaIdOf(value)))) {
      if (id === undefined || bySchema.get(id) instanceof AvroReader) continue;
      bySchema.set(id, await fetchReader(schemas, id));
    }
  };
  return read;
}
