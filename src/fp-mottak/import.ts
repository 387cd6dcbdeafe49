import type { ServiceConfig } from '../config';
import {
  decideEventImport,
  type FpMottakAbonnentEventPair,
  IMPORT_ACTION_DESCRIPTIONS,
  type EventImportAction,
} from './rules/import';
import { usableIdenter } from '../domain/ident';
import { Failure } from '../runtime/failure';
import { IMPORT_AUDIT_LABEL } from './store/hand-back';
import { pairEventsWithExport, type StagedFpMottakExport } from './store/export';
import { bindDatabaseToHashKey, type IdentHasher, createIdentHasher } from '../store/abonnent/ident-hash';
import {
  applyImportChanges,
  type EventImportChange,
  lockAbonnentForImport,
  importFpMottakDeliveries,
} from './store/import';
import { insertAuditEntries } from '../store/audit';
import type { Sql } from '../store/database';
import { changeFlowState } from '../store/flow-state';
import { printToStdout } from '../commands/command';
import { rowProgressPrinter, withFpMottakExport } from './command';

type Counts = Map<EventImportAction, number>;

function changeFor(
  pair: FpMottakAbonnentEventPair,
  staged: StagedFpMottakExport,
  hash: IdentHasher,
): EventImportChange | null {
  const decision = decideEventImport(pair, staged);
  if (!decision) return null;
  const { theirs } = pair;
  return {
    ...decision,
    hendelseId: theirs ? theirs.hendelseId : pair.ours.hendelseId,
    personHashes: hash(usableIdenter(theirs?.personidenter ?? [])),
    parentHashes: hash(theirs?.type === 'FOEDSEL' ? theirs.aktoerIder : []),
  };
}

function report({ rows, falskIdentitet }: StagedFpMottakExport, counts: Counts): string {
  const lines = Object.entries(IMPORT_ACTION_DESCRIPTIONS).map(
    ([action, text]) => [counts.get(action as EventImportAction) ?? 0, text] as const,
  );
  return [
    `The export has ${rows} rows. Events:`,
    ...[...lines, [falskIdentitet, 'falsk identitet, skipped'] as const].map(
      ([count, text]) => `${String(count).padStart(8)}  ${text}`,
    ),
  ].join('\n');
}

interface Import {
  staged: StagedFpMottakExport;
  hash: IdentHasher;
  now: Date;
  /** False for a dry run, which only counts. */
  apply: boolean;
}

/** Takes over the events in the staged export, and returns the number of events for each action. */
export async function importStagedExport(sql: Sql, { staged, hash, now, apply }: Import): Promise<Counts> {
  const counts: Counts = new Map();
  const tell = rowProgressPrinter(apply ? 'Imported' : 'Judged');
  let done = 0;
  for await (const batch of pairEventsWithExport(sql, staged.start)) {
    const changes: EventImportChange[] = [];
    for (const pair of batch) {
      const change = changeFor(pair, staged, hash);
      if (change) changes.push(change);
      const action = change?.action ?? 'UENDRET';
      if (change ?? pair.theirs) counts.set(action, (counts.get(action) ?? 0) + 1);
    }
    if (apply) await applyImportChanges(sql, changes, now);
    tell((done += batch.length));
  }
  if (!apply) return counts;

  await importFpMottakDeliveries(sql, staged);
  await changeFlowState(sql, 'abonnent', { kind: 'finishImport', knownFrom: staged.start }, now);
  return counts;
}

/** `hendelsesflyt import`: takes over fp-mottak's events in one transaction. */
export async function runFpMottakImport(config: ServiceConfig, apply: boolean): Promise<number> {
  const text = await withFpMottakExport(config, async (sql, staged, { abonnent, clock }) => {
    const hash = createIdentHasher(abonnent.IDENT_HASH_KEY);
    await sql('SAVEPOINT dry_run');
    await bindDatabaseToHashKey(sql, hash);
    const isIdle = await lockAbonnentForImport(sql, clock());
    if (!isIdle) throw new Failure('NOT_PAUSED', 'abonnent must be paused or a shadow. Nothing was imported');
    // A dry run is refused for the same reasons as a real one. It then releases its locks and undoes its changes.
    if (!apply) await sql('ROLLBACK TO dry_run');

    const now = clock();
    const counts = await importStagedExport(sql, { staged, hash, now, apply });
    if (!apply) return `${report(staged, counts)}\nA dry run: nothing was changed. Add --apply to import.`;

    const begrunnelse = JSON.stringify({ rows: staged.rows, ...Object.fromEntries(counts) });
    const who = {
      utfoertAv: 'hendelsesflyt import',
      request: IMPORT_AUDIT_LABEL,
      objekt: 'abonnent',
      ident: null,
    };
    await insertAuditEntries(sql, [{ ...who, tidspunkt: now, handling: 'update', begrunnelse }]);
    return `${report(staged, counts)}\nImported.`;
  });
  await printToStdout(text);
  return 0;
}
