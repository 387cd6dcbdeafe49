import { hvem, NL, overskrift } from './beskrivelse';
import { vanligEnhet } from './enhet';
import { lesId, nummerAv } from './journalpost-id';
import type { Journalfoering, Sporing } from './melding';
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

/** A journalført document must be dealt with in its sak: noted on the sak's open BEH_SAK, or in a new one. */
export async function behSak(
  oppdrag: BehSakOppdrag,
  aapne: Oppgave[],
  context: Context,
): Promise<BehSakPlan> {
  const { post, sak, sporing, tittel, dokumentDato } = oppdrag;
  const nummer = nummerAv(post.id);
  const unaware = aapne.filter(
    ({ journalpostId = '', beskrivelse }) =>
      lesId(journalpostId)?.nummer !== nummer && beskrivelse && !beskrivelse.split(/\D+/).includes(nummer),
  );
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
