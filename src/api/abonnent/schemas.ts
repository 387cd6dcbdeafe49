import { z } from 'zod';
import {
  ENDRINGSTYPER,
  HENDELSE_ID,
  HENDELSETYPER,
  STATUSER,
  UTFALL,
  VENTEAARSAKER,
} from '../../domain/abonnent/hendelse';
import { REGLER } from '../../domain/abonnent/regler';
import * as field from '../fields';

const PREFIXES = [
  'hendelse-',
  ...HENDELSETYPER.flatMap((type) => [`${type}_`, `${REGLER[type].fpsak.type}_`]),
];
const PREFIX = new RegExp(`^(${PREFIXES.join('|')})`, 'i');

/** The ids that a typed one may mean, best first: as it is, without a prefix, and in lower case. */
export const hendelseIdParams = z.object({
  id: z
    .string()
    .meta({ description: "The hendelseId, also as Temporal's `hendelse-…` or FP-Sak's `FØDSEL_…`" })
    .transform((value) => {
      const typed = value.normalize().trim();
      const bare = typed.replace(PREFIX, '');
      return [typed, bare, bare.toLowerCase()].filter((id) => HENDELSE_ID.test(id));
    })
    .refine((ids) => ids.length > 0, 'is not a hendelseId'),
});

export const ident = z
  .string({
    error: ({ input }) =>
      typeof input === 'number' ? 'must be text, since a number loses its leading zero' : undefined,
  })
  .transform((value) => value.replace(/\s/g, ''))
  .pipe(z.string().regex(/^(\d{11}|\d{13})$/, 'must be a fødselsnummer of 11 digits or an aktørId of 13'));

export const filter = z.strictObject({
  status: field.optional(field.oneOf(STATUSER)),
  utfall: field.optional(field.oneOf(UTFALL)),
  type: field.optional(field.oneOf(HENDELSETYPER)),
  endringstype: field.optional(field.oneOf(ENDRINGSTYPER)),
  feiler: field.optional(field.flag),
  forfalt: field.optional(field.flag),
  fra: field.optional(field.instant('start')),
  til: field.optional(field.instant('end')),
});

export const inOrder = [
  ({ fra, til }: { fra?: Date; til?: Date }): boolean => !fra || !til || fra <= til,
  { path: ['til'] as PropertyKey[], error: 'is before fra' },
] as const;

export const listCursor = field.cursor(
  z.object({
    mottatt: z.iso.datetime().pipe(field.instant('start')),
    hendelseId: z.string().regex(HENDELSE_ID),
  }),
);

export const sammendrag = z
  .object({
    hendelseId: z.string(),
    type: z.enum(HENDELSETYPER),
    endringstype: z.enum(ENDRINGSTYPER),
    tidligereHendelseId: z.string().nullable(),
    status: z.enum(STATUSER),
    utfall: z.enum(UTFALL).nullable(),
    muligSendt: z.boolean().meta({ description: 'A call to deliver it has begun, so FP-Sak may have it' }),
    opprettet: z.date(),
    mottatt: z.date(),
    nesteKjoering: z.date().nullable(),
    venterPaa: z.enum(VENTEAARSAKER).nullable(),
    sisteFeil: z.string().nullable(),
  })
  .meta({ id: 'Hendelse' });

export const detaljer = sammendrag.extend({
  tidslinje: z.array(field.tidslinje.extend({ utfall: z.enum(UTFALL).nullable() })),
  kjede: z
    .array(sammendrag)
    .meta({ description: 'The event with those it corrects or is corrected by, oldest first' }),
  ...field.workflowFields,
});
