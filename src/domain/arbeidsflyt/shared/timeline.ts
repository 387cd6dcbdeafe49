// The lines of a timeline. They go in the log too, so they hold no person and no caseworker's text.

import type { Creation, Oppgave, Update } from './oppgave';

export interface TimelineEntry {
  hva: string;
  tekst: string;
  oppgaveId?: number | null;
  utfoertAv?: string | null;
  begrunnelse?: string | null;
}

export const remarkEntries = (merknader: Set<string>): TimelineEntry[] =>
  merknader.size > 0 ? [{ hva: 'MERKNAD', tekst: [...merknader].join('. ') }] : [];

function creationCode({ oppgavetype, metadata }: Pick<Oppgave, 'oppgavetype' | 'metadata'>): string {
  if (metadata?.SOKNAD_ID ?? metadata?.BEHANDLING_ID) return 'SOKNADSOPPGAVE';
  return oppgavetype === 'BEH_SAK' ? oppgavetype : 'OPPRETTET';
}

export function createdEntry(oppgave: Oppgave, grunn: string, erstatter?: number): TimelineEntry {
  const { id, oppgavetype, tildeltEnhetsnr } = oppgave;
  const tekst = `${oppgavetype} ${id} was created on ${tildeltEnhetsnr ?? 'no enhet'}: ${grunn}`;
  return erstatter && erstatter !== id
    ? { hva: 'GJENOPPRETTET', tekst: `${tekst}. It replaces ${erstatter}`, oppgaveId: id }
    : { hva: creationCode(oppgave), tekst, oppgaveId: id };
}

export function patchedEntry({ patch, grunn = '' }: Update, verb = 'was'): TimelineEntry {
  const { id, status, oppgavetype, tildeltEnhetsnr, tilordnetRessurs, aktoerId, personident } = patch;
  const changes = [
    status && 'closed',
    oppgavetype && `made a ${oppgavetype}`,
    tildeltEnhetsnr && `moved to ${tildeltEnhetsnr} (${grunn})`,
    tilordnetRessurs !== undefined && (tilordnetRessurs ? 'assigned' : 'unassigned'),
    (aktoerId ?? personident) && 'given its gjelder',
  ].filter(Boolean);
  const why = grunn && !tildeltEnhetsnr ? `: ${grunn}` : '';
  const tekst = `Oppgave ${id} ${verb} ${changes.join(', ') || 'given a note'}${why}`;
  return { hva: status ? 'LUKKET' : 'ENDRET', tekst, oppgaveId: id };
}

export const wouldPatchEntry = (endring: Update): TimelineEntry => patchedEntry(endring, 'would be');

export function wouldCreateEntry({ oppgave, grunn }: Creation): TimelineEntry {
  const { oppgavetype, tildeltEnhetsnr } = oppgave;
  return {
    hva: creationCode(oppgave),
    tekst: `A ${oppgavetype} would be created on ${tildeltEnhetsnr}: ${grunn}`,
  };
}
