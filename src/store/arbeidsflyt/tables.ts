import { recipientKindOf } from '../../domain/arbeidsflyt/recipients';

/** Where one kind of recipient is stored. `key` is the column that holds the recipient's id in both tables. */
export interface Tables {
  state: string;
  timeline: string;
  key: string;
}

export const TABLES = {
  journalpost: { state: 'journalpost_tilstand', timeline: 'journalpost_tidslinje', key: 'journalpost_id' },
  behandling: { state: 'behandling', timeline: 'behandling_tidslinje', key: 'mottaker' },
} satisfies Record<string, Tables>;

/** An oppgave without an owner is stored nowhere, so it is looked for in vain among the journalposter. */
export const tablesOf = (recipient: string): Tables =>
  recipientKindOf(recipient) === 'behandling' ? TABLES.behandling : TABLES.journalpost;
