import {
  ATTACHED_DOCUMENTS_PREFIX,
  FIRST_DOCUMENT_NOTE_PREFIX,
  NEW_DOCUMENT_NOTE_PREFIX,
  BESKRIVELSE_NEWLINE,
  formatNorwegianDate,
  beskrivelseNoteHeader,
  caseworkerSignature,
} from '../common/beskrivelse';
import { defaultEnhetForJournalpost } from '../common/enhet';
import { journalpostIdWithoutPrefix, parseJournalpostId } from '../common/journalpost-id';
import { aktoerIdOfGjelder, type OppgaveDecisionContext } from '../common/look-ups';
import type { JournalfoeringDetails, ActingCaseworker } from '../common/messages';
import { asNavIdent, newOppgaveDefaults, type NewOppgave, type Oppgave } from '../common/oppgave';
import type { OppgaveUpdate, OppgaveWrite } from '../common/writes';
import type { JournalpostState } from './state';

export interface BehSakRequest extends Omit<JournalfoeringDetails, 'saker'> {
  post: JournalpostState;
  sak: string;
  sporing?: ActingCaseworker;
  /** The uuid for a new BEH_SAK. */
  uuid: string;
}

/** `missing` names the fields that the event should have had. */
export type BehSakWritesOrMissingFields = { missing: string[] } | { writes: OppgaveWrite[] };

function mentions({ journalpostId = '', beskrivelse = '' }: Oppgave, post: JournalpostState): boolean {
  const nummer = journalpostIdWithoutPrefix(post.id);
  return parseJournalpostId(journalpostId)?.nummer === nummer || beskrivelse.split(/\D+/).includes(nummer);
}

/** Whether this oppgave on a sak shows that the sak has been told of the post. The post's own JFR does not. */
export const isPostAlreadyNotedInSak = (oppgave: Oppgave, post: JournalpostState): boolean =>
  mentions(oppgave, post) && !(oppgave.oppgavetype === 'JFR' && oppgave.journalpostId);

/** A journalført document must be dealt with in its sak: noted on the sak's open BEH_SAK, or in a new one. */
export async function decideBehSakWrites(
  request: BehSakRequest,
  open: Oppgave[],
  context: OppgaveDecisionContext,
): Promise<BehSakWritesOrMissingFields> {
  const { post, sak, sporing, tittel, dokumentDato } = request;
  const unaware = open.filter((oppgave) => !mentions(oppgave, post));
  if (open.length > 0 && unaware.length === 0) return { writes: [] };

  const enhet = sporing?.enhet;
  if (tittel === undefined || !dokumentDato || !enhet) {
    const needed = Object.entries({ tittel, dokumentDato, 'sporing.enhetsnummer': enhet });
    return { missing: needed.filter(([, value]) => value === undefined).map(([name]) => name) };
  }
  const note = (lead: string): string =>
    `${beskrivelseNoteHeader(context.now, caseworkerSignature(sporing))}${lead}${tittel && ` (${tittel})`} mottatt ${formatNorwegianDate(dokumentDato)}${BESKRIVELSE_NEWLINE}` +
    `${ATTACHED_DOCUMENTS_PREFIX}${post.id}${BESKRIVELSE_NEWLINE}${BESKRIVELSE_NEWLINE}`;

  if (open.length > 0) {
    const withNote = ({ id, versjon, beskrivelse = '' }: Oppgave): OppgaveUpdate => ({
      patch: { id, versjon, beskrivelse: note(NEW_DOCUMENT_NOTE_PREFIX) + beskrivelse },
    });
    return { writes: unaware.map(withNote) };
  }
  const choice = (await context.isEnhetActive(enhet))
    ? { enhet, reason: 'the journalpost was filed there' }
    : await defaultEnhetForJournalpost(post, context);
  const oppgave: NewOppgave = {
    ...newOppgaveDefaults(context.now),
    oppgavetype: 'BEH_SAK',
    saksreferanse: sak,
    journalpostId: null,
    aktoerId: await aktoerIdOfGjelder(post.gjelder, context),
    tildeltEnhetsnr: choice.enhet,
    opprettetAvEnhetsnr: choice.enhet,
    tilordnetRessurs: asNavIdent(sporing.brukerident),
    beskrivelse: note(FIRST_DOCUMENT_NOTE_PREFIX),
  };
  const reason = [choice.reason, ...context.remarks].join('. ');
  const purpose = `to have the document dealt with in sak ${sak}`;
  return { writes: [{ oppgave, uuid: request.uuid, purpose, reason }] };
}
