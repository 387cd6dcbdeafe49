// Whether a post's orders still hold for one of its oppgaver, be that an open one or a lost JFR that is to come back.

import { FAGPOST_ENHET, FARSKAP_ENHET } from '../common/enhet';
import {
  changesInOppgaveHistory,
  type OppgaveHistory,
  isOrderOutdated,
  type OppgaveOrder,
} from '../common/history';
import type { OppgaveDecisionContext } from '../common/look-ups';
import type { Oppgave } from '../common/oppgave';
import { historyWithAktoerIds } from '../common/versions';
import type { PendingOrders, JournalpostState } from './state';

export interface OppgaveWithPendingOrders {
  oppgave: Pick<Oppgave, 'id' | 'oppgavetype' | 'tildeltEnhetsnr'>;
  /** Its own history, and those of the JFRs that it replaces. */
  histories: OppgaveHistory[];
  orders: PendingOrders;
}

/**
 * The JFR of a paternity (FAR) post belongs at the paternity office, 4860, unless the post is at fagpost, the
 * scanning office. The JFR leaves 4860 only when the post's enhet changes, and not when an event merely repeats that
 * enhet.
 */
export const belongsAtFarskapEnhet = ({ tema, enhet }: JournalpostState): boolean =>
  tema === 'FAR' && enhet !== FAGPOST_ENHET;

export function shouldMoveToJournalpostEnhet(
  { oppgave, histories, orders }: OppgaveWithPendingOrders,
  post: JournalpostState,
  context: OppgaveDecisionContext,
): boolean {
  const { id, oppgavetype, tildeltEnhetsnr } = oppgave;
  const isHeld = oppgavetype === 'JFR' && tildeltEnhetsnr === FARSKAP_ENHET && belongsAtFarskapEnhet(post);
  const givenAt = isHeld ? orders.nyEnhet : orders.flytt;
  if (givenAt === undefined || tildeltEnhetsnr === post.enhet) return false;
  const order: OppgaveOrder = { givenAt, yieldsTo: ['created', 'enhet'], expectedEnhet: post.forrigeEnhet };
  if (!isOrderOutdated(order, histories.flatMap(changesInOppgaveHistory))) return true;
  context.remarks.add(
    `Oppgave ${id} does not follow the journalpost, since it was made or moved after the event`,
  );
  return false;
}

export async function shouldUpdateOppgavePerson(
  { oppgave, histories, orders: { gjelder: givenAt } }: OppgaveWithPendingOrders,
  context: OppgaveDecisionContext,
): Promise<boolean> {
  if (givenAt === undefined) return false;
  // Comparing persons may need bidrag-person, so only a history that goes on after the order is looked into.
  const recent = histories.filter((history) => history.some(({ at }) => at >= givenAt));
  const comparable = await Promise.all(recent.map((history) => historyWithAktoerIds(history, context)));
  if (
    !isOrderOutdated(
      { givenAt, yieldsTo: ['created', 'person'] },
      comparable.flatMap(changesInOppgaveHistory),
    )
  )
    return true;
  context.remarks.add(`Oppgave ${oppgave.id} keeps its person, who was set after the event`);
  return false;
}
