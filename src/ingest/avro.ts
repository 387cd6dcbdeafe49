import { type ForSchemaOptions, type Schema, type schema, Type, types } from 'avsc';
import { NonRetryableFailure } from '../runtime/failure';

/** Confluent's framing: a zero byte, then the schema's id in four bytes. */
const HEADER_BYTES = 5;
/** In all arrays and maps of one message. */
const MAX_ITEMS = 10_000;

export type AvroRecord = Record<string, unknown>;

export function avroSchemaIdOf(value: Buffer): number | undefined {
  const id = value.length >= HEADER_BYTES && value[0] === 0 ? value.readInt32BE(1) : -1;
  // The registry would not say that it lacks such an id, but that the path is wrong, which counts as an outage.
  return id >= 0 ? id : undefined;
}

interface Tap {
  readLong(): number;
  readString(): string;
}
interface Reader {
  _read(tap: Tap): unknown;
}

let itemsLeft = 0;

function readBlocks(tap: Tap, readItem: () => void): void {
  for (let count = tap.readLong(); count !== 0; count = tap.readLong()) {
    // A negative count is followed by the block's size in bytes.
    if (count < 0) tap.readLong();
    itemsLeft -= Math.abs(count);
    if (!(itemsLeft >= 0)) throw new NonRetryableFailure('AVRO_TOO_MANY_ITEMS', `over ${MAX_ITEMS}`);
    for (let i = Math.abs(count); i > 0; i--) readItem();
  }
}

// avsc believes a block's count, so six lying bytes would make it allocate and loop for ever.
class BoundedArray extends types.ArrayType {
  _read(tap: Tap): unknown[] {
    const array: unknown[] = [];
    readBlocks(tap, () => array.push((this.itemsType as unknown as Reader)._read(tap)));
    return array;
  }
}

class BoundedMap extends types.MapType {
  _read(tap: Tap): Map<string, unknown> {
    const map = new Map<string, unknown>();
    readBlocks(tap, () => map.set(tap.readString(), (this.valuesType as Reader)._read(tap)));
    return map;
  }
}

/** `references` define the named types that `definition` uses. */
function compile(definition: schema.RecordType, references: Schema[]): Type {
  const options: Partial<ForSchemaOptions> = {
    registry: {},
    // Wrapped or not would otherwise depend on the branches, which a producer may add to.
    wrapUnions: true,
    typeHook(inner, options) {
      const { type } = inner as { type?: unknown };
      if (type === 'array') return new BoundedArray(inner, options);
      return type === 'map' ? new BoundedMap(inner, options) : undefined;
    },
  };
  for (const reference of references) Type.forSchema(reference, { ...options });
  return Type.forSchema(definition, options);
}

/** Defaults play no part in reading, and avsc refuses some that are valid since Avro 1.12. */
const parseSchema = (text: string): Schema =>
  JSON.parse(text, (key, value: unknown) => (key === 'default' ? undefined : value)) as Schema;

/** A union's value, without the wrapper that names its branch. Anything else is returned as it is. */
export function unwrapAvroUnion(value: unknown): unknown {
  const wrapper = value as { unwrap?: unknown } | null | undefined;
  return typeof wrapper?.unwrap === 'function' ? (wrapper as { unwrap(): unknown }).unwrap() : value;
}

/** Decodes the records of one writer's schema. Dates and timestamps come as plain numbers. */
export class AvroReader {
  private readonly whole: Type;
  private readonly head: Type;

  /** `head` reads no further than `dispatchField`, which is all that most records are worth. */
  private constructor(definition: schema.RecordType, dispatchField: string, references: Schema[]) {
    const upTo = definition.fields.findIndex(({ name }) => name === dispatchField) + 1;
    this.whole = compile(definition, references);
    this.head = compile({ ...definition, fields: definition.fields.slice(0, upTo) }, references);
  }

  /** Throws, with the reason, unless the text is the schema of an Avro record. A schema holds no personal data. */
  static from(schemaText: string, dispatchField: string, references: string[] = []): AvroReader {
    const definition = parseSchema(schemaText) as schema.RecordType | null;
    if (!Array.isArray(definition?.fields)) throw new Error('it is not an Avro record');
    return new AvroReader(definition, dispatchField, references.map(parseSchema));
  }

  readHead(value: Buffer): AvroRecord {
    return decode(this.head, value).record;
  }

  readWhole(value: Buffer): AvroRecord {
    const { record, end } = decode(this.whole, value);
    if (end !== value.length)
      throw new NonRetryableFailure('AVRO_UNREADABLE', 'bytes are left after the record');
    return record;
  }
}

function decode(type: Type, value: Buffer): { record: AvroRecord; end: number } {
  itemsLeft = MAX_ITEMS;
  let decoded: { value: unknown; offset: number };
  try {
    decoded = type.decode(value, HEADER_BYTES);
  } catch (error) {
    throw error instanceof NonRetryableFailure
      ? error
      : new NonRetryableFailure('AVRO_UNREADABLE', 'it does not fit its schema');
  }
  if (decoded.offset < 0) throw new NonRetryableFailure('AVRO_UNREADABLE', 'it ends too early');
  return { record: decoded.value as AvroRecord, end: decoded.offset };
}
