// The lines of a timeline. They go in the log too, so they hold no person and no caseworker's text.

import type { OppgaveChangeAuthor, OppgaveVersion } from './history';
import type { Oppgave } from './oppgave';
import type { OppgaveCreation, OppgaveUpdate, OppgaveWrite, OppgaveWriteResult } from './writes';

export interface RecipientTimelineEntry {
  /** A code for the kind of line, such as `LUKKET` (closed). */
  hva: string;
  tekst: string;
  oppgaveId?: number | null;
  /** For an action by drift: who took it, and the reason that they gave. */
  utfoertAv?: string | null;
  begrunnelse?: string | null;
}

export const remarkTimelineEntries = (remarks: Set<string>): RecipientTimelineEntry[] =>
  remarks.size > 0 ? [{ hva: 'MERKNAD', tekst: [...remarks].join('. ') }] : [];

function creationCode({ oppgavetype, metadata }: Pick<Oppgave, 'oppgavetype' | 'metadata'>): string {
  if (metadata?.SOKNAD_ID ?? metadata?.BEHANDLING_ID) return 'SOKNADSOPPGAVE';
  return oppgavetype === 'BEH_SAK' ? oppgavetype : 'OPPRETTET';
}

/** Joins phrases as "a, b and c", and leaves out those that are absent. */
export const joinPhrasesWithAnd = (phrases: (string | false | undefined)[]): string =>
  new Intl.ListFormat('en-GB').format(phrases.flatMap((phrase) => (phrase ? [phrase] : [])));

const AUTHORS: Record<OppgaveChangeAuthor, string> = {
  us: 'this service',
  person: 'a caseworker',
  application: 'an application',
  unknown: 'somebody',
};

/** Who wrote this version of an oppgave, without naming them. */
export const describeOppgaveAuthor = (version: OppgaveVersion | undefined): string =>
  AUTHORS[version?.by ?? 'unknown'];

export const atEnhetPhrase = (enhet: string | undefined): string =>
  enhet ? `at enhet ${enhet}` : 'at no enhet';

function createdEntry(
  { purpose, reason, replaces }: OppgaveCreation,
  { oppgave, isFromEarlierCall }: OppgaveWriteResult,
): RecipientTimelineEntry {
  const { id, oppgavetype, tildeltEnhetsnr } = oppgave;
  const isReplacement = replaces !== undefined && replaces !== id;
  const where = atEnhetPhrase(tildeltEnhetsnr);
  const tekst = isFromEarlierCall
    ? `An earlier attempt had already made oppgave ${id} (${oppgavetype}). It is ${where}`
    : `Made oppgave ${id} (${oppgavetype}) ${purpose}. It is ${where}, since ${reason}`;
  return { hva: isReplacement ? 'GJENOPPRETTET' : creationCode(oppgave), tekst, oppgaveId: id };
}

function patchedEntry({ patch, reason }: OppgaveUpdate, verb: string): RecipientTimelineEntry {
  const { id, status, oppgavetype, tildeltEnhetsnr, tilordnetRessurs, aktoerId, personident } = patch;
  // The reason is for the move or the close, so those come last.
  const changes = joinPhrasesWithAnd([
    oppgavetype && `given the type ${oppgavetype}`,
    (aktoerId ?? personident) && "given the journalpost's person",
    tilordnetRessurs !== undefined && (tilordnetRessurs ? 'assigned' : 'unassigned'),
    tildeltEnhetsnr && `moved to enhet ${tildeltEnhetsnr}`,
    status && 'closed by this service',
  ]);
  const tekst = `Oppgave ${id} ${verb} ${changes || 'given a note'}${reason ? `, since ${reason}` : ''}`;
  return { hva: status ? 'LUKKET' : 'ENDRET', tekst, oppgaveId: id };
}

export const timelineEntryForWrite = (
  write: OppgaveWrite,
  written: OppgaveWriteResult,
): RecipientTimelineEntry => ('patch' in write ? patchedEntry(write, 'was') : createdEntry(write, written));

/** What a shadow says of a write that it does not make. */
export function timelineEntryForShadowWrite(write: OppgaveWrite): RecipientTimelineEntry {
  if ('patch' in write) return patchedEntry(write, 'would be');
  const { oppgave, purpose, reason } = write;
  const where = atEnhetPhrase(oppgave.tildeltEnhetsnr);
  const tekst = `Would make an oppgave (${oppgave.oppgavetype}) ${purpose}. It would be ${where}, since ${reason}`;
  return { hva: creationCode(oppgave), tekst };
}
