// Lists of journalposter.

import type { VNode } from 'preact';
import * as api from '../api';
import { Quiet, Section, State } from '../parts/basics';
import { type Conditions, describeWith, either } from '../parts/filter';
import { type Listing, LiveTable } from '../parts/table';
import { useOverview } from '../state/overview';
import { address } from '../state/place';
import type { Journalpost, JournalpostFilter } from '../types';
import { count, type Tone } from '../words';
import { BehandlingTable } from './behandlinger';
import { SHARED_CONDITIONS, stateOfWork } from './progress';

/** What a message is about: a link if it has a view, and else its name. */
export function recipientLink(name: string): VNode | string {
  if (/^oppgave-\d+$/.test(name)) return name.replace('-', ' ');
  if (/^(behandling|soknad)-\d+$/.test(name)) return <a href={address('behandling', name)}>{name}</a>;
  return /^(BID|JOARK)-\d+$/.test(name) ? <a href={address('journalpost', name)}>{name}</a> : name;
}

export function stateOfPost(post: Journalpost): [Tone, string] {
  const { sporet, stoppet, oppgaver } = post;
  const work = stateOfWork(post);
  if (work) return work;
  if (stoppet) return ['held', 'Stopped: it gets no new JFR'];
  if (oppgaver.length > 1) return ['bad', 'More than one JFR is open'];
  if (!sporet) return ['plain', 'Needs no JFR'];
  return oppgaver.length === 1
    ? ['good', 'Mottatt, with its open JFR']
    : ['bad', 'Mottatt, without an open JFR'];
}

export const JOURNALPOSTER: Listing<Journalpost> = {
  keyOf: ({ journalpostId }) => journalpostId,
  columns: {
    Journalpost: ({ journalpostId }) => recipientLink(journalpostId),
    State: (post) => <State of={stateOfPost(post)} />,
    Enhet: ({ enhet }) => enhet,
  },
};

const CONDITIONS: Conditions<JournalpostFilter> = {
  journalpostId: (id) => `With the id ${id}`,
  sporet: either('Mottatt', 'Needs no JFR'),
  underveis: either('Queued', 'Not queued'),
  doble: either('More than one open JFR', 'At most one open JFR'),
  utenJfr: either('Without an open JFR', 'Lacks no JFR'),
  ...SHARED_CONDITIONS,
};

export function Journalposter({ query }: { query: JournalpostFilter }): VNode {
  const { feilerUtenPost: withoutPost = 0, behandlinger } = useOverview().data?.arbeidsflyt ?? {};
  return (
    <>
      <h1>Journalposter</h1>
      <Quiet>{describeWith(CONDITIONS, query) || 'All'}.</Quiet>
      <Section>
        <LiveTable
          name="posts"
          listing={JOURNALPOSTER}
          load={(paging) => api.journalposter({ ...query, ...paging })}
        />
        {query.sisteFeil && withoutPost > 0 && (
          <Quiet>
            {count(withoutPost, 'oppgave', 'oppgaver')} whose journalpost is not known cannot be listed here.
          </Quiet>
        )}
      </Section>
      {query.sisteFeil && behandlinger && (
        <Section title="Behandlinger">
          <BehandlingTable filter={{ sisteFeil: query.sisteFeil }} />
        </Section>
      )}
    </>
  );
}
