import { bidragClients, type BidragServices } from '../../clients/arbeidsflyt/bidrag';
import type { OppgaveApi } from '../../clients/arbeidsflyt/oppgave';
import type { Outcome } from '../../domain/arbeidsflyt/fate';
import type { Context } from '../../domain/arbeidsflyt/look-ups';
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
  bidrag: BidragServices;
  /** Reads a dead letter's payload. Null unless it is a message for this recipient. */
  reread: (record: KafkaRecord, mottaker: string) => Melding | null;
  /** Tells these recipients' workflows that something waits for them. */
  wake: (mottakere: string[]) => Promise<void>;
  unntatteEnheter: readonly string[];
  schedulerMaxRetry: number;
  clock: Clock;
}

/** What the steps of a pass share. */
export interface Pass extends Dependencies, Outcome {
  mottaker: string;
  messages: Taken[];
}

export type PostPass = Pass & { stored: StoredPost };

export const isPaused = ({ db }: Dependencies): Promise<boolean> => erPauset(db.sql, 'arbeidsflyt');

/** For one decision, so that no answer from a Bidrag service is older than the oppgaver that were read. */
export function newContext({ bidrag, unntatteEnheter, clock }: Dependencies): Context {
  const merknader = new Set<string>();
  return { ...bidragClients(bidrag, merknader), unntatteEnheter, now: clock(), merknader, failures: [] };
}
