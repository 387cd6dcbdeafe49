// The first screen: is all well?

import type { VNode } from 'preact';
import * as api from '../api';
import { Facts, lines, Note, Quiet, Row, Section, State, time } from '../parts/basics';
import { Chart } from '../parts/chart';
import { Shown } from '../parts/failure';
import { type Live, useLive } from '../state/live';
import { isFullyKnown, unreadOnKafka, useOverview, verdictOf } from '../state/overview';
import { address } from '../state/place';
import type { Day, Overview } from '../types';
import { count, figure, FLOW_DOES, word } from '../words';
import { DueAtNextOpening } from './next-opening';
import { AcknowledgeLoss, PauseNote, PauseOrContinue } from './pause';
import { ProblemNote } from './problem';

const CHART_EVERY_MS = 30_000;

interface FlowProps {
  flyt: string;
  state: Overview;
}

function Notes({ flyt, state }: FlowProps): VNode {
  const { pause, pauser, shadow, problemer, nede, enige, avvik = 0, avvikUtenPost = 0 } = state;
  const { isOld } = useOverview();
  const differences = avvik + avvikUtenPost;
  return (
    <>
      {problemer.map((problem) => (
        <ProblemNote key={problem.slag + problem.aarsak} flyt={flyt} problem={problem} />
      ))}
      {pauser.map((one) => (
        <PauseNote key={one.siden} pause={one} />
      ))}
      {shadow && <Note tone="held" title="A shadow: it decides, and writes nothing" />}
      {(differences > 0 || (shadow && enige !== undefined)) && (
        <Note tone="held" title={<a href={address('avvik')}>{count(differences, 'difference')}</a>}>
          {state.behandlinger
            ? count(enige ?? 0, 'journalpost or behandling agrees', 'journalposter and behandlinger agree')
            : count(enige ?? 0, 'journalpost agrees', 'journalposter agree')}
          .
        </Note>
      )}
      {problemer.length === 0 && !isFullyKnown(state) && (
        <Note tone="held" title="It is not known whether intake keeps up">
          {nede.length > 0 ? lines(nede) : 'Kafka has not said how much is unread.'}
        </Note>
      )}
      {problemer.length === 0 && isFullyKnown(state) && !pause && !isOld && (
        <Note tone="good" title="Nothing is stuck" />
      )}
    </>
  );
}

const finishedOn = (dato: string, utfall: string): string =>
  address('hendelser', undefined, { utfall, ferdigFra: dato, ferdigTil: dato });

function Flow({ flyt, state, days }: FlowProps & { days: Live<Record<string, Day[]>> }): VNode {
  const hasEvents = flyt === 'abonnent';
  const unread = unreadOnKafka(state);
  const unfinished = figure(state.uferdige);
  return (
    <Section title={flyt}>
      <Quiet>{word(FLOW_DOES, flyt)}</Quiet>
      <Notes flyt={flyt} state={state} />
      <Facts
        of={{
          'Last in': time(state.sistInn) ?? 'Nothing yet',
          'Last out': !state.shadow && (time(state.sistUt) ?? 'Nothing yet'),
          Unfinished: hasEvents ? (
            <a href={address('hendelser', undefined, { uferdig: 'true' })}>
              {count(state.uferdige, 'event')}
            </a>
          ) : (
            unfinished
          ),
          'Open behandlinger': state.behandlinger && (
            <a href={address('behandlinger', undefined, { ferdig: 'false' })}>
              {figure(state.behandlinger.aapne)}
            </a>
          ),
          'Unread on Kafka': unread === undefined ? 'Not known' : figure(unread),
          'Database restored': time(state.spoltTilbake),
          'Left to read again': state.lesesIgjen > 0 && figure(state.lesesIgjen),
        }}
      />
      {hasEvents && <DueAtNextOpening />}
      <Row>
        <PauseOrContinue flyt={flyt} state={state} />
        {state.tapt > 0 && <AcknowledgeLoss flyt={flyt} tapt={state.tapt} />}
      </Row>
      <h3>The last 14 days</h3>
      <Shown live={days}>
        {(byFlow) => <Chart days={byFlow[flyt] ?? []} hrefFor={hasEvents ? finishedOn : undefined} />}
      </Shown>
    </Section>
  );
}

export function Status(): VNode {
  const overview = useOverview();
  const days = useLive(api.statistics, CHART_EVERY_MS);
  // When the overview is out of date, one note says so for the whole screen, and the charts do not repeat it.
  const chartDays = overview.isOld ? { ...days, isOld: false } : days;
  return (
    <>
      <h1 aria-live="polite">
        <State of={verdictOf(overview)} />
      </h1>
      <Shown live={overview}>
        {(flows) => (
          <>
            <div class="flows">
              {Object.entries(flows).map(([flyt, state]) => (
                <Flow key={flyt} flyt={flyt} state={state} days={chartDays} />
              ))}
            </div>
            <Quiet>As of {time(overview.at)}. It refreshes itself. All times are Oslo time.</Quiet>
          </>
        )}
      </Shown>
    </>
  );
}
