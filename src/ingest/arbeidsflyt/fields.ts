// Fields that the Bidrag topics have in common.

import { z } from 'zod';
import { parseEnhet } from '../../domain/arbeidsflyt/common/enhet';
import type { ActingCaseworker } from '../../domain/arbeidsflyt/common/messages';
import type { IsoDate } from '../../domain/dates';
import { nonBlankTextSchema } from '../json';

/** `2026-03-02`, or Jackson's `[2026, 3, 2]`. Anything else is no date. */
export function parseIsoOrArrayDate(value: unknown): IsoDate | undefined {
  const parts = Array.isArray(value) ? value.slice(0, 3).filter(Number.isInteger) : [];
  const written =
    typeof value === 'string'
      ? value.trim().slice(0, 10)
      : parts.map((n) => String(n).padStart(2, '0')).join('-');
  return z.iso.date().safeParse(written).data;
}

export const actingCaseworkerSchema = z
  .object(
    {
      correlationId: nonBlankTextSchema,
      brukerident: nonBlankTextSchema,
      saksbehandlersNavn: z.null().or(nonBlankTextSchema),
      enhetsnummer: nonBlankTextSchema,
    },
    'is not a JSON object',
  )
  .transform(({ correlationId = '', brukerident, saksbehandlersNavn, enhetsnummer }): ActingCaseworker => ({
    // It goes in the log, so it must look like an id and not like a person's.
    correlationId:
      /^[\w.:-]{1,100}$/.test(correlationId) && !/(^|\D)(\d{11}|\d{13})(\D|$)/.test(correlationId)
        ? correlationId
        : undefined,
    brukerident,
    navn: saksbehandlersNavn,
    enhet: parseEnhet(enhetsnummer),
  }));
