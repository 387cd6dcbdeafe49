import type { Dato } from '../../domain/dato';
import type { Hendelse, Personhendelse, Utfall } from '../../domain/abonnent/hendelse';
import { REGLER } from '../../domain/abonnent/regler';

// Taking over from fp-mottak: what its export means for each of our rows.

/** How far fp-mottak has come with an event. */
export type Skjebne = 'UFERDIG' | 'MULIG_SENDT' | 'SENDT' | 'USENDT';

/** An event as fp-mottak has it. Without a sak it keeps no idents and no date. */
export interface HosFpMottak extends Omit<Personhendelse, 'personidenter'> {
  skjebne: Skjebne;
  personidenter: string[] | null;
  aktoerIder: string[];
}

/** The same event as this service has it. */
export interface HosOss extends Pick<
  Hendelse,
  | 'hendelseId'
  | 'type'
  | 'endringstype'
  | 'tidligereHendelseId'
  | 'opprettet'
  | 'utfall'
  | 'aktoerIder'
  | 'bareLenke'
> {
  dato: Dato | null;
  /** Null once retention has erased the payload. */
  personidenter: string[] | null;
  /** This service has itself begun a call to deliver it. */
  egenSending: boolean;
  /** FP-Sak has confirmed a delivery of it, ours or an imported one. */
  bekreftet: boolean;
  /** What the last import was told of it. */
  importertSom: string | null;
}

export type Par = { deres: HosFpMottak; vaar: HosOss | null } | { deres: null; vaar: HosOss };

/** The span of `opprettet` in which a side has seen every event. */
export interface Periode {
  fra: Date;
  til: Date;
}

export const TILTAK = {
  SENDT: 'sent by fp-mottak',
  FORTSETTER: 'unfinished, and go on here',
  MULIG_SENDT: 'unfinished and possibly sent, and go on here',
  USENDT: 'ended unsent by fp-mottak',
  HOLDT_TILBAKE: 'would have been sent here, and stay unsent as fp-mottak chose',
  VURDERES_IGJEN: 'not in the export, and are decided again here',
  UENDRET: 'left as they are: imported before, or delivered by this service',
} as const;
export type Tiltak = keyof typeof TILTAK;

/** What an import does to one event. An `utfall` of null lets it go on from verification. */
export interface Overtakelse {
  tiltak: Exclude<Tiltak, 'UENDRET'>;
  utfall: Utfall | null;
  /** Is stored, so that the same facts are not applied twice. */
  som: string;
  tekst: string;
}

/** What is stored of an event that fp-mottak found no sak for. It erases the payload then, and the row at night. */
export const UTEN_SAK = 'UTEN_SAK';

/** Verdicts that rest on what a shadow took to have been sent. */
const GJETNINGER: (Utfall | null)[] = ['VILLE_SENDT', 'ANNULLERT_FOER_SENDING', 'UENDRET', 'IKKE_RELEVANT'];

function fraEksport(deres: HosFpMottak, vaar: HosOss | null): Omit<Overtakelse, 'som'> {
  const { skjebne, type, endringstype, personidenter } = deres;
  if (skjebne === 'SENDT') return { tiltak: 'SENDT', utfall: 'SENDT', tekst: 'it had sent it' };

  if (skjebne === 'USENDT' || !REGLER[type].endringstyper.includes(endringstype)) {
    const tekst = `it ended it without sending${personidenter ? '' : ', as a rule because there was no sak'}`;
    if (vaar?.utfall === 'VILLE_SENDT') return { tiltak: 'HOLDT_TILBAKE', utfall: 'IKKE_SENDT', tekst };
    // Our own verdict agrees, and says more.
    return { tiltak: 'USENDT', utfall: vaar?.utfall ?? 'IKKE_SENDT', tekst };
  }

  // That drift has discarded it is no guess.
  const utfall = vaar?.utfall === 'FORKASTET' ? 'FORKASTET' : null;
  return skjebne === 'MULIG_SENDT'
    ? { tiltak: 'MULIG_SENDT', utfall, tekst: 'it had not finished it, and may have sent it' }
    : { tiltak: 'FORTSETTER', utfall, tekst: 'it had not finished it' };
}

/** fp-mottak deletes the rows of events without a sak, so one that it has seen and lacks was not sent. */
function utenforEksport(vaar: HosOss, eksport: Periode): Omit<Overtakelse, 'som'> | null {
  // A dropped annulment is judged again even if fp-mottak may have seen it, since its predecessor may have been sent.
  const mayBeUnseen = vaar.opprettet >= eksport.til || vaar.utfall === 'ANNULLERT_FOER_SENDING';
  if (mayBeUnseen && vaar.personidenter && GJETNINGER.includes(vaar.utfall)) {
    return {
      tiltak: 'VURDERES_IGJEN',
      utfall: null,
      tekst: 'it has no row, so this is decided again from what it has sent',
    };
  }
  if (vaar.opprettet >= eksport.fra && vaar.utfall === 'VILLE_SENDT') {
    return {
      tiltak: 'HOLDT_TILBAKE',
      utfall: 'IKKE_SENDT',
      tekst: 'it has no row, so it found no sak or kept none',
    };
  }
  return null;
}

/** What the export says of the event. If the last import said the same, there is nothing to do. */
function sagtOm(deres: HosFpMottak | null, tiltak: Tiltak, digest: string): string {
  // What becomes of a missing row, or of an unfinished change, depends on the rest of the export too.
  if (!deres) return tiltak === 'HOLDT_TILBAKE' ? UTEN_SAK : `MANGLER ${digest}`;
  const { skjebne, endringstype, personidenter } = deres;
  if (skjebne === 'UFERDIG' && endringstype !== 'OPPRETTET') return `${skjebne} ${digest}`;
  return skjebne === 'USENDT' && !personidenter ? UTEN_SAK : skjebne;
}

/** fp-mottak's facts replace a shadow's guesses, and never a real delivery of ours. Null changes nothing. */
export function overta({ deres, vaar }: Par, eksport: Periode & { digest: string }): Overtakelse | null {
  if (vaar?.bekreftet || (vaar?.egenSending && deres?.skjebne !== 'SENDT')) return null;
  const endring = deres ? fraEksport(deres, vaar) : utenforEksport(vaar, eksport);
  if (!endring) return null;

  const som = sagtOm(deres, endring.tiltak, eksport.digest);
  if (vaar?.importertSom === som && vaar.utfall !== 'VILLE_SENDT') return null;
  return { ...endring, som, tekst: `Imported from fp-mottak: ${endring.tekst}` };
}
