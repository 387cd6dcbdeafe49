// How it stands with the events that a plan changed. The address can be reloaded, kept, or sent to a colleague.

import type { VNode } from 'preact';
import * as api from '../api';
import { Note, Quiet, Section } from '../parts/basics';
import { Shown } from '../parts/failure';
import { LeftAlone } from '../parts/plan';
import { LiveTable } from '../parts/table';
import { OFTEN_MS, useLive } from '../state/live';
import { address, useKept, type ViewProps } from '../state/place';
import type { HendelseFilter, Plan, PlanResult } from '../types';
import { count, figure, IGNORED_AS_REPEAT, ACTION, UTFALL, word } from '../words';
import { HENDELSER } from './hendelser';
import { HeldByPause } from './pause';

type Group = [name: string, size: number, filter: HendelseFilter];

/** Those that are still queued, and then the others by how they ended. */
function groupsOf({ uferdige, pauset, feiler, sisteUtfall, haddeId }: PlanResult): Group[] {
  const { SENDT: answered = 0, ...unsent } = sisteUtfall;
  return [
    ['Queued', uferdige, { uferdig: 'true' }],
    ['Held by the pause', pauset, { venterPaa: 'PAUSE' }],
    ['Failing', feiler, { feiler: 'true' }],
    [UTFALL.SENDT, answered - haddeId, { sisteUtfall: 'SENDT', haddeId: 'false' }],
    [IGNORED_AS_REPEAT, haddeId, { haddeId: 'true' }],
    ...Object.entries(unsent).map(([utfall, size]): Group => [
      word(UTFALL, utfall),
      size,
      { sisteUtfall: utfall },
    ]),
  ];
}

function Verdict({ plan, result }: { plan: string; result: PlanResult }): VNode {
  const { handling, total, uferdige, feiler, sisteUtfall, haddeId, kanAngres } = result;
  const ofAll = (number: number): string => `${figure(number)} of ${figure(total)}`;
  if (total === 0) return <Note tone="plain" title="It has changed nothing" role="status" />;
  if (handling === 'forkast') {
    const discarded = sisteUtfall.FORKASTET ?? 0;
    return (
      <Note tone="plain" title={`Discarded now: ${ofAll(discarded)}`} role="status">
        {kanAngres > 0 && (
          <a href={address('many', undefined, { action: 'gjenoppta', plan })}>Undo this discard</a>
        )}
        {discarded > kanAngres && (
          <p>
            {figure(discarded - kanAngres)} cannot be undone from here, such as a stopped resend, or an event
            that was discarded anew later. Open such an event to see what can be done.
          </p>
        )}
      </Note>
    );
  }
  if (uferdige > 0) {
    return (
      <>
        <Note
          tone={feiler > 0 ? 'bad' : 'held'}
          title={`Not done yet: ${ofAll(uferdige)} still queued`}
          role="status"
        >
          This page follows them.
        </Note>
        <HeldByPause flyt="abonnent" />
      </>
    );
  }
  const registered = (sisteUtfall.SENDT ?? 0) - haddeId;
  return (
    <Note
      tone={registered === total ? 'good' : 'held'}
      title={`Finished. FP-Sak registered ${ofAll(registered)}`}
      role="status"
    />
  );
}

const Groups = ({ plan, result }: { plan: string; result: PlanResult }): VNode => (
  <ul>
    {groupsOf(result)
      .filter(([, size]) => size > 0)
      .map(([name, size, filter]) => (
        <li key={name}>
          <a href={address('hendelser', undefined, { plan, ...filter })}>{count(size, 'event')}</a> · {name}
        </li>
      ))}
  </ul>
);

export function CarriedOut({ id: plan }: ViewProps): VNode {
  const [answer] = useKept<Plan | undefined>('answer', undefined);
  const live = useLive(() => api.planResult(plan), OFTEN_MS);
  return (
    <>
      <h1>
        {live.data?.handling
          ? `${count(live.data.total, 'event was', 'events were')} ${ACTION[live.data.handling].did}`
          : 'An action on many events'}
      </h1>
      <Section>
        <Shown live={live}>
          {(result) => (
            <>
              <Verdict plan={plan} result={result} />
              <Groups plan={plan} result={result} />
            </>
          )}
        </Shown>
        {answer && <LeftAlone plan={answer} />}
        <Quiet>
          This page's address names no person. Keep it to come back here, or send it to a colleague.
        </Quiet>
      </Section>
      <Section title="The events">
        <LiveTable
          name="events"
          listing={HENDELSER}
          everyMs={OFTEN_MS}
          load={(paging) => api.hendelser({ plan, ...paging })}
        />
      </Section>
    </>
  );
}
