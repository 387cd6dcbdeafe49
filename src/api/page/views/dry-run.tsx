// What a dry run on events found, and what it left out.

import type { VNode } from 'preact';
import type { ResendMode } from '../../../domain/abonnent/hendelse';
import type { Item, PastedList } from '../input/list';
import { Facts, lines, Note } from '../parts/basics';
import { counted } from '../parts/plan';
import { unreadOnKafka, useOverview } from '../state/overview';
import type { HendelsePlan } from '../types';
import { count, kindOf, RESEND_MODE } from '../words';
import { ChainEffects } from './chain-effects';
import { ResendWarning } from './resend-mode';

const FEW = 5;

function byLine(items: Item[]): VNode[] | VNode {
  const all = lines(items.map(({ line, value }) => `Line ${line}: ${value}`));
  if (items.length <= FEW) return all;
  return (
    <details>
      <summary>{count(items.length, 'item')}</summary>
      {all}
    </details>
  );
}

function kindIn(kind: string): string {
  const [type = '', endringstype = ''] = kind.split(' ');
  return kindOf({ type, endringstype });
}

function UnreadNote(): VNode | null {
  const { data, isOld } = useOverview();
  const unread = data?.abonnent && !isOld ? unreadOnKafka(data.abonnent) : undefined;
  if (unread === 0) return null;
  const title = unread
    ? `${count(unread, 'record is', 'records are')} unread on Kafka`
    : 'It is not known how much is unread on Kafka';
  return (
    <Note tone="held" title={title}>
      A dry run finds only what has been read. Make another when all is in.
    </Note>
  );
}

export function DryRunDetails({
  plan,
  list,
  som,
}: {
  plan: HendelsePlan;
  list?: PastedList;
  som?: ResendMode;
}): VNode {
  const { identer = [], ider = [], headings = [] } = list ?? {};
  const missing = new Set(plan.ikkeFunnet);
  const refused = plan.avvist.flatMap((place) => identer[place]?.line ?? []);
  const read = [
    identer.length > 0 && count(identer.length, 'ident'),
    ider.length > 0 && count(ider.length, 'event id'),
  ];
  return (
    <>
      <Facts
        of={{
          Picked: counted(plan.fordeling, kindIn),
          How: som && RESEND_MODE[som].name,
          'The list has': read.filter(Boolean).join(' and '),
          'Passed over as headings': byLine(headings),
          'No event found': byLine([...identer, ...ider].filter(({ value }) => missing.has(value))),
        }}
      />
      {refused.length > 0 && (
        <Note
          tone="bad"
          title={`${count(refused.length, 'person is', 'people are')} left out by the access check`}
        >
          Tilgangsmaskinen refused them, or failed on them, so nothing is done to their events. A cleared
          colleague can help with {refused.length > 1 ? 'lines' : 'line'} {refused.join(', ')}.
        </Note>
      )}
      <ChainEffects effects={plan} />
      <ResendWarning som={som} />
      <UnreadNote />
    </>
  );
}
