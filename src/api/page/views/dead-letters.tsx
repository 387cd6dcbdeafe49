// Lists of dead letters, and what can be done to all on a list.

import type { VNode } from 'preact';
import * as api from '../api';
import { NoticeBox, MutedText, PageSection, StatusBadge, renderOsloTime } from '../parts/basics';
import { PolledDataOrError } from '../parts/failure';
import {
  type FilterFieldLabels,
  describeActiveFilters,
  createBooleanFilterLabeller,
  timeFilterLabel,
} from '../parts/filter';
import { OperatorReasonField, RadioGroup, requireOperatorReason, useFormFields } from '../parts/form';
import { PlanSkippedCounts, DryRunForm, type PlanToConfirm, useDryRunForm } from '../parts/plan';
import { type TableLayout, PolledTable, ItemTable } from '../parts/table';
import { FAST_POLL_MS, usePolledData } from '../state/live';
import { hrefForView } from '../state/place';
import type { DeadLetterJson, DeadLetterListQuery, PlanJson } from '../types';
import { countWithNoun, formatNumber, type StatusColour } from '../words';
import { recipientLink } from './journalposter';
import { HeldByPauseNotice } from './pause';

/** The API refuses an empty filter, and this one leaves nothing out. */
const ALL: DeadLetterListQuery = { fra: '1970-01-01' };
const MAX_PAGE = 1000;

export function deadLetterBadge({ underveis, retry, retryCount }: DeadLetterJson): [StatusColour, string] {
  if (underveis) return ['held', 'Queued to be replayed'];
  const next = retry ? 'It is tried again by itself' : 'It is not tried again by itself';
  return ['bad', `${retryCount > 0 ? `${countWithNoun(retryCount, 'replay')} failed` : 'Parked'}. ${next}`];
}

const DEAD_LETTERS: TableLayout<DeadLetterJson> = {
  keyOf: ({ id }) => id,
  columns: {
    Cause: ({ id, aarsak }) => <a href={hrefForView('dead-letter', id)}>{aarsak}</a>,
    For: ({ messageKey, flyt }) => recipientLink(messageKey ?? flyt),
    Parked: ({ opprettet }) => renderOsloTime(opprettet),
    State: (letter) => <StatusBadge of={deadLetterBadge(letter)} />,
  },
};

const CONDITIONS: FilterFieldLabels<DeadLetterListQuery> = {
  id: (id) => `With the id ${id}`,
  flyt: (flyt) => `In ${flyt}`,
  messageKey: (key) => `For ${key}`,
  aarsak: (cause) => `Parked with ${cause}`,
  retry: createBooleanFilterLabeller('Tried again by themselves', 'Not tried again by themselves'),
  plan: () => 'Changed by one earlier action',
  planlagt: () => 'Picked by one dry run',
  fra: timeFilterLabel('Parked from'),
  til: timeFilterLabel('Parked to'),
};

const Letters = ({ filter, everyMs }: { filter: DeadLetterListQuery; everyMs?: number }): VNode => (
  <PolledTable
    name={JSON.stringify(filter)}
    listing={DEAD_LETTERS}
    everyMs={everyMs}
    load={(paging) => api.fetchDeadLetters({ ...filter, ...paging })}
  />
);

/** The dead letters of one journalpost, behandling or oppgave. Shows nothing if there are none. */
export function RecipientDeadLettersSection({ messageKey }: { messageKey: string }): VNode {
  const live = usePolledData(() => api.fetchDeadLetters({ messageKey }), FAST_POLL_MS);
  const section = (items: DeadLetterJson[]): VNode => (
    <PageSection title="Its dead letters">
      <ItemTable items={items} listing={DEAD_LETTERS} />
    </PageSection>
  );
  return (
    <PolledDataOrError live={live}>
      {({ items }) => (items.length > 0 ? section(items) : <></>)}
    </PolledDataOrError>
  );
}

/** A letter whose replay goes through is removed, so those that are left tell how it went. */
function Replays({ answer }: { answer: PlanJson }): VNode {
  const { plan } = answer;
  const live = usePolledData(() => api.fetchDeadLetters({ plan, limit: MAX_PAGE }), FAST_POLL_MS);
  return (
    <PolledDataOrError live={live}>
      {({ items, total }) => {
        const outOf = `of ${formatNumber(answer.total)}`;
        if (total === 0)
          return (
            <NoticeBox
              tone={answer.total > 0 ? 'good' : 'plain'}
              title={`No longer parked: ${formatNumber(answer.total)} ${outOf}`}
              role="status"
            />
          );
        const queued = items.find(({ underveis, retryCount }) => underveis || retryCount === 0);
        return queued ? (
          <>
            <NoticeBox
              tone="held"
              title={`Not done yet: ${formatNumber(total)} ${outOf} still parked`}
              role="status"
            />
            <HeldByPauseNotice flyt={queued.flyt} />
          </>
        ) : (
          <NoticeBox tone="bad" title={`Failed again: ${formatNumber(total)} ${outOf}`} role="status">
            They are in the list above, with their causes.
          </NoticeBox>
        );
      }}
    </PolledDataOrError>
  );
}

async function propose(
  filter: DeadLetterListQuery,
  values: Record<'action' | 'begrunnelse', string>,
): Promise<PlanToConfirm> {
  if (!values.action) throw new Error('Choose an action.');
  const isDelete = values.action === 'delete';
  const route = isDelete ? api.deadLetterBulkDelete : api.deadLetterBulkReplay;
  const begrunnelse = requireOperatorReason(values.begrunnelse);
  const plan = await route.dryRun({ filter: { ...ALL, ...filter }, begrunnelse });
  return {
    plan,
    title: `${isDelete ? 'Delete' : 'Replay'} ${countWithNoun(plan.total, 'dead letter')}`,
    items: <Letters filter={{ planlagt: plan.plan }} />,
    async carryOut() {
      const answer = await route.carryOut(plan, begrunnelse);
      const deleted = `${countWithNoun(answer.total, 'dead letter was', 'dead letters were')} deleted`;
      return (
        <>
          {isDelete ? <NoticeBox tone="plain" title={deleted} /> : <Replays answer={answer} />}
          <PlanSkippedCounts plan={answer} />
        </>
      );
    },
  };
}

export function DeadLetterListView({ query }: { query: DeadLetterListQuery }): VNode {
  const planning = useDryRunForm();
  const { values, field } = useFormFields({ action: '', begrunnelse: '' }, planning.forget);
  const described = describeActiveFilters(CONDITIONS, query);
  return (
    <>
      <h1>Dead letters</h1>
      <MutedText>
        {described || 'Messages that could not be handled'}, oldest first.{' '}
        {described && <a href={hrefForView('dead-letters')}>Show all</a>}
      </MutedText>
      <PageSection>
        <Letters filter={query} everyMs={FAST_POLL_MS} />
      </PageSection>
      <DryRunForm title="All of these" planning={planning} dryRun={() => propose(query, values)}>
        <RadioGroup
          label="Action"
          field={field('action')}
          options={{
            replay: ['Replay', 'For when the cause has been mended.'],
            delete: ['Delete', 'Gives the messages up for good.'],
          }}
        />
        <OperatorReasonField field={field('begrunnelse')} />
      </DryRunForm>
    </>
  );
}
