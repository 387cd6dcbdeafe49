// What discarding or reopening some events does to the other events of their chains.

import type { VNode } from 'preact';
import { Note } from '../parts/basics';
import type { Hendelse, HendelseDetails } from '../types';
import { count, kindOf } from '../words';
import { hendelseLink, shortId } from './hendelser';

type Effects = HendelseDetails['vedForkasting'];

const FEW = 10;

/** An event that is among the known ones is named by its kind too. */
function links(ids: string[], known: Hendelse[]): (VNode | string)[] {
  const named = ids.slice(0, FEW).flatMap((id, i) => {
    const event = known.find(({ hendelseId }) => hendelseId === id);
    return [i > 0 ? '; ' : '', hendelseLink(id, event ? `${kindOf(event)} (${shortId(id)})` : shortId(id))];
  });
  return [...named, ids.length > FEW ? `, and ${count(ids.length - FEW, 'other')}.` : '.'];
}

export function ChainEffects({ effects, known = [] }: { effects: Effects; known?: Hendelse[] }): VNode {
  const { gaarVidere, kanGjenopptas, foelgerMed } = effects;
  return (
    <>
      {gaarVidere.length > 0 && (
        <Note tone="held" title={`${count(gaarVidere.length, 'earlier event')} will then go out`}>
          Unless PDL or the chain speaks against it, FP-Sak gets {links(gaarVidere, known)}
        </Note>
      )}
      {kanGjenopptas.length > 0 && (
        <Note
          tone="held"
          title={`${count(kanGjenopptas.length, 'replaced event')} will go out only if reopened`}
        >
          Afterwards, reopen {links(kanGjenopptas, known)}
        </Note>
      )}
      {foelgerMed.length > 0 && (
        <Note
          tone="plain"
          title={`${count(foelgerMed.length, 'later event is', 'later events are')} taken along`}
        >
          The same is done to {links(foelgerMed, known)}
        </Note>
      )}
    </>
  );
}
