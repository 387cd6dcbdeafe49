import { z } from 'zod';
import { parseEnhet } from '../../domain/arbeidsflyt/common/enhet';
import {
  parseJournalpostId,
  looksLikePersonIdent,
  type UnresolvedJournalpostId,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import type { GjelderIdent, JournalpostEvent } from '../../domain/arbeidsflyt/common/messages';
import { parseJournalpostStatus } from '../../domain/arbeidsflyt/journalpost/status';
import { isAktoerId } from '../../domain/ident';
import { NonRetryableFailure } from '../../runtime/failure';
import { upperCaseCodeSchema, validateMessageFields, nonBlankTextSchema, textOrEmptySchema } from '../json';
import { actingCaseworkerSchema, parseIsoOrArrayDate } from './fields';

const MAX_SAKER = 100;

const tema = upperCaseCodeSchema.refine(
  (value) => value === undefined || /^[A-ZÆØÅ_]{1,20}$/.test(value),
  'is not a tema',
);

const hendelse = z.object(
  {
    journalpostId: nonBlankTextSchema,
    aktorId: nonBlankTextSchema,
    fnr: nonBlankTextSchema,
    fagomrade: tema,
    tema,
    status: upperCaseCodeSchema,
    journalstatus: upperCaseCodeSchema,
    enhet: nonBlankTextSchema,
    behandlingstema: nonBlankTextSchema,
    sporing: actingCaseworkerSchema.nullish(),
    hendelseType: upperCaseCodeSchema,
    // An empty tittel is a tittel.
    tittel: textOrEmptySchema,
    dokumentDato: z.unknown().optional().transform(parseIsoOrArrayDate),
    sakstilknytninger: nonBlankTextSchema
      .array()
      .max(MAX_SAKER, `has more than ${MAX_SAKER} items`)
      .nullish(),
  },
  'is not a JSON object',
);

function toGjelder(aktorId = '', fnr = ''): GjelderIdent | undefined {
  if (isAktoerId(aktorId)) return { aktoerId: aktorId };
  // The field may hold spaces or junk.
  const digits = fnr.replace(/\D/g, '');
  return digits ? { fnr: digits } : undefined;
}

export function parseJournalpostHendelse(json: unknown): {
  id: UnresolvedJournalpostId;
  melding: JournalpostEvent;
} {
  const event = validateMessageFields(hendelse, json);
  const id = parseJournalpostId(event.journalpostId ?? '');
  if (!id) {
    const fault = event.journalpostId ? 'is not BID-n, JOARK-n, BIF-n or a number' : 'is missing';
    throw new NonRetryableFailure('INVALID_FIELD', `journalpostId ${fault}`);
  }
  if (looksLikePersonIdent(id))
    throw new NonRetryableFailure('INVALID_FIELD', "journalpostId looks like a person's ident");
  const status = parseJournalpostStatus(event.status) ?? parseJournalpostStatus(event.journalstatus);
  if (!status && event.status && event.status !== 'UKJENT')
    throw new NonRetryableFailure('INVALID_FIELD', 'status is not a known one');

  const saker = [...new Set(event.sakstilknytninger)].filter((sak) => sak !== undefined);
  const journalfoert = status === 'JOURNALFØRT' && event.hendelseType === 'JOURNALFORING' && saker.length > 0;
  return {
    id,
    melding: {
      kind: 'journalpost',
      fakta: {
        status,
        // The deprecated name wins, as it does for the producers.
        tema: event.fagomrade ?? event.tema,
        enhet: parseEnhet(event.enhet),
        gjelder: toGjelder(event.aktorId, event.fnr),
        behandlingstema: event.behandlingstema,
      },
      sporing: event.sporing ?? undefined,
      journalfoering: journalfoert
        ? { saker, tittel: event.tittel, dokumentDato: event.dokumentDato }
        : undefined,
    },
  };
}
