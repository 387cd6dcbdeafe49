import {
  successorsReopenedAlong,
  discardedOriginalOfCorrection,
  type DiscardEffects,
  predictEffectsOfDiscarding,
} from '../../domain/abonnent/discards';
import type { Hendelse } from '../../domain/abonnent/hendelse';
import { ChainLinks } from '../../domain/abonnent/chain-links';
import type { Sql } from '../database';
import { loadChains } from './situation';

// What discarding and reopening would do to the rest of the events' chains. Nothing here writes.

export const previewDiscardEffects = async (sql: Sql, ids: string[]): Promise<DiscardEffects> =>
  predictEffectsOfDiscarding(new Set(ids), await loadChains(sql, ids));

export const findSuccessorsReopenedAlong = async (sql: Sql, ids: string[]): Promise<Hendelse[]> =>
  successorsReopenedAlong(new Set(ids), await loadChains(sql, ids));

/**
 * The corrections that go with the events which have just been discarded, each with the id of its event. They are the
 * unfinished ones, and those that were discarded by name at the same time.
 */
export async function correctionsToDiscard(sql: Sql, discarded: Set<string>): Promise<Map<string, string>> {
  const chains = await loadChains(sql, [...discarded]);
  const chainLinks = new ChainLinks(chains);
  const corrections = new Map<string, string>();
  for (const one of chains.filter(({ utfall, hendelseId }) => !utfall || discarded.has(hendelseId))) {
    const original = discardedOriginalOfCorrection(one, chainLinks)?.hendelseId;
    if (original && discarded.has(original)) corrections.set(one.hendelseId, original);
  }
  return corrections;
}
