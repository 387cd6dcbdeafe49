// Lists of person events.

import type { VNode } from 'preact';
import * as api from '../api';
import { Quiet, Section, State, time } from '../parts/basics';
import { DownloadCsv } from '../parts/download';
import { Failure } from '../parts/failure';
import { type Conditions, describeWith, either, when } from '../parts/filter';
import { Form, Submit, useFields } from '../parts/form';
import { checkPeriod, Period } from '../parts/period';
import { type Listing, LiveTable } from '../parts/table';
import { address, go } from '../state/place';
import { useRequest } from '../state/request';
import type { Hendelse, HendelseFilter } from '../types';
import {
  count,
  ENDRINGSTYPE,
  IGNORED_AS_REPEAT,
  kindOf,
  stateOf,
  STATUS,
  TYPE,
  UTFALL,
  WAIT_REASON,
  word,
} from '../words';

export const hendelseLink = (id: string, text = id): VNode => <a href={address('hendelse', id)}>{text}</a>;

/** A UUID is told by its first eight characters, which the search takes too. Any other id is shown whole. */
export const shortId = (id: string): string => /^[\da-f]{8}(?=-)/.exec(id)?.[0] ?? id;

/** An event that waits for a pause to end, or for a later event, has no time of its own. */
export const dueTime = ({ venterPaa, nesteKjoering }: Hendelse): VNode | null =>
  venterPaa === 'PAUSE' || venterPaa === 'ETTERFOELGER' ? null : time(nesteKjoering);

export const HENDELSER: Listing<Hendelse> = {
  keyOf: ({ hendelseId }) => hendelseId,
  columns: {
    Event: (event) => hendelseLink(event.hendelseId, kindOf(event)),
    State: (event) => (
      <>
        <State of={stateOf(event)} />
        {event.holderIgjen.length > 0 && `. It holds up ${count(event.holderIgjen.length, 'other')}`}
      </>
    ),
    Received: ({ mottatt }) => time(mottatt),
    Due: dueTime,
    Finished: ({ ferdig }) => time(ferdig),
    Id: ({ hendelseId }) => <code title={hendelseId}>{shortId(hendelseId)}</code>,
  },
};

const CONDITIONS: Conditions<HendelseFilter> = {
  hendelseId: (id) => `With the id ${id}`,
  kortId: (id) => `With an id that begins with ${id}`,
  type: (code) => word(TYPE, code),
  endringstype: (code) => word(ENDRINGSTYPE, code),
  status: (code) => word(STATUS, code),
  utfall: (code) => word(UTFALL, code),
  sisteUtfall: (code) => `The last attempt: ${word(UTFALL, code)}`,
  haddeId: either(IGNORED_AS_REPEAT, 'Not ignored as a repeat'),
  venterPaa: (code) => word(WAIT_REASON, code),
  uferdig: either('Unfinished', 'Finished'),
  feiler: either('Failing', 'Not failing'),
  sisteFeil: (cause) => `Failing with ${cause}`,
  forfalt: either('Overdue', 'Not overdue'),
  plan: () => 'Changed by one earlier action',
  planlagt: () => 'Picked by one dry run',
  fra: when('Received from'),
  til: when('Received to'),
  ferdigFra: when('Finished from'),
  ferdigTil: when('Finished to'),
  nesteFra: when('Due from'),
  nesteTil: when('Due to'),
};

export const describeFilter = (filter: HendelseFilter): string => describeWith(CONDITIONS, filter);

/** Narrows the list to what was received in a period, such as last month. */
function ReceivedIn({ query }: { query: HendelseFilter }): VNode {
  const { run, error, forget } = useRequest('period');
  const { values, field } = useFields({ fra: query.fra ?? '', til: query.til ?? '' }, forget);
  function show(): Promise<void> {
    checkPeriod('Received', values.fra, values.til);
    go(address('hendelser', undefined, { ...query, ...values }));
    return Promise.resolve();
  }
  return (
    <details>
      <summary>Choose a period</summary>
      <Form onSubmit={() => run(show)}>
        <Period name="Received" from={field('fra')} to={field('til')} />
        {error !== undefined && <Failure error={error} />}
        <Submit>Show</Submit>
      </Form>
    </details>
  );
}

export function Hendelser({ query }: { query: HendelseFilter }): VNode {
  const described = describeFilter(query);
  return (
    <>
      <h1>Events</h1>
      <Quiet>
        {described || 'All'}, newest first.{' '}
        {described && <a href={address('many', undefined, query)}>Act on all of these</a>}
      </Quiet>
      <Section>
        <ReceivedIn query={query} />
        <LiveTable
          name="events"
          listing={HENDELSER}
          load={(paging) => api.hendelser({ ...query, ...paging })}
        />
        <DownloadCsv name="hendelser.csv" load={() => api.hendelserAsCsv(query)} />
      </Section>
    </>
  );
}
