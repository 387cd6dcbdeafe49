// The first screen: is all well?

import type { VNode } from 'preact';
import * as api from '../api';
import {
  NameValueList,
  renderAsLines,
  NoticeBox,
  MutedText,
  LayoutRow,
  PageSection,
  StatusBadge,
  renderOsloTime,
} from '../parts/basics';
import { DailyUtfallChart } from '../parts/chart';
import { PolledDataOrError } from '../parts/failure';
import { type PolledData, usePolledData } from '../state/live';
import {
  isFlowStatusKnown,
  countUnreadKafkaRecords,
  useFlowOverviews,
  overallStatusBadge,
} from '../state/overview';
import { hrefForView } from '../state/place';
import type { DailyUtfallCountsJson, FlowOverviewJson } from '../types';
import { countWithNoun, formatNumber, FLOW_DESCRIPTIONS, labelForCode } from '../words';
import { DueAtNextOpeningLink } from './next-opening';
import { AcknowledgeKafkaLossButton, PauseDetailsNotice, PauseOrContinueButton } from './pause';
import { FlowProblemNotice } from './problem';

const CHART_EVERY_MS = 30_000;

interface FlowProps {
  flyt: string;
  state: FlowOverviewJson;
}

function Notes({ flyt, state }: FlowProps): VNode {
  const { pause, pauser, shadow, problemer, nede, enige, avvik = 0, avvikUtenPost = 0 } = state;
  const { isOld } = useFlowOverviews();
  const differences = avvik + avvikUtenPost;
  return (
    <>
      {problemer.map((problem) => (
        <FlowProblemNotice key={problem.slag + problem.aarsak} flyt={flyt} problem={problem} />
      ))}
      {pauser.map((one) => (
        <PauseDetailsNotice key={one.siden} pause={one} />
      ))}
      {shadow && <NoticeBox tone="held" title="A shadow: it decides, and writes nothing" />}
      {(differences > 0 || (shadow && enige !== undefined)) && (
        <NoticeBox
          tone="held"
          title={<a href={hrefForView('avvik')}>{countWithNoun(differences, 'difference')}</a>}
        >
          {state.behandlinger
            ? countWithNoun(
                enige ?? 0,
                'journalpost or behandling agrees',
                'journalposter and behandlinger agree',
              )
            : countWithNoun(enige ?? 0, 'journalpost agrees', 'journalposter agree')}
          .
        </NoticeBox>
      )}
      {problemer.length === 0 && !isFlowStatusKnown(state) && (
        <NoticeBox tone="held" title="It is not known whether intake keeps up">
          {nede.length > 0 ? renderAsLines(nede) : 'Kafka has not said how much is unread.'}
        </NoticeBox>
      )}
      {problemer.length === 0 && isFlowStatusKnown(state) && !pause && !isOld && (
        <NoticeBox tone="good" title="Nothing is stuck" />
      )}
    </>
  );
}

const finishedOn = (dato: string, utfall: string): string =>
  hrefForView('hendelser', undefined, { utfall, ferdigFra: dato, ferdigTil: dato });

function Flow({
  flyt,
  state,
  days,
}: FlowProps & { days: PolledData<Record<string, DailyUtfallCountsJson[]>> }): VNode {
  const hasEvents = flyt === 'abonnent';
  const unread = countUnreadKafkaRecords(state);
  const unfinished = formatNumber(state.uferdige);
  return (
    <PageSection title={flyt}>
      <MutedText>{labelForCode(FLOW_DESCRIPTIONS, flyt)}</MutedText>
      <Notes flyt={flyt} state={state} />
      <NameValueList
        of={{
          'Last in': renderOsloTime(state.sistInn) ?? 'Nothing yet',
          'Last out': !state.shadow && (renderOsloTime(state.sistUt) ?? 'Nothing yet'),
          Unfinished: hasEvents ? (
            <a href={hrefForView('hendelser', undefined, { uferdig: 'true' })}>
              {countWithNoun(state.uferdige, 'event')}
            </a>
          ) : (
            unfinished
          ),
          'Open behandlinger': state.behandlinger && (
            <a href={hrefForView('behandlinger', undefined, { ferdig: 'false' })}>
              {formatNumber(state.behandlinger.aapne)}
            </a>
          ),
          'Unread on Kafka': unread === undefined ? 'Not known' : formatNumber(unread),
          'Database restored': renderOsloTime(state.spoltTilbake),
          'Left to read again': state.lesesIgjen > 0 && formatNumber(state.lesesIgjen),
        }}
      />
      {hasEvents && <DueAtNextOpeningLink />}
      <LayoutRow>
        <PauseOrContinueButton flyt={flyt} state={state} />
        {state.tapt > 0 && <AcknowledgeKafkaLossButton flyt={flyt} tapt={state.tapt} />}
      </LayoutRow>
      <h3>The last 14 days</h3>
      <PolledDataOrError live={days}>
        {(byFlow) => (
          <DailyUtfallChart days={byFlow[flyt] ?? []} hrefFor={hasEvents ? finishedOn : undefined} />
        )}
      </PolledDataOrError>
    </PageSection>
  );
}

export function ServiceStatusView(): VNode {
  const overview = useFlowOverviews();
  const days = usePolledData(api.fetchDailyStatistics, CHART_EVERY_MS);
  // When the overview is out of date, one note says so for the whole screen, and the charts do not repeat it.
  const chartDays = overview.isOld ? { ...days, isOld: false } : days;
  return (
    <>
      <h1 aria-live="polite">
        <StatusBadge of={overallStatusBadge(overview)} />
      </h1>
      <PolledDataOrError live={overview}>
        {(flows) => (
          <>
            <div class="flows">
              {Object.entries(flows).map(([flyt, state]) => (
                <Flow key={flyt} flyt={flyt} state={state} days={chartDays} />
              ))}
            </div>
            <MutedText>
              As of {renderOsloTime(overview.at)}. It refreshes itself. All times are Oslo time.
            </MutedText>
          </>
        )}
      </PolledDataOrError>
    </>
  );
}
