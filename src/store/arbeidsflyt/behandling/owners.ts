// Which recipient owns each behandling and søknad: giving out keys, joining recipients, and erasing them.

import { joinBehandlingStates } from '../../../domain/arbeidsflyt/behandling/merge';
import {
  type BehandlingState,
  EMPTY_BEHANDLING_STATE,
  permanentSoknadFactsByKey,
  type PermanentSoknadFacts,
} from '../../../domain/arbeidsflyt/behandling/state';
import type { EpochMillis } from '../../../domain/arbeidsflyt/common/time';
import type { WakeRecipientWorkflows } from '../../../domain/arbeidsflyt/wake';
import type { Clock } from '../../../domain/flow-names';
import type { Database, Sql } from '../../database';
import { deleteFinishedRecipientsSql, lockRecipientState } from '../stored';
import { TABLES_BY_RECIPIENT_KIND } from '../tables';
import { loadBehandling } from './stored';

export interface RecipientRoutingDependencies {
  db: Database;
  wake: WakeRecipientWorkflows;
  clock: Clock;
}

/** Owners change seldom and quickly, so all such changes take turns. */
const underLock = <T>(db: Database, work: (sql: Sql) => Promise<T>): Promise<T> =>
  db.transaction(async (sql) => {
    await sql("SELECT pg_advisory_xact_lock(hashtext('behandling_noekkel'))");
    return work(sql);
  });

/** By key, for those that have an owner. */
export async function findRecipientsBySoknadKeys(sql: Sql, keys: string[]): Promise<Map<string, string>> {
  const query =
    'SELECT noekkel, mottaker FROM behandling_noekkel WHERE noekkel = ANY($1) AND mottaker IS NOT NULL';
  const rows = await sql<{ noekkel: string; mottaker: string }>(query, [keys]);
  return new Map(rows.map(({ noekkel, mottaker }) => [noekkel, mottaker]));
}

/** A recipient's keys, with what is remembered of each. */
export async function loadPermanentSoknadFacts(
  sql: Sql,
  recipient: string,
): Promise<Map<string, PermanentSoknadFacts>> {
  const query = 'SELECT noekkel, minne FROM behandling_noekkel WHERE mottaker = $1';
  const rows = await sql<{ noekkel: string; minne: PermanentSoknadFacts }>(query, [recipient]);
  return new Map(rows.map(({ noekkel, minne }) => [noekkel, minne]));
}

/**
 * Gives each group of keys one owner, and returns those: the owner of its first key that has one, or else a new
 * recipient. Any other owner in the group is joined with that one.
 */
export async function assignSoknadKeysToRecipients(
  { db, wake, clock }: RecipientRoutingDependencies,
  groups: string[][],
): Promise<string[]> {
  const keys = [...new Set(groups.flat())];
  let owners = await findRecipientsBySoknadKeys(db.sql, keys);
  const ownerOf = ([first = '']: string[]): string => owners.get(first) ?? first;
  if (groups.every((group) => group.every((key) => owners.get(key) === ownerOf(group))))
    return groups.map(ownerOf);

  const joins: [from: string, into: string][] = [];
  await underLock(db, async (sql) => {
    owners = await findRecipientsBySoknadKeys(sql, keys);
    const newKeys = new Map<string, string>();
    for (const group of groups) {
      const [owner = ownerOf(group), ...others] = new Set(group.flatMap((key) => owners.get(key) ?? []));
      for (const key of group) if (!owners.has(key)) newKeys.set(key, owner);
      for (const key of group) owners.set(key, owner);
      for (const other of others) {
        joins.push([other, owner]);
        for (const [key, previous] of owners) if (previous === other) owners.set(key, owner);
      }
    }
    await sql(
      `WITH recipients AS (
         INSERT INTO behandling (mottaker, ferdig_siden) SELECT DISTINCT unnest($2::text[]), $3::timestamptz ON CONFLICT DO NOTHING)
       INSERT INTO behandling_noekkel (noekkel, mottaker) SELECT * FROM unnest($1::text[], $2::text[])
       ON CONFLICT (noekkel) DO UPDATE SET mottaker = excluded.mottaker`,
      [[...newKeys.keys()], [...newKeys.values()], clock()],
    );
    for (const [from, into] of joins) await join(sql, from, into, clock);
  });
  // One that sleeps in a pause has lost its messages, and would never be woken.
  await wake(joins.map(([from]) => from));
  return groups.map(ownerOf);
}

/** A pass that either of the two has under way finds itself overtaken. */
async function join(sql: Sql, from: string, into: string, clock: Clock): Promise<void> {
  // The messages first, since a pass that ends locks those before the state.
  await sql("UPDATE innboks SET mottaker = $2 WHERE mottaker = $1 AND status <> 'FERDIG'", [from, into]);
  await sql('UPDATE dead_letter_kafka SET message_key = $2 WHERE message_key = $1', [from, into]);
  for (const recipient of [from, into]) await lockRecipientState(sql, recipient);
  const former = await loadBehandling(sql, from, clock);
  const owner = await loadBehandling(sql, into, clock);
  for (const table of ['behandling_noekkel', 'behandling_tidslinje'])
    await sql(`UPDATE ${table} SET mottaker = $2 WHERE mottaker = $1`, [from, into]);
  await sql('DELETE FROM behandling WHERE mottaker = $1', [from]);
  await owner?.save(joinBehandlingStates(owner.state, former?.state ?? EMPTY_BEHANDLING_STATE), {
    lines: [{ hva: 'SAMMENSLAATT', tekst: `${from} has become part of it` }],
  });
}

/** Remembers that these søknader have ended, by key and the `endret` of the message that says so. */
export async function rememberEndedSoknader(
  sql: Sql,
  ends: [key: string, changed: EpochMillis][],
): Promise<void> {
  if (ends.length === 0) return;
  await sql(
    `INSERT INTO behandling_noekkel AS n (noekkel, minne)
     SELECT noekkel, jsonb_build_object('endret', max(endret), 'meldtSlutt', true)
     FROM unnest($1::text[], $2::bigint[]) AS slutt (noekkel, endret) GROUP BY noekkel ORDER BY noekkel
     ON CONFLICT (noekkel) DO UPDATE SET minne = n.minne || excluded.minne
       WHERE coalesce(n.minne->'endret', '0') < excluded.minne->'endret'`,
    [ends.map(([key]) => key), ends.map(([, changed]) => changed)],
  );
}

/** Erases behandlinger that have been finished for 30 days, but for what their keys remember. Returns how many. */
export const purgeBehandlinger = (db: Database, now: Date, limit: number): Promise<number> =>
  underLock(db, async (sql) => {
    const erased = await sql<{ tilstand: Partial<BehandlingState> }>(
      `${deleteFinishedRecipientsSql(TABLES_BY_RECIPIENT_KIND.behandling)} RETURNING tilstand`,
      [now, limit],
    );
    const remembered = erased.flatMap(({ tilstand }) =>
      permanentSoknadFactsByKey({ ...EMPTY_BEHANDLING_STATE, ...tilstand }),
    );
    await sql('UPDATE behandling_noekkel SET minne = value FROM jsonb_each($1) WHERE noekkel = key', [
      JSON.stringify(Object.fromEntries(remembered)),
    ]);
    return erased.length;
  });
