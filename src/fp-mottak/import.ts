import type { Config } from '../config';
import { decideImport, type Pair, ACTIONS, type Action } from './rules/import';
import { usableIdenter } from '../domain/ident';
import { Failure } from '../runtime/failure';
import { IMPORT_REQUEST } from './store/hand-back';
import { pairs, type Staged } from './store/export';
import { claimHashKey, type IdentHasher, identHasher } from '../store/abonnent/ident-hash';
import { applyChanges, type ImportChange, lockForImport, replaceDeliveries } from './store/import';
import { insertAudit } from '../store/audit';
import type { Sql } from '../store/database';
import { changeFlow } from '../store/flow-state';
import { print } from '../commands/command';
import { progress, withExport } from './command';

type Counts = Map<Action, number>;

function changeFor(pair: Pair, staged: Staged, hash: IdentHasher): ImportChange | null {
  const decision = decideImport(pair, staged);
  if (!decision) return null;
  const { theirs } = pair;
  return {
    ...decision,
    hendelseId: theirs ? theirs.hendelseId : pair.ours.hendelseId,
    personHashes: hash(usableIdenter(theirs?.personidenter ?? [])),
    parentHashes: hash(theirs?.type === 'FOEDSEL' ? theirs.aktoerIder : []),
  };
}

function report({ rows, falskIdentitet }: Staged, counts: Counts): string {
  const lines = Object.entries(ACTIONS).map(
    ([action, text]) => [counts.get(action as Action) ?? 0, text] as const,
  );
  return [
    `The export has ${rows} rows. Events:`,
    ...[...lines, [falskIdentitet, 'falsk identitet, skipped'] as const].map(
      ([count, text]) => `${String(count).padStart(8)}  ${text}`,
    ),
  ].join('\n');
}

interface Import {
  staged: Staged;
  hash: IdentHasher;
  now: Date;
  /** False for a dry run, which only counts. */
  apply: boolean;
}

/** Takes over the events in the staged export, and returns the number of events for each action. */
export async function importStaged(sql: Sql, { staged, hash, now, apply }: Import): Promise<Counts> {
  const counts: Counts = new Map();
  const tell = progress(apply ? 'Imported' : 'Judged');
  let done = 0;
  for await (const batch of pairs(sql, staged.start)) {
    const changes: ImportChange[] = [];
    for (const pair of batch) {
      const change = changeFor(pair, staged, hash);
      if (change) changes.push(change);
      const action = change?.action ?? 'UENDRET';
      if (change ?? pair.theirs) counts.set(action, (counts.get(action) ?? 0) + 1);
    }
    if (apply) await applyChanges(sql, changes, now);
    tell((done += batch.length));
  }
  if (!apply) return counts;

  await replaceDeliveries(sql, staged);
  await changeFlow(sql, 'abonnent', { kind: 'finishImport', knownFrom: staged.start }, now);
  return counts;
}

/** `hendelsesflyt import`: takes over fp-mottak's events in one transaction. */
export async function runImport(config: Config, apply: boolean): Promise<number> {
  const text = await withExport(config, async (sql, staged, { abonnent, clock }) => {
    const hash = identHasher(abonnent.IDENT_HASH_KEY);
    await sql('SAVEPOINT dry_run');
    await claimHashKey(sql, hash);
    const isIdle = await lockForImport(sql, clock());
    if (!isIdle) throw new Failure('NOT_PAUSED', 'abonnent must be paused or a shadow. Nothing was imported');
    // A dry run is refused for the same reasons as a real one. It then releases its locks and undoes its changes.
    if (!apply) await sql('ROLLBACK TO dry_run');

    const now = clock();
    const counts = await importStaged(sql, { staged, hash, now, apply });
    if (!apply) return `${report(staged, counts)}\nA dry run: nothing was changed. Add --apply to import.`;

    const begrunnelse = JSON.stringify({ rows: staged.rows, ...Object.fromEntries(counts) });
    const who = {
      utfoertAv: 'hendelsesflyt import',
      request: IMPORT_REQUEST,
      objekt: 'abonnent',
      ident: null,
    };
    await insertAudit(sql, [{ ...who, tidspunkt: now, handling: 'update', begrunnelse }]);
    return `${report(staged, counts)}\nImported.`;
  });
  await print(text);
  return 0;
}
