// The lines of a timeline. They go in the log too, so they hold no person and no caseworker's text.

import type { Oppgave } from './oppgave';
import type { Creation, Update, Write, Written } from './writes';

export interface TimelineEntry {
  hva: string;
  tekst: string;
  oppgaveId?: number | null;
  utfoertAv?: string | null;
  begrunnelse?: string | null;
}

export const remarkEntries = (remarks: Set<string>): TimelineEntry[] =>
  remarks.size > 0 ? [{ hva: 'MERKNAD', tekst: [...remarks].join('. ') }] : [];

function creationCode({ oppgavetype, metadata }: Pick<Oppgave, 'oppgavetype' | 'metadata'>): string {
  if (metadata?.SOKNAD_ID ?? metadata?.BEHANDLING_ID) return 'SOKNADSOPPGAVE';
  return oppgavetype === 'BEH_SAK' ? oppgavetype : 'OPPRETTET';
}

function createdEntry(
  { reason, replaces }: Creation,
  { oppgave, isFromEarlierCall }: Written,
): TimelineEntry {
  const { id, oppgavetype, tildeltEnhetsnr = 'no enhet' } = oppgave;
  const why = isFromEarlierCall ? 'an earlier call chose it' : reason;
  const tekst = `${oppgavetype} ${id} was created on ${tildeltEnhetsnr}: ${why}`;
  return replaces && replaces !== id
    ? { hva: 'GJENOPPRETTET', tekst: `${tekst}. It replaces ${replaces}`, oppgaveId: id }
    : { hva: creationCode(oppgave), tekst, oppgaveId: id };
}

function patchedEntry({ patch, reason = '' }: Update, verb: string): TimelineEntry {
  const { id, status, oppgavetype, tildeltEnhetsnr, tilordnetRessurs, aktoerId, personident } = patch;
  const changes = [
    status && 'closed',
    oppgavetype && `made a ${oppgavetype}`,
    tildeltEnhetsnr && `moved to ${tildeltEnhetsnr} (${reason})`,
    tilordnetRessurs !== undefined && (tilordnetRessurs ? 'assigned' : 'unassigned'),
    (aktoerId ?? personident) && 'given its gjelder',
  ].filter(Boolean);
  const why = reason && !tildeltEnhetsnr ? `: ${reason}` : '';
  const tekst = `Oppgave ${id} ${verb} ${changes.join(', ') || 'given a note'}${why}`;
  return { hva: status ? 'LUKKET' : 'ENDRET', tekst, oppgaveId: id };
}

export const writtenEntry = (write: Write, written: Written): TimelineEntry =>
  'patch' in write ? patchedEntry(write, 'was') : createdEntry(write, written);

/** What a shadow says of a write that it does not make. */
export function wouldWriteEntry(write: Write): TimelineEntry {
  if ('patch' in write) return patchedEntry(write, 'would be');
  const { oppgave, reason } = write;
  const tekst = `A ${oppgave.oppgavetype} would be created on ${oppgave.tildeltEnhetsnr}: ${reason}`;
  return { hva: creationCode(oppgave), tekst };
}
