// A red note on the first screen.

import type { VNode } from 'preact';
import * as api from '../api';
import { Action } from '../parts/action';
import { Note, Row, time } from '../parts/basics';
import { address } from '../state/place';
import type { Overview } from '../types';
import { count, figure } from '../words';

type Problem = Overview['problemer'][number];

/** The problem's title, and the address of a list of just the things that it counts. */
function describe(flyt: string, { slag, aarsak, antall }: Problem): [title: string, href?: string | false] {
  const hasEvents = flyt === 'abonnent';
  const list = (filter: Record<string, string>): string =>
    address(hasEvents ? 'hendelser' : 'journalposter', undefined, filter);
  const plain = `${aarsak}: ${figure(antall)}`;
  switch (slag) {
    case 'CallsFailing':
      return [`${figure(antall)} failing with ${aarsak}`, list({ sisteFeil: aarsak })];
    case 'DeadLetters':
      return [
        `${count(antall, 'dead letter')}: ${aarsak}`,
        address('dead-letters', undefined, { flyt, aarsak }),
      ];
    case 'WorkOverdue':
      return [`${figure(antall)} overdue`, hasEvents && list({ forfalt: 'true', feiler: 'false' })];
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
  <Action
    name="Run now"
    explanation={`Tries every failing call in ${flyt} at once. Otherwise each waits for its next try, for up to 20 minutes. It lifts no pause or hold, and keeps to the opening hours.`}
    perform={async (begrunnelse) => {
      await api.wakeFlow(flyt, begrunnelse);
      return `The failing calls in ${flyt} are being tried again`;
    }}
  />
);

export function ProblemNote({ flyt, problem }: { flyt: string; problem: Problem }): VNode {
  const [title, href] = describe(flyt, problem);
  const { slag, sistFeilet } = problem;
  const advice = problem.raad.split('`').map((part, i) => (i % 2 ? <code>{part}</code> : part));
  return (
    <Note tone="bad" title={href ? <a href={href}>{title}</a> : title}>
      {sistFeilet && <>It last failed at {time(sistFeilet)}. </>}
      {advice} <a href={`/drift/runbook.html#${slag.toLowerCase()}`}>Runbook: {slag}</a>
      {slag === 'CallsFailing' && (
        <Row>
          <RunNow flyt={flyt} />
        </Row>
      )}
    </Note>
  );
}
