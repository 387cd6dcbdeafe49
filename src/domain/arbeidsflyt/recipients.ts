// This folder has the rules of arbeidsflyt, the flow that keeps caseworkers' oppgaver (tasks) in step with letters and
// applications. Each message waits in an inbox for one recipient: the journalpost, behandling or oppgave that it is
// about. In a pass, a recipient takes its messages, reads its oppgaver, and writes what the rules ask for.
// The rules are in journalpost/ and behandling/, and what both use is in common/.

import type { BehandlingEvent } from './behandling/event';
import type {
  RecipientCheckRequest,
  OppgaveCopyRequest,
  JournalpostEvent,
  OppgaveChangeMessage,
} from './common/messages';

/** What a message in the inbox says. */
export type InboxMessageBody =
  JournalpostEvent | OppgaveChangeMessage | BehandlingEvent | RecipientCheckRequest | OppgaveCopyRequest;

export const isCheckRequest = (body: InboxMessageBody): body is RecipientCheckRequest =>
  body.kind === 'kontroller' || body.kind === 'synkroniser';

export interface RecipientKindDefinition {
  /** What its ids look like. PostgreSQL reads the pattern too. */
  id: RegExp;
  /** The kinds of message that it takes. */
  meldinger: InboxMessageBody['kind'][];
}

/** The recipients that this release knows. Whatever else is in the inbox waits for a release that knows it. */
export const RECIPIENT_KINDS = {
  journalpost: {
    id: /^(BID|JOARK)-\d+$/,
    meldinger: ['journalpost', 'oppgave', 'kontroller', 'synkroniser'],
  },
  /** An oppgave whose journalpost is not known yet, or that has none. */
  oppgave: { id: /^oppgave-\d+$/, meldinger: ['oppgave', 'gjenopprett'] },
  /** Named after the behandling or søknad that it was first known by. */
  behandling: {
    id: /^(behandling|soknad)-\d+$/,
    meldinger: ['behandling', 'oppgave', 'kontroller', 'synkroniser', 'gjenopprett'],
  },
} satisfies Record<string, RecipientKindDefinition>;

export type RecipientKindName = keyof typeof RECIPIENT_KINDS;

export const recipientKindOf = (mottaker: string): RecipientKindName | undefined =>
  (Object.keys(RECIPIENT_KINDS) as RecipientKindName[]).find((kindName) =>
    RECIPIENT_KINDS[kindName].id.test(mottaker),
  );

export const recipientIdForOppgave = (oppgaveId: number): string => `oppgave-${oppgaveId}`;
