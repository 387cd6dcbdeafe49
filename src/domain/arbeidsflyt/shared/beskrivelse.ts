import { type Dato, iOslo } from '../../dato';
import type { Sporing } from './messages';
import type { Oppgave, WantedChanges } from './oppgave';
import type { Requester } from './patch';
import { type Instant, parseInstant } from './time';

// Caseworkers' tools read these entries, so their form is that of bidrag-arbeidsflyt. The newest comes first.

export const NL = '\r\n';
export const AUTOMATIC_JOB = 'Automatisk jobb';
export const NEW_DOCUMENT = '· Nytt dokument';
const NOBODY = 'ikke valgt';

const TYPE_LABELS: Record<string, string | undefined> = {
  JFR: 'Journalføring',
  VUR: 'Vurder dokument',
  VURD_HENV: 'Vurder henvendelse',
};
const fagomraade = (tema: string): string => (tema === 'FAR' ? 'Farskap' : 'Bidrag');

export function signatureOf(sporing: Sporing | undefined): string {
  if (!sporing || (sporing.navn === null && !sporing.brukerident)) return 'ukjent saksbehandler';
  const navn = sporing.navn === undefined ? 'ukjent saksbehandler' : (sporing.navn ?? 'Ukjent');
  return `${navn} (${[sporing.brukerident, sporing.enhet ?? 'ukjent enhet'].filter(Boolean).join(', ')})`;
}

export const norwegianDate = (dato: Dato): string => dato.split('-').reverse().join('.');

export const noteHeader = (now: Date, who: string): string =>
  `--- ${iOslo(now).toFormat('dd.MM.yyyy HH:mm')} ${who} ---${NL}`;

/** The end of the minute in which a document was last noted. Infinity if its entry has no time. */
export function lastNotedDocument(beskrivelse = ''): Instant | undefined {
  const at = beskrivelse.indexOf(NEW_DOCUMENT);
  if (at < 0) return undefined;
  const header = [...beskrivelse.slice(0, at).matchAll(/^--- (\d\d)\.(\d\d)\.(\d{4}) (\d\d:\d\d) /gm)].at(-1);
  const [, day = '', month = '', year = '', time = ''] = header ?? [];
  return parseInstant(`${year}-${month}-${day}T${time}:59.999`) ?? Infinity;
}

/** The tema that the newest note names. It keeps a retry from writing the same note twice. */
export function lastNotedTema(beskrivelse = ''): string | undefined {
  const noted = /^Fagområde endret til (Bidrag|Farskap)/m.exec(beskrivelse)?.[1];
  return noted && (noted === 'Farskap' ? 'FAR' : 'BID');
}

/** The entry for a change, or nothing if there is nothing to tell. Without `aktoer` the service itself acted. */
export function noteFor(
  foer: Oppgave,
  changes: WantedChanges,
  aktoer: Requester | undefined,
  now: Date,
): string {
  const { tema, oppgavetype: type, tildeltEnhetsnr: enhet, tilordnetRessurs: til } = changes;
  const fra = foer.tilordnetRessurs ?? '';
  const lines = [
    tema && `Fagområde endret til ${fagomraade(tema.til)}${tema.fra ? ` fra ${fagomraade(tema.fra)}` : ''}`,
    type &&
      `· Oppgavetype endret fra ${TYPE_LABELS[foer.oppgavetype] ?? foer.oppgavetype} til ${TYPE_LABELS[type] ?? type}`,
    enhet && `· Oppgave overført fra enhet ${foer.tildeltEnhetsnr ?? 'ukjent'} til ${enhet}`,
    til !== undefined &&
      til !== fra &&
      `${(enhet ?? type) ? '· ' : ''}Saksbehandler endret fra ${fra || NOBODY} til ${til || NOBODY}`,
  ].filter(Boolean);
  if (lines.length === 0) return '';
  return aktoer
    ? noteHeader(now, signatureOf(aktoer.sporing)) + lines.join(NL + NL) + NL + NL
    : noteHeader(now, AUTOMATIC_JOB) + lines.join(NL) + NL + NL + NL;
}
