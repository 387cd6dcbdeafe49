// What crosses into Temporal and stays in its histories: ids and codes.

/** How a pass over one inbox ended. `UFERDIG` asks for another at once. */
export type PassResult = 'FERDIG' | 'PARKERT' | 'PAUSE' | 'UFERDIG';

/** The engine wants the next pass after this long. */
export interface PostponedPass {
  waitMs: number;
}

export interface ArbeidsflytActivities {
  avstemJournalpost: (journalpostId: string) => Promise<PassResult | PostponedPass>;
  /** Takes `behandling-<id>` or `soknad-<id>`. */
  avstemBehandling: (mottaker: string) => Promise<PassResult | PostponedPass>;
  /** Takes `oppgave-<id>`. */
  finnJournalpost: (mottaker: string) => Promise<PassResult | PostponedPass>;
  /** Makes dead letters of the messages that a pass has failed on for the last time. */
  parker: (mottaker: string, aarsak: string) => Promise<void>;
  gjenopplivAvbrudd: () => Promise<void>;
  /** Asks for a check of the posts and behandlinger that follow `after`. Returns the last one, or null when there are no more. */
  bestillKontroll: (after: string) => Promise<string | null>;
}
