// This folder has what the rules in journalpost/ and behandling/ both use: an oppgave's history and notes, the choice
// of its enhet (office), and the writes and look-ups that a rule can ask for.
// This file describes the oppgave itself, which is a task in a caseworker's queue in Oppgave, NAV's task system.

import { type IsoDate, isWorkingDay, dateInOslo, addToDate } from '../../dates';

/**
 * An oppgave with one of these two ids is a søknadsoppgave, the task for an application. NORM_DATO is its deadline
 * when it was made. Oppgave accepts this field, though its published API does not say so.
 */
export type SoknadsoppgaveMetadata = Partial<Record<'SOKNAD_ID' | 'BEHANDLING_ID' | 'NORM_DATO', string>>;

/** An oppgave, under Oppgave's own names. */
export interface Oppgave {
  id: number;
  versjon: number;
  tema: string;
  oppgavetype: string;
  status: string;
  tildeltEnhetsnr?: string;
  journalpostId?: string;
  aktoerId?: string;
  orgnr?: string;
  mappeId?: number | null;
  saksreferanse?: string;
  tilordnetRessurs?: string;
  beskrivelse?: string;
  fristFerdigstillelse?: IsoDate;
  behandlingstype?: string;
  behandlesAvApplikasjon?: string;
  opprettetAvEnhetsnr?: string;
  metadata?: SoknadsoppgaveMetadata;
  /** Who made it and who last changed it. Each is a NAVident, or the name of an application. */
  opprettetAv?: string;
  endretAv?: string;
  opprettetTidspunkt?: string;
  endretTidspunkt?: string;
  ferdigstiltTidspunkt?: string;
}

export interface NewOppgave {
  tema: string;
  oppgavetype: string;
  prioritet: 'HOY' | 'NORM' | 'LAV';
  aktivDato: IsoDate;
  fristFerdigstillelse?: IsoDate;
  journalpostId?: string | null;
  aktoerId?: string | null;
  personident?: string;
  orgnr?: string;
  tildeltEnhetsnr: string;
  opprettetAvEnhetsnr: string;
  beskrivelse: string;
  saksreferanse?: string;
  tilordnetRessurs?: string;
  behandlingstype?: string;
  behandlesAvApplikasjon?: string;
  metadata?: SoknadsoppgaveMetadata;
}

/** Only what changes. An empty `tilordnetRessurs` clears the assignee. */
export interface OppgavePatch {
  id: number;
  versjon: number;
  status?: 'FERDIGSTILT';
  oppgavetype?: string;
  tildeltEnhetsnr?: string;
  tilordnetRessurs?: string;
  aktoerId?: string;
  personident?: string;
  mappeId?: null;
  beskrivelse?: string;
  endretAvEnhetsnr?: string;
}

/** What a rule wants: fields of the patch, a change of tema to note, and the reason for a move. */
export type WantedOppgaveChanges = Partial<OppgavePatch> & {
  tema?: { from?: string; to: string };
  reason?: string;
};

/** A caseworker, and not a system such as `bisys`. */
const NAV_IDENT = /^[A-Z]\d{6}$/;

/** The ident in capitals if it is a caseworker's, and otherwise undefined. */
export function asNavIdent(ident = ''): string | undefined {
  return NAV_IDENT.test(ident.toUpperCase()) ? ident.toUpperCase() : undefined;
}

export const isBidragTema = (tema: string | undefined): boolean => tema === 'BID' || tema === 'FAR';
export const isNonBidragTema = (tema: string | undefined): boolean =>
  tema !== undefined && !isBidragTema(tema);

export const isOppgaveClosed = ({ status }: Oppgave): boolean =>
  status === 'FERDIGSTILT' || status === 'FEILREGISTRERT';

/** Open, and Bidrag's to deal with. */
export const isOpenBidragOppgave = (oppgave: Oppgave): boolean =>
  !isOppgaveClosed(oppgave) && isBidragTema(oppgave.tema);

export const isOpenJfr = (oppgave: Oppgave): boolean =>
  isOpenBidragOppgave(oppgave) && oppgave.oppgavetype === 'JFR';

export function nextWorkingDay(dato: IsoDate): IsoDate {
  const next = addToDate(dato, { days: 1 });
  return isWorkingDay(next) ? next : nextWorkingDay(next);
}

/** What every new oppgave has. The tema is BID also for a FAR post, since Oppgave has no JFR under FAR. */
export const newOppgaveDefaults = (
  now: Date,
): Pick<NewOppgave, 'tema' | 'prioritet' | 'aktivDato' | 'fristFerdigstillelse'> => ({
  tema: 'BID',
  prioritet: 'HOY',
  aktivDato: dateInOslo(now),
  fristFerdigstillelse: nextWorkingDay(dateInOslo(now)),
});
