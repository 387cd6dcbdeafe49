import type { PostFacts } from '../shared/messages';
import type { Instant } from '../shared/time';
import type { PendingOrders, Post } from './state';

/** A post as 0.2.0 or 0.1.0 stored it has `true` where an order has its time. That is the time of the event that gave it. */
export function medOrdretider({ lukkes = [], ...post }: Post & { lukkes?: number[] }, now: Date): Post {
  function tidFor(felt: keyof PostFacts): Instant {
    const stempel = post.stempler[felt];
    // A fact without a stamp of its own came from a check, and we do not know when.
    return stempel && stempel.tid > 0 && Number.isInteger(stempel.offset) ? stempel.tid : now.getTime();
  }
  function medTider(gjenstaar: PendingOrders = {}): PendingOrders {
    const erFlagg = (ordre: keyof PendingOrders): boolean => gjenstaar[ordre] === true;
    return {
      ...gjenstaar,
      ...(erFlagg('mottatt') && { mottatt: tidFor('status') }),
      ...(erFlagg('flytt') && { flytt: tidFor('enhet'), nyEnhet: tidFor('enhet') }),
      ...(erFlagg('gjelder') && { gjelder: tidFor('gjelder') }),
      ...(gjenstaar.forrigeTema && { nyttTema: gjenstaar.nyttTema ?? tidFor('tema') }),
    };
  }
  // A lost JFR had no time either, and always came back with the post's gjelder.
  const tapt = post.tapt && !Object.hasOwn(post.tapt, 'tid') && { ...post.tapt, tid: 0 };
  const gjenstaar = { ...(tapt && { gjelder: tidFor('gjelder') }), ...medTider(post.gjenstaar) };
  // Nor had fagpost's stop, which stood against all that had been said.
  const stoppetTid = post.stoppetTid ?? Math.max(gjenstaar.mottatt ?? 0, gjenstaar.nyEnhet ?? 0);
  return {
    ...post,
    ...(lukkes.length > 0 && { varFerdig: true }),
    ...(tapt && { tapt }),
    ...(post.stoppetAvFagpost && { stoppetTid }),
    gjenstaar,
    gjenstaarFor: Object.fromEntries(
      Object.entries(post.gjenstaarFor).map(([id, its]) => [id, medTider(its)]),
    ),
  };
}
