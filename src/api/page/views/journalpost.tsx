// One journalpost, also one that the service has not seen.

import type { VNode } from 'preact';
import * as api from '../api';
import { NoticeBox, MutedText, LayoutRow, PageSection } from '../parts/basics';
import { type TableLayout, ItemTable } from '../parts/table';
import type { ViewProps } from '../state/place';
import type { JournalpostJson as Post } from '../types';
import { journalpostBadge } from './journalposter';
import { RecipientDetailView, type RecipientViewDefinition } from './recipient';

const OPPGAVER: TableLayout<Post['oppgaver'][number]> = {
  columns: {
    Oppgave: ({ oppgaveId }) => oppgaveId,
    Enhet: ({ enhet }) => enhet,
    Status: ({ status }) => status,
    Deadline: ({ frist }) => frist,
  },
};

const VIEW: RecipientViewDefinition<Post> = {
  api: api.journalpostApiClient,
  idOf: ({ journalpostId }) => journalpostId,
  stateOf: journalpostBadge,
  factsOf: ({ status, tema, enhet }) => ({ Status: status, Tema: tema, Enhet: enhet }),
  // A post that the service knows nothing about may still turn out to be mottatt.
  canStop: ({ stoppet, sporet, status, tema }) => !stoppet && (sporet || (status ?? tema) === null),
  explanations: {
    synchronise:
      'Lifts any stop, so the post can get a new JFR. It is then read from bidrag-dokument, and its oppgaver are brought in step.',
    stop: 'The post gets no new JFR for as long as it is mottatt, or until it is synchronised. Nothing is closed.',
  },
  body: ({ oppgaver }) => (
    <PageSection title="Open JFRs">
      <MutedText>A JFR is the oppgave that asks a caseworker to file the journalpost on a sak.</MutedText>
      <ItemTable items={oppgaver} listing={OPPGAVER} />
    </PageSection>
  ),
  unknown: (actions) => (
    <PageSection>
      <NoticeBox tone="plain" title="The service has not seen this journalpost">
        Check the id: an oppgave's number is not that of its journalpost. If the id is right, synchronise it
        to give it its JFR, or stop it so that it gets none.
      </NoticeBox>
      <LayoutRow>{actions}</LayoutRow>
    </PageSection>
  ),
};

export const JournalpostDetailView = ({ id }: ViewProps): VNode => (
  <RecipientDetailView view={VIEW} id={id} />
);
