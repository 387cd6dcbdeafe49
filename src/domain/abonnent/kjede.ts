import type { Dato } from '../dato';
import { discardedOriginal } from './discards';
import type { Hendelse, Situasjon, Slutt, Utfall } from './hendelse';
import { byAge, Lenker } from './lenker';
import { erFraFoer, erMuligSendt, erSendt, wasSentWith } from './levering';
import { replacedBy, replacementOf, standing, successorInTheWay } from './successors';

type MedKjede = Pick<Situasjon, 'hendelse' | 'lenket'>;

const lenkerFor = ({ hendelse, lenket }: MedKjede): Lenker => new Lenker([hendelse, ...lenket]);

/** The stored events that the event goes back to, nearest first, without bare links. */
export const forgjengere = (situasjon: MedKjede): Hendelse[] =>
  lenkerFor(situasjon)
    .bakover(situasjon.hendelse)
    .filter(({ bareLenke }) => !bareLenke);

/** A fact that FP-Sak has confirmed, and has had no correction or annulment of. */
export interface Gjeldende {
  dato: Dato | null;
  egenKjede: boolean;
  /** A correction or an annulment of it is stored, and has not fallen away. */
  contested: boolean;
}

/** Such facts in the event's chain, and among the person's other events of its type. */
export function gjeldende({ hendelse, lenket }: MedKjede, utenforKjeden: Hendelse[]): Gjeldende[] {
  const others = [...lenket, ...utenforKjeden];
  const lenker = new Lenker([hendelse, ...others]);
  return others
    .filter((other) => erSendt(other) && other.endringstype !== 'ANNULLERT')
    .filter((sent) => !lenker.framover(sent).some((later) => later !== hendelse && erSendt(later)))
    .map((sent) => ({
      dato: sent.leveringer.at(-1)?.dato ?? null,
      egenKjede: lenket.includes(sent),
      contested: successorInTheWay(sent, lenker) !== undefined,
    }));
}

/** For an event that goes on: whether it tells of an unsent fact, and has had a successor that fell away. */
export function hasOutlivedSuccessor(situasjon: MedKjede): boolean {
  const { hendelse } = situasjon;
  if (hendelse.endringstype === 'ANNULLERT' || erSendt(hendelse)) return false;
  const successors = lenkerFor(situasjon).framover(hendelse);
  return successors.some(({ bareLenke }) => !bareLenke);
}

/** The unfinished events that the event replaces by ending in this way. */
export function replacedByEnd(situasjon: MedKjede, utfall: Utfall): Hendelse[] {
  const ended = { ...situasjon.hendelse, utfall };
  return forgjengere(situasjon).filter((earlier) => !earlier.utfall && standing(ended, earlier) === 'stands');
}

/** Whether a part of the chain is enough to tell that the event must wait. An older successor may close a cycle. */
export function clearlyWaitsForSuccessor(situasjon: MedKjede): boolean {
  const { hendelse } = situasjon;
  const lenker = lenkerFor(situasjon);
  return (
    successorInTheWay(hendelse, lenker)?.utfall === null &&
    lenker.framover(hendelse).every((later) => byAge(hendelse, later) < 0)
  );
}

function discardedWithOriginal({ hendelse }: Situasjon, lenker: Lenker): Slutt | null {
  const original = hendelse.discardedWith ? undefined : discardedOriginal(hendelse, lenker);
  if (!original) return null;
  const tekst = `Discarded along with ${original.hendelseId}, which it corrects`;
  return { utfall: 'FORKASTET', tekst, discardedWith: original.hendelseId };
}

function decidedBySuccessor({ hendelse }: Situasjon, lenker: Lenker): KjedeDom {
  const successor = successorInTheWay(hendelse, lenker);
  if (!successor) return null;
  return replacementOf(hendelse, lenker) ? replacedBy(successor) : { successor };
}

/** The latest moment at which the event may have reached FP-Sak, in epoch milliseconds, or null if it never has. */
function sistMeldt(hendelse: Hendelse, situasjon: Situasjon): number | null {
  if (erMuligSendt(hendelse)) return Math.max(...hendelse.leveringer.map(({ begynt }) => begynt.getTime()));
  return erFraFoer(hendelse, situasjon) ? situasjon.unknownUntil.getTime() : null;
}

/** The chain, from where it last began anew: an O that follows an annulment which FP-Sak has confirmed. */
function sisteDelAvKjeden(hendelse: Hendelse, lenker: Lenker): Hendelse[] {
  const earlier = lenker.bakover(hendelse).filter(({ bareLenke }) => !bareLenke);
  const start = earlier.find((link, i) => {
    const before = earlier[i + 1];
    return link.endringstype === 'OPPRETTET' && before?.endringstype === 'ANNULLERT' && erSendt(before);
  });
  return start ? [start, ...lenker.framover(start)] : lenker.kjede(hendelse);
}

/** The event's chain from its O on, if FP-Sak cannot have heard of anything in it. Otherwise it is empty. */
function ukjentForFpSak(situasjon: Situasjon, lenker: Lenker): Hendelse[] {
  const chain = sisteDelAvKjeden(situasjon.hendelse, lenker);
  const mayBeKnown = chain.some(
    (link) =>
      erMuligSendt(link) ||
      // A sak that was opened after none was found has read the fact from the register itself.
      link.utenSak ||
      // An old annulment tells of no fact, and it may be stamped before an O that is known to be unsent.
      (link.endringstype !== 'ANNULLERT' && erFraFoer(link, situasjon)),
  );
  return mayBeKnown || chain[0]?.endringstype !== 'OPPRETTET' ? [] : chain;
}

function annullertFoerSending(situasjon: Situasjon, lenker: Lenker): Slutt | null {
  if (situasjon.hendelse.endringstype !== 'ANNULLERT') return null;
  const [first] = ukjentForFpSak(situasjon, lenker);
  if (!first) return null;
  return { utfall: 'ANNULLERT_FOER_SENDING', tekst: `Annuls ${first.hendelseId}, which was never sent` };
}

function uendret(situasjon: Situasjon, lenker: Lenker): Slutt | null {
  const { hendelse } = situasjon;
  if (hendelse.endringstype !== 'KORRIGERT' || erMuligSendt(hendelse)) return null;
  // If it would replace an event that says something else, PDL must bear it out first.
  const differs = (earlier: Hendelse): boolean => earlier.dato !== hendelse.dato;
  if (hendelse.status === 'MOTTATT' && replacedByEnd(situasjon, 'UENDRET').some(differs)) return null;
  const meldt = (link: Hendelse): number => sistMeldt(link, situasjon) ?? 0;
  const last = lenker
    .kjede(hendelse)
    .filter((link) => link !== hendelse && meldt(link) > 0)
    .sort((a, b) => meldt(a) - meldt(b))
    .at(-1);
  if (!last || !wasSentWith(last, hendelse.dato)) return null;
  return { utfall: 'UENDRET', tekst: `FP-Sak got the same date with ${last.hendelseId}` };
}

/**
 * One person's events of one type take turns from verification to delivery. The waiting is done before
 * verification, so that it takes no place in the queue for FP-Sak.
 */
function foranIKoeen({ hendelse, underveis }: Situasjon, lenker: Lenker): { ventPaa: Hendelse } | null {
  if (hendelse.status !== 'MOTTATT') return null;
  const ahead = underveis.find((other) => erMuligSendt(other) || !successorInTheWay(other, lenker));
  return ahead ? { ventPaa: ahead } : null;
}

export type KjedeDom = Slutt | { successor: Hendelse } | { ventPaa: Hendelse } | null;

/** What the event's relatives mean for it: it ends, it waits for a successor or for its turn, or it goes on (null). */
export function kjedeDom(situasjon: Situasjon): KjedeDom {
  const lenker = lenkerFor(situasjon);
  return (
    discardedWithOriginal(situasjon, lenker) ??
    decidedBySuccessor(situasjon, lenker) ??
    annullertFoerSending(situasjon, lenker) ??
    foranIKoeen(situasjon, lenker) ??
    uendret(situasjon, lenker)
  );
}
