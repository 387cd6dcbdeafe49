import { readFileSync } from 'node:fs';
import { DateTime, Duration } from 'luxon';
import { z } from 'zod';

// Parsers for the kinds of value that settings have. No message quotes the value, which may be a secret.

export const text = z.string({ error: 'is missing' });

/** Text that `parse` makes a value of, or refuses with undefined. */
export function parsedSetting<T>(
  expected: string,
  parse: (value: string) => T | undefined,
): z.ZodType<T, string> {
  return text.transform((value, context) => {
    const result = parse(value);
    if (result === undefined) context.addIssue(`must be ${expected}`);
    return result as T;
  });
}

export const url = text
  .pipe(z.url({ protocol: /^https?$/, error: 'must be an http or https address' }))
  .transform((value) => value.replace(/\/+$/, ''));

export const tokenScope = text.regex(/^api:\/\/.+\/\.default$/, 'must be a whole scope, api://…/.default');

export const trueOrFalse = parsedSetting(
  'true or false',
  (value) => ({ true: true, false: false })[value.toLowerCase()],
);

export const wholeNumberUpTo = (max: number): z.ZodType<number, string> =>
  parsedSetting(`a whole number from 0 to ${max}`, (value) =>
    /^\d+$/.test(value) && +value <= max ? +value : undefined,
  );

export const port = wholeNumberUpTo(65_535);

export const callsPerSecond = parsedSetting('a number above 0', (value) =>
  +value > 0 && +value < Infinity ? +value : undefined,
);

/** An ISO 8601 duration, as milliseconds. */
export function duration(min: string, max: string): z.ZodType<number, string> {
  const ms = (value: string): number =>
    /\d/.test(value) ? Duration.fromISO(value.toUpperCase()).toMillis() : NaN;
  return parsedSetting(`an ISO 8601 duration from ${min} to ${max}, such as PT1H`, (value) =>
    ms(value) >= ms(min) && ms(value) <= ms(max) ? ms(value) : undefined,
  );
}

export function parseZonedInstant(value: string): Date | undefined {
  const time = DateTime.fromISO(value.toUpperCase());
  return time.isValid && /T.*(Z|[+-]\d\d:?\d\d)$/i.test(value) ? time.toJSDate() : undefined;
}

export const commaList = <T>(item: z.ZodType<T, string>): z.ZodType<T[], string> =>
  text
    .transform((value) => [...new Set(value.split(',').map((part) => part.trim()))].filter(Boolean))
    .pipe(z.array(item));

export const nonEmptyList = <T>(item: z.ZodType<T, string>): z.ZodType<T[], string> =>
  commaList(item).refine((items) => items.length > 0, 'is missing');

export const hostAndPort = text.regex(/^\S+:\d{1,5}$/, 'must be host:port');

export const topic = text.regex(/^[\w.-]{1,249}$/, 'must be a Kafka topic name');

export const fileContent = parsedSetting('the path of a readable file', (path) => {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
});
