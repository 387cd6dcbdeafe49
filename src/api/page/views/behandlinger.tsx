// Lists of behandlinger.

import type { VNode } from 'preact';
import * as api from '../api';
import { MutedText, PageSection, StatusBadge } from '../parts/basics';
import { type FilterFieldLabels, describeActiveFilters, createBooleanFilterLabeller } from '../parts/filter';
import { type TableLayout, PolledTable } from '../parts/table';
import { hrefForView } from '../state/place';
import type { BehandlingJson, BehandlingListQuery } from '../types';
import { countWithNoun, type StatusColour } from '../words';
import { RECIPIENT_FILTER_LABELS, failingOrWaitingBadge } from './progress';

export function behandlingBadge(behandling: BehandlingJson): [StatusColour, string] {
  const { soknader, stoppet } = behandling;
  const work = failingOrWaitingBadge(behandling);
  if (work) return work;
  if (stoppet) return ['held', 'Stopped: its søknader get no new oppgave'];
  const open = soknader.flatMap(({ oppgaver }) => oppgaver).filter(({ aapen }) => aapen).length;
  if (soknader.some(({ underArbeid, oppgaver }) => underArbeid && !oppgaver.some(({ aapen }) => aapen)))
    return ['held', 'A søknad has no open oppgave. The timeline says why'];
  return open > 0
    ? ['good', countWithNoun(open, 'open oppgave', 'open oppgaver')]
    : ['plain', 'Needs no oppgave'];
}

export const BEHANDLING_TABLE_LAYOUT: TableLayout<BehandlingJson> = {
  keyOf: ({ id }) => id,
  columns: {
    Behandling: ({ id }) => <a href={hrefForView('behandling', id)}>{id}</a>,
    State: (behandling) => <StatusBadge of={behandlingBadge(behandling)} />,
    Søknader: ({ soknader }) => soknader.map(({ soknadsid }) => soknadsid).join(', '),
  },
};

const CONDITIONS: FilterFieldLabels<BehandlingListQuery> = {
  id: (id) => `With the id ${id}`,
  behandlingsid: (id) => `With behandlingsid ${id}`,
  soknadsid: (id) => `With søknad ${id}`,
  sak: (sak) => `In sak ${sak}`,
  ferdig: createBooleanFilterLabeller('Finished', 'Not finished'),
  stoppet: createBooleanFilterLabeller('Stopped', 'Not stopped'),
  ...RECIPIENT_FILTER_LABELS,
};

export const BehandlingTable = ({ filter }: { filter: BehandlingListQuery }): VNode => (
  <PolledTable
    name="behandlinger"
    listing={BEHANDLING_TABLE_LAYOUT}
    load={(paging) => api.fetchBehandlinger({ ...filter, ...paging })}
  />
);

export const BehandlingListView = ({ query }: { query: BehandlingListQuery }): VNode => (
  <>
    <h1>Behandlinger</h1>
    <MutedText>{describeActiveFilters(CONDITIONS, query) || 'All'}.</MutedText>
    <PageSection>
      <BehandlingTable filter={query} />
    </PageSection>
  </>
);
