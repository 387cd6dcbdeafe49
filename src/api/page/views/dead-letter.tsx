// One dead letter. It is followed in the list, so it can be acted on by someone who may not see its payload.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import * as api from '../api';
import { ActionButton } from '../parts/action';
import { NameValueList, NoticeBox, LayoutRow, PageSection, renderOsloTime } from '../parts/basics';
import { PolledDataOrError } from '../parts/failure';
import { PersonalDataOnRequest } from '../parts/personal';
import { FAST_POLL_MS, usePolledData } from '../state/live';
import { hrefForView, type ViewProps } from '../state/place';
import type * as Api from '../types';
import { deadLetterBadge } from './dead-letters';
import { recipientLink } from './journalposter';
import { HeldByPauseNotice } from './pause';

/** What this user last did to it. */
type Asked = 'replay' | 'delete' | undefined;

const showPayload = ({ avslag, payload, payloadEncoding }: Api.DeadLetterWithPayloadJson): VNode => (
  <>
    {payloadEncoding === 'base64' && <p>It is not text, and is shown as base64.</p>}
    <pre>{payload}</pre>
    {avslag && (
      <>
        <h3>The refusal</h3>
        <pre>{avslag}</pre>
      </>
    )}
  </>
);

function Details({
  letter,
  onAsked,
}: {
  letter: Api.DeadLetterJson;
  onAsked: (asked: Asked) => void;
}): VNode {
  const { id, flyt, messageKey, topic, partition, offset } = letter;
  const [tone, state] = deadLetterBadge(letter);
  return (
    <>
      <PageSection>
        <NoticeBox tone={tone} title={state} role="status" />
        {letter.underveis && <HeldByPauseNotice flyt={flyt} />}
        <NameValueList
          of={{
            Cause: letter.aarsak,
            For: recipientLink(messageKey ?? flyt),
            Parked: renderOsloTime(letter.opprettet),
            Record: `${topic}, partition ${partition}, offset ${offset}`,
          }}
        />
        <LayoutRow>
          <ActionButton
            name="Replay"
            explanation="Handles the message again now. If that goes through, it is no longer a dead letter."
            perform={async (begrunnelse) => {
              await api.replayDeadLetter(id, begrunnelse);
              onAsked('replay');
              return 'You asked for a replay';
            }}
          />
          <ActionButton
            name="Delete"
            explanation="Gives the message up for good."
            perform={async (begrunnelse) => {
              onAsked('delete');
              await api.giveUpDeadLetter(id, begrunnelse);
              return 'You deleted the dead letter';
            }}
          />
        </LayoutRow>
      </PageSection>
      <PersonalDataOnRequest
        title="Payload"
        about="The message as it came, and any refusal. It can name people."
        load={() => api.fetchDeadLetter(id)}
      >
        {showPayload}
      </PersonalDataOnRequest>
    </>
  );
}

const Gone = ({ asked }: { asked: Asked }): VNode => (
  <PageSection>
    <NoticeBox
      tone={asked === 'replay' ? 'good' : 'plain'}
      title={
        asked === 'replay' ? 'It is no longer parked' : 'It is not parked: it has been replayed or deleted'
      }
      role="status"
    >
      <a href={hrefForView('dead-letters')}>See those that are left</a>
    </NoticeBox>
  </PageSection>
);

export function DeadLetterDetailView({ id }: ViewProps): VNode {
  const [asked, setAsked] = useState<Asked>();
  const live = usePolledData(() => api.fetchDeadLetters({ id }), FAST_POLL_MS);
  return (
    <>
      <h1>Dead letter {id}</h1>
      <PolledDataOrError live={live}>
        {({ items: [letter] }) =>
          letter ? <Details letter={letter} onAsked={setAsked} /> : <Gone asked={asked} />
        }
      </PolledDataOrError>
    </>
  );
}
