import type { PdlClient } from '../../clients/abonnent/pdl';
import type { EventSituation } from '../../domain/abonnent/hendelse';
import { factsConfirmedByFpSak, hasOutlivedSuccessor } from '../../domain/abonnent/chain';
import { possiblyDeliveredAktoerIder } from '../../domain/abonnent/deliveries';
import {
  type NotVerifiedVerdict,
  type VerificationBasis,
  notYetInPdlVerdict,
  type PdlPerson,
} from '../../domain/abonnent/event-type-rule';
import {
  isConfirmedByOtherChains,
  mayVerifyWithPdlDate,
  EVENT_TYPE_RULES,
  verifyWithPdlDate,
  verifyWithoutPdl,
} from '../../domain/abonnent/verification';
import type { IsoDate } from '../../domain/dates';
import { usableIdenter, isAktoerId } from '../../domain/ident';
import { loadEventsOfOtherChains } from '../../store/abonnent/situation';
import type { Sql } from '../../store/database';

/** PDL answers for any of a person's idents, so more than a few tries add nothing. */
const MAX_LOOKUPS = 3;

export type PdlVerificationResult =
  | NotVerifiedVerdict
  | {
      kind: 'reflected';
      dato: IsoDate | null;
      aktoerIder: string[];
      parentIdenter: string[];
      /** What PDL showed, if it was asked. */
      person: PdlPerson | null;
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

/** Verifies the event in PDL, and finds the people to deliver it for. */
export async function verifyInPdl(
  pdl: PdlClient,
  sql: Sql,
  situation: EventSituation,
  basis: VerificationBasis,
): Promise<PdlVerificationResult> {
  const rule = EVENT_TYPE_RULES[basis.hendelse.type];
  const identer = usableIdenter(basis.hendelse.personidenter);

  let person: PdlPerson | null = null;
  let verification = verifyWithoutPdl(basis);
  if (!verification) {
    person = await firstFound(identer, (ident) => pdl.fetchPerson(ident, rule.pdlFields));
    verification = rule.verify(basis, person);
  }
  let tekst = person ? 'Verified in PDL' : 'Accepted without asking PDL, which cannot confirm this annulment';
  if (verification.kind === 'notYet' && person && mayVerifyWithPdlDate(basis)) {
    const inFpSak = factsConfirmedByFpSak(situation, await loadEventsOfOtherChains(sql, situation));
    verification = verifyWithPdlDate(basis, person, inFpSak) ?? verification;
    tekst =
      "PDL never showed the event's date, and FP-Sak has not been told of the fact. It is sent with PDL's date";
  }
  if (verification.kind !== 'reflected') return verification;

  const { dato, foreldre } = verification;
  const known = foreldre ?? identer.filter(isAktoerId);
  const aktoerIder =
    known.length > 0
      ? known
      : await firstFound(identer, async (ident) => {
          const found = await pdl.fetchAktoerIder(ident);
          return found.length > 0 ? found : null;
        });
  if (!aktoerIder) return notYetInPdlVerdict('PDL has no aktørId for the person');

  const parentIdenter = [...(foreldre ?? []), ...(person?.foreldre ?? []).map(({ ident }) => ident)];
  // An annulment must name everyone whom its predecessors named, even by an aktørId that the person no longer has.
  const told =
    basis.hendelse.endringstype === 'ANNULLERT'
      ? basis.predecessors.flatMap(possiblyDeliveredAktoerIder)
      : [];
  return {
    kind: 'reflected',
    dato,
    aktoerIder: [...new Set([...aktoerIder, ...told])],
    parentIdenter,
    person,
    tekst,
  };
}

/** Whether FP-Sak got the same fact from another event while this one waited for a successor. */
export async function repeatsAlreadySentFact(
  sql: Sql,
  situation: EventSituation,
  { dato, person }: { dato: IsoDate | null; person: PdlPerson | null },
): Promise<boolean> {
  if (!person || !hasOutlivedSuccessor(situation)) return false;
  const inFpSak = factsConfirmedByFpSak(situation, await loadEventsOfOtherChains(sql, situation));
  return isConfirmedByOtherChains({ ...situation.hendelse, dato }, person, inFpSak);
}
