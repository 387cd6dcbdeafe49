import { z } from 'zod';
import {
  DELIVERY_SENDERS,
  ENDRINGSTYPER,
  HENDELSE_ID_PATTERN,
  HENDELSETYPER,
  RESEND_MODES,
  HENDELSE_STATUSES,
  FPSAK_ANSWERS,
  UTFALL,
  WAIT_REASONS,
} from '../../domain/abonnent/hendelse';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import * as field from '../fields';
import { planAnswerSchema, planFilterFields } from '../plans';

const PREFIXES = [
  'hendelse-',
  ...HENDELSETYPER.flatMap((type) => [`${type}_`, `${EVENT_TYPE_RULES[type].fpsak.type}_`]),
];
const PREFIX = new RegExp(`^(${PREFIXES.join('|')})`, 'i');

/** The ids that a typed one may mean, best first: as it is, without a prefix or a delivery's number, and in lower case. */
const hendelseId = z
  .string()
  .meta({ description: "The hendelseId, also as Temporal's `hendelse-…` or FP-Sak's `FØDSEL_…`" })
  .transform((value) => {
    const typed = value.normalize().trim();
    const bare = typed.replace(PREFIX, '');
    const firstDelivery = bare === typed ? bare : bare.replace(/_\d{1,3}$/, '');
    const candidates = [typed, bare, bare.toLowerCase(), firstDelivery.toLowerCase()];
    return { typed, candidates: [...new Set(candidates)].filter((id) => HENDELSE_ID_PATTERN.test(id)) };
  })
  .refine(({ candidates }) => candidates.length > 0, 'is not a hendelseId');

export const hendelseIdParamsSchema = z.object({ id: hendelseId.transform(({ candidates }) => candidates) });

export const hendelseFilterSchema = z
  .strictObject({
    hendelseId: field.optionalFieldSchema(field.shortTextSchema),
    kortId: field
      .optionalFieldSchema(
        z
          .string()
          .trim()
          .toLowerCase()
          .regex(/^[\da-f]{8}$/, 'must be the first eight characters of a UUID'),
      )
      .meta({ description: "The first eight characters of the id, as the page's lists show it" }),
    status: field.optionalFieldSchema(field.lenientEnumSchema(HENDELSE_STATUSES)),
    utfall: field.optionalFieldSchema(field.lenientEnumSchema(UTFALL)),
    sisteUtfall: field.optionalFieldSchema(field.lenientEnumSchema(UTFALL)),
    haddeId: field.optionalFieldSchema(field.booleanFieldSchema),
    type: field.optionalFieldSchema(field.lenientEnumSchema(HENDELSETYPER)),
    endringstype: field.optionalFieldSchema(field.lenientEnumSchema(ENDRINGSTYPER)),
    venterPaa: field.optionalFieldSchema(field.lenientEnumSchema(WAIT_REASONS)),
    uferdig: field.optionalFieldSchema(field.booleanFieldSchema),
    feiler: field.optionalFieldSchema(field.booleanFieldSchema),
    sisteFeil: field.optionalFieldSchema(field.failureCauseSchema),
    forfalt: field.optionalFieldSchema(field.booleanFieldSchema),
    ...planFilterFields,
    ...field.periodFilterFields,
    ferdigFra: field.periodFilterFields.fra,
    ferdigTil: field.periodFilterFields.til,
    nesteFra: field.periodFilterFields.fra,
    nesteTil: field.periodFilterFields.til,
  })
  .refine(...field.periodInOrderCheck())
  .refine(...field.periodInOrderCheck('ferdigFra', 'ferdigTil'))
  .refine(...field.periodInOrderCheck('nesteFra', 'nesteTil'));

/** Lists go only in a body, so that no ident is in a URL. An event matches if it is on either. */
export const bulkHendelseFilterSchema = hendelseFilterSchema.safeExtend({
  ider: field.bulkListSchema(hendelseId),
  identer: field.bulkListSchema(field.identSchema),
});

export const resendBodySchema = field.requiredReasonBodySchema.extend({
  som: field.optionalFieldSchema(field.lenientEnumSchema(RESEND_MODES)).meta({ default: 'SAMME_ID' }),
});

/** After a rollback, a row can have a value that only a later release knows. */
const known = (values: readonly [string, ...string[]]): z.ZodType<string> =>
  z.union([z.enum(values), z.string()]);

export const hendelseListCursorSchema = field.pageCursorSchema(
  z.object({
    mottatt: z.iso.datetime().pipe(field.periodBoundSchema('start')),
    hendelseId: z.string().regex(HENDELSE_ID_PATTERN),
  }),
);

export const hendelseSummarySchema = z
  .object({
    hendelseId: z.string(),
    type: known(HENDELSETYPER),
    endringstype: known(ENDRINGSTYPER),
    tidligereHendelseId: z.string().nullable(),
    status: known(HENDELSE_STATUSES),
    utfall: known(UTFALL).nullable(),
    sisteUtfall: known(UTFALL).nullable().meta({
      description: 'How the last attempt ended. One that was sent stays SENDT, however a resend ends',
    }),
    haddeId: z.boolean().meta({
      description: 'The last attempt ended as SENDT, but FP-Sak already had the id and ignored the call',
    }),
    muligSendt: z.boolean().meta({ description: 'A call to deliver it has begun, so FP-Sak may have it' }),
    opprettet: z.date(),
    mottatt: z.date(),
    nesteKjoering: z.date().nullable(),
    venterPaa: known(WAIT_REASONS).nullable(),
    venterPaaHendelse: z
      .string()
      .nullable()
      .meta({ description: "The same person's event that goes first, or the successor that may replace it" }),
    holderIgjen: z.array(z.string()).meta({ description: 'The events that wait for this one' }),
    sisteFeil: z.string().nullable(),
    forsoek: z.int().meta({ description: 'Failed attempts at the step that it is in' }),
    nesteForsoek: z.date().nullable(),
    ferdig: z.date().nullable(),
    harInnhold: z.boolean().meta({ description: 'It has its payload, so it can be reopened or sent again' }),
  })
  .meta({ id: 'Hendelse' });

const ids = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).meta({ description });

/** What an action does to other events of the chain. */
export const chainEffectsSchema = z.object({
  foelgerMed: ids('Events that are discarded or reopened along with another of their chain'),
  gaarVidere: ids('Events that a discarded successor no longer holds back. They are verified, and then sent'),
  kanGjenopptas: ids(
    'Events that a discarded successor had replaced. They are sent only if they are reopened',
  ),
});

const actionName = z.enum(['kjoer-naa', 'forkast', 'gjenoppta', 'send-igjen']);
export type HendelseActionName = z.infer<typeof actionName>;

export const possibleHendelseActionsSchema = z.object({
  handlinger: z.array(actionName).meta({ description: 'The actions that the event would take now' }),
  kanSendesSom: z
    .array(z.enum(RESEND_MODES))
    .meta({ description: 'The values of som that send-igjen would take now' }),
  hindring: z
    .string()
    .nullable()
    .meta({ description: 'Why its chain rules out an action that its own state allows' }),
});

/** What changes as an event goes on, besides what the list tells. */
export const timelineAndChainSchema = possibleHendelseActionsSchema.extend({
  tidslinje: z.array(field.timelineLineSchema.extend({ utfall: known(UTFALL).nullable() })),
  kjede: z
    .array(hendelseSummarySchema)
    .meta({ description: 'The event with those it corrects or is corrected by, oldest first' }),
  vedForkasting: chainEffectsSchema.meta({
    description: 'What discarding this event would do to the others',
  }),
});

export const hendelseDetailsSchema = hendelseSummarySchema.extend({
  ...timelineAndChainSchema.shape,
  ...field.workflowStatusFields,
});

export const hendelseContentSchema = z.object({
  hendelseId: z.string(),
  slettet: z.boolean().meta({ description: 'Retention has erased the payload, and the rest is empty' }),
  personidenter: z.array(z.string()),
  dato: z.string().nullable(),
  aktoerer: z.array(
    z.object({
      aktoerId: z.string().nullable(),
      ident: z.string().nullable(),
      rolle: z.string().meta({ description: 'PERSON, BARN, MOR, FAR, MEDMOR or FORELDER' }),
      harSak: z.boolean().nullable(),
      meldt: z.boolean().meta({ description: 'FP-Sak has registered a delivery that names them' }),
      muligMeldt: z
        .boolean()
        .meta({ description: 'A delivery has named them, so FP-Sak may have it even if meldt is false' }),
    }),
  ),
  sendt: z
    .array(
      z.object({
        hendelse: z.unknown(),
        avsender: z.enum(DELIVERY_SENDERS),
        begynt: z.date(),
        svar: z.enum(FPSAK_ANSWERS).nullable(),
      }),
    )
    .meta({
      description: "Each body that FP-Sak may have got, oldest first, with its sender and FP-Sak's answer",
    }),
  avslag: z
    .object({ tidspunkt: z.string(), aarsak: z.string(), tekst: z.string() })
    .nullable()
    .meta({ description: 'The last refusal from PDL or FP-Sak, in its own words' }),
});

export const nextOpeningHoursSchema = z.object({
  neste: z
    .object({
      fra: z.date().meta({ description: 'When åpningstid next begins' }),
      til: z.date().meta({ description: "The end of the morning's spread" }),
      antall: z.int().meta({ description: 'The events that are due from fra to til' }),
    })
    .nullable()
    .meta({ description: 'Null when it is always open' }),
});

export const planResultSchema = z.object({
  handling: actionName.nullable(),
  total: z.int().meta({ description: 'How many events the plan changed' }),
  uferdige: z.int(),
  pauset: z.int().meta({ description: 'Unfinished events that a pause holds' }),
  feiler: z.int().meta({ description: 'Unfinished events that are failing' }),
  sisteUtfall: field.countsByNameSchema.meta({
    description: 'The finished events, by how their last attempt ended',
  }),
  haddeId: z.int().meta({ description: 'Those under SENDT whose id FP-Sak already had, and ignored' }),
  kanAngres: z
    .int()
    .meta({ description: 'Of a discard: how many gjenoppta with this plan as its filter would reopen' }),
});

export const hendelsePlanAnswerSchema = planAnswerSchema.extend({
  items: z.array(z.string()).meta({ description: 'With those in foelgerMed' }),
  ...chainEffectsSchema.shape,
  fordeling: field.countsByNameSchema.meta({ description: 'The items, by type and endringstype' }),
  ikkeFunnet: z
    .array(z.string())
    .default([])
    .meta({ description: 'The items of ider and identer that matched no event. A plan does not keep them' }),
  avvist: z.array(z.int()).default([]).meta({
    description:
      'The places in identer, from 0, of people who were left out: you may not see them, or the check failed on them',
  }),
});
