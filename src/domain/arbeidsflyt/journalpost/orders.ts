// Whether a post's orders still hold for one of its oppgaver, be that open or a JFR that is to come back.

import { FAGPOST, FARSKAP } from '../shared/enhet';
import { erPersonUtdatert, erUtdatert, type History } from '../shared/history';
import type { Context } from '../shared/look-ups';
import type { Oppgave } from '../shared/oppgave';
import type { PendingOrders, Post } from './state';

export interface OrderedOppgave {
  oppgave: Pick<Oppgave, 'id' | 'oppgavetype' | 'tildeltEnhetsnr'>;
  historikk: History;
  gjenstaar: PendingOrders;
}

/** A FAR post's JFR belongs on 4860, so an event that only repeats the post's enhet does not send it away. */
export const isHeldOnFarskap = ({ tema, enhet }: Post): boolean => tema === 'FAR' && enhet !== FAGPOST;

export function shouldFollowPost(
  { oppgave, historikk, gjenstaar }: OrderedOppgave,
  post: Post,
  context: Context,
): boolean {
  const { id, oppgavetype, tildeltEnhetsnr } = oppgave;
  const holdes = oppgavetype === 'JFR' && tildeltEnhetsnr === FARSKAP && isHeldOnFarskap(post);
  const tid = holdes ? gjenstaar.nyEnhet : gjenstaar.flytt;
  if (tid === undefined || tildeltEnhetsnr === post.enhet) return false;
  if (!erUtdatert(historikk, 'enhet', tid, post.forrigeEnhet)) return true;
  context.merknader.add(`Oppgave ${id} does not follow the post, since it was made or moved after the event`);
  return false;
}

export async function shouldGetGjelder(
  { oppgave, historikk, gjenstaar }: OrderedOppgave,
  context: Context,
): Promise<boolean> {
  if (gjenstaar.gjelder === undefined) return false;
  if (!(await erPersonUtdatert(historikk, gjenstaar.gjelder, context))) return true;
  context.merknader.add(`Oppgave ${oppgave.id} keeps its person, who was set after the event`);
  return false;
}
