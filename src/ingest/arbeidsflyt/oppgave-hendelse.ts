import { z } from 'zod';
import { NONE, type OppgaveVersion } from '../../domain/arbeidsflyt/shared/history';
import { parseJournalpostId, type WrittenId } from '../../domain/arbeidsflyt/shared/journalpost-id';
import type { OppgaveEvent } from '../../domain/arbeidsflyt/shared/messages';
import { isBidragTema, isExternalTema } from '../../domain/arbeidsflyt/shared/oppgave';
import { parseInstant } from '../../domain/arbeidsflyt/shared/time';
import { authorNamed, typeOf } from '../../domain/arbeidsflyt/shared/versions';
import { isPersonIdent } from '../../domain/ident';
import { FinalFailure } from '../../runtime/failure';
import { code, readFields, text } from '../json';

export interface OppgaveHendelse {
  /** The journalpost, if the event names one. */
  id: WrittenId | null;
  melding: OppgaveEvent;
  /** The oppgave as the change left it. */
  version: { id: number; versjon?: number };
  /** Events of other temaer matter only for an oppgave that we track. */
  bidrag: boolean;
}

/** What an event says of the oppgave's history is a help, so a field that cannot be read is only left out. */
const lenient = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> => schema.optional().catch(undefined);
const tid = z.unknown().optional().transform(parseInstant);
const versjon = lenient(z.coerce.number().int().positive());
const hint = lenient(text);

const kategori = { tema: code, oppgavetype: code };
const flat = z.object(
  {
    id: text,
    journalpostId: text,
    ...kategori,
    versjon,
    opprettetTidspunkt: tid,
    endretTidspunkt: tid,
    endretAv: hint,
    tildeltEnhetsnr: hint,
    tilordnetRessurs: hint,
    aktoerId: hint,
    ident: lenient(z.object({ verdi: text })),
  },
  'is not a JSON object',
);
const nested = z.object(
  {
    hendelse: z.object({ hendelsestype: code, tidspunkt: tid }, 'is missing'),
    utfortAv: lenient(z.object({ navIdent: text })),
    oppgave: z.object(
      {
        oppgaveId: text,
        kategorisering: z.object(kategori).nullish(),
        versjon,
        tilordning: lenient(z.object({ enhetsnr: text, navIdent: text })),
        bruker: lenient(z.object({ ident: text })),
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
): OppgaveHendelse | null {
  if (!/^[1-9]\d{0,14}$/.test(id)) {
    if (isExternalTema(tema)) return null;
    throw new FinalFailure('INVALID_FIELD', `${idField} ${id ? 'is not an oppgave id' : 'is missing'}`);
  }
  const melding = {
    kind: 'oppgave',
    oppgaveId: Number(id),
    opprettet,
    varJfr: oppgavetype === 'JFR',
    sett: versjon ? { versjon, ...shown, type: typeOf(tema, oppgavetype) } : undefined,
  } as const;
  return {
    id: parseJournalpostId(journalpostId),
    melding,
    version: { id: melding.oppgaveId, versjon },
    bidrag: isBidragTema(tema),
  };
}

/** On the two flat topics, only the topic tells a new oppgave from a changed one. `sent` stands in for a missing time. */
export function readFlatHendelse(json: unknown, opprettet: boolean, sent: Date): OppgaveHendelse | null {
  const event = readFields(flat, json);
  return toHendelse(event, 'id', opprettet, {
    versjon: event.versjon,
    at: (opprettet ? event.opprettetTidspunkt : event.endretTidspunkt) ?? sent.getTime(),
    by: authorNamed(event.endretAv),
    enhet: event.tildeltEnhetsnr,
    person: event.ident?.verdi ?? event.aktoerId,
    assignee: event.tilordnetRessurs ?? NONE,
  });
}

export function readNestedHendelse(json: unknown, sent: Date): OppgaveHendelse | null {
  const { hendelse, utfortAv, oppgave } = readFields(nested, json);
  const { oppgaveId: id, kategorisering, versjon, tilordning, bruker: { ident = '' } = {} } = oppgave;
  const opprettet = hendelse.hendelsestype === 'OPPGAVE_OPPRETTET';
  return toHendelse({ id, ...kategorisering }, 'oppgave.oppgaveId', opprettet, {
    versjon,
    at: hendelse.tidspunkt ?? sent.getTime(),
    by: authorNamed(utfortAv?.navIdent),
    enhet: tilordning?.enhetsnr,
    assignee: tilordning && (tilordning.navIdent ?? NONE),
    ...(isPersonIdent(ident) ? { fnr: ident } : { person: ident || undefined }),
  });
}
