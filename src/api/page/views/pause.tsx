// What drift can do to a whole flow.

import type { VNode } from 'preact';
import * as api from '../api';
import { Action } from '../parts/action';
import { Note, osloText, Quiet } from '../parts/basics';
import { useOverview } from '../state/overview';
import type { Overview } from '../types';
import { count } from '../words';

type Pause = NonNullable<Overview['pause']>;

const byAndSince = ({ utfoertAv, siden }: Pause): string =>
  (utfoertAv ? ` by ${utfoertAv}` : '') + (siden ? ` since ${osloText(siden)}` : '');

export const PauseNote = ({ pause }: { pause: Pause }): VNode => (
  <Note tone="held" title={`Paused${byAndSince(pause)}`}>
    {pause.begrunnelse}
  </Note>
);

/** For a view of unfinished work: says so if none of it can go out. */
export function HeldByPause({ flyt }: { flyt: string }): VNode | null {
  const pause = useOverview().data?.[flyt]?.pause;
  if (!pause) return null;
  return (
    <Note tone="held" title={`${flyt} is paused${byAndSince(pause)}`}>
      Nothing goes out until the flow is continued, under <a href="#/">Status</a>.
    </Note>
  );
}

export function PauseOrContinue({
  flyt,
  state: { pause, pauser, lesesIgjen, etterSkygge },
}: {
  flyt: string;
  state: Overview;
}): VNode {
  if (!pause) {
    const held = flyt === 'abonnent' ? 'calls to FP-Sak' : 'writes to Oppgave';
    return (
      <Action
        name={`Pause ${flyt}`}
        explanation={`Holds all ${held} until the flow is continued. Intake goes on.`}
        perform={async (begrunnelse) => {
          await api.pause(flyt, begrunnelse);
          return `You paused ${flyt}`;
        }}
      />
    );
  }
  if (lesesIgjen > 0) return <Quiet>It can be continued when intake has caught up.</Quiet>;
  if (flyt === 'abonnent' && etterSkygge) {
    return (
      <Quiet>
        It has been a shadow. It can be continued after <code>hendelsesflyt import --apply</code>.
      </Quiet>
    );
  }
  const described = pauser.map(
    (one) => `the pause${byAndSince(one)}${one.begrunnelse ? ` (“${one.begrunnelse}”)` : ''}`,
  );
  return (
    <Action
      name={`Continue ${flyt}`}
      explanation={`Lets out all that is held by ${described.join(', and by ')}.`}
      perform={async (begrunnelse) => {
        await api.continueFlow(flyt, pause.siden, begrunnelse);
        return `You lifted ${pauser.length > 1 ? `all ${pauser.length} pauses` : 'the pause'} of ${flyt}`;
      }}
    />
  );
}

export const AcknowledgeLoss = ({ flyt, tapt }: { flyt: string; tapt: number }): VNode => (
  <Action
    name={`Acknowledge the loss in ${flyt}`}
    explanation={`Ends the warning about ${count(tapt, 'record')} that Kafka dropped unread. It brings nothing back.`}
    perform={async (begrunnelse) => {
      await api.acknowledgeLoss(flyt, tapt, begrunnelse);
      return `You acknowledged the loss of ${count(tapt, 'record')}`;
    }}
  />
);
