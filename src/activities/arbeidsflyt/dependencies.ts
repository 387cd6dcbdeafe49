import type { OppgaveApi } from '../../clients/arbeidsflyt/oppgave';
import type { Outcome } from '../../domain/arbeidsflyt/fate';
import type { Context, LookUps } from '../../domain/arbeidsflyt/look-ups';
import type { Melding } from '../../domain/arbeidsflyt/melding';
import type { Clock } from '../../domain/flyt';
import type { KafkaRecord } from '../../kafka/types';
import type { Taken } from '../../store/arbeidsflyt/inbox';
import type { StoredPost } from '../../store/arbeidsflyt/poster';
import type { Database } from '../../store/database';
import { erPauset } from '../../store/flyt';

export interface Dependencies {
  db: Database;
  oppgaver: OppgaveApi;
  /** Gives look-ups that remember nothing yet. */
  bidrag: () => LookUps;
  /** Reads a dead letter's payload. Null unless it is a message for this recipient. */
  reread: (record: KafkaRecord, mottaker: string) => Melding | null;
  /** Tells these recipients' workflows that something waits for them. */
  wake: (mottakere: string[]) => Promise<void>;
  unntatteEnheter: readonly string[];
  schedulerMaxRetry: number;
  clock: Clock;
}

/** What the steps of a pass over one journalpost share. */
export interface Pass extends Dependencies {
  stored: StoredPost;
  messages: Taken[];
  outcome: Outcome;
}

export const isPaused = ({ db }: Dependencies): Promise<boolean> => erPauset(db.sql, 'arbeidsflyt');

/** For one decision, so that no answer from a Bidrag service is older than the oppgaver that were read. */
export const newContext = ({ bidrag, unntatteEnheter, clock }: Dependencies): Context => ({
  lookUps: bidrag(),
  unntatteEnheter,
  now: clock(),
});
