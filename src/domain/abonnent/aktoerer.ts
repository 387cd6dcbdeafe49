import { isAktoerId, isPersonIdent } from '../ident';
import type { Hendelse } from './hendelse';
import { aktoerIderConfirmedByFpSak, possiblyDeliveredAktoerIder } from './deliveries';
import type { PdlParent } from './event-type-rule';

/** A person whom an event concerns. FP-Sak knows people by their aktørId, which is NAV's own id for a person. */
export interface Aktoer {
  /** Null for a parent who has no aktørId in PDL. */
  aktoerId: string | null;
  ident: string | null;
  rolle: string;
  /** Whether the person has a case (sak) in FP-Sak. Null until FP-Sak has been asked. */
  harSak: boolean | null;
  /** FP-Sak has confirmed a delivery that names them. */
  meldt: boolean;
  /** A delivery has named them, whether or not FP-Sak has confirmed it. */
  muligMeldt: boolean;
}

/**
 * Everyone whom an event has concerned, with their role, whether they had a case, and whether FP-Sak was told of
 * them.
 */
export function describeAktoerer(
  hendelse: Hendelse,
  foreldre: PdlParent[],
  medSak: string[] | null,
): Aktoer[] {
  const own = hendelse.personidenter.filter(isAktoerId);
  const isBirth = hendelse.type === 'FOEDSEL';
  const asked = [...own, ...hendelse.aktoerIder];
  const told = aktoerIderConfirmedByFpSak(hendelse);
  const named = possiblyDeliveredAktoerIder(hendelse);

  function describe(aktoerId: string): Aktoer {
    const parent = foreldre.find(({ aktoerIder }) => aktoerIder.includes(aktoerId));
    const isSelf = !isBirth || own.includes(aktoerId);
    return {
      aktoerId,
      ident: (isSelf ? hendelse.personidenter.find(isPersonIdent) : parent?.ident) ?? null,
      rolle: isSelf ? (isBirth ? 'BARN' : 'PERSON') : (parent?.rolle ?? 'FORELDER'),
      harSak: medSak && asked.includes(aktoerId) ? medSak.includes(aktoerId) : null,
      meldt: told.includes(aktoerId),
      muligMeldt: told.includes(aktoerId) || named.includes(aktoerId),
    };
  }
  const unreachable = foreldre
    .filter(({ aktoerIder }) => aktoerIder.length === 0)
    .map(({ ident, rolle }) => ({
      aktoerId: null,
      ident,
      rolle,
      harSak: null,
      meldt: false,
      muligMeldt: false,
    }));
  return [...[...new Set([...asked, ...named])].map(describe), ...unreachable];
}
