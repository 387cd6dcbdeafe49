import { iDag } from '../../dato';
import { AUTOMATIC_JOB, NL, norwegianDate, noteHeader } from '../shared/beskrivelse';
import { type EnhetChoice, firstActiveEnhet, MACHINE_ENHET } from '../shared/enhet';
import type { Context } from '../shared/look-ups';
import { type Creation, isClosed, type Oppgave, uuidFor } from '../shared/oppgave';
import { isSoknadsoppgave, SOKNAD_TEMAER } from './soknadsoppgave';

export const DRIFT_ASKED = 'drift asked for it';

/** Why drift cannot have a copy of this oppgave. */
export function obstacleToCopy(oppgave: Oppgave): string | undefined {
  if (!isClosed(oppgave)) return 'is open';
  if (!SOKNAD_TEMAER.includes(oppgave.tema)) return "is not under one of Bidrag's temaer";
  if (oppgave.oppgavetype === 'JFR') return 'is a JFR, which comes back with synkroniser on its journalpost';
  return oppgave.saksreferanse ? undefined : 'belongs to no sak';
}

/** Whoever asks for the copy of an oppgave, and however often, Oppgave makes one. */
export const uuidForCopy = (oppgaveId: number): string => uuidFor('kopi', oppgaveId);

interface CopyOptions {
  hvorfor: string;
  /** What the oppgave is about, which is told again if its notes no longer say it. */
  etikett?: string;
  /** Where it goes if its enhet is nedlagt. */
  ellers?: Partial<EnhetChoice>[];
}

/** A closed oppgave as it comes back: where it lay, with its assignee, frist and notes. */
export async function copyOf(
  gammel: Oppgave,
  { hvorfor, etikett = '', ellers = [] }: CopyOptions,
  context: Context,
): Promise<Creation> {
  const { id, aktoerId, beskrivelse = '', fristFerdigstillelse: frist, metadata } = gammel;
  const valg = [{ enhet: gammel.tildeltEnhetsnr, grunn: 'it lay there' }, ...ellers];
  const { enhet, grunn } = await firstActiveEnhet(valg, aktoerId ? { aktoerId } : undefined, context);
  const notat = [!beskrivelse.includes(etikett) && etikett, `· Oppgaven er gjenopprettet fra oppgave ${id}`];
  const normDato = metadata?.NORM_DATO ?? (frist && norwegianDate(frist));
  return {
    erstatter: id,
    grunn: `${hvorfor}, and ${grunn}`,
    oppgave: {
      tema: gammel.tema,
      oppgavetype: gammel.oppgavetype,
      behandlingstype: gammel.behandlingstype,
      behandlesAvApplikasjon: gammel.behandlesAvApplikasjon,
      prioritet: 'LAV',
      aktivDato: iDag(context.now),
      fristFerdigstillelse: frist,
      saksreferanse: gammel.saksreferanse,
      aktoerId,
      orgnr: gammel.orgnr,
      tildeltEnhetsnr: enhet,
      opprettetAvEnhetsnr: gammel.opprettetAvEnhetsnr ?? MACHINE_ENHET,
      tilordnetRessurs: enhet === gammel.tildeltEnhetsnr ? gammel.tilordnetRessurs : undefined,
      beskrivelse:
        noteHeader(context.now, AUTOMATIC_JOB) + notat.filter(Boolean).join(NL) + NL + NL + beskrivelse,
      metadata: isSoknadsoppgave(gammel) ? { ...metadata, NORM_DATO: normDato } : undefined,
    },
  };
}
