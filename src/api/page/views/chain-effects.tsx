// What discarding or reopening some events does to the other events of their chains.

import type { VNode } from 'preact';
import { NoticeBox } from '../parts/basics';
import type { HendelseSummaryJson, HendelseDetailsJson } from '../types';
import { countWithNoun, describeHendelseKind } from '../words';
import { hendelseLink, shortHendelseId } from './hendelser';

type Effects = HendelseDetailsJson['vedForkasting'];

const FEW = 10;

/** An event that is among the known ones is named by its kind too. */
function links(ids: string[], known: HendelseSummaryJson[]): (VNode | string)[] {
  const named = ids.slice(0, FEW).flatMap((id, i) => {
    const event = known.find(({ hendelseId }) => hendelseId === id);
    return [
      i > 0 ? '; ' : '',
      hendelseLink(
        id,
        event ? `${describeHendelseKind(event)} (${shortHendelseId(id)})` : shortHendelseId(id),
      ),
    ];
  });
  return [...named, ids.length > FEW ? `, and ${countWithNoun(ids.length - FEW, 'other')}.` : '.'];
}

export function ChainEffectNotices({
  effects,
  known = [],
}: {
  effects: Effects;
  known?: HendelseSummaryJson[];
}): VNode {
  const { gaarVidere, kanGjenopptas, foelgerMed } = effects;
  return (
    <>
      {gaarVidere.length > 0 && (
        <NoticeBox
          tone="held"
          title={`${countWithNoun(gaarVidere.length, 'earlier event')} will then go out`}
        >
          Unless PDL or the chain speaks against it, FP-Sak gets {links(gaarVidere, known)}
        </NoticeBox>
      )}
      {kanGjenopptas.length > 0 && (
        <NoticeBox
          tone="held"
          title={`${countWithNoun(kanGjenopptas.length, 'replaced event')} will go out only if reopened`}
        >
          Afterwards, reopen {links(kanGjenopptas, known)}
        </NoticeBox>
      )}
      {foelgerMed.length > 0 && (
        <NoticeBox
          tone="plain"
          title={`${countWithNoun(foelgerMed.length, 'later event is', 'later events are')} taken along`}
        >
          The same is done to {links(foelgerMed, known)}
        </NoticeBox>
      )}
    </>
  );
}
