// Lists of journalposter.

import type { VNode } from 'preact';
import * as api from '../api';
import { MutedText, PageSection, StatusBadge } from '../parts/basics';
import { type FilterFieldLabels, describeActiveFilters, createBooleanFilterLabeller } from '../parts/filter';
import { type TableLayout, PolledTable } from '../parts/table';
import { useFlowOverviews } from '../state/overview';
import { hrefForView } from '../state/place';
import type { JournalpostJson, JournalpostListQuery } from '../types';
import { countWithNoun, type StatusColour } from '../words';
import { BehandlingTable } from './behandlinger';
import { RECIPIENT_FILTER_LABELS, failingOrWaitingBadge } from './progress';

/** What a message is about: a link if it has a view, and else its name. */
export function recipientLink(name: string): VNode | string {
  if (/^oppgave-\d+$/.test(name)) return name.replace('-', ' ');
  if (/^(behandling|soknad)-\d+$/.test(name)) return <a href={hrefForView('behandling', name)}>{name}</a>;
  return /^(BID|JOARK)-\d+$/.test(name) ? <a href={hrefForView('journalpost', name)}>{name}</a> : name;
}

export function journalpostBadge(post: JournalpostJson): [StatusColour, string] {
  const { sporet, stoppet, oppgaver } = post;
  const work = failingOrWaitingBadge(post);
  if (work) return work;
  if (stoppet) return ['held', 'Stopped: it gets no new JFR'];
  if (oppgaver.length > 1) return ['bad', 'More than one JFR is open'];
  if (!sporet) return ['plain', 'Needs no JFR'];
  return oppgaver.length === 1
    ? ['good', 'Mottatt, with its open JFR']
    : ['bad', 'Mottatt, without an open JFR'];
}

export const JOURNALPOST_TABLE_LAYOUT: TableLayout<JournalpostJson> = {
  keyOf: ({ journalpostId }) => journalpostId,
  columns: {
    Journalpost: ({ journalpostId }) => recipientLink(journalpostId),
    State: (post) => <StatusBadge of={journalpostBadge(post)} />,
    Enhet: ({ enhet }) => enhet,
  },
};

const CONDITIONS: FilterFieldLabels<JournalpostListQuery> = {
  journalpostId: (id) => `With the id ${id}`,
  sporet: createBooleanFilterLabeller('Mottatt', 'Needs no JFR'),
  underveis: createBooleanFilterLabeller('Queued', 'Not queued'),
  doble: createBooleanFilterLabeller('More than one open JFR', 'At most one open JFR'),
  utenJfr: createBooleanFilterLabeller('Without an open JFR', 'Lacks no JFR'),
  ...RECIPIENT_FILTER_LABELS,
};

export function JournalpostListView({ query }: { query: JournalpostListQuery }): VNode {
  const { feilerUtenPost: withoutPost = 0, behandlinger } = useFlowOverviews().data?.arbeidsflyt ?? {};
  return (
    <>
      <h1>Journalposter</h1>
      <MutedText>{describeActiveFilters(CONDITIONS, query) || 'All'}.</MutedText>
      <PageSection>
        <PolledTable
          name="posts"
          listing={JOURNALPOST_TABLE_LAYOUT}
          load={(paging) => api.fetchJournalposter({ ...query, ...paging })}
        />
        {query.sisteFeil && withoutPost > 0 && (
          <MutedText>
            {countWithNoun(withoutPost, 'oppgave', 'oppgaver')} whose journalpost is not known cannot be
            listed here.
          </MutedText>
        )}
      </PageSection>
      {query.sisteFeil && behandlinger && (
        <PageSection title="Behandlinger">
          <BehandlingTable filter={{ sisteFeil: query.sisteFeil }} />
        </PageSection>
      )}
    </>
  );
}
