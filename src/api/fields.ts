import { DateTime } from 'luxon';
import { z } from 'zod';
import { OSLO_TIME_ZONE } from '../domain/dates';

// Request fields that take ordinary typing, and the shapes that routes share.

export const MAX_PAGE_SIZE = 1000;
export const MAX_BULK_ITEMS = 5000;
const MAX_BEGRUNNELSE = 1000;

/** Pasted text can hold characters that show as nothing, such as a zero-width space. */
const isBlank = (text: string): boolean => /^[\s\p{Default_Ignorable_Code_Point}]*$/u.test(text);

const blankAsAbsent = (value: unknown): unknown =>
  typeof value === 'string' && isBlank(value) ? undefined : (value ?? undefined);

/** A field that may be left out, null or blank. */
export const optionalFieldSchema = <T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> =>
  z.preprocess(blankAsAbsent, schema.optional()).optional();

const fold = (text: string): string =>
  text.normalize().trim().toUpperCase().replace(/Æ/g, 'AE').replace(/Ø/g, 'OE').replace(/Å/g, 'AA');

/** One of `values`, in any letter case and with æ, ø and å for ae, oe and aa. */
export const lenientEnumSchema = <const T extends string>(values: readonly [T, ...T[]]): z.ZodType<T> =>
  z.preprocess(
    (value) =>
      typeof value === 'string' ? (values.find((known) => fold(known) === fold(value)) ?? value) : value,
    z.enum(values),
  );

export const booleanFieldSchema = z.preprocess(
  (value) => (typeof value === 'string' ? ({ TRUE: true, FALSE: false }[fold(value)] ?? value) : value),
  z.boolean('must be true or false'),
);

/**
 * An ISO 8601 instant. Without an offset it is Oslo time. A plain date or minute means its start or its end,
 * as chosen.
 */
export const periodBoundSchema = (edge: 'start' | 'end'): z.ZodType<Date, string> =>
  z
    .string()
    .meta({ description: `An instant, or a date or minute in Oslo for the ${edge} of it` })
    .transform((value, context) => {
      // In a query string, an offset's unescaped plus sign arrives as a space.
      const text = fold(value)
        .replace(/^(.{10}) /, '$1T')
        .replace(/ (?=\d\d:?\d\d$)/, '+');
      const time = DateTime.fromISO(text, { zone: OSLO_TIME_ZONE });
      if (!time.isValid || !/^[12]\d{3}-\d\d-\d\d(T|$)/.test(text)) {
        context.addIssue('must be a date or an instant, such as 2026-03-02 or 2026-03-02T09:15:00+01:00');
      }
      if (edge === 'start' || /T\d\d:?\d\d:?\d\d/.test(text)) return time.toJSDate();
      return time.endOf(text.includes('T') ? 'minute' : 'day').toJSDate();
    });

export const wholeNumberSchema = (max: number): z.ZodType<number> =>
  z.preprocess(
    (value) => (typeof value === 'string' && /^\d+$/.test(value.trim()) ? Number(value) : value),
    z.int(`must be a whole number from 1 to ${max}`).min(1).max(max),
  );

const begrunnelse = z
  .string()
  .trim()
  .refine((text) => !isBlank(text), 'is required')
  .max(MAX_BEGRUNNELSE, `has more than ${MAX_BEGRUNNELSE} characters`)
  .refine((text) => !text.includes('\0') && text.isWellFormed(), 'holds a character that cannot be stored');

export const optionalReasonBodySchema = z.strictObject({ begrunnelse: optionalFieldSchema(begrunnelse) });
export const requiredReasonBodySchema = z.strictObject({ begrunnelse });

export const pageLimitSchema = optionalFieldSchema(wholeNumberSchema(MAX_PAGE_SIZE)).transform(
  (value) => value ?? 100,
);

/** A cursor is the sort key of a page's last item. */
export function pageCursorSchema<Key>(key: z.ZodType<Key>): z.ZodOptional<z.ZodType<Key | undefined>> {
  const decoded = z.string().transform((text, context) => {
    try {
      return key.parse(JSON.parse(Buffer.from(text, 'base64url').toString()));
    } catch {
      context.addIssue('is not one that this list gave');
      return undefined;
    }
  });
  return optionalFieldSchema(decoded);
}

/** Makes a page of `limit` items from a query that was asked for one more. */
export function toPageWithCursor<Item>(
  { items, total }: { items: Item[]; total: number },
  limit: number,
  keyOf: (item: Item) => unknown,
): { items: Item[]; total: number; cursor: string | null } {
  const last = items.length > limit ? items[limit - 1] : undefined;
  const next = last === undefined ? null : Buffer.from(JSON.stringify(keyOf(last))).toString('base64url');
  return { items: items.slice(0, limit), total, cursor: next };
}

export const pagedListSchema = <Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; total: z.ZodInt; cursor: z.ZodNullable<z.ZodString> }> =>
  z.object({ items: z.array(item), total: z.int(), cursor: z.string().nullable() });

/**
 * A list that someone has put together, by each item's place in it. Blank items are left out.
 * An empty list is refused, since leaving it out would match everything.
 */
export const bulkListSchema = <Item>(item: z.ZodType<Item>): z.ZodOptional<z.ZodType<Map<number, Item>>> =>
  z
    .array(z.preprocess(blankAsAbsent, item.optional()))
    .transform(
      (items) => new Map(items.flatMap((one, place) => (one === undefined ? [] : [[place, one] as const]))),
    )
    .refine(({ size }) => size > 0, 'must not be empty')
    .refine(({ size }) => size <= MAX_BULK_ITEMS, `has more than ${MAX_BULK_ITEMS} items`)
    .optional();

export const identSchema = z
  .string({
    error: ({ input }) =>
      typeof input === 'number' ? 'must be text, since a number loses its leading zero' : undefined,
  })
  .transform((value) => value.replace(/\s/g, ''))
  .pipe(z.string().regex(/^(\d{11}|\d{13})$/, 'must be a fødselsnummer of 11 digits or an aktørId of 13'));

/** For text that is compared in SQL. */
export const shortTextSchema = z
  .string()
  .trim()
  .max(1000)
  .regex(/^\P{Cc}*$/u, 'holds a control character');

export const failureCauseSchema = shortTextSchema.meta({
  description: 'Failing with this cause, as the overview words it',
});

export const countsByNameSchema = z.record(z.string(), z.int());

export const periodFilterFields = {
  fra: optionalFieldSchema(periodBoundSchema('start')),
  til: optionalFieldSchema(periodBoundSchema('end')),
};

/** Refuses a period that ends before it begins. */
export const periodInOrderCheck = <Fra extends string = 'fra', Til extends string = 'til'>(
  fra = 'fra' as Fra,
  til = 'til' as Til,
): [(value: Partial<Record<Fra | Til, Date>>) => boolean, { path: PropertyKey[]; error: string }] => [
  (value) => !(Number(value[fra]) > Number(value[til])),
  { path: [til], error: `is before ${fra}` },
];

/** A search by person also asks another service for the person's other idents. */
export const searchWarningSchema = z
  .string()
  .nullable()
  .meta({ description: 'Set when the answer may be incomplete, or the person is not known' });

export const timelineLineSchema = z.object({
  tidspunkt: z.date(),
  hva: z.string(),
  tekst: z.string(),
  utfoertAv: z.string().nullable(),
  begrunnelse: z.string().nullable(),
});

export const workflowStatusFields = {
  temporalUrl: z.string().nullable(),
  workflow: z
    .object({ steg: z.string(), venterPaa: z.string().nullable(), venterTil: z.string().nullable() })
    .nullable()
    .meta({ description: 'From the live workflow. Null when it is gone, or no worker answers within 2 s' }),
};
