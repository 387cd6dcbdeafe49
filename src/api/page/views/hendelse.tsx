// One person event.

import type { VNode } from 'preact';
import * as api from '../api';
import { mayHaveChangedDespiteError } from '../http';
import { ActionButton } from '../parts/action';
import {
  NameValueList,
  renderAsLines,
  NoticeBox,
  MutedText,
  LayoutRow,
  PageSection,
  TemporalUiLink,
  renderOsloTime,
} from '../parts/basics';
import { PolledDataOrError } from '../parts/failure';
import { describeTimelineLine, type TableLayout, ItemTable, TimelineSection } from '../parts/table';
import { usePolledAuditedDetails } from '../state/follow';
import type { ViewProps } from '../state/place';
import type { HendelseSummaryJson as EventSummary, HendelseDetailsJson, PlanJson } from '../types';
import {
  countWithNoun,
  HENDELSE_ACTION_TEXTS,
  describeHendelseKind,
  hendelseBadge,
  describeSkipReason,
} from '../words';
import { ChainEffectNotices } from './chain-effects';
import { renderHendelseDueTime, hendelseLink, HENDELSE_TABLE_LAYOUT } from './hendelser';
import { HendelseContentSection } from './content';
import { HeldByPauseNotice } from './pause';
import { requireResendMode, ResendModeRadioGroup } from './resend-mode';

const resendsOf = ({ tidslinje }: Pick<HendelseDetailsJson, 'tidslinje'>): number =>
  tidslinje.filter(({ hva }) => hva === 'SEND_IGJEN').length;

/** Even an action on one event is made through a plan, so that a repeated confirmation does nothing twice. */
function EventAction({
  event,
  name,
}: {
  event: HendelseDetailsJson;
  name: api.HendelseActionNameJson;
}): VNode {
  const id = event.hendelseId;
  const route = api.createHendelseBulkActionClient(name);
  const isResend = name === 'send-igjen';
  // The plan whose confirmation got no clear answer. It lives as long as the dialog, which keeps this `perform`.
  let inDoubt: PlanJson | undefined;

  async function makePlan(begrunnelse: string, choice: string): Promise<PlanJson> {
    const som = isResend ? requireResendMode(choice) : undefined;
    const plan = await route.dryRun({ filter: { hendelseId: id }, som, begrunnelse });
    // The plan skips what is sent again from now on, but the dialog may have been open for long.
    if (isResend && resendsOf(await api.fetchHendelseTimeline(id)) > resendsOf(event))
      throw new Error('Nothing was changed. It has been sent again since you opened this. See its timeline.');
    return plan;
  }

  async function perform(begrunnelse: string, choice: string): Promise<string> {
    const plan = inDoubt ?? (await makePlan(begrunnelse, choice));
    const { total, hoppetOver, kanGjenopptas } = await route
      .carryOut(plan, begrunnelse)
      .catch((error: unknown) => {
        if (mayHaveChangedDespiteError(error)) inDoubt = plan;
        throw error;
      });
    const along = total > 1 ? `, along with ${countWithNoun(total - 1, 'later event')}` : '';
    const next = kanGjenopptas.length > 0 ? '. To have the event that it replaced sent, reopen that one' : '';
    if (total > 0) return `The event was ${HENDELSE_ACTION_TEXTS[name].did}${along}${next}`;
    throw new Error(
      `Nothing was changed. ${Object.keys(hoppetOver.grunner).map(describeSkipReason).join('. ')}.`,
    );
  }

  return (
    <ActionButton
      name={HENDELSE_ACTION_TEXTS[name].name}
      explanation={HENDELSE_ACTION_TEXTS[name].does}
      notice={name === 'forkast' && <ChainEffectNotices effects={event.vedForkasting} known={event.kjede} />}
      choice={
        isResend ? (field) => <ResendModeRadioGroup field={field} modes={event.kanSendesSom} /> : undefined
      }
      perform={perform}
    />
  );
}

function Details({ event }: { event: HendelseDetailsJson }): VNode {
  const { hendelseId, utfall, venterPaa, venterPaaHendelse, tidslinje, kjede } = event;
  const [tone, state] = hendelseBadge(event);
  const ending = utfall && tidslinje.findLast((line) => line.utfall);
  const chain: TableLayout<EventSummary> = {
    ...HENDELSE_TABLE_LAYOUT,
    columns: {
      ...HENDELSE_TABLE_LAYOUT.columns,
      Event: (other) =>
        other.hendelseId === hendelseId
          ? `${describeHendelseKind(other)} (this one)`
          : hendelseLink(other.hendelseId, describeHendelseKind(other)),
    },
  };
  return (
    <>
      <h1>{describeHendelseKind(event)}</h1>
      <PageSection>
        <NoticeBox tone={tone} title={state} role="status">
          {ending && describeTimelineLine(ending) !== state && describeTimelineLine(ending)}
        </NoticeBox>
        {!utfall && <HeldByPauseNotice flyt="abonnent" />}
        <NameValueList
          of={{
            Id: <code>{hendelseId}</code>,
            'Outcome code': utfall,
            Received: renderOsloTime(event.mottatt),
            Finished: renderOsloTime(event.ferdig),
            'Goes on': venterPaa && renderHendelseDueTime(event),
            'Failed attempts': event.forsoek > 0 && event.forsoek,
            'Next try': renderOsloTime(event.nesteForsoek),
            'Waits for': venterPaaHendelse && hendelseLink(venterPaaHendelse),
            'Holds up': renderAsLines(event.holderIgjen.map((other) => hendelseLink(other))),
            'FP-Sak may have it': event.muligSendt && utfall !== 'SENDT' && 'Yes',
          }}
        />
        {event.hindring && <MutedText>{event.hindring}.</MutedText>}
        <LayoutRow>
          {event.handlinger.map((name) => (
            <EventAction key={name} event={event} name={name} />
          ))}
          <TemporalUiLink url={event.temporalUrl} />
        </LayoutRow>
      </PageSection>
      <TimelineSection lines={tidslinje} />
      {kjede.length > 1 && (
        <PageSection title="Chain">
          <ItemTable items={kjede} listing={chain} />
        </PageSection>
      )}
      <HendelseContentSection event={event} />
    </>
  );
}

const NoSuchEvent = (): VNode => (
  <>
    <h1>No such event</h1>
    <MutedText>
      It may be unread on Kafka, a dead letter, of a kind that is not kept, or over a year old.
    </MutedText>
  </>
);

export function HendelseDetailView({ id }: ViewProps): VNode {
  const live = usePolledAuditedDetails({
    look: () => api.fetchHendelse(id),
    state: async ({ hendelseId }) => (await api.fetchHendelser({ hendelseId })).items[0],
    timeline: ({ hendelseId }) => api.fetchHendelseTimeline(hendelseId),
  });
  return (
    <PolledDataOrError live={live}>
      {(event) => (event ? <Details event={event} /> : <NoSuchEvent />)}
    </PolledDataOrError>
  );
}
