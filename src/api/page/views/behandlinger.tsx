// Lists of behandlinger.

import type { VNode } from 'preact';
import * as api from '../api';
import { Quiet, Section, State } from '../parts/basics';
import { type Conditions, describeWith, either } from '../parts/filter';
import { type Listing, LiveTable } from '../parts/table';
import { address } from '../state/place';
import type { Behandling, BehandlingFilter } from '../types';
import { count, type Tone } from '../words';
import { SHARED_CONDITIONS, stateOfWork } from './progress';

export function stateOfBehandling(behandling: Behandling): [Tone, string] {
  const { soknader, stoppet } = behandling;
  const work = stateOfWork(behandling);
  if (work) return work;
  if (stoppet) return ['held', 'Stopped: its søknader get no new oppgave'];
  const open = soknader.flatMap(({ oppgaver }) => oppgaver).filter(({ aapen }) => aapen).length;
  if (soknader.some(({ underArbeid, oppgaver }) => underArbeid && !oppgaver.some(({ aapen }) => aapen)))
    return ['held', 'A søknad has no open oppgave. The timeline says why'];
  return open > 0 ? ['good', count(open, 'open oppgave', 'open oppgaver')] : ['plain', 'Needs no oppgave'];
}

export const BEHANDLINGER: Listing<Behandling> = {
  keyOf: ({ id }) => id,
  columns: {
    Behandling: ({ id }) => <a href={address('behandling', id)}>{id}</a>,
    State: (behandling) => <State of={stateOfBehandling(behandling)} />,
    Søknader: ({ soknader }) => soknader.map(({ soknadsid }) => soknadsid).join(', '),
  },
};

const CONDITIONS: Conditions<BehandlingFilter> = {
  id: (id) => `With the id ${id}`,
  behandlingsid: (id) => `With behandlingsid ${id}`,
  soknadsid: (id) => `With søknad ${id}`,
  sak: (sak) => `In sak ${sak}`,
  ferdig: either('Finished', 'Not finished'),
  stoppet: either('Stopped', 'Not stopped'),
  ...SHARED_CONDITIONS,
};

export const BehandlingTable = ({ filter }: { filter: BehandlingFilter }): VNode => (
  <LiveTable
    name="behandlinger"
    listing={BEHANDLINGER}
    load={(paging) => api.behandlinger({ ...filter, ...paging })}
  />
);

export const Behandlinger = ({ query }: { query: BehandlingFilter }): VNode => (
  <>
    <h1>Behandlinger</h1>
    <Quiet>{describeWith(CONDITIONS, query) || 'All'}.</Quiet>
    <Section>
      <BehandlingTable filter={query} />
    </Section>
  </>
);
