// How it stands with the events that a plan changed. The address can be reloaded, kept, or sent to a colleague.

import type { VNode } from 'preact';
import * as api from '../api';
import { NoticeBox, MutedText, PageSection } from '../parts/basics';
import { PolledDataOrError } from '../parts/failure';
import { PlanSkippedCounts } from '../parts/plan';
import { PolledTable } from '../parts/table';
import { FAST_POLL_MS, usePolledData } from '../state/live';
import { hrefForView, useStateAcrossNavigation, type ViewProps } from '../state/place';
import type { HendelseListQuery, PlanJson, PlanResultJson } from '../types';
import {
  countWithNoun,
  formatNumber,
  FP_SAK_IGNORED_REPEAT_TEXT,
  HENDELSE_ACTION_TEXTS,
  UTFALL_LABELS,
  labelForCode,
} from '../words';
import { HENDELSE_TABLE_LAYOUT } from './hendelser';
import { HeldByPauseNotice } from './pause';

type Group = [name: string, size: number, filter: HendelseListQuery];

/** Those that are still queued, and then the others by how they ended. */
function groupsOf({ uferdige, pauset, feiler, sisteUtfall, haddeId }: PlanResultJson): Group[] {
  const { SENDT: answered = 0, ...unsent } = sisteUtfall;
  return [
    ['Queued', uferdige, { uferdig: 'true' }],
    ['Held by the pause', pauset, { venterPaa: 'PAUSE' }],
    ['Failing', feiler, { feiler: 'true' }],
    [UTFALL_LABELS.SENDT, answered - haddeId, { sisteUtfall: 'SENDT', haddeId: 'false' }],
    [FP_SAK_IGNORED_REPEAT_TEXT, haddeId, { haddeId: 'true' }],
    ...Object.entries(unsent).map(([utfall, size]): Group => [
      labelForCode(UTFALL_LABELS, utfall),
      size,
      { sisteUtfall: utfall },
    ]),
  ];
}

function Verdict({ plan, result }: { plan: string; result: PlanResultJson }): VNode {
  const { handling, total, uferdige, feiler, sisteUtfall, haddeId, kanAngres } = result;
  const ofAll = (number: number): string => `${formatNumber(number)} of ${formatNumber(total)}`;
  if (total === 0) return <NoticeBox tone="plain" title="It has changed nothing" role="status" />;
  if (handling === 'forkast') {
    const discarded = sisteUtfall.FORKASTET ?? 0;
    return (
      <NoticeBox tone="plain" title={`Discarded now: ${ofAll(discarded)}`} role="status">
        {kanAngres > 0 && (
          <a href={hrefForView('many', undefined, { action: 'gjenoppta', plan })}>Undo this discard</a>
        )}
        {discarded > kanAngres && (
          <p>
            {formatNumber(discarded - kanAngres)} cannot be undone from here, such as a stopped resend, or an
            event that was discarded anew later. Open such an event to see what can be done.
          </p>
        )}
      </NoticeBox>
    );
  }
  if (uferdige > 0) {
    return (
      <>
        <NoticeBox
          tone={feiler > 0 ? 'bad' : 'held'}
          title={`Not done yet: ${ofAll(uferdige)} still queued`}
          role="status"
        >
          This page follows them.
        </NoticeBox>
        <HeldByPauseNotice flyt="abonnent" />
      </>
    );
  }
  const registered = (sisteUtfall.SENDT ?? 0) - haddeId;
  return (
    <NoticeBox
      tone={registered === total ? 'good' : 'held'}
      title={`Finished. FP-Sak registered ${ofAll(registered)}`}
      role="status"
    />
  );
}

const Groups = ({ plan, result }: { plan: string; result: PlanResultJson }): VNode => (
  <ul>
    {groupsOf(result)
      .filter(([, size]) => size > 0)
      .map(([name, size, filter]) => (
        <li key={name}>
          <a href={hrefForView('hendelser', undefined, { plan, ...filter })}>
            {countWithNoun(size, 'event')}
          </a>{' '}
          · {name}
        </li>
      ))}
  </ul>
);

export function PlanResultView({ id: plan }: ViewProps): VNode {
  const [answer] = useStateAcrossNavigation<PlanJson | undefined>('answer', undefined);
  const live = usePolledData(() => api.fetchPlanResult(plan), FAST_POLL_MS);
  return (
    <>
      <h1>
        {live.data?.handling
          ? `${countWithNoun(live.data.total, 'event was', 'events were')} ${HENDELSE_ACTION_TEXTS[live.data.handling].did}`
          : 'An action on many events'}
      </h1>
      <PageSection>
        <PolledDataOrError live={live}>
          {(result) => (
            <>
              <Verdict plan={plan} result={result} />
              <Groups plan={plan} result={result} />
            </>
          )}
        </PolledDataOrError>
        {answer && <PlanSkippedCounts plan={answer} />}
        <MutedText>
          This page's address names no person. Keep it to come back here, or send it to a colleague.
        </MutedText>
      </PageSection>
      <PageSection title="The events">
        <PolledTable
          name="events"
          listing={HENDELSE_TABLE_LAYOUT}
          everyMs={FAST_POLL_MS}
          load={(paging) => api.fetchHendelser({ plan, ...paging })}
        />
      </PageSection>
    </>
  );
}
