import { NEW_DOCUMENT, NL, norwegianDate, noteHeader, signatureOf } from '../shared/beskrivelse';
import { usualEnhet } from '../shared/enhet';
import { numberOf, parseJournalpostId } from '../shared/journalpost-id';
import { aktoerIdFor, type Context } from '../shared/look-ups';
import type { Journalfoering, Sporing } from '../shared/messages';
import {
  asNavIdent,
  type Creation,
  defaultFields,
  type NewOppgave,
  type Oppgave,
  type Patch,
} from '../shared/oppgave';
import type { Post } from './state';

export interface BehSakRequest extends Omit<Journalfoering, 'saker'> {
  post: Post;
  sak: string;
  sporing?: Sporing;
}

export type BehSakPlan = { mangler: string[] } | { opprett?: Creation; patcher: Patch[] };

function mentions({ journalpostId = '', beskrivelse = '' }: Oppgave, post: Post): boolean {
  const nummer = numberOf(post.id);
  return parseJournalpostId(journalpostId)?.nummer === nummer || beskrivelse.split(/\D+/).includes(nummer);
}

/** Whether this oppgave on a sak shows that the sak has been told of the post. The post's own JFR does not. */
export const sakAlreadyHasNote = (oppgave: Oppgave, post: Post): boolean =>
  mentions(oppgave, post) && !(oppgave.oppgavetype === 'JFR' && oppgave.journalpostId);

/** A journalført document must be dealt with in its sak: noted on the sak's open BEH_SAK, or in a new one. */
export async function planBehSak(
  oppdrag: BehSakRequest,
  aapne: Oppgave[],
  context: Context,
): Promise<BehSakPlan> {
  const { post, sak, sporing, tittel, dokumentDato } = oppdrag;
  const unaware = aapne.filter((oppgave) => !mentions(oppgave, post));
  if (aapne.length > 0 && unaware.length === 0) return { patcher: [] };

  const enhet = sporing?.enhet;
  if (tittel === undefined || !dokumentDato || !enhet) {
    const needed = Object.entries({ tittel, dokumentDato, 'sporing.enhetsnummer': enhet });
    return { mangler: needed.filter(([, value]) => value === undefined).map(([name]) => name) };
  }
  const entry = (lead: string): string =>
    `${noteHeader(context.now, signatureOf(sporing))}${lead}${tittel && ` (${tittel})`} mottatt ${norwegianDate(dokumentDato)}${NL}` +
    `· Dokumenter vedlagt: ${post.id}${NL}${NL}`;

  if (aapne.length > 0) {
    const noted = ({ id, versjon, beskrivelse = '' }: Oppgave): Patch => ({
      id,
      versjon,
      beskrivelse: entry(NEW_DOCUMENT) + beskrivelse,
    });
    return { patcher: unaware.map(noted) };
  }
  const valg = (await context.enhetErAktiv(enhet))
    ? { enhet, grunn: 'the post was journalført there' }
    : await usualEnhet(post, context);
  const oppgave: NewOppgave = {
    ...defaultFields(context.now),
    oppgavetype: 'BEH_SAK',
    saksreferanse: sak,
    journalpostId: null,
    aktoerId: await aktoerIdFor(post.gjelder, context),
    tildeltEnhetsnr: valg.enhet,
    opprettetAvEnhetsnr: valg.enhet,
    tilordnetRessurs: asNavIdent(sporing.brukerident),
    beskrivelse: entry('Behandle dokument'),
  };
  return { opprett: { oppgave, grunn: valg.grunn }, patcher: [] };
}
