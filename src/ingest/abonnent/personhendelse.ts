import { z } from 'zod';
import {
  ENDRINGSTYPER,
  HENDELSE_ID_PATTERN,
  HENDELSETYPER,
  type Personhendelse,
} from '../../domain/abonnent/hendelse';
import { couldBeIdent } from '../../domain/ident';
import { NonRetryableFailure } from '../../runtime/failure';

/** The years 1 to 9999, which both JavaScript and PostgreSQL write with four digits. */
const [FIRST_MS, LAST_MS] = [Date.parse('0001-01-01T00:00:00Z'), Date.parse('9999-12-31T00:00:00Z')];
/** Keeps the question of who has a case well under FP-Sak's limit of 1,000 people in one request. */
const MAX_IDENTER = 500;

/**
 * A person event as a reader found it, and yet to be checked. `opprettet` is an ISO time with an offset, and `dato` an
 * ISO date. Either may also be epoch milliseconds.
 */
export type UnvalidatedPersonhendelse = Partial<Record<keyof Personhendelse, unknown>>;

const storable = z
  .string()
  .trim()
  .refine((text) => !text.includes('\0'), 'holds a NUL character, which PostgreSQL refuses');

const instant = (iso: z.ZodType<string>): z.ZodType<Date> =>
  z
    .union([z.number(), iso.transform(Date.parse)], 'is not in ISO form')
    .refine((ms) => ms >= FIRST_MS && ms <= LAST_MS, 'is out of range')
    .transform((ms) => new Date(ms));

const fields = z.object({
  hendelseId: storable.regex(HENDELSE_ID_PATTERN, 'must be 1 to 88 letters, digits, - or _'),
  type: z.enum(HENDELSETYPER, 'is not a known type'),
  endringstype: z.enum(ENDRINGSTYPER, 'is not a known endringstype'),
  // A malformed id cannot name a stored event. It is treated as no predecessor, and the event itself is kept.
  tidligereHendelseId: storable
    .nullish()
    .transform((text) => (text && HENDELSE_ID_PATTERN.test(text) ? text : null)),
  opprettet: instant(z.iso.datetime({ offset: true })),
  personidenter: storable
    .array()
    .max(MAX_IDENTER, `has more than ${MAX_IDENTER} items`)
    .transform((identer) => identer.filter(couldBeIdent)),
  dato: instant(z.iso.date())
    .nullish()
    .transform((date) => date?.toISOString().slice(0, 10) ?? null),
});

/** Checks every field, and puts `idPrefix` before the ids. */
export function toPersonhendelse(incoming: UnvalidatedPersonhendelse, idPrefix = ''): Personhendelse {
  const prefixed = (id: unknown): unknown =>
    typeof id === 'string' && id.trim() ? idPrefix + id.trim() : id;
  const { data, error } = fields.safeParse({
    ...incoming,
    hendelseId: prefixed(incoming.hendelseId),
    tidligereHendelseId: prefixed(incoming.tidligereHendelseId),
    // An annulment withdraws a fact and states none.
    dato: incoming.endringstype === 'ANNULLERT' ? null : incoming.dato,
  });
  if (data) return data;
  const [issue] = error.issues;
  throw new NonRetryableFailure('INVALID_FIELD', `${String(issue?.path[0])} ${issue?.message ?? ''}`);
}
