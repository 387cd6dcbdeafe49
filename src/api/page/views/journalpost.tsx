// One journalpost, also one that the service has not seen.

import type { VNode } from 'preact';
import * as api from '../api';
import { Note, Quiet, Row, Section } from '../parts/basics';
import { type Listing, Table } from '../parts/table';
import type { ViewProps } from '../state/place';
import type { Journalpost as Post } from '../types';
import { stateOfPost } from './journalposter';
import { Recipient, type RecipientView } from './recipient';

const OPPGAVER: Listing<Post['oppgaver'][number]> = {
  columns: {
    Oppgave: ({ oppgaveId }) => oppgaveId,
    Enhet: ({ enhet }) => enhet,
    Status: ({ status }) => status,
    Deadline: ({ frist }) => frist,
  },
};

const VIEW: RecipientView<Post> = {
  api: api.journalpost,
  idOf: ({ journalpostId }) => journalpostId,
  stateOf: stateOfPost,
  factsOf: ({ status, tema, enhet }) => ({ Status: status, Tema: tema, Enhet: enhet }),
  // A post that the service knows nothing about may still turn out to be mottatt.
  canStop: ({ stoppet, sporet, status, tema }) => !stoppet && (sporet || (status ?? tema) === null),
  explanations: {
    synchronise:
      'Lifts any stop, so the post can get a new JFR. It is then read from bidrag-dokument, and its oppgaver are brought in step.',
    stop: 'The post gets no new JFR for as long as it is mottatt, or until it is synchronised. Nothing is closed.',
  },
  body: ({ oppgaver }) => (
    <Section title="Open JFRs">
      <Quiet>A JFR is the oppgave that asks a caseworker to file the journalpost on a sak.</Quiet>
      <Table items={oppgaver} listing={OPPGAVER} />
    </Section>
  ),
  unknown: (actions) => (
    <Section>
      <Note tone="plain" title="The service has not seen this journalpost">
        Check the id: an oppgave's number is not that of its journalpost. If the id is right, synchronise it
        to give it its JFR, or stop it so that it gets none.
      </Note>
      <Row>{actions}</Row>
    </Section>
  ),
};

export const Journalpost = ({ id }: ViewProps): VNode => <Recipient view={VIEW} id={id} />;
