import { usableIdenter, isDNummer, isPersonIdent } from '../ident';
import {
  amendsPossiblySentEvent,
  TOO_OLD_VERDICT,
  isTooOldForBenefit,
  type VerificationBasis,
  irrelevantEventVerdict,
  notYetInPdlVerdict,
  type PdlPerson,
  type EventTypeRule,
  latestDate,
  UNKNOWN_PERSON_VERDICT,
} from './event-type-rule';

function hasOnlyDNummer({ hendelse }: VerificationBasis): boolean {
  const personIdenter = usableIdenter(hendelse.personidenter).filter(isPersonIdent);
  return personIdenter.length > 0 && personIdenter.every(isDNummer);
}

/** The register also publishes a birth when an immigrant is registered, sometimes with only the year of birth. */
function isTooOldInPdl(basis: VerificationBasis, person: PdlPerson): boolean {
  if (basis.hendelse.dato !== null || amendsPossiblySentEvent(basis)) return false;
  const latest = latestDate(person.births.map(({ dato, year }) => dato ?? (year ? `${year}-12-31` : null)));
  return latest !== null && isTooOldForBenefit(latest, basis.iDag);
}

export const birthRule: EventTypeRule = {
  leesah: { opplysningstype: 'FOEDSELSDATO_V1', record: 'foedselsdato', dato: 'foedselsdato' },
  fpsak: { type: 'FØDSEL', aktoerer: 'aktørIdForeldre', dato: 'fødselsdato' },
  endringstyper: ['OPPRETTET', 'KORRIGERT', 'ANNULLERT'],
  expires: true,
  pdlFields: ['births', 'foreldre'],

  shownDates: ({ births }) => [latestDate(births.map(({ dato }) => dato))],

  verify(basis, person) {
    const { endringstype, dato } = basis.hendelse;
    const isAnnulment = endringstype === 'ANNULLERT';
    if (person && isTooOldInPdl(basis, person)) return TOO_OLD_VERDICT;

    // PDL often no longer shows the parents once a birth is annulled. So an annulment is also delivered for the
    // parents whom earlier events named.
    const earlier = [...basis.predecessors.map(({ aktoerIder }) => aktoerIder), ...basis.earlierDeliveries];
    const shown = (person?.foreldre ?? []).flatMap(({ aktoerIder }) => aktoerIder);
    const foreldre = [...new Set([...shown, ...(isAnnulment ? earlier.flat() : [])])];
    if (isAnnulment && foreldre.length > 0) return { kind: 'reflected', dato: null, foreldre };

    if (!person) return UNKNOWN_PERSON_VERDICT;
    if (person.foreldre.length === 0 && hasOnlyDNummer(basis) && !amendsPossiblySentEvent(basis)) {
      return irrelevantEventVerdict('The child has only a D-number, and no parents');
    }
    if (foreldre.length === 0) return notYetInPdlVerdict('PDL shows no parent with an aktørId');

    const dates = person.births.map((birth) => birth.dato);
    if (endringstype === 'KORRIGERT' && dato !== null && !dates.includes(dato)) {
      return notYetInPdlVerdict('PDL does not show the new date');
    }
    // FP-Sak accepts a birth without a date, and then fails on it.
    const foedselsdato = dato ?? latestDate(dates);
    return foedselsdato
      ? { kind: 'reflected', dato: foedselsdato, foreldre }
      : notYetInPdlVerdict('PDL shows no date of birth');
  },
};
