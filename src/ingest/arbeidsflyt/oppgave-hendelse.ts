import { z } from 'zod';
import { EMPTY_FIELD_VALUE, type OppgaveVersion } from '../../domain/arbeidsflyt/common/history';
import {
  parseJournalpostId,
  type UnresolvedJournalpostId,
} from '../../domain/arbeidsflyt/common/journalpost-id';
import type { OppgaveChangeMessage } from '../../domain/arbeidsflyt/common/messages';
import { isBidragTema, isNonBidragTema } from '../../domain/arbeidsflyt/common/oppgave';
import { parseEpochMillis } from '../../domain/arbeidsflyt/common/time';
import { authorKindFromName, oppgaveTypeWithExternalTema } from '../../domain/arbeidsflyt/common/versions';
import { isPersonIdent } from '../../domain/ident';
import { NonRetryableFailure } from '../../runtime/failure';
import { upperCaseCodeSchema, validateMessageFields, nonBlankTextSchema } from '../json';

export interface ParsedOppgaveHendelse {
  /** The journalpost, if the event names one. */
  id: UnresolvedJournalpostId | null;
  melding: OppgaveChangeMessage;
  /** The oppgave as the change left it. */
  version: { id: number; versjon?: number };
  /** Events of other temaer matter only for an oppgave that we track. */
  bidrag: boolean;
}

/** What an event says of the oppgave's history is a help, so a field that cannot be read is only left out. */
const lenient = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const tid = z.unknown().optional().transform(parseEpochMillis);
const versjon = lenient(z.coerce.number().int().positive());
const hint = lenient(nonBlankTextSchema);

const kategori = { tema: upperCaseCodeSchema, oppgavetype: upperCaseCodeSchema };
const flat = z.object(
  {
    id: nonBlankTextSchema,
    journalpostId: nonBlankTextSchema,
    ...kategori,
    versjon,
    opprettetTidspunkt: tid,
    endretTidspunkt: tid,
    endretAv: hint,
    tildeltEnhetsnr: hint,
    tilordnetRessurs: hint,
    aktoerId: hint,
    ident: lenient(z.object({ verdi: nonBlankTextSchema })),
  },
  'is not a JSON object',
);
const nested = z.object(
  {
    hendelse: z.object({ hendelsestype: upperCaseCodeSchema, tidspunkt: tid }, 'is missing'),
    utfortAv: lenient(z.object({ navIdent: nonBlankTextSchema })),
    oppgave: z.object(
      {
        oppgaveId: nonBlankTextSchema,
        kategorisering: z.object(kategori).nullish(),
        versjon,
        tilordning: lenient(z.object({ enhetsnr: nonBlankTextSchema, navIdent: nonBlankTextSchema })),
        bruker: lenient(z.object({ ident: nonBlankTextSchema })),
      },
      'is missing',
    ),
  },
  'is not a JSON object',
);

type Fields = Partial<Record<'id' | 'journalpostId' | 'tema' | 'oppgavetype', string>>;

/** Null when it is of another tema and has no id, so that it cannot be ours. */
function toHendelse(
  { id = '', journalpostId = '', tema, oppgavetype }: Fields,
  idField: string,
  opprettet: boolean,
  { versjon, ...shown }: Omit<OppgaveVersion, 'versjon'> & { versjon?: number },
): ParsedOppgaveHendelse | null {
  if (!/^[1-9]\d{0,14}$/.test(id)) {
    if (isNonBidragTema(tema)) return null;
    throw new NonRetryableFailure(
      'INVALID_FIELD',
      `${idField} ${id ? 'is not an oppgave id' : 'is missing'}`,
    );
  }
  const melding = {
    kind: 'oppgave',
    oppgaveId: Number(id),
    opprettet,
    varJfr: oppgavetype === 'JFR',
    sett: versjon ? { versjon, ...shown, type: oppgaveTypeWithExternalTema(tema, oppgavetype) } : undefined,
  } as const;
  return {
    id: parseJournalpostId(journalpostId),
    melding,
    version: { id: melding.oppgaveId, versjon },
    bidrag: isBidragTema(tema),
  };
}

/** On the two flat topics, only the topic tells a new oppgave from a changed one. `sent` stands in for a missing time. */
export function parseFlatOppgaveHendelse(
  json: unknown,
  opprettet: boolean,
  sent: Date,
): ParsedOppgaveHendelse | null {
  const event = validateMessageFields(flat, json);
  return toHendelse(event, 'id', opprettet, {
    versjon: event.versjon,
    at: (opprettet ? event.opprettetTidspunkt : event.endretTidspunkt) ?? sent.getTime(),
    by: authorKindFromName(event.endretAv),
    enhet: event.tildeltEnhetsnr,
    person: event.ident?.verdi ?? event.aktoerId,
    assignee: event.tilordnetRessurs ?? EMPTY_FIELD_VALUE,
  });
}

export function parseNestedOppgaveHendelse(json: unknown, sent: Date): ParsedOppgaveHendelse | null {
  const { hendelse, utfortAv, oppgave } = validateMessageFields(nested, json);
  const { oppgaveId: id, kategorisering, versjon, tilordning, bruker: { ident = '' } = {} } = oppgave;
  const opprettet = hendelse.hendelsestype === 'OPPGAVE_OPPRETTET';
  return toHendelse({ id, ...kategorisering }, 'oppgave.oppgaveId', opprettet, {
    versjon,
    at: hendelse.tidspunkt ?? sent.getTime(),
    by: authorKindFromName(utfortAv?.navIdent),
    enhet: tilordning?.enhetsnr,
    assignee: tilordning && (tilordning.navIdent ?? EMPTY_FIELD_VALUE),
    ...(isPersonIdent(ident) ? { fnr: ident } : { person: ident || undefined }),
  });
}
