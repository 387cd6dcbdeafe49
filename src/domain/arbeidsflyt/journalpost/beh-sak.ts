import {
  ATTACHED,
  FIRST_DOCUMENT,
  NEW_DOCUMENT,
  NL,
  norwegianDate,
  noteHeader,
  signatureOf,
} from '../shared/beskrivelse';
import { usualEnhet } from '../shared/enhet';
import { numberOf, parseJournalpostId } from '../shared/journalpost-id';
import { aktoerIdFor, type Context } from '../shared/look-ups';
import type { Journalfoering, Sporing } from '../shared/messages';
import { asNavIdent, defaultFields, type NewOppgave, type Oppgave } from '../shared/oppgave';
import type { Update, Write } from '../shared/writes';
import type { Post } from './state';

export interface BehSakRequest extends Omit<Journalfoering, 'saker'> {
  post: Post;
  sak: string;
  sporing?: Sporing;
  /** The uuid for a new BEH_SAK. */
  uuid: string;
}

/** `missing` names the fields that the event should have had. */
export type BehSakPlan = { missing: string[] } | { writes: Write[] };

function mentions({ journalpostId = '', beskrivelse = '' }: Oppgave, post: Post): boolean {
  const nummer = numberOf(post.id);
  return parseJournalpostId(journalpostId)?.nummer === nummer || beskrivelse.split(/\D+/).includes(nummer);
}

/** Whether this oppgave on a sak shows that the sak has been told of the post. The post's own JFR does not. */
export const sakAlreadyHasNote = (oppgave: Oppgave, post: Post): boolean =>
  mentions(oppgave, post) && !(oppgave.oppgavetype === 'JFR' && oppgave.journalpostId);

/** A journalført document must be dealt with in its sak: noted on the sak's open BEH_SAK, or in a new one. */
export async function planBehSak(
  request: BehSakRequest,
  open: Oppgave[],
  context: Context,
): Promise<BehSakPlan> {
  const { post, sak, sporing, tittel, dokumentDato } = request;
  const unaware = open.filter((oppgave) => !mentions(oppgave, post));
  if (open.length > 0 && unaware.length === 0) return { writes: [] };

  const enhet = sporing?.enhet;
  if (tittel === undefined || !dokumentDato || !enhet) {
    const needed = Object.entries({ tittel, dokumentDato, 'sporing.enhetsnummer': enhet });
    return { missing: needed.filter(([, value]) => value === undefined).map(([name]) => name) };
  }
  const note = (lead: string): string =>
    `${noteHeader(context.now, signatureOf(sporing))}${lead}${tittel && ` (${tittel})`} mottatt ${norwegianDate(dokumentDato)}${NL}` +
    `${ATTACHED}${post.id}${NL}${NL}`;

  if (open.length > 0) {
    const withNote = ({ id, versjon, beskrivelse = '' }: Oppgave): Update => ({
      patch: { id, versjon, beskrivelse: note(NEW_DOCUMENT) + beskrivelse },
    });
    return { writes: unaware.map(withNote) };
  }
  const choice = (await context.isEnhetActive(enhet))
    ? { enhet, reason: 'the journalpost was filed there' }
    : await usualEnhet(post, context);
  const oppgave: NewOppgave = {
    ...defaultFields(context.now),
    oppgavetype: 'BEH_SAK',
    saksreferanse: sak,
    journalpostId: null,
    aktoerId: await aktoerIdFor(post.gjelder, context),
    tildeltEnhetsnr: choice.enhet,
    opprettetAvEnhetsnr: choice.enhet,
    tilordnetRessurs: asNavIdent(sporing.brukerident),
    beskrivelse: note(FIRST_DOCUMENT),
  };
  const reason = [choice.reason, ...context.remarks].join('. ');
  const purpose = `to have the document dealt with in sak ${sak}`;
  return { writes: [{ oppgave, uuid: request.uuid, purpose, reason }] };
}
