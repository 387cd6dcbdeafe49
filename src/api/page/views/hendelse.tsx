// One person event.

import type { VNode } from 'preact';
import * as api from '../api';
import { mayHaveChanged } from '../http';
import { Action } from '../parts/action';
import { Facts, lines, Note, Quiet, Row, Section, TemporalLink, time } from '../parts/basics';
import { Shown } from '../parts/failure';
import { describeLine, type Listing, Table, Timeline } from '../parts/table';
import { useFollowed } from '../state/follow';
import type { ViewProps } from '../state/place';
import type { Hendelse as EventSummary, HendelseDetails, Plan } from '../types';
import { count, ACTION, kindOf, stateOf, whySkipped } from '../words';
import { ChainEffects } from './chain-effects';
import { dueTime, hendelseLink, HENDELSER } from './hendelser';
import { Content } from './content';
import { HeldByPause } from './pause';
import { readResendMode, ResendChoice } from './resend-mode';

const resendsOf = ({ tidslinje }: Pick<HendelseDetails, 'tidslinje'>): number =>
  tidslinje.filter(({ hva }) => hva === 'SEND_IGJEN').length;

/** Even an action on one event is made through a plan, so that a repeated confirmation does nothing twice. */
function EventAction({ event, name }: { event: HendelseDetails; name: api.ActionName }): VNode {
  const id = event.hendelseId;
  const route = api.plannedAction(name);
  const isResend = name === 'send-igjen';
  // The plan whose confirmation got no clear answer. It lives as long as the dialog, which keeps this `perform`.
  let inDoubt: Plan | undefined;

  async function makePlan(begrunnelse: string, choice: string): Promise<Plan> {
    const som = isResend ? readResendMode(choice) : undefined;
    const plan = await route.dryRun({ filter: { hendelseId: id }, som, begrunnelse });
    // The plan skips what is sent again from now on, but the dialog may have been open for long.
    if (isResend && resendsOf(await api.hendelseTimeline(id)) > resendsOf(event))
      throw new Error('Nothing was changed. It has been sent again since you opened this. See its timeline.');
    return plan;
  }

  async function perform(begrunnelse: string, choice: string): Promise<string> {
    const plan = inDoubt ?? (await makePlan(begrunnelse, choice));
    const { total, hoppetOver, kanGjenopptas } = await route
      .carryOut(plan, begrunnelse)
      .catch((error: unknown) => {
        if (mayHaveChanged(error)) inDoubt = plan;
        throw error;
      });
    const along = total > 1 ? `, along with ${count(total - 1, 'later event')}` : '';
    const next = kanGjenopptas.length > 0 ? '. To have the event that it replaced sent, reopen that one' : '';
    if (total > 0) return `The event was ${ACTION[name].did}${along}${next}`;
    throw new Error(`Nothing was changed. ${Object.keys(hoppetOver.grunner).map(whySkipped).join('. ')}.`);
  }

  return (
    <Action
      name={ACTION[name].name}
      explanation={ACTION[name].does}
      notice={name === 'forkast' && <ChainEffects effects={event.vedForkasting} known={event.kjede} />}
      choice={isResend ? (field) => <ResendChoice field={field} modes={event.kanSendesSom} /> : undefined}
      perform={perform}
    />
  );
}

function Details({ event }: { event: HendelseDetails }): VNode {
  const { hendelseId, utfall, venterPaa, venterPaaHendelse, tidslinje, kjede } = event;
  const [tone, state] = stateOf(event);
  const ending = utfall && tidslinje.findLast((line) => line.utfall);
  const chain: Listing<EventSummary> = {
    ...HENDELSER,
    columns: {
      ...HENDELSER.columns,
      Event: (other) =>
        other.hendelseId === hendelseId
          ? `${kindOf(other)} (this one)`
          : hendelseLink(other.hendelseId, kindOf(other)),
    },
  };
  return (
    <>
      <h1>{kindOf(event)}</h1>
      <Section>
        <Note tone={tone} title={state} role="status">
          {ending && describeLine(ending) !== state && describeLine(ending)}
        </Note>
        {!utfall && <HeldByPause flyt="abonnent" />}
        <Facts
          of={{
            Id: <code>{hendelseId}</code>,
            'Outcome code': utfall,
            Received: time(event.mottatt),
            Finished: time(event.ferdig),
            'Goes on': venterPaa && dueTime(event),
            'Failed attempts': event.forsoek > 0 && event.forsoek,
            'Next try': time(event.nesteForsoek),
            'Waits for': venterPaaHendelse && hendelseLink(venterPaaHendelse),
            'Holds up': lines(event.holderIgjen.map((other) => hendelseLink(other))),
            'FP-Sak may have it': event.muligSendt && utfall !== 'SENDT' && 'Yes',
          }}
        />
        {event.hindring && <Quiet>{event.hindring}.</Quiet>}
        <Row>
          {event.handlinger.map((name) => (
            <EventAction key={name} event={event} name={name} />
          ))}
          <TemporalLink url={event.temporalUrl} />
        </Row>
      </Section>
      <Timeline lines={tidslinje} />
      {kjede.length > 1 && (
        <Section title="Chain">
          <Table items={kjede} listing={chain} />
        </Section>
      )}
      <Content event={event} />
    </>
  );
}

const NoSuchEvent = (): VNode => (
  <>
    <h1>No such event</h1>
    <Quiet>It may be unread on Kafka, a dead letter, of a kind that is not kept, or over a year old.</Quiet>
  </>
);

export function Hendelse({ id }: ViewProps): VNode {
  const live = useFollowed({
    look: () => api.hendelse(id),
    state: async ({ hendelseId }) => (await api.hendelser({ hendelseId })).items[0],
    timeline: ({ hendelseId }) => api.hendelseTimeline(hendelseId),
  });
  return <Shown live={live}>{(event) => (event ? <Details event={event} /> : <NoSuchEvent />)}</Shown>;
}
