// An action on many: a form, the plan that its dry run made, and the confirmation that carries out just that.

import type { ComponentChildren, VNode } from 'preact';
import { mayHaveChangedDespiteError } from '../http';
import { refreshPolledData } from '../state/live';
import { useStateAcrossNavigation } from '../state/place';
import { useRequestAcrossNavigation } from '../state/request';
import type { PlanJson } from '../types';
import { formatNumber, describeSkipReason } from '../words';
import {
  type ChildrenProps,
  NameValueList,
  renderAsLines,
  NoticeBox,
  LayoutRow,
  PageSection,
  renderOsloTime,
} from './basics';
import { ErrorNotice } from './failure';
import { FocusOnMount } from './focus';
import { PageForm, SubmitButton } from './form';

/** A plan, with all that is needed to show it and carry it out, whatever becomes of the form. */
export interface PlanToConfirm {
  plan: PlanJson;
  /** Such as "Discard 3 events". */
  title: string;
  /** What must be read before confirming. */
  details?: ComponentChildren;
  /** What was picked. */
  items: VNode;
  /** Gives what to show afterwards. */
  carryOut: () => Promise<VNode>;
}

export interface DryRunFormState {
  /** To be called when the form is edited. */
  forget: () => void;
  proposal: ReturnType<typeof useRequestAcrossNavigation<PlanToConfirm>>;
  result: ReturnType<typeof useRequestAcrossNavigation<VNode>>;
  /** A confirmation has had no clear answer. */
  unsure: boolean;
  setUnsure: (unsure: boolean) => void;
}

export function useDryRunForm(): DryRunFormState {
  const [proposal, result] = [
    useRequestAcrossNavigation<PlanToConfirm>('proposal'),
    useRequestAcrossNavigation<VNode>('result'),
  ];
  const [unsure, setUnsure] = useStateAcrossNavigation('unsure', false);
  function forget(): void {
    proposal.forget();
    result.forget();
    setUnsure(false);
  }
  return { proposal, result, unsure, setUnsure, forget };
}

export const renderCountLines = (
  counts: Record<string, number>,
  describe: (key: string) => string,
): VNode[] =>
  renderAsLines(Object.entries(counts).map(([key, number]) => `${formatNumber(number)} × ${describe(key)}`));

export const PlanSkippedCounts = ({ plan: { hoppetOver, gjenstaar } }: { plan: PlanJson }): VNode => (
  <NameValueList
    of={{
      'Left as they are': renderCountLines(hoppetOver.grunner, describeSkipReason),
      'Left for another round': gjenstaar > 0 && formatNumber(gjenstaar),
    }}
  />
);

function Confirmation({ proposal, planning }: { proposal: PlanToConfirm; planning: DryRunFormState }): VNode {
  const { plan, title, details, items, carryOut } = proposal;
  const { result, unsure, setUnsure, forget } = planning;
  const confirm = (): Promise<unknown> =>
    result.run(() =>
      carryOut()
        .then((outcome) => (setUnsure(false), outcome))
        .catch((error: unknown) => {
          if (mayHaveChangedDespiteError(error)) setUnsure(true);
          throw error;
        })
        .finally(refreshPolledData),
    );

  if (plan.total === 0) {
    return (
      <>
        <NoticeBox tone="plain" title="Nothing would be changed" />
        <PlanSkippedCounts plan={plan} />
        {details}
      </>
    );
  }
  return (
    <>
      <NoticeBox tone="plain" title={title}>
        {!unsure && !result.pending && 'Nothing has been changed yet. '}
        Confirming changes these and no others, once. You have until {renderOsloTime(plan.utloeper)}.
      </NoticeBox>
      <PlanSkippedCounts plan={plan} />
      {details}
      {result.error !== undefined && (
        <ErrorNotice error={result.error} advice="Confirm again to find out. That cannot do it twice." />
      )}
      <PageForm onSubmit={confirm}>
        <LayoutRow>
          <SubmitButton
            busy={result.pending}
          >{`${unsure ? 'Confirm again' : 'Confirm'}: ${title}`}</SubmitButton>
          {unsure && (
            <button type="button" onClick={forget}>
              Start over without knowing
            </button>
          )}
        </LayoutRow>
      </PageForm>
      {items}
    </>
  );
}

interface PlanFormProps extends ChildrenProps {
  title?: string;
  planning: DryRunFormState;
  dryRun: () => Promise<PlanToConfirm>;
}

export function DryRunForm({ title, planning, dryRun, children }: PlanFormProps): VNode {
  const { proposal, result, unsure, forget } = planning;
  return (
    <>
      <PageSection title={title}>
        <PageForm onSubmit={() => (forget(), proposal.run(dryRun))}>
          {/* A new plan could do the same again, so the one in doubt is settled first. */}
          <fieldset disabled={unsure || result.pending}>
            {children}
            {proposal.error !== undefined && <ErrorNotice error={proposal.error} />}
            <LayoutRow>
              <SubmitButton busy={proposal.pending}>Dry run</SubmitButton>
              <span class="quiet">{proposal.pending ? 'Looking …' : 'It shows what would be changed.'}</span>
            </LayoutRow>
          </fieldset>
        </PageForm>
      </PageSection>
      {proposal.answer && (
        <FocusOnMount key={result.answer ? 'result' : proposal.at}>
          <PageSection title={result.answer ? 'Carried out' : 'The dry run'}>
            {result.answer ?? <Confirmation proposal={proposal.answer} planning={planning} />}
          </PageSection>
        </FocusOnMount>
      )}
    </>
  );
}
