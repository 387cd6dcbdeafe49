import { bidragClients, type BidragServices } from '../../clients/arbeidsflyt/bidrag';
import type { OppgaveApi, OppgaveWriter } from '../../clients/arbeidsflyt/oppgave';
import type { Outcome } from '../../domain/arbeidsflyt/fate';
import type { Context } from '../../domain/arbeidsflyt/look-ups';
import type { Melding } from '../../domain/arbeidsflyt/melding';
import type { Linje } from '../../domain/arbeidsflyt/tidslinje';
import type { Clock } from '../../domain/flyt';
import type { KafkaRecord } from '../../kafka/types';
import type { Taken } from '../../store/arbeidsflyt/inbox';
import type { StoredPost } from '../../store/arbeidsflyt/poster';
import type { Database } from '../../store/database';
import { beginWrite, type FlytState } from '../../store/flyt';

export interface Dependencies {
  db: Database;
  oppgaver: OppgaveApi;
  /** Null in a shadow. */
  writer: OppgaveWriter | null;
  shadowDelayMs: number;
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
  flyt: FlytState;
  /** What a pass without a `writer` would have written. */
  skrivinger: Linje[];
}

export type PostPass = Pass & { stored: StoredPost };

/** The pause that follows a shadow holds only writes, so that its list of differences stays up to date. */
export const isPaused = ({ flyt }: Pass): boolean => flyt.pauset && !flyt.etterSkygge;

/** Asked right before each write, since a pause can begin in the middle of a pass. */
export const mayWrite = ({ db }: Dependencies): Promise<boolean> => beginWrite(db.sql, 'arbeidsflyt');

/** For one decision, so that no answer from a Bidrag service is older than the oppgaver that were read. */
export function newContext({ bidrag, unntatteEnheter, clock, writer, messages, flyt }: Pass): Context {
  const kanskjeGjort =
    !writer || messages.some(({ stempel }) => stempel.tid <= flyt.foerstKonsumert.getTime());
  const merknader = new Set<string>();
  return {
    ...bidragClients(bidrag, merknader),
    unntatteEnheter,
    now: clock(),
    kanskjeGjort,
    merknader,
    failures: [],
  };
}
