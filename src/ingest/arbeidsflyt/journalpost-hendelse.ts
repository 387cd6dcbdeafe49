import { z } from 'zod';
import { parseEnhet } from '../../domain/arbeidsflyt/shared/enhet';
import {
  parseJournalpostId,
  looksLikeIdent,
  type WrittenId,
} from '../../domain/arbeidsflyt/shared/journalpost-id';
import type { Gjelder, JournalpostEvent } from '../../domain/arbeidsflyt/shared/messages';
import { parsePostStatus } from '../../domain/arbeidsflyt/journalpost/status';
import { isAktoerId } from '../../domain/ident';
import { FinalFailure } from '../../runtime/failure';
import { code, readFields, text, textOrEmpty } from '../json';
import { sporing, readDate } from './fields';

const MAX_SAKER = 100;

const tema = code.refine((value) => value === undefined || /^[A-ZÆØÅ_]{1,20}$/.test(value), 'is not a tema');

const hendelse = z.object(
  {
    journalpostId: text,
    aktorId: text,
    fnr: text,
    fagomrade: tema,
    tema,
    status: code,
    journalstatus: code,
    enhet: text,
    behandlingstema: text,
    sporing: sporing.nullish(),
    hendelseType: code,
    // An empty tittel is a tittel.
    tittel: textOrEmpty,
    dokumentDato: z.unknown().optional().transform(readDate),
    sakstilknytninger: text.array().max(MAX_SAKER, `has more than ${MAX_SAKER} items`).nullish(),
  },
  'is not a JSON object',
);

function toGjelder(aktorId = '', fnr = ''): Gjelder | undefined {
  if (isAktoerId(aktorId)) return { aktoerId: aktorId };
  // The field may hold spaces or junk.
  const digits = fnr.replace(/\D/g, '');
  return digits ? { fnr: digits } : undefined;
}

export function readJournalpostHendelse(json: unknown): { id: WrittenId; melding: JournalpostEvent } {
  const event = readFields(hendelse, json);
  const id = parseJournalpostId(event.journalpostId ?? '');
  if (!id) {
    const fault = event.journalpostId ? 'is not BID-n, JOARK-n, BIF-n or a number' : 'is missing';
    throw new FinalFailure('INVALID_FIELD', `journalpostId ${fault}`);
  }
  if (looksLikeIdent(id))
    throw new FinalFailure('INVALID_FIELD', "journalpostId looks like a person's ident");
  const status = parsePostStatus(event.status) ?? parsePostStatus(event.journalstatus);
  if (!status && event.status && event.status !== 'UKJENT')
    throw new FinalFailure('INVALID_FIELD', 'status is not a known one');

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
