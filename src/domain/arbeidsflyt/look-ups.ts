import type { JournalpostId } from './journalpost-id';
import type { Fakta, Gjelder } from './melding';

/** What the rules may ask the Bidrag services. A question is sent once, however often it is asked. */
export interface LookUps {
  /** For the timeline: each 404 or 403 that has been taken for an answer. */
  merknader: Set<string>;
  /** Null when bidrag-dokument has no such post. */
  journalpost(id: JournalpostId): Promise<Fakta | null>;
  aktoerId(fnr: string): Promise<string | null>;
  arbeidsfordeling(aktoerId: string, behandlingstema: string | null): Promise<string | null>;
  journalfoerendeEnheter(): Promise<string[]>;
  enhetErAktiv(enhet: string): Promise<boolean>;
  harTilgang(navIdent: string, tema: string): Promise<boolean>;
}

/** All that a rule has of the outside world. */
export interface Context {
  lookUps: LookUps;
  unntatteEnheter: readonly string[];
  now: Date;
}

export async function aktoerIdFor(
  gjelder: Gjelder | undefined,
  { lookUps }: Context,
): Promise<string | null> {
  if (!gjelder) return null;
  return 'aktoerId' in gjelder ? gjelder.aktoerId : lookUps.aktoerId(gjelder.fnr);
}

/** Gives undefined if the work fails, and adds the error to `failures`, so that other work can go on. */
export function attempt<T>(work: Promise<T>, failures: Error[]): Promise<T | undefined> {
  return work.catch((error: unknown) => void failures.push(error as Error));
}
