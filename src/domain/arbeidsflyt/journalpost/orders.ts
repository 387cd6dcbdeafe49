// Whether a post's orders still hold for one of its oppgaver, be that an open one or a lost JFR that is to come back.

import { FAGPOST, FARSKAP } from '../shared/enhet';
import { changesIn, type History, isOutdated, type Order } from '../shared/history';
import type { Context } from '../shared/look-ups';
import type { Oppgave } from '../shared/oppgave';
import { withAktoerIds } from '../shared/versions';
import type { PendingOrders, Post } from './state';

export interface OrderedOppgave {
  oppgave: Pick<Oppgave, 'id' | 'oppgavetype' | 'tildeltEnhetsnr'>;
  /** Its own history, and those of the JFRs that it replaces. */
  histories: History[];
  orders: PendingOrders;
}

/**
 * The JFR of a paternity (FAR) post belongs at the paternity office, 4860, unless the post is at fagpost, the
 * scanning office. The JFR leaves 4860 only when the post's enhet changes, and not when an event merely repeats that
 * enhet.
 */
export const isHeldOnFarskap = ({ tema, enhet }: Post): boolean => tema === 'FAR' && enhet !== FAGPOST;

export function shouldFollowPost(
  { oppgave, histories, orders }: OrderedOppgave,
  post: Post,
  context: Context,
): boolean {
  const { id, oppgavetype, tildeltEnhetsnr } = oppgave;
  const isHeld = oppgavetype === 'JFR' && tildeltEnhetsnr === FARSKAP && isHeldOnFarskap(post);
  const givenAt = isHeld ? orders.nyEnhet : orders.flytt;
  if (givenAt === undefined || tildeltEnhetsnr === post.enhet) return false;
  const order: Order = { givenAt, yieldsTo: ['created', 'enhet'], expectedEnhet: post.forrigeEnhet };
  if (!isOutdated(order, histories.flatMap(changesIn))) return true;
  context.remarks.add(
    `Oppgave ${id} does not follow the journalpost, since it was made or moved after the event`,
  );
  return false;
}

export async function shouldGetGjelder(
  { oppgave, histories, orders: { gjelder: givenAt } }: OrderedOppgave,
  context: Context,
): Promise<boolean> {
  if (givenAt === undefined) return false;
  // Comparing persons may need bidrag-person, so only a history that goes on after the order is looked into.
  const recent = histories.filter((history) => history.some(({ at }) => at >= givenAt));
  const comparable = await Promise.all(recent.map((history) => withAktoerIds(history, context)));
  if (!isOutdated({ givenAt, yieldsTo: ['created', 'person'] }, comparable.flatMap(changesIn))) return true;
  context.remarks.add(`Oppgave ${oppgave.id} keeps its person, who was set after the event`);
  return false;
}
