// The form for one action on many events. A filter in the address is the list that the user came from.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import * as api from '../api';
import { type PastedList, readList } from '../input/list';
import { Quiet, Row } from '../parts/basics';
import {
  Begrunnelse,
  Choice,
  type Fields,
  readBegrunnelse,
  Select,
  TextArea,
  useFields,
} from '../parts/form';
import { checkPeriod, Period } from '../parts/period';
import { PlanForm, type Proposal, usePlanning } from '../parts/plan';
import { LiveTable } from '../parts/table';
import { address, currentPlace, go, type ViewProps } from '../state/place';
import type { HendelseFilter } from '../types';
import { count, ENDRINGSTYPE, ACTION, TYPE, UTFALL } from '../words';
import { DryRunDetails } from './dry-run';
import { describeFilter, HENDELSER } from './hendelser';
import { readResendMode, ResendChoice } from './resend-mode';

const NO_CONDITIONS = {
  type: '',
  endringstype: '',
  utfall: '',
  fra: '',
  til: '',
  ferdigFra: '',
  ferdigTil: '',
};
const BLANK = { action: '', som: '', scope: 'list', list: '', begrunnelse: '', ...NO_CONDITIONS };

type Values = typeof BLANK;

const ACTIONS = Object.fromEntries(Object.entries(ACTION).map(([route, { name }]) => [route, name]));
const isActionName = (value: string): value is api.ActionName => Object.hasOwn(ACTION, value);

function readSelection(values: Values): { filter: api.Selection; list?: PastedList } {
  checkPeriod('Received', values.fra, values.til);
  checkPeriod('Finished', values.ferdigFra, values.ferdigTil);
  const given = Object.entries(values).filter(([name, value]) => name in NO_CONDITIONS && value);
  const filter: api.Selection = Object.fromEntries(given);
  if (values.scope !== 'list') {
    if (given.length === 0) throw new Error('Give at least one condition, or this would take every event.');
    return { filter };
  }
  const list = readList(values.list);
  for (const kind of ['ider', 'identer'] as const)
    if (list[kind].length > 0) filter[kind] = list[kind].map(({ value }) => value);
  return { filter, list };
}

async function propose(values: Values, given?: HendelseFilter): Promise<Proposal> {
  const { action } = values;
  if (!isActionName(action)) throw new Error('Choose an action.');
  const som = action === 'send-igjen' ? readResendMode(values.som) : undefined;
  const { filter, list } = given ? { filter: given, list: undefined } : readSelection(values);
  const begrunnelse = readBegrunnelse(values.begrunnelse);

  const { key } = currentPlace();
  const route = api.plannedAction(action);
  const plan = await route.dryRun({ filter, som, begrunnelse });
  const planlagt = plan.plan;
  return {
    plan,
    title: `${ACTION[action].name} ${count(plan.total, 'event')}`,
    details: <DryRunDetails plan={plan} list={list} som={som} />,
    items: (
      <LiveTable
        name={`plan ${planlagt}`}
        listing={HENDELSER}
        load={(paging) => api.hendelser({ planlagt, ...paging })}
      />
    ),
    async carryOut() {
      const answer = await route.carryOut(plan, begrunnelse);
      const href = address('plan', answer.plan);
      if (currentPlace().key === key) go(href, { remembered: { answer } });
      return (
        <p>
          {count(answer.total, 'event was', 'events were')} {ACTION[action].did}.{' '}
          <a href={href}>See how it stands</a>
        </p>
      );
    },
  };
}

function Selection({ values, field }: Fields<keyof Values>): VNode {
  const any = (options: Record<string, string>): Record<string, string> => ({ '': 'Any', ...options });
  const hasList = values.scope === 'list';
  const hasDates = [values.fra, values.til, values.ferdigFra, values.ferdigTil].some(Boolean);
  // Dates that were chosen before are shown after Back. From then on, only the user folds and unfolds them.
  const [hadDates] = useState(hasDates);
  return (
    <>
      <Choice
        label="Which events"
        field={field('scope')}
        options={{ list: ['Those on a list'], all: ['All that meet the conditions'] }}
      />
      {hasList && (
        <TextArea
          label="List of idents or event ids"
          hint="Up to 5,000. Paste it as it comes: a title, a header and other columns are passed over. An ident also finds the births of the person's children, once they are verified."
          rows={7}
          field={field('list')}
        />
      )}
      <fieldset>
        <legend>{hasList ? 'Conditions, to take only some of their events' : 'Conditions'}</legend>
        <Row>
          <Select label="Type" field={field('type')} options={any(TYPE)} />
          <Select label="Change" field={field('endringstype')} options={any(ENDRINGSTYPE)} />
          <Select label="Ended as" field={field('utfall')} options={any(UTFALL)} />
        </Row>
        <details open={hadDates}>
          <summary>Choose dates{hasDates && ' (some are chosen)'}</summary>
          <Period name="Received" from={field('fra')} to={field('til')} />
          <Period name="Finished" from={field('ferdigFra')} to={field('ferdigTil')} />
          <small>Oslo time. “To” includes its day, or its minute.</small>
        </details>
      </fieldset>
    </>
  );
}

export function Many({ query: { action = '', ...filter } }: ViewProps): VNode {
  const planning = usePlanning();
  const fields = useFields({ ...BLANK, action }, planning.forget);
  const { values, field } = fields;
  const given = Object.keys(filter).length > 0 ? filter : undefined;
  return (
    <>
      <h1>Many events</h1>
      <PlanForm planning={planning} dryRun={() => propose(values, given)}>
        <Select label="Action" field={field('action')} options={{ '': 'Choose …', ...ACTIONS }} />
        {isActionName(values.action) && <Quiet>{ACTION[values.action].does}</Quiet>}
        {values.action === 'send-igjen' && <ResendChoice field={field('som')} />}
        {given ? (
          <p>
            <strong>Which events:</strong> {describeFilter(given)}
          </p>
        ) : (
          <Selection {...fields} />
        )}
        <Begrunnelse field={field('begrunnelse')} />
      </PlanForm>
    </>
  );
}
