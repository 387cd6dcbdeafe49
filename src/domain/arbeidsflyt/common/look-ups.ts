import type { JournalpostId } from './journalpost-id';
import type { GjelderIdent, JournalpostFacts } from './messages';

/** What the rules may ask the Bidrag services. A question is sent once, however often it is asked. */
export interface BidragLookUps {
  /** Null when bidrag-dokument has no such post. */
  journalpost: (id: JournalpostId) => Promise<JournalpostFacts | null>;
  aktoerId: (fnr: string) => Promise<string | null>;
  arbeidsfordeling: (aktoerId: string, behandlingstema: string | null) => Promise<string | null>;
  journalfoerendeEnheter: () => Promise<string[]>;
  /** Throws when it cannot tell. */
  isEnhetActive: (enhet: string) => Promise<boolean>;
  hasAccess: (navIdent: string, tema: string) => Promise<boolean>;
  /** An employee's name. Null on any error, since a note can be written without the name. */
  navn: (navIdent: string) => Promise<string | null>;
}

/** All that the rules have of the outside world during one decision. */
export interface OppgaveDecisionContext extends BidragLookUps {
  exemptEnheter: readonly string[];
  now: Date;
  /** For the timeline: why something was not done, and each 404 or 403 that was taken for an answer. */
  remarks: Set<string>;
  /** The look-ups that failed. The rules still plan every write that does not depend on them. */
  failures: Error[];
}

export async function aktoerIdOfGjelder(
  gjelder: GjelderIdent | undefined,
  lookUps: BidragLookUps,
): Promise<string | null> {
  if (!gjelder) return null;
  return 'aktoerId' in gjelder ? gjelder.aktoerId : lookUps.aktoerId(gjelder.fnr);
}

/** Gives undefined if the work fails, and notes the error, so that other work can go on. */
export const catchIntoFailureList = <T>(
  work: Promise<T>,
  notes: { failures: Error[] },
): Promise<T | undefined> => work.catch((error: unknown) => void notes.failures.push(error as Error));
