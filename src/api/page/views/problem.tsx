// A red note on the first screen.

import type { VNode } from 'preact';
import * as api from '../api';
import { ActionButton } from '../parts/action';
import { NoticeBox, LayoutRow, renderOsloTime } from '../parts/basics';
import { hrefForView } from '../state/place';
import type { FlowOverviewJson } from '../types';
import { countWithNoun, formatNumber } from '../words';

type Problem = FlowOverviewJson['problemer'][number];

/** The problem's title, and the address of a list of just the things that it counts. */
function describe(flyt: string, { slag, aarsak, antall }: Problem): [title: string, href?: string | false] {
  const hasEvents = flyt === 'abonnent';
  const list = (filter: Record<string, string>): string =>
    hrefForView(hasEvents ? 'hendelser' : 'journalposter', undefined, filter);
  const plain = `${aarsak}: ${formatNumber(antall)}`;
  switch (slag) {
    case 'CallsFailing':
      return [`${formatNumber(antall)} failing with ${aarsak}`, list({ sisteFeil: aarsak })];
    case 'DeadLetters':
      return [
        `${countWithNoun(antall, 'dead letter')}: ${aarsak}`,
        hrefForView('dead-letters', undefined, { flyt, aarsak }),
      ];
    case 'WorkOverdue':
      return [`${formatNumber(antall)} overdue`, hasEvents && list({ forfalt: 'true', feiler: 'false' })];
    case 'PostsWithoutJfr':
      return [plain, list({ utenJfr: 'true', feiler: 'false', underveis: 'false' })];
    case 'DuplicateJfr':
      return [plain, list({ doble: 'true' })];
    case 'IntakeBehind':
      return [`Intake is behind: ${aarsak}`];
    case 'DatabaseWentBack':
    case 'DatabaseFailing':
    case 'TemporalFailing':
    case 'WorkerDown':
      return [aarsak];
    default:
      return [plain];
  }
}

const RunNow = ({ flyt }: { flyt: string }): VNode => (
  <ActionButton
    name="Run now"
    explanation={`Tries every failing call in ${flyt} at once. Otherwise each waits for its next try, for up to 20 minutes. It lifts no pause or hold, and keeps to the opening hours.`}
    perform={async (begrunnelse) => {
      await api.wakeFlowWorkflows(flyt, begrunnelse);
      return `The failing calls in ${flyt} are being tried again`;
    }}
  />
);

export function FlowProblemNotice({ flyt, problem }: { flyt: string; problem: Problem }): VNode {
  const [title, href] = describe(flyt, problem);
  const { slag, sistFeilet } = problem;
  const advice = problem.raad.split('`').map((part, i) => (i % 2 ? <code>{part}</code> : part));
  return (
    <NoticeBox tone="bad" title={href ? <a href={href}>{title}</a> : title}>
      {sistFeilet && <>It last failed at {renderOsloTime(sistFeilet)}. </>}
      {advice} <a href={`/drift/runbook.html#${slag.toLowerCase()}`}>Runbook: {slag}</a>
      {slag === 'CallsFailing' && (
        <LayoutRow>
          <RunNow flyt={flyt} />
        </LayoutRow>
      )}
    </NoticeBox>
  );
}
