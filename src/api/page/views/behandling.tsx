// One behandling, or a søknad that has none.

import type { VNode } from 'preact';
import * as api from '../api';
import { ActionButton } from '../parts/action';
import { NameValueList, NoticeBox, PageSection } from '../parts/basics';
import { type TableLayout, ItemTable } from '../parts/table';
import type { ViewProps } from '../state/place';
import type { BehandlingJson as Summary } from '../types';
import { behandlingBadge } from './behandlinger';
import { RecipientDetailView, type RecipientViewDefinition } from './recipient';

type Soknad = Summary['soknader'][number];

const BringBack = ({ oppgaveId }: { oppgaveId: number }): VNode => (
  <ActionButton
    name="Bring back"
    explanation={`Makes one copy of oppgave ${oppgaveId}, with its notes. If its søknad has ended, the copy is left for a person to close.`}
    perform={async (begrunnelse) => {
      await api.copyClosedOppgave(oppgaveId, begrunnelse);
      return `Oppgave ${oppgaveId} was queued to be brought back`;
    }}
  />
);

/** The last oppgave in a sak can be brought back, if none is open there. */
function oppgaverOf({ oppgaver }: Soknad): TableLayout<Soknad['oppgaver'][number]> {
  const canComeBack = (id: number, sak: string): boolean =>
    !oppgaver.some((other) => other.sak === sak && (other.aapen || other.oppgaveId > id));
  return {
    keyOf: ({ oppgaveId }) => oppgaveId,
    columns: {
      Oppgave: ({ oppgaveId }) => oppgaveId,
      Sak: ({ sak }) => sak,
      Enhet: ({ enhet }) => enhet,
      State: ({ oppgaveId, sak, aapen }) => (
        <>
          {aapen ? 'Open' : 'Closed'} {canComeBack(oppgaveId, sak) && <BringBack oppgaveId={oppgaveId} />}
        </>
      ),
    },
  };
}

const VIEW: RecipientViewDefinition<Summary> = {
  api: api.behandlingApiClient,
  idOf: ({ id }) => id,
  stateOf: behandlingBadge,
  factsOf: ({ behandlingsider }) => ({ Behandlingsid: behandlingsider.join(', ') || 'None' }),
  canStop: ({ stoppet, soknader }) => !stoppet && soknader.some(({ underArbeid }) => underArbeid),
  explanations: {
    synchronise:
      'Lifts any stop. Each søknad is then read from bidrag-bbm, and its oppgaver are brought in step.',
    stop: 'Its present søknader get no new oppgave until it is synchronised. Nothing is closed.',
  },
  body: ({ soknader }) =>
    soknader.map((soknad) => (
      <PageSection key={soknad.soknadsid} title={`Søknad ${soknad.soknadsid}`}>
        <NameValueList
          of={{
            Saker: soknad.saker.join(', ') || 'Not known',
            'Being worked on': soknad.underArbeid ? 'Yes' : 'No',
          }}
        />
        <ItemTable items={soknad.oppgaver} listing={oppgaverOf(soknad)} empty="No oppgave." />
      </PageSection>
    )),
  unknown: () => (
    <PageSection>
      <NoticeBox tone="plain" title="The service does not know this behandling or søknad">
        Check the id. One that has been finished for 30 days is erased.
      </NoticeBox>
    </PageSection>
  ),
};

export const BehandlingDetailView = ({ id }: ViewProps): VNode => <RecipientDetailView view={VIEW} id={id} />;
