// The frame of the view of one journalpost or one behandling.

import type { ComponentChildren, VNode } from 'preact';
import type { RecipientApi } from '../api';
import { Action } from '../parts/action';
import { Facts, lines, Note, Row, Section, TemporalLink } from '../parts/basics';
import { Shown } from '../parts/failure';
import { Timeline } from '../parts/table';
import { useFollowed } from '../state/follow';
import type { RecipientDetails } from '../types';
import type { Tone } from '../words';
import { DeadLettersOf } from './dead-letters';
import { HeldByPause } from './pause';
import type { Progress } from './progress';

/** What the frame needs to know of one kind of recipient. */
export interface RecipientView<Item extends Progress> {
  api: RecipientApi<Item>;
  idOf: (item: Item) => string;
  stateOf: (item: Item) => [Tone, string];
  factsOf: (item: Item) => Parameters<typeof Facts>[0]['of'];
  canStop: (item: Item) => boolean;
  /** What each of the two actions does. */
  explanations: Record<'synchronise' | 'stop', string>;
  /** The sections between the state and the timeline. */
  body: (item: Item) => ComponentChildren;
  /** What is shown when the service does not know the id. */
  unknown: (actions: VNode) => VNode;
}

export function Recipient<Item extends Progress>({
  view,
  id,
}: {
  view: RecipientView<Item>;
  id: string;
}): VNode {
  const { api, idOf, explanations } = view;
  const live = useFollowed<Item & RecipientDetails>({
    look: () => api.details(id),
    state: (last) => api.summary(idOf(last)).then((summary) => summary && { ...last, ...summary }),
    timeline: (last) => api.timeline(idOf(last)) as Promise<Partial<typeof last>>,
  });
  const name = live.data ? idOf(live.data) : id;

  const actions = (canStop: boolean): VNode => (
    <>
      <Action
        name="Synchronise"
        explanation={explanations.synchronise}
        perform={async (begrunnelse) => {
          await api.synchronise(name, begrunnelse);
          return `${name} was queued to be synchronised`;
        }}
      />
      {canStop && (
        <Action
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

  function details(item: Item & RecipientDetails): VNode {
    const [tone, state] = view.stateOf(item);
    return (
      <>
        <Section>
          <Note tone={tone} title={state} role="status" />
          {item.underveis && <HeldByPause flyt="arbeidsflyt" />}
          {item.avvik.length > 0 && (
            <Note tone="held" title="When you opened this, a shadow would still write">
              {lines(item.avvik.map(({ tekst }) => tekst))}
            </Note>
          )}
          <Facts of={view.factsOf(item)} />
          <Row>
            {actions(view.canStop(item))}
            <TemporalLink url={item.temporalUrl} />
          </Row>
        </Section>
        {item.sisteFeil && <DeadLettersOf messageKey={name} />}
        {view.body(item)}
        <Timeline lines={item.tidslinje} />
      </>
    );
  }

  return (
    <>
      <h1>{name}</h1>
      <Shown live={live}>{(item) => (item ? details(item) : view.unknown(actions(true)))}</Shown>
    </>
  );
}
