import { z } from 'zod';
import {
  BEHANDLING_STATUSES,
  KATEGORI_LABELS,
  codesIn,
  LINE_STATUSES,
  STOENADSTYPER,
  TEMA_LABELS,
  TYPE_LABELS,
} from '../../domain/arbeidsflyt/behandling/codes';
import type { BehandlingEvent } from '../../domain/arbeidsflyt/behandling/event';
import { parseIdNumber } from '../../domain/arbeidsflyt/behandling/keys';
import { parseEnhet } from '../../domain/arbeidsflyt/shared/enhet';
import { parseInstant } from '../../domain/arbeidsflyt/shared/time';
import { isAktoerId, isPersonIdent } from '../../domain/ident';
import { code, readFields, text } from '../json';
import { sporing, readDate } from './fields';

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
  readAs(code, 'is not a known one', (value) => codes.find((known) => known === value.normalize()));

const anything = z
  .unknown()
  .optional()
  .transform((value) => value ?? undefined);
const id = readAs(text, 'is not a number of up to 10 digits', parseIdNumber);
const dato = readAs(anything, 'is not a date', readDate);

const linje = z.object(
  {
    // It goes in timelines and the log, so it must be too short to be a person's ident.
    saksnummer: needed(
      readAs(text, 'is not a number of up to 10 digits', (sak) => /^\d{1,10}$/.exec(sak)?.[0]),
    ),
    søknadsid: id,
    ident: needed(text).transform((value) => value.replaceAll(' ', '')),
    søktAv: needed(code),
    behandlerEnhet: needed(readAs(text, 'is not an enhet', parseEnhet)),
    behandlingstype: oneOf(codesIn(TYPE_LABELS)),
    behandlingstema: oneOf(codesIn(TEMA_LABELS)),
    status: oneOf(codesIn(LINE_STATUSES)),
    stønadstype: oneOf(STOENADSTYPER),
    særbidragskategori: oneOf(codesIn(KATEGORI_LABELS)),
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
    endretTidspunkt: needed(readAs(anything, 'is not a time', parseInstant)),
    sporingsdata: needed(sporing.nullish().transform((value) => value ?? undefined)),
    barn: z.array(linje, 'is not a list').max(MAX_LINES, `has more than ${MAX_LINES} items`).nullish(),
  },
  'is not a JSON object',
);

/** Only the fields that a rule reads are checked and kept. */
export function readBehandlingHendelse(json: unknown): { melding: BehandlingEvent } {
  const event = readFields(hendelse, json);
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
