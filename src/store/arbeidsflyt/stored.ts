// This folder stores what arbeidsflyt knows: the inbox, and a state and a timeline for each journalpost and behandling.
// What the two kinds share is here, and each has a folder for the rest.

import type { Oppgave } from '../../domain/arbeidsflyt/common/oppgave';
import type { RecipientTimelineEntry } from '../../domain/arbeidsflyt/common/timeline';
import type { Clock } from '../../domain/flow-names';
import type { Sql } from '../database';
import { ConcurrentSaveFailure } from './inbox';
import { type RecipientTableNames, tableNamesForRecipient } from './tables';
import { insertTimelineEntriesSql } from './timeline';

/** What is saved together with a state. */
export interface ExtrasSavedWithState {
  /** New lines for the timeline. */
  lines?: RecipientTimelineEntry[];
  /** Oppgaver as they were just read or written. A journalpost keeps a row for each that is its open JFR. */
  oppgaver?: Oppgave[];
  /** A transaction to save in. */
  sql?: Sql;
}

/** How one kind of recipient writes its state. */
export interface RecipientStateStorage<State> {
  /**
   * The queries of a WITH clause, given the id as $1, the time as $2 and the stored version as $4.
   * The one named `saved` raises the version and returns the key, unless the version has changed.
   */
  queries: string;
  /** Their own parameters, from $5. */
  values(next: State, previous: State, extras: ExtrasSavedWithState): unknown[];
}

/** Null if there is no such recipient. */
export type LoadRecipientState<State> = (
  sql: Sql,
  id: string,
  clock: Clock,
) => Promise<StoredRecipientState<State> | null>;

/** A recipient's state as it was read or last saved. */
export class StoredRecipientState<State> {
  readonly id: string;
  state: State;
  /** 0 when it has never been saved. */
  private version: number;

  constructor(
    private readonly sql: Sql,
    readonly clock: Clock,
    private readonly storage: RecipientStateStorage<State>,
    loaded: { id: string; state: State; version: number },
  ) {
    ({ id: this.id, state: this.state, version: this.version } = loaded);
  }

  /** Saves all in one statement. Throws `ConcurrentSaveFailure` if somebody else has saved since. */
  async save(state: State, extras: ExtrasSavedWithState = {}): Promise<void> {
    const { id, storage } = this;
    const { lines = [], sql = this.sql } = extras;
    const saved = await sql(
      `WITH ${storage.queries}, lines AS (${insertTimelineEntriesSql(tableNamesForRecipient(id), 'saved')}) SELECT FROM saved`,
      [id, this.clock(), JSON.stringify(lines), this.version, ...storage.values(state, this.state, extras)],
    );
    if (saved.length === 0) throw new ConcurrentSaveFailure();
    this.state = state;
    this.version++;
  }

  async saveIfChanged(state: State, lines: RecipientTimelineEntry[] = []): Promise<void> {
    if (state !== this.state || lines.length > 0) await this.save(state, { lines });
  }
}

/** Keeps a pass from saving until the transaction ends. The pass then finds itself overtaken, and begins again. */
export async function lockRecipientState(transaction: Sql, recipient: string): Promise<void> {
  const { state, key } = tableNamesForRecipient(recipient);
  await transaction(`SELECT FROM ${state} WHERE ${key} = $1 FOR UPDATE`, [recipient]);
}

/** SQL that deletes up to $2 recipients which have been finished for 30 days at the time $1, and have no message left. */
export const deleteFinishedRecipientsSql = (
  { state, key }: RecipientTableNames,
  condition = 'true',
): string =>
  `DELETE FROM ${state} WHERE ${key} IN (
     SELECT ${key} FROM ${state} t WHERE ferdig_siden < $1::timestamptz - interval '30 days' AND ${condition}
       AND NOT EXISTS (SELECT FROM innboks WHERE mottaker = t.${key} AND status <> 'FERDIG')
       AND NOT EXISTS (SELECT FROM dead_letter_kafka WHERE message_key = t.${key})
     LIMIT $2 FOR UPDATE SKIP LOCKED)`;
