// What a dry run on events found, and what it left out.

import type { VNode } from 'preact';
import type { ResendMode } from '../../../domain/abonnent/hendelse';
import type { PastedListItem, PastedIdList } from '../input/list';
import { NameValueList, renderAsLines, NoticeBox } from '../parts/basics';
import { renderCountLines } from '../parts/plan';
import { countUnreadKafkaRecords, useFlowOverviews } from '../state/overview';
import type { HendelsePlanJson } from '../types';
import { countWithNoun, describeHendelseKind, RESEND_MODE_TEXTS } from '../words';
import { ChainEffectNotices } from './chain-effects';
import { ResendModeWarning } from './resend-mode';

const FEW = 5;

function byLine(items: PastedListItem[]): VNode[] | VNode {
  const all = renderAsLines(items.map(({ line, value }) => `Line ${line}: ${value}`));
  if (items.length <= FEW) return all;
  return (
    <details>
      <summary>{countWithNoun(items.length, 'item')}</summary>
      {all}
    </details>
  );
}

function kindIn(kind: string): string {
  const [type = '', endringstype = ''] = kind.split(' ');
  return describeHendelseKind({ type, endringstype });
}

function UnreadNote(): VNode | null {
  const { data, isOld } = useFlowOverviews();
  const unread = data?.abonnent && !isOld ? countUnreadKafkaRecords(data.abonnent) : undefined;
  if (unread === 0) return null;
  const title = unread
    ? `${countWithNoun(unread, 'record is', 'records are')} unread on Kafka`
    : 'It is not known how much is unread on Kafka';
  return (
    <NoticeBox tone="held" title={title}>
      A dry run finds only what has been read. Make another when all is in.
    </NoticeBox>
  );
}

export function DryRunDetails({
  plan,
  list,
  som,
}: {
  plan: HendelsePlanJson;
  list?: PastedIdList;
  som?: ResendMode;
}): VNode {
  const { identer = [], ider = [], headings = [] } = list ?? {};
  const missing = new Set(plan.ikkeFunnet);
  const refused = plan.avvist.flatMap((place) => identer[place]?.line ?? []);
  const read = [
    identer.length > 0 && countWithNoun(identer.length, 'ident'),
    ider.length > 0 && countWithNoun(ider.length, 'event id'),
  ];
  return (
    <>
      <NameValueList
        of={{
          Picked: renderCountLines(plan.fordeling, kindIn),
          How: som && RESEND_MODE_TEXTS[som].name,
          'The list has': read.filter(Boolean).join(' and '),
          'Passed over as headings': byLine(headings),
          'No event found': byLine([...identer, ...ider].filter(({ value }) => missing.has(value))),
        }}
      />
      {refused.length > 0 && (
        <NoticeBox
          tone="bad"
          title={`${countWithNoun(refused.length, 'person is', 'people are')} left out by the access check`}
        >
          Tilgangsmaskinen refused them, or failed on them, so nothing is done to their events. A cleared
          colleague can help with {refused.length > 1 ? 'lines' : 'line'} {refused.join(', ')}.
        </NoticeBox>
      )}
      <ChainEffectNotices effects={plan} />
      <ResendModeWarning som={som} />
      <UnreadNote />
    </>
  );
}
