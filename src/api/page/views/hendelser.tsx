// Lists of person events.

import type { VNode } from 'preact';
import * as api from '../api';
import { MutedText, PageSection, StatusBadge, renderOsloTime } from '../parts/basics';
import { DownloadCsvButton } from '../parts/download';
import { ErrorNotice } from '../parts/failure';
import {
  type FilterFieldLabels,
  describeActiveFilters,
  createBooleanFilterLabeller,
  timeFilterLabel,
} from '../parts/filter';
import { PageForm, SubmitButton, useFormFields } from '../parts/form';
import { requireValidPeriod, PeriodInputs } from '../parts/period';
import { type TableLayout, PolledTable } from '../parts/table';
import { hrefForView, navigateTo } from '../state/place';
import { useRequestAcrossNavigation } from '../state/request';
import type { HendelseSummaryJson, HendelseListQuery } from '../types';
import {
  countWithNoun,
  ENDRINGSTYPE_LABELS,
  FP_SAK_IGNORED_REPEAT_TEXT,
  describeHendelseKind,
  hendelseBadge,
  HENDELSE_STATUS_LABELS,
  HENDELSE_TYPE_LABELS,
  UTFALL_LABELS,
  WAIT_REASON_LABELS,
  labelForCode,
} from '../words';

export const hendelseLink = (id: string, text = id): VNode => (
  <a href={hrefForView('hendelse', id)}>{text}</a>
);

/** A UUID is told by its first eight characters, which the search takes too. Any other id is shown whole. */
export const shortHendelseId = (id: string): string => /^[\da-f]{8}(?=-)/.exec(id)?.[0] ?? id;

/** An event that waits for a pause to end, or for a later event, has no time of its own. */
export const renderHendelseDueTime = ({ venterPaa, nesteKjoering }: HendelseSummaryJson): VNode | null =>
  venterPaa === 'PAUSE' || venterPaa === 'ETTERFOELGER' ? null : renderOsloTime(nesteKjoering);

export const HENDELSE_TABLE_LAYOUT: TableLayout<HendelseSummaryJson> = {
  keyOf: ({ hendelseId }) => hendelseId,
  columns: {
    Event: (event) => hendelseLink(event.hendelseId, describeHendelseKind(event)),
    State: (event) => (
      <>
        <StatusBadge of={hendelseBadge(event)} />
        {event.holderIgjen.length > 0 && `. It holds up ${countWithNoun(event.holderIgjen.length, 'other')}`}
      </>
    ),
    Received: ({ mottatt }) => renderOsloTime(mottatt),
    Due: renderHendelseDueTime,
    Finished: ({ ferdig }) => renderOsloTime(ferdig),
    Id: ({ hendelseId }) => <code title={hendelseId}>{shortHendelseId(hendelseId)}</code>,
  },
};

const CONDITIONS: FilterFieldLabels<HendelseListQuery> = {
  hendelseId: (id) => `With the id ${id}`,
  kortId: (id) => `With an id that begins with ${id}`,
  type: (code) => labelForCode(HENDELSE_TYPE_LABELS, code),
  endringstype: (code) => labelForCode(ENDRINGSTYPE_LABELS, code),
  status: (code) => labelForCode(HENDELSE_STATUS_LABELS, code),
  utfall: (code) => labelForCode(UTFALL_LABELS, code),
  sisteUtfall: (code) => `The last attempt: ${labelForCode(UTFALL_LABELS, code)}`,
  haddeId: createBooleanFilterLabeller(FP_SAK_IGNORED_REPEAT_TEXT, 'Not ignored as a repeat'),
  venterPaa: (code) => labelForCode(WAIT_REASON_LABELS, code),
  uferdig: createBooleanFilterLabeller('Unfinished', 'Finished'),
  feiler: createBooleanFilterLabeller('Failing', 'Not failing'),
  sisteFeil: (cause) => `Failing with ${cause}`,
  forfalt: createBooleanFilterLabeller('Overdue', 'Not overdue'),
  plan: () => 'Changed by one earlier action',
  planlagt: () => 'Picked by one dry run',
  fra: timeFilterLabel('Received from'),
  til: timeFilterLabel('Received to'),
  ferdigFra: timeFilterLabel('Finished from'),
  ferdigTil: timeFilterLabel('Finished to'),
  nesteFra: timeFilterLabel('Due from'),
  nesteTil: timeFilterLabel('Due to'),
};

export const describeHendelseFilter = (filter: HendelseListQuery): string =>
  describeActiveFilters(CONDITIONS, filter);

/** Narrows the list to what was received in a period, such as last month. */
function ReceivedIn({ query }: { query: HendelseListQuery }): VNode {
  const { run, error, forget } = useRequestAcrossNavigation('period');
  const { values, field } = useFormFields({ fra: query.fra ?? '', til: query.til ?? '' }, forget);
  function show(): Promise<void> {
    requireValidPeriod('Received', values.fra, values.til);
    navigateTo(hrefForView('hendelser', undefined, { ...query, ...values }));
    return Promise.resolve();
  }
  return (
    <details>
      <summary>Choose a period</summary>
      <PageForm onSubmit={() => run(show)}>
        <PeriodInputs name="Received" from={field('fra')} to={field('til')} />
        {error !== undefined && <ErrorNotice error={error} />}
        <SubmitButton>Show</SubmitButton>
      </PageForm>
    </details>
  );
}

export function HendelseListView({ query }: { query: HendelseListQuery }): VNode {
  const described = describeHendelseFilter(query);
  return (
    <>
      <h1>Events</h1>
      <MutedText>
        {described || 'All'}, newest first.{' '}
        {described && <a href={hrefForView('many', undefined, query)}>Act on all of these</a>}
      </MutedText>
      <PageSection>
        <ReceivedIn query={query} />
        <PolledTable
          name="events"
          listing={HENDELSE_TABLE_LAYOUT}
          load={(paging) => api.fetchHendelser({ ...query, ...paging })}
        />
        <DownloadCsvButton name="hendelser.csv" load={() => api.fetchHendelserAsCsv(query)} />
      </PageSection>
    </>
  );
}
