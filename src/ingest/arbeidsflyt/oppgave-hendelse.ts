import { z } from 'zod';
import { lesId, type SkrevetId } from '../../domain/arbeidsflyt/journalpost-id';
import type { OppgaveMelding } from '../../domain/arbeidsflyt/melding';
import { erBidrag, erEksternt } from '../../domain/arbeidsflyt/post';
import { FinalFailure } from '../../runtime/failure';
import { code, readFields, text } from './json';

export interface OppgaveHendelse {
  /** The journalpost, if the event names one. */
  id: SkrevetId | null;
  melding: OppgaveMelding;
  /** Events of other temaer matter only for an oppgave that we track. */
  bidrag: boolean;
}

const kategori = { tema: code, oppgavetype: code };
const flat = z.object({ id: text, journalpostId: text, ...kategori }, 'is not a JSON object');
const nested = z.object(
  {
    hendelse: z.object({ hendelsestype: code }, 'is missing'),
    oppgave: z.object({ oppgaveId: text, kategorisering: z.object(kategori).nullish() }, 'is missing'),
  },
  'is not a JSON object',
);

/** Null when it is of another tema and has no id, so that it cannot be ours. */
function toHendelse(
  fields: z.infer<typeof flat>,
  idField: string,
  opprettet: boolean,
): OppgaveHendelse | null {
  const { id = '', journalpostId = '', tema, oppgavetype } = fields;
  if (!/^[1-9]\d{0,14}$/.test(id)) {
    if (erEksternt(tema)) return null;
    throw new FinalFailure('INVALID_FIELD', `${idField} ${id ? 'is not an oppgave id' : 'is missing'}`);
  }
  const melding = {
    kind: 'oppgave',
    oppgaveId: Number(id),
    opprettet,
    varJfr: oppgavetype === 'JFR',
  } as const;
  return { id: lesId(journalpostId), melding, bidrag: erBidrag(tema) };
}

/** On the two flat topics, only the topic tells a new oppgave from a changed one. */
export const readFlatHendelse = (json: unknown, opprettet: boolean): OppgaveHendelse | null =>
  toHendelse(readFields(flat, json), 'id', opprettet);

export function readNestedHendelse(json: unknown): OppgaveHendelse | null {
  const { hendelse, oppgave } = readFields(nested, json);
  const { tema, oppgavetype } = oppgave.kategorisering ?? {};
  const fields = { id: oppgave.oppgaveId, journalpostId: undefined, tema, oppgavetype };
  return toHendelse(fields, 'oppgave.oppgaveId', hendelse.hendelsestype === 'OPPGAVE_OPPRETTET');
}
