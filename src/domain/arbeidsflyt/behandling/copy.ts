import { dateInOslo } from '../../dates';
import {
  AUTOMATIC_JOB_SIGNATURE,
  BESKRIVELSE_NEWLINE,
  formatNorwegianDate,
  beskrivelseNoteHeader,
} from '../common/beskrivelse';
import { type EnhetWithReason, firstActiveEnhet, AUTOMATIC_CREATOR_ENHET } from '../common/enhet';
import type { OppgaveDecisionContext } from '../common/look-ups';
import { isOppgaveClosed, type Oppgave } from '../common/oppgave';
import { type OppgaveCreation, deterministicUuid } from '../common/writes';
import { isSoknadsoppgave, SOKNAD_TEMAER } from './soknadsoppgave';

export const DRIFT_ASKED_REASON = 'as drift asked';

/** Why drift cannot have a copy of this oppgave. */
export function reasonNotToCopyOppgave(oppgave: Oppgave): string | undefined {
  if (!isOppgaveClosed(oppgave)) return 'is open';
  if (!SOKNAD_TEMAER.includes(oppgave.tema)) return "is not under one of Bidrag's temaer";
  if (oppgave.oppgavetype === 'JFR') return 'is a JFR, which comes back with synkroniser on its journalpost';
  return oppgave.saksreferanse ? undefined : 'belongs to no sak';
}

interface CopyOptions {
  /** For the timeline, which says "to replace oppgave 700001, <why>". */
  why: string;
  /** What the oppgave is about, which is told again if its notes no longer say it. */
  label?: string;
  /** Where it goes if its enhet is nedlagt. */
  fallbacks?: Partial<EnhetWithReason>[];
}

/** A closed oppgave as it comes back: where it lay, with its assignee, frist and notes. */
export async function copyOfClosedOppgave(
  old: Oppgave,
  { why, label = '', fallbacks = [] }: CopyOptions,
  context: OppgaveDecisionContext,
): Promise<OppgaveCreation> {
  const { id, aktoerId, beskrivelse = '', fristFerdigstillelse: frist, metadata } = old;
  const candidates = [{ enhet: old.tildeltEnhetsnr, reason: 'the old oppgave was there' }, ...fallbacks];
  const { enhet, reason } = await firstActiveEnhet(candidates, aktoerId ? { aktoerId } : undefined, context);
  const note = [!beskrivelse.includes(label) && label, `· Oppgaven er gjenopprettet fra oppgave ${id}`];
  const normDato = metadata?.NORM_DATO ?? (frist && formatNorwegianDate(frist));
  return {
    replaces: id,
    // Whoever asks for the copy of an oppgave, and however often, Oppgave makes one.
    uuid: deterministicUuid('kopi', id),
    purpose: `to replace oppgave ${id}, ${why}`,
    reason,
    oppgave: {
      tema: old.tema,
      oppgavetype: old.oppgavetype,
      behandlingstype: old.behandlingstype,
      behandlesAvApplikasjon: old.behandlesAvApplikasjon,
      prioritet: 'LAV',
      aktivDato: dateInOslo(context.now),
      fristFerdigstillelse: frist,
      saksreferanse: old.saksreferanse,
      aktoerId,
      orgnr: old.orgnr,
      tildeltEnhetsnr: enhet,
      opprettetAvEnhetsnr: old.opprettetAvEnhetsnr ?? AUTOMATIC_CREATOR_ENHET,
      tilordnetRessurs: enhet === old.tildeltEnhetsnr ? old.tilordnetRessurs : undefined,
      beskrivelse:
        beskrivelseNoteHeader(context.now, AUTOMATIC_JOB_SIGNATURE) +
        note.filter(Boolean).join(BESKRIVELSE_NEWLINE) +
        BESKRIVELSE_NEWLINE +
        BESKRIVELSE_NEWLINE +
        beskrivelse,
      metadata: isSoknadsoppgave(old) ? { ...metadata, NORM_DATO: normDato } : undefined,
    },
  };
}
