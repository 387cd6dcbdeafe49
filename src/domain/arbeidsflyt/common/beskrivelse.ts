import { type IsoDate, toOsloDateTime } from '../../dates';
import type { ActingCaseworker } from './messages';
import type { Oppgave, WantedOppgaveChanges } from './oppgave';
import { type EpochMillis, parseEpochMillis } from './time';

// An oppgave's beskrivelse is a list of notes, the newest first. Caseworkers' tools read the notes, so they have the
// form that bidrag-arbeidsflyt gave them.

export const BESKRIVELSE_NEWLINE = '\r\n';
export const AUTOMATIC_JOB_SIGNATURE = 'Automatisk jobb';
export const FIRST_DOCUMENT_NOTE_PREFIX = 'Behandle dokument';
export const NEW_DOCUMENT_NOTE_PREFIX = '· Nytt dokument';
export const ATTACHED_DOCUMENTS_PREFIX = '· Dokumenter vedlagt: ';
const NOBODY = 'ikke valgt';

const TYPE_LABELS: Record<string, string | undefined> = {
  JFR: 'Journalføring',
  VUR: 'Vurder dokument',
  VURD_HENV: 'Vurder henvendelse',
};
const fagomraade = (tema: string): string => (tema === 'FAR' ? 'Farskap' : 'Bidrag');

export function caseworkerSignature(sporing: ActingCaseworker | undefined): string {
  if (!sporing || (sporing.navn === null && !sporing.brukerident)) return 'ukjent saksbehandler';
  const navn = sporing.navn === undefined ? 'ukjent saksbehandler' : (sporing.navn ?? 'Ukjent');
  return `${navn} (${[sporing.brukerident, sporing.enhet ?? 'ukjent enhet'].filter(Boolean).join(', ')})`;
}

export const formatNorwegianDate = (dato: IsoDate): string => dato.split('-').reverse().join('.');

export const beskrivelseNoteHeader = (now: Date, who: string): string =>
  `--- ${toOsloDateTime(now).toFormat('dd.MM.yyyy HH:mm')} ${who} ---${BESKRIVELSE_NEWLINE}`;

/** A note on a BEH_SAK which says that a document has been filed in the sak. */
export interface FiledDocumentNote {
  /** It is the note that the oppgave was made with. */
  isFirst: boolean;
  /** The journalpost's id, if the note names exactly one. */
  post?: string;
  /** The end of the minute in the note's header. It is Infinity if the note has no header. */
  writtenBy: EpochMillis;
}

export function parseFiledDocumentNotes(beskrivelse = ''): FiledDocumentNote[] {
  return beskrivelse.split(/^(?=--- )/m).flatMap((note) => {
    const isAdded = note.includes(NEW_DOCUMENT_NOTE_PREFIX);
    if (!isAdded && !note.includes(BESKRIVELSE_NEWLINE + FIRST_DOCUMENT_NOTE_PREFIX)) return [];
    const [, day = '', month = '', year = '', time = ''] =
      /^--- (\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d) /.exec(note) ?? [];
    const posts = note.split(ATTACHED_DOCUMENTS_PREFIX).slice(1);
    return {
      isFirst: !isAdded,
      post: posts.length === 1 ? posts[0]?.split(BESKRIVELSE_NEWLINE)[0] : undefined,
      writtenBy: parseEpochMillis(`${year}-${month}-${day}T${time}:59.999`) ?? Infinity,
    };
  });
}

/** The tema that the newest note names. A retry looks at this, so that it does not write the same note twice. */
export function lastTemaInBeskrivelse(beskrivelse = ''): string | undefined {
  const noted = /^Fagområde endret til (Bidrag|Farskap)/m.exec(beskrivelse)?.[1];
  return noted && (noted === 'Farskap' ? 'FAR' : 'BID');
}

/** Who asked for a change, and the enhet to use if they name none. */
export interface OppgaveChangeRequester {
  sporing?: ActingCaseworker;
  enhet?: string;
}

/** The note for a change. It is empty if there is nothing to tell. */
export function beskrivelseNoteForChanges(
  before: Oppgave,
  changes: WantedOppgaveChanges,
  requester: OppgaveChangeRequester | undefined,
  now: Date,
): string {
  const { tema, oppgavetype: type, tildeltEnhetsnr: enhet, tilordnetRessurs: assignee } = changes;
  const formerAssignee = before.tilordnetRessurs ?? '';
  const lines = [
    tema && `Fagområde endret til ${fagomraade(tema.to)}${tema.from ? ` fra ${fagomraade(tema.from)}` : ''}`,
    type &&
      `· Oppgavetype endret fra ${TYPE_LABELS[before.oppgavetype] ?? before.oppgavetype} til ${TYPE_LABELS[type] ?? type}`,
    enhet && `· Oppgave overført fra enhet ${before.tildeltEnhetsnr ?? 'ukjent'} til ${enhet}`,
    assignee !== undefined &&
      assignee !== formerAssignee &&
      `${(enhet ?? type) ? '· ' : ''}Saksbehandler endret fra ${formerAssignee || NOBODY} til ${assignee || NOBODY}`,
  ].filter(Boolean);
  if (lines.length === 0) return '';
  return requester
    ? beskrivelseNoteHeader(now, caseworkerSignature(requester.sporing)) +
        lines.join(BESKRIVELSE_NEWLINE + BESKRIVELSE_NEWLINE) +
        BESKRIVELSE_NEWLINE +
        BESKRIVELSE_NEWLINE
    : beskrivelseNoteHeader(now, AUTOMATIC_JOB_SIGNATURE) +
        lines.join(BESKRIVELSE_NEWLINE) +
        BESKRIVELSE_NEWLINE +
        BESKRIVELSE_NEWLINE +
        BESKRIVELSE_NEWLINE;
}
