// What drift can do to a whole flow.

import type { VNode } from 'preact';
import * as api from '../api';
import { ActionButton } from '../parts/action';
import { NoticeBox, formatOsloTime, MutedText } from '../parts/basics';
import { useFlowOverviews } from '../state/overview';
import type { FlowOverviewJson } from '../types';
import { countWithNoun } from '../words';

type Pause = NonNullable<FlowOverviewJson['pause']>;

const byAndSince = ({ utfoertAv, siden }: Pause): string =>
  (utfoertAv ? ` by ${utfoertAv}` : '') + (siden ? ` since ${formatOsloTime(siden)}` : '');

export const PauseDetailsNotice = ({ pause }: { pause: Pause }): VNode => (
  <NoticeBox tone="held" title={`Paused${byAndSince(pause)}`}>
    {pause.begrunnelse}
  </NoticeBox>
);

/** For a view of unfinished work: says so if none of it can go out. */
export function HeldByPauseNotice({ flyt }: { flyt: string }): VNode | null {
  const pause = useFlowOverviews().data?.[flyt]?.pause;
  if (!pause) return null;
  return (
    <NoticeBox tone="held" title={`${flyt} is paused${byAndSince(pause)}`}>
      Nothing goes out until the flow is continued, under <a href="#/">Status</a>.
    </NoticeBox>
  );
}

export function PauseOrContinueButton({
  flyt,
  state: { pause, pauser, lesesIgjen, etterSkygge },
}: {
  flyt: string;
  state: FlowOverviewJson;
}): VNode {
  if (!pause) {
    const held = flyt === 'abonnent' ? 'calls to FP-Sak' : 'writes to Oppgave';
    return (
      <ActionButton
        name={`Pause ${flyt}`}
        explanation={`Holds all ${held} until the flow is continued. Intake goes on.`}
        perform={async (begrunnelse) => {
          await api.pauseFlow(flyt, begrunnelse);
          return `You paused ${flyt}`;
        }}
      />
    );
  }
  if (lesesIgjen > 0) return <MutedText>It can be continued when intake has caught up.</MutedText>;
  if (flyt === 'abonnent' && etterSkygge) {
    return (
      <MutedText>
        It has been a shadow. It can be continued after <code>hendelsesflyt import --apply</code>.
      </MutedText>
    );
  }
  const described = pauser.map(
    (one) => `the pause${byAndSince(one)}${one.begrunnelse ? ` (“${one.begrunnelse}”)` : ''}`,
  );
  return (
    <ActionButton
      name={`Continue ${flyt}`}
      explanation={`Lets out all that is held by ${described.join(', and by ')}.`}
      perform={async (begrunnelse) => {
        await api.continuePausedFlow(flyt, pause.siden, begrunnelse);
        return `You lifted ${pauser.length > 1 ? `all ${pauser.length} pauses` : 'the pause'} of ${flyt}`;
      }}
    />
  );
}

export const AcknowledgeKafkaLossButton = ({ flyt, tapt }: { flyt: string; tapt: number }): VNode => (
  <ActionButton
    name={`Acknowledge the loss in ${flyt}`}
    explanation={`Ends the warning about ${countWithNoun(tapt, 'record')} that Kafka dropped unread. It brings nothing back.`}
    perform={async (begrunnelse) => {
      await api.acknowledgeKafkaLoss(flyt, tapt, begrunnelse);
      return `You acknowledged the loss of ${countWithNoun(tapt, 'record')}`;
    }}
  />
);
