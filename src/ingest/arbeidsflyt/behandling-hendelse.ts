import { z } from 'zod';
import {
  BEHANDLING_STATUSES,
  EXPENSE_CATEGORY_LABELS,
  keysOfCodeTable,
  SOKNAD_LINE_STATUSES,
  MAINTENANCE_BENEFIT_TYPES,
  SOKNAD_TEMA_LABELS,
  SOKNAD_TYPE_LABELS,
} from '../../domain/arbeidsflyt/behandling/codes';
import type { BehandlingEvent } from '../../domain/arbeidsflyt/behandling/event';
import { parseSoknadOrBehandlingId } from '../../domain/arbeidsflyt/behandling/keys';
import { parseEnhet } from '../../domain/arbeidsflyt/common/enhet';
import { parseEpochMillis } from '../../domain/arbeidsflyt/common/time';
import { isAktoerId, isPersonIdent } from '../../domain/ident';
import { upperCaseCodeSchema, validateMessageFields, nonBlankTextSchema } from '../json';
import { actingCaseworkerSchema, parseIsoOrArrayDate } from './fields';

/** Each line may cost a pass a few calls, and the pass holds all the message's saker meanwhile. */
const MAX_LINES = 200;

/** A field that may be absent, and must otherwise be something that `read` understands. */
const readAs = <Raw, T>(
  raw: z.ZodType<Raw | undefined>,
  fault: string,
  read: (value: Raw) => T | undefined,
): z.ZodType<T | undefined> =>
  raw.transform((value, context) => {
    const result = value === undefined ? undefined : read(value);
    if (value !== undefined && result === undefined) context.addIssue(fault);
    return result;
  });

const needed = <T>(field: z.ZodType<T | undefined>): z.ZodType<T> =>
  field.refine((value) => value !== undefined, 'is missing');

const oneOf = <Code extends string>(codes: readonly Code[]): z.ZodType<Code | undefined> =>
  readAs(upperCaseCodeSchema, 'is not a known one', (value) =>
    codes.find((known) => known === value.normalize()),
  );

const anything = z
  .unknown()
  .optional()
  .transform((value) => value ?? undefined);
const id = readAs(nonBlankTextSchema, 'is not a number of up to 10 digits', parseSoknadOrBehandlingId);
const dato = readAs(anything, 'is not a date', parseIsoOrArrayDate);

const linje = z.object(
  {
    // It goes in timelines and the log, so it must be too short to be a person's ident.
    saksnummer: needed(
      readAs(nonBlankTextSchema, 'is not a number of up to 10 digits', (sak) => /^\d{1,10}$/.exec(sak)?.[0]),
    ),
    søknadsid: id,
    ident: needed(nonBlankTextSchema).transform((value) => value.replaceAll(' ', '')),
    søktAv: needed(upperCaseCodeSchema),
    behandlerEnhet: needed(readAs(nonBlankTextSchema, 'is not an enhet', parseEnhet)),
    behandlingstype: oneOf(keysOfCodeTable(SOKNAD_TYPE_LABELS)),
    behandlingstema: oneOf(keysOfCodeTable(SOKNAD_TEMA_LABELS)),
    status: oneOf(keysOfCodeTable(SOKNAD_LINE_STATUSES)),
    stønadstype: oneOf(MAINTENANCE_BENEFIT_TYPES),
    særbidragskategori: oneOf(keysOfCodeTable(EXPENSE_CATEGORY_LABELS)),
    medInnkreving: z.boolean('must be true or false').nullish(),
    mottattDato: dato,
  },
  'is not a JSON object',
);

const hendelse = z.object(
  {
    type: needed(oneOf(['OPPRETTET', 'ENDRET', 'AVSLUTTET'])),
    status: needed(oneOf(BEHANDLING_STATUSES)),
    søknadsid: needed(id),
    behandlingsid: id,
    mottattDato: needed(dato),
    endretTidspunkt: needed(readAs(anything, 'is not a time', parseEpochMillis)),
    sporingsdata: needed(actingCaseworkerSchema.nullish().transform((value) => value ?? undefined)),
    barn: z.array(linje, 'is not a list').max(MAX_LINES, `has more than ${MAX_LINES} items`).nullish(),
  },
  'is not a JSON object',
);

/** Only the fields that a rule reads are checked and kept. */
export function parseBehandlingHendelse(json: unknown): { melding: BehandlingEvent } {
  const event = validateMessageFields(hendelse, json);
  return {
    melding: {
      kind: 'behandling',
      soknadsid: event.søknadsid,
      behandlingsid: event.behandlingsid,
      avsluttet: event.type === 'AVSLUTTET',
      status: event.status,
      endret: event.endretTidspunkt,
      sporing: event.sporingsdata,
      linjer: (event.barn ?? []).map((barn) => ({
        sak: barn.saksnummer,
        soknadsid: barn.søknadsid,
        ident: isPersonIdent(barn.ident) || isAktoerId(barn.ident) ? barn.ident : undefined,
        status: barn.status ?? 'UNDER_BEHANDLING',
        type: barn.behandlingstype ?? 'ENDRING',
        tema: barn.behandlingstema ?? 'BIDRAG',
        stoenadstype: barn.stønadstype,
        kategori: barn.særbidragskategori,
        medInnkreving: barn.medInnkreving ?? true,
        soektAvBp: barn.søktAv === 'BIDRAGSPLIKTIG',
        enhet: barn.behandlerEnhet,
        mottattDato: barn.mottattDato ?? event.mottattDato,
      })),
    },
  };
}
