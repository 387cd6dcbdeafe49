import type { IsoDate } from '../../domain/dates';
import type { Hendelse, Personhendelse, Utfall } from '../../domain/abonnent/hendelse';
import { EVENT_TYPE_RULES } from '../../domain/abonnent/verification';

// Taking over from fp-mottak: what its export means for each of our rows.

/** How far fp-mottak has come with an event: unfinished, possibly sent, sent, or ended without sending. */
export type FpMottakEventProgress = 'UFERDIG' | 'MULIG_SENDT' | 'SENDT' | 'USENDT';

/** An event as fp-mottak has it. If nobody had a sak, fp-mottak has erased the idents and the date. */
export interface FpMottakEvent extends Omit<Personhendelse, 'personidenter'> {
  progress: FpMottakEventProgress;
  personidenter: string[] | null;
  aktoerIder: string[];
}

/** The same event as this service has it. */
export interface AbonnentEventToCompare extends Pick<
  Hendelse,
  | 'hendelseId'
  | 'type'
  | 'endringstype'
  | 'tidligereHendelseId'
  | 'opprettet'
  | 'status'
  | 'utfall'
  | 'aktoerIder'
  | 'isOnlyLink'
> {
  dato: IsoDate | null;
  /** Null once retention has erased the payload. */
  personidenter: string[] | null;
  /** This service has itself begun a call to deliver it. */
  calledByUs: boolean;
  /** FP-Sak has confirmed a delivery of it, ours or an imported one. */
  confirmed: boolean;
  /** What the export said of the event at the last import. */
  importedAs: string | null;
}

export type FpMottakAbonnentEventPair =
  | { theirs: FpMottakEvent; ours: AbonnentEventToCompare | null }
  | { theirs: null; ours: AbonnentEventToCompare };

/** The period in which one of the applications has seen every event, by the time that PDL made each (`opprettet`). */
export interface EventCoveragePeriod {
  start: Date;
  until: Date;
}

/** What an import can do to an event, with the words for its report. The keys are stored in the audit log. */
export const IMPORT_ACTION_DESCRIPTIONS = {
  SENDT: 'sent by fp-mottak',
  FORTSETTER: 'unfinished, and go on here',
  MULIG_SENDT: 'unfinished and possibly sent, and go on here',
  USENDT: 'ended unsent by fp-mottak',
  HOLDT_TILBAKE: 'would have been sent here, and stay unsent as fp-mottak chose',
  UTEN_SAK: 'not in the export since they had no sak, and otherwise stay as they are',
  VURDERES_IGJEN: 'not in the export, and are decided again here',
  UENDRET: 'left as they are: imported before, or delivered by this service',
} as const;
export type EventImportAction = keyof typeof IMPORT_ACTION_DESCRIPTIONS;

/** What an import does to one event. An event that gets no outcome (`utfall`) goes on from verification. */
export interface EventImportDecision {
  action: Exclude<EventImportAction, 'UENDRET'>;
  utfall: Utfall | null;
  /** What the export says of the event. This is stored, so that the same facts are not applied twice. */
  importedAs: string;
  tekst: string;
}

/** Marks an event that fp-mottak found no sak for. fp-mottak erases its payload at once, and its row at night. */
const UTEN_SAK = 'UTEN_SAK';

/** The outcomes that depend on a shadow's guess about which events fp-mottak had sent. */
const GUESSES: (Utfall | null)[] = ['VILLE_SENDT', 'ANNULLERT_FOER_SENDING', 'UENDRET', 'IKKE_RELEVANT'];

function fromTheirRow(
  theirs: FpMottakEvent,
  ours: AbonnentEventToCompare | null,
): Omit<EventImportDecision, 'importedAs'> {
  const { progress, type, endringstype, personidenter } = theirs;
  if (progress === 'SENDT') return { action: 'SENDT', utfall: 'SENDT', tekst: 'it had sent the event' };

  if (progress === 'USENDT' || !EVENT_TYPE_RULES[type].endringstyper.includes(endringstype)) {
    const tekst = `it had ended the event without sending${personidenter ? '' : ', as a rule because there was no sak'}`;
    if (ours?.utfall === 'VILLE_SENDT') return { action: 'HOLDT_TILBAKE', utfall: 'IKKE_SENDT', tekst };
    // This service did not send the event either, and its own outcome tells why.
    return { action: 'USENDT', utfall: ours?.utfall ?? 'IKKE_SENDT', tekst };
  }

  // An event that an operator has discarded stays discarded.
  const utfall = ours?.utfall === 'FORKASTET' ? 'FORKASTET' : null;
  return progress === 'MULIG_SENDT'
    ? { action: 'MULIG_SENDT', utfall, tekst: 'it had not finished the event, and may have sent it' }
    : { action: 'FORTSETTER', utfall, tekst: 'it had not finished the event' };
}

/** fp-mottak deletes the rows of events without a sak, so an event that it has seen and has no row for was not sent. */
function withoutTheirRow(
  ours: AbonnentEventToCompare,
  exported: EventCoveragePeriod,
): Omit<EventImportDecision, 'importedAs'> | null {
  // A dropped annulment is judged again even if fp-mottak may have seen it, since its predecessor may have been sent.
  const mayBeUnseen = ours.opprettet >= exported.until || ours.utfall === 'ANNULLERT_FOER_SENDING';
  if (mayBeUnseen && ours.personidenter && GUESSES.includes(ours.utfall)) {
    return {
      action: 'VURDERES_IGJEN',
      utfall: null,
      tekst: 'it has no row for the event, which is therefore decided again here',
    };
  }
  if (ours.opprettet < exported.start) return null;

  const tekst = 'it has no row for the event, so it found no sak or does not keep such events';
  const wasSeen = ours.opprettet < exported.until;
  // An event that fell due in the pause has been verified, and would have been sent but for the pause.
  const isVerified = ours.utfall === null && ours.status !== 'MOTTATT';
  if (ours.utfall === 'VILLE_SENDT' || (wasSeen && isVerified))
    return { action: 'HOLDT_TILBAKE', utfall: 'IKKE_SENDT', tekst };
  // The event is marked as having had no sak whatever its outcome is here, so that its annulment is sent.
  const mayBeAnnulled = ours.endringstype === 'OPPRETTET' && ours.utfall !== 'INGEN_SAK';
  return wasSeen && mayBeAnnulled ? { action: 'UTEN_SAK', utfall: ours.utfall, tekst } : null;
}

/** Sums up what the export says of the event. If it said the same at the last import, there is nothing to do. */
function factsAbout(theirs: FpMottakEvent | null, action: EventImportAction, digest: string): string {
  // What becomes of a missing row, or of an unfinished correction or annulment, depends on the rest of the export too.
  if (!theirs) return action === 'VURDERES_IGJEN' ? `MANGLER ${digest}` : UTEN_SAK;
  const { progress, endringstype, personidenter } = theirs;
  if (progress === 'UFERDIG' && endringstype !== 'OPPRETTET') return `${progress} ${digest}`;
  return progress === 'USENDT' && !personidenter ? UTEN_SAK : progress;
}

/** fp-mottak's facts replace a shadow's guesses, and never a real delivery of ours. Null leaves the event as it is. */
export function decideEventImport(
  { theirs, ours }: FpMottakAbonnentEventPair,
  exported: EventCoveragePeriod & { digest: string },
): EventImportDecision | null {
  if (ours?.confirmed || (ours?.calledByUs && theirs?.progress !== 'SENDT')) return null;
  const decision = theirs ? fromTheirRow(theirs, ours) : withoutTheirRow(ours, exported);
  if (!decision) return null;

  const importedAs = factsAbout(theirs, decision.action, exported.digest);
  if (ours?.importedAs === importedAs && ours.utfall !== 'VILLE_SENDT') return null;
  return { ...decision, importedAs, tekst: `Imported from fp-mottak: ${decision.tekst}` };
}
