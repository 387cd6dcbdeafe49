import type { Pdl } from '../../clients/abonnent/pdl';
import type { Situasjon } from '../../domain/abonnent/hendelse';
import { gjeldende, hasOutlivedSuccessor } from '../../domain/abonnent/kjede';
import { meldtTil } from '../../domain/abonnent/levering';
import { type Avslag, type Grunnlag, notYet, type Person } from '../../domain/abonnent/regel';
import {
  isConfirmedByOthers,
  kanTaPdlsDato,
  REGLER,
  vurderMedPdlsDato,
  vurderUtenPdl,
} from '../../domain/abonnent/regler';
import type { Dato } from '../../domain/dato';
import { brukbareIdenter, erAktoerId } from '../../domain/ident';
import { loadUtenforKjeden } from '../../store/abonnent/situasjon';
import type { Sql } from '../../store/database';

/** PDL answers for any of a person's idents, so more than a few tries add nothing. */
const MAX_LOOKUPS = 3;

export type Verifisering =
  | Avslag
  | {
      kind: 'reflected';
      dato: Dato | null;
      aktoerIder: string[];
      foreldreIdenter: string[];
      /** What PDL showed, if it was asked. */
      person: Person | null;
      /** For the timeline. */
      tekst: string;
    };

async function firstFound<T>(
  identer: string[],
  lookUp: (ident: string) => Promise<T | null>,
): Promise<T | null> {
  for (const ident of identer.slice(0, MAX_LOOKUPS)) {
    const found = await lookUp(ident);
    if (found) return found;
  }
  return null;
}

/** Asks PDL what the event's rule needs, and finds the aktører to deliver it for. */
export async function verifiser(
  pdl: Pdl,
  sql: Sql,
  situasjon: Situasjon,
  grunnlag: Grunnlag,
): Promise<Verifisering> {
  const regel = REGLER[grunnlag.hendelse.type];
  const identer = brukbareIdenter(grunnlag.hendelse.personidenter);

  let person: Person | null = null;
  let vurdering = vurderUtenPdl(grunnlag);
  if (!vurdering) {
    person = await firstFound(identer, (ident) => pdl.hentPerson(ident, regel.opplysninger));
    vurdering = regel.vurder(grunnlag, person);
  }
  let tekst = person ? 'Verified in PDL' : 'An annulment that PDL has nothing to add to';
  if (vurdering.kind === 'notYet' && person && kanTaPdlsDato(grunnlag)) {
    const hosFpSak = gjeldende(situasjon, await loadUtenforKjeden(sql, situasjon));
    vurdering = vurderMedPdlsDato(grunnlag, person, hosFpSak) ?? vurdering;
    tekst = "PDL never showed its date, and FP-Sak has not been told of the fact. It goes with PDL's date";
  }
  if (vurdering.kind !== 'reflected') return vurdering;

  const { dato, foreldre } = vurdering;
  const known = foreldre ?? identer.filter(erAktoerId);
  const aktoerIder =
    known.length > 0
      ? known
      : await firstFound(identer, async (ident) => {
          const found = await pdl.hentAktoerIder(ident);
          return found.length > 0 ? found : null;
        });
  if (!aktoerIder) return notYet('PDL has no aktørId for the person');

  const foreldreIdenter = [...(foreldre ?? []), ...(person?.foreldre ?? []).map(({ ident }) => ident)];
  // An annulment must reach all who were told, also under an aktørId that the person no longer has.
  const told = grunnlag.hendelse.endringstype === 'ANNULLERT' ? grunnlag.forgjengere.flatMap(meldtTil) : [];
  return {
    kind: 'reflected',
    dato,
    aktoerIder: [...new Set([...aktoerIder, ...told])],
    foreldreIdenter,
    person,
    tekst,
  };
}

/** Whether a verified event that a successor has held back tells only what FP-Sak has since had from another event. */
export async function repeatsOthers(
  sql: Sql,
  situasjon: Situasjon,
  { dato, person }: { dato: Dato | null; person: Person | null },
): Promise<boolean> {
  if (!person || !hasOutlivedSuccessor(situasjon)) return false;
  const hosFpSak = gjeldende(situasjon, await loadUtenforKjeden(sql, situasjon));
  return isConfirmedByOthers({ ...situasjon.hendelse, dato }, person, hosFpSak);
}
