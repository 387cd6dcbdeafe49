import { z } from 'zod';
import { NonRetryableFailure } from '../runtime/failure';
import type { KafkaRecordReader } from './source';

const utf8 = new TextDecoder();

/** Undefined for an empty line. */
export function parseJsonBytes(value: Buffer): unknown {
  const text = utf8.decode(value).trim();
  try {
    return text ? JSON.parse(text) : undefined;
  } catch {
    throw new NonRetryableFailure('JSON_UNREADABLE', 'the value is not JSON');
  }
}

/** A reader for a topic of JSON, which ignores an empty record. */
export const jsonTopicReader =
  <Message>(read: (json: unknown, timestamp: Date) => Message | null): KafkaRecordReader<Message> =>
  ({ value, timestamp }) => {
    const json = parseJsonBytes(value);
    return json === undefined ? null : read(json, timestamp);
  };

/** Unknown fields are ignored. A bad one is named, and never quoted. */
export function validateMessageFields<T>(schema: z.ZodType<T>, json: unknown): T {
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const [issue] = error.issues;
  throw new NonRetryableFailure(
    'INVALID_FIELD',
    `${issue?.path.join('.') || 'the message'} ${issue?.message ?? ''}`,
  );
}

const MAX_TEXT = 1000;

/** One line of text that PostgreSQL and a beskrivelse can hold. Null is the same as absent. */
export const textOrEmptySchema = z
  .union([z.string(), z.int().transform(String)], 'must be text')
  .nullish()
  .transform((value) =>
    value
      ?.slice(0, MAX_TEXT)
      .toWellFormed()
      .replace(/[\p{Cc}\s]+/gu, ' ')
      .trim(),
  );

/** The same, where blank is absent too. */
export const nonBlankTextSchema = textOrEmptySchema.transform((value) => value || undefined);

export const upperCaseCodeSchema = nonBlankTextSchema.transform((value) => value?.toUpperCase());
