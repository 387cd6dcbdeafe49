// Lists of dead letters, and what can be done to all on a list.

import type { VNode } from 'preact';
import * as api from '../api';
import { Note, Quiet, Section, State, time } from '../parts/basics';
import { Shown } from '../parts/failure';
import { type Conditions, describeWith, either, when } from '../parts/filter';
import { Begrunnelse, Choice, readBegrunnelse, useFields } from '../parts/form';
import { LeftAlone, PlanForm, type Proposal, usePlanning } from '../parts/plan';
import { type Listing, LiveTable, Table } from '../parts/table';
import { OFTEN_MS, useLive } from '../state/live';
import { address } from '../state/place';
import type { DeadLetter, DeadLetterFilter, Plan } from '../types';
import { count, figure, type Tone } from '../words';
import { recipientLink } from './journalposter';
import { HeldByPause } from './pause';

/** The API refuses an empty filter, and this one leaves nothing out. */
const ALL: DeadLetterFilter = { fra: '1970-01-01' };
const MAX_PAGE = 1000;

export function stateOfLetter({ underveis, retry, retryCount }: DeadLetter): [Tone, string] {
  if (underveis) return ['held', 'Queued to be replayed'];
  const next = retry ? 'It is tried again by itself' : 'It is not tried again by itself';
  return ['bad', `${retryCount > 0 ? `${count(retryCount, 'replay')} failed` : 'Parked'}. ${next}`];
}

const DEAD_LETTERS: Listing<DeadLetter> = {
  keyOf: ({ id }) => id,
  columns: {
    Cause: ({ id, aarsak }) => <a href={address('dead-letter', id)}>{aarsak}</a>,
    For: ({ messageKey, flyt }) => recipientLink(messageKey ?? flyt),
    Parked: ({ opprettet }) => time(opprettet),
    State: (letter) => <State of={stateOfLetter(letter)} />,
  },
};

const CONDITIONS: Conditions<DeadLetterFilter> = {
  id: (id) => `With the id ${id}`,
  flyt: (flyt) => `In ${flyt}`,
  messageKey: (key) => `For ${key}`,
  aarsak: (cause) => `Parked with ${cause}`,
  retry: either('Tried again by themselves', 'Not tried again by themselves'),
  plan: () => 'Changed by one earlier action',
  planlagt: () => 'Picked by one dry run',
  fra: when('Parked from'),
  til: when('Parked to'),
};

const Letters = ({ filter, everyMs }: { filter: DeadLetterFilter; everyMs?: number }): VNode => (
  <LiveTable
    name={JSON.stringify(filter)}
    listing={DEAD_LETTERS}
    everyMs={everyMs}
    load={(paging) => api.deadLetters({ ...filter, ...paging })}
  />
);

/** The dead letters of one journalpost, behandling or oppgave. Shows nothing if there are none. */
export function DeadLettersOf({ messageKey }: { messageKey: string }): VNode {
  const live = useLive(() => api.deadLetters({ messageKey }), OFTEN_MS);
  const section = (items: DeadLetter[]): VNode => (
    <Section title="Its dead letters">
      <Table items={items} listing={DEAD_LETTERS} />
    </Section>
  );
  return <Shown live={live}>{({ items }) => (items.length > 0 ? section(items) : <></>)}</Shown>;
}

/** A letter whose replay goes through is removed, so those that are left tell how it went. */
function Replays({ answer }: { answer: Plan }): VNode {
  const { plan } = answer;
  const live = useLive(() => api.deadLetters({ plan, limit: MAX_PAGE }), OFTEN_MS);
  return (
    <Shown live={live}>
      {({ items, total }) => {
        const outOf = `of ${figure(answer.total)}`;
        if (total === 0)
          return (
            <Note
              tone={answer.total > 0 ? 'good' : 'plain'}
              title={`No longer parked: ${figure(answer.total)} ${outOf}`}
              role="status"
            />
          );
        const queued = items.find(({ underveis, retryCount }) => underveis || retryCount === 0);
        return queued ? (
          <>
            <Note tone="held" title={`Not done yet: ${figure(total)} ${outOf} still parked`} role="status" />
            <HeldByPause flyt={queued.flyt} />
          </>
        ) : (
          <Note tone="bad" title={`Failed again: ${figure(total)} ${outOf}`} role="status">
            They are in the list above, with their causes.
          </Note>
        );
      }}
    </Shown>
  );
}

async function propose(
  filter: DeadLetterFilter,
  values: Record<'action' | 'begrunnelse', string>,
): Promise<Proposal> {
  if (!values.action) throw new Error('Choose an action.');
  const isDelete = values.action === 'delete';
  const route = isDelete ? api.giveUpMany : api.replayMany;
  const begrunnelse = readBegrunnelse(values.begrunnelse);
  const plan = await route.dryRun({ filter: { ...ALL, ...filter }, begrunnelse });
  return {
    plan,
    title: `${isDelete ? 'Delete' : 'Replay'} ${count(plan.total, 'dead letter')}`,
    items: <Letters filter={{ planlagt: plan.plan }} />,
    async carryOut() {
      const answer = await route.carryOut(plan, begrunnelse);
      const deleted = `${count(answer.total, 'dead letter was', 'dead letters were')} deleted`;
      return (
        <>
          {isDelete ? <Note tone="plain" title={deleted} /> : <Replays answer={answer} />}
          <LeftAlone plan={answer} />
        </>
      );
    },
  };
}

export function DeadLetters({ query }: { query: DeadLetterFilter }): VNode {
  const planning = usePlanning();
  const { values, field } = useFields({ action: '', begrunnelse: '' }, planning.forget);
  const described = describeWith(CONDITIONS, query);
  return (
    <>
      <h1>Dead letters</h1>
      <Quiet>
        {described || 'Messages that could not be handled'}, oldest first.{' '}
        {described && <a href={address('dead-letters')}>Show all</a>}
      </Quiet>
      <Section>
        <Letters filter={query} everyMs={OFTEN_MS} />
      </Section>
      <PlanForm title="All of these" planning={planning} dryRun={() => propose(query, values)}>
        <Choice
          label="Action"
          field={field('action')}
          options={{
            replay: ['Replay', 'For when the cause has been mended.'],
            delete: ['Delete', 'Gives the messages up for good.'],
          }}
        />
        <Begrunnelse field={field('begrunnelse')} />
      </PlanForm>
    </>
  );
}
