import { DateTime } from 'luxon';
import { z } from 'zod';
import type { HendelseType } from '../../domain/abonnent/hendelse';
import { isTooOldForBenefit } from '../../domain/abonnent/event-type-rule';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';
import { type IsoDate, dateInOslo, OSLO_TIME_ZONE } from '../../domain/dates';
import type { LeesahEvent } from '../../local/simulator/leesah';
import { FP_MOTTAK_HENDELSE_TYPES, toZonelessOsloTime } from '../rules/hand-back';
import type { SimFpMottakEventRow } from './tables';

const dato = z.iso.date().optional();

/** fp-mottak's tasks fail on a payload that lacks one of the fields that are required here. */
const payloadSchema = z.strictObject({
  hendelseId: z.string(),
  hendelseType: z.string().regex(/^PDL_(FOEDSEL|DOED|DOEDFOEDSEL|UTFLYTTING)_[A-Z]+$/),
  endringstype: z.enum(['OPPRETTET', 'KORRIGERT', 'ANNULLERT', 'OPPHOERT']),
  personidenter: z.string().array(),
  opprettet: z.string().regex(/^[\d-]{10}T[\d:.]+$/),
  tidligereHendelseId: z.string().optional(),
  master: z.string().optional(),
  opplysningstype: z.string().optional(),
  aktørIdForeldre: z.string().array().optional(),
  fødselsdato: dato,
  dødsdato: dato,
  dødfødselsdato: dato,
  utflyttingsdato: dato,
});

export type FpMottakEventPayload = z.infer<typeof payloadSchema> & {
  type: HendelseType;
  dato?: IsoDate;
  created: Date;
};

export function parseFpMottakPayload({ payload }: SimFpMottakEventRow): FpMottakEventPayload {
  const fields = payloadSchema.parse(JSON.parse(payload ?? 'null'));
  const type = fields.hendelseType.split('_')[1] as HendelseType;
  return {
    ...fields,
    type,
    dato: fields[EVENT_TYPE_RULES[type].fpsak.dato as 'dødsdato'],
    created: DateTime.fromISO(fields.opprettet, { zone: OSLO_TIME_ZONE }).toJSDate(),
  };
}

/** The row that fp-mottak stores for an event on Leesah, or null if it keeps no such event. */
export function leesahToFpMottakRow(
  event: Required<LeesahEvent>,
): Pick<SimFpMottakEventRow, 'hendelse_id' | 'type' | 'tidligere_hendelse_id' | 'payload'> | null {
  const { hendelseId, personidenter, opplysningstype, endringstype, tidligereHendelseId } = event;
  const type = FP_MOTTAK_HENDELSE_TYPES.find(
    (known) => EVENT_TYPE_RULES[known].leesah.opplysningstype === opplysningstype,
  );
  if (!type || !EVENT_TYPE_RULES[type].endringstyper.some((kept) => kept === endringstype)) return null;

  const { leesah, fpsak, expires } = EVENT_TYPE_RULES[type];
  const days = (event[leesah.record] as Record<string, number | null> | null)?.[leesah.dato];
  const date = days ? dateInOslo(new Date(days * 86_400_000)) : undefined;
  if (expires && date && isTooOldForBenefit(date, dateInOslo(new Date()))) return null;

  const hendelseType = `PDL_${type}_${endringstype}`;
  const payload = JSON.stringify({
    hendelseId,
    personidenter,
    master: event.master,
    opprettet: toZonelessOsloTime(new Date(event.opprettet)),
    opplysningstype,
    endringstype,
    tidligereHendelseId: tidligereHendelseId ?? undefined,
    hendelseType,
    [fpsak.dato]: date,
  });
  return { hendelse_id: hendelseId, type: hendelseType, tidligere_hendelse_id: tidligereHendelseId, payload };
}
