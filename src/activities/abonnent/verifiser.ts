import type { Pdl } from '../../clients/abonnent/pdl';
import { type Avslag, type Forelder, type Grunnlag, notYet, type Person } from '../../domain/abonnent/regel';
import { REGLER, vurderMotPdl, vurderUtenPdl } from '../../domain/abonnent/regler';
import type { Dato } from '../../domain/dato';
import { brukbareIdenter, erAktoerId } from '../../domain/ident';

/** PDL answers for any of a person's idents, so more than a few tries add nothing. */
const MAX_LOOKUPS = 3;

export type Verifisering =
  | Avslag
  | {
      kind: 'reflected';
      dato: Dato | null;
      aktoerIder: string[];
      foreldreIdenter: string[];
      foreldre: Forelder[];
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
export async function verifiser(pdl: Pdl, grunnlag: Grunnlag): Promise<Verifisering> {
  const regel = REGLER[grunnlag.hendelse.type];
  const identer = brukbareIdenter(grunnlag.hendelse.personidenter);

  let person: Person | null = null;
  let vurdering = vurderUtenPdl(grunnlag);
  if (!vurdering) {
    person = await firstFound(identer, (ident) => pdl.hentPerson(ident, regel.opplysninger));
    vurdering = vurderMotPdl(grunnlag, person);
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
  const { endringstype, dato: meldtDato } = grunnlag.hendelse;
  // An annulment must reach all who were told, also under an aktørId that the person no longer has.
  const told = endringstype === 'ANNULLERT' ? grunnlag.forgjengere.flatMap(({ meldtTil }) => meldtTil) : [];
  let tekst = person ? 'Verified in PDL' : 'An annulment that PDL has nothing to add to';
  if (endringstype === 'KORRIGERT' && meldtDato !== null && dato !== meldtDato) {
    tekst =
      "PDL never showed the new date, and FP-Sak has not been told of the fact. It goes with PDL's date";
  }
  return {
    kind: 'reflected',
    dato,
    aktoerIder: [...new Set([...aktoerIder, ...told])],
    foreldreIdenter,
    foreldre: person?.foreldre ?? [],
    tekst,
  };
}
