// The form for one action on many events. A filter in the address is the list that the user came from.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import * as api from '../api';
import { type PastedIdList, parsePastedIdList } from '../input/list';
import { MutedText, LayoutRow } from '../parts/basics';
import {
  OperatorReasonField,
  RadioGroup,
  type FormFields,
  requireOperatorReason,
  LabelledSelect,
  LabelledTextArea,
  useFormFields,
} from '../parts/form';
import { requireValidPeriod, PeriodInputs } from '../parts/period';
import { DryRunForm, type PlanToConfirm, useDryRunForm } from '../parts/plan';
import { PolledTable } from '../parts/table';
import { hrefForView, currentPageLocation, navigateTo, type ViewProps } from '../state/place';
import type { HendelseListQuery } from '../types';
import {
  countWithNoun,
  ENDRINGSTYPE_LABELS,
  HENDELSE_ACTION_TEXTS,
  HENDELSE_TYPE_LABELS,
  UTFALL_LABELS,
} from '../words';
import { DryRunDetails } from './dry-run';
import { describeHendelseFilter, HENDELSE_TABLE_LAYOUT } from './hendelser';
import { requireResendMode, ResendModeRadioGroup } from './resend-mode';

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

const ACTIONS = Object.fromEntries(
  Object.entries(HENDELSE_ACTION_TEXTS).map(([route, { name }]) => [route, name]),
);
const isActionName = (value: string): value is api.HendelseActionNameJson =>
  Object.hasOwn(HENDELSE_ACTION_TEXTS, value);

function readSelection(values: Values): { filter: api.BulkHendelseFilter; list?: PastedIdList } {
  requireValidPeriod('Received', values.fra, values.til);
  requireValidPeriod('Finished', values.ferdigFra, values.ferdigTil);
  const given = Object.entries(values).filter(([name, value]) => name in NO_CONDITIONS && value);
  const filter: api.BulkHendelseFilter = Object.fromEntries(given);
  if (values.scope !== 'list') {
    if (given.length === 0) throw new Error('Give at least one condition, or this would take every event.');
    return { filter };
  }
  const list = parsePastedIdList(values.list);
  for (const kind of ['ider', 'identer'] as const)
    if (list[kind].length > 0) filter[kind] = list[kind].map(({ value }) => value);
  return { filter, list };
}

async function propose(values: Values, given?: HendelseListQuery): Promise<PlanToConfirm> {
  const { action } = values;
  if (!isActionName(action)) throw new Error('Choose an action.');
  const som = action === 'send-igjen' ? requireResendMode(values.som) : undefined;
  const { filter, list } = given ? { filter: given, list: undefined } : readSelection(values);
  const begrunnelse = requireOperatorReason(values.begrunnelse);

  const { key } = currentPageLocation();
  const route = api.createHendelseBulkActionClient(action);
  const plan = await route.dryRun({ filter, som, begrunnelse });
  const planlagt = plan.plan;
  return {
    plan,
    title: `${HENDELSE_ACTION_TEXTS[action].name} ${countWithNoun(plan.total, 'event')}`,
    details: <DryRunDetails plan={plan} list={list} som={som} />,
    items: (
      <PolledTable
        name={`plan ${planlagt}`}
        listing={HENDELSE_TABLE_LAYOUT}
        load={(paging) => api.fetchHendelser({ planlagt, ...paging })}
      />
    ),
    async carryOut() {
      const answer = await route.carryOut(plan, begrunnelse);
      const href = hrefForView('plan', answer.plan);
      if (currentPageLocation().key === key) navigateTo(href, { remembered: { answer } });
      return (
        <p>
          {countWithNoun(answer.total, 'event was', 'events were')} {HENDELSE_ACTION_TEXTS[action].did}.{' '}
          <a href={href}>See how it stands</a>
        </p>
      );
    },
  };
}

function Selection({ values, field }: FormFields<keyof Values>): VNode {
  const any = (options: Record<string, string>): Record<string, string> => ({ '': 'Any', ...options });
  const hasList = values.scope === 'list';
  const hasDates = [values.fra, values.til, values.ferdigFra, values.ferdigTil].some(Boolean);
  // Dates that were chosen before are shown after Back. From then on, only the user folds and unfolds them.
  const [hadDates] = useState(hasDates);
  return (
    <>
      <RadioGroup
        label="Which events"
        field={field('scope')}
        options={{ list: ['Those on a list'], all: ['All that meet the conditions'] }}
      />
      {hasList && (
        <LabelledTextArea
          label="List of idents or event ids"
          hint="Up to 5,000. Paste it as it comes: a title, a header and other columns are passed over. An ident also finds the births of the person's children, once they are verified."
          rows={7}
          field={field('list')}
        />
      )}
      <fieldset>
        <legend>{hasList ? 'Conditions, to take only some of their events' : 'Conditions'}</legend>
        <LayoutRow>
          <LabelledSelect label="Type" field={field('type')} options={any(HENDELSE_TYPE_LABELS)} />
          <LabelledSelect label="Change" field={field('endringstype')} options={any(ENDRINGSTYPE_LABELS)} />
          <LabelledSelect label="Ended as" field={field('utfall')} options={any(UTFALL_LABELS)} />
        </LayoutRow>
        <details open={hadDates}>
          <summary>Choose dates{hasDates && ' (some are chosen)'}</summary>
          <PeriodInputs name="Received" from={field('fra')} to={field('til')} />
          <PeriodInputs name="Finished" from={field('ferdigFra')} to={field('ferdigTil')} />
          <small>Oslo time. “To” includes its day, or its minute.</small>
        </details>
      </fieldset>
    </>
  );
}

export function BulkActionView({ query: { action = '', ...filter } }: ViewProps): VNode {
  const planning = useDryRunForm();
  const fields = useFormFields({ ...BLANK, action }, planning.forget);
  const { values, field } = fields;
  const given = Object.keys(filter).length > 0 ? filter : undefined;
  return (
    <>
      <h1>Many events</h1>
      <DryRunForm planning={planning} dryRun={() => propose(values, given)}>
        <LabelledSelect label="Action" field={field('action')} options={{ '': 'Choose …', ...ACTIONS }} />
        {isActionName(values.action) && <MutedText>{HENDELSE_ACTION_TEXTS[values.action].does}</MutedText>}
        {values.action === 'send-igjen' && <ResendModeRadioGroup field={field('som')} />}
        {given ? (
          <p>
            <strong>Which events:</strong> {describeHendelseFilter(given)}
          </p>
        ) : (
          <Selection {...fields} />
        )}
        <OperatorReasonField field={field('begrunnelse')} />
      </DryRunForm>
    </>
  );
}
