import { recipientKindOf } from '../../domain/arbeidsflyt/recipients';

/** Where one kind of recipient is stored. `key` is the column that holds the recipient's id in both tables. */
export interface RecipientTableNames {
  state: string;
  timeline: string;
  key: string;
}

export const TABLES_BY_RECIPIENT_KIND = {
  journalpost: { state: 'journalpost_tilstand', timeline: 'journalpost_tidslinje', key: 'journalpost_id' },
  behandling: { state: 'behandling', timeline: 'behandling_tidslinje', key: 'mottaker' },
} satisfies Record<string, RecipientTableNames>;

/** An oppgave without an owner is stored nowhere, so it is looked for in vain among the journalposter. */
export const tableNamesForRecipient = (recipient: string): RecipientTableNames =>
  recipientKindOf(recipient) === 'behandling'
    ? TABLES_BY_RECIPIENT_KIND.behandling
    : TABLES_BY_RECIPIENT_KIND.journalpost;
