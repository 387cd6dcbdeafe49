import { hvem, NL, overskrift } from './beskrivelse';
import { vanligEnhet } from './enhet';
import { lesId, nummerAv } from './journalpost-id';
import type { Journalfoering, Sporing, Stempel } from './melding';
import { grunnfelter, type NyMedGrunn, type NyOppgave, type Oppgave, type Patch } from './oppgave';
import { aktoerIdFor, type Context } from './look-ups';
import type { Post } from './post';

/** A caseworker, and not a system such as `bisys`. */
const NAV_IDENT = /^[A-Z]\d{6}$/;

export interface BehSakOppdrag extends Omit<Journalfoering, 'saker'> {
  post: Post;
  sak: string;
  sporing?: Sporing;
}

export type BehSakPlan = { mangler: string[] } | { opprett?: NyMedGrunn; patcher: Patch[] };

const THIRTY_DAYS_MS = 30 * 86_400_000;

/** Reading the topic from its beginning must not make a BEH_SAK for years of old posts. A record without a time is not old. */
export const erForGammel = ({ tid }: Stempel, foerstStartet: Date | null): boolean =>
  tid > 0 && tid < Number(foerstStartet) - THIRTY_DAYS_MS;

export function nevner({ journalpostId = '', beskrivelse = '' }: Oppgave, post: Post): boolean {
  const nummer = nummerAv(post.id);
  return lesId(journalpostId)?.nummer === nummer || beskrivelse.split(/\D+/).includes(nummer);
}

/** A journalført document must be dealt with in its sak: noted on the sak's open BEH_SAK, or in a new one. */
export async function behSak(
  oppdrag: BehSakOppdrag,
  aapne: Oppgave[],
  context: Context,
): Promise<BehSakPlan> {
  const { post, sak, sporing, tittel, dokumentDato } = oppdrag;
  const unaware = aapne.filter((oppgave) => oppgave.beskrivelse && !nevner(oppgave, post));
  if (aapne.length > 0 && unaware.length === 0) return { patcher: [] };

  const enhet = sporing?.enhet;
  if (!tittel || !dokumentDato || !enhet) {
    const needed = Object.entries({ tittel, dokumentDato, 'sporing.enhetsnummer': enhet });
    return { mangler: needed.filter(([, value]) => !value).map(([name]) => name) };
  }
  const entry = (lead: string): string =>
    `${overskrift(context.now, hvem(sporing))}${lead} (${tittel}) mottatt ${dokumentDato.split('-').reverse().join('.')}${NL}` +
    `· Dokumenter vedlagt: ${post.id}${NL}${NL}`;

  if (aapne.length > 0) {
    const noted = ({ id, versjon, beskrivelse = '' }: Oppgave): Patch => ({
      id,
      versjon,
      beskrivelse: entry('· Nytt dokument') + beskrivelse,
    });
    return { patcher: unaware.map(noted) };
  }
  const ident = sporing.brukerident?.toUpperCase() ?? '';
  const valg = (await context.enhetErAktiv(enhet))
    ? { enhet, grunn: 'the post was journalført there' }
    : await vanligEnhet(post, context);
  const oppgave: NyOppgave = {
    ...grunnfelter(context.now),
    oppgavetype: 'BEH_SAK',
    saksreferanse: sak,
    journalpostId: null,
    aktoerId: await aktoerIdFor(post.gjelder, context),
    tildeltEnhetsnr: valg.enhet,
    opprettetAvEnhetsnr: valg.enhet,
    ...(NAV_IDENT.test(ident) && { tilordnetRessurs: ident }),
    beskrivelse: entry('Behandle dokument'),
  };
  return { opprett: { oppgave, grunn: valg.grunn }, patcher: [] };
}
