// The frame of the view of one journalpost or one behandling.

import type { ComponentChildren, VNode } from 'preact';
import type { RecipientApiClient } from '../api';
import { ActionButton } from '../parts/action';
import {
  NameValueList,
  renderAsLines,
  NoticeBox,
  LayoutRow,
  PageSection,
  TemporalUiLink,
} from '../parts/basics';
import { PolledDataOrError } from '../parts/failure';
import { TimelineSection } from '../parts/table';
import { usePolledAuditedDetails } from '../state/follow';
import type { RecipientDetailsJson } from '../types';
import type { StatusColour } from '../words';
import { RecipientDeadLettersSection } from './dead-letters';
import { HeldByPauseNotice } from './pause';
import type { RecipientProgressJson } from './progress';

/** What the frame needs to know of one kind of recipient. */
export interface RecipientViewDefinition<Item extends RecipientProgressJson> {
  api: RecipientApiClient<Item>;
  idOf: (item: Item) => string;
  stateOf: (item: Item) => [StatusColour, string];
  factsOf: (item: Item) => Parameters<typeof NameValueList>[0]['of'];
  canStop: (item: Item) => boolean;
  /** What each of the two actions does. */
  explanations: Record<'synchronise' | 'stop', string>;
  /** The sections between the state and the timeline. */
  body: (item: Item) => ComponentChildren;
  /** What is shown when the service does not know the id. */
  unknown: (actions: VNode) => VNode;
}

export function RecipientDetailView<Item extends RecipientProgressJson>({
  view,
  id,
}: {
  view: RecipientViewDefinition<Item>;
  id: string;
}): VNode {
  const { api, idOf, explanations } = view;
  const live = usePolledAuditedDetails<Item & RecipientDetailsJson>({
    look: () => api.details(id),
    state: (last) => api.summary(idOf(last)).then((summary) => summary && { ...last, ...summary }),
    timeline: (last) => api.timeline(idOf(last)) as Promise<Partial<typeof last>>,
  });
  const name = live.data ? idOf(live.data) : id;

  const actions = (canStop: boolean): VNode => (
    <>
      <ActionButton
        name="Synchronise"
        explanation={explanations.synchronise}
        perform={async (begrunnelse) => {
          await api.synchronise(name, begrunnelse);
          return `${name} was queued to be synchronised`;
        }}
      />
      {canStop && (
        <ActionButton
          name="Stop"
          explanation={explanations.stop}
          perform={async (begrunnelse) => {
            await api.stop(name, begrunnelse);
            return live.data
              ? `${name} was stopped`
              : `A stop is noted for ${name}. The service has not seen such a post, so no oppgave that it knows is affected`;
          }}
        />
      )}
    </>
  );

  function details(item: Item & RecipientDetailsJson): VNode {
    const [tone, state] = view.stateOf(item);
    return (
      <>
        <PageSection>
          <NoticeBox tone={tone} title={state} role="status" />
          {item.underveis && <HeldByPauseNotice flyt="arbeidsflyt" />}
          {item.avvik.length > 0 && (
            <NoticeBox tone="held" title="When you opened this, a shadow would still write">
              {renderAsLines(item.avvik.map(({ tekst }) => tekst))}
            </NoticeBox>
          )}
          <NameValueList of={view.factsOf(item)} />
          <LayoutRow>
            {actions(view.canStop(item))}
            <TemporalUiLink url={item.temporalUrl} />
          </LayoutRow>
        </PageSection>
        {item.sisteFeil && <RecipientDeadLettersSection messageKey={name} />}
        {view.body(item)}
        <TimelineSection lines={item.tidslinje} />
      </>
    );
  }

  return (
    <>
      <h1>{name}</h1>
      <PolledDataOrError live={live}>
        {(item) => (item ? details(item) : view.unknown(actions(true)))}
      </PolledDataOrError>
    </>
  );
}
